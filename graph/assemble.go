package graph

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/work"
)

// stretchSize is how much of a pak is gathered for one write.
const stretchSize = 1 << 20

// head returns the start of a pak, up to its first entry.
func (b *builder) head(t *memo.Task, n *memo.Node) ([]byte, error) {
	blob := planOf(n, false).head
	data := bytes.NewBuffer(make([]byte, 0, blob.Size))
	err := b.copy(t, content{Input: work.Input{Blob: blob}, node: n}, data, data.Reset)
	return data.Bytes(), err
}

// assemble returns a scratch file that holds a pak, for an action or a rule to read.
func (b *builder) assemble(t *memo.Task, pak content) (string, error) {
	t = t.Aside()
	once, _ := b.assembled.LoadOrStore(pak.node.ID(), sync.OnceValues(func() (string, error) {
		f, err := b.Runner.Cache.Temp()
		if err != nil {
			return "", err
		}
		return f.Name(), errors.Join(b.writePak(t, pak, f), f.Close())
	}))
	var name string
	var err error
	offTurn(t, func() { name, err = once.(func() (string, error))() })
	return name, err
}

// stretches cuts pieces into runs that are each small, or one piece.
func stretches(pieces []piece) (all [][]piece) {
	for len(pieces) > 0 {
		n := 1
		for n < len(pieces) && pieces[n].offset+pieces[n].blob.Size-pieces[0].offset <= stretchSize {
			n++
		}
		all, pieces = append(all, pieces[:n]), pieces[n:]
	}
	return all
}

var stretchBuffers = sync.Pool{New: func() any { return new([stretchSize]byte) }}

// writePak streams a pak into an empty file, checking each entry on the way.
func (b *builder) writePak(t *memo.Task, pak content, f *os.File) error {
	head, err := b.head(t, pak.node)
	if err != nil {
		return err
	}
	if _, err := f.WriteAt(head, 0); err != nil {
		return err
	}
	all := stretches(planOf(pak.node, true).pieces)
	var void voided
	err = inParallel(b.Runner.Jobs, len(all), func(i int) error {
		b.Pause()
		if err := b.ctx.Err(); err != nil {
			return err
		}
		pieces := all[i]
		start := pieces[0].offset
		if len(pieces) == 1 {
			w := io.NewOffsetWriter(f, start)
			return void.note(b.copy(t, b.contentAt(&pieces[0]), pausing{w, b.session}, func() { _, _ = w.Seek(0, io.SeekStart) }))
		}
		storage := stretchBuffers.Get().(*[stretchSize]byte)
		defer stretchBuffers.Put(storage)
		buffer := bytes.NewBuffer(storage[:0])
		for k := range pieces {
			at := int(pieces[k].offset - start)
			buffer.Write(make([]byte, at-buffer.Len()))
			if err := b.copy(t, b.contentAt(&pieces[k]), buffer, func() { buffer.Truncate(at) }); void.note(err) != nil {
				return err
			}
		}
		_, err := f.WriteAt(buffer.Bytes(), start)
		return err
	})
	if err := void.or(err); err != nil {
		return err
	}
	return f.Truncate(pak.Size)
}

// pausing lets the copy of one huge entry be paused, or ended.
type pausing struct {
	to      io.Writer
	session *session
}

func (p pausing) Write(data []byte) (int, error) {
	if p.session.Pause(); p.session.ctx.Err() != nil {
		return 0, p.session.ctx.Err()
	}
	return p.to.Write(data)
}

func (b *builder) contentAt(p *piece) content {
	return content{Input: work.Input{Blob: p.blob}, node: b.graph.Find(p.node)}
}

// holdsPak reports whether a file of the right size is the pak.
func holdsPak(f *os.File, pak content) bool {
	p := planOf(pak.node, true)
	end := int64(0)
	isZero := func(until int64) bool {
		gap := make([]byte, until-end)
		_, err := f.ReadAt(gap, end)
		return err == nil && len(bytes.Trim(gap, "\x00")) == 0
	}
	for _, piece := range append([]piece{{blob: p.head}}, p.pieces...) {
		found, _, err := digest.Copy(io.Discard, io.NewSectionReader(f, piece.offset, piece.blob.Size))
		if err != nil || found != piece.blob.Digest || piece.offset > end && !isZero(piece.offset) {
			return false
		}
		end = max(end, piece.offset+piece.blob.Size)
	}
	return isZero(pak.Size)
}

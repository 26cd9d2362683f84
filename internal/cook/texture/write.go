package texture

import (
	"cmp"
	"fmt"
	"io"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/parallel"
)

// writer puts encoded texels into a texture's file.
type writer struct {
	*plan
	texture *cooked.Texture
	file    io.Closer
	threads int
	passed  int // how many levels, from level 0 on, came from the source as they were
}

// begin warns of what the plan loses, starts the file, and copies into it the
// levels that pass through.
func (p *plan) begin(job *cook.Job, out io.WriterAt, pic *picture) (*writer, error) {
	order, err := cooked.ParseOrder(p.Endian)
	if err != nil {
		return nil, err
	}
	p.warnOfFormat(job.Warn)
	w := &writer{plan: p, texture: p.describe(), threads: job.Threads}
	if w.file, err = cooked.Begin(out, w.texture, order); err != nil {
		return nil, err
	}
	if pic.passes != nil {
		w.passed = min(pic.passes(p), p.levels)
	}
	for i := range pic.count() {
		for level := range w.passed {
			blocks, err := pic.blocks(i, level)
			if err != nil {
				return nil, err
			}
			if want := p.levelBytes(level); int64(len(blocks)) != want {
				return nil, fmt.Errorf("level %d of the source has %d bytes, and not %d", level, len(blocks), want)
			}
			if err := w.put(blocks, i, level, 0); err != nil {
				return nil, err
			}
		}
	}
	return w, nil
}

// levelBytes returns the encoded size of one image at a level.
func (p *plan) levelBytes(level int) int64 {
	return p.format.cooked.Block().Size(mip.Size(p.width, level), mip.Size(p.height, level))
}

// put writes whole block rows of one level of image i, from texel row top on.
func (w *writer) put(blocks []byte, i, level, top int) error {
	at := int64(i)*w.levelBytes(level) + w.format.cooked.Block().Size(mip.Size(w.width, level), top)
	_, err := w.texture.Mips[level].Texels.WriteAt(blocks, at)
	return err
}

func (w *writer) close() error { return w.file.Close() }

// A strip is large enough to be worth a write, and small enough that the threads
// end together.
const (
	leastStripTexels = 1 << 13
	mostStripTexels  = 1 << 19
	stripsPerThread  = 16
)

// writeLevels writes image i's levels that did not pass through. encode fills dst
// with some whole block rows of one level, and is called on many threads. The
// strips of all levels share one queue, so no thread waits at the end of a level.
func (w *writer) writeLevels(i int, encode func(dst []byte, level, top, height int)) error {
	type strip struct{ level, top, height int }
	block := w.format.cooked.Block()
	texels := min(max(w.width*w.height/(w.threads*stripsPerThread), leastStripTexels), mostStripTexels)
	var strips []strip
	for level := w.passed; level < w.levels; level++ {
		height := mip.Size(w.height, level)
		rows := max(texels/mip.Size(w.width, level)/block.Height, 1) * block.Height
		for top := 0; top < height; top += rows {
			strips = append(strips, strip{level, top, min(rows, height-top)})
		}
	}

	// Each thread at work holds one buffer, so that encoded texels never pile up.
	buffers := make(chan []byte, w.threads)
	for range w.threads {
		buffers <- nil
	}
	errs := make([]error, len(strips))
	parallel.For(w.threads, len(strips), func(n int) {
		s := strips[n]
		data := append((<-buffers)[:0], make([]byte, block.Size(mip.Size(w.width, s.level), s.height))...)
		encode(data, s.level, s.top, s.height)
		errs[n] = w.put(data, i, s.level, s.top)
		buffers <- data
	})
	return cmp.Or(errs...)
}

package texture

import (
	"fmt"
	"io"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/parallel"
)

// container is an output that wants a texture in a layout of its own, and not as an
// asset. It may be begun again, and then forgets what it had.
type container interface {
	BeginTexture(t *cooked.Texture) (levels []io.WriterAt, err error)
}

// writer puts encoded texels into a texture's file.
type writer struct {
	*plan
	texels  []io.WriterAt // for each level
	close   func() error
	witness *Witness // if the output is one
	threads int
	passed  int // how many levels, from level 0 on, came from the source as they were
}

// begin warns of what the plan loses, starts the file, and copies into it the
// levels that pass through.
func (p *plan) begin(job *cook.Job, out io.WriterAt, pic *picture) (*writer, error) {
	p.warnOfFormat(job.Warn)
	w := &writer{plan: p, threads: job.Threads}
	if err := w.open(out); err != nil {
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

func (w *writer) open(out io.WriterAt) (err error) {
	texture := w.describe()
	w.witness, _ = out.(*Witness)
	if c, ok := out.(container); ok {
		w.close = func() error { return nil }
		w.texels, err = c.BeginTexture(texture)
		return err
	}
	file, err := cooked.Begin(out, texture, w.Order)
	for i := range texture.Mips {
		w.texels = append(w.texels, &texture.Mips[i].Texels)
	}
	w.close = file.Close
	return err
}

// levelBytes returns the encoded size of one image at a level.
func (p *plan) levelBytes(level int) int64 {
	return p.format.cooked.Block().Size(mip.Size(p.width, level), mip.Size(p.height, level))
}

// put writes whole block rows of one level of image i, from texel row top on.
func (w *writer) put(blocks []byte, i, level, top int) error {
	at := int64(i)*w.levelBytes(level) + w.format.cooked.Block().Size(mip.Size(w.width, level), top)
	_, err := w.texels[level].WriteAt(blocks, at)
	return err
}

// A strip is large enough to be worth a write, and small enough that the threads
// end together.
const (
	leastStripTexels = 1 << 13
	mostStripTexels  = 1 << 18
	stripsPerThread  = 16
)

// stripRows returns the height of a level's strips.
func (p *plan) stripRows(level, threads int) int {
	texels := min(max(p.width*p.height/(threads*stripsPerThread), leastStripTexels), mostStripTexels)
	block := p.format.cooked.Block()
	return max(texels/mip.Size(p.width, level)/block.Height, 1) * block.Height
}

// stripMemory returns the most bytes that are on their way to the file: a strip for
// each thread, and what the file holds back of its ends.
func (p *plan) stripMemory(threads int) int64 {
	const ends = 256 << 10
	strip := p.format.cooked.Block().Size(p.width, p.stripRows(0, threads))
	return min(int64(threads)*(2*strip+ends)+int64(p.levels)*ends, 2*p.size)
}

// stripEncoder fills dst with some whole block rows of one level. It is called on
// many threads.
type stripEncoder = func(dst []byte, level, top, height int)

// writeLevels writes image i's levels that did not pass through.
func (w *writer) writeLevels(i int, encode stripEncoder) error {
	var g parallel.Graph
	w.addStrips(&g, i, func(int) parallel.Bands { return nil }, encode)
	return g.Run(w.threads)
}

// addStrips adds writeLevels' work to g, with each strip to start once its rows are
// ready. Smaller levels come last, so that the threads end together.
func (w *writer) addStrips(g *parallel.Graph, i int, ready func(level int) parallel.Bands, encode stripEncoder) {
	// Each thread at work holds one buffer, so that encoded texels never pile up.
	buffers := make(chan []byte, w.threads)
	for level := w.passed; level < w.levels; level++ {
		width, height := mip.Size(w.width, level), mip.Size(w.height, level)
		for top, rows := 0, w.stripRows(level, w.threads); top < height; top += rows {
			n := min(rows, height-top)
			g.Add(mip.Rank, func() error {
				var data []byte
				select {
				case data = <-buffers:
				default:
				}
				size := int(w.format.cooked.Block().Size(width, n))
				data = slices.Grow(data[:0], size)[:size]
				defer func() { buffers <- data }()
				clear(data)
				encode(data, level, top, n)
				return w.put(data, i, level, top)
			}, ready(level).Tasks(top, top+n)...)
		}
	}
}

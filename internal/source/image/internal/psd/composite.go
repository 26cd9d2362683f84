package psd

import (
	"errors"
	"image"
	"io"
	"slices"

	"github.com/abuild/abuild/internal/parallel"
)

const (
	// Each thread has a reader open on every channel that its row crosses, so these
	// two bound the memory.
	mostCompositors = 4
	layerPiece      = 16 << 10
)

// drawLayers composites a row at a time, so that no layer is ever held whole. It
// leaves the canvas alone if it returns NeedsMerged.
func (c canvas[T]) drawLayers() error {
	layers, err := c.layerTree()
	if err != nil {
		return err
	}
	band := func(from, to int) error {
		p := compositor{Document: c.Document, readers: map[*channel]*rowReader{}, coverage: make([]float32, c.Width)}
		result := p.take()
		for p.y = from; p.y < to && p.err == nil; p.y++ {
			result.clear(0, c.Width)
			p.drawAll(result, layers, false)
			c.store(c.row(p.y), result)
		}
		if errors.Is(p.err, io.EOF) || errors.Is(p.err, io.ErrUnexpectedEOF) {
			return errors.New("a layer ends before its texels do")
		}
		return p.err
	}
	if anyZipped(layers) {
		return band(0, c.Height)
	}
	return parallel.TryRows(min(c.threads, mostCompositors), c.Height, c.Width, band)
}

func anyZipped(layers []*layer) bool {
	return slices.ContainsFunc(layers, func(l *layer) bool {
		return slices.ContainsFunc(l.channels, channel.zipped) || anyZipped(l.children) || anyZipped(l.clipees)
	})
}

// compositor draws consecutive rows.
type compositor struct {
	*Document
	y        int
	readers  map[*channel]*rowReader
	spare    []row
	coverage []float32
	scratch  scratch
	err      error
}

func (p *compositor) take() row {
	if len(p.spare) == 0 {
		return newRow(p.colors, p.Width)
	}
	r := p.spare[len(p.spare)-1]
	p.spare = p.spare[:len(p.spare)-1]
	return r
}

func (r row) clear(x0, x1 int) {
	clear(r.alpha[x0:x1])
	for _, values := range r.color {
		clear(values[x0:x1])
	}
}

func (p *compositor) drawAll(dst row, layers []*layer, atop bool) {
	for _, l := range layers {
		if p.y >= l.bounds.Min.Y && p.y < l.bounds.Max.Y && p.err == nil {
			src := p.take()
			p.draw(dst, src, l, atop)
			p.spare = append(p.spare, src)
		}
	}
}

// draw blends a layer into dst, with src as room for the layer's own texels.
func (p *compositor) draw(dst, src row, l *layer, atop bool) {
	x0, x1 := l.bounds.Min.X, l.bounds.Max.X
	switch {
	case l.isGroup() && l.blend == passThrough && !atop && len(l.clipees) == 0:
		copy(src.alpha[x0:x1], dst.alpha[x0:])
		for c, values := range src.color {
			copy(values[x0:x1], dst.color[c][x0:])
		}
		p.drawAll(src, l.children, false)
		fade(dst, src, p.cover(l), x0, x1)
		return
	case l.isGroup():
		src.clear(x0, x1)
		p.drawAll(src, l.children, false)
	case l.solid != nil:
		for c, values := range src.color {
			fill(values, l.solid[c])
		}
		fill(src.alpha, 1)
	default:
		for c, values := range src.color {
			p.read(values, l.channel(c), l.rect, l.bounds)
		}
		if alpha := l.channel(alphaID); alpha != nil {
			p.read(src.alpha, alpha, l.rect, l.bounds)
		} else {
			fill(src.alpha[x0:x1], 1)
		}
	}
	p.drawAll(src, l.clipees, true)
	coverage := p.cover(l)
	for x := x0; x < x1; x++ {
		src.alpha[x] = unit(src.alpha[x] * coverage[x])
	}
	blendModes[l.blend].blend(dst, src, x0, x1, atop, p.HDR())
}

// cover returns how much of a layer shows in each column of its bounds.
func (p *compositor) cover(l *layer) []float32 {
	coverage, opacity := p.coverage[l.bounds.Min.X:l.bounds.Max.X], l.opacity*l.fill
	if l.mask == nil {
		fill(coverage, opacity)
		return p.coverage
	}
	fill(coverage, l.mask.outside)
	if part := l.mask.rect.Intersect(l.bounds); p.y >= part.Min.Y && p.y < part.Max.Y {
		p.read(p.coverage, l.channel(maskID), l.mask.rect, part)
	}
	for x, v := range coverage {
		coverage[x] = lerp(1, unit(v), l.mask.density) * opacity
	}
	return p.coverage
}

// read fills part's columns of dst from a channel that covers rect. A channel is
// asked for its rows in order, and is let go after the last.
func (p *compositor) read(dst []float32, c *channel, rect, part image.Rectangle) {
	if p.err == nil && p.readers[c] == nil {
		p.readers[c], p.err = c.open(p.y-rect.Min.Y, layerPiece)
	}
	if p.err == nil {
		p.err = p.readers[c].nextFloats(dst[part.Min.X:part.Max.X], part.Min.X-rect.Min.X, &p.scratch)
	}
	if p.y == part.Max.Y-1 {
		delete(p.readers, c)
	}
}

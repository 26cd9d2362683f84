package mip

import "github.com/abuild/abuild/internal/parallel"

// Tables returns those that take the filter's color from 8 bits to 16 bits of
// linear light, and back.
func (f Filter) Tables() (widen *[256]uint16, narrow *[65536]byte) {
	t := f.transfer()
	return &t.widen, &t.narrow
}

// Channel is one value for each texel of an image. Row reads or writes a row, and
// is called from several threads.
type Channel struct {
	Width, Height int
	Row           func(y int, values []float32)
}

// Enlarge resamples src into dst, which is no smaller on either side.
func (f Filter) Enlarge(dst, src Channel) {
	across, down := cubicTaps(src.Width, dst.Width), cubicTaps(src.Height, dst.Height)
	parallel.Rows(f.Threads, dst.Height, dst.Width, func(from, to int) {
		row, between, out := make([]float32, src.Width), make([]float32, src.Width), make([]float32, dst.Width)
		for y := from; y < to; y++ {
			if src.Width == dst.Width && src.Height == dst.Height {
				src.Row(y, row)
				dst.Row(y, row)
				continue
			}
			clear(between)
			for k, weight := range down[y].weights {
				src.Row(f.Wrap.index(down[y].first+k, src.Height), row)
				for x, v := range row {
					between[x] += float32(v * weight)
				}
			}
			for x, t := range across {
				sum := float32(0)
				for k, weight := range t.weights {
					sum += float32(between[f.Wrap.index(t.first+k, src.Width)] * weight)
				}
				out[x] = sum
			}
			dst.Row(y, out)
		}
	})
}

// At returns which of n texels lies at a position that may be beyond the edges.
func (w Wrap) At(position, n int) int { return w.index(position, n) }

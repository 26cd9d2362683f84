package mip

import (
	"sync"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/parallel"
)

// Halves is an image in half floats whose rows may be made only when they are read.
// Level 0 is most of a texture, so it is never held beside its source: resizing,
// padding and the rest are steps that each row passes through.
type Halves struct {
	Width, Height int
	// open returns a reader for one goroutine. A row must not be changed, and lasts
	// until the next is read. Reading down the image is fastest.
	open func() halfReader
}

type halfReader func(y int) []uint16

// Stored returns img as it is.
func Stored(img codec.HalfImage) Halves {
	read := func(y int) []uint16 { return img.Pix[y*img.Stride:][:4*img.Width] }
	return Halves{img.Width, img.Height, func() halfReader { return read }}
}

// Linearized returns an 8-bit image in linear light.
func Linearized(img codec.Image, srgb bool) Halves {
	return Halves{img.Width, img.Height, func() halfReader {
		row := make([]uint16, 4*img.Width)
		return func(y int) []uint16 {
			codec.ToHalf(row, img.Pix[y*img.Stride:][:len(row)], srgb)
			return row
		}
	}}
}

// Map returns the image with each row changed by edit.
func (h Halves) Map(edit func(row []uint16)) Halves {
	return Halves{h.Width, h.Height, func() halfReader {
		read, row := h.open(), make([]uint16, 4*h.Width)
		return func(y int) []uint16 {
			copy(row, read(y))
			edit(row)
			return row
		}
	}}
}

// Pad returns the image in the top left of a larger one, with its last column and
// row repeated.
func (h Halves) Pad(width, height int) Halves {
	if width == h.Width && height == h.Height {
		return h
	}
	return Halves{width, height, func() halfReader {
		read, row := h.open(), make([]uint16, 4*width)
		return func(y int) []uint16 {
			for i := copy(row, read(min(y, h.Height-1))); i < len(row); i++ {
				row[i] = row[i-4]
			}
			return row
		}
	}}
}

// readers lends scratch to threads. Unlike a sync.Pool, it never makes more than
// were in use at once, which a cook's estimate of memory relies on.
type readers[T any] struct {
	mu   sync.Mutex
	idle []T
	open func() T
}

func (r *readers[T]) take() T {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.idle) == 0 {
		return r.open()
	}
	last := r.idle[len(r.idle)-1]
	r.idle = r.idle[:len(r.idle)-1]
	return last
}

func (r *readers[T]) give(reader T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, reader)
}

// Bands returns a function that hands use each run of up to four rows, from top
// on. It may be called on many threads, and leaves no garbage.
func (h Halves) Bands() func(top, height int, use func(band codec.HalfImage)) {
	const rows = 4
	type worker struct {
		read halfReader
		band codec.HalfImage
	}
	pool := readers[worker]{open: func() worker { return worker{h.open(), codec.NewHalf(h.Width, rows)} }}
	return func(top, height int, use func(codec.HalfImage)) {
		w := pool.take()
		defer pool.give(w)
		for y, end := top, top+height; y < end; y += rows {
			band := w.band
			band.Height = min(rows, end-y)
			band.Pix = band.Pix[:band.Height*band.Stride]
			for i := range band.Height {
				copy(band.Pix[i*band.Stride:], w.read(y+i))
			}
			use(band)
		}
	}
}

// each calls use for every row, on many threads.
func (h Halves) each(threads int, use func(y int, row []uint16)) {
	pool := readers[halfReader]{open: h.open}
	parallel.Rows(threads, h.Height, h.Width, func(from, to int) {
		read := pool.take()
		defer pool.give(read)
		for y := from; y < to; y++ {
			use(y, read(y))
		}
	})
}

// HalfChain returns the first n levels of base's chain. It stores all but base.
func (f Filter) HalfChain(base Halves, n int) []Halves {
	levels := []Halves{base}
	for len(levels) < n {
		last := levels[len(levels)-1]
		img := codec.NewHalf(Size(last.Width, 1), Size(last.Height, 1))
		f.ResizeHalves(last, img.Width, img.Height).each(f.Threads, func(y int, row []uint16) { copy(img.Pix[y*img.Stride:], row) })
		levels = append(levels, Stored(img))
	}
	return levels
}

// ResizeHalves makes each texel the mean of the area that it covers, at any ratio.
// That keeps the total of light, and stays within the image, so it suits every wrap
// mode. A sharper filter has negative weights, which would ring a sun with black.
func (f Filter) ResizeHalves(src Halves, width, height int) Halves {
	if width == src.Width && height == src.Height {
		return src
	}
	across, down := areaTaps(src.Width, width), areaTaps(src.Height, height)
	return Halves{width, height, func() halfReader {
		read, sum, out := src.open(), make([][4]float32, src.Width), make([]uint16, 4*width)
		var row []uint16
		at := -1
		return func(y int) []uint16 {
			clear(sum)
			for k, w := range down[y].weights {
				if want := down[y].first + k; want != at {
					row, at = read(want), want
				}
				f.addHalves(sum, row, w)
			}
			f.meanHalves(out, sum, across)
			return out
		}
	}}
}

// halfValues is quicker than codec.Float, above all for the smallest values.
var halfValues = sync.OnceValue(func() *[1 << 16]float32 {
	table := new([1 << 16]float32)
	for h := range table {
		table[h] = codec.Float(uint16(h))
	}
	return table
})

func (f Filter) addHalves(sum [][4]float32, row []uint16, w float32) {
	value := halfValues()
	for x := range sum {
		d, s := &sum[x], (*[4]uint16)(row[4*x:])
		alpha, weight := float32(value[s[3]]*w), w
		if f.Opacity {
			weight = alpha
		}
		d[0] += float32(value[s[0]] * weight)
		d[1] += float32(value[s[1]] * weight)
		d[2] += float32(value[s[2]] * weight)
		d[3] += alpha
	}
}

// meanHalves filters across, and undoes the weighting by opacity. A texel with any
// opacity at all keeps some, so that its color reaches the smallest level.
func (f Filter) meanHalves(dst []uint16, sum [][4]float32, across []taps) {
	for x, t := range across {
		var r, g, b, a float32
		run := sum[t.first:][:len(t.weights)]
		for k, w := range t.weights {
			s := &run[k]
			r, g, b, a = r+float32(s[0]*w), g+float32(s[1]*w), b+float32(s[2]*w), a+float32(s[3]*w)
		}
		d := (*[4]uint16)(dst[4*x:])
		d[3] = codec.Half(a)
		if f.Opacity && a > 0 {
			r, g, b, d[3] = r/a, g/a, b/a, max(d[3], 1)
		}
		d[0], d[1], d[2] = codec.Half(r), codec.Half(g), codec.Half(b)
	}
}

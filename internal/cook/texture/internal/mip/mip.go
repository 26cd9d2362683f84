// Package mip resizes images and makes their mips.
//
// Filtering works on wide texels: 16 bits a channel, linear, with straight
// alpha. Each level is filtered from the wide form of the one before, so rounding
// to 8 bits and the changes made to a finished level do not add up down the
// chain. Level 0 is widened a row at a time, and is never copied whole.
//
// Every image here has tightly packed rows, and no result depends on the number
// of threads.
package mip

import (
	"math"
	"math/bits"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/source/image"
)

// Wrap says what lies beyond an image's edges.
type Wrap int

// The wrap modes.
const (
	Repeat Wrap = iota
	Clamp
	Mirror
)

// index maps any position to one of n.
func (w Wrap) index(i, n int) int {
	switch {
	case i >= 0 && i < n:
		return i
	case w == Repeat:
		return (i%n + n) % n
	case w == Clamp:
		return min(max(i, 0), n-1)
	}
	i = Repeat.index(i, 2*n)
	return min(i, 2*n-1-i)
}

// Filter says what an image's channels mean.
type Filter struct {
	SRGB    bool // color is sRGB-encoded
	Normal  bool // color is a unit vector
	Opacity bool // color counts in proportion to alpha
	Wrap    Wrap
	Threads int
}

// Count returns how many levels a full chain has.
func Count(width, height int) int { return bits.Len(uint(max(width, height))) }

// Size returns a level's width or height, given level 0's.
func Size(side, level int) int { return max(side>>level, 1) }

// rows gives row y of an image in wide texels, for which it may use scratch.
type rows struct {
	width, height int
	get           func(y int, scratch []uint16) []uint16
}

// Resize returns src at another size.
func (f Filter) Resize(src codec.Image, width, height int) codec.Image {
	// By a whole factor, the result is what a mip of that size would be.
	weights := func(from, to int) []taps {
		if from%to == 0 {
			return areaTaps(from, to)
		}
		return cubicTaps(from, to)
	}
	dst := image.New(width, height)
	f.resample(f.widen(src), weights(src.Width, width), weights(src.Height, height), func(y int, row []uint16) {
		f.narrow(dst.Pix[y*dst.Stride:], row)
	})
	return dst
}

// Chain returns base and all its mips, down to one texel. Each texel is the mean
// of the area that it covers.
func (f Filter) Chain(base codec.Image) []codec.Image {
	levels := []codec.Image{base}
	src := f.widen(base)
	for range Count(base.Width, base.Height) - 1 {
		dst := image.New(Size(src.width, 1), Size(src.height, 1))
		wide := make([]uint16, len(dst.Pix))
		put := func(y int, row []uint16) {
			copy(wide[y*dst.Stride:], row)
			f.narrow(dst.Pix[y*dst.Stride:], row)
		}
		if src.width%2 == 0 && src.height%2 == 0 {
			f.halve(src, put)
		} else {
			f.resample(src, areaTaps(src.width, dst.Width), areaTaps(src.height, dst.Height), put)
		}
		levels = append(levels, dst)
		src = rows{dst.Width, dst.Height, func(y int, _ []uint16) []uint16 { return wide[y*dst.Stride:][:dst.Stride] }}
	}
	return levels
}

func (f Filter) transfer() *transfer {
	if f.SRGB {
		return srgb()
	}
	return linear()
}

func (f Filter) widen(img codec.Image) rows {
	table := &f.transfer().widen
	return rows{img.Width, img.Height, func(y int, dst []uint16) []uint16 {
		src := img.Pix[y*img.Stride:][:len(dst)]
		for i := 0; i+4 <= len(dst); i += 4 {
			s, d := src[i:i+4:i+4], dst[i:i+4:i+4]
			d[0], d[1], d[2], d[3] = table[s[0]], table[s[1]], table[s[2]], uint16(s[3])*257
		}
		return dst
	}}
}

func (f Filter) narrow(dst []byte, src []uint16) {
	table := &f.transfer().narrow
	for i := 0; i+4 <= len(src); i += 4 {
		s, d := src[i:i+4:i+4], dst[i:i+4:i+4]
		if f.Normal {
			d[0], d[1], d[2] = unitVector(s[0], s[1], s[2])
		} else {
			d[0], d[1], d[2] = table[s[0]], table[s[1]], table[s[2]]
		}
		d[3] = byte((uint32(s[3]) + 128) / 257)
	}
}

// unitVector renormalizes a mean of normals. Where they cancel, all that is left
// is the source's rounding, and the result points straight out.
func unitVector(r, g, b uint16) (byte, byte, byte) {
	const noise = 4 * 257
	x, y, z := 2*int64(r)-0xffff, 2*int64(g)-0xffff, 2*int64(b)-0xffff
	squared := x*x + y*y + z*z
	if squared < noise*noise {
		return 128, 128, 255
	}
	scale := 127.5 / math.Sqrt(float64(squared))
	encode := func(v int64) byte { return byte(float64(float64(v)*scale) + 128) }
	return encode(x), encode(y), encode(z)
}

// Pad returns src in the top left of a larger image, with its last column and
// row repeated so that sampling at the picture's edge meets nothing foreign.
func Pad(src codec.Image, width, height int) codec.Image {
	dst := image.New(width, height)
	for y := range height {
		row := dst.Pix[y*dst.Stride:][:dst.Stride]
		n := copy(row, src.Pix[min(y, src.Height-1)*src.Stride:][:src.Stride])
		for i := n; i < len(row); i++ {
			row[i] = row[i-4]
		}
	}
	return dst
}

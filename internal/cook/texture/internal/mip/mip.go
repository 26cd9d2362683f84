// Package mip resizes images and makes their mips.
//
// Beside each 8-bit level there is a wide one: 16 bits a channel, linear, with
// straight alpha, in which each texel is the exact mean of its area. The next level
// is filtered from that, so that rounding, sharpening and the changes made to a
// finished level do not add up down the chain. Only a few bands of a wide level
// exist at a time.
//
// Every image here has tightly packed rows, and no result depends on the number
// of threads.
package mip

import (
	"math/bits"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/parallel"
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
	Box     bool // a texel is the mean of the area that it covers, and no more
	Wrap    Wrap
	Threads int
}

// Count returns how many levels a full chain has.
func Count(width, height int) int { return bits.Len(uint(max(width, height))) }

// Size returns a level's width or height, given level 0's.
func Size(side, level int) int { return max(side>>level, 1) }

// The tasks here have ranks from 0 up to below Rank. Later passes come first, so
// that wide bands are used up soon after they are made.
const (
	Rank        = 64
	rankRelease = 0
	rankChain   = 32
	rankResize  = Rank - 1
)

// Fit adds the tasks that resize src to the size of the content, and put that in the
// top left of an image of the full size. The content's last column and row are
// repeated, so that sampling at its edge meets nothing foreign.
func (f Filter) Fit(g *parallel.Graph, src image.Rows, contentWidth, contentHeight, width, height int) image.Rows {
	resized := src.Width != contentWidth || src.Height != contentHeight
	if !resized && width == contentWidth && height == contentHeight {
		return src
	}
	dst := image.Rows{Image: codec.NewImage(width, height)}
	pad := func(from, to int) {
		for y := from; y < to; y++ {
			row := dst.Pix[y*dst.Stride:][:dst.Stride]
			if !resized {
				copy(row, src.Pix[y*src.Stride:][:src.Stride])
			}
			for i := 4 * contentWidth; i < len(row); i++ {
				row[i] = row[i-4]
			}
		}
		for y := to; to == contentHeight && y < height; y++ {
			copy(dst.Pix[y*dst.Stride:], dst.Pix[(to-1)*dst.Stride:][:dst.Stride])
		}
	}
	bands := src.Bands
	if resized {
		bands = f.resize(g, f.bytes(src), f.toBytes(dst.Image), contentWidth, contentHeight)
	}
	for from, rows := 0, bandRows(contentWidth); from < contentHeight; from += rows {
		to := min(from+rows, contentHeight)
		task := g.Add(rankResize, func() error { pad(from, to); return nil }, bands.Tasks(from, to)...)
		dst.Bands = append(dst.Bands, parallel.Band{End: to, Task: task})
	}
	dst.Bands[len(dst.Bands)-1].End = height
	return dst
}

// resize first takes means, while the ratio is more than one pass can do. Each mean's
// area lies within one texel of the result.
func (f Filter) resize(g *parallel.Graph, src source, put sink, width, height int) parallel.Bands {
	step := func(from, to int) int {
		if from <= mostRatio*to {
			return from
		}
		return to * ((from + mostRatio*to - 1) / (mostRatio * to))
	}
	for rank := rankResize; ; rank-- {
		w, h := step(src.width, width), step(src.height, height)
		if w == src.width && h == src.height {
			weigh := cubicTaps
			if f.Box {
				weigh = areaTaps
			}
			return f.pass(g, rank, src, width, height, output{weigh, put})
		}
		means := newWide(w, h)
		src = f.wide(means, f.pass(g, rank, src, w, h, output{areaTaps, means.put}))
	}
}

// Chain adds the tasks that make mips, and returns the first n levels, base included.
func (f Filter) Chain(g *parallel.Graph, base image.Rows, n int) []image.Rows {
	levels := []image.Rows{base}
	for src := f.bytes(base); len(levels) < n; {
		width, height := Size(src.width, 1), Size(src.height, 1)
		img, means := codec.NewImage(width, height), newWide(width, height)
		show := f.toBytes(img)
		var outputs []output
		switch last := len(levels) == n-1; {
		case last && f.Box:
			outputs = []output{{areaTaps, show}}
		case last:
			outputs = []output{{mipTaps, show}}
		case f.Box:
			outputs = []output{{areaTaps, func(x, y int, texels []uint16) {
				show(x, y, texels)
				means.put(x, y, texels)
			}}}
		default:
			outputs = []output{{mipTaps, show}, {areaTaps, means.put}}
		}
		bands := f.pass(g, rankChain-len(levels), src, width, height, outputs...)
		levels, src = append(levels, image.Rows{Image: img, Bands: bands}), f.wide(means, bands)
	}
	return levels
}

// Memory returns the most bytes that Fit or Chain holds beside its 8-bit images,
// given the size of the largest that it makes.
func Memory(width, height, threads int) int64 {
	const perSide, perThread = 512, 1 << 19
	band := 8 * int64(width) * int64(bandRows(width))
	// Each pass has a few bands in waiting, and each has half the width of the last.
	wide := min(2*band*int64(2*threads+6), 3*int64(width)*int64(height))
	return wide + perSide*int64(width+height) + perThread*min(int64(threads), 1+int64(width)*int64(height)/bandTexels)
}

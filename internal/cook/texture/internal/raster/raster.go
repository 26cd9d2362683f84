// Package raster cuts, copies and projects RGBA images, of bytes or of half floats
// alike.
package raster

import (
	"image"
	"slices"

	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
)

// Value is one channel of a texel: a byte, or the bits of a half float.
type Value interface{ uint8 | uint16 }

// Image converts to and from codec.Image and codec.HalfImage.
type Image[V Value] struct {
	Pix           []V
	Width, Height int
	Stride        int
}

// New returns a transparent black image with tightly packed rows.
func New[V Value](width, height int) Image[V] {
	return Image[V]{make([]V, 4*width*height), width, height, 4 * width}
}

// Row returns the values of row y.
func (m Image[V]) Row(y int) []V { return m.Pix[y*m.Stride:][:4*m.Width] }

// Part returns a rectangle of m, which shares its texels.
func (m Image[V]) Part(r image.Rectangle) Image[V] {
	return Image[V]{m.Pix[r.Min.Y*m.Stride+4*r.Min.X:], r.Dx(), r.Dy(), m.Stride}
}

// Clone returns a copy with tightly packed rows.
func (m Image[V]) Clone() Image[V] {
	dst := New[V](m.Width, m.Height)
	for y := range m.Height {
		copy(dst.Row(y), m.Row(y))
	}
	return dst
}

// TurnOver gives half a turn to an image with tightly packed rows.
func (m Image[V]) TurnOver() {
	slices.Reverse(m.Pix)
	for texel := range slices.Chunk(m.Pix, 4) {
		slices.Reverse(texel)
	}
}

// Visible returns the least rectangle that has every texel whose alpha is not 0.
func (m Image[V]) Visible() image.Rectangle {
	var all image.Rectangle
	for y := range m.Height {
		row, left, right := m.Row(y), 0, m.Width
		for left < right && row[4*left+3] == 0 {
			left++
		}
		for left < right && row[4*right-1] == 0 {
			right--
		}
		all = all.Union(image.Rect(left, y, right, y+1))
	}
	return all
}

// UsesAlpha reports whether some texel's alpha is below one.
func (m Image[V]) UsesAlpha() bool {
	one := opaque[V]()
	for y := range m.Height {
		for i, row := 3, m.Row(y); i < len(row); i += 4 {
			if row[i] < one {
				return true
			}
		}
	}
	return false
}

// MakeOpaque sets every alpha to one.
func (m Image[V]) MakeOpaque() {
	one := opaque[V]()
	for y := range m.Height {
		for i, row := 3, m.Row(y); i < len(row); i += 4 {
			row[i] = one
		}
	}
}

// Unpremultiply divides color by alpha, in linear light.
func (m Image[V]) Unpremultiply(srgb bool) {
	color, alphas := CodingOf[V](srgb), CodingOf[V](false).Light
	for y := range m.Height {
		for texel := range slices.Chunk(m.Row(y), 4) {
			for c, alpha := 0, alphas[texel[3]]; c < 3 && alpha > 0; c++ {
				texel[c] = color.Encode(color.Light[texel[c]] / alpha)
			}
		}
	}
}

// Extrude draws src with its top left at a point, and fills all the rest of m with
// what wrap finds beyond src's edges.
func (m Image[V]) Extrude(src Image[V], at image.Point, wrap mip.Wrap) {
	for y := range m.Height {
		dst, row := m.Row(y), src.Row(wrap.At(y-at.Y, src.Height))
		for x := 0; x < m.Width; x++ {
			if x == at.X {
				x += copy(dst[4*x:], row)/4 - 1
			} else {
				*(*[4]V)(dst[4*x:]) = [4]V(row[4*wrap.At(x-at.X, src.Width):])
			}
		}
	}
}

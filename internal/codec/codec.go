// Package codec holds what the block encoders below it share.
//
// Each format's package has an Encode that works on one thread, and a Decode.
// A block's bytes depend on its own texels alone, so a caller may cut an image
// into strips of whole block rows and encode them on as many threads as it
// likes. Blocks lie in row-major order, and one that hangs over the image's edge
// repeats the edge's texels.
package codec

import (
	"os"

	"golang.org/x/sys/cpu"
)

// Image is 8-bit RGBA with straight alpha, top row first.
type Image struct {
	Pix           []byte
	Width, Height int
	Stride        int // bytes from one row to the next
}

// NewImage returns a transparent black image with tightly packed rows.
func NewImage(width, height int) Image {
	return Image{make([]byte, 4*width*height), width, height, 4 * width}
}

// Quality trades encoding time for error.
type Quality int

// The qualities, with the default as the zero value.
const (
	Default Quality = iota
	Fast
	Best
)

// Vector reports whether the AVX2 kernels are in use. Their portable twins give
// the same bytes, and ABUILD_SIMD=off selects those. Only tests assign to it.
var Vector = cpu.X86.HasAVX2 && os.Getenv("ABUILD_SIMD") != "off"

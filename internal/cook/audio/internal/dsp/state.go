package dsp

import (
	"unsafe"

	"github.com/abuild/abuild/internal/codec/lanes"
)

//go:generate go run ./kernels

// What the kernels read and write. Each lane holds one block of one channel.

// A pair is a complex number, or two real samples that are transformed as one.
type pair struct{ re, im lanes.F }

// reals returns the same memory as single samples.
func reals(pairs []pair) []lanes.F { return unsafe.Slice(&pairs[0].re, 2*len(pairs)) }

// A group says where its blocks start.
type group struct {
	first    lanes.I // an index into the samples that were read
	fraction lanes.F // of a frame beyond that, from -1/2 to 1/2
}

type factor struct{ re, im float32 }

// A bin says how one frequency gets from the transform of a block to that of its
// grid. Both take their real samples in pairs as complex numbers, which blends each
// frequency with its mirror image: own and mirror part them, and apply the filter, and
// toOwn and toMirror blend them again.
type bin struct {
	own, mirror, toOwn, toMirror factor
	angle                        float32 // in radians, of a frame
	mirrorAt                     int32
	toOwnAt, toMirrorAt          int32
}

// taps is the number of points of the grid that make one sample.
const taps = 8

type interpolation struct {
	first   int32
	weights [taps]float32
}

type scratch struct {
	group
	block, grid []pair
	out         []lanes.F
}

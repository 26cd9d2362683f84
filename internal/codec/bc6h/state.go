package bc6h

import "github.com/abuild/abuild/internal/codec/lanes"

//go:generate go run ./internal/kernels

// The types here are what the kernels read and write, with a block in each lane.

// words holds each texel's red and green, and its blue and alpha, as read.
type words [texelsPer][2]lanes.I

// texels holds a block on the scale of widened endpoints, from 0 to 65535.
type texels struct {
	origin [3]lanes.F            // the first texel
	value  [texelsPer][3]lanes.F // less the origin, so that a small spread survives rounding
}

// A candidate is one way to encode a block.
type candidate struct {
	err       lanes.F
	mode      lanes.I // a place in modes
	partition lanes.I
	ends      [4][3]lanes.I // at the mode's precision
	indices   [2]lanes.I    // eight texels in each
}

// A trial is the refinement of one partition, or of the whole block as one region.
type trial struct {
	now          candidate
	wanted       lanes.I            // not zero in the lanes that may keep a result
	mask, anchor lanes.I            // of the second region
	ideal        [4][3]lanes.F      // the endpoints before rounding, less the origin
	rounded      [4][3]lanes.F      // and as they decode
	shares       [texelsPer]lanes.F // how far along its line each texel's index is
}

// A ranking lists the partitions with their predicted errors. A key is the error's
// bits with the partition in place of the lowest, so keys sort as errors do and
// never tie.
type ranking struct {
	// sums holds the moments of each set of texels within each row. Those of any
	// region are then the sum of four entries.
	sums   [side][1 << side][9]lanes.F
	keys   [partitions]lanes.I
	picked lanes.I // the last key taken
}

// A step is one rounding of the endpoints. Rounding makes many local minima, and
// steps that differ find different ones.
type step struct {
	low, high float32 // how far out to move each end first, in steps of the index
	// reach is how far past its range a mode is used: the clamping of its
	// differences may cost less than a coarser mode would.
	reach float32
}

// A gate says which blocks a partition is tried on.
type gate struct {
	enough float32 // an error at which a block is left alone
	hope   float32 // how many times the present error the predicted one may be
}

package etc

import "github.com/abuild/abuild/internal/codec/lanes"

//go:generate go run ./internal/kernels

// The types here are what the kernels read and write, with a block in each lane.
// A pair is two 16-bit numbers in one lane, the first in the low half.

// texels holds a block's RGBA words.
type texels [texelsPer]lanes.I

// A candidate is an encoded block, and its sum of squared errors.
type candidate struct {
	err       lanes.I
	high, low lanes.I
}

// A probe is a texel in the form that finds its distance from a colour in two
// multiplications: the pairs (r, g) and (b, 4), with each channel as 8·(128 - value).
type probe struct{ rg, b lanes.I }

// A half is eight texels, which the split modes give a colour and a table.
type half struct {
	probes [8]probe
	energy lanes.I // what the probes leave out of four times the error
	sums   [8]lanes.I
	lumas  [4]lanes.I // pairs of 4·(r+g+b)
	mean   [3]lanes.F
	middle lanes.F // of the lumas' range
	reach  lanes.F // the square root of half that range, in levels
}

// A fit is a half's quantised colour and table, as the pairs (r, g) and (b, table).
type fit struct {
	rg, bt lanes.I
	err    lanes.I
}

// limits bound a fit.
type limits struct {
	low, high [2]lanes.I
	bits      lanes.I // of each channel, or zero to leave the lane out
}

// A split is a block in the individual or the differential mode.
type split struct {
	fits [2]fit
	err  lanes.I
	mode lanes.I // the differential and flip bits
}

// A start guesses a half's table and colour from the range of its lumas.
type start struct {
	scale, bias  float32 // the table is scale·reach + bias
	small, large float32 // the colour is off the middle by these shares of the table's modifiers
}

// A heat is starts that compete by their estimated errors. Only its winner is measured.
type heat struct {
	n      int32
	starts [16]start
}

// A move is a change to a fit, as pairs.
type move struct{ rg, bt int32 }

// A plane is one channel of a block, and the colours at the corners of its best plane.
type plane struct {
	pairs   [texelsPer / 2]lanes.I // texels t and t+8
	corners [3]lanes.F
	codes   [3]lanes.I
}

// A cluster is the texels on one side of a block's main change in colour.
type cluster struct {
	mean     [3]lanes.F
	variance lanes.F // of luma
	count    lanes.F
}

// A paintStart is one way into the T and H modes.
type paintStart struct {
	lumaWeight float32 // in dividing the block
	distance   int32   // the least index to start from; a long one gains where paints clamp
	rounds     int32
}

// An eacTrial is a table, and how to round the multiplier and base that fit a block's range.
type eacTrial struct {
	table      int32
	steps      [4]int32
	gain, bias float32 // the multiplier is gain·range + bias
	shift      float32 // of the base from the range's middle, in multipliers
}

// eacScratch holds a block's channel as pairs of texels t and t+8.
type eacScratch struct {
	doubled [texelsPer / 2]lanes.I
	free    [texelsPer / 2]lanes.I // 1 unless the texel is 0 or 255
}

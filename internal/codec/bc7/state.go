package bc7

import "github.com/abuild/abuild/internal/codec/lanes"

//go:generate go run ./internal/kernels

// The types here are what the kernels read and write, with a block in each lane.

// texels holds a block's channels, from 0 to 255, in two forms.
type texels struct {
	each  [texelsPer][4]lanes.F
	pairs [texelsPer / 2][4]lanes.I // texels t and t+8 in 16-bit halves, which halves the work of moments
}

// A line is two endpoints, and an index between them for each of a subset's texels.
type line struct {
	mask   lanes.I // the subset
	format lanes.I // from lineFormat, or zero to leave the lane out

	err     lanes.F    // the exact sum of squared errors
	ends    [2]lanes.I // a byte to a channel, with the p-bit if any at the bottom
	indices [2]lanes.I // eight texels in each, and zero outside the subset
}

// A candidate is one way to encode a block.
type candidate struct {
	err    lanes.F
	choice lanes.I
	lines  [3]line
}

// A choice is a mode above six bits that give its partition, or its rotation and
// above that its index selector.
const (
	choiceBits = 9
	modeShift  = 6
	choices    = 1 << choiceBits
)

// A ranking lists choices with their predicted errors. A key is the error's bits
// with the choice in place of the lowest, so keys sort as errors do and never tie.
type ranking struct {
	keys   [128]lanes.I
	picked lanes.I // the last key taken
}

// fitScratch holds a value for each texel during the fit of one line.
type fitScratch struct {
	member    [texelsPer]lanes.F // 1 in the subset, 0 outside
	low, high [texelsPer]lanes.F // the bounds of its index
}

// An effort lists the starts from which to fit a line. The rounding of endpoints
// makes many local minima, so another start gains more than another iteration.
type effort []struct{ low, high margin }

// A margin is how far beyond the extreme texel a start puts an endpoint.
type margin struct {
	steps  float32 // of the index
	levels float32 // of 255
}

// rowSums holds the moments of each set of texels within each row. Those of any
// subset are then the sum of four entries.
type rowSums [side][1 << side][14]lanes.F

// A shape is a subset, as rowSums wants it.
type shape struct {
	rows  [side]uint8
	share float32 // one over the number of texels
}

// A forecast predicts a mode's error on a line from the texels' spread: all of that
// across the line, the share of that along it which indices miss, and a constant for
// the rounding of endpoints.
type forecast struct {
	along, rounding float32
}

// A family is the partitions of up to two modes with the same number of subsets.
type family struct {
	rank       func(*rowSums, *family, int, *ranking)
	subsets    int
	shapes     [64][3]shape
	modes      [2]int32 // as choices
	partitions [2]int32 // how many each mode has
	forecasts  [2]forecast
}

// A separation is a mode, with its index selector, that gives one channel a line of
// its own.
type separation struct {
	choice         int32
	colour, scalar forecast
}

// A recipe gives the lines that a choice calls for.
type recipe struct {
	masks, formats [3]int32
}

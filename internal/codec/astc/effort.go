package astc

import "github.com/abuild/abuild/internal/codec"

// A stage tries one layout on the blocks that earlier stages left wanting.
type stage struct {
	layout layout
	modes  int // the most to try, up to shortlist

	// The stage takes the channel or pattern that the one before it ranked second,
	// and skips the blocks that have none.
	runnerUp bool

	enough  float32 // skip a block whose error is this low, in tolerances
	offLine float32 // or less than this share of whose error is its distance from a line
}

// An effort is what a quality spends.
type effort struct {
	stages []stage

	// A mode is tried if its estimate is within reach times the best estimate, and
	// hope times the error so far. Under easy tolerances, only the best is.
	reach, hope, easy float32

	splits      int // patterns to fit lines to, up to twice shortlist
	regroupings int // rounds of moving texels to the nearer line, before patterns are ranked
	insets      int
	rounds      int // of fitting endpoints to weights and weights to endpoints
	sweeps      int // over the points of a grid, when weights are fitted; a trial's first fit has one fewer
}

var efforts = [...]effort{
	codec.Fast: {
		stages: []stage{
			{layout: single, modes: 1},
			{layout: dualPlane, modes: 1, enough: 4, offLine: 0.5},
			{layout: twoPartitions, modes: 1, enough: 100, offLine: 0.3},
		},
		reach: 1, hope: 0.9, splits: 2, regroupings: 1, insets: 1, rounds: 1, sweeps: 1,
	},
	codec.Default: {
		stages: []stage{
			{layout: single, modes: 2},
			{layout: dualPlane, modes: 1, enough: 2, offLine: 0.35},
			{layout: twoPartitions, modes: 2, enough: 12},
		},
		reach: 1.15, hope: 1, easy: 1.5, splits: 2, regroupings: 1, insets: 4, rounds: 1, sweeps: 1,
	},
	codec.Best: {
		stages: []stage{
			{layout: single, modes: 4},
			{layout: dualPlane, modes: 3, enough: 0.1, offLine: 0.1},
			{layout: dualPlane, modes: 1, enough: 1, offLine: 0.3, runnerUp: true},
			{layout: twoPartitions, modes: 4, enough: 0.5},
			{layout: twoPartitions, modes: 2, enough: 2, runnerUp: true},
		},
		reach: 1.7, hope: 1.2, splits: 8, regroupings: 2, insets: len(insets), rounds: 2, sweeps: 2,
	},
}

// insets are the ways to lay a range of weights over a line, likeliest first: by
// how many steps each end lies inside the outermost texel.
var insets = [...][2]float32{
	{0, 0}, {0.35, 0.35}, {0.35, 0}, {0, 0.35}, {-0.3, 0}, {0, -0.3},
	{-0.3, 0.35}, {0.35, -0.3}, {-0.3, -0.3}, {0.7, 0}, {0, 0.7}, {0.7, 0.7},
}

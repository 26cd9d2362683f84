package bc7

import "github.com/abuild/abuild/internal/codec"

// A plan is the search that a quality makes.
type plan struct {
	first, trial, last  effort  // for mode 6, for the stages' tries, and for the winner
	opaque, translucent []stage // after mode 6
}

// A stage ranks some choices and tries the most promising.
type stage struct {
	family     *family // or nil for the rotations of modes 4 and 5
	partitions int     // how many to rank, from the first: an even number
	tries      int
	goodEnough float32 // a block with no more error than this skips the stage
	hope       float32 // a choice is tried if its forecast is below this times the best error
}

var (
	none, near, far        = margin{}, margin{levels: 0.5}, margin{levels: 2}
	inward, halfStep, step = margin{steps: -0.4}, margin{steps: 0.5, levels: 0.5}, margin{steps: 1, levels: 1}

	quick    = effort{{near, near}}
	twice    = effort{{near, near}, {far, far}}
	thorough = effort{
		{none, none}, {near, near}, {far, far},
		{inward, none}, {halfStep, none}, {step, none},
		{none, inward}, {none, halfStep}, {none, step},
	}
)

// Each stage reads: family, partitions, tries, goodEnough, hope.
var plans = [...]plan{
	codec.Fast: {
		first: quick, trial: quick,
		translucent: []stage{{nil, 0, 2, 0, 1.3}, {twoWithAlpha, 16, 1, 100, 1}},
	},
	codec.Default: {
		first: twice, trial: quick,
		opaque:      []stage{{twoSubsets, 32, 2, 10, 0.72}, {nil, 0, 1, 8, 0.75}},
		translucent: []stage{{nil, 0, 5, 4, 2}, {twoWithAlpha, 64, 6, 24, 1.4}},
	},
	codec.Best: {
		first: thorough, trial: twice, last: thorough,
		opaque:      []stage{{nil, 0, 5, 0, 3}, {twoSubsets, 64, 8, 0, 2}, {threeSubsets, 64, 2, 30, 1.3}},
		translucent: []stage{{nil, 0, 8, 0, 4}, {twoWithAlpha, 64, 8, 0, 2}},
	},
}

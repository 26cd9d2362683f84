package bc7

import "github.com/abuild/abuild/internal/codec"

// A plan is what a quality tries after mode 6.
type plan struct {
	effort              effort
	opaque, translucent []stage
}

// A stage ranks some choices and tries the most promising.
type stage struct {
	family     *family // or nil for the rotations of modes 4 and 5
	partitions int     // how many to rank, from the first: an even number
	tries      int
	goodEnough float32 // a block with no more error than this skips the stage
	hope       float32 // a choice is tried if its forecast is below this times the best error
}

var plans = [...]plan{
	codec.Fast: {
		effort:      effort{starts: 1, rounds: 1},
		translucent: []stage{{nil, 0, 1, 0, 1}},
	},
	codec.Default: {
		effort:      effort{starts: 1, rounds: 1},
		opaque:      []stage{{twoSubsets, 64, 2, 4, 1.2}, {nil, 0, 1, 4, 1.1}},
		translucent: []stage{{nil, 0, 2, 0, 1.3}, {twoWithAlpha, 64, 1, 16, 1.1}},
	},
	codec.Best: {
		effort:      effort{starts: 3, rounds: 2, stretch: [8][2]float32{{}, {0.5, 0}, {0, 0.5}}},
		opaque:      []stage{{twoSubsets, 64, 6, 0, 3}, {nil, 0, 3, 0, 2}, {threeSubsets, 64, 2, 30, 1.5}},
		translucent: []stage{{nil, 0, 6, 0, 4}, {twoWithAlpha, 64, 4, 0, 2}},
	},
}

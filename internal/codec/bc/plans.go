package bc

import (
	"slices"

	"github.com/abuild/abuild/internal/codec"
)

// A plan lists the starts that a quality tries. BC3 lacks the three-colour mode, and a
// block with transparent texels has no other.
type plan struct {
	bc1, bc3, cutOut []colourStart

	// By the number of values from end to end. The first of eight must be at the
	// extremes, which is what makes a block of two values exact.
	eight, six []channelStart
}

const always = 1000

var (
	// Texels crowd towards their middle, so the best ends are a little inside the extremes.
	inset = colourStart{steps: 3, low: -0.05, high: -0.05, shorter: always, rounds: 1}

	// A smooth block does better with only the two colours between the ends, which can
	// be placed three times as finely as the ends themselves.
	between = colourStart{steps: 3, low: 0.4, high: 0.4, shorter: 40, rounds: 1}

	fourColours  = append(colourGrid(3, -0.1, 0.05, 0.3, 0.7), between)
	threeColours = colourGrid(2, -0.1, 0.15, 0.7)
)

var plans = [...]plan{
	codec.Fast: {
		bc1:    []colourStart{inset},
		bc3:    []colourStart{inset},
		cutOut: []colourStart{{2, 0, 0, always, 1}},
		eight:  []channelStart{{0, 0, always, 2}},
		six:    []channelStart{{0, 0, 0, 1}},
	},
	codec.Default: {
		bc1:    []colourStart{inset, between},
		bc3:    []colourStart{inset, between},
		cutOut: []colourStart{{2, 0, 0, always, 2}, {2, 1, 1, 16, 2}},
		eight:  []channelStart{{0, 0, always, 2}, {-0.3, -0.3, always, 2}},
		six:    []channelStart{{0, 0, always, 2}},
	},
	codec.Best: {
		bc1:    slices.Concat(fourColours, threeColours),
		bc3:    fourColours,
		cutOut: threeColours,
		eight:  channelGrid(0, -0.35, 0.35, 1, 2),
		six:    channelGrid(0, -0.3, 0.4, 1),
	},
}

// colourGrid pairs every margin at the low end with every one at the high end.
func colourGrid(steps float32, margins ...float32) (starts []colourStart) {
	for i := range len(margins) * len(margins) {
		starts = append(starts, colourStart{steps, margins[i/len(margins)], margins[i%len(margins)], always, 3})
	}
	return starts
}

func channelGrid(margins ...float32) (starts []channelStart) {
	for i := range len(margins) * len(margins) {
		starts = append(starts, channelStart{margins[i/len(margins)], margins[i%len(margins)], always, 2})
	}
	return starts
}

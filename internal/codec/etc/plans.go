package etc

import (
	"math"
	"slices"

	"github.com/abuild/abuild/internal/codec"
)

// A plan is how hard one quality looks.
type plan struct {
	flips             flipSearch
	heats, rivalHeats []heat
	moves, rivalMoves []move
	thorough          int // 1 to polish every fit, and always try the individual mode
	roundings         [][3]float32

	// The T and H modes are tried above this error. They mostly mend chroma, so an
	// error in luma alone must be eight times as much.
	paintError  int32
	paintStarts []paintStart

	eacTrials []eacTrial
	eacMoves  [][2]int32 // of the multiplier and the base
}

type flipSearch int

const (
	guessed  flipSearch = iota // from the halves' means
	compared                   // by the free fits of both
	finished                   // by the whole search of both
)

var plans = [...]plan{
	codec.Fast: {
		flips:       guessed,
		heats:       []heat{newHeat(allFour, 0).and(three, 0).and(innerTwo, 0)},
		rivalHeats:  []heat{newHeat(allFour, 0).and(three, 0)},
		roundings:   offsets(0),
		paintError:  1500,
		paintStarts: []paintStart{{0.3, 0, 1}},
		eacTrials:   eacTrials([]int32{13, 0, 3, 7, 11, 14}, stretch{3, 3, 0.2, 0}),
		eacMoves:    [][2]int32{{0, 1}, {0, -1}},
	},
	codec.Default: {
		flips:       compared,
		heats:       []heat{newHeat(allFour, -0.5, 0.5).and(three, -0.5, 0.5).and(innerTwo, 0).and(outerTwo, 0)},
		rivalHeats:  []heat{newHeat(allFour, 0).and(three, 0).and(innerTwo, 0)},
		moves:       lumaMoves,
		rivalMoves:  lumaMoves,
		roundings:   offsets(-0.25, 0.25),
		paintError:  300,
		paintStarts: []paintStart{{0.1, 0, 2}, {0.3, 7, 2}},
		eacTrials:   eacTrials(allTables, stretch{3, 3, 0, 0}, stretch{3, 2, 0, 0}, stretch{2, 3, 0, 0}),
		eacMoves:    eacNeighbours,
	},
	codec.Best: {
		flips:       finished,
		heats:       everyHeat,
		rivalHeats:  everyHeat,
		moves:       slices.Concat(lumaMoves, channelMoves, lumaMoves, channelMoves),
		rivalMoves:  slices.Concat(lumaMoves, channelMoves),
		thorough:    1,
		roundings:   offsets(0, -1, 1),
		paintStarts: []paintStart{{0.02, 0, 3}, {0.3, 0, 3}, {1, 0, 3}, {0.3, 7, 3}},
		eacTrials:   eacTrials(allTables, everyStretch()...),
		eacMoves:    slices.Concat(eacNeighbours, eacNeighbours),
	},
}

// A pattern is the modifiers that a half's lumas may span, which settles the table and
// where the colour lies. A small modifier is about 0.3 of the large one.
type pattern struct {
	span         float32 // as a share of twice the large modifier
	small, large float32 // how far the colour is off the middle, either way
}

var (
	allFour  = pattern{1, 0, 0}
	three    = pattern{0.65, -0.5, 0.5}
	innerTwo = pattern{0.3, 0, 0}
	outerTwo = pattern{0.35, 0.5, 0.5}

	everyHeat = []heat{
		newHeat(allFour, -1, 0), newHeat(allFour, 1, 2), newHeat(three, -1, 0), newHeat(three, 1),
		newHeat(innerTwo, -1, 0, 1), newHeat(outerTwo, -1, 0, 1),
	}

	lumaMoves    = []move{newMove(0, 0, 0, 1), newMove(0, 0, 0, -1), newMove(1, 1, 1, 0), newMove(-1, -1, -1, 0), newMove(1, 1, 1, 1), newMove(-1, -1, -1, 1)}
	channelMoves = []move{
		newMove(1, 0, 0, 0), newMove(-1, 0, 0, 0), newMove(0, 1, 0, 0), newMove(0, -1, 0, 0), newMove(0, 0, 1, 0), newMove(0, 0, -1, 0),
		newMove(1, 1, 0, 0), newMove(-1, -1, 0, 0), newMove(0, 1, 1, 0), newMove(0, -1, -1, 0), newMove(1, 0, 1, 0), newMove(-1, 0, -1, 0),
	}

	// Table 13 is first because it is exact over a small range, which ends the search.
	allTables     = []int32{13, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 15}
	eacNeighbours = [][2]int32{{0, 1}, {0, -1}, {0, 2}, {0, -2}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}}
)

func newHeat(p pattern, biases ...float32) heat { return heat{}.and(p, biases...) }

// and adds the pattern's starts, with its table moved by each bias.
func (h heat) and(p pattern, biases ...float32) heat {
	// The roots of the large modifiers rise almost evenly from table to table.
	const firstRoot, perTable = 2.86, 1.24
	scale := 1 / float32(perTable*float32(math.Sqrt(float64(p.span))))
	for _, bias := range biases {
		for _, sign := range []float32{1, -1} {
			if sign > 0 || p.large != 0 {
				h.starts[h.n] = start{scale, bias - firstRoot/perTable, sign * p.small, sign * p.large}
				h.n++
			}
		}
	}
	return h
}

func newMove(r, g, b, table int32) move { return move{r&0xffff | g<<16, b&0xffff | table<<16} }

// offsets returns every way to give a plane's three corners one of the amounts each.
func offsets(amounts ...float32) (all [][3]float32) {
	for _, origin := range amounts {
		for _, right := range amounts {
			for _, below := range amounts {
				all = append(all, [3]float32{origin, right, below})
			}
		}
	}
	return all
}

// A stretch lays a table over a block's range, from one step below its base to one above.
// Leaving outer steps unused suits blocks of a few values, and those that clamp.
type stretch struct {
	below, above int
	bias, shift  float32 // added to the multiplier, and to the base in multipliers
}

func eacTrials(tables []int32, stretches ...stretch) (trials []eacTrial) {
	for _, s := range stretches {
		for _, table := range tables {
			steps := eacSteps[table]
			below, above := float32(steps[s.below]+1), float32(steps[s.above])
			trials = append(trials, eacTrial{table, steps, 1 / (below + above), s.bias, float32((below-above)/2) + s.shift})
		}
	}
	return trials
}

func everyStretch() (all []stretch) {
	for _, shift := range []float32{0, -0.5, 0.5} {
		for _, bias := range []float32{0, -1, 1} {
			all = append(all, stretch{3, 3, bias, shift})
		}
	}
	for _, bias := range []float32{-0.5, 0.5} {
		all = append(all, stretch{3, 2, bias, 0}, stretch{2, 3, bias, 0})
	}
	return append(all, stretch{2, 2, 0, 0}, stretch{3, 1, 0, 0}, stretch{1, 3, 0, 0}, stretch{2, 1, 0, 0}, stretch{1, 2, 0, 0})
}

package astc

import "slices"

// A layout is a number of planes and partitions.
type layout int

const (
	single layout = iota
	dualPlane
	twoPartitions
	layouts
)

func (l layout) planes() int     { return [layouts]int{1, 2, 1}[l] }
func (l layout) partitions() int { return [layouts]int{1, 1, 2}[l] }

// A mode is one way to share a block's bits between weights and colours.
type mode struct {
	// Its error is estimated as the kinds' residuals, the grid's loss, weightNoise
	// times a row of group.noise, and colourNoise times the kinds' coarseness.
	grid, noise              int32
	weightNoise, colourNoise float32
	palette

	number           int // the block's first eleven bits
	weights, colours quant
	layout           layout
	serial           int // distinct among the modes that a block can have
}

// A palette gives each partition's kind of endpoints.
type palette struct {
	kinds [maxPartitions]int32
	mixed bool // each has its own endpoint mode, which takes mixedBits more
}

const mixedBits = 2

// A menu is the modes of one layout, in runs that share a palette.
type menu struct {
	modes []mode
	runs  []run
}

type run struct {
	kinds        [maxPartitions]int32
	first, count int32
}

func (t *tables) fillMenus() {
	weightings := t.weightings()
	type budget struct{ planes, values, bits int }
	useful := map[budget][]mode{} // many palettes have the same
	for l := range layouts {
		for _, p := range palettes(l) {
			b := budget{planes: l.planes(), bits: 128 - colourStart(l.partitions()) - 2*(l.planes()-1)}
			for _, kind := range p.kinds[:l.partitions()] {
				b.values += valueCount(kind)
			}
			if p.mixed {
				b.bits -= mixedBits
			}
			if _, ok := useful[b]; !ok {
				useful[b] = t.usefulModes(weightings[b.planes-1], b.values, b.bits)
			}
			menu := &t.menus[l][max(p.kinds[0], p.kinds[1])/families]
			first := len(menu.modes)
			for _, m := range useful[b] {
				// Mixed modes are so many that ranking them on coarse grids does not pay.
				if !p.mixed || t.grids[m.grid].area() >= min(t.footprint.area()/2, 24) {
					m.layout, m.palette, m.serial = l, p, int(l)*(rankIndex+1)+len(menu.modes)
					menu.modes = append(menu.modes, m)
				}
			}
			menu.runs = append(menu.runs, run{p.kinds, int32(first), int32(len(menu.modes) - first)})
		}
	}
}

// valueCount returns the colour values that a partition of some kind takes.
func valueCount(kind int32) int {
	return [kinds]endpointMode{rgb, rgbScale, luma, rgba, rgbScaleAlpha, lumaAlpha}[kind].values()
}

func palettes(l layout) (all []palette) {
	for a := range int32(kinds) {
		all = append(all, palette{kinds: [...]int32{a, a}})
		for b := range int32(kinds) {
			// Only the direct family has two endpoint modes of its own to mix, and
			// the format mixes only those of near the same length.
			apart := valueCount(a) - valueCount(b)
			if l == twoPartitions && (a != b || a%families == directFamily) && -2 <= apart && apart <= 2 {
				all = append(all, palette{[...]int32{a, b}, true})
			}
		}
	}
	return all
}

// A weighting is a legal block mode.
type weighting struct {
	blockMode
	number, bits int
}

// weightings returns those of one plane and those of two.
func (t *tables) weightings() (all [2][]weighting) {
	for number := range 1 << 11 {
		if b, ok := parseBlockMode(number, t.footprint); ok {
			all[b.planes-1] = append(all[b.planes-1], weighting{b, number, b.weightBits()})
		}
	}
	return all
}

// usefulModes shares bits between weights and so many colour values. It leaves
// out each mode that another matches or beats in grid, weights and colours alike.
func (t *tables) usefulModes(weightings []weighting, values, bits int) (useful []mode) {
	colours := make([]quant, len(weightings)) // zero where they do not fit
	for i, w := range weightings {
		colours[i], _ = colourQuant(values, bits-w.bits)
	}
	for i, w := range weightings {
		beaten := colours[i] == 0
		for j := 0; j < len(weightings) && !beaten; j++ {
			o := &weightings[j]
			beaten = colours[j] >= colours[i] && o.quant >= w.quant && o.grid.w >= w.grid.w && o.grid.h >= w.grid.h &&
				(o.blockMode != w.blockMode || j < i)
		}
		if !beaten {
			grid := slices.IndexFunc(t.grids, func(g *grid) bool { return g.size == w.grid })
			m := mode{grid: int32(grid), number: w.number, weights: w.quant, colours: colours[i]}
			t.modelNoise(&m)
			useful = append(useful, m)
		}
	}
	return useful
}

// weightNoise is the mean squared error of weights from 0 to 1 in a range. It is
// under that of plain rounding, since the endpoints are fitted to the weights.
func weightNoise(q quant) float64 {
	steps := float64(q.levels()) - 0.3
	return 0.7 / (12 * steps * steps)
}

// coarseNoise is weightNoise for the kernels.
var coarseNoise [coarseQuants]float32

func (t *tables) modelNoise(m *mode) {
	g := t.grids[m.grid]
	m.weightNoise = float32(g.gain * weightNoise(m.weights))
	if g.full && m.weights < coarseQuants {
		m.noise, m.weightNoise = coarseRows+int32(m.weights), 1
	} else if g.full {
		m.noise = innerRow
		m.weightNoise *= 1.1 // the row leaves out the two texels that the model allows for
	}
	step := 255 / float64(m.colours.levels()-1)
	m.colourNoise = float32((float64(step*step) - 1) / 12)
}

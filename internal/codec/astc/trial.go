package astc

import (
	"slices"

	"github.com/abuild/abuild/internal/codec/lanes"
)

// A trial is a block to be encoded in a mode.
type trial struct {
	block int32
	mode  *mode
}

// runTrials empties the queues.
func (e *encoder) runTrials(l layout) {
	for i, grid := range e.grids {
		// Keeping kinds together lets most groups skip the other kinds' code.
		e.merged = e.merged[:0]
		for kind, queue := range e.trials[i] {
			e.merged = append(e.merged, queue...)
			e.trials[i][kind] = queue[:0]
		}
		for trials := range slices.Chunk(e.merged, lanes.N) {
			e.try(l, grid, trials)
		}
	}
}

// try fits weights and endpoints to each other in turn.
func (e *encoder) try(l layout, grid *grid, trials []trial) {
	g := &e.group
	e.loadTrials(l, trials)
	e.fitWeights(l, grid, insets[:e.effort.insets], e.effort.sweeps-1)
	for range e.effort.rounds {
		for i := range l.partitions() {
			for w := range l.planes() {
				refit(g, &e.parts[i], &e.planes[w], &e.follows[w], e.n)
			}
			pinAlpha(g, &e.parts[i], e.n)
			quantiseEndpoints(g, &e.parts[i])
		}
		preferOffsets(g, l.partitions())
		e.fitWeights(l, grid, nil, e.effort.sweeps)
		e.err = lanes.F{}
		for i := range l.partitions() {
			measureError(g, &e.parts[i], e.n)
		}
		for lane, t := range trials {
			// The order of a block's trials depends on its company, so it must not break ties.
			b := &e.blocks[t.block]
			if err := e.err[lane]; err < b.best.err || err == b.best.err && t.mode.serial < b.best.mode.serial {
				e.keep(b, lane, t.mode, grid.area())
			}
		}
	}
}

func (e *encoder) loadTrials(l layout, trials []trial) {
	for lane := range lanes.N {
		t := trials[min(lane, len(trials)-1)]
		b, ladder := &e.blocks[t.block], weightLadder[t.mode.weights]
		e.block[lane], e.translucent[lane] = t.block, int32(b.alpha)
		e.mixed[lane], e.colours[lane] = 0, int32(t.mode.colours)
		if t.mode.mixed {
			e.mixed[lane] = 1
		}
		e.weightStep[lane], e.weightTop[lane] = ladder.step, ladder.top
		for i := range l.partitions() {
			e.parts[i].kind[lane] = t.mode.kinds[i]
			from, to := &b.shape.ends[i], &e.parts[i].ends
			for c := range 4 {
				to.lo[c][lane], to.hi[c][lane] = from[0][c], from[1][c]
			}
		}
	}
	loadTexels(&e.group, e.blocks, e.n)
	e.setShapes(l)
}

func (e *encoder) project(l layout, w int) {
	for i := range l.partitions() {
		project(&e.group, &e.parts[i], &e.planes[w], &e.follows[w], e.n)
	}
}

// fitWeights finds the weights for the present endpoints, or given insets, for
// the best stretch of the line between them.
func (e *encoder) fitWeights(l layout, grid *grid, insets [][2]float32, sweeps int) {
	g := &e.group
	for i := range l.planes() {
		w := &e.planes[i]
		e.project(l, i)
		switch {
		case grid.full:
			copy(w.points[:e.n], w.ideal[:])
		case grid.w == e.footprint.w:
			grid.down.apply(&w.points, &w.ideal)
		case grid.h == e.footprint.h:
			grid.across.apply(&w.points, &w.ideal)
		default:
			grid.across.apply(&e.scratch, &w.ideal)
			grid.down.apply(&w.points, &e.scratch)
		}
		if insets != nil {
			stretchWeights(g, w, e.n, grid.area(), insets, len(insets))
		}
		if grid.full || sweeps == 0 {
			roundWeights(g, w, grid.area())
		} else {
			findMisses(g, w, grid.infill.sums, grid.infill.terms, e.n)
			for range sweeps {
				settlePoints(g, w, grid.reach.sums, grid.reach.terms, grid.area())
			}
		}
		if !grid.full {
			infillWeights(w, grid.infill.sums, grid.infill.terms, e.n)
		}
	}
}

func (m *matrix) apply(out, in *texelLanes) { multiply(out, in, m.sums, m.terms, len(m.sums)) }

// keep makes a lane's encoding its block's best.
func (e *encoder) keep(b *block, lane int, m *mode, points int) {
	lane &= lanes.N - 1
	best := &b.best
	best.err, best.mode, best.choice = e.err[lane], m, b.shape.choice
	for i := range m.layout.partitions() {
		best.endpointModes[i] = endpointMode(e.parts[i].ends.mode[lane])
		values := &e.parts[i].ends.values
		best.values[i] = uint64(uint32(values[0][lane])) | uint64(values[1][lane])<<32
	}
	planes := m.layout.planes()
	for w := range planes {
		from := e.planes[w].points[:points]
		for i := range from {
			best.weights[(i*planes+w)%maxWeights] = uint8(from[i][lane])
		}
	}
}

package astc

import (
	"math"
	"slices"

	"github.com/abuild/abuild/internal/codec/lanes"
)

// propose queues trials of a layout's likeliest modes, for each block that may
// gain from it. Opaque blocks have their own menu, so they are grouped apart.
func (e *encoder) propose(stage *stage) {
	l, enough := stage.layout, stage.enough*e.tolerance
	for alpha := range e.menus[l] {
		menu := &e.menus[l][alpha]
		e.chosen = e.chosen[:0]
		for i := range e.blocks {
			b := &e.blocks[i]
			if b.alpha != alpha {
				continue
			}
			if stage.runnerUp {
				b.shape.choice = b.shape.runnerUp
			}
			b.shape.runnerUp = none
			if b.best.err > enough && b.offLine >= stage.offLine*b.best.err && (!stage.runnerUp || b.shape.choice != none) {
				e.chosen = append(e.chosen, int32(i))
			}
		}
		for ids := range slices.Chunk(e.chosen, lanes.N) {
			// Spare lanes repeat a block.
			for lane := range lanes.N {
				e.block[lane] = ids[min(lane, len(ids)-1)]
			}
			loadTexels(&e.group, e.blocks, e.n)
			e.findLines(stage)
			e.rank(l, menu)
			for lane, id := range ids {
				e.queue(stage, lane, id, menu.modes)
			}
		}
	}
}

// findLines gives each lane a shape, and fits its lines.
func (e *encoder) findLines(stage *stage) {
	g, l := &e.group, stage.layout
	e.setShapes(single)
	findScatter(g, &e.parts[0], e.n)
	switch {
	case stage.runnerUp:
	case l == dualPlane:
		e.chooseChannels()
	case l == twoPartitions:
		e.chooseSplits()
	}
	if l == twoPartitions {
		e.setMasks(l)
		e.fitHalves()
	} else {
		e.setPlanes(l)
		findAxis(g, &e.parts[0])
	}
	for i := range l.partitions() {
		for w := range l.planes() {
			findExtent(g, &e.parts[i], &e.follows[w], e.n)
		}
	}
}

// setShapes spreads the blocks' shapes over the lanes.
func (e *encoder) setShapes(l layout) {
	e.setPlanes(l)
	e.setMasks(l)
	for i := range l.partitions() {
		findMembers(&e.group, &e.parts[i], e.n)
	}
}

func (e *encoder) setMasks(l layout) {
	if l != twoPartitions {
		all := lanes.I{-1, -1, -1, -1, -1, -1, -1, -1}
		e.parts[0].mask = [2]lanes.I{all, all}
		return
	}
	for lane, id := range e.block {
		e.setMask(lane, e.splits[e.blocks[id].shape.choice].mask)
	}
}

func (e *encoder) setMask(lane int, second uint64) {
	for half := range 2 {
		word := int32(second >> (32 * half))
		e.parts[0].mask[half][lane], e.parts[1].mask[half][lane] = ^word, word
	}
}

func (e *encoder) setPlanes(l layout) {
	ones := lanes.F{1, 1, 1, 1, 1, 1, 1, 1}
	e.follows = [2]rgbaLanes{{ones, ones, ones, ones}}
	if l == dualPlane {
		for lane, id := range e.block {
			c := e.blocks[id].shape.choice
			e.follows[0][c][lane], e.follows[1][c][lane] = 0, 1
		}
	}
}

// chooseChannels gives its own plane to the channel that strays most from the rest.
func (e *encoder) chooseChannels() {
	rateChannels(&e.group, &e.parts[0])
	for lane, id := range e.block {
		b, p := &e.blocks[id], newPodium()
		for c := range 3 + b.alpha {
			p.offer(c, e.without[c][lane])
		}
		p.settle(&b.shape)
	}
}

// A podium holds the two cheapest choices.
type podium struct {
	choices [2]int
	costs   [2]float32
}

func newPodium() podium {
	return podium{[2]int{none, none}, [2]float32{math.MaxFloat32, math.MaxFloat32}}
}

func (p *podium) offer(choice int, cost float32) {
	switch {
	case choice == p.choices[0]:
	case cost < p.costs[0]:
		*p = podium{[2]int{choice, p.choices[0]}, [2]float32{cost, p.costs[0]}}
	case cost < p.costs[1]:
		p.choices[1], p.costs[1] = choice, cost
	}
}

func (p *podium) settle(s *shape) { s.choice, s.runnerUp = p.choices[0], p.choices[1] }

// chooseSplits ranks all patterns roughly, and fits lines to the best few.
func (e *encoder) chooseSplits() {
	g := &e.group
	triples := (e.n + 3*subsetTexels - 1) / (3 * subsetTexels)
	guessLeans(g, &e.parts[0], e.n)
	for i := range e.leans {
		for range e.effort.regroupings {
			followLeans(g, &e.leans[i], e.n)
			e.fitHalves()
			findLeans(g, &e.leans[i], e.n)
		}
	}
	sumSubsets(g, e.n, 3*triples)
	rankSplits(g, e.splits, len(e.splits), triples)
	var podiums [lanes.N]podium
	for lane := range podiums {
		podiums[lane] = newPodium()
	}
	for i := range e.effort.splits {
		ranks := &e.ranks[i%2][i/2]
		for lane, rank := range ranks {
			e.setMask(lane, e.splits[rank&rankIndex].mask)
		}
		e.fitHalves()
		a, b := &e.parts[0], &e.parts[1]
		for lane, rank := range ranks {
			cost := a.offLine[lane] + b.offLine[lane] + float32(spreadCost*(a.spread[lane]+b.spread[lane]))
			podiums[lane].offer(int(rank&rankIndex), cost)
		}
	}
	for lane, id := range e.block {
		podiums[lane].settle(&e.blocks[id].shape)
	}
}

// fitHalves fits a line to each of two partitions, given their masks.
func (e *encoder) fitHalves() {
	for i := range e.parts {
		findMembers(&e.group, &e.parts[i], e.n)
		findScatter(&e.group, &e.parts[i], e.n)
		findAxis(&e.group, &e.parts[i])
	}
}

// rank lists each lane's likeliest modes in e.ranks[0].
func (e *encoder) rank(l layout, menu *menu) {
	g := &e.group
	clear(e.noise[:])
	clear(e.loss[:])
	for w := range l.planes() {
		e.project(l, w)
		measureNoise(g, &e.planes[w], e.n)
		for i, m := range e.detail {
			measureLoss(&e.loss[i], &e.signal, m.sums, m.terms, len(m.sums))
		}
	}
	e.parts[1].residual, e.parts[1].coarseness = [kinds]lanes.F{}, [kinds]lanes.F{}
	for i := range l.partitions() {
		rateKinds(g, &e.parts[i])
	}
	rankModes(g, e.gridSizes, len(e.gridSizes), menu.modes, menu.runs, len(menu.runs))
}

// queue adds the trials of a lane's block whose estimates are near enough to the
// best estimate, and to the best error so far.
func (e *encoder) queue(stage *stage, lane int, id int32, modes []mode) {
	b, l := &e.blocks[id], stage.layout
	estimate := func(i int) float32 { return math.Float32frombits(uint32(e.ranks[0][i][lane] &^ rankIndex)) }
	limit := min(estimate(0)*e.effort.reach, b.best.err*e.effort.hope)
	if l == single {
		b.offLine = e.parts[0].offLine[lane]
	}
	if estimate(0) < e.effort.easy*e.tolerance {
		limit = min(limit, estimate(0))
	}
	for i := 0; i < stage.modes && estimate(i) <= limit; i++ {
		m := &modes[e.ranks[0][i][lane]&rankIndex]
		queue := &e.trials[m.grid][m.kinds[0]]
		*queue = append(*queue, trial{id, m})
	}
	for i := range l.partitions() {
		from, to := &e.parts[i].ends, &b.shape.ends[i]
		for c := range 4 {
			to[0][c], to[1][c] = from.lo[c][lane], from.hi[c][lane]
		}
	}
}

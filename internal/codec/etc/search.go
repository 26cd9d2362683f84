package etc

import (
	"math"
	"math/bits"

	"github.com/abuild/abuild/internal/codec/lanes"
)

// colourSearch is the scratch memory of the colour kernels.
type colourSearch struct {
	halves   [2]half
	flip     lanes.I
	chroma   lanes.I
	byFlip   [2][2]fit
	free     [2]fit // with five bits, however far apart
	rivals   [2]fit
	limits   [3]limits
	split    split
	planes   [3]plane
	clusters [2]cluster
}

func every(v int32) lanes.I { return lanes.I{v, v, v, v, v, v, v, v} }

var (
	flips    = [2]lanes.I{every(0), every(1)}
	fiveBits = limits{high: [2]lanes.I{every(31 | 31<<16), every(31 | 7<<16)}, bits: every(5)}
)

// search encodes the blocks of a queue.
func (e *encoder) search(q *queue, p part) {
	if q.n == 0 {
		return
	}
	if p != colour {
		fitEAC(&q.px, p.channel(), p.overshoot(), e.plan.eacTrials, e.plan.eacMoves, &e.eac, &q.best)
		q.drain(e.dst)
		return
	}
	e.fitSplit(&q.px, e.plan)
	packSplit(&e.halves, &e.split, &q.best)
	tryPlanar(&q.px, e.plan.roundings, &e.planes, &q.best)
	measureChroma(&e.halves, &e.chroma)
	waiting := q.n
	q.drain(e.dst)
	for lane, err := range q.best.err[:waiting] {
		if min(err, 2*e.chroma[lane]+err/8) > e.plan.paintError && e.painted.take(q, lane) {
			e.paint()
		}
	}
}

func (p part) channel() int { return bits.TrailingZeros32(uint32(p)) / 8 }

// overshoot is 1 for the 11-bit formats, whose levels 0 and 255 fall short of the ends.
func (p part) overshoot() int {
	if p == alpha {
		return 0
	}
	return 1
}

// fitSplit finds the best split, and leaves the halves arranged for it.
func (s *colourSearch) fitSplit(px *texels, p *plan) {
	s.split.err = every(math.MaxInt32)
	switch p.flips {
	case guessed:
		guessFlip(px, &s.flip)
		s.fitFreely(px, &s.flip, p, &s.free)
		s.reconcile(p)
	case compared:
		for i := range flips {
			s.fitFreely(px, &flips[i], p, &s.byFlip[i])
		}
		chooseFlip(&s.byFlip, &s.flip, &s.free)
		arrange(px, &s.flip, &s.halves)
		s.reconcile(p)
	case finished:
		for _, s.flip = range flips {
			s.fitFreely(px, &s.flip, p, &s.free)
			s.reconcile(p)
		}
		for lane, mode := range s.split.mode {
			s.flip[lane] = mode & 1
		}
		arrange(px, &s.flip, &s.halves)
	}
}

func (s *colourSearch) fitFreely(px *texels, flip *lanes.I, p *plan, fits *[2]fit) {
	arrange(px, flip, &s.halves)
	for h := range fits {
		fitHalf(&s.halves[h], &fiveBits, p.heats, &fits[h])
	}
}

// reconcile makes a block of the free fits. Where they are too far apart for the
// differential mode, either half gives way or both lose a bit.
func (s *colourSearch) reconcile(p *plan) {
	for h := range s.free {
		polish(&s.halves[h], &fiveBits, p.moves, p.thorough, &s.free[h])
	}
	keepSplit(&s.free[0], &s.free[1], &fiveBits, &s.flip, &s.split)
	limitRivals(&s.free, &s.split, p.thorough, &s.limits)
	refit := func(lim0, lim1 *limits) {
		for h, lim := range [2]*limits{lim0, lim1} {
			fitHalf(&s.halves[h], lim, p.rivalHeats, &s.rivals[h])
			polish(&s.halves[h], lim, p.rivalMoves, p.thorough, &s.rivals[h])
		}
	}
	refit(&s.limits[0], &s.limits[1])
	keepSplit(&s.rivals[0], &s.free[1], &s.limits[0], &s.flip, &s.split)
	keepSplit(&s.free[0], &s.rivals[1], &s.limits[1], &s.flip, &s.split)
	refit(&s.limits[2], &s.limits[2])
	keepSplit(&s.rivals[0], &s.rivals[1], &s.limits[2], &s.flip, &s.split)
}

// paint tries the T and H modes on the blocks that wait for them. It may run in the
// middle of search, and so leaves the chroma alone.
func (e *encoder) paint() {
	q := &e.painted
	if q.n == 0 {
		return
	}
	arrange(&q.px, &flips[0], &e.halves)
	a, b := &e.clusters[0], &e.clusters[1]
	for i := range e.plan.paintStarts {
		start := &e.plan.paintStarts[i]
		divide(&q.px, start, &e.clusters)
		tryT(&e.halves, a, b, start, &q.best)
		tryT(&e.halves, b, a, start, &q.best)
		tryH(&e.halves, a, b, start, &q.best)
	}
	q.drain(e.dst)
}

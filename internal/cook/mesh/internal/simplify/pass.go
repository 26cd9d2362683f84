package simplify

import (
	"math"

	"github.com/abuild/abuild/internal/parallel"
)

// move is a point's cheapest collapse.
type move struct {
	to    uint32
	grade uint16 // the cost's leading bits
}

type flag uint8

const (
	ranked  flag = 1 << iota // its move is up to date
	merged                   // in this pass, so its ring is out of date
	refused                  // a move of its was once not allowed
)

const (
	gradeShift = 20 // eight grades to a doubling of the cost
	grades     = 1 << (31 - gradeShift)
	// Collapses are in order of cost only within this many points, whose data the
	// processor's cache can hold.
	block = 1 << 12
	// A large mesh's points are cut into this many parts, whatever the threads.
	maxParts, leastPart = 8, 4 * block
)

// grade ranks a cost. The plain sum would give the least mean error but let small
// features go, and the sum over the weight the reverse, so it lies between them.
func (q *quadric) grade(cost float32) uint16 {
	if !(cost > 0) {
		return 0
	}
	return uint16(math.Float32bits(cost/float32(math.Sqrt(float64(q.weight))))>>gradeShift) % grades
}

// pass makes the cheapest collapses that share no point, until target triangles
// are left. It reports whether another pass is worth making.
func (s *simplifier) pass(target int) bool {
	s.spans(len(s.points), func(from, to uint32) {
		for p := from; p < to; p++ {
			if s.flags[p]&ranked == 0 {
				s.moves[p] = s.bestMove(p, s.flags[p]&refused != 0)
			}
			s.flags[p] = s.flags[p]&^merged | ranked
		}
	})
	before := len(s.corners) / 3
	limit, candidates := s.limit(before - target)
	if candidates == 0 {
		return false
	}
	left := before - s.sweepAll(limit, before-target)
	s.compact()
	// A pass costs the whole mesh, so one that achieves next to nothing must not be
	// repeated without end.
	if (before-left)*200 < before {
		s.idle++
	}
	return s.idle < 32
}

// part is a range of points that one thread collapses. It changes only triangles
// that lie wholly inside it, so parts do not disturb each other.
type part struct {
	from, to uint32
	next     uint32   // the first block that is not done
	passed   []uint32 // points with a triangle that reaches outside
	removed  int
}

// sweepAll tries the moves within limit until excess triangles are gone, and returns
// how many went.
func (s *simplifier) sweepAll(limit uint16, excess int) (removed int) {
	n := len(s.points)
	parts := make([]part, min(maxParts, n/leastPart+1))
	shares, total := make([]int64, len(parts)), int64(0)
	for i := range parts {
		from, to := uint32(n/len(parts)*i), uint32(n)
		if i < len(parts)-1 {
			to = from + uint32(n/len(parts))
		}
		parts[i] = part{from: from, to: to, next: from}
		for _, m := range s.moves[from:to] {
			if m.within(limit) {
				shares[i]++
			}
		}
		total += shares[i]
	}
	parallel.For(s.threads, len(parts), func(i int) { s.sweep(&parts[i], limit, int(int64(excess)*shares[i]/total)-1) })
	for _, p := range parts {
		removed += p.removed
	}
	for _, p := range parts {
		if removed < excess {
			p.removed = 0
			s.sweep(&p, limit, excess-removed)
			removed += p.removed
		}
		for _, v := range p.passed {
			if removed < excess {
				gone, _ := s.try(v, 0, none)
				removed += gone
			}
		}
	}
	return removed
}

// sweep goes on through a part until it has removed quota triangles.
func (s *simplifier) sweep(p *part, limit uint16, quota int) {
	var queue [block]uint32
	for ; p.next < p.to; p.next += block {
		for _, v := range s.sorted(queue[:], p.next, min(p.next+block, p.to), limit) {
			if p.removed >= quota {
				return
			}
			gone, inside := s.try(v, p.from, p.to)
			if p.removed += gone; !inside {
				p.passed = append(p.passed, v)
			}
		}
	}
}

func (m move) within(limit uint16) bool { return m.to != none && m.grade <= limit }

// limit returns the dearest grade to try, so as to lose excess triangles.
func (s *simplifier) limit(excess int) (limit uint16, candidates int) {
	var counts [grades]int
	for _, m := range s.moves {
		if m.to != none {
			counts[m.grade]++
			candidates++
		}
	}
	// A collapse takes two triangles. The many that a neighbour bars wait for the
	// next pass, so that dearer ones do not go in their place.
	wanted := min(max(excess*3/5, candidates/32), candidates*2/5)
	for sum := counts[0]; sum < max(wanted, 1) && limit < grades-1; sum += counts[limit] {
		limit++
	}
	return limit, candidates
}

// sorted lists, cheapest first, the points in a range whose moves are within limit.
func (s *simplifier) sorted(queue []uint32, from, to uint32, limit uint16) []uint32 {
	const span = 128 // grades; all that are cheaper still count as equal
	var starts [span + 1]int
	slot := func(m move) int { return max(0, int(m.grade)-int(limit)+span-1) }
	for _, m := range s.moves[from:to] {
		if m.within(limit) {
			starts[slot(m)+1]++
		}
	}
	for i := range span {
		starts[i+1] += starts[i]
	}
	queue = queue[:starts[span]]
	for i, m := range s.moves[from:to] {
		if m.within(limit) {
			queue[starts[slot(m)]] = from + uint32(i)
			starts[slot(m)]++
		}
	}
	return queue
}

// bestMove finds v's cheapest collapse. Most are allowed, so only when careful does
// it check.
func (s *simplifier) bestMove(v uint32, careful bool) move {
	ring := s.ring(v)
	best, lowest := none, float32(math.MaxFloat32)
	if s.kinds[v] == fixed || len(ring) == 0 || len(ring) > maxRing {
		return move{to: none}
	}
	q, at := &s.quadrics[v], s.points[v]
	if s.kinds[v] == sliding {
		for _, u := range s.along[v] {
			if cost := q.cost(s.points[u].sub(at)); cost < lowest && (!careful || s.mayCollapse(v, u)) {
				best, lowest = u, cost
			}
		}
		return move{best, q.grade(lowest)}
	}
	for _, c := range ring {
		next, _ := others(c)
		u := s.corners[next]
		if cost := q.cost(s.points[u].sub(at)); cost < lowest && (!careful || s.mayCollapse(v, u)) {
			best, lowest = u, cost
		}
	}
	return move{best, q.grade(lowest)}
}

// try makes v's move if it still can, and returns how many triangles went. It does
// nothing unless v's neighbours are inside a range.
func (s *simplifier) try(v, from, to uint32) (removed int, inside bool) {
	u := s.moves[v].to
	if u < from || u >= to {
		return 0, false
	}
	if (s.flags[v]|s.flags[u])&merged != 0 {
		return 0, true
	}
	var h hinge
	var room [10]blade
	blades, ok := s.open(&h, room[:0], v, u)
	for _, b := range blades {
		if min(b.next, b.prev) < from || max(b.next, b.prev) >= to {
			return 0, false
		}
	}
	if !ok || !s.allowed(&h, blades, v, u) {
		s.flags[v] = refused
		return 0, true
	}
	s.collapse(&h, blades, v, u)
	return h.count, true
}

// compact drops the triangles that collapsed.
func (s *simplifier) compact() {
	corners, vertices, n := s.corners, s.vertices, 0
	for t, f := range s.faces {
		if corners[3*t] != none {
			*(*[3]uint32)(corners[3*n:]) = [3]uint32(corners[3*t:])
			*(*[3]uint32)(vertices[3*n:]) = [3]uint32(vertices[3*t:])
			s.faces[n] = f
			n++
		}
	}
	s.corners, s.vertices, s.faces = corners[:3*n], vertices[:3*n], s.faces[:n]
	s.link()
}

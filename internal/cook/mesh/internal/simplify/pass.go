package simplify

import "math"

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
)

func grade(cost float32) uint16 { return uint16(math.Float32bits(cost)>>gradeShift) % grades }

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
	left := before
	for from := 0; from < len(s.points) && left > target; from += block {
		for _, v := range s.sorted(from, min(from+block, len(s.points)), limit) {
			if left -= s.try(v); left <= target {
				break
			}
		}
	}
	s.compact()
	// A pass costs the whole mesh, so one that achieves next to nothing must not be
	// repeated without end.
	if (before-left)*200 < before {
		s.idle++
	}
	return s.idle < 32
}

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
func (s *simplifier) sorted(from, to int, limit uint16) []uint32 {
	const span = 128 // grades; all that are cheaper still count as equal
	var starts [span + 1]int
	slot := func(m move) int { return max(0, int(m.grade)-int(limit)+span-1) }
	for _, m := range s.moves[from:to] {
		if m.to != none && m.grade <= limit {
			starts[slot(m)+1]++
		}
	}
	for i := range span {
		starts[i+1] += starts[i]
	}
	queue := s.queue[:starts[span]]
	for i, m := range s.moves[from:to] {
		if m.to != none && m.grade <= limit {
			queue[starts[slot(m)]] = uint32(from + i)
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
	if s.kinds[v] == sliding {
		for _, u := range s.along[v] {
			if cost := s.cost(v, u); cost < lowest && (!careful || s.allowed(v, u)) {
				best, lowest = u, cost
			}
		}
		return move{best, grade(lowest)}
	}
	for _, c := range ring {
		next, _ := others(c)
		u := s.corners[next]
		if cost := s.cost(v, u); cost < lowest && (!careful || s.allowed(v, u)) {
			best, lowest = u, cost
		}
	}
	return move{best, grade(lowest)}
}

// try makes v's move if it still can, and returns how many triangles went.
func (s *simplifier) try(v uint32) int {
	u := s.moves[v].to
	if (s.flags[v]|s.flags[u])&merged != 0 {
		return 0
	}
	if !s.allowed(v, u) {
		s.flags[v] = refused
		return 0
	}
	return s.collapse(v, u)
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

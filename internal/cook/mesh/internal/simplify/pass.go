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
)

// grade ranks a cost. The plain sum would give the least mean error but let small
// features go, and the sum over the weight the reverse, so it lies between them.
func (q *quadric) grade(cost float32) uint16 {
	if !(cost > 0) {
		return 0
	}
	root := math.Sqrt(float64(q.weight))
	return uint16(math.Float32bits(cost/float32(root*math.Sqrt(root)))>>gradeShift) % grades
}

// reduce makes passes until target triangles are left. Each costs the whole mesh,
// so it gives up after many in a row that together take less than a twentieth.
func (s *simplifier) reduce(target int) {
	for idle, mark := 0, len(s.faces); idle < 32 && len(s.faces) > target && s.pass(target); idle++ {
		if 20*(mark-len(s.faces)) >= mark {
			idle, mark = 0, len(s.faces)
		}
	}
}

// pass makes the cheapest collapses that share no point, until target triangles
// are left. It reports whether there were any to try.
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
	if (before-target)*10 < before {
		limit = max(limit, s.lastLimit) // the last few are not worth more passes
	}
	s.lastLimit = limit
	s.sweepAll(limit, before-target)
	s.compact()
	return true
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

// compact drops the triangles that collapsed. Each thread closes the gaps in its
// own share, and then the shares are joined.
func (s *simplifier) compact() {
	corners, vertices, faces := s.corners, s.vertices, s.faces
	kept := make([][2]int, max(1, min(s.threads, len(faces)>>15)))
	parallel.For(s.threads, len(kept), func(i int) {
		from, to := len(faces)*i/len(kept), len(faces)*(i+1)/len(kept)
		n := from
		for t := from; t < to; t++ {
			// Which are gone is too random to branch on.
			c := [3]uint32(corners[3*t:])
			*(*[3]uint32)(corners[3*n:]) = c
			*(*[3]uint32)(vertices[3*n:]) = [3]uint32(vertices[3*t:])
			faces[n] = faces[t]
			if c[0] != none {
				n++
			}
		}
		kept[i] = [2]int{from, n}
	})
	n := kept[0][1]
	for _, k := range kept[1:] {
		copy(corners[3*n:], corners[3*k[0]:3*k[1]])
		copy(vertices[3*n:], vertices[3*k[0]:3*k[1]])
		n += copy(faces[n:], faces[k[0]:k[1]])
	}
	s.corners, s.vertices, s.faces = corners[:3*n], vertices[:3*n], faces[:n]
	s.link(s.threads)
}

package simplify

import "github.com/abuild/abuild/internal/parallel"

const (
	// Collapses are in order of cost only within this many points, whose data the
	// processor's cache can hold.
	block = 1 << 12
	// A large mesh's points are cut into this many parts, whatever the threads.
	maxParts, leastPart = 8, 4 * block
)

// part is a range of points that one thread collapses. It changes only triangles
// that lie wholly inside it, so parts do not disturb each other.
type part struct {
	from, to uint32
	next     uint32   // the first block that is not done
	passed   []uint32 // points with a triangle that reaches outside
	removed  int
}

// sweepAll tries the moves within limit until excess triangles are gone.
func (s *simplifier) sweepAll(limit uint16, excess int) {
	n := int64(len(s.points))
	parts := make([]part, min(maxParts, n/leastPart+1))
	shares, total := make([]int64, len(parts)), int64(0)
	for i := range parts {
		from, to := uint32(n*int64(i)/int64(len(parts))), uint32(n*int64(i+1)/int64(len(parts)))
		parts[i] = part{from: from, to: to, next: from}
		for _, m := range s.moves[from:to] {
			if m.within(limit) {
				shares[i]++
			}
		}
		total += shares[i]
	}
	parallel.For(s.threads, len(parts), func(i int) { s.sweep(&parts[i], limit, int(int64(excess)*shares[i]/total)-1) })
	removed := 0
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

func (m move) within(limit uint16) bool { return m.to != none && m.grade <= limit }

package simplify

import (
	"math"
	"sync"
)

// samples is about the most triangles of a level that are measured against the mesh.
const samples = 1 << 13

// measure returns the squared distance between the mesh and the level as it stands,
// or floor if that is more. A quadric's error is a mean, several times less than
// the worst, so it measures instead: from every point that went to the level, and
// from the middles of the level's triangles and edges to the mesh.
func (s *simplifier) measure(original *surface, floor float32) float32 {
	for p, heir := range s.heir {
		for s.heir[heir] != heir {
			heir = s.heir[heir]
		}
		s.heir[p] = heir
	}
	// The greatest distance is the same whichever others were cut short by it.
	var mutex sync.Mutex
	raise := func(distance float32) float32 {
		mutex.Lock()
		defer mutex.Unlock()
		floor = max(floor, distance)
		return floor
	}
	s.spans(len(s.points), func(from, to uint32) {
		worst := raise(0)
		for p := from; p < to; p++ {
			if heir := s.heir[p]; heir != p {
				worst = s.distance(s.points[p], heir, worst)
			}
		}
		raise(worst)
	})
	stride := uint32(len(s.faces)/samples + 1)
	s.spans(len(s.faces), func(from, to uint32) {
		worst := raise(0)
		for t := from; t < to; t += stride {
			if !s.faces[t].changed {
				continue
			}
			c := s.corners[3*t:][:3]
			p, q, r := s.points[c[0]], s.points[c[1]], s.points[c[2]]
			for i, at := range [4]vector{p.add(q).times(0.5), q.add(r).times(0.5), r.add(p).times(0.5), p.add(q).add(r).times(1.0 / 3)} {
				nearest := float32(math.MaxFloat32)
				for k := 0; k < 3 && nearest > worst; k++ { // a walk can end in a hollow
					nearest = min(nearest, original.distance(at, c[(i+k)%3], worst))
				}
				worst = nearest
			}
		}
		raise(worst)
	})
	return floor
}

// distance returns the squared distance from a position to the surface, or floor if
// that is more. It walks downhill from the point start, so it may say too much,
// and never too little.
func (s *surface) distance(at vector, start uint32, floor float32) float32 {
	d := at.sub(s.points[start])
	nearest := d.dot(d)
	visit, done := [3]uint32{start, none, none}, [3]uint32{none, none, none}
	for nearest > floor {
		best := none
		for _, p := range visit {
			if p == none || p == done[0] || p == done[1] || p == done[2] {
				continue
			}
			for _, c := range s.toward(at, p) {
				next, prev := others(c)
				if d := toTriangle(at, s.points[p], s.points[s.corners[next]], s.points[s.corners[prev]]); d <= floor {
					return floor
				} else if d < nearest {
					nearest, best = d, c
				}
			}
		}
		if best == none {
			return nearest
		}
		done, visit = visit, [3]uint32(s.corners[best-best%3:])
	}
	return floor
}

// toward returns p's corners. Of a huge ring it returns a run near the position, so
// that a walk past a hub stays cheap.
func (s *surface) toward(at vector, p uint32) []uint32 {
	const most = 4 * maxRing
	ring := s.ring(p)
	for len(ring) > most {
		step, best, nearest := len(ring)/maxRing, 0, float32(math.MaxFloat32)
		for i := 0; i < len(ring); i += step {
			next, _ := others(ring[i])
			if d := toSegment(at.sub(s.points[p]), s.points[s.corners[next]].sub(s.points[p])); d < nearest {
				best, nearest = i, d
			}
		}
		ring = ring[max(0, best-step):min(len(ring), best+step)]
	}
	return ring
}

// toTriangle returns the squared distance from p to the triangle abc.
func toTriangle(p, a, b, c vector) float32 {
	ab, bc, ca := b.sub(a), c.sub(b), a.sub(c)
	ap, bp, cp := p.sub(a), p.sub(b), p.sub(c)
	n := ca.cross(ab)
	square := n.dot(n)
	nearest, inside := float32(math.MaxFloat32), square > 1e-30
	flat := !inside
	if flat || ab.cross(ap).dot(n) < 0 {
		nearest, inside = toSegment(ap, ab), false
	}
	if flat || bc.cross(bp).dot(n) < 0 {
		nearest, inside = min(nearest, toSegment(bp, bc)), false
	}
	if flat || ca.cross(cp).dot(n) < 0 {
		nearest, inside = min(nearest, toSegment(cp, ca)), false
	}
	if !inside {
		return nearest
	}
	height := n.dot(ap)
	return height * height / square
}

// toSegment returns the squared distance from p to the segment from the origin to end.
func toSegment(p, end vector) float32 {
	if along, square := p.dot(end), end.dot(end); along >= square {
		p = p.sub(end)
	} else if along > 0 {
		p = p.sub(end.times(along / square))
	}
	return p.dot(p)
}

package simplify

import (
	"math"
	"slices"
)

// findWedges joins the vertices of a point that no seam parts.
//
// Where most edges part the normals, to keep such seams would be to keep everything.
// So normals make no seam between flat triangles, nor anywhere in a mesh with hard
// edges at a third of its points, as low-poly art has. The quadrics then hold the
// creases that matter.
func (s *simplifier) findWedges(pointOf []uint32) {
	s.wedge, s.sibling, s.wedges = make([]uint32, len(pointOf)), make([]uint32, len(pointOf)), make([]uint8, len(s.points))
	for v, p := range pointOf {
		s.wedge[v], s.sibling[v], s.wedges[p] = uint32(v), uint32(v), min(s.wedges[p]+1, 2)
	}
	var crowded []uint32 // the vertices that share their point
	for v, p := range pointOf {
		if s.wedges[p] > 1 {
			crowded = append(crowded, uint32(v))
		}
	}
	if hard := s.join(crowded, pointOf, func(uint32) vector { return vector{} }); hard == 0 || 3*hard > len(s.points) {
		return
	}
	s.join(crowded, pointOf, func(v uint32) vector {
		if s.flat(v, pointOf[v]) {
			return vector{}
		}
		return vectorAt(s.mesh.Normals, v)
	})
}

// join makes wedges of the vertices whose points, attributes and keys are equal. It
// returns how many points have a wedge with several normals.
func (s *simplifier) join(vertices, pointOf []uint32, key func(v uint32) vector) (hard int) {
	values := func(attribute []float32, v uint32) []float32 {
		width := len(attribute) / len(pointOf)
		return attribute[int(v)*width:][:width]
	}
	for _, v := range vertices {
		s.wedges[pointOf[v]] = 0
	}
	seen, counted := newTable(len(vertices)), make([]bool, len(s.points))
	for _, v := range vertices {
		p, k := pointOf[v], key(v)
		hash := uint64(p) << 32
		for _, a := range s.mesh.Attributes {
			for _, x := range values(a, v) {
				hash = mix(hash, x)
			}
		}
		first := seen.find(k.hash(hash), v, func(w uint32) bool {
			return pointOf[w] == p && key(w) == k && !slices.ContainsFunc(s.mesh.Attributes, func(a []float32) bool {
				return !slices.Equal(values(a, v), values(a, w))
			})
		})
		s.wedge[v], s.sibling[v] = first, v
		if first == v {
			s.wedges[p] = min(s.wedges[p], math.MaxUint8-1) + 1
			continue
		}
		s.sibling[v], s.sibling[first] = s.sibling[first], v
		if normals := s.mesh.Normals; normals != nil && !counted[p] && vectorAt(normals, v) != vectorAt(normals, first) {
			counted[p] = true
			hard++
		}
	}
	return hard
}

// flat reports whether all the triangles of v, a vertex of point p, have its normal
// at every corner.
func (s *simplifier) flat(v, p uint32) bool {
	ring, n := s.ring(p), vectorAt(s.mesh.Normals, v)
	return len(ring) <= maxRing && !slices.ContainsFunc(ring, func(c uint32) bool {
		next, prev := others(c)
		a, b := vectorAt(s.mesh.Normals, s.vertices[next]).sub(n), vectorAt(s.mesh.Normals, s.vertices[prev]).sub(n)
		return s.vertices[c] == v && a.dot(a)+b.dot(b) > 1e-7
	})
}

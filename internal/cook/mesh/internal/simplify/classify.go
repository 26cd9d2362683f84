package simplify

// kind says where a point may move.
type kind uint8

const (
	free    kind = iota // to any neighbour
	sliding             // along its border or seam
	fixed
)

const (
	// maxRing is the most triangles that a point may have and still move. It
	// bounds the work of one collapse.
	maxRing = 64
	// A border that turns by an angle with a smaller cosine has a corner.
	cornerCosine = 0.55
	// Triangles whose normals have a smaller cosine are the two sides of a sheet, and
	// the edge between them is its border.
	foldCosine = -0.95
	// A point with more wedges is a pole, where the UVs have no one value.
	poleWedges = 4
	// How much harder a border and a seam are held than the surface.
	borderWeight, seamWeight = 4, 1
)

// classify gives every point its kind and its quadric.
func (s *simplifier) classify() {
	s.spans(len(s.points), func(from, to uint32) {
		for p := from; p < to; p++ {
			q, at := &s.quadrics[p], s.points[p]
			q.weight = 1e-20 // never zero, since it divides
			// Inside a wedge, each neighbour comes once after p and once before.
			var balance uint64
			var facing vector // short where the surface folds
			for _, c := range s.ring(p) {
				next, prev := others(c)
				n, area := s.points[s.corners[next]].sub(at).cross(s.points[s.corners[prev]].sub(at)).unit()
				q.addPlane(n, area)
				q.weight += area
				facing = facing.add(n)
				if c%3 == 0 {
					n = n.times(127)
					s.faces[c/3] = face{x: int8(n.x), y: int8(n.y), z: int8(n.z)}
				}
				balance += mix(uint64(s.vertices[next]), 0) - mix(uint64(s.vertices[prev]), 0)
			}
			if count := float32(len(s.ring(p))); balance != 0 || s.wedges[p] > 1 || facing.dot(facing) < count*count/4 {
				s.findLines(p)
			}
		}
	})
}

// spoke is a triangle's edge, seen from one end.
type spoke struct {
	to, triangle uint32
	near, far    uint32 // the wedges at its ends
	paired       bool
}

// findLines finds the borders and seams at p. Only a point in the middle of one
// line can slide.
func (s *simplifier) findLines(p uint32) {
	ring := s.ring(p)
	if len(ring) > maxRing {
		s.kinds[p] = fixed
		return
	}
	var room [2][12]spoke
	out, in := room[0][:0], room[1][:0]
	for _, c := range ring {
		next, prev := others(c)
		near := s.wedge[s.vertices[c]]
		out = append(out, spoke{to: s.corners[next], triangle: c / 3, near: near, far: s.wedge[s.vertices[next]]})
		in = append(in, spoke{to: s.corners[prev], triangle: c / 3, near: near, far: s.wedge[s.vertices[prev]]})
	}
	for i := range out {
		for j := range in {
			if a, b := &out[i], &in[j]; a.to == b.to && !b.paired && s.joined(a, b) {
				a.paired, b.paired = true, true
				break
			}
		}
	}

	ends, lines, border := [2]uint32{none, none}, 0, false
	for side, spokes := range [2][]spoke{out, in} {
		for _, a := range spokes {
			if a.paired {
				continue
			}
			weight := float32(borderWeight)
			for _, b := range [2][]spoke{in, out}[side] {
				if b.to == a.to && !b.paired && !s.folds(a.triangle, b.triangle) {
					weight = seamWeight
				}
			}
			border = border || weight == borderWeight
			s.holdEdge(p, a, weight)
			if a.to != ends[0] && a.to != ends[1] {
				ends[lines%2] = a.to
				lines++
			}
		}
	}
	switch {
	case lines == 0 || s.kinds[p] == fixed:
	case lines != 2 || border && s.turns(ends[0], p, ends[1]):
		s.kinds[p] = fixed
	default:
		s.kinds[p], s.along[p] = sliding, ends
	}
}

// joined reports whether the surface runs on from one triangle to another across
// the edge that they share.
func (s *simplifier) joined(a, b *spoke) bool {
	return a.near == b.near && (a.far == b.far || s.wedges[a.to] > poleWedges) && !s.folds(a.triangle, b.triangle)
}

func (s *simplifier) folds(t, u uint32) bool {
	m, _ := s.normal(t).unit()
	n, _ := s.normal(u).unit()
	return m.dot(n) < foldCosine
}

// holdEdge adds the plane that stands on an edge, upright to its triangle.
func (s *simplifier) holdEdge(p uint32, a spoke, weight float32) {
	edge := s.points[a.to].sub(s.points[p])
	n, _ := s.normal(a.triangle).cross(edge).unit()
	s.quadrics[p].addPlane(n, weight*edge.dot(edge))
}

func (s *simplifier) turns(a, b, c uint32) bool {
	before, _ := s.points[b].sub(s.points[a]).unit()
	after, _ := s.points[c].sub(s.points[b]).unit()
	return before.dot(after) < cornerCosine
}

package simplify

import "slices"

const (
	// A triangle may turn by an angle with at least this cosine.
	turnCosine = 0.35
	// A collapse may not make one thinner than this, as height over length, unless it was.
	thinnest = 1.0 / 512
)

// hinge is the triangles on an edge, which go when it collapses. They say which
// vertex at its far end stands in for each wedge at its near end.
type hinge struct {
	count              int
	tips, wedges, onto [4]uint32
}

func (h *hinge) standIn(wedge uint32) uint32 {
	for i, w := range h.wedges[:h.count] {
		if w == wedge {
			return h.onto[i]
		}
	}
	return none
}

// findHinge fails if there is no edge from v to u, or a wedge would have two
// stand-ins.
func (s *simplifier) findHinge(h *hinge, v, u uint32) bool {
	for _, c := range s.ring(v) {
		far, tip := others(c)
		if s.corners[tip] == u {
			far, tip = tip, far
		} else if s.corners[far] != u {
			continue
		}
		wedge, onto := s.wedge[s.vertices[c]], s.vertices[far]
		if other := h.standIn(wedge); h.count == len(h.tips) || other != none && s.wedge[other] != s.wedge[onto] {
			return false
		}
		h.tips[h.count], h.wedges[h.count], h.onto[h.count] = s.corners[tip], wedge, onto
		h.count++
	}
	return h.count > 0
}

// allowed reports whether v can collapse onto u with no seam torn, no triangle
// flipped, no hole or handle closed, and no island lost.
func (s *simplifier) allowed(v, u uint32) bool {
	var h hinge
	if !s.findHinge(&h, v, u) {
		return false
	}
	tips := h.tips[:h.count]
	var room [16]uint32
	strangers, kept := room[:0], 0 // v's neighbours that must not be u's already
	for _, c := range s.ring(v) {
		next, prev := others(c)
		a, b := s.corners[next], s.corners[prev]
		if a == none || a == u || b == u {
			continue
		}
		if h.standIn(s.wedge[s.vertices[c]]) == none || flips(s.faces[c/3], s.points[v], s.points[u], s.points[a], s.points[b]) {
			return false
		}
		kept++
		if !slices.Contains(tips, a) {
			strangers = append(strangers, a)
		}
		if s.kinds[v] == sliding && !slices.Contains(tips, b) {
			strangers = append(strangers, b)
		}
	}
	if len(strangers) == 0 && s.valence(u) <= h.count+kept {
		return false // all that is left of an island
	}
	if len(s.ring(u)) <= maxRing {
		return !s.touches(u, strangers)
	}
	for _, w := range strangers {
		if len(s.ring(w)) > maxRing || s.flags[w]&merged != 0 || s.touches(w, []uint32{u}) {
			return false
		}
	}
	return true
}

// valence counts p's triangles, or gives up and says many.
func (s *simplifier) valence(p uint32) (count int) {
	ring := s.ring(p)
	if len(ring) > maxRing {
		return len(ring)
	}
	for _, c := range ring {
		if s.corners[c] != none {
			count++
		}
	}
	return count
}

func (s *simplifier) touches(p uint32, points []uint32) bool {
	for _, c := range s.ring(p) {
		next, prev := others(c)
		a, b := s.corners[next], s.corners[prev]
		for _, w := range points {
			if w == a || w == b {
				return true
			}
		}
	}
	return false
}

// flips reports whether moving a corner of the triangle (from, a, b) spoils it.
// Small turns add up, so it must also still face the way that it first did.
func flips(f face, from, to, a, b vector) bool {
	base, side := b.sub(a), to.sub(a)
	before, after := base.cross(from.sub(a)), base.cross(side)
	was, is := before.dot(before), after.dot(after)
	if first := f.normal(); !within(first.dot(after), first.dot(first)*is) && first != (vector{}) && is != 0 {
		return true
	}
	if was == 0 {
		return is != 0 // it has no side to keep facing
	}
	if !within(before.dot(after), was*is) {
		return true
	}
	length := base.dot(base) + side.dot(side)
	return is < was && is < thinnest*thinnest*length*length
}

// within takes the dot product of two normals, and the product of their squares.
func within(dot, squares float32) bool { return dot > 0 && dot*dot > turnCosine*turnCosine*squares }

// collapse moves v onto u, and returns how many triangles went.
func (s *simplifier) collapse(v, u uint32) int {
	var h hinge
	s.findHinge(&h, v, u)
	for _, c := range s.ring(v) {
		next, prev := others(c)
		a, b := s.corners[next], s.corners[prev]
		if a == none {
			continue
		}
		s.flags[a] &^= ranked
		s.flags[b] &^= ranked
		if a == u || b == u {
			s.corners[c], s.corners[next], s.corners[prev] = none, none, none
			continue
		}
		s.corners[c], s.vertices[c] = u, h.standIn(s.wedge[s.vertices[c]])
		s.faces[c/3].changed = true
	}
	if s.kinds[v] == sliding {
		w := s.along[v][0] ^ s.along[v][1] ^ u
		s.reroute(u, v, w)
		s.reroute(w, v, u)
	}
	s.quadrics[u].absorb(&s.quadrics[v], s.points[u].sub(s.points[v]))
	s.heir[v] = u
	s.flags[v], s.flags[u] = merged, merged|s.flags[u]&refused
	return h.count
}

// reroute has the line through p go on to another point.
func (s *simplifier) reroute(p, old, fresh uint32) {
	for i, end := range s.along[p] {
		if end == old {
			s.along[p][i] = fresh
		}
	}
}

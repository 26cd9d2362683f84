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

// blade is one of a point's triangles: its corner there, and its other points.
type blade struct{ corner, next, prev uint32 }

// open lists v's triangles, and finds its hinge with u. It fails if they share no
// edge, or a wedge would have two stand-ins.
func (s *simplifier) open(h *hinge, blades []blade, v, u uint32) ([]blade, bool) {
	for _, c := range s.ring(v) {
		far, tip := others(c)
		b := blade{c, s.corners[far], s.corners[tip]}
		if b.next == none {
			continue
		}
		if blades = append(blades, b); b.prev == u {
			far = tip
		} else if b.next != u {
			continue
		}
		wedge, onto := s.wedge[s.vertices[c]], s.vertices[far]
		if other := h.standIn(wedge); h.count == len(h.tips) || other != none && s.wedge[other] != s.wedge[onto] {
			return blades, false
		}
		h.tips[h.count], h.wedges[h.count], h.onto[h.count] = b.next^b.prev^u, wedge, onto
		h.count++
	}
	return blades, h.count > 0
}

func (s *simplifier) mayCollapse(v, u uint32) bool {
	var h hinge
	var room [10]blade
	blades, ok := s.open(&h, room[:0], v, u)
	return ok && s.allowed(&h, blades, v, u)
}

// allowed reports whether v can collapse onto u with no seam torn, no triangle
// flipped, no hole or handle closed, and no island lost.
func (s *simplifier) allowed(h *hinge, blades []blade, v, u uint32) bool {
	tips, from, to := h.tips[:h.count], s.points[v], s.points[u]
	var room [10]uint32
	strangers := room[:0] // v's neighbours that must not be u's already
	for _, b := range blades {
		if b.next == u || b.prev == u {
			continue
		}
		if s.standIn(h, v, b) == none || flips(s.faces[b.corner/3], from, to, s.points[b.next], s.points[b.prev]) {
			return false
		}
		if !slices.Contains(tips, b.next) {
			strangers = append(strangers, b.next)
		}
		if s.kinds[v] == sliding && !slices.Contains(tips, b.prev) {
			strangers = append(strangers, b.prev)
		}
	}
	if len(s.ring(u)) <= maxRing {
		if len(strangers) == 0 {
			return s.outlasts(u, v, tips, len(blades) > h.count)
		}
		return !s.touches(u, strangers)
	}
	for _, w := range strangers {
		if len(s.ring(w)) > maxRing || s.flags[w]&merged != 0 || s.touches(w, []uint32{u}) {
			return false
		}
	}
	return true
}

// standIn returns the vertex that takes v's place in a triangle, or none.
func (s *simplifier) standIn(h *hinge, v uint32, b blade) uint32 {
	if s.wedges[v] == 1 {
		return h.onto[0]
	}
	return h.standIn(s.wedge[s.vertices[b.corner]])
}

// outlasts reports whether something with a body is left of an island, when v
// collapses onto u and has no other neighbours than tips.
func (s *simplifier) outlasts(u, v uint32, tips []uint32, keeps bool) bool {
	left := keeps
	for _, c := range s.ring(u) {
		next, prev := others(c)
		a, b := s.corners[next], s.corners[prev]
		if a == none || a == v || b == v {
			continue
		}
		if keeps && slices.Contains(tips, a) && slices.Contains(tips, b) {
			return false // a tetrahedron would fall flat
		}
		left = true
	}
	return left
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

// collapse moves v onto u.
func (s *simplifier) collapse(h *hinge, blades []blade, v, u uint32) {
	for _, b := range blades {
		s.unsettle(b.next, v)
		s.unsettle(b.prev, v)
		if c := b.corner; b.next == u || b.prev == u {
			*(*[3]uint32)(s.corners[c-c%3:]) = [3]uint32{none, none, none}
		} else {
			s.corners[c], s.vertices[c] = u, s.standIn(h, v, b)
			s.faces[c/3].changed = true
		}
	}
	if s.kinds[v] == sliding {
		w := s.along[v][0] ^ s.along[v][1] ^ u
		s.reroute(u, v, w)
		s.reroute(w, v, u)
	}
	s.quadrics[u].absorb(&s.quadrics[v], s.points[u].sub(s.points[v]))
	s.heir[v] = u
	s.flags[v], s.flags[u] = merged, merged|s.flags[u]&refused
}

// unsettle has p ranked again, if the loss of its neighbour is likely to matter.
func (s *simplifier) unsettle(p, lost uint32) {
	if to := s.moves[p].to; to == lost || to == none || s.flags[p]&refused != 0 {
		s.flags[p] &^= ranked
	}
}

// reroute has the line through p go on to another point.
func (s *simplifier) reroute(p, old, fresh uint32) {
	for i, end := range s.along[p] {
		if end == old {
			s.along[p][i] = fresh
		}
	}
}

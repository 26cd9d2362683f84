package collider

import (
	"math"
	"math/big"
	"slices"

	"github.com/abuild/abuild/internal/cook/internal/vec"
)

// maxHullVertices is what PhysX takes, and one less than Jolt does.
const maxHullVertices = 255

// facet is a triangle of a hull.
type facet struct {
	corners [3]int
	normal  vec.V
	area    float64 // twice over
	outside []int32 // points above it that no other facet has
	apex    int     // the highest of them
	height  float64 // of the apex
}

type edge struct{ from, to int }

func (f *facet) edges() [3]edge {
	c := f.corners
	return [3]edge{{c[0], c[1]}, {c[1], c[2]}, {c[2], c[0]}}
}

// hull is a closed surface of triangles. Which facets a new vertex replaces is
// decided exactly, so the surface stays convex and closed on any input.
type hull struct {
	points []vec.V
	facets []*facet
	slack  float64 // a point no higher than this above every facet is inside
}

// quickhull adds the points that stand out the most until it has them all or is
// full. It returns nil for points in one plane.
func quickhull(points []vec.V, slack float64) *hull {
	h := &hull{points: points, slack: slack}
	c, _ := simplex(points)
	switch orientation(points[c[0]], points[c[1]], points[c[2]], points[c[3]]) {
	case 0:
		return nil
	case 1:
		c[0], c[1] = c[1], c[0]
	}
	h.facets = []*facet{h.facet(c[0], c[1], c[2]), h.facet(c[1], c[0], c[3]), h.facet(c[2], c[1], c[3]), h.facet(c[0], c[2], c[3])}
	for i := range points {
		h.assign(int32(i), h.facets)
	}
	// A new vertex can bury old ones, so the count alone would not bound the work.
	for step := 0; len(h.facets)/2+2 < maxHullVertices && step < 8*maxHullVertices; step++ {
		next := h.mostUrgent()
		if next == nil {
			break
		}
		h.add(next)
	}
	return h
}

func (h *hull) facet(a, b, c int) *facet {
	cross := h.points[b].Sub(h.points[a]).Cross(h.points[c].Sub(h.points[a]))
	normal, _ := cross.Unit()
	return &facet{corners: [3]int{a, b, c}, normal: normal, area: cross.Length()}
}

func (h *hull) above(f *facet, p vec.V) float64 { return f.normal.Dot(p.Sub(h.points[f.corners[0]])) }

// assign gives a point to the facet that it is highest above.
func (h *hull) assign(point int32, facets []*facet) {
	var owner *facet
	highest := h.slack
	for _, f := range facets {
		if height := h.above(f, h.points[point]); height > highest {
			owner, highest = f, height
		}
	}
	if owner == nil {
		return
	}
	owner.outside = append(owner.outside, point)
	if highest > owner.height {
		owner.apex, owner.height = int(point), highest
	}
}

// mass returns the centre of mass and the volume.
func (h *hull) mass() (center vec.V, volume float64) {
	origin := h.points[h.facets[0].corners[0]]
	for _, f := range h.facets {
		a, b, c := h.points[f.corners[0]].Sub(origin), h.points[f.corners[1]].Sub(origin), h.points[f.corners[2]].Sub(origin)
		share := a.Cross(b).Dot(c)
		center, volume = center.Add(a.Add(b).Add(c).Scale(share)), volume+share
	}
	return origin.Add(center.Scale(0.25 / volume)), volume / 6
}

// mostUrgent measures heights against the facet's distance from the centre, since
// a hull that is cut short must grow by that ratio.
func (h *hull) mostUrgent() (urgent *facet) {
	center, _ := h.mass()
	most := 0.0
	for _, f := range h.facets {
		if ratio := f.height / math.Abs(h.above(f, center)); ratio > most {
			urgent, most = f, ratio
		}
	}
	return urgent
}

// add makes a vertex of a facet's apex.
func (h *hull) add(from *facet) {
	apex := from.apex
	var seen []*facet
	inSight := map[edge]bool{}
	h.facets = slices.DeleteFunc(h.facets, func(f *facet) bool {
		if orientation(h.points[f.corners[0]], h.points[f.corners[1]], h.points[f.corners[2]], h.points[apex]) <= 0 {
			return false
		}
		seen = append(seen, f)
		for _, e := range f.edges() {
			inSight[e] = true
		}
		return true
	})
	from.height = 0 // should rounding have misjudged it, it is not tried again
	kept := len(h.facets)
	for _, f := range seen {
		for _, e := range f.edges() {
			if !inSight[edge{e.to, e.from}] {
				h.facets = append(h.facets, h.facet(e.from, e.to, apex))
			}
		}
	}
	for _, f := range seen {
		for _, point := range f.outside {
			h.assign(point, h.facets[kept:])
		}
	}
}

// orientation is 1 if p is in front of the counter-clockwise triangle abc, -1 if
// it is behind, and 0 if it is exactly in its plane.
func orientation(a, b, c, p vec.V) int {
	u, v, w := b.Sub(a), c.Sub(a), p.Sub(a)
	size := func(v vec.V) float64 { return math.Abs(v[0]) + math.Abs(v[1]) + math.Abs(v[2]) }
	if volume := u.Cross(v).Dot(w); math.Abs(volume) > 1e-14*size(u)*size(v)*size(w) {
		return int(math.Copysign(1, volume))
	}
	// Coordinates are float32 values, whose differences fit in 280 bits.
	number := func() *big.Float { return new(big.Float).SetPrec(1024) }
	from := func(q vec.V, axis int) *big.Float {
		return number().Sub(big.NewFloat(q[axis%3]), big.NewFloat(a[axis%3]))
	}
	volume := number()
	for i := range 3 {
		cross := number().Sub(number().Mul(from(b, i+1), from(c, i+2)), number().Mul(from(b, i+2), from(c, i+1)))
		volume.Add(volume, cross.Mul(cross, from(p, i)))
	}
	return volume.Sign()
}

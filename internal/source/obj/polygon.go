package obj

import "math"

type point [3]float64

func (m *Model) point(c corner) point {
	p := m.positions[c.position]
	return point{float64(p[0]), float64(p[1]), float64(p[2])}
}

func (p point) minus(q point) point { return point{p[0] - q[0], p[1] - q[1], p[2] - q[2]} }

func (p point) dot(q point) float64 {
	return float64(p[0]*q[0]) + float64(p[1]*q[1]) + float64(p[2]*q[2])
}

// unit returns zero for zero.
func (p point) unit() point {
	if length := math.Sqrt(p.dot(p)); length > 0 {
		return point{p[0] / length, p[1] / length, p[2] / length}
	}
	return point{}
}

// facing returns the normal of the plane that a polygon is nearest to lying in.
func (m *Model) facing(corners []corner) (sum point) {
	origin := m.point(corners[0])
	a := m.point(corners[1]).minus(origin)
	for _, c := range corners[2:] {
		b := m.point(c).minus(origin)
		sum[0] += float64(a[1]*b[2]) - float64(a[2]*b[1])
		sum[1] += float64(a[2]*b[0]) - float64(a[0]*b[2])
		sum[2] += float64(a[0]*b[1]) - float64(a[1]*b[0])
		a = b
	}
	return sum.unit()
}

// clipper cuts polygons into triangles, one ear at a time.
type clipper struct {
	// steps is how many more corners it may test. Each ear is tested against every
	// dent, so one huge concave polygon could otherwise take hours.
	steps int64
	ring  []link
	dents []int // the corners that were not convex at the start
}

// link is a corner of a polygon that is flattened and counter-clockwise.
type link struct {
	x, y       float64
	prev, next int
	cut        bool
}

func (c *clipper) turn(i, j, k int) float64 {
	p, q, r := &c.ring[i], &c.ring[j], &c.ring[k]
	return float64((q.x-p.x)*(r.y-p.y)) - float64((q.y-p.y)*(r.x-p.x))
}

// flatten drops the axis that the polygon faces the most.
func (c *clipper) flatten(m *Model, corners []corner) {
	normal, axis := m.facing(corners), 0
	for i := range normal {
		if math.Abs(normal[i]) > math.Abs(normal[axis]) {
			axis = i
		}
	}
	u, v := (axis+1)%3, (axis+2)%3
	if normal[axis] < 0 {
		u, v = v, u
	}
	c.ring, c.dents = c.ring[:0], c.dents[:0]
	for i, corner := range corners {
		p := m.point(corner)
		c.ring = append(c.ring, link{x: p[u], y: p[v], prev: (i + len(corners) - 1) % len(corners), next: (i + 1) % len(corners)})
	}
	for i, l := range c.ring {
		if c.turn(l.prev, i, l.next) <= 0 {
			c.dents = append(c.dents, i)
		}
	}
}

// triangulate appends len(corners)-2 triangles of the vertices that stand for the
// corners: a fan from the first, if the polygon is convex. It returns false when it
// is out of steps.
func (c *clipper) triangulate(out []uint32, m *Model, corners []corner, vertices []uint32) ([]uint32, bool) {
	if len(corners) == 3 {
		return append(out, vertices...), true
	}
	c.flatten(m, corners)
	at, failures := 1, 0
	for left := len(corners); left > 2; {
		l := &c.ring[at]
		// A polygon that crosses itself, or has no area, may have no ear.
		if left > 3 && failures < left && !c.isEar(at) {
			at, failures = l.next, failures+1
		} else {
			out = append(out, vertices[l.prev], vertices[at], vertices[l.next])
			l.cut, c.ring[l.prev].next, c.ring[l.next].prev = true, l.next, l.prev
			at, failures, left = l.next, 0, left-1
		}
		if c.steps--; c.steps < 0 {
			return nil, false
		}
	}
	return out, true
}

func (c *clipper) isEar(at int) bool {
	prev, next := c.ring[at].prev, c.ring[at].next
	if c.turn(prev, at, next) <= 0 {
		return false
	}
	for _, i := range c.dents {
		c.steps--
		// The cut that joins a hole to the outline passes its two ends twice.
		same := func(j int) bool { return c.ring[i].x == c.ring[j].x && c.ring[i].y == c.ring[j].y }
		if !c.ring[i].cut && c.turn(next, prev, i) >= 0 && c.turn(prev, at, i) >= 0 && c.turn(at, next, i) >= 0 && !same(prev) && !same(at) && !same(next) {
			return false
		}
	}
	return true
}

package collider

import (
	"cmp"
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
)

// polytope is a convex solid whose coplanar triangles are merged.
type polytope struct {
	vertices []vec.V
	faces    [][]int // largest first
	center   vec.V
	volume   float64
}

func fitHull(c *cloud) *cooked.Collider {
	p := newPolytope(c)
	growth := p.growthToHold(c)
	out := &cooked.ColliderHull{}
	for _, v := range p.vertices {
		if growth > 1 {
			v = p.center.Add(v.Sub(p.center).Scale(growth))
		}
		out.Vertices.Items = append(out.Vertices.Items, v.Float32())
	}
	corners := newCloud(out.Vertices.Items)
	for _, face := range p.faces {
		normal := p.normal(face).Float32()
		out.Faces.Items = append(out.Faces.Items, cooked.HullFace{
			Normal:     normal,
			Distance:   vec.RoundUp(c.reach(wide(normal), corners.reach(wide(normal), math.Inf(-1)))),
			FirstIndex: uint32(len(out.Indices.Items)), IndexCount: uint32(len(face)),
		})
		for _, v := range face {
			out.Indices.Items = append(out.Indices.Items, uint8(v))
		}
	}
	return &cooked.Collider{Bounds: boundsOf(out.Vertices.Items), Shape: cooked.ColliderShape{Convex: out}}
}

// growthToHold returns how much p must be scaled about its centre for no point to
// lie outside by more than rounding explains.
func (p *polytope) growthToHold(c *cloud) float64 {
	growth := 1.0
	for _, face := range p.faces {
		normal := p.normal(face)
		middle, own := normal.Dot(p.center), normal.Dot(p.vertices[face[0]])
		enough := max(own+float64(4*c.noise), middle+float64(growth*(own-middle)))
		if reach := c.reach(normal, enough); reach > enough && own > middle {
			growth = (reach - middle) / (own - middle)
		}
	}
	return growth
}

func (p *polytope) normal(face []int) vec.V {
	var sum vec.V
	origin := p.vertices[face[0]]
	for i := 2; i < len(face); i++ {
		sum = sum.Add(p.vertices[face[i-1]].Sub(origin).Cross(p.vertices[face[i]].Sub(origin)))
	}
	normal, _ := sum.Unit()
	return normal
}

func newPolytope(c *cloud) *polytope {
	// At a thin rim, a point that is barely above a face can be far outside.
	c, thinness := solid(c)
	slack := c.noise * thinness
	p := merge(quickhull(c.points, slack), c.noise)
	// Rounding makes vertices of points that lie along an edge or within a face.
	for range 4 {
		corners := p.corners(c.noise)
		if len(corners) == len(p.vertices) || len(corners) < 4 {
			break
		}
		h := quickhull(corners, slack)
		if h == nil {
			break
		}
		p = merge(h, c.noise)
	}
	return p
}

// solid returns the cloud with some thickness along each axis on which it has none,
// since physics needs a volume, and returns its least extent over its length.
func solid(c *cloud) (*cloud, float64) {
	_, axes := simplex(c.points)
	low, high := c.span(axes[0])
	length := high - low
	thickness := max(0.001, length/10000, 64*c.noise)
	least := math.Inf(1)
	for _, axis := range axes {
		low, high := c.span(axis)
		if high-low > max(length/100000, 16*c.noise) {
			least = min(least, high-low)
			continue
		}
		least = min(least, thickness)
		doubled := make([][3]float32, 2*len(c.points))
		for i, p := range c.points {
			middle := p.Add(axis.Scale(float64((low+high)/2) - axis.Dot(p)))
			doubled[i], doubled[len(c.points)+i] = middle.Add(axis.Scale(-thickness/2)).Float32(), middle.Add(axis.Scale(thickness/2)).Float32()
		}
		noise := c.noise
		c = newCloud(doubled)
		c.noise = max(c.noise, noise)
	}
	return c, min(1, least/length)
}

// corners returns the vertices at which the outline of some face bends.
func (p *polytope) corners(noise float64) (corners []vec.V) {
	bends := make([]bool, len(p.vertices))
	for _, face := range p.faces {
		for i, v := range face {
			before, after := p.vertices[face[(i+len(face)-1)%len(face)]], p.vertices[face[(i+1)%len(face)]]
			bends[v] = bends[v] || fromSegment(p.vertices[v], before, after) > 2*noise
		}
	}
	for i, v := range p.vertices {
		if bends[i] {
			corners = append(corners, v)
		}
	}
	return corners
}

// fromSegment returns the distance from p to the line between a and b.
func fromSegment(p, a, b vec.V) float64 {
	line, d := b.Sub(a), p.Sub(a)
	if along := line.Dot(d); along > 0 {
		d = d.Sub(line.Scale(min(along/line.Dot(line), 1)))
	}
	return d.Length()
}

// merge grows a face from each triangle in turn, the largest first. A neighbour
// joins if it lies in that triangle's plane and leaves the outline a simple loop.
func merge(h *hull, noise float64) *polytope {
	p := &polytope{}
	p.center, p.volume = h.mass()
	slices.SortStableFunc(h.facets, func(a, b *facet) int { return cmp.Compare(b.area, a.area) })
	free := map[edge]*facet{}
	for _, f := range h.facets {
		for _, e := range f.edges() {
			free[e] = f
		}
	}
	take := func(f *facet) {
		for _, e := range f.edges() {
			delete(free, e)
		}
	}
	numbers := map[int]int{}
	for _, seed := range h.facets {
		if free[seed.edges()[0]] == nil {
			continue
		}
		take(seed)
		outline := slices.Clone(seed.corners[:])
		for i, idle := 0, 0; idle < len(outline); i, idle = (i+1)%len(outline), idle+1 {
			next := (i + 1) % len(outline)
			f := free[edge{outline[next], outline[i]}]
			if f == nil {
				continue
			}
			third := f.corners[0] + f.corners[1] + f.corners[2] - outline[i] - outline[next]
			switch {
			case f.normal.Dot(seed.normal) < 0 && fromSegment(h.points[third], h.points[outline[i]], h.points[outline[next]]) > 2*noise:
				continue // the other side of a thin rim
			case len(outline) > 3 && third == outline[(next+1)%len(outline)]:
				outline = slices.Delete(outline, next, next+1)
			case !slices.Contains(outline, third) && math.Abs(h.above(seed, h.points[third])) <= 2*noise:
				outline = slices.Insert(outline, i+1, third)
			default:
				continue
			}
			take(f)
			idle = -1
		}
		for i, point := range outline {
			if _, ok := numbers[point]; !ok {
				numbers[point] = len(p.vertices)
				p.vertices = append(p.vertices, h.points[point])
			}
			outline[i] = numbers[point]
		}
		p.faces = append(p.faces, outline)
	}
	return p
}

package model

import (
	"fmt"
	"math"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

// colliderAlone makes a scene that draws a collider's surface.
func (e *exporter) colliderAlone(a *Asset) error {
	c, err := cooked.ReadCollider(a.Data)
	if err != nil {
		return err
	}
	node, s := gltf.Node{Name: ownName(a)}, &surface{}
	switch shape := c.Shape; {
	case shape.Box != nil:
		s.box(shape.Box.HalfExtents)
		node.Translation, node.Rotation = unless(shape.Box.Center[:], 0, 0, 0), unless(shape.Box.Rotation[:], 0, 0, 0, 1)
	case shape.Sphere != nil:
		s.rounded(shape.Sphere.Center, shape.Sphere.Center, shape.Sphere.Radius)
	case shape.Capsule != nil:
		s.rounded(shape.Capsule.Start, shape.Capsule.End, shape.Capsule.Radius)
	case shape.Convex != nil:
		err = s.hull(shape.Convex)
	case shape.Mesh != nil:
		s.points, s.triangles = shape.Mesh.Vertices.Items, shape.Mesh.Triangles.Items
	}
	if err == nil && len(s.triangles) > 0 {
		node.Mesh, err = e.surface(node.Name, s)
	}
	e.Nodes = []gltf.Node{node}
	e.Scenes, e.Scene = []gltf.Scene{{Nodes: []gltf.Int{0}}}, new(gltf.Int(0))
	return err
}

type surface struct {
	points    [][3]float32
	triangles [][3]uint32
}

func (e *exporter) surface(name string, s *surface) (*gltf.Int, error) {
	g := &gltf.Geometry{Mode: gltf.Triangles}
	for i, t := range s.triangles {
		if int(max(t[0], t[1], t[2])) >= len(s.points) {
			return nil, fmt.Errorf("triangle %d has the corners %v, and there are %d vertices", i, t, len(s.points))
		}
		g.Indices = append(g.Indices, t[:]...)
	}
	positions := make([]float32, 0, 3*len(s.points))
	for _, p := range s.points {
		positions = append(positions, p[:]...)
	}
	g.Put(gltf.Position, 0, positions)
	e.Meshes = append(e.Meshes, gltf.Mesh{Name: name, Primitives: []gltf.Primitive{e.AddGeometry(g)}})
	return new(gltf.Int(len(e.Meshes) - 1)), nil
}

func (s *surface) quad(a, b, c, d uint32) {
	s.triangles = append(s.triangles, [3]uint32{a, b, c}, [3]uint32{a, c, d})
}

func (s *surface) box(half [3]float32) {
	for corner := range 8 {
		p := half
		for c := range p {
			if corner>>c&1 == 0 {
				p[c] = -p[c]
			}
		}
		s.points = append(s.points, p)
	}
	for axis := range 3 {
		n, u, v := uint32(1)<<axis, uint32(1)<<((axis+1)%3), uint32(1)<<((axis+2)%3)
		s.quad(0, v, u+v, u)
		s.quad(n, n+u, n+u+v, n+v)
	}
}

func (s *surface) hull(h *cooked.ColliderHull) error {
	s.points = h.Vertices.Items
	left := h.Indices.Items
	for i, f := range h.Faces.Items {
		if int(f.FirstIndex) != len(h.Indices.Items)-len(left) || int(f.IndexCount) > len(left) {
			return fmt.Errorf("the corners of face %d are out of place", i)
		}
		for k := 2; k < int(f.IndexCount); k++ {
			s.triangles = append(s.triangles, [3]uint32{uint32(left[0]), uint32(left[k-1]), uint32(left[k])})
		}
		left = left[f.IndexCount:]
	}
	return nil
}

// cosines are those of 0 to 90 degrees, in steps of 15.
var cosines = [...]float64{1, 0.9659258262890683, 0.8660254037844386, 0.7071067811865476, 0.5, 0.25881904510252074, 0}

// rounded makes a capsule, which is a sphere if its ends meet.
func (s *surface) rounded(start, end [3]float32, radius float32) {
	const quarter = len(cosines) - 1
	const ring = uint32(4 * quarter)
	u, v, w := frame(start, end)
	add := func(center [3]float32, x, y, z float64) {
		for c := range center {
			center[c] += float32(float64(radius) * (float64(x*u[c]) + float64(y*v[c]) + float64(z*w[c])))
		}
		s.points = append(s.points, center)
	}
	addRing := func(center [3]float32, size, z float64) {
		for k := range 4 * quarter {
			x, y := cosines[k%quarter], cosines[quarter-k%quarter]
			for range k / quarter {
				x, y = -y, x
			}
			add(center, size*x, size*y, z)
		}
	}
	for k := 1; k <= quarter; k++ {
		addRing(start, cosines[quarter-k], -cosines[k])
	}
	for k := range quarter {
		if k > 0 || start != end {
			addRing(end, cosines[k], cosines[quarter-k])
		}
	}
	pole := uint32(len(s.points))
	add(start, 0, 0, -1)
	add(end, 0, 0, 1)
	for k := range ring {
		next := (k + 1) % ring
		s.triangles = append(s.triangles, [3]uint32{pole, next, k}, [3]uint32{pole + 1, pole - ring + k, pole - ring + next})
		for row := uint32(0); row+ring < pole; row += ring {
			s.quad(row+k, row+next, row+ring+next, row+ring+k)
		}
	}
}

// frame returns right-handed unit axes of which w leads from start to end.
func frame(start, end [3]float32) (u, v, w [3]float64) {
	w = [3]float64{0, 0, 1}
	if start != end {
		for c := range w {
			w[c] = float64(end[c]) - float64(start[c])
		}
	}
	length := math.Sqrt(float64(w[0]*w[0]) + float64(w[1]*w[1]) + float64(w[2]*w[2]))
	x, y, z := w[0]/length, w[1]/length, w[2]/length
	sign := math.Copysign(1, z)
	d := sign + z
	return [3]float64{1 - sign*x*x/d, -sign * x * y / d, -sign * x}, [3]float64{-x * y / d, sign - y*y/d, -y}, [3]float64{x, y, z}
}

package collider

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
)

// rubble is triangles of many sizes that cross each other.
func rubble(count int) *soup {
	var center vec.V
	s := sample(3*count, func(i int, r *rand.Rand) vec.V {
		if i%3 == 0 {
			center = inCube(r)
		}
		return center.Add(inCube(r).Scale(1 / float64(2+i/3%20)))
	})
	for i := range uint32(count) {
		s.triangles = append(s.triangles, [3]uint32{3 * i, 3*i + 1, 3*i + 2})
	}
	return s
}

func hit(points [][3]float32, triangles [][3]uint32, from, along vec.V) float64 {
	nearest := math.Inf(1)
	for _, t := range triangles {
		a := wide(points[t[0]])
		ab, ac, off := wide(points[t[1]]).Sub(a), wide(points[t[2]]).Sub(a), from.Sub(a)
		det := along.Cross(ac).Dot(ab)
		u, v, distance := along.Cross(ac).Dot(off)/det, off.Cross(ab).Dot(along)/det, off.Cross(ab).Dot(ac)/det
		if u >= 0 && v >= 0 && u+v <= 1 && distance >= 0 {
			nearest = min(nearest, distance)
		}
	}
	return nearest
}

func cast(m *cooked.ColliderMesh, node uint32, from, along vec.V, tested *int) float64 {
	n := m.Nodes.Items[node]
	enter, leave := 0.0, math.Inf(1)
	for i := range 3 {
		a, b := (float64(n.Low[i])-from[i])/along[i], (float64(n.High[i])-from[i])/along[i]
		enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
	}
	switch {
	case enter > leave:
		return math.Inf(1)
	case n.Count > 0:
		*tested += int(n.Count)
		return hit(m.Vertices.Items, m.Triangles.Items[n.First:][:n.Count], from, along)
	}
	return min(cast(m, node+1, from, along, tested), cast(m, n.First, from, along, tested))
}

func TestRaysThroughTheTreeHitWhatBruteForceDoes(t *testing.T) {
	const rays = 300
	s, r := rubble(2000), rand.New(rand.NewPCG(5, 6))
	m := cookAs(t, s, Mesh).Shape.Mesh
	hits, tested := 0, 0
	for range rays {
		from, along := inCube(r).Scale(1.5), onSphere(r)
		got, want := cast(m, 0, from, along, &tested), hit(s.points, s.triangles, from, along)
		if got != want {
			t.Fatalf("the ray from %v along %v hits at %v, want %v", from, along, got, want)
		}
		if got < math.Inf(1) {
			hits++
		}
	}
	if hits < rays/4 || tested > rays*len(s.triangles)/30 {
		t.Errorf("%d rays hit, and each tested %d triangles", hits, tested/rays)
	}
}

func TestMeshIsWeldedAndLosesWhatHasNoArea(t *testing.T) {
	s := &soup{
		points:    [][3]float32{{}, {1, 0, 0}, {0, 1, 0}, {1, 0, 0}, {1, 1, 0}, {float32(math.Copysign(0, -1)), 1, 0}, {9, 0, 0}},
		triangles: [][3]uint32{{0, 1, 2}, {3, 4, 5}, {1, 3, 4}, {0, 1, 6}},
	}
	c := cookAs(t, s, Mesh)
	if m := c.Shape.Mesh; len(m.Vertices.Items) != 4 || len(m.Triangles.Items) != 2 || c.Bounds.High != [3]float32{1, 1, 0} {
		t.Errorf("got %v within %v", m, c.Bounds)
	}
	s.triangles = s.triangles[2:]
	if _, warnings := cookBytes(t, s, `{"collider": "mesh"}`); len(warnings) != 1 || cookAs(t, s, Mesh).Shape.Mesh != nil {
		t.Errorf("a mesh with no area gives the warnings %v", warnings)
	}
}

func TestDepthIsBounded(t *testing.T) {
	// Sizes that keep doubling make each best split take off a few triangles.
	s := &soup{}
	for i := range uint32(3 * 230) {
		var a, b, c vec.V
		size := math.Ldexp(1, int(i/3)-120)
		a[i%3], b[i%3], c[i%3], b[(i+1)%3], c[(i+2)%3] = size, size, size, size, size
		s.points = append(s.points, a.Float32(), b.Float32(), c.Float32())
		s.triangles = append(s.triangles, [3]uint32{3 * i, 3*i + 1, 3*i + 2}, [3]uint32{0, 1, 2})
	}
	nodes := cookAs(t, s, Mesh).Shape.Mesh.Nodes.Items
	var depth func(uint32) int
	depth = func(i uint32) int {
		if nodes[i].Count > 0 {
			return 1
		}
		return 1 + max(depth(i+1), depth(nodes[i].First))
	}
	if got := depth(0); got > maxDepth || got < 32 {
		t.Errorf("the tree is %d deep", got)
	}
}

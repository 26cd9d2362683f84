package runtime_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/collider"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

// scatteredCollider is cooked from 500 small triangles in a unit cube.
func scatteredCollider(t *testing.T, shape, endian string) []byte {
	g, r := &gltf.Geometry{Mode: gltf.Triangles}, rand.New(rand.NewPCG(1, 2))
	var positions []float32
	for range 500 {
		x, y, z := r.Float32(), r.Float32(), r.Float32()
		for range 3 {
			positions, g.Indices = append(positions, x+r.Float32()/6, y+r.Float32()/6, z+r.Float32()/6), append(g.Indices, uint32(len(g.Indices)))
		}
	}
	g.Put(gltf.Position, 0, positions)
	b := &gltf.Builder{}
	b.Meshes = []gltf.Mesh{{Primitives: []gltf.Primitive{b.AddGeometry(g)}}}
	glb, err := b.GLB()
	check(t, err)
	out, _, err := collider.Cooker.Run([]byte(`{"collider": "`+shape+`"}`), cook.Platform{Endian: endian}, 1, 1, glb)
	check(t, err)
	return out[0]
}

func TestCollidersAreWalkedInPlace(t *testing.T) {
	t.Parallel()
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		path := pakFor(t, m, "shape.pak", pak.Options{}, pak.None, newItem("shape", "collider", scatteredCollider(t, "mesh", m.Endian())))
		out := m.Build(t, "testdata/collider.c").Run(t, path)
		if hits, err := strconv.Atoi(strings.TrimSpace(out)); err != nil || hits < 30 {
			t.Errorf("%d of 200 rays hit: %v", hits, err)
		}
	})
}

func TestCollidersAreChecked(t *testing.T) {
	t.Parallel()
	colliderLoads(t).run(t)
}

func colliderLoads(t *testing.T) (l loads) {
	sound := map[string][]byte{"mesh": scatteredCollider(t, "mesh", "little"), "convex": scatteredCollider(t, "convex", "little")}
	// A chain in which each inner node's second child is a leaf.
	chain := func(depth uint32) func(cooked.ColliderShape) {
		return func(s cooked.ColliderShape) {
			nodes := slices.Repeat([]cooked.BvhNode{{Count: 1}}, int(2*depth-1))
			for i := range depth - 1 {
				nodes[i] = cooked.BvhNode{First: 2*depth - 2 - i}
			}
			s.Mesh.Nodes.Items = nodes
		}
	}
	for _, c := range []struct {
		shape, field string
		damage       func(cooked.ColliderShape)
	}{
		{"mesh", "", func(cooked.ColliderShape) {}},
		{"mesh", "", chain(64)},
		{"convex", "", func(cooked.ColliderShape) {}},
		{"mesh", "ColliderMesh.triangles", func(s cooked.ColliderShape) { s.Mesh.Triangles.Items[7][2] = 1500 }},
		{"mesh", "ColliderMesh.nodes", func(s cooked.ColliderShape) { s.Mesh.Nodes.Items[1].First = 0 }},
		{"mesh", "ColliderMesh.nodes", func(s cooked.ColliderShape) { s.Mesh.Nodes.Items = s.Mesh.Nodes.Items[:20] }},
		{"mesh", "ColliderMesh.nodes", func(s cooked.ColliderShape) { s.Mesh.Nodes.Items = nil }},
		{"mesh", "ColliderMesh.nodes", func(s cooked.ColliderShape) { s.Mesh.Triangles.Items = s.Mesh.Triangles.Items[1:] }},
		{"mesh", "ColliderMesh.nodes", chain(65)},
		{"convex", "ColliderHull.indices", func(s cooked.ColliderShape) { s.Convex.Indices.Items[3] = 255 }},
		{"convex", "ColliderHull.faces", func(s cooked.ColliderShape) { s.Convex.Faces.Items[1].FirstIndex = 1<<32 - 1 }},
		{"convex", "ColliderHull.vertices", func(s cooked.ColliderShape) { s.Convex.Vertices.Items = nil }},
	} {
		a, err := cooked.ReadCollider(slices.Clone(sound[c.shape]))
		check(t, err)
		c.damage(a.Shape)
		l.add("collider", a, c.field)
	}
	return l
}

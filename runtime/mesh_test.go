package runtime_test

import (
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/mesh"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

// morphedMesh is two submeshes of points, whose morph moves them by 1.5 in all.
func morphedMesh(t *testing.T, endian string) []byte {
	g := &gltf.Geometry{Mode: gltf.Points, Indices: []uint32{0, 1}}
	g.Put(gltf.Position, 0, []float32{0, 0, 0, 1, 1, 1})
	g.Targets = [][]gltf.Attribute{{{Semantic: gltf.Position, Values: []float32{2, 0, 0, -0.5, 0, 0}}}}
	b := &gltf.Builder{}
	b.Meshes = []gltf.Mesh{{Primitives: []gltf.Primitive{b.AddGeometry(g), b.AddGeometry(g)}}}
	glb, err := b.GLB()
	check(t, err)
	out, _, err := mesh.Cooker.Run([]byte(`{"quantize": true, "lods": 1}`), cook.Platform{Endian: endian}, 1, 1, glb)
	check(t, err)
	return out[0]
}

func TestMeshesAreReadInPlace(t *testing.T) {
	t.Parallel()
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		path := pakFor(t, m, "a.pak", pak.Options{}, pak.None, newItem("shape", "mesh", morphedMesh(t, m.Endian())))
		if got := m.Build(t, "testdata/mesh.c").Run(t, path); got != "1.500\n" {
			t.Errorf("got %q, want 1.500", got)
		}
	})
}

func TestMeshesAreChecked(t *testing.T) {
	t.Parallel()
	meshLoads(t).run(t)
}

func meshLoads(t *testing.T) (l loads) {
	data := morphedMesh(t, "little")
	for _, c := range []struct {
		want   string
		damage func(*cooked.Submesh)
	}{
		{"", func(*cooked.Submesh) {}},
		{"MorphDelta.target", func(s *cooked.Submesh) { s.Morphs[0].Target = 1 }},
		{"MorphDelta.attribute", func(s *cooked.Submesh) { s.Morphs[0].Attribute.Offset += 4 }},
		{"Submesh.attributes", func(s *cooked.Submesh) { s.Attributes[0].Stride = 1 << 31 }},
		{"Submesh.lods", func(s *cooked.Submesh) { s.Lods = s.Lods[:1] }},
		{"Submesh.lods", func(s *cooked.Submesh) { s.Lods[1].FirstIndex = 1 }},
	} {
		m, err := cooked.ReadMesh(data)
		check(t, err)
		c.damage(&m.Submeshes[1])
		l.add("mesh", m, c.want)
	}
	return l
}

package runtime_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/mesh"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
	"github.com/abuild/abuild/internal/testenv/ctest"
)

func TestMeshesAreReadInPlaceOrRefused(t *testing.T) {
	t.Parallel()
	g := &gltf.Geometry{Mode: gltf.Points, Indices: []uint32{0, 1}}
	g.Put(gltf.Position, 0, []float32{0, 0, 0, 1, 1, 1})
	g.Targets = [][]gltf.Attribute{{{Semantic: gltf.Position, Values: []float32{2, 0, 0, -0.5, 0, 0}}}}
	b := &gltf.Builder{}
	b.Meshes = []gltf.Mesh{{Primitives: []gltf.Primitive{b.AddGeometry(g), b.AddGeometry(g)}}}
	glb, err := b.GLB()
	check(t, err)
	out, _, err := mesh.Cooker.Run([]byte(`{"quantize": true, "lods": 1}`), cook.Platform{Endian: "little"}, 1, 1, glb)
	check(t, err)

	program := ctest.Compile(t, slices.Concat(sources(t), []string{"testdata/mesh.c"}, ctest.Sanitizers(t))...)
	for i, c := range []struct {
		want   string
		damage func(*cooked.Submesh)
	}{
		{"1.500", func(*cooked.Submesh) {}},
		{"MorphDelta.target", func(s *cooked.Submesh) { s.Morphs[0].Target = 1 }},
		{"MorphDelta.attribute", func(s *cooked.Submesh) { s.Morphs[0].Attribute.Offset += 4 }},
		{"Submesh.attributes", func(s *cooked.Submesh) { s.Attributes[0].Stride = 1 << 31 }},
		{"Submesh.lods", func(s *cooked.Submesh) { s.Lods = s.Lods[:1] }},
		{"Submesh.lods", func(s *cooked.Submesh) { s.Lods[1].FirstIndex = 1 }},
	} {
		m, err := cooked.ReadMesh(out[0])
		check(t, err)
		c.damage(&m.Submeshes[1])
		if got := ctest.Run(t, program, pakOf(t, "shape", "mesh", m)); !strings.Contains(got, c.want) {
			t.Errorf("case %d gives %q, want %s", i, got, c.want)
		}
	}
}

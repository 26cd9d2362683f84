package model_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/abuild/abuild/internal/cook/model/modeltest"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv"
)

func array(kind string, values ...float32) modeltest.Array {
	return modeltest.Array{Type: kind, Values: values}
}

func indices(values ...uint32) modeltest.Array {
	return modeltest.Array{Type: "SCALAR", Values: values}
}

var corners = array("VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0)

func cookCase(t *testing.T, name string) *modeltest.Result {
	t.Helper()
	return modeltest.File(t, testenv.Repo("testdata", "models", name+".gltf")).MustCook(t)
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func read[A any](t *testing.T, reader func([]byte) (A, error), data []byte) A {
	t.Helper()
	a, err := reader(data)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func wantWarnings(t *testing.T, r *modeltest.Result, want ...string) {
	t.Helper()
	if len(r.Warnings) != len(want) {
		t.Fatalf("got the warnings %v, want %q", r.Warnings, want)
	}
	for i, w := range r.Warnings {
		if !strings.Contains(w.Error(), want[i]) {
			t.Errorf("got the warning %q, want %q", w.Error(), want[i])
		}
	}
}

// drawn returns an attribute at each index of the first submesh, as a GPU would
// fetch it.
func drawn(m *cooked.Mesh, semantic cooked.VertexSemantic, set uint8) (values []float32) {
	s := &m.Submeshes[0]
	for _, a := range s.Attributes {
		if a.Semantic != semantic || a.Set != set {
			continue
		}
		all, _ := m.Floats(s, &a, cooked.Little)
		indices, _ := m.IndexList(s, 0, cooked.Little)
		for _, v := range indices {
			values = append(values, all[int(v)*int(a.Components):][:a.Components]...)
		}
	}
	return values
}

func TestTriangleCases(t *testing.T) {
	for _, name := range []string{"byte_order_mark", "sparse_without_view", "uri_bare_percent"} {
		t.Run(name, func(t *testing.T) {
			r := cookCase(t, name)
			wantWarnings(t, r)
			m := read(t, cooked.ReadMesh, r.Meshes[0])
			same(t, drawn(m, cooked.VertexSemanticPosition, 0), corners.Values)
			same(t, drawn(m, cooked.VertexSemanticNormal, 0), slices.Repeat([]float32{0, 0, 1}, 3))
			same(t, m.Bounds, cooked.Bounds{High: [3]float32{1, 1, 0}, Center: [3]float32{0.5, 0.5, 0}, Radius: math.Sqrt2 / 2})
			same(t, m.Submeshes[0].Material, cooked.NoRef)
		})
	}
}

func TestIndexWidth(t *testing.T) {
	for vertices, want := range map[int]cooked.IndexFormat{65535: cooked.IndexFormatUint16, 65536: cooked.IndexFormatUint32} {
		positions := make([]float32, 3*vertices)
		for i := range positions {
			positions[i] = float32(i)
		}
		r := modeltest.GLTF(`"meshes": [{"primitives": [{"mode": 0, "attributes": {"POSITION": 0}}]}]`, array("VEC3", positions...)).MustCook(t)
		m := read(t, cooked.ReadMesh, r.Meshes[0])
		same(t, m.Submeshes[0].IndexFormat, want)
		if !slices.Equal(drawn(m, cooked.VertexSemanticPosition, 0), positions) {
			t.Errorf("%d vertices do not come back", vertices)
		}
	}
}

func TestFlatNormalsSplitOnlyCreases(t *testing.T) {
	r := modeltest.GLTF(`"meshes": [{"primitives": [{"indices": 1, "attributes": {"POSITION": 0}}]}]`,
		array("VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 0, 1), indices(0, 1, 2, 2, 1, 3, 0, 2, 4)).MustCook(t)
	m := read(t, cooked.ReadMesh, r.Meshes[0])
	same(t, drawn(m, cooked.VertexSemanticNormal, 0), append(slices.Repeat([]float32{0, 0, 1}, 6), slices.Repeat([]float32{1, 0, 0}, 3)...))
	same(t, m.Submeshes[0].VertexCount, uint32(7))
}

const normalMapped = `"images": [{"uri": "n.png"}], "textures": [{"source": 0}], "materials": [{"normalTexture": {"index": 0, "texCoord": 1}}], `

func TestTangentsAcrossAMirrorSeam(t *testing.T) {
	// The picture stands upright on the right triangle, and is mirrored on the left.
	r := modeltest.GLTF(normalMapped+`"meshes": [{"primitives": [{"material": 0, "indices": 2, "attributes": {"POSITION": 0, "TEXCOORD_1": 1}}]}]`,
		array("VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0, -1, 0, 0), array("VEC2", 0, 1, 1, 1, 0, 0, 1, 1), indices(0, 1, 2, 0, 2, 3)).MustCook(t)
	wantWarnings(t, r)
	m := read(t, cooked.ReadMesh, r.Meshes[0])
	same(t, drawn(m, cooked.VertexSemanticTangent, 0), append(slices.Repeat([]float32{1, 0, 0, 1}, 3), slices.Repeat([]float32{-1, 0, 0, -1}, 3)...))
	same(t, drawn(m, cooked.VertexSemanticUv, 0), make([]float32, 12))
}

// The files' own tangents come from their authors' tools.
func TestTangentsAgreeWithExporters(t *testing.T) {
	for _, name := range []string{"NormalTangentMirrorTest", "WaterBottle"} {
		source := modeltest.File(t, testenv.Corpus(t, "gltf", "khronos", name, "glTF", name+".gltf"))
		source.Data = bytes.ReplaceAll(source.Data, []byte(`"TANGENT"`), []byte(`"_HIDDEN"`))
		m := read(t, cooked.ReadMesh, source.MustCook(t).Meshes[0])
		got, want := drawn(m, cooked.VertexSemanticTangent, 0), drawn(m, cooked.VertexSemanticCustom, 0)
		near := 0
		for i := 0; i < len(want); i += 4 {
			if got[i]*want[i]+got[i+1]*want[i+1]+got[i+2]*want[i+2] > 0.9998 && got[i+3] == want[i+3] {
				near++
			}
		}
		share := float64(4*near) / float64(len(want))
		t.Logf("%s: %.4f of the tangents are within about a degree", name, share)
		if !(share > 0.98) {
			t.Error("that is too few")
		}
	}
}

func TestFaultyAttributesAreMended(t *testing.T) {
	nan := float32(math.NaN())
	r := modeltest.GLTF(normalMapped+`"meshes": [{"primitives": [
		{"material": 0, "attributes": {"POSITION": 0, "NORMAL": 1, "TANGENT": 2, "TEXCOORD_0": 3}}, {"attributes": {}}]}]`,
		corners, array("VEC3", 0, 0, 5, 0, 0, 0, nan, 0, 0), array("VEC4", 0, 2, 0, -0.5, 0, 0, 0, 0, 1, 0, 0, 1), array("VEC2", nan, 1, 2, 3, 4, 5)).MustCook(t)
	wantWarnings(t, r, "mesh 0, primitive 1: draws nothing", "TEXCOORD_0 has 1 numbers that are NaN", "reads TEXCOORD_1, which it lacks", "2 normals have no direction")
	m := read(t, cooked.ReadMesh, r.Meshes[0])
	same(t, drawn(m, cooked.VertexSemanticNormal, 0), slices.Repeat([]float32{0, 0, 1}, 3))
	same(t, drawn(m, cooked.VertexSemanticTangent, 0), []float32{0, 1, 0, -1, 1, 0, 0, 1, 1, 0, 0, 1})
	same(t, drawn(m, cooked.VertexSemanticUv, 0), []float32{0, 1, 2, 3, 4, 5})
	same(t, drawn(m, cooked.VertexSemanticUv, 1), make([]float32, 6))
}

func TestSubmeshesInBothByteOrders(t *testing.T) {
	source := modeltest.GLTF(`"materials": [{}, {}], "meshes": [{"primitives": [
		{"material": 1, "attributes": {"POSITION": 0}}, {"material": 0, "mode": 3, "attributes": {"POSITION": 1}}]}]`,
		corners, array("VEC3", 0, 0, 2, 0, 0, 4))
	r := source.MustCook(t)
	source.Endian = "big"
	little, big := read(t, cooked.ReadMesh, r.Meshes[0]), read(t, cooked.ReadMesh, source.MustCook(t).Meshes[0])
	same(t, r.Plan.Meshes[0].Slots, []int{1, 0})
	same(t, little.Submeshes[1], cooked.Submesh{
		Material: 1, Topology: cooked.TopologyLines, IndexFormat: cooked.IndexFormatUint16, VertexCount: 2, IndexOffset: 16,
		Bounds: cooked.Bounds{Low: [3]float32{0, 0, 2}, High: [3]float32{0, 0, 4}, Center: [3]float32{0, 0, 3}, Radius: 1},
		Attributes: []cooked.VertexAttribute{{
			Semantic: cooked.VertexSemanticPosition, Component: cooked.VertexComponentFloat32, Components: 3, Offset: 80, Stride: 12, Scale: [4]float32{1, 1, 1, 1},
		}},
		Lods: []cooked.MeshLod{{IndexCount: 2}},
	})
	same(t, big.Submeshes, little.Submeshes)
	for word := range slices.Chunk(big.Vertices.Items, 4) {
		slices.Reverse(word)
	}
	for word := range slices.Chunk(big.Indices.Items, 2) {
		slices.Reverse(word)
	}
	same(t, big.Vertices.Items, little.Vertices.Items)
	same(t, big.Indices.Items, little.Indices.Items)
}

func TestManyMeshesOnOneAccessorStaySmall(t *testing.T) {
	const count = 300
	arrays := []modeltest.Array{array("VEC3", make([]float32, 9*count)...)}
	var meshes []string
	for i := range uint32(count) {
		arrays = append(arrays, indices(3*i, 3*i+1, 3*i+2))
		meshes = append(meshes, fmt.Sprintf(`{"primitives": [{"indices": %d, "attributes": {"POSITION": 0}}]}`, i+1))
	}
	r := modeltest.GLTF(`"meshes": [`+strings.Join(meshes, ",")+`]`, arrays...).MustCook(t)
	for i, blob := range r.Geometries {
		if len(blob) > 1000 || !bytes.Equal(blob, r.Geometries[0]) {
			t.Fatalf("mesh %d's blob, of %d bytes, holds more than its own triangle", i, len(blob))
		}
	}
}

func TestBadWeights(t *testing.T) {
	r := cookCase(t, "bad_weights")
	wantWarnings(t, r, "of its 3 vertices, 1 had more than four joints (the heaviest are kept), 1 had weights that do not sum to one (they are scaled), 1 had no weight")
	m := read(t, cooked.ReadMesh, r.Meshes[0])
	same(t, drawn(m, cooked.VertexSemanticJoints, 0), []float32{0, 1, 0, 0, 0, 0, 0, 0, 4, 3, 2, 1})
	weights := drawn(m, cooked.VertexSemanticWeights, 0)
	same(t, weights, []float32{5. / 9, 4. / 9, 0, 0, 1, 0, 0, 0, 50. / 95, 20. / 95, 15. / 95, 10. / 95})
	for w := range slices.Chunk(weights, 4) {
		if sum := float64(w[0]) + float64(w[1]) + float64(w[2]) + float64(w[3]); sum != 1 {
			t.Errorf("%v sum to %v", w, sum)
		}
	}
	same(t, m.Skeleton, cooked.Ref(0))
}

func TestJointsNeedASkin(t *testing.T) {
	source := func(node string, joint uint32) modeltest.Source {
		return modeltest.GLTF(`"nodes": [`+node+`, {}, {}], "skins": [{"joints": [1, 2]}], "meshes": [{"name": "Arm", "primitives": [
			{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}, {"attributes": {"POSITION": 0}}]}]`,
			corners, modeltest.Array{Type: "VEC4", Values: slices.Repeat([]uint32{joint, 0, 0, 0}, 3)}, array("VEC4", slices.Repeat([]float32{1, 0, 0, 0}, 3)...))
	}
	static := read(t, cooked.ReadMesh, source(`{"mesh": 0}`, 1).MustCook(t).Meshes[0])
	same(t, []any{static.Skeleton, len(static.Submeshes[0].Attributes)}, []any{cooked.NoRef, 2})

	r := source(`{"mesh": 0, "skin": 0}`, 1).MustCook(t)
	wantWarnings(t, r, `mesh 0 "Arm", primitive 1: has no weights`)
	for _, s := range read(t, cooked.ReadMesh, r.Meshes[0]).Submeshes {
		same(t, s.Attributes[2].Component, cooked.VertexComponentUint8)
	}

	const want = `mesh 0 "Arm", primitive 0: vertex 0 follows joint 2, which is out of range`
	if _, err := source(`{"mesh": 0, "skin": 0}`, 2).Cook(); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestTargetNamesAndExtras(t *testing.T) {
	r := modeltest.GLTF(`"meshes": [{"weights": [0.5, 0], "extras": {"hp": 3}, "primitives": [
		{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 0}, {}], "extras": {"targetNames": ["Big", "Same"]}}]}]`, corners).MustCook(t)
	m := read(t, cooked.ReadMesh, r.Meshes[0])
	same(t, m.Targets, []cooked.MorphTarget{{Name: "Big", Weight: 0.5}, {Name: "Same"}})
	same(t, m.Extras, `{"hp":3}`)
}

package model

import (
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/mesh"
	"github.com/abuild/abuild/internal/cook/model/modeltest"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv"
)

// recook returns the first mesh of a result, cooked with other options. Its
// materials are left to another pak.
func recook(t *testing.T, r *modeltest.Result, options, endian string) (*Asset, *cooked.Mesh) {
	t.Helper()
	out, _, err := mesh.Cooker.Run([]byte(options), cook.Platform{Endian: endian}, 1, 1, r.Geometries[0])
	if err != nil {
		t.Fatal(err)
	}
	m := readMesh(t, out[0])
	return &Asset{Name: "m#mesh/M", Type: "mesh", Data: out[0], Reference: func(slot int) (*Asset, error) {
		if cooked.Ref(slot) == m.Skeleton {
			return &Asset{Name: "m#skeleton/S", Type: "skeleton", Data: r.Skeletons[0]}, nil
		}
		return nil, nil
	}}, m
}

func readMesh(t *testing.T, data []byte) *cooked.Mesh {
	t.Helper()
	m, err := cooked.ReadMesh(data)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func checkMeshExports(t *testing.T, path string) {
	t.Helper()
	r := modeltest.File(t, path).MustCook(t)
	for options, endian := range map[string]string{`{"lods": 1}`: "little", `{"lods": 1, "quantize": true}`: "big"} {
		a, want := recook(t, r, options, endian)
		for _, lod := range []int{0, 1, 9} {
			glb, err := GLB(a, lod)
			if err != nil {
				t.Fatal(err)
			}
			testenv.ValidateGLB(t, glb)
			again := modeltest.Source{Data: glb}.MustCook(t)
			got := readMesh(t, again.Meshes[0])
			if len(again.Warnings) > 0 || !slices.Equal(got.Targets, want.Targets) || (got.Skeleton == cooked.NoRef) != (want.Skeleton == cooked.NoRef) {
				t.Errorf("%s: the targets are %v, the skeleton %d and the warnings %v", options, got.Targets, got.Skeleton, again.Warnings)
			}
			if lod == 0 && got.Bounds != want.Bounds {
				t.Errorf("%s: the bounds are %v, not %v", options, got.Bounds, want.Bounds)
			}
			for i, s := range want.Submeshes {
				if back := got.Submeshes[i]; back.Lods[0].IndexCount != s.Lods[min(lod, 1)].IndexCount || len(back.Attributes) != len(s.Attributes) {
					t.Errorf("%s: level %d of %+v came back as %+v", options, lod, s, back)
				}
			}
		}
	}
}

func TestASkinnedMeshExportsAlone(t *testing.T) {
	checkMeshExports(t, testenv.Repo("testdata", "models", "bad_weights.gltf"))
}

func TestLevelsAndQuantizedMeshesExport(t *testing.T) {
	for _, name := range []string{"Fox", "AnimatedMorphCube", "MorphPrimitivesTest", "WaterBottle"} {
		t.Run(name, func(t *testing.T) {
			checkMeshExports(t, testenv.Corpus(t, "gltf", "khronos", name, "glTF", name+".gltf"))
		})
	}
}

func TestAPrimitiveKeepsItsExtras(t *testing.T) {
	r := modeltest.Source{Data: []byte(`{"asset": {"version": "2.0"},
		"accessors": [{"componentType": 5126, "type": "VEC3", "count": 3}], "nodes": [{"mesh": 0}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 0}],
			"extras": {"targetNames": ["Smile"], "surface": "ice"}}]}]}`)}.MustCook(t)
	a, _ := recook(t, r, "{}", "little")
	glb, err := GLB(a, 0)
	if err != nil {
		t.Fatal(err)
	}
	m := readMesh(t, modeltest.Source{Data: glb}.MustCook(t).Meshes[0])
	if got := m.Submeshes[0].Extras; got != `{"surface":"ice","targetNames":["Smile"]}` || m.Targets[0].Name != "Smile" {
		t.Errorf("the extras are %s, and the targets %v", got, m.Targets)
	}
}

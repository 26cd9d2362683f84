package model_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook/model"
	"github.com/abuild/abuild/internal/cook/model/modeltest"
	"github.com/abuild/abuild/internal/cooked"
)

func prefabOf(t *testing.T, source modeltest.Source) *cooked.Prefab {
	t.Helper()
	return read(t, cooked.ReadPrefab, source.MustCook(t).Prefab)
}

func namesOf(p *cooked.Prefab) (names []string) {
	for _, n := range p.Nodes {
		names = append(names, n.Name)
	}
	return names
}

// rigged has a triangle whose last corner follows the second joint, under an armature
// in centimetres. Its joints are not in the scene, as some exporters leave them.
func rigged() modeltest.Source {
	source := modeltest.GLTF(`"scenes": [{"nodes": [0]}], "skins": [{"joints": [2, 3], "inverseBindMatrices": 1}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3}}]}], "nodes": [
		{"name": "Head", "mesh": 0, "skin": 0, "scale": [-7, 7, 7]},
		{"name": "Armature", "scale": [0.01, 0.01, 0.01], "children": [2, 4]},
		{"name": "Hip", "children": [3]}, {"name": "Head", "translation": [0, 300, 0]}, {"name": "Elsewhere", "mesh": 0}]`,
		corners, array("MAT4", 100, 0, 0, 0, 0, 100, 0, 0, 0, 0, 100, 0, 0, 0, 0, 1, 100, 0, 0, 0, 0, 100, 0, 0, 0, 0, 100, 0, 0, 0, 0, 1),
		modeltest.Array{Type: "VEC4", Values: []uint32{0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0}}, array("VEC4", 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0))
	// Read as shorts, those words are the joints 0, 0 and 1, and then padding.
	source.Data = bytes.Replace(source.Data, []byte("5125"), []byte("5123"), 1)
	return source
}

func TestASkinnedMeshStandsWhereItsJointsPutIt(t *testing.T) {
	source := rigged()
	r := source.MustCook(t)
	p := read(t, cooked.ReadPrefab, r.Prefab)
	same(t, namesOf(p), []string{"Head", "Armature", "Hip", "Head"})
	same(t, p.Skins, []cooked.PrefabSkin{{Skeleton: 1, Nodes: []uint32{2, 3}}})
	same(t, r.Plan.Prefabs[0].Slots, []model.Link{{List: "meshes"}, {List: "skeletons"}})
	same(t, []any{p.Nodes[0].Skin, p.Nodes[0].Flags}, []any{int32(0), cooked.NodeFlags(0)})
	if high := p.Bounds.High; math.Abs(float64(high[0]-1))+math.Abs(float64(high[1]-4)) > 1e-5 {
		t.Errorf("the bounds reach %v, want (1, 4, 0)", high)
	}
	// A file of clips that lacks the mesh must give the bone the same id.
	same(t, p.Nodes[3].Id, prefabOf(t, modeltest.GLTF(`"nodes": [{"name": "Head"}]`)).Nodes[0].Id)

	source.Colliders = []int{0}
	p = prefabOf(t, source)
	same(t, []any{p.Nodes[0].Collider, p.Nodes[4].Collider, p.Nodes[4].Parent}, []any{cooked.NoRef, cooked.Ref(2), int32(-1)})
}

func TestNodeIDsAreDistinct(t *testing.T) {
	p := prefabOf(t, modeltest.GLTF(`"nodes": [{"name": "a"}, {"name": "A"}, {"name": "b"}, {"name": "b"}, {}, {"name": "4"}]`))
	ids := map[uint64]bool{}
	for _, n := range p.Nodes {
		ids[n.Id] = true
	}
	same(t, []any{len(ids), p.Nodes[0].Id}, []any{6, uint64(0xaf63dc4c8601ec8c)}) // FNV-1a's published value for "a"
}

func furnished(extras string) modeltest.Source {
	return modeltest.GLTF(`"extensionsUsed": ["KHR_lights_punctual", "EXT_mesh_gpu_instancing"],
		"extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}, {"type": "spot", "spot": {}, "range": 5, "color": [1, 0, 0]}]}},
		"cameras": [{"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 2, "znear": 3, "zfar": 4}},
			{"name": "Eye", "type": "perspective", "perspective": {"yfov": 1, "znear": 0.5}}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 0}]}]}],
		"scenes": [{"nodes": [0, 1, 2], "extras": `+extras+`}], "nodes": [
			{"camera": 1, "extensions": {"KHR_lights_punctual": {"light": 1}}, "extras": `+extras+`},
			{"mesh": 0, "scale": [1, 1, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}},
			{"mesh": 0, "weights": [2], "camera": 0}]`, corners, array("VEC3", 0, 0, 10, -5, 0, 0))
}

func TestWhatNodesHold(t *testing.T) {
	source := furnished(`{"b": [1, 2.50], "a": "<\u00e9>"}`)
	source.Scale = 2
	p := prefabOf(t, source)
	same(t, p.Cameras, []cooked.Camera{
		{Name: "Eye", Projection: cooked.ProjectionPerspective, YFov: 1, ZNear: 1},
		{Projection: cooked.ProjectionOrthographic, XMag: 2, YMag: 4, ZNear: 6, ZFar: 8},
	})
	same(t, p.Lights, []cooked.Light{{Kind: cooked.LightKindSpot, Color: [3]float32{1, 0, 0}, Intensity: 1, Range: 10, OuterCone: math.Pi / 4}})
	same(t, []int32{p.Nodes[0].Camera, p.Nodes[0].Light, p.Nodes[1].Camera, p.Nodes[2].Camera}, []int32{0, 0, -1, 1})
	same(t, p.Nodes[1].Instances.Items[1], cooked.MeshInstance{Translation: [3]float32{-10, 0, 0}, Rotation: [4]float32{3: 1}, Scale: [3]float32{1, 1, 1}})
	same(t, p.Nodes[2].Weights, []float32{2})
	same(t, [][3]float32{p.Bounds.Low, p.Bounds.High}, [][3]float32{{-10, 0, 0}, {6, 6, 40}})
	same(t, []string{p.Extras, p.Nodes[0].Extras, p.Nodes[1].Extras}, []string{`{"a":"<é>","b":[1,2.50]}`, `{"a":"<é>","b":[1,2.50]}`, ""})

	relaid := furnished("{\r\n\t\"a\":\"<é>\" ,\r\n\"b\":[ 1,2.50 ]}")
	relaid.Scale = 2
	same(t, relaid.MustCook(t).Prefab, source.MustCook(t).Prefab)
}

func TestScenes(t *testing.T) {
	r := modeltest.GLTF(`"scene": 1, "scenes": [{"name": "Day", "nodes": [0]}, {"name": "Night", "nodes": [2, 1, 1]}, {}],
		"nodes": [{"name": "sun"}, {"name": "sky", "children": [2]}, {"name": "moon"}],
		"animations": [{"name": "Rise", "samplers": [{"input": 0, "output": 1}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]`,
		array("SCALAR", 0), array("VEC3", 1, 2, 3)).MustCook(t)
	var got []string
	for i, data := range r.Prefabs {
		p := read(t, cooked.ReadPrefab, data)
		got = append(got, fmt.Sprint(r.Plan.Prefabs[i].Name, namesOf(p), p.Clips))
	}
	same(t, got, []string{"scene/Night[sky moon] []", "scene/Day[sun] [{Rise 0}]", "scene/2[] []"})
}

func chain(nodes int) string {
	var b strings.Builder
	for i := 1; i < nodes; i++ {
		fmt.Fprintf(&b, `{"translation": [1, 0, 0], "children": [%d]},`, i)
	}
	return `"nodes": [` + b.String() + `{}]`
}

func TestADeepTree(t *testing.T) {
	p := prefabOf(t, modeltest.GLTF(chain(20000)))
	same(t, p.Nodes[19999].World[12], float32(19999))
}

func TestScenesCannotSquareAFile(t *testing.T) {
	_, err := modeltest.GLTF(chain(2000) + `, "scenes": [` + strings.Repeat(`{"nodes": [0]},`, 2000) + `{}]`).Cook()
	if err == nil || !strings.Contains(err.Error(), "too many scenes") {
		t.Errorf("got %v", err)
	}
}

func TestWhichNodesGetColliders(t *testing.T) {
	for names, want := range map[string]string{
		"Crate UCX_Crate_01 Floor":   "mesh | convex | mesh and attribute",
		"Crate Crate-colonly Floor":  "mesh | mesh | mesh and attribute",
		"Crate UBX_Fence Floor":      "mesh and attribute | box | mesh and attribute",
		"SM_Crate UCX_Crate":         "mesh | convex",
		"Wall-convcol Floor":         "mesh and convex | mesh and attribute",
		"Box_01 UBX_Box_01_02 Box_2": "mesh | box | mesh and attribute",
	} {
		nodes := `"nodes": [{"mesh": 0, "name": "` + strings.ReplaceAll(names, " ", `"}, {"mesh": 0, "name": "`) + `"}]`
		source := modeltest.GLTF(oneMesh+", "+nodes, corners)
		source.Colliders = []int{0, 1}
		r := source.MustCook(t)
		var got []string
		for _, n := range read(t, cooked.ReadPrefab, r.Prefab).Nodes {
			var has []string
			if n.Mesh != cooked.NoRef {
				has = append(has, "mesh")
			}
			if plan := r.Plan.Prefabs[0]; n.Collider != cooked.NoRef {
				shape := r.Plan.Colliders[plan.Colliders[int(n.Collider)-len(plan.Slots)]].Shape
				has = append(has, cmp.Or(string(shape), "attribute"))
			}
			got = append(got, strings.Join(has, " and "))
		}
		same(t, names+": "+strings.Join(got, " | "), names+": "+want)
	}
}

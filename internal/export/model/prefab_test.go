package model

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook/model/modeltest"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv"
)

func TestWhatNodesHoldSurvivesAnExport(t *testing.T) {
	want := modeltest.GLTF(`"extensions": {"KHR_lights_punctual": {"lights": [
			{"type": "directional", "intensity": 0}, {"name": "Torch", "type": "spot", "spot": {"innerConeAngle": 0.1}, "range": 5, "color": [1, 0, 0]}]}},
		"cameras": [{"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 2, "znear": 0, "zfar": 4}, "extras": {"a": 1}},
			{"name": "Eye", "type": "perspective", "perspective": {"yfov": 1, "znear": 0.5}}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 0}]}]}],
		"scenes": [{"nodes": [0, 1, 2], "extras": {"music": "calm"}}], "nodes": [
			{"camera": 1, "extensions": {"KHR_lights_punctual": {"light": 1}}, "extras": {"health": 10}},
			{"mesh": 0, "extensions": {"KHR_lights_punctual": {"light": 0}, "EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}},
			{"mesh": 0, "weights": [2], "camera": 0}]`,
		modeltest.Array{Type: "VEC3", Values: []float32{0, 0, 0, 1, 0, 0, 0, 1, 0}}).MustCook(t)
	exported := export(t, link(t, want))
	if !bytes.Equal(exported.MustCook(t).Prefab, want.Prefab) {
		t.Errorf("something was lost:\n%s", exported.Data)
	}
	testenv.ValidateGLB(t, exported.Data)
}

// holder is a prefab whose nodes each nest what inner returns.
func holder(t *testing.T, name string, nodes int, inner func() *Asset) *Asset {
	t.Helper()
	p := &cooked.Prefab{Extras: `"` + strings.Repeat("x", 1<<16) + `"`}
	for range nodes {
		p.Nodes = append(p.Nodes, cooked.PrefabNode{Parent: -1, Mesh: cooked.NoRef, Collider: cooked.NoRef, Skin: -1, Camera: -1, Light: -1})
	}
	data, err := cooked.Marshal(p, cooked.Little)
	if err != nil {
		t.Fatal(err)
	}
	return &Asset{Name: name, Type: "prefab", Data: data, Reference: func(int) (*Asset, error) { return inner(), nil }}
}

func TestNestingEnds(t *testing.T) {
	var hen, egg, doubling *Asset
	hen, egg = holder(t, "hen", 1, func() *Asset { return egg }), holder(t, "egg", 1, func() *Asset { return hen })
	for i := range 64 {
		inner := doubling
		doubling = holder(t, fmt.Sprint(i), 2, func() *Asset { return inner })
	}
	for want, root := range map[string]*Asset{"hen: egg: hen: is nested in itself": hen, "is nested too many times": doubling} {
		if _, err := GLB(root, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

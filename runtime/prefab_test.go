package runtime_test

import (
	"testing"

	"github.com/abuild/abuild/internal/cooked"
)

func TestPrefabsAreChecked(t *testing.T) {
	t.Parallel()
	prefabLoads().run(t)
}

func prefabLoads() (l loads) {
	for fault, damage := range map[string]func(*cooked.Prefab){
		"":                  func(*cooked.Prefab) {},
		"PrefabNode.parent": func(p *cooked.Prefab) { p.Nodes[0].Parent = 0 },
		"PrefabNode.skin":   func(p *cooked.Prefab) { p.Nodes[0].Skin = 1 },
		"PrefabNode.camera": func(p *cooked.Prefab) { p.Cameras = nil },
		"PrefabNode.light":  func(p *cooked.Prefab) { p.Nodes[0].Light = -2 },
		"PrefabSkin.nodes":  func(p *cooked.Prefab) { p.Skins[0].Nodes[0] = 1 },
	} {
		prefab := &cooked.Prefab{
			Nodes:   []cooked.PrefabNode{{Parent: -1, Mesh: cooked.NoRef, Collider: cooked.NoRef, Prefab: cooked.NoRef}},
			Skins:   []cooked.PrefabSkin{{Skeleton: cooked.NoRef, Nodes: []uint32{0}}},
			Cameras: []cooked.Camera{{Projection: cooked.ProjectionPerspective}},
			Lights:  []cooked.Light{{Kind: cooked.LightKindPoint}},
		}
		damage(prefab)
		l.add("prefab", prefab, fault)
	}
	return l
}

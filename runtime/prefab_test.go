package runtime_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/schema/ctest"
	"github.com/abuild/abuild/pak"
)

func TestPrefabsAreChecked(t *testing.T) {
	t.Parallel()
	program := ctest.Compile(t, slices.Concat(sources(t), []string{"examples/inspect.c", "-pthread"})...)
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
		data, err := cooked.Marshal(prefab, cooked.Little)
		check(t, err)
		out, err := exec.Command(program, "it", writePak(t, "a.pak", pak.Options{}, pak.None, newItem("it", "prefab", data))).CombinedOutput()
		if (err == nil) != (fault == "") || !strings.Contains(string(out), fault) {
			t.Errorf("got %v and %s, want %q", err, out, fault)
		}
	}
}

package posetest_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook/model/modeltest"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/export/model"
	"github.com/abuild/abuild/internal/testenv"
)

// export validates the GLB of each skeleton and of the first clips, and returns
// the prefab's, which is without materials.
func (s scene) export(t *testing.T) []byte {
	t.Helper()
	valid := func(a *model.Asset) []byte {
		glb := must(model.GLB(a, 0))
		testenv.ValidateGLB(t, glb)
		return glb
	}
	none := func(int) (*model.Asset, error) { return nil, nil } //nolint:nilnil // as for an asset in another pak
	parts := map[string][]*model.Asset{}
	for i, data := range s.Meshes {
		parts["meshes"] = append(parts["meshes"], &model.Asset{Name: s.Plan.Meshes[i].Name, Type: "mesh", Data: data, Reference: none})
	}
	for i, data := range s.Skeletons {
		a := &model.Asset{Name: s.Plan.Skeletons[i].Name, Type: "skeleton", Data: data}
		parts["skeletons"] = append(parts["skeletons"], a)
		valid(a)
	}
	for i, data := range s.Clips {
		a := &model.Asset{Name: s.Plan.Clips[i].Name, Type: "clip", Data: data}
		if parts["clips"] = append(parts["clips"], a); i < 9 {
			says(t, outline(cookScene(t, modeltest.Source{Data: valid(a)}).clip(0)), outline(s.clip(i)))
		}
	}
	return valid(&model.Asset{Name: "model", Type: "prefab", Data: s.Prefab, Reference: func(slot int) (*model.Asset, error) {
		link := s.Plan.Prefabs[0].Slots[slot]
		return parts[link.List][link.Index], nil
	}})
}

func outline(c *cooked.Clip) string {
	text := fmt.Sprint(c.Duration, c.Extras)
	for _, t := range c.Tracks {
		text += fmt.Sprint(" ", t.Target, t.Property, t.Components)
	}
	return text
}

// face is skinned to two joints with no common root, and morphed. Its clip has
// cubic weights and scales, a quantized rotation that changes sign, and a constant
// track that ends last.
func face() modeltest.Source {
	s := modeltest.GLTF(`"scenes": [{"nodes": [0, 1, 2]}], "skins": [{"joints": [1, 2]}],
		"nodes": [{"name": "Face", "mesh": 0, "skin": 0}, {"name": "Jaw"}, {"name": "Brow", "scale": [1, -2, 1]}],
		"meshes": [{"weights": [0.5, 0], "primitives": [{"attributes": {"POSITION": 1, "JOINTS_0": 2, "WEIGHTS_0": 3},
			"targets": [{"POSITION": 1}, {"POSITION": 4}]}]}],
		"animations": [{"name": "Talk", "extras": {"loop": true}, "samplers": [
			{"input": 5, "output": 6, "interpolation": "CUBICSPLINE"}, {"input": 5, "output": 0},
			{"input": 5, "output": 7, "interpolation": "CUBICSPLINE"}, {"input": 8, "output": 9}], "channels": [
			{"sampler": 0, "target": {"node": 0, "path": "weights"}}, {"sampler": 1, "target": {"node": 1, "path": "rotation"}},
			{"sampler": 2, "target": {"node": 2, "path": "scale"}}, {"sampler": 3, "target": {"node": 2, "path": "translation"}}]}]`,
		modeltest.Array{Type: "VEC4", Values: []int16{0, 0, 0, 32767, -23170, 0, 0, -23170}},
		array("VEC3", 0, 0, 1, 1, 0, 0, 0, 1, 0), array("VEC4", 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0),
		array("VEC4", 1, 0, 0, 0, 0.3, 0.7, 0, 0, 0, 1, 0, 0), array("VEC3", 0, 0, 3, 0, 2, 0, 1, 0, 0),
		array("SCALAR", 0.5, 2), array("SCALAR", 0, 0, 0, 1, 2, -1, 1, 1, 1, 0, 0, 0),
		array("VEC3", 0, 0, 0, 1, 1, 1, 3, 0, 0, 0, 3, 0, 2, 1, 1, 1, 1, 1), array("SCALAR", 0, 3), array("VEC3", 1, 2, 3, 1, 2, 3))
	s.Data = bytes.Replace(s.Data, []byte(`"componentType":5126,"count":1,`), []byte(`"componentType":5122,"normalized":true,"count":2,`), 1)
	return s
}

func TestAnExportPlaysAsItsSource(t *testing.T) {
	python := numpy(t)
	for name, source := range map[string]modeltest.Source{"face": face(), "arm": arm()} {
		t.Run(name, func(t *testing.T) {
			s := cookScene(t, source)
			for _, w := range s.Warnings {
				if strings.HasPrefix(w.Where, "animation") {
					t.Error(&w)
				}
			}
			for _, data := range [][]byte{source.Data, s.export(t)} {
				path := filepath.Join(t.TempDir(), "model")
				if err := os.WriteFile(path, data, 0o600); err != nil {
					t.Fatal(err)
				}
				s.match(t, python, path)
			}
		})
	}
}

package model

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	cookmodel "github.com/abuild/abuild/internal/cook/model"
	"github.com/abuild/abuild/internal/cook/model/modeltest"
	"github.com/abuild/abuild/internal/cook/texture"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv"
)

// link joins cooked parts as a pak does, and returns the prefab. Every texture
// is one small image, since only the bindings matter here.
func link(t *testing.T, r *modeltest.Result) *Asset {
	t.Helper()
	png := modeltest.File(t, testenv.Repo("testdata", "images", "checker.png")).Data
	out, _, err := texture.Cooker.Run([]byte(`{"format": "rgba8"}`), cook.Platform{TextureFamily: "bc", MaxTextureSize: 8, Endian: "little"}, 1, 1, png)
	if err != nil {
		t.Fatal(err)
	}
	var assets []*Asset
	for _, use := range r.Plan.Textures {
		assets = append(assets, &Asset{Name: "m#" + use.Name, Type: "texture", Data: out[0]})
	}
	level := func(kind string, parts []cookmodel.Part, data ...[]byte) {
		below := assets
		assets = nil
		for i, part := range parts {
			assets = append(assets, &Asset{
				Name: "m#" + part.Name, Type: kind, Data: data[i],
				Reference: func(slot int) (*Asset, error) { return below[part.Slots[slot]], nil },
			})
		}
	}
	level("material", r.Plan.Materials, r.Materials...)
	level("mesh", r.Plan.Meshes, r.Meshes...)
	var prefab cookmodel.Part
	for _, slot := range r.Plan.Prefabs[0].Slots {
		prefab.Slots = append(prefab.Slots, slot.Index)
	}
	level("prefab", []cookmodel.Part{prefab}, r.Prefab)
	return assets[0]
}

func export(t *testing.T, a *Asset) modeltest.Source {
	t.Helper()
	glb, err := GLB(a, 0)
	if err != nil {
		t.Fatal(err)
	}
	return modeltest.Source{Data: glb}
}

func sample() modeltest.Source {
	return modeltest.GLTF(`"images": [{"uri": "a.png"}], "samplers": [{"magFilter": 9728, "minFilter": 9729, "wrapT": 33648}],
		"textures": [{"source": 0, "sampler": 0}, {"source": 0}],
		"materials": [{"name": "Bark", "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true, "emissiveFactor": [1, 0.5, 0],
			"pbrMetallicRoughness": {"baseColorFactor": [0.5, 1, 1, 1], "roughnessFactor": 0.5,
				"baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"offset": [1, 2], "rotation": 1}}}},
			"occlusionTexture": {"index": 1, "strength": 0.5, "texCoord": 1}, "normalTexture": {"index": 1, "scale": 2},
			"extensions": {"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 4},
				"KHR_materials_sheen": {"sheenColorFactor": [1, 0, 0], "sheenRoughnessFactor": 0.5, "sheenColorTexture": {"index": 0}}}}],
		"nodes": [{"name": "Tree", "mesh": 0, "translation": [1, 2, 3], "children": [1]}, {"mesh": 0, "scale": [-1, 1, 1], "rotation": [0, 1, 0, 0]}],
		"meshes": [{"name": "Trunk", "primitives": [
			{"material": 0, "attributes": {"POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 1, "COLOR_0": 0}}, {"mode": 2, "attributes": {"POSITION": 0}}]}]`,
		modeltest.Array{Type: "VEC3", Values: []float32{0, 0, 0, 1, 0, 0, 0, 1, 0}}, modeltest.Array{Type: "VEC2", Values: []float32{0, 1, 1, 1, 0, 0}})
}

func TestAnExportCooksToTheSameBytes(t *testing.T) {
	want := sample().MustCook(t)
	for _, endian := range []string{"little", "big"} {
		source := sample()
		source.Endian = endian
		got := export(t, link(t, source.MustCook(t))).MustCook(t)
		if !bytes.Equal(got.Prefab, want.Prefab) || !slices.EqualFunc(got.Meshes, want.Meshes, bytes.Equal) || !slices.EqualFunc(got.Materials, want.Materials, bytes.Equal) {
			t.Errorf("%s-endian: something was lost", endian)
		}
		if got.Plan.Meshes[0].Name != "mesh/Trunk" || len(got.Images) != 3 || !bytes.HasPrefix(got.Images[0], []byte("\x89PNG")) {
			t.Errorf("%s-endian: the parts are %+v", endian, got.Plan)
		}
	}
}

func TestPartsExportAlone(t *testing.T) {
	mesh, _ := link(t, sample().MustCook(t)).Reference(0)
	material, _ := mesh.Reference(0)
	if r := export(t, mesh).MustCook(t); len(r.Plan.Prefabs[0].Slots) != 1 || len(r.Materials) != 1 {
		t.Errorf("the mesh gave %+v", r.Plan)
	}
	material.Reference = func(int) (*Asset, error) { return nil, nil }
	if r := export(t, material).MustCook(t); len(r.Materials) != 1 || len(r.Plan.Textures) != 0 {
		t.Errorf("a material whose textures are in another pak gave %+v", r.Plan)
	}
}

func TestDamagedMeshesAreRefused(t *testing.T) {
	for want, damage := range map[string]func(*cooked.Submesh){
		"outside the vertices":     func(s *cooked.Submesh) { s.Attributes[1].Offset = 1 << 31 },
		"outside the indices":      func(s *cooked.Submesh) { s.Lods[0].FirstIndex = 1<<32 - 1 },
		"and there are 2 vertices": func(s *cooked.Submesh) { s.VertexCount = 2 },
		"has no positions":         func(s *cooked.Submesh) { s.Attributes = s.Attributes[1:] },
		"draws nothing":            func(s *cooked.Submesh) { s.Lods = nil },
	} {
		m, err := cooked.ReadMesh(sample().MustCook(t).Meshes[0])
		if err != nil {
			t.Fatal(err)
		}
		damage(&m.Submeshes[0])
		data, err := cooked.Marshal(m, cooked.Little)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := GLB(&Asset{Name: "m", Type: "mesh", Data: data}, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

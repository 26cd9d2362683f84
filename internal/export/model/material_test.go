package model

import (
	"encoding/binary"
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/abuild/abuild/internal/cook/model/modeltest"
	"github.com/abuild/abuild/internal/testenv"
)

// exportedMaterial cooks a material, which may use texture 0, and returns its JSON
// from a valid export.
func exportedMaterial(t *testing.T, material string) map[string]any {
	t.Helper()
	r := modeltest.GLTF(`"images": [{"uri": "a.png"}], "textures": [{"source": 0}], "materials": [`+material+`], "nodes": [{"mesh": 0}],
		"meshes": [{"primitives": [{"material": 0, "attributes": {"POSITION": 0}}]}]`,
		modeltest.Array{Type: "VEC3", Values: []float32{0, 0, 0, 1, 0, 0, 0, 1, 0}}).MustCook(t)
	glb := export(t, link(t, r)).Data
	testenv.ValidateGLB(t, glb)
	var document struct{ Materials []map[string]any }
	if err := json.Unmarshal(glb[20:][:binary.LittleEndian.Uint32(glb[12:])], &document); err != nil {
		t.Fatal(err)
	}
	return document.Materials[0]
}

func wantJSON(t *testing.T, got any, text string) {
	t.Helper()
	var want any
	if err := json.Unmarshal([]byte(text), &want); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestAnyVendorsExtensionAndExtrasComeBack(t *testing.T) {
	const extensions = `{
		"ACME_fur": {"mode": "long", "wet": true, "dry": false, "one": [2], "tint": [1, 0.5], "none": {}, "a/b~": 3, "tags": [{"x": "y"}],
			"coat": {"depth": 2, "noiseTexture": {"index": 0, "texCoord": 1, "scale": 3}, "texture": {"index": 0}}, "extras": {"k": 1}},
		"KHR_materials_anisotropy": {"anisotropyStrength": 0.5, "anisotropyRotation": -4},
		"KHR_materials_clearcoat": {"clearcoatFactor": 1, "extensions": {"ACME_tint": {"tintFactor": 7}}}}`
	got := exportedMaterial(t, `{"extras": {"footsteps": "gravel"}, "extensions": `+extensions+`}`)
	wantJSON(t, got["extensions"], extensions)
	wantJSON(t, got["extras"], `{"footsteps": "gravel"}`)
}

func TestValuesOutOfRangeExportValidly(t *testing.T) {
	got := exportedMaterial(t, `{"alphaMode": "MASK", "alphaCutoff": -1, "emissiveFactor": [2, -1, 0],
		"pbrMetallicRoughness": {"baseColorFactor": [2, 2, 2, 2], "metallicFactor": -1, "roughnessFactor": 9},
		"occlusionTexture": {"index": 0, "strength": 3}, "extensions": {
			"KHR_materials_emissive_strength": {"emissiveStrength": 3e38},
			"KHR_materials_ior": {"ior": 0.5},
			"KHR_materials_iridescence": {"iridescenceIor": 0, "iridescenceThicknessMaximum": -1},
			"KHR_materials_specular": {"specularFactor": 5, "specularColorFactor": [2, -1, 1]},
			"KHR_materials_volume": {"thicknessFactor": 4, "attenuationDistance": 0, "attenuationColor": [2, 1, 1]}}}`)
	extensions := got["extensions"].(map[string]any)
	wantJSON(t, extensions["KHR_materials_specular"], `{"specularFactor": 1, "specularColorFactor": [2, 0, 1]}`)
	wantJSON(t, extensions["KHR_materials_volume"], `{"thicknessFactor": 4, "attenuationColor": [1, 1, 1]}`)
}

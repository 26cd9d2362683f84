package model_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/model"
	"github.com/abuild/abuild/internal/cook/model/modeltest"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv"
)

const oneMesh = `"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]`

func TestMirroredInstances(t *testing.T) {
	r := cookCase(t, "mirrored")
	nodes := read(t, cooked.ReadPrefab, r.Prefab).Nodes
	same(t, len(r.Meshes), 1)
	same(t, []cooked.Ref{nodes[0].Mesh, nodes[1].Mesh}, []cooked.Ref{0, 0})
	same(t, []cooked.NodeFlags{nodes[0].Flags, nodes[1].Flags}, []cooked.NodeFlags{0, cooked.NodeFlagsMirrored})
}

func TestNodeTree(t *testing.T) {
	source := modeltest.GLTF(oneMesh+`, "scenes": [{"nodes": [3]}], "nodes": [
		{"name": "twice", "mesh": 0, "scale": [1, 1, -1]},
		{"name": "child", "children": [0], "translation": [100, 0, 0]},
		{"name": "sibling"},
		{"name": "root", "children": [1, 2], "matrix": [0,-2,0,0, -2,0,0,0, 0,0,2,0, 0,0,300,1]},
		{"name": "outside the scene"}]`, corners)
	source.Scale = 0.01
	r := source.MustCook(t)
	wantWarnings(t, r)
	p := read(t, cooked.ReadPrefab, r.Prefab)
	var got []string
	for _, n := range p.Nodes {
		got = append(got, fmt.Sprint(n.Name, " ", n.Parent, " ", n.Flags == cooked.NodeFlagsMirrored))
	}
	same(t, got, []string{"root -1 true", "child 0 true", "twice 1 false", "sibling 0 true"})
	same(t, p.Nodes[0].Translation, [3]float32{0, 0, 3})
	same(t, p.Nodes[0].Rotation, [4]float32{0, 0, math.Sqrt2 / 2, math.Sqrt2 / 2})
	same(t, p.Nodes[0].Scale, [3]float32{-2, 2, 2})
	same(t, p.Nodes[2].World, [16]float32{0, -2, 0, 0, -2, 0, 0, 0, 0, 0, -2, 0, 0, -2, 3, 1})
	same(t, [][3]float32{p.Bounds.Low, p.Bounds.High}, [][3]float32{{-0.02, -2.02, 3}, {0, -2, 3}})
	same(t, read(t, cooked.ReadMesh, r.Meshes[0]).Bounds.High, [3]float32{0.01, 0.01, 0})
}

func TestPartNames(t *testing.T) {
	names := map[string][]string{
		`"Trunk", "", "trunk", "Leaf"`:        {"Trunk.0", "1", "trunk.2", "Leaf"},
		`"a", "a", "a.1", "", "3"`:            {"a.0", "a.1.1", "a.1", "3.3", "3"},
		`"e\u0301", "\u00c9", "o\u0301"`:      {"é.0", "É.1", "ó"},
		`"../x#y", "..", "a\u0000\\b", "森:%"`: {".._x_y", "1", "a__b", "森:%"},
		`"` + strings.Repeat("森", 99) + `"`:   {strings.Repeat("森", 66)},
	}
	for given, want := range names {
		meshes := `"meshes": [{"name": ` + strings.ReplaceAll(given, ", ", `}, {"name": `) + `}]`
		var got []string
		for _, part := range modeltest.GLTF(meshes).MustCook(t).Plan.Meshes {
			got = append(got, strings.TrimPrefix(part.Name, "mesh/"))
		}
		same(t, got, want)
	}
}

// painted has a material with every kind of property. Its images are not real.
func painted(image, color string) modeltest.Source {
	return modeltest.GLTF(`"images": [{"uri": "data:,`+image+`"}, {"uri": "a:b.png"}, {"name": "Bumps", "uri": "data:,bumps"}, {"uri": "gone.png"}],
		"samplers": [{"magFilter": 9728, "minFilter": 9985, "wrapS": 33071, "wrapT": 33648}],
		"textures": [{"source": 0, "sampler": 0}, {"source": 1}, {"source": 2}, {"source": 3}],
		"materials": [{"name": "Unused", "normalTexture": {"index": 3}}, {
			"name": "Bark", "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true, "emissiveFactor": [1, 0.5, 0],
			"pbrMetallicRoughness": {"baseColorFactor": `+color+`, "metallicFactor": 0,
				"baseColorTexture": {"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": {"texCoord": 0, "scale": [2, 3], "rotation": 1}}},
				"metallicRoughnessTexture": {"index": 1}},
			"occlusionTexture": {"index": 1, "strength": 0.5},
			"normalTexture": {"index": 2, "scale": 2},
			"extensions": {
				"KHR_materials_unlit": {},
				"KHR_materials_emissive_strength": {"emissiveStrength": 4},
				"KHR_materials_sheen": {"sheenColorFactor": [1, 0, 0], "sheenRoughnessFactor": 0.5, "sheenRoughnessTexture": {"index": 0}}}}],
		"nodes": [{"mesh": 0, "rotation": [1, 2, 3, 4], "translation": [0.1, 0.2, 0.3], "children": [1]},
			{"mesh": 0, "matrix": [0.6,0.8,0,0, -0.8,0.6,0,0, 0,0,1.1,0, 1,2,3,1]}],
		"meshes": [{"primitives": [{"material": 1, "mode": 5, "attributes": {"POSITION": 0, "TEXCOORD_0": 1}}]}]`,
		array("VEC3", 0.1, 0.2, 0.3, 1.1, 0.1, 0.7, 0.3, 1.3, 0.2, 1.7, 1.1, 0.9), array("VEC2", 0.1, 0.9, 0.8, 0.7, 0.2, 0.1, 0.9, 0.3))
}

func TestTexturesAreFoundByUse(t *testing.T) {
	r := painted("wood", "[1, 1, 1, 1]").MustCook(t)
	same(t, r.Plan.Textures, []model.Texture{
		{Hint: "color", Name: "image/Bark.baseColor", AlphaCutoff: 0.25},
		{Hint: "data", Name: "image/Bark.metallicRoughness", File: &model.Need{Where: "image 1", Spellings: []string{"./a:b.png"}}},
		{Hint: "normal", Name: "image/Bumps", Image: 1},
		{Hint: "data", Name: "image/Bark.baseColor#data"},
	})
	same(t, r.Images, [][]byte{[]byte("wood"), []byte("bumps")})
	same(t, len(r.Plan.Materials), 1)
	same(t, r.Plan.Materials[0].Slots, []int{0, 1, 2, 3})
}

func TestMaterial(t *testing.T) {
	r := painted("wood", "[0.1, 0.2, 0.3, 0.4]").MustCook(t)
	wantWarnings(t, r)
	one := [2]float32{1, 1}
	sampler := cooked.Sampler{MagFilter: cooked.SamplerFilterNearest, MipFilter: cooked.SamplerMipFilterNearest, WrapU: cooked.SamplerWrapClamp, WrapV: cooked.SamplerWrapMirror}
	same(t, read(t, cooked.ReadMaterial, r.Materials[0]), &cooked.Material{
		Shader:    cooked.NoRef,
		BaseColor: [4]float32{0.1, 0.2, 0.3, 0.4}, Emissive: [3]float32{1, 0.5, 0}, EmissiveStrength: 4, Roughness: 1,
		AlphaCutoff: 0.25, AlphaMode: cooked.AlphaModeMask, Flags: cooked.MaterialFlagsDoubleSided | cooked.MaterialFlagsUnlit,
		Textures: []cooked.MaterialTexture{
			{Name: "baseColor", Role: cooked.TextureRoleBaseColor, Sampler: sampler, UvScale: [2]float32{2, 3}, UvRotation: 1, Strength: 1},
			{Name: "metallicRoughness", Role: cooked.TextureRoleMetallicRoughness, Texture: 1, UvScale: one, Strength: 1},
			{Name: "normal", Role: cooked.TextureRoleNormal, Texture: 2, UvScale: one, Strength: 2},
			{Name: "occlusion", Role: cooked.TextureRoleOcclusion, Texture: 1, UvScale: one, Strength: 0.5},
		},
		Extensions: []cooked.MaterialExtension{{
			Name:     "KHR_materials_sheen",
			Params:   []cooked.MaterialParam{{Name: "sheenColorFactor", Values: []float32{1, 0, 0}}, {Name: "sheenRoughnessFactor", Values: []float32{0.5}}},
			Textures: []cooked.MaterialTexture{{Name: "sheenRoughness", Texture: 3, Sampler: sampler, UvScale: one, Strength: 1}},
		}},
	})
}

func TestAnEditChangesOnlyItsOwnOutput(t *testing.T) {
	before := painted("wood", "[1, 1, 1, 1]").MustCook(t)
	changed := func(source modeltest.Source) [4]bool {
		after := source.MustCook(t)
		return [4]bool{
			!bytes.Equal(after.Prefab, before.Prefab), !bytes.Equal(after.Geometries[0], before.Geometries[0]),
			!bytes.Equal(after.Materials[0], before.Materials[0]), !bytes.Equal(after.Images[0], before.Images[0]),
		}
	}
	same(t, changed(painted("a larger image", "[1, 1, 1, 1]")), [4]bool{3: true})
	same(t, changed(painted("wood", "[1, 0, 0, 1]")), [4]bool{2: true})
	renamed := painted("wood", "[1, 1, 1, 1]")
	renamed.Data = []byte(strings.NewReplacer("Bark", "Moss", "a:b.png", "c.png").Replace(string(renamed.Data)))
	same(t, changed(renamed), [4]bool{})
}

// Run on a CPU that fuses multiply-adds, this finds any that reach an output.
func TestSameBytesOnEveryCPU(t *testing.T) {
	var all []byte
	for _, source := range []modeltest.Source{painted("wood", "[1, 1, 1, 1]"), rigged(), furnished("1")} {
		source.Scale = 0.3
		r := source.MustCook(t)
		all = append(all, bytes.Join(append(r.Materials, r.Prefab), nil)...)
	}
	same(t, fmt.Sprintf("%016x", xxh3.Hash(all)), "568ee11f62dbdf38")
}

func TestWhatIsLeftOutIsSaid(t *testing.T) {
	wantWarnings(t, cookCase(t, "two_walks"))
	wantWarnings(t, modeltest.GLTF(`"extensionsUsed": ["KHR_texture_transform", "ACME_wind"], "scenes": [{"nodes": [0]}, {}],
		"nodes": [{"matrix": [1,0,0,0, 1,1,0,0, 0,0,1,0, 0,0,0,1]}], "textures": [{}], "materials": [{"emissiveTexture": {"index": 0},
			"extensions": {"KHR_materials_volume": {"attenuationDistance": 1e308, "note": "x"}}}],
		"meshes": [{"primitives": [{"material": 0, "mode": 1, "targets": [{}], "attributes": {"POSITION": 0, "_WIND": 0}}]}]`, corners).MustCook(t),
		`the extension "ACME_wind"`,
		"material 0: emissiveTexture has no image", "mesh 0, primitive 0: its last 1 indices", "node 0: its matrix has shear")
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	pointer := modeltest.File(t, testenv.Repo("testdata", "images", "lfs_pointer.png"))
	if err := os.WriteFile(filepath.Join(dir, "a.bin"), pointer.Data, 0o666); err != nil {
		t.Fatal(err)
	}
	scaled := func(scale float64) modeltest.Source {
		return modeltest.Source{Data: modeltest.GLTF(oneMesh, array("VEC3", 0, 0, 0, 1e38, 0, 0, 0, 1, 0)).Data, Scale: scale}
	}
	for want, source := range map[string]modeltest.Source{
		"the file is empty":                            {},
		"the file is a Git LFS pointer":                pointer,
		"buffer 0: is a Git LFS pointer":               {Dir: dir, Data: []byte(`{"asset": {"version": "2.0"}, "buffers": [{"uri": "a.bin", "byteLength": 4}]}`)},
		"scale is -1, and must be":                     scaled(-1),
		"a position is too large for a float":          scaled(10),
		"node 1: its transform is too large":           modeltest.GLTF(`"nodes": [{"scale": [1e30, 1, 1], "children": [1]}, {"scale": [1e30, 1, 1]}]`),
		`image 0: "http://example.invalid/a" is a web`: modeltest.GLTF(`"images": [{"uri": "http://example.invalid/a"}], "textures": [{"source": 0}], "materials": [{"normalTexture": {"index": 0}}]`),
	} {
		if _, err := source.Cook(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzCook(f *testing.F) {
	f.Add(painted("wood", "[1, 1, 1, 1]").Data)
	f.Add(rigged().Data)
	f.Add(furnished(`{"prefab": "a"}`).Data)
	for _, name := range []string{"mirrored", "sparse_without_view", "bad_weights"} {
		f.Add(modeltest.File(f, testenv.Repo("testdata", "models", name+".gltf")).Data)
	}
	f.Fuzz(cooksOrExplains)
}

// A fuzzer seldom keeps JSON whole, so this puts odd values at every place in it.
func TestOddValuesAnywhere(t *testing.T) {
	skinned := modeltest.File(t, testenv.Repo("testdata", "models", "bad_weights.gltf"))
	sparse := modeltest.File(t, testenv.Repo("testdata", "models", "sparse_without_view.gltf"))
	for _, source := range []modeltest.Source{painted("wood", "[1, 1, 1, 1]"), skinned, sparse, furnished(`{"prefab": "a"}`)} {
		var document any
		if err := json.Unmarshal(source.Data, &document); err != nil {
			t.Fatal(err)
		}
		var visit func(value any, set func(any))
		visit = func(value any, set func(any)) {
			for _, odd := range []any{nil, -1, 0, 1, 2, 1e12, 3e38, "\x00", []any{}, map[string]any{}} {
				set(odd)
				data, _ := json.Marshal(document)
				cooksOrExplains(t, data)
			}
			set(value)
			switch v := value.(type) {
			case []any:
				for i := range v {
					visit(v[i], func(x any) { v[i] = x })
				}
			case map[string]any:
				for key := range v {
					visit(v[key], func(x any) { v[key] = x })
				}
			}
		}
		visit(document, func(x any) { document = x })
	}
}

func cooksOrExplains(t *testing.T, data []byte) {
	r, err := modeltest.Source{Data: data}.Cook()
	if _, explained := errors.AsType[*cook.Problem](err); explained || errors.Is(err, fs.ErrNotExist) {
		return
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, data)
	}
	read(t, cooked.ReadPrefab, r.Prefab)
	for _, mesh := range r.Meshes {
		read(t, cooked.ReadMesh, mesh)
	}
}

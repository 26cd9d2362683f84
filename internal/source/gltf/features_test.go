package gltf

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/testenv"
)

func load(t testing.TB, data []byte) *File {
	t.Helper()
	f, err := Parse(inMemory(data))
	if err == nil {
		err = f.Load(func(i int) *io.SectionReader {
			t.Fatalf("buffer %d was asked for", i)
			return nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestMatrixColumnsArePadded(t *testing.T) {
	for accessor, data := range map[string]any{
		`"MAT2", "componentType": 5121`: []uint8{1, 2, 0, 0, 3, 4, 0, 0},
		`"MAT3", "componentType": 5121`: []uint8{1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0},
		`"MAT3", "componentType": 5122`: []int16{1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0},
		`"MAT3", "componentType": 5126`: []float32{1, 2, 3, 4, 5, 6, 7, 8, 9},
	} {
		got, err := load(t, file(`"accessors": [{"bufferView": 0, "count": 2, "type": `+accessor+`}]`, data, data)).Floats(0)
		if err != nil {
			t.Fatal(err)
		}
		one := []float32{1, 2, 3, 4, 5, 6, 7, 8, 9}[:map[string]int{"MAT2": 4, "MAT3": 9}[accessor[1:5]]]
		same(t, got, slices.Repeat(one, 2))
	}
}

// rigged has a point with two sets of joints, in a skin of two. The first set has
// a joint out of range with no weight, and the second gives joint a weight.
func rigged(joint uint8) []byte {
	return file(`"accessors": [
		{"componentType": 5126, "type": "VEC3", "count": 1},
		{"bufferView": 0, "componentType": 5121, "type": "VEC4", "count": 1},
		{"bufferView": 0, "byteOffset": 4, "componentType": 5121, "type": "VEC4", "count": 1, "normalized": true},
		{"bufferView": 0, "byteOffset": 8, "componentType": 5121, "type": "VEC4", "count": 1},
		{"bufferView": 0, "byteOffset": 4, "componentType": 5121, "type": "SCALAR", "count": 1},
		{"componentType": 5121, "type": "VEC3", "count": 1, "sparse": {"count": 1,
			"indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 0, "byteOffset": 1}}}],
		"meshes": [{"extras": {"targetNames": ["Smile"]}, "weights": [0.5], "primitives": [{"mode": 0,
			"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2, "JOINTS_10": 3, "WEIGHTS_10": 2, "JOINTS_2": 1, "_B": 4, "_A": 5},
			"targets": [{"POSITION": 5, "NORMAL": 5, "_B": 4}, {"POSITION": 0}]}]}],
		"skins": [{"joints": [0, 1]}], "nodes": [{"mesh": 0, "skin": 0, "weights": [1, 2, 3]}, {"skin": 0}]`,
		[]uint8{0, 1, 255, 0, 51, 204, 0, 0, 1, joint, 0, 0})
}

func TestSkinsMorphsAndCustomAttributes(t *testing.T) {
	f, weights := load(t, rigged(1)), []float32{0.2, 0.8, 0, 0}
	b := Attribute{Semantic: Custom, Set: 1, CustomName: "_B", Components: 1, Values: []float32{51}}
	want := &Geometry{
		Indices: []uint32{0},
		Attributes: []Attribute{
			{Semantic: Position, Values: []float32{0, 0, 0}},
			{Semantic: Joints, Values: []float32{0, 1, 0, 0}},
			{Semantic: Joints, Set: 10, Values: []float32{1, 1, 0, 0}},
			{Semantic: Weights, Values: weights},
			{Semantic: Weights, Set: 10, Values: weights},
			{Semantic: Custom, CustomName: "_A", Components: 3, Values: []float32{1, 255, 0}},
			b,
		},
		Targets: [][]Attribute{{{Semantic: Position, Values: []float32{1, 255, 0}}, b}, {}},
	}
	same(t, first(t, rigged(1)), want)
	same(t, f.UnreadAttributes(&f.Meshes[0].Primitives[0]), []string{"JOINTS_2"})
	same(t, f.Meshes[0].TargetNames(), []string{"Smile", ""})
	same(t, [][]float32{f.Meshes[0].Weights, f.Nodes[0].Weights}, [][]float32{{0.5, 0}, {1, 2}})

	builder := &Builder{}
	builder.Meshes = []Mesh{{Primitives: []Primitive{builder.AddGeometry(want)}}}
	glb, err := builder.GLB()
	if err != nil {
		t.Fatal(err)
	}
	same(t, first(t, glb), want)
}

func TestChannelsThatMoveNothingLoseTheirNode(t *testing.T) {
	f := load(t, animated(`{"sampler": 0, "target": {"node": 0, "path": "scale"}}, {"sampler": 0, "target": {"node": 0, "path": "weights"}},
		{"sampler": 0, "target": {"node": 0, "path": "pointer"}}`, ""))
	var moves []bool
	for _, c := range f.Animations[0].Channels {
		moves = append(moves, c.Target.Node != nil)
	}
	same(t, moves, []bool{true, false, false})
}

func animated(channels, interpolation string) []byte {
	return file(fmt.Sprintf(`"nodes": [{}], "accessors": [`+floats3+`, {"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 3}],
		"animations": [{"name": "Walk", "samplers": [{"input": 1, "output": 0, "interpolation": %q}], "channels": [%s]}]`, interpolation, channels), corners)
}

func TestInstances(t *testing.T) {
	got, err := load(t, file(triangle+`, "nodes": [{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0, "_ID": 0}}}}]`, corners)).Instances(0)
	if err != nil || len(got) != 3 {
		t.Fatal(got, err)
	}
	same(t, got[2], Instance{Translation: [3]float32{0, 1, 0}, Rotation: [4]float32{0, 0, 0, 1}, Scale: [3]float32{1, 1, 1}})
}

func TestExtensionsThatLoseNothing(t *testing.T) {
	f := load(t, file(triangle+`, "extensionsRequired": ["EXT_texture_webp"],
		"extensionsUsed": ["KHR_draco_mesh_compression", "KHR_texture_basisu", "EXT_texture_webp", "ACME_fur", "ACME_sound", "KHR_materials_variants"],
		"images": [{"uri": "a.png"}, {"uri": "a.ktx2"}, {"uri": "a.webp"}], "materials": [{"extensions": {"ACME_fur": {}}}],
		"textures": [{"source": 0, "extensions": {"KHR_texture_basisu": {"source": 1}}}, {"extensions": {"EXT_texture_webp": {"source": 2}}}]`, corners))
	same(t, []Int{*f.Textures[0].Source, *f.Textures[1].Source}, []Int{0, 2})
	same(t, f.UnreadExtensions(), []string{"ACME_sound", "KHR_materials_variants"})
}

func TestExportersFaultsWithOneMeaning(t *testing.T) {
	f := load(t, file(triangle+`, "images": [{}], "samplers": [{"minFilter": -1}], "textures": [{"sampler": -1}], "skins": [{"joints": []}],
		"animations": [{"channels": [], "samplers": []}], "materials": [{"emissiveFactor": [], "extensions": {}}],
		"nodes": [{"mesh": 0, "skin": 0, "matrix": [], "children": [], "weights": [1]}]`, corners))
	same(t, f.Nodes[0], Node{Mesh: new(Int(0)), Children: []Int{}})
	same(t, f.Textures[0], Texture{})
	same(t, f.Samplers[0], Sampler{})
}

func TestASmallFileCannotDecodeToGigabytes(t *testing.T) {
	f := load(t, file(`"accessors": [{"componentType": 5126, "type": "MAT4", "count": 1e6}]`))
	for range 3 {
		if _, err := f.Floats(0); err != nil && strings.Contains(err.Error(), "accessor 0: the file decodes to 48000000 numbers") {
			return
		}
	}
	t.Error("there is no limit")
}

// A fuzzer seldom finds the one number that matters in a file, so this tries each.
func TestOddNumbersInEveryPlace(t *testing.T) {
	number := regexp.MustCompile(`\b\d+\b`)
	for _, data := range [][]byte{rigged(1), packed(3), animated(`{"sampler": 0, "target": {"node": 0, "path": "scale"}}`, "STEP")} {
		for _, at := range number.FindAllIndex(data, -1) {
			for _, odd := range []string{"-1", "0", "1", "3", "5", "5126", "65536", "2.8e14", "null", "[]"} {
				mutant := slices.Concat(data[:at[0]], []byte(odd), data[at[1]:])
				_, err := readAll(mutant)
				if _, ours := errors.AsType[*cook.Problem](err); err != nil && !ours {
					t.Fatalf("%v, from %s", err, mutant)
				}
			}
		}
	}
}

func TestALargeInterleavedAccessor(t *testing.T) {
	const count = 3 * windowSize / 8
	data, indices, want := []float32{-1, -1}, []uint32{}, []float32{}
	for i := range uint32(count) {
		v := float32(i)
		data, indices, want = append(data, v, 1, -v, 9, 9), append(indices, count-1-i), append(want, v, 1, -v)
	}
	data = data[:len(data)-2]
	g := first(t, file(fmt.Sprintf(`"bufferViews": [{"buffer": 0, "byteOffset": 4, "byteLength": %d, "byteStride": 20}, {"buffer": 0, "byteOffset": %d, "byteLength": %d}],
		"accessors": [{"bufferView": 0, "byteOffset": 4, "componentType": 5126, "type": "VEC3", "count": %[4]d},
			{"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": %[4]d}],
		"meshes": [{"primitives": [{"indices": 1, "attributes": {"POSITION": 0}}]}]`, 4*len(data)-4, 4*len(data), 4*count, count), data, indices))
	if !slices.Equal(g.Values(Position, 0), want) || !slices.Equal(g.Indices, indices) {
		t.Error("it was misread")
	}
}

// gltfpack's fallback buffer holds what its compressed views decode to.
func TestMeshoptViewsMatchTheirFallback(t *testing.T) {
	dir := t.TempDir()
	source := testenv.Corpus(t, "gltf", "khronos", "Fox", "glTF", "Fox.gltf")
	if out, err := exec.Command(testenv.Program(t, "gltfpack"), "-cf", "-i", source, "-o", filepath.Join(dir, "packed.glb")).CombinedOutput(); err != nil {
		t.Fatalf("gltfpack: %v: %s", err, out)
	}
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	f, fallback, compared := load(t, read("packed.glb")), read("packed.fallback.bin"), 0
	for i, v := range f.BufferViews {
		got, err := f.view(Int(i))
		if err != nil {
			t.Fatal(err)
		}
		// The codec for triangles may rotate their corners.
		if from := v.compressed(); from != nil && from.Mode != "TRIANGLES" {
			same(t, got, fallback[v.ByteOffset:][:v.ByteLength])
			compared++
		}
	}
	if compared < 4 {
		t.Errorf("only %d views were compressed", compared)
	}
}

func BenchmarkAMillionTriangles(b *testing.B) {
	const vertices = 500_000
	g := &Geometry{Mode: Triangles}
	for i := range uint32(3_000_000) {
		g.Indices = append(g.Indices, (i/6+i%3*700)%vertices)
	}
	for _, s := range []Semantic{Position, Normal, TexCoord} {
		g.Put(s, 0, make([]float32, s.Width()*vertices))
	}
	builder := &Builder{}
	builder.Meshes = []Mesh{{Primitives: []Primitive{builder.AddGeometry(g)}}}
	glb, err := builder.GLB()
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := readAll(glb); err != nil {
			b.Fatal(err)
		}
	}
}

func TestAnyVendorsMaterialExtensionMayBeRequired(t *testing.T) {
	f := load(t, file(triangle+`, "extensionsRequired": ["ACME_materials_fur"], "extensionsUsed": ["ACME_materials_fur", "FB_ngon_encoding"],
		"materials": [{"extensions": {"ACME_materials_fur": {"length": 2}}}]`, corners))
	same(t, f.Materials[0].Extended, []Extension{{Name: "ACME_materials_fur", Params: []Param{{Name: "length", Values: []float32{2}}}}})
	same(t, len(f.UnreadExtensions()), 0)
}

func TestTargetsThatShareZerosAreReadOnce(t *testing.T) {
	// Reading them for each target would pass the limit on what a file decodes to.
	g := first(t, file(`"accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 9000}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [`+
		strings.Repeat(`{"POSITION": 0},`, maxTargets-1)+`{}]}]}]`, make([]float32, 3*9000)))
	same(t, len(g.Targets), maxTargets)
	same(t, len(slices.Concat(g.Targets...)), 0)
}

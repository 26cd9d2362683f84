package gltf

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/testenv"
)

// file returns a glTF whose one buffer, and view 0, hold the parts end to end.
// The properties may replace "bufferViews".
func file(properties string, parts ...any) []byte {
	var data []byte
	for _, part := range parts {
		data, _ = binary.Append(data, binary.LittleEndian, part)
	}
	return fmt.Appendf(nil, `{"asset": {"version": "2.0"}, "buffers": [{"byteLength": %[1]d, "uri": "data:;base64,%[2]s"}],
		"bufferViews": [{"buffer": 0, "byteLength": %[1]d}], %[3]s}`, len(data), base64.StdEncoding.EncodeToString(data), properties)
}

// readAll decodes every primitive and image, with external buffers empty.
func readAll(data []byte) (all []*Geometry, err error) {
	f, err := Parse(inMemory(data))
	if err != nil {
		return nil, err
	}
	if err := f.Load(func(int) *io.SectionReader { return inMemory(nil) }); err != nil {
		return nil, err
	}
	f.Roots()
	for i, image := range f.Images {
		if image.External() {
			_, err = Spellings("image", image.URI)
		} else {
			f.PeekImage(i)
			_, err = f.ImageBytes(i)
		}
		if err != nil {
			return nil, err
		}
	}
	for i := range f.Nodes {
		if _, err := f.Instances(i); err != nil {
			return nil, err
		}
	}
	for _, a := range f.Animations {
		for _, s := range a.Samplers {
			if _, err := f.Floats(s.Output); err != nil {
				return nil, err
			}
		}
	}
	for i, m := range f.Meshes {
		m.TargetNames()
		for j := range m.Primitives {
			g, err := f.Geometry(i, j)
			if err != nil {
				return nil, err
			}
			all = append(all, g)
		}
	}
	return all, nil
}

func first(t *testing.T, data []byte) *Geometry {
	t.Helper()
	all, err := readAll(data)
	if err != nil {
		t.Fatal(err)
	}
	return all[0]
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

const (
	points   = `"meshes": [{"primitives": [{"mode": 0, "attributes": {"POSITION": 0}}]}]`
	floats3  = `{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}`
	triangle = `"accessors": [` + floats3 + `], "meshes": [{"name": "Leaf", "primitives": [{"attributes": {"POSITION": 0}}]}]`
)

var corners = []float32{0, 0, 0, 1, 0, 0, 0, 1, 0}

func TestAccessorLayouts(t *testing.T) {
	for name, c := range map[string]struct {
		accessor, views string
		data            []any
		want            []float32
	}{
		"int8":    {`"bufferView": 0, "count": 1, "componentType": 5120`, "", []any{[]int8{-128, 0, 127}}, []float32{-128, 0, 127}},
		"snorm8":  {`"bufferView": 0, "count": 1, "componentType": 5120, "normalized": true`, "", []any{[]int8{-128, -127, 127}}, []float32{-1, -1, 1}},
		"unorm8":  {`"bufferView": 0, "count": 1, "componentType": 5121, "normalized": true`, "", []any{[]uint8{0, 51, 255}}, []float32{0, 0.2, 1}},
		"snorm16": {`"bufferView": 0, "count": 1, "componentType": 5122, "normalized": true`, "", []any{[]int16{-32768, 0, 32767}}, []float32{-1, 0, 1}},
		"unorm16": {`"bufferView": 0, "count": 1, "componentType": 5123, "normalized": true`, "", []any{[]uint16{0, 13107, 65535}}, []float32{0, 0.2, 1}},
		"uint16":  {`"bufferView": 0, "count": 1.0, "componentType": 5.123e3`, "", []any{[]uint16{1, 2, 65535}}, []float32{1, 2, 65535}},
		"no view": {`"count": 2, "componentType": 5126`, "", nil, make([]float32, 6)},
		"stride, and a view that ends with the last element": {
			`"bufferView": 0, "byteOffset": 1, "count": 2, "componentType": 5121`,
			`"bufferViews": [{"buffer": 0, "byteOffset": 2, "byteLength": 8, "byteStride": 4}],`,
			[]any{[]uint8{9, 9, 9, 1, 2, 3, 9, 4, 5, 6}}, []float32{1, 2, 3, 4, 5, 6},
		},
		"sparse over a stride": {
			`"bufferView": 0, "count": 2, "componentType": 5121, "sparse": {"count": 1,
				"indices": {"bufferView": 1, "byteOffset": 8, "componentType": 5123}, "values": {"bufferView": 1, "byteOffset": 10}}`,
			`"bufferViews": [{"buffer": 0, "byteLength": 8, "byteStride": 4}, {"buffer": 0, "byteLength": 13}],`,
			[]any{[]uint8{1, 2, 3, 0, 4, 5, 6, 0}, uint16(1), []uint8{7, 8, 9}}, []float32{1, 2, 3, 7, 8, 9},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := first(t, file(c.views+points+`, "accessors": [{"type": "VEC3", `+c.accessor+`}]`, c.data...))
			same(t, g.Values(Position, 0), c.want)
		})
	}
}

func TestModesBecomeLists(t *testing.T) {
	for mode, want := range []Geometry{
		{Mode: Points, Indices: []uint32{0, 1, 2, 3, 4}},
		{Mode: Lines, Indices: []uint32{0, 1, 2, 3}, Dropped: 1},
		{Mode: Lines, Indices: []uint32{0, 1, 1, 2, 2, 3, 3, 4, 4, 0}},
		{Mode: Lines, Indices: []uint32{0, 1, 1, 2, 2, 3, 3, 4}},
		{Mode: Triangles, Indices: []uint32{0, 1, 2}, Dropped: 2},
		{Mode: Triangles, Indices: []uint32{0, 1, 2, 1, 3, 2, 2, 3, 4}},
		{Mode: Triangles, Indices: []uint32{1, 2, 0, 2, 3, 0, 3, 4, 0}},
	} {
		g := first(t, file(fmt.Sprintf(`"accessors": [{"componentType": 5126, "type": "VEC3", "count": 5}],
			"meshes": [{"primitives": [{"mode": %d, "attributes": {"POSITION": 0}}]}]`, mode)))
		g.Attributes = nil
		same(t, *g, want)
	}
}

func TestPrimitivesTakeOnlyTheirVertices(t *testing.T) {
	all, err := readAll(file(`"accessors": [`+floats3+`,
		{"bufferView": 0, "byteOffset": 36, "componentType": 5121, "type": "SCALAR", "count": 2},
		{"bufferView": 0, "byteOffset": 38, "componentType": 5121, "type": "SCALAR", "count": 1}],
		"meshes": [{"primitives": [
			{"mode": 1, "indices": 1, "attributes": {"POSITION": 0, "COLOR_1": 0, "ID": 2}},
			{"mode": 0, "indices": 2, "attributes": {"POSITION": 0}},
			{"attributes": {}}]}]`, corners, []uint8{2, 0, 1}))
	if err != nil {
		t.Fatal(err)
	}
	same(t, all, []*Geometry{
		{Mode: Lines, Indices: []uint32{1, 0}, Attributes: []Attribute{
			{Semantic: Position, Set: 0, Values: []float32{0, 0, 0, 0, 1, 0}},
			{Semantic: Color, Set: 1, Values: []float32{0, 0, 0, 1, 0, 1, 0, 1}},
		}},
		{Mode: Points, Indices: []uint32{0}, Attributes: []Attribute{{Semantic: Position, Set: 0, Values: []float32{1, 0, 0}}}},
		nil,
	})
}

func sampleGLB(t testing.TB) []byte {
	b := &Builder{}
	b.Meshes = []Mesh{{Primitives: []Primitive{b.AddGeometry(&Geometry{
		Mode: Triangles, Indices: []uint32{0, 1, 2}, Attributes: []Attribute{{Semantic: Position, Values: corners}},
	})}}}
	b.AddPNG("odd", []byte("12345"))
	data, err := b.GLB()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestHoweverItWasSaved(t *testing.T) {
	plain := file(triangle, corners)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(plain)
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{
		"UTF-8 mark":      append([]byte("\xEF\xBB\xBF"), plain...),
		"UTF-16":          utf16,
		"padded with NUL": append(file(triangle, corners), 0, 0),
		"wrapped base64":  []byte(strings.Replace(string(plain), "base64,AAAA", `base64,AA\r\n%41A`, 1)),
		"GLB":             sampleGLB(t),
		"GLB and more":    append(sampleGLB(t), "trailing bytes"...),
	} {
		t.Run(name, func(t *testing.T) { same(t, first(t, data).Values(Position, 0), corners) })
	}
}

func TestEveryCutOfAGLBIsRefused(t *testing.T) {
	data := sampleGLB(t)
	for size := 4; size < len(data); size++ {
		if _, err := readAll(data[:size]); err == nil || !strings.Contains(err.Error(), "is cut short") {
			t.Fatalf("%d of %d bytes: %v", size, len(data), err)
		}
	}
}

func packed(count int) []byte {
	return file(fmt.Sprintf(triangle+`, "bufferViews": [{"buffer": 1, "byteLength": 36, "extensions": {"KHR_meshopt_compression":
		{"buffer": 0, "byteLength": 36, "byteStride": 12, "mode": "ATTRIBUTES", "count": %d}}}]`, count), corners)
}

var faults = map[string][]byte{
	"the file is neither glTF nor GLB":                           []byte("\x89PNG"),
	"the file is JSON but not glTF":                              []byte(`{"name": "x"}`),
	"the file is cut short: its JSON does not end":               []byte(`{"asset": {`),
	`the file is glTF version "1.0"`:                             []byte(`{"nodes": {}, "asset": {"version": "1.0"}}`),
	`the file is glTF version "1"`:                               []byte("glTF\x01\x00\x00\x00\x0c\x00\x00\x00"),
	"line 2, column 7: bad JSON":                                 []byte("{\n \"a\": NaN}"),
	"nodes.mesh: found 0.5 where glTF has a whole number":        file(`"nodes": [{"mesh": 0.5}]`),
	"extension KHR_draco_mesh_compression, which abuild cannot":  file(`"extensionsRequired": ["KHR_texture_transform", "KHR_draco_mesh_compression"]`),
	`extension "ACME_x", which`:                                  file(`"extensionsRequired": ["ACME_x"]`),
	`node 0 "Root": refers to mesh -1, and the file has 0`:       file(`"nodes": [{"name": "Root", "mesh": -1}]`),
	"node 0: is its own ancestor, in the cycle 0 > 1 > 2 > 0":    file(`"nodes": [{"children": [1]}, {"children": [2]}, {"children": [0]}]`),
	"node 0: is its own ancestor, in the cycle 0 > 0":            file(`"nodes": [{"children": [0]}]`),
	"node 1: is a child of node 0 and again of node 2":           file(`"nodes": [{"children": [1]}, {"children": [2]}, {"children": [1]}]`),
	"node 0: rotation has 3 numbers, not 4":                      file(`"nodes": [{"rotation": [0, 0, 0]}]`),
	"scene 0: refers to node 4":                                  file(`"scenes": [{"nodes": [4]}]`),
	"material 0: refers to texture 1":                            file(`"materials": [{"extensions": {"KHR_materials_sheen": {"sheenColorTexture": {"index": 1}}}}]`),
	"material 0: normalTexture reads UV set 8":                   file(`"textures": [{}], "materials": [{"normalTexture": {"index": 0, "texCoord": 8}}]`),
	"sampler 0: wrapS cannot be 7":                               file(`"samplers": [{"wrapS": 7}]`),
	"image 0: its data URI is damaged":                           file(`"images": [{"uri": "data:image/png;base64,!!"}]`),
	"accessor 0: 3 elements at byte 0 lie outside buffer view 0": file(triangle, corners[:8]),
	"buffer view 0: 40 bytes at 0 lie outside buffer 0":          file(`"bufferViews": [{"buffer": 0, "byteLength": 40}]`, corners),
	`buffer 0: "a.bin" is cut short: it has 0 bytes and needs 4`: file(`"buffers": [{"uri": "a.bin", "byteLength": 4}]`),
	"buffer 0: claims 1099511627776 bytes":                       file(`"buffers": [{"byteLength": 1099511627776}]`),
	"accessor 0: claims 2000000 elements with no buffer view":    file(points + `, "accessors": [{"componentType": 5126, "type": "VEC3", "count": 2e6}]`),
	"mesh 0: has 4000000000 indices or more":                     file(points + `, "accessors": [{"componentType": 5126, "type": "VEC3", "count": 4e9}]`),
	"mesh 0, primitive 0: POSITION is of type VEC2, not VEC3":    file(points + `, "accessors": [{"componentType": 5126, "type": "VEC2", "count": 1}]`),

	`mesh 0 "Leaf", primitive 0: the position of vertex 1 has a NaN`: file(triangle, corners[:4], float32(math.NaN()), corners[5:]),
	"mesh 0, primitive 0: index 2 is 3, which is out of range": file(`"meshes": [{"primitives": [{"indices": 1, "attributes": {"POSITION": 0}}]}],
		"accessors": [`+floats3+`, {"bufferView": 0, "byteOffset": 36, "componentType": 5123, "type": "SCALAR", "count": 3}]`, corners, []uint16{0, 1, 3}),
	"mesh 0, primitive 0: NORMAL has 2 elements, and POSITION has 3": file(`"meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}}]}],
		"accessors": [`+floats3+`, {"componentType": 5126, "type": "VEC3", "count": 2}]`, corners),
	"mesh 0, primitive 0: vertex 0 follows joint 2, which is out of range": rigged(2),
	`animation 0 "Walk", sampler 0: interpolation cannot be "SMOOTH"`:      animated("", "SMOOTH"),
	`animation 0 "Walk", channel 0: refers to sampler 1`:                   animated(`{"sampler": 1}`, ""),
	`animation 0 "Walk", channel 0: refers to node 1`:                      animated(`{"target": {"node": 1}}`, ""),
	"channel 0: its rotation values are of type VEC3":                      animated(`{"target": {"node": 0, "path": "rotation"}}`, ""),
	"channel 0: has 3 values for 3 keys, and needs 3 for each":             animated(`{"target": {"node": 0, "path": "scale"}}`, "CUBICSPLINE"),
	"node 0: refers to camera 0":                                           file(`"nodes": [{"camera": 0}]`),
	"node 0: refers to light 0":                                            file(`"nodes": [{"extensions": {"KHR_lights_punctual": {"light": 0}}}]`),
	"camera 0: is neither perspective nor orthographic":                    file(`"cameras": [{"type": "perspective"}]`),
	"node 0: refers to accessor 9":                                         file(triangle+`, "nodes": [{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 9}}}}]`, corners),
	"POSITION of morph target 0 has 2 elements": file(`"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 1}]}]}],
		"accessors": [`+floats3+`, {"componentType": 5126, "type": "VEC3", "count": 2}]`, corners),
	"is written with the extension KHR_draco": file(`"accessors": [{"componentType": 5126, "type": "VEC3", "count": 3}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "extensions": {"KHR_draco_mesh_compression": {"bufferView": 0}}}]}]`),
	"buffer view 0: its meshopt stream cannot be read: 36 bytes cannot hold 100000000 elements": packed(1e8),
	"buffer view 0: its meshopt stream cannot be read: it starts with":                          packed(3),
	"image 0: has neither a URI nor a buffer view":                                              file(`"images": [{}], "textures": [{"source": 0}]`),
	"accessor 0: sparse index 5 is out of range": file(points+`, "accessors": [{"componentType": 5121, "type": "VEC3", "count": 2,
		"sparse": {"count": 1, "indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 0}}}]`, []uint8{5, 0, 0}),
}

func TestErrorsNameThePlaceAndAFix(t *testing.T) {
	for want, data := range faults {
		_, err := readAll(data)
		if e, ok := errors.AsType[*cook.Problem](err); !ok || !strings.Contains(e.Error(), want) || e.Fix == "" {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestSpellings(t *testing.T) {
	for uri, want := range map[string][]string{
		"Normal%20Map.png":  {"Normal Map.png", "Normal%20Map.png"},
		"Normal Map.png":    {"Normal Map.png"},
		`textures\wall.png`: {"textures/wall.png"},
		"a%5Cb%2":           {"a/b%2", "a%5Cb%2"},
		"zoom 10%.bin":      {"zoom 10%.bin"},
		"100%ff.png":        {"100%ff.png"},
		"a:b+c#d?.png":      {"a:b+c#d?.png"},
		"%C3%A9":            {"\u00e9", "e\u0301", "%C3%A9"},
	} {
		got, err := Spellings("image 0", uri)
		if err != nil {
			t.Error(err)
		}
		same(t, got, want)
	}
	for uri, want := range map[string]string{
		"https://example.invalid/a.png": "web address",
		`C:\art\a.png`:                  "absolute path",
		"file:///art/a.png":             "absolute path",
		"//art/a.png":                   "absolute path",
		"%2Fart/a.png":                  "absolute path",
		"a\x00":                         "cannot name a file",
	} {
		if _, err := Spellings("image 0", uri); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", uri, err, want)
		}
	}
}

func TestRoots(t *testing.T) {
	const nodes = `"nodes": [{"children": [1]}, {"children": [2]}, {}, {}]`
	for scenes, want := range map[string][]int{
		``:                                      {0, 3},
		`, "scenes": [{"nodes": [2, 3, 0, 3]}]`: {3, 0},
		`, "scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [3]}]`: {3},
	} {
		f, err := Parse(inMemory(file(nodes + scenes)))
		if err != nil {
			t.Fatal(err)
		}
		same(t, f.Roots(), want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sampleGLB(f))
	for _, data := range faults {
		f.Add(data)
	}
	paths, _ := filepath.Glob(testenv.Repo("testdata", "models", "*.gltf"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		all, err := readAll(data)
		if _, ours := errors.AsType[*cook.Problem](err); err != nil && !ours {
			t.Fatalf("an error with no place or fix: %v", err)
		}
		for _, g := range all {
			if g == nil {
				continue
			}
			for _, index := range g.Indices {
				if int(index) >= g.Vertices() {
					t.Fatalf("index %d of %d vertices", index, g.Vertices())
				}
			}
		}
	})
}

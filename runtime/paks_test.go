package runtime_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/audio"
	"github.com/abuild/abuild/internal/cook/mesh"
	"github.com/abuild/abuild/internal/cook/model"
	"github.com/abuild/abuild/internal/cook/texture"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

type item struct {
	pak.Entry
	payload []byte
}

func newItem(name, kind string, payload []byte, eager ...string) item {
	it := item{pak.Entry{Name: name, Type: kind}, payload}
	for _, name := range eager {
		it.References = append(it.References, pak.Reference{Name: name})
	}
	return it
}

func raw(name string, eager ...string) item { return newItem(name, "raw", []byte(name), eager...) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writePak(t *testing.T, name string, o pak.Options, compression pak.Compression, items ...item) string {
	t.Helper()
	var entries []pak.Entry
	var payloads [][]byte
	for _, it := range items {
		it.Compression = compression
		entries, payloads = append(entries, it.Entry), append(payloads, it.payload)
	}
	var b bytes.Buffer
	check(t, pak.Write(&b, o, entries, payloads))
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, b.Bytes(), 0o666))
	return path
}

func littleEndian(values ...any) (b []byte) {
	for _, v := range values {
		b, _ = binary.Append(b, binary.LittleEndian, v)
	}
	return b
}

func wallPNG(t *testing.T) []byte {
	m := image.NewNRGBA(image.Rect(0, 0, 16, 8))
	for i := range 16 * 8 {
		m.SetNRGBA(i%16, i/16, color.NRGBA{uint8(i % 16 * 16), uint8(i / 16 * 32), 7, 255})
	}
	var b bytes.Buffer
	check(t, png.Encode(&b, m))
	return b.Bytes()
}

func quadGLTF() []byte {
	buffer := littleEndian([]float32{0, 0, 0, 2, 0, 0, 0, 3, 0, 2, 3, 0.5}, []float32{0, 0, 1, 0, 0, 1, 1, 1}, []uint16{0, 1, 2, 2, 1, 3})
	return fmt.Appendf(nil, `{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Wall", "mesh": 0}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],
		"materials": [{"pbrMetallicRoughness": {"roughnessFactor": 0.25, "baseColorTexture": {"index": 0}}}],
		"textures": [{"source": 0}], "images": [{"uri": "wall.png"}],
		"accessors": [
			{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [2, 3, 0.5]},
			{"bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": "VEC2"},
			{"bufferView": 0, "byteOffset": 80, "componentType": 5123, "count": 6, "type": "SCALAR"}],
		"bufferViews": [{"buffer": 0, "byteLength": 92}],
		"buffers": [{"byteLength": 92, "uri": "data:application/octet-stream;base64,%s"}]}`, base64.StdEncoding.EncodeToString(buffer))
}

func beepWAV() []byte {
	return littleEndian([]byte("RIFF"), uint32(42), []byte("WAVEfmt "), uint32(16), []uint16{1, 1}, []uint32{8000, 16000},
		[]uint16{2, 16}, []byte("data"), uint32(6), []int16{100, 200, -300})
}

// world is what testdata/scenarios.c expects, made by the real cookers. The
// texture is first.
func world(t *testing.T, endian string) []item {
	run := func(c *cook.Cooker, options string, outputs int, input []byte) [][]byte {
		out, _, err := c.Run([]byte(options), cook.Platform{TextureFamily: "bc", MaxTextureSize: 4096, Endian: endian}, 1, outputs, input)
		check(t, err)
		return out
	}
	wall := newItem("wall.png", "texture", run(texture.Cooker, `{"format": "rgba8"}`, 1, wallPNG(t))[0])
	wall.GUID = pak.GUID{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	ping := raw("ping", "pong")
	ping.References = append(ping.References, pak.Reference{Name: "far", Mode: pak.Lazy}, pak.Reference{Name: "next level", Mode: pak.External})
	parts := run(model.Cooker, "{}", 3, quadGLTF())
	return []item{
		wall,
		newItem("quad.gltf", "prefab", parts[0], "quad.gltf#mesh"),
		newItem("quad.gltf#paint", "material", parts[1], "wall.png"),
		newItem("quad.gltf#mesh", "mesh", run(mesh.Cooker, "{}", 1, parts[2])[0], "quad.gltf#paint"),
		newItem("beep.wav", "audio", run(audio.Cooker, "{}", 1, beepWAV())[0]),
		newItem("empty", "raw", nil),
		newItem("studio", "mesh", []byte("a studio's own mesh")),
		ping, raw("pong", "ping"), raw("far"), raw("needs a base", "ping", "in the base"),
	}
}

var withBase = pak.Options{Bases: []string{"core.pak"}}

// pakFor is writePak in a machine's byte order.
func pakFor(t *testing.T, m *ctest.Machine, name string, o pak.Options, compression pak.Compression, items ...item) string {
	t.Helper()
	o.BigEndian = m.BigEndian
	return writePak(t, name, o, compression, items...)
}

// marshalFor lays an asset out for a machine.
func marshalFor(t *testing.T, m *ctest.Machine, a cooked.Asset) []byte {
	t.Helper()
	order := cooked.Little
	if m.BigEndian {
		order = cooked.Big
	}
	data, err := cooked.Marshal(a, order)
	check(t, err)
	return data
}

func eachCompression(t *testing.T, m *ctest.Machine, test func(*testing.T, pak.Compression)) {
	for _, name := range append([]string{"none"}, m.Compressions()...) {
		t.Run(name, func(t *testing.T) {
			compression, err := pak.ParseCompression(name)
			check(t, err)
			if compression != pak.None {
				m.NeedCompression(t)
			}
			test(t, compression)
		})
	}
}

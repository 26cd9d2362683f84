//go:build unix

package main

import (
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/export"
	"github.com/abuild/abuild/internal/export/model"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/pak"
)

const everyType = `
-- ASSETS --
[texture(name = f, src = "a.png", format = f, asset_name = f, max_size = 8) for f in ["bc7", "astc6x6", "etc2", "rgba16f"]]
atlas(name = "sheet", srcs = ["a.png"])
audio(name = "adpcm", src = "loop_2_to_5.wav", format = "adpcm", asset_name = "adpcm")
model(name = "hull", src = "uri_escaped.gltf", collider = "convex", quantize = True)
model(name = "walks", src = "two_walks.gltf")
data(name = "axe", src = "axe.json", schema = "items.schema")
level(name = "town", src = "town.level.json", schemas = ["items.schema"])
pak(name = "game", assets = [
    ":bc7", ":astc6x6", ":etc2", ":rgba16f", ":sheet", ":adpcm", ":hull", ":walks", ":axe", ":town", "loop_2_to_5.wav", "bad_weights.gltf",
])
-- items.schema --
asset Item { icon: ref Texture, path: []Point = [{x: 5}], effect: Effect = {say: "hi"}, spare: ?i8 = 3 }
struct Point { x: i16 }
union Effect { heal: u32, say: string }
-- axe.json --
{"icon": "a.png"}
-- town.level.json --
{"cell_size": 10, "entities": [{"prefab": "bad_weights.gltf", "components": {"Item": {}}}]}
`

// An entry's checksum is as easily mended as the index's, so exporters meet any bytes.
func TestNoExportCrashesOnAForgedAsset(t *testing.T) {
	w := newTrial(t, everyType)
	w.picture("a.png", "size_1x1")
	for folder, names := range map[string][]string{
		"sounds": {"loop_2_to_5.wav"}, "models": {"uri_escaped.gltf", "Normal Map.png", "two_walks.gltf", "bad_weights.gltf"},
	} {
		for _, name := range names {
			data, err := os.ReadFile(testenv.Repo("testdata", folder, name))
			w.must(err)
			w.write(name, string(data))
		}
	}
	w.build("//:game")
	t.Setenv("PATH", "") // What ffmpeg makes of any bytes is its own affair.

	path := w.path("abuild-out/linux/game.pak")
	paks := export.Open(path, nil, nil)
	defer paks.Close()
	r, err := pak.Open(path)
	w.must(err)
	defer r.Close()
	entries, err := r.Entries()
	w.must(err)
	assets, references := map[string]*model.Asset{}, map[string][]pak.Reference{}
	for _, e := range entries {
		assets[e.Name], _, err = paks.Load(t.Context(), e.Name)
		w.must(err)
		references[e.Name] = e.References
	}
	shader, err := cooked.Marshal(&cooked.Shader{Language: cooked.ShaderLanguageMetal, Stages: []cooked.ShaderStage{
		{Stage: cooked.ShaderStageMaskVertex, Spirv: cooked.BulkOf([]uint32{1}), Text: cooked.BulkOf([]byte("x\x00"))},
	}}, cooked.Little)
	w.must(err)
	assets["shader"] = &model.Asset{Name: "shader", Type: "shader", Data: shader}

	exported := map[string]bool{}
	encode := func(a *model.Asset, withJSON bool) {
		for _, f := range export.Formats {
			if slices.Contains(f.Types, a.Type) || f.Types == nil && withJSON {
				_, err := paks.Encode(a, references[a.Name], export.Request{Format: f})
				exported[a.Type] = exported[a.Type] || err == nil && f.Types != nil
			}
		}
	}
	for turn, name := range slices.Sorted(maps.Keys(assets)) {
		a := assets[name]
		var users []*model.Asset
		for user, refs := range references {
			if slices.ContainsFunc(refs, func(r pak.Reference) bool { return r.Name == name }) {
				users = append(users, assets[user])
			}
		}
		encode(a, true)
		for at := 0; at+4 <= min(len(a.Data), 2048); at += 4 {
			word := a.Data[at:][:4]
			sound := binary.LittleEndian.Uint32(word)
			values := []uint32{0, 1, sound + 1, sound - 1, sound ^ 0x100, sound ^ 0x10000, sound ^ 0x1000000, 0x7fff, 0x7fffffff, 0xfffffffe, 0xffffffff}
			bounded(t, func() string { return fmt.Sprintf("%s with % x at %d", name, word, at) }, func() {
				for i := (turn + at/4) % everyNth(5); i < len(values); i += everyNth(5) {
					binary.LittleEndian.PutUint32(word, values[i])
					encode(a, true)
					for _, user := range users {
						encode(user, a.Type == "schema")
					}
				}
			})
			binary.LittleEndian.PutUint32(word, sound)
		}
	}
	for _, f := range export.Formats {
		for _, kind := range f.Types {
			if !exported[kind] {
				t.Errorf("no %s was exported", kind)
			}
		}
	}
}

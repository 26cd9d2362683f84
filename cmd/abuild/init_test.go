//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/abuild/abuild/internal/adopt"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/pak"
)

// bareFolder is a trial that is no workspace yet. Each of the pictures is a flat normal map.
func bareFolder(t *testing.T, archive string, pictures ...string) *trial {
	w := newTrial(t, archive)
	if !strings.Contains(archive, "-- abuild.toml --") {
		w.must(os.Remove(w.path("abuild.toml")))
	}
	var flat strings.Builder
	w.must(png.Encode(&flat, &image.NRGBA{Pix: slices.Repeat([]byte{128, 128, 255, 255}, 16), Stride: 16, Rect: image.Rect(0, 0, 4, 4)}))
	for _, name := range pictures {
		w.write(name, flat.String())
	}
	return w
}

// triangleUsing returns a glTF with a colour map and a normal map.
func triangleUsing(color, normal string) string {
	return fmt.Sprintf(`{"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
"meshes": [{"name": "m", "primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
"materials": [{"name": "m", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "normalTexture": {"index": 1}}],
"textures": [{"source": 0}, {"source": 1}], "images": [{"uri": %q}, {"uri": %q}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0,0,0], "max": [1,1,0]},
  {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"}],
"bufferViews": [{"buffer": 0, "byteLength": 36, "byteStride": 12}],
"buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]}`, color, normal)
}

const (
	silentWAV   = "RIFF\x28\x00\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x44\xac\x00\x00\x88\x58\x01\x00\x02\x00\x10\x00data\x04\x00\x00\x00\x00\x00\x00\x00"
	pointerText = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"
)

func (w *trial) initialize(flags ...string) (plan adopt.Plan) {
	w.Helper()
	w.must(json.Unmarshal([]byte(w.build(append([]string{"init"}, flags...)...).stdout.String()), &plan))
	return plan
}

// adopted runs init, requires formatted files and a build with no warning, and returns
// the plan and the names in the pak that are no model's parts.
func (w *trial) adopted() (plan adopt.Plan, names []string) {
	w.Helper()
	plan = w.initialize()
	w.build("fmt", "--check", plan.Changes[0].Path)
	if said := w.build("//...").stderr.String(); strings.Contains(said, "warning") {
		w.Errorf("the first build said:\n%s", said)
	}
	r, err := pak.Open(w.path(trialOut + "game.pak"))
	w.must(err)
	defer r.Close()
	entries, err := r.Entries()
	w.must(err)
	isPart := regexp.MustCompile(`#(mesh|material|image|skeleton|clip)/`)
	for _, e := range entries {
		if !isPart.MatchString(e.Name) {
			names = append(names, e.Name)
		}
	}
	slices.Sort(names)
	if again := w.initialize(); !again.Existing || len(again.Changes) > 0 {
		w.Errorf("a second init gave %+v", again)
	}
	return plan, names
}

func (w *trial) wantList(what string, got []string, want string) {
	w.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(strings.Fields(want))), slices.Sorted(slices.Values(got))); diff != "" {
		w.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func unplacedOf(plan adopt.Plan) (list []string) {
	for _, u := range plan.Unplaced {
		list = append(list, u.Path+"="+string(u.Reason))
	}
	return list
}

// wantCooked compares each texture in the pak with one that a target cooks as told.
func (w *trial) wantCooked(attributes map[string]string) {
	w.Helper()
	other, targets := w.fork(), ""
	other.cache = w.cache
	for name, attrs := range attributes {
		targets += fmt.Sprintf("texture(name = %q, src = %q, %s)\n", "t_"+name, name, attrs)
	}
	_ = os.Remove(other.path("ASSETS"))
	other.write("ASSETS.star", targets+`pak(name = "game", assets = [":*"])`)
	other.build("//:game")
	for name, attrs := range attributes {
		if w.packed(name) != other.packed(name) {
			w.Errorf("%s is not cooked with %s", name, attrs)
		}
	}
}

func (w *trial) packed(name string) string {
	w.Helper()
	r, err := pak.Open(w.path(trialOut + "game.pak"))
	w.must(err)
	defer r.Close()
	e, err := r.Find(pak.IDOf(name))
	w.must(err)
	var data strings.Builder
	w.must(r.Copy(w.Context(), &data, e))
	return data.String()
}

func TestInitGuessesUsagesAndYieldsToModels(t *testing.T) {
	t.Parallel()
	const normal, data, ui = `usage = "normal"`, `usage = "data"`, `usage = "ui"`
	want := map[string]string{
		"rock_normal.png": normal, "deep/WallNormal.PNG": normal, "wall_n.png": normal, "rock_orm.png": data, "rock_arm_2k.png": data,
		"moss_nor_dx_1k.png": normal + ", flip_green = True", "moss_nor_gl_1k.png": normal, "bark_normal@2x.png": normal, "bark_orm-Copy.png": data,
		"UI/icon_normal.png": ui, "button_normal.png": ui, "button_hover.png": "",
		"robot_arm.png": "", "abnormal.png": "", "walk_n.png": "", "walk_e.png": "", "walk_w.png": "",
		"m/painted_normal.png": "", "m/bumps.png": normal,
	}
	w := bareFolder(t, "", append(slices.Collect(maps.Keys(want)), "m/both_orm.png")...)
	w.write("m/a.gltf", triangleUsing("painted_normal.png", "bumps.png"))
	w.write("m/b.gltf", triangleUsing("both_orm.png", "both_orm.png"))
	_, names := w.adopted()
	w.wantList("the pak", names, strings.Join(slices.Collect(maps.Keys(want)), " ")+" m/a.gltf m/b.gltf m/both_orm.png m/both_orm.png#normal")
	w.wantCooked(want)
}

func TestInitInAUnityProject(t *testing.T) {
	t.Parallel()
	w := bareFolder(t, `
-- ProjectSettings/ProjectVersion.txt --
-- Packages/manifest.json --
-- Library/cache.json --
-- notes.txt --
-- Assets/Player.cs --
-- Assets/Data/items.json --
-- Assets/a.png.meta --
guid: 0123456789abcdef0123456789abcdef
TextureImporter:
  mipmaps:
    sRGBTexture: 0
  bumpmap:
    flipGreenChannel: 1
  textureType: 1
-- Assets/copy.png.meta --
guid: 0123456789abcdef0123456789abcdef
-- Assets/b_normal.png.meta --
TextureImporter:
  textureType: 8
-- Assets/c.png.meta --
TextureImporter:
  mipmaps:
    sRGBTexture: 0
  textureType: 0
`, strings.Fields("Assets/a.png Assets/copy.png Assets/b_normal.png Assets/c.png Assets/Editor/e.png Assets/Old~/o.png Temp/t.png")...)
	plan, names := w.adopted()
	w.wantList("the pak", names, "Assets/a.png Assets/b_normal.png Assets/c.png Assets/Data/items.json")
	w.wantList("unplaced", unplacedOf(plan), `Assets/Player.cs=no_importer Assets/copy.png=collision Assets/Editor/=not_source
		Assets/Old~/=not_source Library/=not_source Packages/=not_source ProjectSettings/=not_source Temp/=not_source`)
	if plan.Project != "unity" || plan.Changes[0].Path != "ASSETS.star" {
		t.Errorf("got %+v", plan)
	}
	w.wantCooked(map[string]string{
		"Assets/a.png": `usage = "normal", flip_green = True`, "Assets/b_normal.png": `usage = "ui"`, "Assets/c.png": `usage = "data"`,
	})
}

func TestInitInAGodotProject(t *testing.T) {
	t.Parallel()
	const flat = "[params]\r\ncompress/mode=0\r\ncompress/normal_map=0\r\nmipmaps/generate=false\r\n"
	w := bareFolder(t, `
-- project.godot --
-- export_presets.cfg --
-- game.cfg --
-- main.tscn --
-- main.gd --
-- main.gd.uid --
-- drafts/.gdignore --
-- assets/wall.png.import --
compress/mode=2
compress/normal_map=1
-- assets/hum.wav.import --
edit/loop_mode=2
`, strings.Fields("assets/wall.png assets/hero.png assets/new_normal.png drafts/d.png .godot/imported/i.png")...)
	w.write("assets/hero.png.import", flat)
	w.write("assets/new_normal.png.import", flat)
	w.write("assets/hum.wav", silentWAV)
	plan, names := w.adopted()
	w.wantList("the pak", names, "assets/wall.png assets/hero.png assets/new_normal.png assets/hum.wav game.cfg main.gd")
	w.wantList("unplaced", unplacedOf(plan), "main.tscn=no_importer drafts/=not_source")
	if !slices.Contains(plan.Guesses, adopt.Guess{Path: "assets/hum.wav", Attribute: "loop", Value: true, From: "import"}) {
		t.Errorf("the guesses are %+v", plan.Guesses)
	}
	w.wantCooked(map[string]string{"assets/wall.png": `usage = "normal"`, "assets/hero.png": `usage = "ui"`, "assets/new_normal.png": `usage = "normal"`})
}

func TestInitLeavesOutWhatWouldFailTheBuild(t *testing.T) {
	t.Parallel()
	w := bareFolder(t, `
-- abuild.local.toml --
[tools]
blender = "no-such-blender"
-- scene.blend --
BLENDER-v304
-- junk.png --
junk
-- empty.wav --
-- level.xyz --
-- own/ASSETS --
-- other/abuild.toml --
-- obj/tri.obj --
v 0 0 0
v 1 0 0
v 0 1 0
f 1 2 3
-- obj/tri.mtl --
-- ok.png.meta --
guid: 0123456789abcdef0123456789abcdef
-- twin.png.meta --
guid: 01234567-89AB-CDEF-0123-456789ABCDEF
-- gltf/cut.glb --
glTF
`, strings.Fields("ok.png twin.png own/o.png other/o.png gltf/n.png")...)
	w.write("pointer.png", pointerText)
	w.write("ok.psd", w.read("ok.png"))
	w.write("gltf/tri.gltf", triangleUsing("../ok.png", "n.png"))
	w.write("obj/cut.obj", w.read("obj/tri.obj"))
	w.write("needs_pointer.gltf", triangleUsing("pointer.png", "ok.png"))
	w.write("needs_missing.gltf", triangleUsing("gone.png", "ok.png"))
	w.link("loop", ".")
	w.link("dead.png", "nowhere")
	unplaced := `scene.blend=no_program junk.png=broken empty.wav=broken level.xyz=no_importer other/=not_source obj/tri.obj=other_format
		ok.psd=other_format gltf/cut.glb=broken pointer.png=lfs_pointer needs_pointer.gltf=lfs_pointer needs_missing.gltf=broken
		loop/=not_source dead.png=broken twin.png=collision`
	if _, err := os.Stat(w.path("OK.png")); err != nil { // The disk tells cases apart.
		w.write("OK.png", w.read("ok.png"))
		unplaced += " OK.png=collision"
	}
	plan, names := w.adopted()
	w.wantList("the pak", names, "ok.png gltf/n.png gltf/tri.gltf obj/cut.obj")
	w.wantList("unplaced", unplacedOf(plan), unplaced)
}

func TestInitKeepsNamesAsText(t *testing.T) {
	t.Parallel()
	var pictures, want []string
	odd := []string{`a"b`, `a\b`, "a\n)\nfail(1)#", "[x]", "x", "{a,b}", "a", "a*", "?", ":c", "guid:1", "$(x)", "日本", " s", "\u202e", "}]"}
	for _, name := range odd {
		pictures = append(pictures, "good/"+name+".png", "good/"+name+"_normal.png")
	}
	w := bareFolder(t, "", pictures...)
	for i, name := range odd {
		w.write(name+"/t.txt", "")
		want = append(want, name+"/t.txt")
		// Half are broken, beside sound files that a careless pattern would match.
		if w.write("mixed/"+name+".png", "junk"); i%2 == 0 {
			w.write("mixed/"+name+".png", w.read(pictures[0]))
			want = append(want, "mixed/"+name+".png")
		}
	}
	want = append(want, pictures...)
	slices.Sort(want)
	if _, names := w.adopted(); !slices.Equal(names, want) {
		t.Errorf("the pak (-want +got):\n%s", cmp.Diff(want, names))
	}
}

func TestInitInAnEmptyFolder(t *testing.T) {
	t.Parallel()
	w := bareFolder(t, "")
	if plan := w.initialize("--dry-run"); len(plan.Changes) != 4 {
		t.Errorf("a dry run plans %+v", plan.Changes)
	}
	if entries, _ := os.ReadDir(w.path("")); len(entries) > 0 {
		t.Errorf("a dry run wrote %v", entries)
	}
	w.adopted()
	w.write("new/jump.wav", silentWAV)
	w.build("//...")
	w.packed("new/jump.wav")
	w.fails("-C", "new", "init").says("already inside the workspace")
	w.fails("init", "nowhere").says("nowhere: no such folder")
}

func TestInitAdoptsTheCorpusGames(t *testing.T) {
	t.Parallel()
	for game, count := range map[string]int{"dodge-the-creeps": 15, "kaykit-adventurers": 40, "kenney-3d-platformer": 31} {
		t.Run(game, func(t *testing.T) {
			// Small textures are quick, and are packed under the same names.
			w := bareFolder(t, "-- abuild.local.toml --\ndefault_config = \"small\"\n[config.small]\nmax_texture_size = 16\n")
			source := os.DirFS(testenv.Corpus(t, "game", game))
			w.must(os.CopyFS(w.path(""), source))
			w.must(os.MkdirAll(w.path("abuild-out"), 0o755))
			w.link("abuild-out/linux", "linux-small")
			_, names := w.adopted()
			for _, name := range names {
				if _, err := fs.Stat(source, name); err != nil || filepath.Ext(name) == ".fbx" {
					t.Errorf("%s is a needless copy", name)
				}
			}
			if len(names) != count {
				t.Errorf("the pak has %d files, want %d: %q", len(names), count, names)
			}
		})
	}
}

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook/model/modeltest"
	"github.com/abuild/abuild/internal/source/gltf"
	"github.com/abuild/abuild/internal/testenv"
)

// modelDir is a workspace whose one pak, //:all, globs its models and PNG files.
type modelDir struct {
	*testing.T
	dir, cache string
}

const modelPak = "abuild-out/windows/all.pak"

func newModelDir(t *testing.T) modelDir {
	d := modelDir{t, t.TempDir(), t.TempDir()}
	d.write("abuild.toml", nil)
	d.write("ASSETS", []byte(`pak(name = "all", assets = glob(["**/*.glb", "**/*.gltf", "**/*.png"], allow_empty = True))`))
	return d
}

func (d modelDir) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d modelDir) write(name string, data []byte) {
	d.Helper()
	d.must(os.WriteFile(filepath.Join(d.dir, name), data, 0o666))
}

// run runs abuild in the workspace, and returns what it printed on each stream.
func (d modelDir) run(args ...string) ([]byte, string) {
	d.Helper()
	cmd := exec.Command("abuild", args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr, cmd.Env = d.dir, &stderr, append(os.Environ(), "ABUILD_CACHE_DIR="+d.cache)
	stdout, err := cmd.Output()
	if err != nil {
		d.Fatalf("abuild %q: %v\n%s%s", args, err, stdout, &stderr)
	}
	return stdout, stderr.String()
}

// build returns how many actions of each kind ran, and the messages.
func (d modelDir) build(platforms string) (map[string]int, string) {
	d.Helper()
	stdout, stderr := d.run("//:all", "--json", "--platform="+platforms)
	var result struct{ Ran []struct{ Kind string } }
	d.must(json.Unmarshal(stdout, &result))
	kinds := map[string]int{}
	for _, action := range result.Ran {
		kinds[action.Kind]++
	}
	return kinds, string(stdout) + stderr
}

// offsets returns where each entry lies in the pak, by name.
func (d modelDir) offsets() map[string]int64 {
	d.Helper()
	stdout, _ := d.run("pak", "ls", "--json", modelPak)
	var list struct {
		Entries []struct {
			Name   string
			Offset int64
		}
	}
	d.must(json.Unmarshal(stdout, &list))
	offsets := map[string]int64{}
	for _, e := range list.Entries {
		offsets[e.Name] = e.Offset
	}
	return offsets
}

func TestGamesBuildFromAGlob(t *testing.T) {
	for game, sample := range map[string]string{
		"dodge-the-creeps":     "",
		"kaykit-adventurers":   "Characters/gltf/Knight.glb",
		"kenney-3d-platformer": "models/character.glb",
	} {
		t.Run(game, func(t *testing.T) {
			source := os.DirFS(testenv.Corpus(t, "game", game))
			d := newModelDir(t)
			d.must(os.CopyFS(d.dir, source))
			if ran, _ := d.build("android,windows"); ran["Texture"] == 0 || (ran["Mesh"] == 0) != (sample == "") {
				t.Errorf("the first build ran %v", ran)
			}
			d.run("pak", "verify", "abuild-out/android/all.pak")
			d.run("pak", "verify", modelPak)
			if ran, _ := d.build("android,windows"); len(ran) > 0 {
				t.Errorf("the second build ran %v", ran)
			}
			if sample == "" {
				return
			}
			d.run("export", modelPak, sample, "-o", "exported.glb")
			if got, want := assimpFaces(t, filepath.Join(d.dir, "exported.glb")), assimpFaces(t, filepath.Join(d.dir, sample)); got != want {
				t.Errorf("assimp finds %v triangles, and in the source %v", got, want)
			}
		})
	}
}

// glb returns a model with a textured triangle for each size.
func (d modelDir) glb(picture []byte, sizes ...float32) []byte {
	d.Helper()
	b := &gltf.Builder{}
	b.Textures = []gltf.Texture{{Source: new(b.AddPNG("Skin", picture))}}
	b.Materials = []gltf.Material{{EmissiveTexture: &gltf.TextureInfo{}}}
	for i, size := range sizes {
		g := &gltf.Geometry{Mode: gltf.Triangles, Indices: []uint32{0, 1, 2}}
		g.Put(gltf.Position, 0, []float32{0, 0, 0, size, 0, 0, 0, size, 0})
		g.Put(gltf.TexCoord, 0, []float32{0, 1, 1, 1, 0, 0})
		p := b.AddGeometry(g)
		p.Material = new(gltf.Int(0))
		b.Meshes = append(b.Meshes, gltf.Mesh{Primitives: []gltf.Primitive{p}})
		b.Nodes = append(b.Nodes, gltf.Node{Mesh: new(gltf.Int(i))})
	}
	data, err := b.GLB()
	d.must(err)
	return data
}

func checkerPNG(t *testing.T) []byte {
	return modeltest.File(t, testenv.Repo("testdata", "images", "checker.png")).Data
}

func TestAnImageInTwoGLBsIsCookedAndStoredOnce(t *testing.T) {
	d := newModelDir(t)
	d.write("a.glb", d.glb(checkerPNG(t), 1))
	d.write("b.glb", d.glb(checkerPNG(t), 2))
	d.write("loose.png", checkerPNG(t))
	if ran, _ := d.build("windows"); ran["Texture"] != 1 || ran["Mesh"] != 2 {
		t.Errorf("ran %v", ran)
	}
	if at := d.offsets(); at["loose.png"] == 0 || at["a.glb#image/Skin"] != at["loose.png"] || at["b.glb#image/Skin"] != at["loose.png"] {
		t.Errorf("the entries lie at %v", at)
	}
}

func TestEditingOneOfManyMeshesCooksThatOne(t *testing.T) {
	d := newModelDir(t)
	sizes := make([]float32, 1100) // more than a process may usually have files open
	for i := range sizes {
		sizes[i] = float32(1 + i)
	}
	d.write("town.glb", d.glb(checkerPNG(t), sizes...))
	d.build("windows")
	sizes[7] = 0.5
	d.write("town.glb", d.glb(checkerPNG(t), sizes...))
	if ran, _ := d.build("windows"); ran["Mesh"] != 1 || ran["Model"] != 1 || ran["Texture"] != 0 {
		t.Errorf("ran %v", ran)
	}
}

func TestAModelTakesARotatedJPEGAsStored(t *testing.T) {
	d := newModelDir(t)
	var plain bytes.Buffer
	d.must(jpeg.Encode(&plain, image.NewGray(image.Rect(0, 0, 8, 4)), nil))
	const quarterTurn = "\xFF\xD8\xFF\xE1\x00\x22Exif\x00\x00MM\x00\x2A\x00\x00\x00\x08" +
		"\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	rotated := append([]byte(quarterTurn), plain.Bytes()[2:]...)
	d.write("photo.jpg", rotated)
	d.write("inside.glb", d.glb(rotated, 1))
	d.write("beside.gltf", modeltest.GLTF(`"images": [{"name": "Skin", "uri": "photo.jpg"}], "textures": [{"source": 0}],
		"materials": [{"emissiveTexture": {"index": 0}}]`).Data)
	if _, messages := d.build("windows"); !strings.Contains(messages, "EXIF") {
		t.Errorf("no warning in:\n%s", messages)
	}
	for _, model := range []string{"inside.glb", "beside.gltf"} {
		out := filepath.Join(t.TempDir(), "skin.png")
		d.run("export", modelPak, fmt.Sprint(model, "#image/Skin"), "-o", out)
		config, err := png.DecodeConfig(bytes.NewReader(modeltest.File(t, out).Data))
		if d.must(err); config.Width != 8 || config.Height != 4 {
			t.Errorf("%s has it at %d×%d", model, config.Width, config.Height)
		}
	}
}

func TestDefaultsGiveAnEmbeddedImageItsCutoff(t *testing.T) {
	d := newModelDir(t)
	leaves := modeltest.File(t, testenv.Repo("testdata", "images", "leaves.png")).Data
	for _, name := range []string{"whole.glb", "part.glb", "plain.glb"} {
		d.write(name, d.glb(leaves, 1))
	}
	d.write("loose.png", leaves)
	d.write("ASSETS", []byte(`
defaults(texture, match = ["loose.png", "whole.glb", "part.glb#image/Skin", "plain.glb#image/Other"], alpha_cutoff = 0.5)
pak(name = "all", assets = glob(["*.glb", "*.png"]))`))
	d.build("windows")
	at := d.offsets()
	for model, cutOut := range map[string]bool{"whole.glb": true, "part.glb": true, "plain.glb": false} {
		if offset := at[model+"#image/Skin"]; offset == 0 || (offset == at["loose.png"]) != cutOut {
			t.Errorf("%s: want cut out to be %v; the entries lie at %v", model, cutOut, at)
		}
	}
}

package main

import (
	"bytes"
	"encoding/json"
	"github.com/google/go-cmp/cmp"
	"github.com/abuild/abuild/internal/testenv"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const forestPak = "abuild-out/android/levels/forest.pak"

// exampleSources returns the files of examples/ by path, without what a build
// or a person's own settings have left there.
func exampleSources(t *testing.T) map[string][]byte {
	t.Helper()
	root, sources := os.DirFS(testenv.Repo("examples")), map[string][]byte{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && name == "abuild-out":
			err = fs.SkipDir
		case entry.Type().IsRegular() && name != "abuild.local.toml":
			sources[name], err = fs.ReadFile(root, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return sources
}

// exampleCopy is examples/ in a folder of its own, with an empty cache.
type exampleCopy struct {
	dir string
	env []string
}

func copyExamples(t *testing.T, folder string, env ...string) exampleCopy {
	t.Helper()
	w := exampleCopy{filepath.Join(t.TempDir(), folder), append(env, "ABUILD_CACHE_DIR="+t.TempDir())}
	for name, data := range exampleSources(t) {
		w.write(t, name, data)
	}
	return w
}

func (w exampleCopy) write(t *testing.T, name string, data []byte) {
	t.Helper()
	path := filepath.Join(w.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
}

func (w exampleCopy) read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(w.dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func (w exampleCopy) command(args ...string) *exec.Cmd {
	cmd := exec.Command("abuild", args...)
	cmd.Dir, cmd.Env = w.dir, append(os.Environ(), w.env...)
	return cmd
}

// run decodes what a successful command prints.
func (w exampleCopy) run(t *testing.T, into any, args ...string) {
	t.Helper()
	var stderr bytes.Buffer
	cmd := w.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, into)
	}
	if err != nil {
		t.Fatalf("abuild %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
}

// build builds the forest with no warning, and returns the sorted kinds of the
// actions that ran.
func (w exampleCopy) build(t *testing.T, flags ...string) (kinds []string) {
	t.Helper()
	var result struct {
		OK       bool
		Ran      []struct{ Kind string }
		Warnings []any
	}
	w.run(t, &result, append([]string{"//levels:forest", "--json"}, flags...)...)
	if !result.OK || len(result.Warnings) > 0 {
		t.Fatalf("the build gave %+v, want success with no warning", result)
	}
	for _, action := range result.Ran {
		kinds = append(kinds, action.Kind)
	}
	slices.Sort(kinds)
	return kinds
}

func TestExamplesAreSmall(t *testing.T) {
	total := 0
	for _, data := range exampleSources(t) {
		total += len(data)
	}
	if total >= 10<<20 {
		t.Errorf("examples/ holds %d bytes, want under 10 MiB", total)
	}
}

// The steps share one workspace, since a cold build is most of their cost.
func TestExampleForest(t *testing.T) {
	t.Parallel()
	w := copyExamples(t, "first")
	if ran := w.build(t, "--platform=android"); !slices.Contains(ran, "Texture") {
		t.Fatalf("a cold build ran %v, and cooked no texture", ran)
	}
	clean := w.read(t, forestPak)

	t.Run("the pak holds what the level needs", func(t *testing.T) { checkForestEntries(t, w) })

	t.Run("the level is streamed, with colliders and levels of detail", func(t *testing.T) { checkForestCells(t, w) })

	t.Run("the fox moves", func(t *testing.T) { checkFox(t, w) })

	t.Run("the den adds only its own entities", func(t *testing.T) { checkDen(t, w) })

	t.Run("a release has a budget, French voices and secret DLC", func(t *testing.T) { checkRelease(t, w) })

	t.Run("the studio's rule compiles the dialogue", func(t *testing.T) {
		var lines []map[string]any
		w.run(t, &lines, "pak", "cat", forestPak, "levels/ranger.txt")
		want := map[string]any{"speaker": "Ranger", "text": "Mind the lupins as you go.", "voice": 2.0}
		if len(lines) != 5 || !cmp.Equal(lines[4], want) {
			t.Errorf("got %v, want five lines that end with %v", lines, want)
		}
	})

	t.Run("a second build runs nothing", func(t *testing.T) {
		if ran := w.build(t, "--platform=android"); len(ran) > 0 {
			t.Errorf("ran %v", ran)
		}
	})

	t.Run("ios shares android's textures", func(t *testing.T) {
		if ran := w.build(t, "--platform=ios"); slices.Contains(ran, "Texture") {
			t.Errorf("ran %v", ran)
		}
	})

	t.Run("another folder, one job and no vector code give the same bytes", func(t *testing.T) {
		other := copyExamples(t, "somewhere else/deeper", "ABUILD_SIMD=off")
		other.build(t, "--platform=android", "-j1")
		if !bytes.Equal(other.read(t, forestPak), clean) {
			t.Error("the paks differ")
		}
	})

	t.Run("other programs read it", func(t *testing.T) {
		judged := copyExamples(t, "judged")
		judged.env = w.env // for its cache
		checkOthersReadTheForest(t, judged)
	})

	t.Run("moving the fox changes two cells and the level", func(t *testing.T) { checkMovingTheFox(t, w) })

	t.Run("editing a texture runs its cook and the pak", func(t *testing.T) {
		const fern = "textures/cutout/fern.png"
		original := w.read(t, fern)
		edited, err := os.ReadFile(testenv.Repo("testdata", "images", "leaves.png"))
		if err != nil {
			t.Fatal(err)
		}
		w.write(t, fern, edited)
		if ran, want := w.build(t, "--platform=android"), []string{"Pak", "Texture"}; !slices.Equal(ran, want) {
			t.Errorf("ran %v, want %v", ran, want)
		}
		if bytes.Equal(w.read(t, forestPak), clean) {
			t.Error("the pak did not change")
		}

		w.write(t, fern, original)
		if ran := w.build(t, "--platform=android"); slices.Contains(ran, "Texture") {
			t.Errorf("undoing the edit ran %v", ran)
		}
		if !bytes.Equal(w.read(t, forestPak), clean) {
			t.Error("undoing the edit did not bring back the first pak")
		}
	})
}

func checkForestEntries(t *testing.T, w exampleCopy) {
	type entry struct {
		Name, Type string
		References []string
	}
	var listing struct{ Entries []entry }
	w.run(t, &listing, "pak", "ls", "--json", forestPak)
	byName, counts := map[string]entry{}, map[string]int{}
	for _, e := range listing.Entries {
		byName[e.Name] = e
		counts[e.Type]++
	}
	wantCounts := map[string]int{
		"audio": 9, "clip": 2, "collider": 6, "dialogue": 1, "level": 1, "material": 15, "mesh": 17, "prefab": 39,
		"raw": 1, "scene": 1, "schema": 1, "skeleton": 1, "texture": 20,
	}
	if diff := cmp.Diff(wantCounts, counts); diff != "" {
		t.Errorf("entries of each type (-want +got):\n%s", diff)
	}
	const level, prop = "levels/forest.gltf#", "props/toadstool.glb#"
	for _, want := range []entry{
		{"levels/sky.png", "texture", nil},
		{"ui/compass.png", "texture", nil},
		{"levels/sounds/wind.wav", "audio", nil},
		{"levels/ranger.txt", "dialogue", []string{"levels/voice/hello.wav", "levels/voice/toadstools.wav", "levels/voice/farewell.wav"}},
		{level + "mesh/BirchA", "mesh", []string{level + "material/birch_bark", level + "material/birch"}},
		{level + "material/birch", "material", []string{"textures/cutout/birch.png"}},
		{level + "material/bark", "material", []string{"textures/bark.jpg", "textures/bark_normal.png#normal"}},
		{"props/toadstool.glb", "prefab", []string{prop + "mesh/Toadstool"}},
		{prop + "material/toadstool", "material", []string{prop + "image/toadstool"}},
	} {
		if got := byName[want.Name]; got.Type != want.Type || !slices.Equal(got.References, want.References) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

// shrinkTextures adds the config "quick", for a test of all but the encoders.
func (w exampleCopy) shrinkTextures(t *testing.T) exampleCopy {
	w.write(t, "abuild.local.toml", []byte("[config.quick]\nquality = \"fast\"\ntexture = { max_size = 32 }\n"))
	return w
}

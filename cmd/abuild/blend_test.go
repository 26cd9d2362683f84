package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

// Blender starts slowly, so one workspace serves every check.
func TestBlendFiles(t *testing.T) {
	t.Parallel()
	d := newModelDir(t)
	blender := testenv.Blender(t, "--background", "--factory-startup", "--python-exit-code", "1",
		"--python", testenv.Repo("cmd", "abuild", "testdata", "make_blends.py"))
	blender.Dir = d.dir
	if printed, err := blender.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(d.dir, name))
		d.must(err)
		return data
	}
	d.write("ASSETS", []byte(`pak(name = "all", assets = ["hero.blend", "village.blend"])`))
	if _, messages := d.build("windows"); !strings.Contains(messages, `"warnings": []`) || strings.Contains(messages, "printed") {
		t.Error(messages)
	}
	names := d.offsets()
	for _, name := range []string{
		"hero.blend#clip/Walk", "hero.blend#skeleton/Armature", "hero.blend#image/glow", "textures/skin.png",
		"village.blend#mesh/Door", "village.blend#image/rough", "lib/parts/wood.png",
	} {
		if _, ok := names[name]; !ok {
			t.Errorf("the pak has no %s, but %v", name, names)
		}
	}

	d.run("export", modelPak, "hero.blend", "-o", "hero.glb")
	glb := read("hero.glb")
	testenv.ValidateGLB(t, glb)
	// The file's own script would have made the health 0.
	for _, want := range []string{`"health":42`, `"targetNames":["Smile"]`, `"path":"weights"`, `"type":"perspective"`, `"type":"spot"`} {
		if !bytes.Contains(glb, []byte(want)) {
			t.Errorf("the hero has no %s", want)
		}
	}

	// This runs Blender again, with a cache of its own.
	hero := d.cookAlone(filepath.Join(d.dir, "hero.blend"))
	d.run("export", hero.pak, "hero.blend#mesh/Body", "-o", "again.json")
	d.run("export", modelPak, "hero.blend#mesh/Body", "-o", "first.json")
	if !bytes.Equal(read("first.json"), read("again.json")) {
		t.Error("two runs gave different meshes")
	}
	cubes := func(shift float64) (corners [][3]float64) {
		for _, x := range []float64{-1, 1, 3, 5} {
			corners = append(corners, [][3]float64{{x + shift, 9, -1}, {x + shift, 9, 1}, {x + shift, 11, -1}, {x + shift, 11, 1}}...)
		}
		for i, p := range corners {
			corners[i] = scaledBy(0.01)(p)
		}
		return corners
	}
	wantSamePoints(t, hero.points("", 0), cubes(0), 1e-4)
	wantSamePoints(t, hero.points("Walk", 1), cubes(24), 1e-2)

	for _, edit := range []struct {
		file, from string
		blender    bool
	}{{"textures/skin.png", "checker.png", false}, {"lib/parts/wood.png", "opposed_normals.png", false}, {"lib/parts/rough.png", "checker.png", true}} {
		picture, err := os.ReadFile(testenv.Repo("testdata", "images", edit.from))
		d.must(err)
		before := read(modelPak)
		d.write(edit.file, picture)
		if ran, _ := d.build("windows"); ran["Texture"] != 1 || ran["Mesh"] != 0 || ran["Blend"] > 0 != edit.blender || slices.Equal(before, read(modelPak)) {
			t.Errorf("editing %s ran %v", edit.file, ran)
		}
	}

	// Blender is not told where the files lie.
	for _, move := range [][]string{
		{"hero.blend", "village.blend", "lib", "textures", "art/deep/"}, {"art/deep/village.blend", "art/deep/town.blend"},
		{"art/deep/town.blend", "village.blend"}, {"art/deep/hero.blend", "art/deep/lib", "art/deep/textures", "."},
	} {
		if d.run(append([]string{"mv"}, move...)...); move[len(move)-1] == "village.blend" {
			continue // It is away from its library.
		}
		if ran, _ := d.build("windows"); len(ran) != 1 || ran["Pak"] != 1 {
			t.Errorf("moving %q ran %v", move, ran)
		}
	}

	d.must(os.Remove(filepath.Join(d.dir, "lib/parts/door.blend")))
	d.write("hero.blend", []byte("BLENDER, but no more of it"))
	build := exec.Command("abuild", "//:all", "--keep-going", "--cache-dir", d.cache)
	build.Dir = d.dir
	printed, _ := build.CombinedOutput()
	for _, want := range []string{`village.blend: library "door.blend" needs lib/parts/door.blend, which does not exist`, "hero.blend: Blender "} {
		if !bytes.Contains(printed, []byte(want)) {
			t.Errorf("the build did not say %q:\n%s", want, printed)
		}
	}
}

package main

import (
	"maps"
	"os/exec"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/abuild/abuild/internal/testenv"
)

func TestWindowsFetchesWhatLinuxCooked(t *testing.T) {
	t.Parallel()
	testenv.Wine(t.Context(), t) // It may skip the test, which is best done before compiling.
	exe := testenv.Abuild(t, "GOOS=windows")
	windows := func(args ...string) *exec.Cmd { return testenv.Wine(t.Context(), t, append([]string{exe}, args...)...) }
	rig, err := newLump(6).gltf()
	orFatal(t, err)
	shared := t.TempDir()
	build := func(abuild launcher, cache string) cookedPaks {
		dir := t.TempDir()
		orFatal(t, txtar.Write(&txtar.Archive{Files: []txtar.File{
			{Name: "abuild.toml"},
			{Name: "ASSETS", Data: []byte(`pak(name = "all", assets = ["art/rig.gltf", "art/bumps.png"], compression = "zstd")`)},
			{Name: "art/rig.gltf", Data: rig},
			{Name: "art/bumps.png", Data: noisyPNG(2, 41, 36, false)},
		}}, dir))
		return buildPaks(t, abuild, dir, t.TempDir(), "//:all --platform=android --remote-cache="+cache)
	}
	want := build(launch(testenv.Abuild(t)), shared)
	got := build(windows, "Z:"+shared)
	want.mustEqual(t, got)
	if ran := slices.Sorted(maps.Keys(got.ran)); !want.ran["Texture"] || !want.ran["Mesh"] || len(ran) > 0 {
		t.Errorf("Linux ran %v, and Windows %v\n%s", want.ran, ran, got.stderr)
	}
}

package main

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/abuild/abuild/internal/testenv/ctest"
)

func TestAGameReadsTheExampleComponents(t *testing.T) {
	t.Parallel()
	w := copyExamples(t, "data")
	// The foxes alone, so that the forest need not be cooked.
	w.write(t, "levels/den.level.json", bytes.ReplaceAll(w.read(t, "levels/den.level.json"), []byte(`"prefab": "//props/fox.glb",`), nil))
	w.write(t, "game/ASSETS", []byte(`pak(name = "foxes", assets = ["//levels:den.level.json#cell/0_0"])`))
	build := func(labels ...string) {
		var result struct{ Warnings []any }
		if w.run(t, &result, append(labels, "--platform=linux", "--json")...); len(result.Warnings) > 0 {
			t.Errorf("got the warnings %v", result.Warnings)
		}
	}
	out := filepath.Join(w.dir, "abuild-out", "linux")
	play := func(want string) {
		t.Helper()
		program := ctest.Native.Build(t, "testdata/components.c.in", "-I"+filepath.Join(out, "data"))
		if got := program.Run(t, "levels/den.level.json#cell/0_0", filepath.Join(out, "game", "foxes.pak")); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
	build("//game:foxes", "//data:tables", "//data:game_types")
	play("Vixen: health 30, in place\nVixen: eats Beech nuts\nCub: health 10, in place\nCub: eats nothing\n")

	// A later game reads the same pak.
	later := bytes.Replace(w.read(t, "data/game.schema"), []byte(`"HLTH" version 1 {`), []byte(`"HLTH" version 2 { armor: f64 = 2`), 1)
	w.write(t, "data/game.schema", later)
	if text, err := w.command("lock", "//data:game_types").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	build("//data:game_types")
	play("Vixen: health 30, migrated\nVixen: eats Beech nuts\nCub: health 10, migrated\nCub: eats nothing\n")
}

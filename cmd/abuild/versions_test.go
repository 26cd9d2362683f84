package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv/ctest"
)

// A studio releases four versions of a type, and its game is built with the third.
func TestOlderDataLoadsAndNewerIsRefused(t *testing.T) {
	t.Parallel()
	w := exampleCopy{t.TempDir(), []string{"ABUILD_CACHE_DIR=" + t.TempDir()}}
	game, given := exampleCopy{dir: t.TempDir()}, exampleCopy{dir: "testdata/versions"}
	abuild := func(args ...string) {
		t.Helper()
		if out, err := w.command(args...).CombinedOutput(); err != nil {
			t.Fatalf("abuild %q: %v\n%s", args, err, out)
		}
	}
	w.write(t, "abuild.toml", nil)
	w.write(t, "lore.txt", []byte("Forged long ago."))
	w.write(t, "ASSETS", []byte(`schema(name = "items_schema", src = "items.schema", prefix = "game_")
raw(name = "lore", srcs = ["lore.txt"])
data(name = "item", src = "item.json", schema = ":items_schema")
pak(name = "game", assets = [":item"])
platform(name = "big", base = "linux", endian = "big")
`))
	var paks, bigPaks []string
	for version := 1; version <= 4; version++ {
		w.write(t, "items.schema", given.read(t, fmt.Sprint(version, ".schema")))
		w.write(t, "item.json", given.read(t, fmt.Sprint(version, ".json")))
		abuild("lock", "items.schema")
		abuild("//:game", "//:items_schema", "--platform=linux,//:big")
		game.write(t, fmt.Sprint(version, ".pak"), w.read(t, "abuild-out/linux/game.pak"))
		paks = append(paks, filepath.Join(game.dir, fmt.Sprint(version, ".pak")))
		game.write(t, fmt.Sprint(version, "big.pak"), w.read(t, "abuild-out/big/game.pak"))
		bigPaks = append(bigPaks, filepath.Join(game.dir, fmt.Sprint(version, "big.pak")))
		if version == 3 {
			game.write(t, "abuild.toml", nil)
			for _, name := range []string{"items.schema", "items.schema.lock", "abuild-out/linux/items_schema.h"} {
				game.write(t, filepath.Base(name), w.read(t, name))
			}
		}
	}

	t.Run("in the tool", func(t *testing.T) {
		for i, want := range []string{
			`{"weight":1.5,"title":"Axe","value":200,"cost":2,"rarity":"rare","notes":"none","lore":"//lore.txt","tint":[1,2,3,255],"charges":3}`,
			`{"weight":0.25,"title":"Bow","value":60000,"cost":2,"rarity":"epic","notes":"none","lore":null,"tint":[4,5,6,255],"charges":3}`,
			`{"weight":1.5,"title":"Club","value":70000,"cost":2,"rarity":"common","notes":"new","lore":null,"tint":[0,0,0,255],"charges":9}`,
			"version 4 of Item, newer than version 3",
		} {
			out, err := game.command("export", paks[i], "item.json", "-o", "out.json", "--schema", "items.schema").CombinedOutput()
			got := bytes.NewBuffer(out)
			if err == nil {
				got.Reset()
				err = json.Compact(got, game.read(t, "out.json"))
			}
			if (err != nil) != (i == 3) || !strings.Contains(got.String(), want) {
				t.Errorf("version %d gives %v and\n%s, want\n%s", i+1, err, got, want)
			}
		}
	})

	t.Run("in the runtime", func(t *testing.T) {
		const axe = "copied Axe: weight 1.5, value 200, cost 2, rarity 2, notes none, lore lore.txt, tint 1 2 3 255, charges 3\n"
		const want = axe + `copied Bow: weight 0.25, value 60000, cost 2, rarity 3, notes none, lore none, tint 4 5 6 255, charges 3
in place Club: weight 1.5, value 70000, cost 2, rarity 0, notes new, lore none, tint 0 0 0 255, charges 9
AB_ERROR_VERSION: item.json is an item of version 4, and this runtime reads version 3: update the game
`
		ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
			// The pinned pak stands for one that players have: never make it again.
			paks, want := slices.Concat(paks, []string{"testdata/versions/1.pak"}), want+axe
			if m.BigEndian {
				paks, want = bigPaks, strings.TrimSuffix(want, axe)
			}
			if got := m.Build(t, "testdata/versions/game.c.in", "-I"+game.dir).Run(t, paks...); got != want {
				t.Errorf("the game prints\n%swant\n%s", got, want)
			}
		})
	})
}

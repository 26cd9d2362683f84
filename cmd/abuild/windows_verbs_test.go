//go:build linux

package main

import (
	"os"
	"strings"
	"testing"
)

func TestAnArtistsFirstDayOnWindows(t *testing.T) {
	t.Parallel()
	w := newWineTrial(t, "-- my art/ASSETS --\npak(name='own',assets=['sub\\tree.lua'])\r\n-- my art/sub/tree.lua --\ntree\n")
	w.must(os.Remove(w.path("abuild.toml")))
	w.picture("Assets/rock_normal.png", "checker")
	w.picture("Assets/rock.png", "leaves")
	prints := func(want string, args ...string) {
		t.Helper()
		if b := w.build(args...); !strings.Contains(b.stdout.String(), want) {
			t.Errorf("%q does not print %q:\n%s", args, want, &b.stdout)
		}
	}
	prints(`"ASSETS.star"`, "init")
	w.fails("fmt", "--check")
	w.fails("lint", `my art"`).says("backslash-path")
	w.build("lint", "--fix", `.\my art\ASS*`)
	if got, want := w.read("my art/ASSETS"), "pak(\r\n    name = \"own\",\r\n    assets = [\"sub/tree.lua\"],\r\n)\r\n"; got != want {
		t.Errorf("lint --fix wrote %q", got)
	}
	prints(`"usage"`, "help", "texture", "usage")
	prints("ignores case", "doctor")
	w.build("meta", `Assets\rock.png`)
	pinned := w.read("Assets/rock.png.meta")
	w.fails("mv", `Assets\rock.png`, `Assets\aux.png`).says("the name of a device")
	w.build("mv", `Assets\*.png`, `Assets\stone\`)
	if w.holdsJust("Assets", "stone/rock.png", "stone/rock.png.meta", "stone/rock_normal.png", "stone/rock_normal.png.meta"); w.read("Assets/stone/rock.png.meta") != pinned {
		t.Error("the move changed a .meta file")
	}

	w.build("//...")
	w.isClean(":game", "game.pak")
	const built = `abuild-out\linux\game.pak`
	w.build("pak", "verify", `abuild-out\linux\*.pak`)
	prints("Assets/stone/rock.png", "pak", "ls", built)
	w.build("pak", "extract", built, `.\Assets\stone\rock.png`, "-o", `..\loose`)
	w.holdsJust("../loose/Assets", "stone/rock.png")
	w.build("verify", "//my art:own")
	w.build("report", ":game", "-o", `..\report.html`)
	if !strings.Contains(w.read("../report.html"), "rock_normal.png") {
		t.Error("the report lacks a texture")
	}
	w.build("lock")
	w.build("gc", "--cache-size=1KiB")
	w.build("clean")
	w.build("//my art:own").ran("//my art:own")
}

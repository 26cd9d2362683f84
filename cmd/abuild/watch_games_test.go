//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/reload/reloadtest"
	"github.com/abuild/abuild/pak"
)

const reloadFile = "abuild-out/reload.txt"

// watch starts a watch of :all, and waits for its first result.
func (w *trial) watch() *trialBuild {
	w.Helper()
	b := w.start("watch", ":all")
	b.eventually("there is a result", func() bool { return strings.Contains(b.stdout.String(), `"ok"`) })
	return b
}

// mounted returns what a game has that mounts all.pak now.
func (w *trial) mounted() (has []reloadtest.Held) {
	_, entries := w.openPak()
	for _, e := range entries {
		has = append(has, reloadtest.Held{Entry: e})
	}
	return has
}

// play connects a game, and checks the names that it is sent to catch up.
func (w *trial) play(has []reloadtest.Held, want string) *reloadtest.Game {
	w.Helper()
	hello := reloadtest.ReadFile(w, w.path(reloadFile))
	hello.Platform, hello.Mounts = "linux", []string{"all.pak"}
	g := reloadtest.Connect(w, hello, has...)
	var names []string
	for b := (reloadtest.Batch{}); !b.CaughtUp && g.Refusal == 0; {
		b = g.Next()
		names = append(names, strings.Fields(b.Names())...)
	}
	if slices.Sort(names); strings.Join(names, " ") != want || g.Refusal != 0 {
		w.Fatalf("the game was sent %q, want %q %s", names, want, g.Why)
	}
	return g
}

// save replaces a file in one step, so that no test depends on the watcher's timing.
func (w *trial) save(name, text string) {
	w.write("../saving", text)
	w.must(os.Rename(w.path("../saving"), w.path(name)))
}

func (w *trial) saveSky(from string) {
	w.picture("../saving", from)
	w.must(os.Rename(w.path("../saving"), w.path("sky.png")))
}

func (w *trial) gets(g *reloadtest.Game, want string) reloadtest.Batch {
	w.Helper()
	b := g.Change()
	if b.Names() != want {
		w.Fatalf("the game was sent %q, want %q", b.Names(), want)
	}
	return b
}

// pakComesToHold waits until the pak has an asset just as it was sent.
func (w *trial) pakComesToHold(a reloadtest.Asset) {
	w.Helper()
	w.eventually("the pak holds the new "+a.Name, func() bool {
		r, entries := w.openPak()
		return slices.ContainsFunc(entries, func(e pak.Entry) bool {
			var payload bytes.Buffer
			return e.ID == a.ID && e.GUID == a.GUID && e.Type == a.Type && r.Copy(w.Context(), &payload, e) == nil && bytes.Equal(payload.Bytes(), a.Payload) &&
				slices.EqualFunc(e.References, a.References, func(x, y pak.Reference) bool { return x.ID == y.ID && x.Mode == y.Mode })
		})
	})
}

func TestWatchSendsSavesToAGame(t *testing.T) {
	t.Parallel()
	w := newTrial(t, "-- ASSETS --\n"+`pak(name = "all", assets = glob(["*.png", "*.txt"]), compression = "zstd")`)
	w.picture("sky.png", "checker")
	w.write("a.txt", strings.Repeat("a", 5000))
	b := w.watch()
	old := w.mounted()
	g := w.play(old, "")

	var sky reloadtest.Asset
	b.printsAfter(`"kind": "Texture"`, func() {
		w.saveSky("leaves")
		sky = w.gets(g, "sky.png").Assets[0]
	})
	w.pakComesToHold(sky)

	w.saveSky("cut_short")
	for len(g.Errors) == 0 {
		if got := g.Next(); len(got.Assets)+len(got.Removed) > 0 {
			t.Fatalf("a broken save sent %+v", got)
		}
	}
	if !strings.HasPrefix(g.Errors[0], "sky.png: ") {
		t.Errorf("the errors are %q", g.Errors)
	}
	w.save("a.txt", "edited")
	w.gets(g, "a.txt")
	w.save("b.txt", "new")
	w.gets(g, "b.txt")
	w.play(old, "a.txt b.txt sky.png") // With the last sky that was good.

	w.saveSky("soft_shadow")
	for w.gets(g, "sky.png"); len(g.Errors) > 0; {
		g.Next()
	}
	w.must(os.Remove(w.path("a.txt")))
	if removed := g.Change().Removed; !slices.Equal(removed, []pak.ID{pak.IDOf("a.txt")}) {
		t.Errorf("removed %v", removed)
	}
	w.eventually("the pak is written", func() bool { return w.mounted()[0].Name == "b.txt" })
	b.interrupt()
	w.isClean(":all", "all.pak")
	if token := reloadtest.ReadFile(t, w.path(reloadFile)).Token; strings.Contains(b.stdout.String()+b.stderr.String(), token) {
		t.Error("the token was printed")
	}
}

func TestWatchCatchesUpAfterARestart(t *testing.T) {
	t.Parallel()
	w := newTrial(t, "-- ASSETS --\n"+`pak(name = "all", assets = glob(["*.png"]), compression = "lz4")`)
	w.picture("sky.png", "checker")
	w.picture("still.png", "disc_on_black")
	b := w.watch()
	old, before := w.mounted(), reloadtest.ReadFile(t, w.path(reloadFile))
	b.interrupt()

	w.picture("sky.png", "leaves")
	w.must(os.RemoveAll(w.cache))
	b = w.watch()
	if reloadtest.ReadFile(t, w.path(reloadFile)).Token != before.Token {
		t.Error("the token has changed")
	}
	w.play(old, "sky.png")

	// What the cache loses is made again, though no build needs it.
	for _, path := range w.cached("blobs") {
		w.must(os.Remove(path))
	}
	w.play(nil, "sky.png still.png")
	b.interrupt()
}

// The build that writes the pak stands at a gate, with the workspace in its hands, so
// that only a preview can send anything.
func TestASaveDoesNotWaitForABuild(t *testing.T) {
	t.Parallel()
	w := newTrial(t, `
-- ASSETS --
schema(name = "types", src = "types.schema")
data(name = "item", src = "item.json", schema = ":types")
pak(name = "all", assets = [":item", "sky.png", "note.txt"])
genrule(name = "slow", srcs = ["in"], outs = ["slow.txt"], cmd = "CONNECT; cat $< > $@", GATED)
-- types.schema --
asset Item "ITEM" version 1 { icon: ref Texture }
-- item.json --
{"icon": "sky.png"}
-- note.txt --
-- in --
`)
	w.picture("sky.png", "checker")
	w.picture("other.png", "disc_on_black")
	gate := w.newGate()
	b := w.start("watch", ":all", ":slow", "--jobs=2")
	gate.arrival().Close()
	w.eventually("there is a result", func() bool { return strings.Contains(b.stdout.String(), `"ok": true`) })
	g := w.play(w.mounted(), "")
	w.save("in", "changed")
	running := gate.arrival()

	var sent []reloadtest.Asset
	for _, picture := range []string{"leaves", "soft_shadow"} {
		w.saveSky(picture)
		w.gets(g, "sky.png")
	}
	w.saveSky("cut_short")
	for i := range 2 {
		w.save("note.txt", fmt.Sprint(i))
		sent = w.gets(g, "note.txt").Assets
	}
	w.saveSky("leaves")
	sent = append(sent, w.gets(g, "sky.png").Assets...)
	w.save("item.json", `{"icon": "other.png"}`)
	sent = append(sent, w.gets(g, "item.json other.png").Assets...)

	running.Close()
	gate.open()
	for _, a := range sent {
		w.pakComesToHold(a)
	}
	b.interrupt()
	w.isClean(":all", "all.pak")
}

func TestWhereWatchListens(t *testing.T) {
	t.Parallel()
	w := newTrial(t, "-- ASSETS --\n"+`pak(name = "all", assets = ["a.txt"])`+"\n-- a.txt --\n-- abuild.toml --\nlisten = \"off\"\n")
	b := w.watch()
	if _, err := os.Stat(w.path(reloadFile)); err == nil {
		t.Error("it listens")
	}
	b.printsAfter(`"ok"`, func() { w.save("abuild.toml", `listen = "phone"`) })
	b.eventually("it warns", func() bool {
		return strings.Contains(b.stderr.String(), `abuild.toml:1: listen: "phone" is not an address`)
	})
	b.printsAfter(`"ok"`, func() { w.save("abuild.toml", "") })
	w.play(nil, "a.txt")

	w.fails("watch", ":all", "--listen="+reloadtest.ReadFile(t, w.path(reloadFile)).Address).says("cannot take games at")
	if wrong := w.start("watch", ":all", "--listen=1.2.3").wait(); wrong.status != exitWrongCall {
		t.Errorf("status %d", wrong.status)
	}
	b.interrupt()
}

func TestASaveRunsAnActionOnce(t *testing.T) {
	t.Parallel()
	w := newTrial(t, `
-- ASSETS --
genrule(name = "dice", srcs = ["in"], outs = ["dice.txt"], cmd = "od -N16 /dev/urandom > $@", tools = ["od"], tags = ["no-cache"])
pak(name = "all", assets = [":dice", "sky.png"])
-- in --
`)
	w.picture("sky.png", "checker")
	b := w.start("watch", ":all", "--trace=../trace.json")
	b.eventually("there is a result", func() bool { return strings.Contains(b.stdout.String(), `"ok": true`) })
	g := w.play(w.mounted(), "")
	traces := func(name string) {
		t.Helper()
		var timeline string
		w.eventually("the trace has "+name, func() bool {
			timeline = w.read("../trace.json")
			return strings.HasSuffix(timeline, "]}\n") && strings.Contains(timeline, name)
		})
		if count := strings.Count(timeline, name); count != 1 {
			t.Errorf("%s ran %d times", name, count)
		}
	}
	w.save("in", "changed")
	w.pakComesToHold(w.gets(g, "dice.txt").Assets[0])
	traces(`"Genrule dice.txt"`)

	b.printsAfter(`"failed": 1`, func() { w.saveSky("cut_short") })
	traces(`"Texture sky.png`)
	b.interrupt()
}

func TestWhatIsLostWhileTheWorkspaceIsBrokenComesAfterTheMend(t *testing.T) {
	t.Parallel()
	const assets = `pak(name = "all", assets = ["sky.png"])`
	w := newTrial(t, "-- ASSETS --\n"+assets)
	w.picture("sky.png", "checker")
	b := w.watch()
	w.play(w.mounted(), "").Close()
	b.printsAfter(`"ok": false`, func() { w.save("ASSETS", "(") })
	for _, path := range w.cached("blobs") {
		w.must(os.Remove(path))
	}
	g := w.play(nil, "")
	g.Next() // The survey that the loss has set off.
	w.save("ASSETS", assets)
	w.gets(g, "sky.png")
	b.interrupt()
}

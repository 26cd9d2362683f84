//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/abuild/abuild/pak"
)

const copyWorkspace = `
-- ASSETS --
genrule(name = "copy", srcs = ["in.txt"], outs = ["copy.txt"], cmd = "cat $< > $@", tools = ["cat"])
pak(name = "all", assets = [":copy.txt"] + glob(["**/*.png"], allow_empty = True))
-- in.txt --
A
`

func (w *trial) openPak() (*pak.Reader, []pak.Entry) {
	w.Helper()
	r, err := pak.Open(w.path(trialOut + "all.pak"))
	w.must(err)
	w.Cleanup(func() { r.Close() })
	entries, err := r.Entries()
	w.must(err)
	return r, entries
}

// packs requires that all.pak has these PNG files and no others.
func (w *trial) packs(want ...string) {
	w.Helper()
	var got []string
	_, entries := w.openPak()
	for _, e := range entries {
		if strings.Contains(strings.ToLower(e.Name), "png") {
			got = append(got, e.Name)
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		w.Errorf("the pak has %q, want %q", got, want)
	}
}

func TestEditsThatKeepSizeAndMtimeAreSeen(t *testing.T) {
	t.Parallel()
	w := newTrial(t, copyWorkspace)
	then := time.Now().Add(-time.Hour)
	for i := range 20 {
		text := fmt.Sprintf("%02d", i)
		if w.write("in.txt", text); i < 10 {
			w.must(os.Chtimes(w.path("in.txt"), then, then))
		}
		w.build(":copy").gives("copy.txt", text)
	}
}

func TestTouchingCloningAndSwitchingBackRunNothing(t *testing.T) {
	t.Parallel()
	w := newTrial(t, copyWorkspace)
	w.picture("a.png", "checker")
	w.build(":all")
	first := w.read(trialOut + "all.pak")

	later := time.Now().Add(time.Hour)
	w.must(filepath.WalkDir(w.path(""), func(path string, _ fs.DirEntry, _ error) error { return os.Chtimes(path, later, later) }))
	w.build(":all").ran()

	clone := w.fork()
	clone.cache = w.cache
	clone.build(":all").ran().gives("all.pak", first)

	assets := w.read("ASSETS")
	w.write("ASSETS", strings.Replace(assets, "cat $<", "cat $< $<", 1))
	w.must(os.Remove(w.path("a.png")))
	w.picture("b.png", "leaves")
	w.build(":all").ran("//:all", "//:b.png", "//:copy")
	w.write("ASSETS", assets)
	w.must(os.Remove(w.path("b.png")))
	w.picture("a.png", "checker")
	w.build(":all").ran().gives("all.pak", first)
}

func TestAnInputThatChangesWhileItsActionRuns(t *testing.T) {
	// A large input is not copied into the sandbox, so the command sees the change.
	padding := strings.Repeat(" ", 17<<20)
	for name, restore := range map[string]bool{"and is restored": true, "for good": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newTrial(t, `
-- ASSETS --
genrule(name = "slow", srcs = ["in"], outs = ["slow.txt"], cmd = "CONNECT; read x < $<; echo $$x > $@; CONNECT", GATED)
`)
			gate := w.newGate()
			w.write("in", "A\n"+padding)
			b := w.start(":slow")
			beforeReading := gate.arrival()
			w.write("in", "B\n"+padding)
			beforeReading.Close()
			afterReading, want := gate.arrival(), "B\n"
			if restore {
				w.write("in", "A\n"+padding)
				want = "A\n"
			}
			afterReading.Close()
			gate.open()
			b.succeeds().gives("slow.txt", want)

			w.write("in", "A\n"+padding)
			other := w.fork()
			other.cache = w.cache
			other.build(":slow").gives("slow.txt", "A\n")
		})
	}
}

func TestThePakFollowsAGlob(t *testing.T) {
	t.Parallel()
	w := newTrial(t, copyWorkspace)
	w.picture("a.png", "checker")
	w.build(":all").packs("a.png")
	w.picture("new/deep/b.png", "leaves")
	w.build(":all").ran("//:all", "//:new/deep/b.png").packs("a.png", "new/deep/b.png")
	w.must(os.Rename(w.path("a.png"), w.path("new/c.png")))
	w.build(":all").ran("//:all").packs("new/c.png", "new/deep/b.png")
	w.write("new/deep/ASSETS", "")
	w.build(":all").packs("new/c.png")
	w.must(os.Remove(w.path("new/deep/ASSETS")))
	w.must(os.Remove(w.path("new/c.png")))
	w.build(":all").packs("new/deep/b.png")
}

func TestSymbolicLinks(t *testing.T) {
	t.Parallel()
	w := newTrial(t, copyWorkspace+"-- ../one/f --\n1\n-- ../two/f --\n2\n")
	w.link("in.txt", "../one/f")
	w.build(":copy").gives("copy.txt", "1\n")
	w.write("../one/f", "3\n")
	w.build(":copy").gives("copy.txt", "3\n")
	w.link("in.txt", "../two/f")
	w.build(":copy").gives("copy.txt", "2\n")
	w.link("in.txt", "../folder/f")
	w.fails(":copy").says("in.txt", "../folder/f, which does not exist")
	w.link("../folder", "one")
	w.build(":copy").gives("copy.txt", "3\n")
	w.link("../folder", "two")
	w.build(":copy").gives("copy.txt", "2\n")
	w.link("in.txt", "in.txt")
	w.fails(":copy").says("in.txt", "too many levels of symbolic links")
}

func TestReplacingAToolRunsItsActionsAlone(t *testing.T) {
	t.Parallel()
	w := newTrial(t, copyWorkspace)
	w.write("ASSETS", w.read("ASSETS")+`genrule(name = "user", outs = ["user.txt"], cmd = "maker > $@", tools = ["maker"])`)
	w.env = []string{"PATH=" + w.path("../first") + ":" + w.path("../second") + ":" + os.Getenv("PATH")}
	const script = "#!/bin/sh\n[ \"$1\" = --version ] && echo 1.0 || echo "
	w.write("../second/maker", script+"a")
	w.build("//...")
	before, err := os.Stat(w.path("../second/maker"))
	w.must(err)
	w.write("../second/maker", script+"b")
	w.must(os.Chtimes(w.path("../second/maker"), before.ModTime(), before.ModTime()))
	b := w.build("//...").ran("//:user")
	if b.gives("user.txt", "b\n"); len(b.Ran) == 1 && b.Ran[0].Reason != "tool maker changed" {
		t.Errorf("the reason is %q", b.Ran[0].Reason)
	}
	w.write("../first/maker", script+"c")
	w.build("//...").ran("//:user").gives("user.txt", "c\n")
}

func TestEveryFileNameCooks(t *testing.T) {
	t.Parallel()
	w := newTrial(t, `
-- ASSETS --
FILES = glob(["*.png", "*.PNG"])
pak(name = "all", assets = FILES)
genrule(name = "joined", srcs = FILES, outs = ["joined.bin"], cmd = "cat $(SRCS) > $@", tools = ["cat"])
[genrule(name = "g%d" % i, srcs = [f], outs = [f + ".copy"], cmd = "cat $< > $@", tools = ["cat"]) for i, f in enumerate(FILES)]
`)
	names := []string{"a b.png", "a:b.png", "100%.png", "$x.png", "-o.png", "it's.png", "森.png", "SKY.PNG", "e\u0301.png"}
	for _, name := range names {
		w.picture(name, "checker")
	}
	picture := w.read(names[0])
	names[len(names)-1] = "\u00e9.png"
	w.build("//...").packs(names...)
	w.gives("joined.bin", strings.Repeat(picture, len(names)))
	for _, name := range names {
		w.gives(name+".copy", picture)
	}
}

func TestThePakHoldsNothingThatWasNotAskedFor(t *testing.T) {
	t.Parallel()
	w := newTrial(t, `
-- ASSETS --
pak(name = "all", assets = glob(["art/*"]))
texture(name = "secret_boss", src = "secret_boss.png")
-- art/._a.png --
-- art/.DS_Store --
-- art/a.png.meta --
guid: 0123456789abcdef0123456789abcdef
`)
	w.picture("art/a.png", "checker")
	w.picture("secret_boss.png", "leaves")
	w.build("//...").packs("art/a.png")
	if _, entries := w.openPak(); len(entries) != 1 || strings.Contains(w.read(trialOut+"all.pak"), "secret") {
		t.Errorf("the pak has %d entries, or the name of a file that nothing refers to", len(entries))
	}
}

// The saved graph holds several requests, and one is often left behind by an edit.
func TestAnEditMadeWhileSomethingElseIsBuilt(t *testing.T) {
	t.Parallel()
	w := newTrial(t, copyWorkspace+"-- other/ASSETS --\n"+`genrule(name = "other", outs = ["o"], cmd = "true > $@")`)
	w.write("abuild.toml", "[config.small]\nmax_texture_size = 8\n")
	w.picture("a.png", "checker")
	others := [][]string{{"//other"}, {":copy"}, {":all", "--platform=android"}, {":all", "--config=small"}, {"//..."}}
	for i, other := range others {
		w.build(other...)
		w.build(":all")
		w.write("in.txt", fmt.Sprint(i))
		w.picture("a.png", []string{"leaves", "checker"}[i%2])
		w.build(other...)
		w.build(":all").isClean(":all", "all.pak")
	}
}

func TestAFailureAndItsUndoing(t *testing.T) {
	t.Parallel()
	w := newTrial(t, copyWorkspace)
	w.picture("a.png", "checker")
	w.build(":all")
	good, assets := w.read(trialOut+"all.pak"), w.read("ASSETS")
	for _, c := range []struct{ file, broken string }{
		{"ASSETS", "pak("}, {"ASSETS", strings.Replace(assets, "cat $<", "exit 1;", 1)}, {"a.png", "no picture"},
	} {
		before := w.read(c.file)
		w.write(c.file, c.broken)
		w.fails(":all")
		w.fails(":all").gives("all.pak", good)
		w.write(c.file, before)
		w.build(":all").ran().gives("all.pak", good)
	}
}

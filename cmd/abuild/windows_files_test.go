//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

// newWineTrial is newTrial for the Windows build, to which the disk ignores case.
func newWineTrial(t *testing.T, archive string) *trial {
	env := testenv.Wine(t.Context(), t).Env
	w := newTrial(t, archive)
	w.env = append(env, "ABUILD_CACHE_DIR="+w.cache, "ABUILD_EXE="+testenv.Abuild(t, "GOOS=windows"))
	w.program = filepath.Join(w.dir, "abuild.sh")
	syscall.ForkLock.RLock() // As in copyProgram.
	defer syscall.ForkLock.RUnlock()
	w.must(os.WriteFile(w.program, []byte("#!/bin/sh\nexec wine \"$ABUILD_EXE\" \"$@\"\n"), 0o755))
	return w
}

// filesBelow returns the paths of the files in a folder, as the disk spells them.
func (w *trial) filesBelow(folder string) (names []string) {
	w.Helper()
	w.must(fs.WalkDir(os.DirFS(w.path(folder)), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func (w *trial) holdsJust(folder string, want ...string) {
	if w.Helper(); !slices.Equal(w.filesBelow(folder), want) {
		w.Errorf("%s holds %q, want %q", folder, w.filesBelow(folder), want)
	}
}

func TestWindowsReadsLongPathsAndReservedNames(t *testing.T) {
	t.Parallel()
	deep := strings.Repeat("a_folder_with_a_long_name/", 12)
	w := newWineTrial(t, "-- ASSETS --\n"+`raw(name = "odd", srcs = ["nul", "a.txt.", "a.txt "])
pak(name = "all", assets = glob(["**/*.png", "**/*.txt"]) + [":odd"])`)
	w.picture(deep+"sky.png", "checker")
	w.write(deep+"in/ASSETS", `pak(name = "far", assets = ["a.txt"])`)
	w.write(deep+"in/a.txt", "far")
	w.picture("aux.png", "leaves")
	for _, name := range []string{"nul", "con/a.txt", "a.txt", "a.txt.", "a.txt "} {
		w.write(name, "this is "+name)
	}
	cache := "--cache-dir=" + filepath.Join(w.dir, deep)
	labels := []string{":all", "//" + deep + "in:far", cache}
	w.build(labels...)
	w.isClean(":all", "all.pak")
	w.isClean("//"+deep+"in:far", deep+"in/far.pak")
	w.build(labels...).ran()
	w.write("a.txt.", "edited")
	w.build(labels...).ran("//:all")
	w.isClean(":all", "all.pak")

	w.build("pak", "extract", trialOut+"all.pak", "-o", "../"+deep+"loose")
	byID := func(name string) string { return "abuild.by-id/" + pak.IDOf(name).String() }
	w.holdsJust("../"+deep+"loose", slices.Sorted(slices.Values([]string{
		"a.txt", "abuild.index", deep + "sky.png", byID("nul"), byID("con/a.txt"), byID("aux.png"), byID("a.txt."), byID("a.txt "),
	}))...)
	w.build("clean", cache)
	if _, err := os.Lstat(w.path("abuild-out")); err == nil {
		t.Errorf("clean left %q", w.filesBelow("abuild-out"))
	}

	w.write(deep+"in/abuild.toml", "")
	w.build("-C", w.path(deep+"in"), "//:far")
	w.holdsJust(deep+"in/"+trialOut, "far.pak")
}

const oddOutputs = `
-- ASSETS --
pak(name = "aux", assets = ["a.txt"])
pak(name = "Game", assets = ["a.txt"])
pak(name = "game", assets = ["a.txt"])
-- a.txt --
`

func TestOutputsThatWindowsCannotHold(t *testing.T) {
	t.Parallel()
	const device, clash = `abuild-out/linux/aux.pak: Windows cannot hold this file: "aux" is the name of a device`, "differ only in case"
	t.Run("here", func(t *testing.T) {
		w := newTrial(t, oddOutputs)
		w.build(":aux").says("warning: ", device)
		w.build(":aux").ran().says(device)
		w.fails(":Game", ":game").says(clash)
		w.write("ASSETS", `genrule(name = "pair", outs = ["a", "A/b"], cmd = "true")`)
		w.fails(":pair").says(clash)
	})
	t.Run("windows", func(t *testing.T) {
		w := newWineTrial(t, oddOutputs)
		w.fails(":aux").says(device)
		w.holdsJust("abuild-out", ".lock")
		w.fails(":Game", ":game").says(clash)
	})
}

func TestARenameOfCaseAloneIsNeverStale(t *testing.T) {
	t.Parallel()
	w := newWineTrial(t, `
-- Levels/ASSETS --
pak(name = "One", assets = glob(["*.txt"]))
-- Levels/Sky.txt --
`)
	rename := func(from, to string) { w.must(os.Rename(w.path(from), w.path(to))) }
	w.build("//Levels:One")
	rename("Levels/Sky.txt", "Levels/sky.txt")
	w.build("//Levels:One").ran("//Levels:One")
	w.isClean("//Levels:One", "Levels/One.pak")
	w.fails("//Levels:Sky.txt").says("Levels/sky.txt differs only in case")

	rename("Levels", "levels")
	w.write("levels/ASSETS", `pak(name = "one", assets = glob(["*.txt"]))`)
	w.build("//levels:one")
	w.holdsJust(trialOut, "levels/one.pak")
	w.isClean("//levels:one", "levels/one.pak")
}

func TestAGeneratedFolderKeepsAFileWhoseCaseHasChanged(t *testing.T) {
	t.Parallel()
	const assets = `load(":folder.star", "folder")` + "\n" + `folder(name = "made", src = "a.txt", to = "%s")`
	w := newWineTrial(t, `
-- folder.star --
def _folder(ctx):
    out = ctx.actions.declare_directory(ctx.label.name)
    paths = [p.replace("/", "\\") for p in (ctx.file.src.path, out.path + "/" + ctx.attr.to)]
    ctx.actions.run(executable = "cmd", arguments = ["/c", "copy"] + paths, inputs = [ctx.file.src], outputs = [out])
    return [DefaultInfo(files = [out])]

folder = rule(implementation = _folder, attrs = {"src": attr.label(allow_single_file = True), "to": attr.string()})
-- a.txt --
same
`)
	for _, name := range []string{"Sky.txt", "sky.txt"} {
		w.write("ASSETS", fmt.Sprintf(assets, name))
		w.build(":made")
		w.holdsJust(trialOut, "made/"+name)
	}
}

func TestAPakThatAGameHoldsIsWrittenOnceItIsClosed(t *testing.T) {
	t.Parallel()
	const held = "all.pak: cannot replace it, since another program has it open"
	w := newWineTrial(t, "-- ASSETS --\n"+`pak(name = "all", assets = ["a.txt"])`+"\n-- a.txt --\n")
	b := w.start("watch", ":all", "--listen=127.0.0.1:0")
	w.eventually("there is a result", func() bool { return strings.Contains(b.stdout.String(), `"ok"`) })
	if info, err := os.Stat(w.path(reloadFile)); err != nil || info.Mode().Perm()&0o007 != 0 { // Wine gives the group what the user has.
		t.Errorf("others can read the token: %v, %v", info, err)
	}
	old := w.read(trialOut + "all.pak")
	game := ctest.Windows.Build(t, "testdata/hold_open.c").Start(t, w.path(trialOut+"all.pak"))
	game.Expect("^open$")
	w.save("a.txt", "edited")
	w.eventually("the watch says so", func() bool { return strings.Contains(b.stderr.String(), held) })
	w.gives("all.pak", old)
	b.printsAfter(`"ok": true`, func() { game.Wait() })
	w.isClean(":all", "all.pak")
	w.holdsJust(trialOut, "all.pak")
	b.interrupt()

	game = ctest.Windows.Build(t, "testdata/hold_open.c").Start(t, w.path(trialOut+"all.pak"))
	game.Expect("^open$")
	w.fails("clean").says("all.pak", "close the game")
}

func TestExtractOnWindowsLeavesNothingOfADamagedEntry(t *testing.T) {
	t.Parallel()
	w := newWineTrial(t, "-- ASSETS --\n"+`pak(name = "all", assets = ["a.txt"], compression = "none")`+"\n-- a.txt --\nwhole\n")
	w.build("/:all") // As Git Bash passes it.
	w.write("bad.pak", strings.Replace(w.read(trialOut+"all.pak"), "whole", "holed", 1))
	w.fails("pak", "extract", "bad.pak", "-o", "loose").says("damaged")
	w.holdsJust("loose")
}

func TestAFileMayBeNamedByItsWholePath(t *testing.T) {
	t.Parallel()
	w := newWineTrial(t, "-- ASSETS --\n-- notes/a.txt --\n")
	w.picture("art/sky.png", "checker")
	w.build("-C", "NOTES", "z:"+strings.ToUpper(strings.ReplaceAll(w.path(""), "/", `\`))+`\art\sky.png`)
	w.holdsJust(trialOut, "art/sky.png.tex")
	here := w.fork()
	here.link("../way", "ws")
	here.build(here.path("../way/art/sky.png"))
	here.holdsJust(trialOut, "art/sky.png.tex")
	here.write("../outside.txt", "")
	if b := here.start(here.path("../outside.txt")).wait(); b.OK {
		t.Error("a file outside the workspace was built")
	}
}

func TestLabelsThatGitBashHasMangled(t *testing.T) {
	for _, c := range []struct{ env, given, want string }{
		{"", "/levels:forest /... /:all --platform=/p:x //a/b:c", "//levels:forest //... //:all --platform=//p:x //a/b:c"},
		{"", "/levels -o /out.pak --trace=/a/b C:/a:b -", "/levels -o /out.pak --trace=/a/b C:/a:b -"},
		{"MSYSTEM", "/levels /a/b", "//levels /a/b"},
		{"MSYSTEM MSYS_NO_PATHCONV", "/levels //levels", "/levels //levels"},
	} {
		getenv := func(name string) string {
			return map[bool]string{true: "1"}[slices.Contains(strings.Fields(c.env), name)]
		}
		if got := strings.Join(withoutGitBash(strings.Fields(c.given), getenv), " "); got != c.want {
			t.Errorf("with %q, %s became %s", c.env, c.given, got)
		}
	}
}

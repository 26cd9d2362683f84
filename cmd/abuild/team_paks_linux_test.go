package main

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

const noteRule = `
def _note(ctx):
    out = ctx.actions.declare_file(ctx.label.name + ".txt")
    ctx.actions.write(out, ctx.label.name * 1000)
    return [DefaultInfo(files = depset([out]))]
note = rule(_note)
`

// A pak goes by the digest of its head, so one that a command reads or copies has two names.
func TestTeamSharesPaksAndWrittenFiles(t *testing.T) {
	t.Parallel()
	w := smallProject(t)
	w.write("note.star", noteRule)
	w.write("empty.in", "")
	w.write("ASSETS", `load(":note.star", "note")
note(name = "note")
raw(name = "raw", srcs = ["large.in", "empty.in"])
pak(name = "base", assets = [":raw"], compression = "none")
pak(name = "more", assets = [":note", ":raw"], base = [":base"], compression = "zstd")
genrule(name = "copy", srcs = [":base"], outs = ["copy.bin"], cmd = "cat $< > $@", tools = ["cat"])
filegroup(name = "all", srcs = [":more", ":copy"])`)
	m := newTeam(w)
	for name, s := range map[string]teamServer{"cache": folderServer(t), "farm": fakeServer(t).asFarm()} {
		first := m.member(t).build(s.args()...).quiet()
		if m.requireClean(first); name == "farm" {
			first.ranOnFarm()
		}
		m.requireClean(m.member(t).build(s.args()...).quiet().cooksNothing())
	}
}

func TestTeamCatchesUpOnAPakThatDidNotChange(t *testing.T) {
	t.Parallel()
	w, s := newTrial(t, "-- a.txt --\na\n-- b.txt --\nb\n"), folderServer(t)
	w.write("ASSETS", `[pak(name = n, assets = [n + ".txt"]) for n in ("a", "b")]
filegroup(name = "all", srcs = [":a", ":b"])`)
	w.build("//:all")
	w.write("b.txt", "changed\n")
	w.build(s.args()...).quiet()
	w.fork().build(s.args()...).quiet().cooksNothing()
}

func TestTeamGetsNothingOfWhatIsTaggedNoRemote(t *testing.T) {
	t.Parallel()
	w, s := newTrial(t, ""), folderServer(t)
	w.write("note.star", noteRule)
	w.write("secret.txt", strings.Repeat("secret", 1000))
	w.write("ASSETS", `load(":note.star", "note")
note(name = "note", tags = ["no-remote"])
pak(name = "open", assets = [":note"], compression = "zstd")
pak(name = "closed", assets = ["secret.txt"], compression = "zstd", tags = ["no-remote"])`)
	for _, c := range []struct {
		label         string
		ran, uploaded int
	}{{"//:closed", 2, 0}, {"//:open", 3, 1}} {
		if b := w.build(c.label, s.flag, s.url, unhurried).quiet(); len(b.Ran) != c.ran || b.team().Remote.Uploaded != c.uploaded {
			t.Errorf("%s ran %v, and the cache has %q", c.label, b.Ran, slices.Collect(maps.Keys(w.filesIn(s.root))))
		}
	}
}

// Its pak has other names than the engine's, and they are worked out as it is laid out.
func TestALoneCookTakesNoPakFromACache(t *testing.T) {
	t.Parallel()
	w, s := newTrial(t, ""), folderServer(t)
	w.picture("a.png", "checker")
	kept := t.TempDir()
	var first string
	for i, cache := range []string{kept, kept, t.TempDir()} {
		if out, err := w.command("cook", "texture", "a.png", "-o", "a.ktx2", "--cache-dir", cache, s.flag, s.url, unhurried).CombinedOutput(); err != nil {
			t.Fatalf("cook %d: %v\n%s", i, err, out)
		}
		if i == 0 {
			first = w.read("a.ktx2")
		} else if w.read("a.ktx2") != first {
			t.Errorf("cook %d gave other bytes", i)
		}
		w.must(os.Remove(w.path("a.ktx2")))
	}
}

//go:build unix

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

// outputBecomes waits for a watch to write an output.
func (b *trialBuild) outputBecomes(output, want string) {
	b.Helper()
	b.eventually(output+" is "+want, func() bool {
		got, _ := os.ReadFile(b.path(trialOut + output))
		return string(got) == want
	})
}

// printsAfter makes an edit, and waits for a result that has the text.
func (b *trialBuild) printsAfter(text string, edit func()) {
	b.Helper()
	before := len(b.stdout.String())
	edit()
	b.eventually("the watch printed "+text, func() bool { return strings.Contains(b.stdout.String()[before:], text) })
}

func (b *trialBuild) interrupt() {
	b.Helper()
	b.must(b.cmd.Process.Signal(syscall.SIGINT))
	if _ = b.cmd.Wait(); b.cmd.ProcessState.ExitCode() != exitInterrupted {
		b.Errorf("Ctrl-C gave %v\n%s", b.cmd.ProcessState, &b.stderr)
	}
}

const joinAssets = `genrule(name = "join", srcs = glob(["in/**/*.txt"]), outs = ["all"], cmd = "for f in $(SRCS); do read x < $$f; printf $$x; done > $@")`

func TestWatchFollowsEdits(t *testing.T) {
	for _, mode := range []string{"--poll=false", "--poll"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			w := newTrial(t, "")
			w.write("abuild.toml", "jobs = [")
			w.write("ASSETS", joinAssets)
			w.write("in/a.txt", "a\n")
			b := w.start("watch", ":join", mode)
			b.eventually("the settings are refused", func() bool { return strings.Contains(b.stdout.String(), `"file": "abuild.toml"`) })
			w.write("abuild.toml", "")
			b.outputBecomes("all", "a")

			w.write("in/a.txt", "b\n")
			b.outputBecomes("all", "b")

			w.write("in/.saving", "c\n")
			w.must(os.Rename(w.path("in/a.txt"), w.path("in/a.txt~")))
			w.must(os.Rename(w.path("in/.saving"), w.path("in/a.txt")))
			b.outputBecomes("all", "c")

			f, err := os.Create(w.path("in/a.txt"))
			w.must(err)
			_, err = f.WriteString("d")
			w.must(err)
			_, err = f.WriteString("e\n")
			w.must(err)
			w.must(f.Close())
			b.outputBecomes("all", "de")

			for range 2 {
				w.write("in/new/deep/b.txt", "f\n")
				b.outputBecomes("all", "def")
				w.write("in/new/deep/b.txt", "g\n")
				b.outputBecomes("all", "deg")
				w.must(os.RemoveAll(w.path("in/new")))
				b.outputBecomes("all", "de")
			}

			w.write("../elsewhere/far", "h\n")
			w.link("in/link.txt", w.path("../elsewhere/far"))
			b.outputBecomes("all", "deh")
			w.write("../elsewhere/far", "i\n")
			b.outputBecomes("all", "dei")

			b.printsAfter(`"file": "ASSETS"`, func() { w.write("ASSETS", "genrule(") })
			w.write("in/a.txt", "j\n")
			w.write("ASSETS", joinAssets)
			b.outputBecomes("all", "ji")

			// Between builds the workspace is free, and a setting lasts only while it is there.
			w.build(":join").ran()
			b.printsAfter(`no config`, func() { w.write("abuild.local.toml", `config = "none"`) })
			b.printsAfter(`"ok": true`, func() { w.must(os.Remove(w.path("abuild.local.toml"))) })
			b.interrupt()
		})
	}
}

func TestWatchSurvivesABrokenAsset(t *testing.T) {
	t.Parallel()
	w := newTrial(t, "")
	w.write("ASSETS", `pak(name = "game", assets = ["sky.png"])`)
	b := w.start("watch", ":game")
	b.eventually("the file is missed", func() bool { return strings.Contains(b.stdout.String(), "no file sky.png") })
	b.printsAfter(`"file": "sky.png"`, func() { w.picture("sky.png", "cut_short") })
	b.printsAfter(`"kind": "Pak"`, func() { w.picture("sky.png", "checker") })
	b.interrupt()
	w.isClean(":game", "game.pak")
}

func TestWatchStartsFromABuildThatIsUpToDate(t *testing.T) {
	t.Parallel()
	w := newTrial(t, "-- ASSETS --\n"+joinAssets)
	for _, name := range []string{"a", "b"} {
		w.write("in/"+name+".txt", name+"\n")
		w.build(":join")
	}
	b := w.start("watch", ":join")
	b.eventually("there is a result", func() bool { return strings.Contains(b.stdout.String(), `"ran": []`) })
	w.write("in/b.txt", "c\n")
	b.outputBecomes("all", "ac")
	b.interrupt()
}

func TestCleanWaitsForABuild(t *testing.T) {
	t.Parallel()
	w := newTrial(t, "")
	w.write("ASSETS", `genrule(name = "slow", outs = ["slow.txt"], cmd = "CONNECT; echo > $@", GATED)`)
	gate := w.newGate()
	b := w.start(":slow")
	running := gate.arrival()
	clean := w.start("clean")
	w.eventually("clean waits", func() bool { return strings.Contains(clean.stderr.String(), "Waiting for another abuild") })
	running.Close()
	b.succeeds()
	clean.succeeds()
	if _, err := os.Stat(w.path("abuild-out")); err == nil {
		t.Error("abuild-out is still there")
	}
}

func TestWatchSeesAnEditDuringABuild(t *testing.T) {
	t.Parallel()
	w := newTrial(t, `
-- ASSETS --
genrule(name = "quick", srcs = ["in"], outs = ["quick.txt"], cmd = "read x < $<; echo $$x > $@")
genrule(name = "slow", srcs = [":quick"], outs = ["slow.txt"], cmd = "CONNECT; cat $< > $@", GATED)
-- in --
old
`)
	gate := w.newGate()
	b := w.start("watch", ":slow")
	running := gate.arrival()
	w.write("in", "new\n")
	running.Close()
	gate.open()
	b.outputBecomes("slow.txt", "new\n")
	b.interrupt()
}

func TestWatchFollowsAToolOutsideTheWorkspace(t *testing.T) {
	t.Parallel()
	w := newTrial(t, "")
	w.write("ASSETS", `genrule(name = "say", outs = ["said"], tools = ["speak"], cmd = "speak > $@")`)
	w.write("../bin/other", "")
	w.env = []string{"PATH=" + w.path("../bin") + ":" + os.Getenv("PATH")}
	b := w.start("watch", ":say")
	b.eventually("the tool is missed", func() bool { return strings.Contains(b.stdout.String(), `"ok": false`) })
	for _, word := range []string{"one", "two"} {
		w.write("../bin/speak", "#!/bin/sh\necho "+word+"\n")
		b.outputBecomes("said", word+"\n")
	}
	b.interrupt()
}

// Each build here writes a new output, a trace and cache entries, all within the workspace.
func TestWatchIsNotSetOffByItsOwnWork(t *testing.T) {
	t.Parallel()
	w := newTrial(t, `
-- ASSETS --
genrule(name = "now", outs = ["now.txt"], cmd = "date +%s%N > $@", tools = ["date"], tags = ["no-cache"])
-- trace.json --
-- abuild-out/.lock --
-- cache/v1/size --
`)
	w.cache = w.path("cache")
	b := w.start("watch", "//...", "--trace=trace.json")
	results := func() int { return strings.Count(b.stdout.String(), `"ok"`) }
	b.eventually("there is a result", func() bool { return results() > 0 })
	// A watch that looped would get builds in while these run.
	for range 3 {
		other := newTrial(t, "-- ASSETS --\n"+joinAssets+"\n-- in/a.txt --\na\n")
		other.build(":join")
	}
	if b.interrupt(); results() != 1 {
		t.Errorf("%d builds with no edit:\n%s", results(), &b.stdout)
	}
}

package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// stuckWriting returns a build that has cooked b.png and is halfway through writing
// its pak, where it waits at the gate for an entry that the cache has lost.
func stuckWriting(t *testing.T) (w *trial, b *trialBuild, g gate, command net.Conn) {
	w = newTrial(t, `
-- ASSETS --
genrule(name = "slow", outs = ["slow.txt"], cmd = "CONNECT; echo slow > $@", GATED)
pak(name = "all", assets = ["slow.txt"] + glob(["*.png"]))
`)
	g = w.newGate()
	w.picture("a.png", "checker")
	b = w.start(":all")
	g.arrival().Close()
	b.succeeds()
	for _, blob := range w.cached("blobs") {
		if data, _ := os.ReadFile(blob); string(data) == "slow\n" {
			w.must(os.Remove(blob))
		}
	}
	w.picture("b.png", "leaves")
	b = w.start(":all")
	command = g.arrival()
	if len(w.unfinished()) != 1 {
		t.Fatalf("unfinished outputs: %q", w.unfinished())
	}
	return w, b, g, command
}

func (w *trial) unfinished() []string {
	paths, _ := filepath.Glob(w.path("abuild-out/.unfinished/.*"))
	return paths
}

// processState returns the fields of /proc/PID/stat that follow the name.
func processState(pid string) []string {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	return strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
}

func descendants(parent string) (pids []string) {
	entries, _ := os.ReadDir("/proc")
	for _, e := range entries {
		if state := processState(e.Name()); len(state) > 1 && state[1] == parent {
			pids = append(append(pids, e.Name()), descendants(e.Name())...)
		}
	}
	return pids
}

func TestAnEndInMidWrite(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: exitInterrupted, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			w, b, gate, command := stuckWriting(t)
			defer command.Close()
			old := w.read(trialOut + "all.pak")
			pid := b.cmd.Process.Pid
			children := descendants(fmt.Sprint(pid))
			if len(children) < 2 {
				t.Fatalf("found %q, want a worker and a command at the least", children)
			}
			if signal == syscall.SIGINT {
				pid = -pid // A terminal sends it to the whole group.
			}
			w.must(syscall.Kill(pid, signal))
			if b.wait().status != status {
				t.Errorf("status %d, want %d\n%s", b.status, status, &b.stderr)
			}
			for _, child := range children {
				w.eventually("process "+child+" ended", func() bool {
					state := processState(child)
					return len(state) == 0 || state[0] == "Z"
				})
			}
			if w.packs("a.png"); w.read(trialOut+"all.pak") != old {
				t.Error("the old pak changed")
			}

			gate.open()
			next := w.build(":all").ran("//:slow")
			if left := append(w.unfinished(), w.cached("tmp")...); len(left) > 0 || strings.Contains(next.stderr.String(), "Waiting") {
				t.Errorf("left behind: %q\n%s", left, &next.stderr)
			}
			w.isClean(":all", "all.pak")
		})
	}
}

func TestTwoBuildsInOneWorkspace(t *testing.T) {
	t.Parallel()
	w, first, _, command := stuckWriting(t)
	second, impatient := w.start(":all"), w.start(":all")
	for _, b := range []*trialBuild{second, impatient} {
		w.eventually("a build said what it waits for", func() bool { return strings.Contains(b.stderr.String(), "Waiting for another abuild") })
	}
	w.must(impatient.cmd.Process.Signal(os.Interrupt))
	if impatient.wait().status != exitInterrupted {
		t.Errorf("status %d\n%s", impatient.status, &impatient.stderr)
	}
	w.must(command.Close())
	first.succeeds()
	second.succeeds().ran().packs("a.png", "b.png")
}

func TestTwoWorkspacesOnOneCache(t *testing.T) {
	t.Parallel()
	one := newTrial(t, copyWorkspace)
	one.write("abuild.toml", `cache_size = "8 KiB"`) // so that each evicts what the other uses
	for i, picture := range []string{"checker", "leaves", "soft_shadow", "depth8"} {
		one.picture(fmt.Sprint(i, ".png"), picture)
	}
	two := one.fork()
	two.cache = one.cache
	for i := range 8 {
		one.write("in.txt", fmt.Sprint(i))
		two.write("in.txt", fmt.Sprint(7-i))
		a, b := one.start(":all"), two.start(":all")
		a.succeeds()
		b.succeeds()
	}
	one.isClean(":all", "all.pak")
	two.isClean(":all", "all.pak")
}

// A limit on the size of files fails a write halfway, as a full disk does.
func TestAFullDisk(t *testing.T) {
	t.Parallel()
	w := newTrial(t, "-- ASSETS --\n"+`pak(name = "all", assets = glob(["*.png", "*.txt"], allow_empty = True))`)
	w.picture("a.png", "checker")
	w.build(":all")
	old := w.read(trialOut + "all.pak")
	program, err := exec.LookPath("abuild")
	w.must(err)
	full := *w
	full.program = "sh"
	w.write("../limited", "#!/bin/sh\nulimit -f 32\nexec '"+program+"' \"$@\"\n")
	limited := func() *trialBuild {
		return full.fails(w.path("../limited"), ":all")
	}

	w.picture("b.png", "size_1x1")
	w.write("large.txt", strings.Repeat("x", 2<<20))
	limited().says(trialOut+"all.pak", "cannot write it", "free some space").gives("all.pak", old)
	if left := w.unfinished(); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
	w.build(":all").ran()
	old = w.read(trialOut + "all.pak")

	w.picture("c.png", "size_250x250")
	limited().says("c.png", "if the cache in "+w.cache+" is full").gives("all.pak", old)
	w.build(":all").ran("//:all", "//:c.png").isClean(":all", "all.pak")
}

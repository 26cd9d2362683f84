//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDamageCostsOnlyTime(t *testing.T) {
	rewrite := func(change func([]byte) []byte) func(string) error {
		return func(path string) error {
			data, err := os.ReadFile(path)
			if err != nil || len(data) == 0 {
				return err
			}
			return os.WriteFile(path, change(data), 0)
		}
	}
	for how, harm := range map[string]func(string) error{
		"truncate": rewrite(func(data []byte) []byte { return data[:len(data)/2] }),
		"flip":     rewrite(func(data []byte) []byte { data[len(data)/2] ^= 1; return data }),
		"delete":   os.Remove,
		"folder":   func(path string) error { _ = os.Remove(path); return os.MkdirAll(path+"/x", 0o755) },
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			w := newTrial(t, copyWorkspace)
			w.picture("a.png", "checker")
			w.build(":all")
			clean := w.read(trialOut + "all.pak")
			for _, folders := range [][]string{{}, {"blobs"}, {"state"}, {"results", "state"}, {"blobs", "state"}} {
				paths := []string{w.path(trialOut + "all.pak")}
				for _, folder := range folders {
					paths = append(paths, w.cached(folder)...)
				}
				for _, path := range paths {
					w.must(harm(path))
				}
				b := w.build(":all")
				if b.gives("all.pak", clean); strings.Contains(b.stderr.String(), "cannot update") {
					t.Errorf("after damage to %v: %s", folders, &b.stderr)
				}
				w.build(":all").ran()
			}
		})
	}
}

func TestBlobsLostUnderASavedGraph(t *testing.T) {
	t.Parallel()
	w := newTrial(t, copyWorkspace)
	w.write("ASSETS", w.read("ASSETS")+`genrule(name = "both", srcs = [":copy", "more.txt"], outs = ["both.txt"], cmd = "cat $(SRCS) > $@", tools = ["cat"])`)
	w.write("more.txt", "1")
	w.picture("a.png", "checker")
	w.build(":all", ":both")
	w.must(os.RemoveAll(filepath.Join(w.cache, "v1", "blobs")))
	w.build(":all", ":both").ran()
	w.write("more.txt", "2")
	w.picture("b.png", "leaves")
	w.build(":all", ":both").ran("//:a.png", "//:all", "//:b.png", "//:both", "//:copy").gives("both.txt", "A\n2")
	w.isClean(":all", "all.pak")
}

// What was made from the lost bytes must not be shipped beside the new ones.
func TestLostOutputsThatAreNotDeterministic(t *testing.T) {
	t.Parallel()
	w := newTrial(t, `
-- ASSETS --
DICE = ["die%d.txt" % i for i in range(30)]
[genrule(name = "g" + die, outs = [die], cmd = "od -N8 -tx8 /dev/urandom > $@", tools = ["od"]) for die in DICE]
genrule(name = "joined", srcs = DICE, outs = ["joined.txt"], cmd = "cat $(SRCS) > $@", tools = ["cat"])
pak(name = "all", assets = DICE + ["joined.txt"])
`)
	w.build(":all")
	w.must(os.RemoveAll(filepath.Join(w.cache, "v1", "blobs")))
	w.must(os.RemoveAll(w.path("abuild-out")))
	w.build(":all")
	w.build("//...").ran()
	var joined string
	for i := range 30 {
		joined += w.read(fmt.Sprintf("%sdie%d.txt", trialOut, i))
	}
	if w.gives("joined.txt", joined); !strings.Contains(w.read(trialOut+"all.pak"), joined) {
		t.Error("the pak has an older joined.txt")
	}
}

func TestAnotherBuildOfAbuild(t *testing.T) {
	t.Parallel()
	w := newTrial(t, copyWorkspace)
	w.write("ASSETS", w.read("ASSETS")+`print("evaluated")`)
	w.picture("a.png", "checker")
	w.build(":all").says("evaluated")
	if text := w.build(":all").stderr.String(); strings.Contains(text, "evaluated") {
		t.Fatalf("a build with nothing changed ran Starlark: %s", text)
	}
	relink := func(program []byte) []byte {
		at := bytes.Index(program, []byte("\x04\x00\x00\x00Go\x00\x00"))
		if at < 0 || at > 32<<10 {
			t.Skip("the test's program has no ELF build ID")
		}
		program[at+8] ^= 1
		return program
	}
	w.copyProgram(relink)
	w.build(":all").ran().says("evaluated")

	// The cookers' sources are embedded in the program.
	w.copyProgram(func(program []byte) []byte {
		program = relink(bytes.ReplaceAll(program, []byte("// Package cook "), []byte("// package cook ")))
		program[bytes.Index(program, []byte("\x04\x00\x00\x00Go\x00\x00"))+9] ^= 1
		return program
	})
	w.build(":all").ran("//:a.png", "//:all")
}

func TestTheCacheStaysNearItsCap(t *testing.T) {
	t.Parallel()
	w := newTrial(t, copyWorkspace)
	w.write("abuild.toml", `cache_size = "10 MiB"`)
	w.picture("a.png", "checker")
	for i := range 15 {
		w.write("in.txt", strings.Repeat(fmt.Sprintf("%08d", i), 2<<20/8))
		w.build(":all")
		var size int64
		for _, path := range w.cached("") {
			info, err := os.Stat(path)
			w.must(err)
			size += info.Size()
		}
		if size > 10<<20 || i > 3 && size < 6<<20 {
			t.Errorf("after build %d the cache holds %d bytes", i, size)
		}
	}
	// The texture is the oldest entry, and has only been used through the saved graph.
	clone := w.fork()
	clone.cache = w.cache
	clone.build(":all").ran().gives("all.pak", w.read(trialOut+"all.pak"))
}

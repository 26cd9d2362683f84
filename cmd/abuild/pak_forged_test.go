//go:build unix

package main

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/abuild/abuild/internal/testenv"
)

var forgeAll = flag.Bool("forge-all", false, "forge every byte of a pak and of each kind of asset, where a test samples them")

// everyNth is the step of a loop that -forge-all makes exhaustive.
func everyNth(n int) int {
	if *forgeAll {
		return 1
	}
	return n
}

// bounded fails if do allocates far more than the few kilobytes that it is given.
func bounded(t *testing.T, what func() string, do func()) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	defer func() {
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 256<<20 {
			t.Errorf("%s: allocated %d bytes", what(), after.TotalAlloc-before.TotalAlloc)
		}
		if p := recover(); p != nil {
			t.Log(what())
			panic(p)
		}
	}()
	do()
}

// mender returns what gives a changed copy of a pak the checksums of a sound one.
// The pak is little-endian, with one page of index.
func mender(t *testing.T, sound []byte) (mend func([]byte), indexEnd int) {
	const headerSize, indexSum, headerSum = 192, 72, 176
	sum := func(b []byte) []byte { return new(xxh3.Hash128(b).Bytes())[:] }
	for indexEnd = headerSize; !bytes.Equal(sum(sound[indexEnd:][:8]), sound[indexSum:][:16]); indexEnd += 8 {
		if indexEnd > 4096 {
			t.Fatal("the index has several pages")
		}
	}
	return func(file []byte) {
		binary.LittleEndian.PutUint64(file[indexEnd:], xxh3.Hash128(file[headerSize:indexEnd]).Lo)
		copy(file[indexSum:], sum(file[indexEnd:][:8]))
		copy(file[headerSum:], sum(file[:headerSum]))
	}, indexEnd
}

// muteVerbs sends what verbs print in this process to nowhere.
func muteVerbs(t *testing.T) {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	stdout, stderr := os.Stdout, os.Stderr
	os.Stdout, os.Stderr = null, null
	t.Cleanup(func() { os.Stdout, os.Stderr, _ = stdout, stderr, null.Close() })
}

func TestNoVerbCrashesOnADamagedOrForgedPak(t *testing.T) {
	w := newTrial(t, "-- ASSETS --\npak(name = 'dlc', assets = ['new.txt'], base = ['bad.pak'])\n-- new.txt --\n")
	for _, name := range []string{"v1_little.pak", "v1_patch.pak"} {
		data, err := os.ReadFile(testenv.Repo("pak", "testdata", name))
		w.must(err)
		w.write(name, string(data))
	}
	t.Chdir(w.path(""))
	muteVerbs(t)
	status := func(args ...string) int { return run(t.Context(), args) }
	if status("pak", "keygen", "key.pem") != 0 {
		t.Fatal("no key")
	}
	for name, over := range map[string][]string{"v1_little.pak": {"bad.pak"}, "v1_patch.pak": {"v1_little.pak", "--patch=bad.pak"}} {
		calls := [][]string{
			{"pak", "ls"}, {"pak", "ls", "--json"}, {"pak", "cat", "text/zstd é.txt"}, {"pak", "extract", "-o", "out"},
			{"pak", "diff", "v1_little.pak"}, {"pak", "patch", "v1_little.pak", "-o", "patch.pak"}, {"export", "text/lz4.txt", "-o", "x.json"},
		}
		for i, call := range calls {
			calls[i] = slices.Insert(call, slices.Index(call, "pak")+2, over...)
		}
		calls = append(calls, []string{"pak", "sign", "bad.pak", "--key", "key.pem", "-o", "signed.pak"})
		if len(over) == 1 {
			calls = append(calls, []string{"pak", "diff", "v1_little.pak", "bad.pak"}, []string{"pak", "patch", "v1_little.pak", "bad.pak", "-o", "patch.pak"})
		}
		verify := slices.Concat([]string{"pak", "verify"}, over)
		sound := []byte(w.read(name))
		w.write("bad.pak", string(sound))
		for _, call := range append(calls, verify) {
			if status(call...) != 0 {
				t.Fatalf("%q fails on the sound %s", call, name)
			}
		}
		mend, indexEnd := mender(t, sound)
		passed := 0
		for turn, at := 0, 0; at < len(sound); turn, at = turn+1, at+everyNth(29) {
			file := slices.Clone(sound)
			file[at] ^= []byte{0x01, 0xff, 0x40}[turn%3]
			if w.write("bad.pak", string(file)); status(verify...) != exitFailed {
				t.Errorf("%s: damage at byte %d passed", name, at)
			}
			if at < indexEnd {
				mend(file)
				w.write("bad.pak", string(file))
			}
			for _, call := range append(calls, verify) {
				bounded(t, func() string { return fmt.Sprintf("%q with byte %d of %s", call, at, name) }, func() {
					if got := status(call...); got == 0 && at < indexEnd && call[1] == "ls" {
						passed++
					} else if got > exitFailed {
						t.Errorf("%q with byte %d of %s: status %d", call, at, name, got)
					}
				})
			}
			if turn%everyNth(12) == 0 {
				if b := w.start("//:dlc").wait(); b.status != 0 && b.status != exitFailed {
					t.Errorf("a build on byte %d of %s: status %d", at, name, b.status)
				}
			}
		}
		if passed == 0 {
			t.Errorf("no forgery of %s got past the checksums", name)
		}
	}
}

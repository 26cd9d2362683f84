package bindings_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
)

// What every tour prints. A wall's mips of rgba8 are 4 × (64² + 32² + … + 1) bytes.
const tour = `wall: 64x64, red 150, uploaded 21844
found: wall.png, a texture
sounds: beep.wav
refused: a missing asset
refused: a texture as a mesh
sprite: wall.png
mip 1: 4096 bytes, red 150 and 150
item: Axe, price 70000, rarity 1, notes sharp
icon: wall.png
charges: 8 and 9
item: Old axe, price 200, rarity 0, notes none
beep: 600 frames from 1000
streamed: 4 frames from 1000
hand: 2 2
shoulder: 1
arrived: 0 0, with Key
left: 0 0
arrived: 10 0, with nothing
cells: 1, and 0 pending
wall: 32x32, red 40, uploaded 5460
still loaded: 0 bytes
`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

// example is the folder of a copy of the example, beside a copy of the runtime.
type example string

func (e example) path(name string) string { return filepath.Join(string(e), name) }

func (e example) write(t *testing.T, name, text string) {
	t.Helper()
	check(t, os.WriteFile(e.path(name), []byte(text), 0o666))
}

func (e example) command(t *testing.T, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, testenv.Program(t, program), args...)
	cmd.Dir = string(e)
	cmd.Env = append(os.Environ(), "ABUILD_CACHE_DIR="+e.path("../cache"), "CARGO_TARGET_DIR="+e.path("target"))
	return cmd
}

func (e example) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := e.command(t, program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}

func copyTree(t *testing.T, to, from string) {
	t.Helper()
	check(t, fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{"abuild-out", "target", ".zig-cache", "zig-out"}, entry.Name()):
			return fs.SkipDir
		case entry.Name() == "Cargo.lock": // it may be of a newer Cargo
			return nil
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o777)
		}
		return os.WriteFile(filepath.Join(to, name), []byte(read(t, filepath.Join(from, name))), 0o666)
	}))
}

// cook builds the example and its first version, and leaves abuild watching a copy
// whose wall has been repainted. That copy's pak becomes repainted.pak.
func cook(t *testing.T) example {
	root := t.TempDir()
	for _, folder := range []string{"include", "src", "bindings"} {
		copyTree(t, filepath.Join(root, folder), testenv.Repo("runtime", folder))
	}
	e, abuild := example(filepath.Join(root, "bindings", "example")), testenv.Abuild(t)
	copyTree(t, e.path("../watched"), string(e))
	e.write(t, "../watched/wall.png", read(t, "testdata/repainted.png"))
	e.run(t, "sh", "-ec", `PATH=$0:$PATH`+"\n"+tourCommands(t, "abuild"), filepath.Dir(abuild))
	cookForest(t, e, abuild)
	e.run(t, abuild, "-C", "../watched", "//:game", "--platform=linux")
	e.write(t, "repainted.pak", read(t, e.path("../watched/abuild-out/linux/game.pak")))

	e.run(t, abuild, "pak", "keygen", "key.pem")
	e.run(t, abuild, "pak", "sign", "repainted.pak", "--key=key.pem", "-o", "signed.pak")
	block, _ := pem.Decode([]byte(read(t, e.path("key.pub.pem"))))
	e.write(t, "key.bin", string(block.Bytes[len(block.Bytes)-32:]))

	watch := e.command(t, abuild, "-C", "../watched", "watch", "//:game", "--platform=linux", "--listen=127.0.0.1:0")
	check(t, watch.Start())
	t.Cleanup(func() { _ = watch.Wait() }) // the test's context has ended it
	return e
}

var tourArguments = []string{"abuild-out/linux/game.pak", "../testdata/first/abuild-out/linux/game.pak", "../watched/abuild-out/reload.txt"}

func judge(t *testing.T, got string) {
	t.Helper()
	if diff := cmp.Diff(tour, got); diff != "" {
		t.Errorf("the tour differs (-want +got):\n%s", diff)
	}
}

func TestBindings(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the example is cooked for Linux")
	}
	e := cook(t)
	for name, test := range map[string]func(*testing.T, example){"cpp": cpp, "rust": rust, "zig": zig} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, e)
		})
	}
}

func cpp(t *testing.T, e example) {
	run := func(source string, flags []string, args ...string) string {
		object := filepath.Join(t.TempDir(), "program.o")
		e.run(t, "g++", slices.Concat(strings.Fields("-std=c++17 -Wall -Wextra -Wshadow -Werror -pedantic -I../../include -Iabuild-out/linux -c"),
			flags, []string{source, "-o", object})...)
		cmd := ctest.Native.Build(t, "-Wl,"+object, "-lstdc++").Command(t, args...)
		cmd.Dir = string(e)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", source, err, out)
		}
		return string(out)
	}
	// The runtime's sanitizers bring the check for leaks to both.
	judge(t, run("tour.cpp", []string{"-fno-exceptions", "-fno-rtti"}, tourArguments...))
	run("../testdata/owners.cpp", ctest.Sanitizers(t))

	e.write(t, "fragment.cpp", cppFragment(t))
	if got := run("fragment.cpp", nil); got != widths {
		t.Errorf("the manual's fragment uploads %q", got)
	}
	typeTour(t, e, "cc", "c++")
}

func rust(t *testing.T, e example) {
	e.run(t, "cargo", "build", "--offline", "--quiet")
	judge(t, e.run(t, e.path("target/debug/tour"), tourArguments...))

	libraries, err := filepath.Glob(e.path("target/debug/deps/libabuild-*.rlib"))
	if len(libraries) != 1 {
		t.Fatal("want one library, got", libraries, err)
	}
	// rustc leaves objects beside its output for a moment, which C++'s `*.o` must not meet.
	rustc := []string{"--edition=2021", "--extern", "abuild=" + libraries[0]}
	e.run(t, "rustc", append(rustc, "-Dwarnings", "--test", "-o", "target/safety", "../testdata/safety.rs")...)
	if out := e.run(t, e.path("target/safety"), "--test-threads=1"); !strings.Contains(out, "13 passed") {
		t.Error(out)
	}

	typeTour(t, e, "cargo")
	e.write(t, "../forest/src/main.rs", rustFragment(t))
	e.run(t, "rustc", append(rustc, "-o", "target/fragment", "../forest/src/main.rs")...)
	if got := e.run(t, e.path("target/fragment")); got != widths {
		t.Errorf("the manual's fragment uploads %q", got)
	}
	dependency := strings.Replace(shown(t, "[dependencies]"), "abuild/runtime/bindings", "..", 1)
	e.write(t, "../forest/Cargo.toml", "[package]\nname = \"forest\"\nversion = \"0.0.0\"\n"+dependency)
	e.run(t, "cargo", "tree", "--offline", "--manifest-path=../forest/Cargo.toml") // which refuses an unknown feature

	// Each is a file of its own, since an error of one pass keeps the next from running.
	for _, name := range []string{"borrows.rs", "kinds.rs", "unsafety.rs"} {
		var want, got []string
		for i, line := range strings.Split(read(t, "testdata/"+name), "\n") {
			if _, code, marked := strings.Cut(line, "// E"); marked {
				want = append(want, fmt.Sprint(i+1, " E", code))
			}
		}
		out, _ := e.command(t, "rustc", append(rustc, "--crate-type=lib", "--emit=metadata", "--error-format=short", "../testdata/"+name)...).CombinedOutput()
		for _, m := range regexp.MustCompile(`:(\d+):\d+: error(?:\[(\w+)\])?`).FindAllStringSubmatch(string(out), -1) {
			got = append(got, m[1]+" "+m[2])
		}
		slices.Sort(want)
		slices.Sort(got)
		if got = slices.Compact(got); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: want the errors %q, got\n%s", name, want, out)
		}
	}
}

// One program has the tour and the rest, since compiling is most of the test.
func zig(t *testing.T, e example) {
	ctest.Native.NeedCompression(t)
	testenv.Program(t, "zig")
	const start = "    var gpu: Gpu ="
	e.write(t, "rest.zig", read(t, "testdata/rest.zig"))
	before, after, found := strings.Cut(read(t, e.path("tour.zig")), start)
	if !found {
		t.Fatalf("tour.zig has no %q", start)
	}
	e.write(t, "tour.zig", before+`try @import("rest.zig").run(allocator); try @import("fragment.zig").run(allocator);`+start+after)
	e.write(t, "fragment.zig", zigFragment(t))
	e.write(t, "build.zig", zigBuild(t, e))
	typeTour(t, e, "zig")
	judge(t, e.run(t, e.path("zig-out/bin/tour"), tourArguments...))
}

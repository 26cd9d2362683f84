package gen

import (
	"bytes"
	"fmt"
	"go/format"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/schema"
)

func TestRust(t *testing.T) {
	t.Parallel()
	dir, item := workspace(t, "*.rs")
	write(t, filepath.Join(dir, "dump.rs"), read(t, "testdata/dump.rs"))
	rustc := func(args ...string) []string {
		return append([]string{"rustc", "--edition=2021", "-Dwarnings"}, args...)
	}
	run(t, dir, rustc("dump.rs", "-o", "dump.exe")...)
	judge(t, item, filepath.Join(dir, "dump.exe"))

	check := rustc("--crate-type=lib", "--emit=metadata", "lib.rs")
	write(t, filepath.Join(dir, "lib.rs"), []byte(`include!("every.rs");
pub fn name(data: &[u8]) -> Result<&str, abuild::Error> {
    let (item, sections) = abuild::open::<Item>(&data)?;
    item.name.get(&sections)
}`))
	run(t, dir, check...)
	mustNotCompile(t, dir, "lib.rs", "let (item", "let data = data.to_vec(); let (item", "E0515", check...)
	mustNotCompile(t, dir, "every.rs", "pub bone: u16,\n        pub weights: [u8; 2],", "pub weights: [u8; 2], pub bone: u16,", "E0080", check...)
	mustNotCompile(t, dir, "every.rs", "align(8)", "align(16)", "assert_layout!(Vertex", check...)
}

func TestZig(t *testing.T) {
	t.Parallel()
	dir, item := workspace(t, "*.zig")
	write(t, filepath.Join(dir, "dump.zig"), read(t, "testdata/dump.zig"))
	run(t, dir, "zig", "fmt", "--check", ".")
	run(t, dir, "zig", "build-exe", "-fstrip", "-femit-bin=dump.exe", "dump.zig")
	judge(t, item, filepath.Join(dir, "dump.exe"))

	write(t, filepath.Join(dir, "lib.zig"), []byte(`const every = @import("every.zig");
comptime { _ = @import("names.zig"); _ = @import("builtin.zig"); _ = @import("random.zig"); }
export fn health(data: [*]const u8, size: usize) i32 {
    const item = every.abuild.open(every.Item, data[0..size]) catch return 0;
    _ = item.root.effects.get(item.sections) catch return 0;
    return (item.root.state.get(item.sections) catch return 0).health;
}`))
	check := []string{"zig", "build-obj", "-fno-emit-bin", "lib.zig", "-target"}
	for _, target := range []string{"x86-linux", "powerpc-linux"} {
		run(t, dir, append(check, target)...)
	}
	mustNotCompile(t, dir, "every.zig", "bone: u16,\n    weights: [2]u8,", "weights: [2]u8, bone: u16,", "unreachable", append(check, "native")...)
	mustNotCompile(t, dir, "every.zig", "id: u64 align(8)", "id: u64", "unreachable", append(check, "x86-linux")...)
}

func TestGo(t *testing.T) {
	t.Parallel()
	dir, item := workspace(t, "*/*.go")
	for _, name := range []string{"every", "names", "builtin", "random"} {
		text := read(t, filepath.Join(dir, name, name+".go"))
		if formatted, err := format.Source(text); !bytes.Equal(formatted, text) {
			t.Errorf("%s.go is not formatted: %v", name, err)
		}
	}
	write(t, filepath.Join(dir, "go.mod"), []byte("module game\n\ngo 1.21\n"))
	write(t, filepath.Join(dir, "dump.go"), read(t, "testdata/dump.go"))
	run(t, dir, "go", "vet", "./...")
	run(t, dir, "GOOS=linux", "GOARCH=386", "go", "vet", "./every", "./names", "./builtin", "./random")
	run(t, dir, "go", "build", "-gcflags=game/...=-d=checkptr", "-o", "dump.exe", ".")
	judge(t, item, filepath.Join(dir, "dump.exe"))
	mustNotCompile(t, dir, "every/every.go", "Bone     uint16\n\tWeights  [2]uint8", "Weights [2]uint8; Bone uint16", "out of bounds", "go", "build", "./every")
	if runtime.GOOS == "linux" {
		mustNotCompile(t, dir, "every/every.go", "_  [7]byte", "", "overflows", "GOARCH=386", "go", "build", "./every")
	}
}

// With no compiler for Odin, this holds its assertions to those that Zig has checked.
func TestOdinAssertsWhatZigDoes(t *testing.T) {
	assertion := regexp.MustCompile(`(?i)assert\(@?(size|align|offset)_?of\((\w+)(?:, "?(\w*?)_*"?)?\) == (\d+)\)`)
	for name, f := range fixtures(t) {
		texts := declare(t, f, Options{Name: name})
		facts := func(extension string) (all []string) {
			for _, m := range assertion.FindAllStringSubmatch(string(texts[extension]), -1) {
				all = append(all, strings.Join([]string{m[1], strings.TrimRight(m[2], "_"), m[3], m[4]}, " "))
			}
			return all
		}
		if odin, zig := facts(".odin"), facts(".zig"); len(odin) == 0 || fmt.Sprint(odin) != fmt.Sprint(zig) {
			t.Errorf("%s: Odin asserts %v\nand Zig %v", name, odin, zig)
		}
		declared := map[string]bool{}
		for _, m := range regexp.MustCompile(`(?m)^(\w+) ::|^\t+(\w+)(?:: | = \d)`).FindAllStringSubmatch(string(texts[".odin"]), -1) {
			if declared[m[1]] && m[1] != "" || odinWords[m[2]] {
				t.Errorf("%s: Odin cannot declare %q", name, m[0])
			}
			declared[m[1]] = true
		}
	}
}

func TestPrefixesAndPackages(t *testing.T) {
	f := load(t, "", "struct Item { x: u8 }")
	for _, c := range []struct {
		Options
		c, pkg string
	}{
		{Options{Name: "items", Prefix: "game"}, "game_item", "items"},
		{Options{Name: "items", Prefix: "my_game_"}, "my_game_item", "items"},
		{Options{Name: "My Items */\n.v2"}, "my_items_v2_item", "my_items_v2"},
		{Options{Name: "3d"}, "schema_3d_item", "schema_3d"},
		{Options{Name: "剣"}, "schema_item", "schema"},
		{Options{Name: "map"}, "map_item", "map_schema"},
		{Options{Name: "ab_items"}, "schema_ab_items_item", "ab_items"},
	} {
		texts := declare(t, f, c.Options)
		for extension, want := range map[string]string{".h": "struct " + c.c + " {", ".go": "\npackage " + c.pkg + "\n", ".odin": "\npackage " + c.pkg + "\n"} {
			if !bytes.Contains(texts[extension], []byte(want)) {
				t.Errorf("%+v: %s has no %q", c.Options, extension, want)
			}
		}
	}
	for _, prefix := range []string{"ab_", "ab", "Game", "a b", "_", "x__"} {
		if _, err := Declarations(f, Options{Prefix: prefix}); err == nil || !strings.Contains(err.Error(), "prefix") {
			t.Errorf("the prefix %q gave %v", prefix, err)
		}
	}
}

// Go's formatter parses all that it is given, so no schema may make this fail.
func FuzzDeclarations(f *testing.F) {
	f.Add(string(read(f, "testdata/names.schema")))
	f.Add("// a\nunion A { // b\n a: ?A, b: ref \"x\" }")
	f.Fuzz(func(t *testing.T, source string) {
		file, err := schema.Parse("fuzz.schema", source)
		if err != nil {
			return
		}
		for extension, text := range declare(t, file, Options{Name: "fuzz"}) {
			if bytes.ContainsAny(text, "\r\x00\ufeff\u202e") {
				t.Errorf("%s holds a character that compilers refuse", extension)
			}
		}
	})
}

package bindgen

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/abuild/abuild/internal/schema/gen"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func runtimeAPI(t testing.TB) *api {
	repo := os.DirFS(testenv.Repo())
	types, err := builtIn(repo)
	check(t, err)
	a, err := read(repo, types)
	check(t, err)
	return a
}

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := Files(os.DirFS(testenv.Repo()))
	check(t, err)
	for name, want := range files {
		if got, _ := os.ReadFile(testenv.Repo(name)); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date: run `go generate ./asset`", name)
		}
	}
}

// inC declares name as a t.
func inC(t *cType, name string) string {
	constant := map[bool]string{true: "const "}[t.constant]
	switch t.kind {
	case pointer:
		return inC(t.elem, "*"+constant+name)
	case array:
		return inC(t.elem, fmt.Sprintf("(%s)[%d]", name, t.length))
	case function:
		var all []string
		for _, p := range t.parameters {
			all = append(all, inC(p.of, p.name))
		}
		return inC(t.elem, "(*"+name+")("+strings.Join(all, ", ")+")")
	default:
		return constant + t.name + " " + name
	}
}

// The compiler is the judge of each type, offset and value that was read, and its
// preprocessor of whether any function was missed.
func TestTheCCompilerAgrees(t *testing.T) {
	if unsafe.Sizeof(uintptr(0)) != 8 {
		t.Skip("the layouts are those of a 64-bit machine")
	}
	a := runtimeAPI(t)
	var c output
	c.line(`#include "abuild.h"`)
	for _, d := range a.types {
		for i, v := range d.values {
			c.line("_Static_assert(%s == %d && sizeof(%s) == 4, %[1]q);", v, i, d.name)
		}
		l := a.layoutOf(d)
		for i, f := range d.fields {
			c.line("_Static_assert(sizeof(%s) == %d && _Alignof(%[1]s) == %[3]d && offsetof(%[1]s, %[4]s) == %d, %[4]q);",
				d.name, l.size, l.alignment, f.name, l.offsets[i])
			c.line("void %s_%s_(%[1]s *s) { %[3]s = &s->%[2]s; (void)p; }", d.name, f.name, inC(f.of, "*p"))
		}
	}
	for _, f := range a.functions {
		c.line("%s = %s;", inC(f.of, f.name+"_"), f.name)
	}
	source, cc := filepath.Join(t.TempDir(), "api.c"), testenv.Program(t, "cc")
	check(t, os.WriteFile(source, c.Bytes(), 0o666))
	ctest.Run(t, cc, "-std=c11", "-Wall", "-Werror", "-fsyntax-only", "-I"+testenv.Repo("runtime", "include"), source)

	expanded := ctest.Run(t, cc, "-E", "-P", testenv.Repo("runtime", "include", "abuild.h"), "-I"+testenv.Repo("runtime", "include"))
	for _, m := range regexp.MustCompile(`(?m)(?:^|; )(?:const )?(\w+) \*?(ab_\w+)\(`).FindAllStringSubmatch(expanded, -1) {
		if m[1] != "return" && !slices.ContainsFunc(a.functions, func(f variable) bool { return f.name == m[2] }) {
			t.Errorf("%s was not read", m[2])
		}
	}
}

func TestEachBindingCoversEveryFunction(t *testing.T) {
	a := runtimeAPI(t)
	// A binding has its own way to do these.
	own := "ab_id_of ab_mount ab_result_name ab_get_" + strings.ToLower(strings.Join(a.assets, " ab_get_"))
	for pattern, also := range map[string]string{
		"include/abuild.hpp":     "ab_atlas_find ab_clip_find ab_clip_apply ab_transform_matrix ab_mip_range ab_audio_range", // C++ calls them as they are
		"bindings/rust/src/*.rs": "ab_view_component",
		"bindings/zig/src/*.zig": "",
	} {
		paths, err := filepath.Glob(testenv.Repo("runtime", pattern))
		check(t, err)
		if strings.HasSuffix(pattern, "hpp") {
			parts, _ := filepath.Glob(testenv.Repo("runtime", "include", "abuild", "cpp", "*.hpp"))
			paths = append(paths, parts...)
		}
		named := strings.Fields(own + " " + also)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			check(t, err)
			if !bytes.HasPrefix(text, []byte("// Code generated")) {
				named = append(named, regexp.MustCompile(`ab_\w+`).FindAllString(string(text), -1)...)
			}
		}
		for _, f := range a.functions {
			if !slices.Contains(named, f.name) {
				t.Errorf("%s never uses %s", pattern, f.name)
			}
		}
	}
}

// With no compiler for Odin, this holds it to Zig, and looks for names that would clash.
func TestOdinDeclaresWhatZigDoes(t *testing.T) {
	a := runtimeAPI(t)
	helpers, err := os.ReadFile(testenv.Repo(dir, "odin/abuild/helpers.odin"))
	check(t, err)
	facts := func(text []byte) (all []string) {
		for _, m := range regexp.MustCompile(`assert\(@?(size|offset)_?[oO]f\((.*)\) == (\d+)\)`).FindAllSubmatch(text, -1) {
			all = append(all, strings.NewReplacer("_", "", `"`, "").Replace(string(bytes.Join(m[1:], nil))))
		}
		return all
	}
	if o, z := facts(odin(a)), facts(zig(a)); len(o) == 0 || !slices.Equal(o, z) {
		t.Errorf("Odin asserts %v\nand Zig %v", o, z)
	}
	declared := map[string]bool{"types": true, "lib": true}
	for _, m := range regexp.MustCompile(`(?m)^\t?(\w+) ::`).FindAllStringSubmatch(string(odin(a))+string(helpers), -1) {
		if declared[m[1]] || gen.IsKeyword(m[1], ".odin") {
			t.Errorf("Odin cannot declare %s", m[1])
		}
		declared[m[1]] = true
	}
}

func TestOtherCIsRefused(t *testing.T) {
	for _, header := range []string{"typedef union u { int x; } ab_u;", "long ab_f(void);", "int ab_count;", "int ab_f(int);",
		"typedef enum e { AB_A = 4 } ab_e;", "typedef struct s { int x : 3; } ab_s;", "static inline int ab_f(void) { return 0; }"} {
		if err := (&api{named: map[string]*declaration{}}).parse(header); err == nil {
			t.Errorf("%q was read", header)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("typedef struct a { int x, *y[2]; void (*f)(void); } ab_a; typedef enum e { AB_E_A = 0, AB_E_B } ab_e; ab_e ab_f(const ab_a *a);")
	f.Fuzz(func(t *testing.T, header string) {
		a := &api{named: map[string]*declaration{}}
		if a.parse(header) == nil && slices.ContainsFunc(a.functions, func(f variable) bool { return f.name == "" }) {
			t.Error("a function has no name")
		}
	})
}

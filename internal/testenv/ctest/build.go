package ctest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

// Options say which runtime a program gets. The default has hot reload, and the
// machine's Compressions where their libraries are there.
type Options struct {
	// Bare leaves out hot reload and the libraries.
	Bare bool
	// Without names files of runtime/src that the program stands in for.
	Without []string
}

// Build links a program with the runtime. Each of args is a C file, or one of the
// compiler's flags in one word. The headers of runtime/testdata are found anywhere.
func (m *Machine) Build(t testing.TB, args ...string) *Program {
	t.Helper()
	return m.BuildWith(t, Options{}, args...)
}

// BuildWith is Build with another runtime.
func (m *Machine) BuildWith(t testing.TB, o Options, args ...string) *Program {
	t.Helper()
	m.need(t)
	flags, link := slices.Concat(strict(), []string{m.optimization()}), slices.Clone(m.link)
	var features []string
	if !o.Bare {
		codecFlags, codecs := m.codecs(t)
		features = append(codecFlags, "-DAB_WITH_HOT_RELOAD")
		link = slices.Concat(codecs, link, []string{"-lm"})
	}
	library := slices.DeleteFunc(glob(t, testenv.Repo("runtime", "src", "*.c")), func(path string) bool {
		return slices.Contains(o.Without, filepath.Base(path))
	})
	if m == Windows {
		library = append(library, testenv.Repo("internal", "testenv", "ctest", "testdata", "windows_main.c"))
	} else {
		link = append(link, "-pthread")
	}
	objects := m.objects(t, library, flags, features)

	var sources []string
	for _, arg := range args {
		switch {
		case strings.HasPrefix(arg, "-l"), strings.HasPrefix(arg, "-Wl,"):
			link = append(link, arg)
		case strings.HasPrefix(arg, "-"):
			flags = append(flags, arg)
		default:
			sources = append(sources, arg)
		}
	}
	objects = append(objects, m.objects(t, sources, append(flags, "-I"+testenv.Repo("runtime", "testdata")), features)...)
	path, err := m.program(objects, link)
	if err != nil {
		t.Fatal(err)
	}
	return &Program{machine: m, path: path}
}

// With sanitizers, optimising takes five times as long to compile, which only a long
// run of a fuzzer wins back.
func (m *Machine) optimization() string {
	if m.isHost() && (m != fuzzer || os.Getenv("ABUILD_FUZZ") == "") {
		return "-O0"
	}
	return "-O1"
}

func glob(t testing.TB, elem ...string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(elem...))
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", filepath.Join(elem...), err)
	}
	return paths
}

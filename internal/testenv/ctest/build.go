package ctest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/testenv"
)

// Options say which runtime a program gets. The default has hot reload, and zstd and
// LZ4 where the machine has them.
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
	flags, link := slices.Concat(strict, []string{"-O1"}), slices.Clone(m.link)
	if !o.Bare {
		codecFlags, codecs := m.codecs(t)
		flags = slices.Concat(flags, []string{"-DAB_WITH_HOT_RELOAD"}, codecFlags)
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
	objects := m.objects(t, library, flags)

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
	objects = append(objects, m.objects(t, sources, append(flags, "-I"+testenv.Repo("runtime", "testdata")))...)
	p := &Program{machine: m, path: filepath.Join(t.TempDir(), "program.exe")}
	if out, err := exec.Command(m.compiler, slices.Concat(m.flags, []string{"-o", p.path}, objects, link)...).CombinedOutput(); err != nil {
		t.Fatalf("cannot link %v for %s: %v\n%s", sources, m, err, out)
	}
	return p
}

func glob(t testing.TB, elem ...string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(elem...))
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", filepath.Join(elem...), err)
	}
	return paths
}

var compilers = make(chan struct{}, runtime.GOMAXPROCS(0))

func (m *Machine) objects(t testing.TB, sources, flags []string) []string {
	t.Helper()
	objects, errs := make([]string, len(sources)), make([]error, len(sources))
	headers := &headers{}
	var wg sync.WaitGroup
	for i, source := range sources {
		wg.Go(func() { objects[i], errs[i] = m.object(source, slices.Concat(flags, m.flags), headers) })
	}
	wg.Wait()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	return objects
}

// objectCache keeps objects from one run to the next, for a day after their last use.
var objectCache = sync.OnceValues(func() (string, error) {
	dir, err := testenv.CacheDir("objects")
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
	return dir, err
})

// compiling has a lock for each object, so that tests wait for one compiler.
var compiling sync.Map

func (m *Machine) object(source string, flags []string, h *headers) (string, error) {
	dir, err := objectCache()
	if err != nil {
		return "", err
	}
	key, err := h.key(m.version, source, flags)
	if err != nil {
		return "", err
	}
	object := filepath.Join(dir, key+".o")
	lock, _ := compiling.LoadOrStore(key, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	if now := time.Now(); os.Chtimes(object, now, now) == nil {
		return object, nil
	}
	compilers <- struct{}{}
	defer func() { <-compilers }()
	draft := fmt.Sprintf("%s.%d", object, os.Getpid())
	if out, err := exec.Command(m.compiler, slices.Concat(flags, []string{"-pipe", "-c", "-o", draft, "-xc", source})...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot compile %s for %s: %w\n%s", source, m, err, out)
	}
	if again, _ := new(headers).key(m.version, source, flags); again != key {
		// A file was saved meanwhile, so no other run may take this object.
		return draft, nil
	}
	return object, os.Rename(draft, object)
}

// headers remembers the files that some sources include.
type headers struct{ files sync.Map }

type scanned struct {
	sum      [sha256.Size]byte
	includes []string
}

var includeLine = regexp.MustCompile(`^\s*#\s*include\s*["<]([^">]+)`)

func (h *headers) scan(path string) (scanned, error) {
	read, _ := h.files.LoadOrStore(path, sync.OnceValues(func() (scanned, error) {
		text, err := os.ReadFile(path)
		s := scanned{sum: sha256.Sum256(text)}
		for line := range strings.Lines(string(text)) {
			if !strings.Contains(line, "include") {
				continue
			}
			if match := includeLine.FindStringSubmatch(line); match != nil {
				s.includes = append(s.includes, match[1])
			}
		}
		return s, err
	}))
	return read.(func() (scanned, error))()
}

// key digests a source, with every file that it could include but the system's. It
// has no folder's name, so that a header generated in a new place still hits.
func (h *headers) key(version, source string, flags []string) (string, error) {
	if _, err := h.scan(source); err != nil {
		return "", err
	}
	sum := sha256.New()
	fmt.Fprintln(sum, version, filepath.Base(source))
	var dirs []string
	for _, flag := range flags {
		if dir, ok := strings.CutPrefix(flag, "-I"); ok {
			dirs = append(dirs, dir)
		} else {
			fmt.Fprintln(sum, flag)
		}
	}
	seen := map[string]bool{}
	var visit func(path string)
	visit = func(path string) {
		file, err := h.scan(path)
		if err != nil || seen[path] {
			return
		}
		seen[path] = true
		fmt.Fprintf(sum, "%x\n", file.sum)
		for _, name := range file.includes {
			for _, dir := range append([]string{filepath.Dir(path)}, dirs...) {
				visit(filepath.Join(dir, name))
			}
		}
	}
	visit(source)
	return fmt.Sprintf("%x", sum.Sum(nil)[:16]), nil
}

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

var compilers = make(chan struct{}, runtime.GOMAXPROCS(0))

// objects compiles sources. Only those that test a feature get the flags in features,
// so that the rest are shared by every form of the runtime.
func (m *Machine) objects(t testing.TB, sources, flags, features []string) []string {
	t.Helper()
	objects, errs := make([]string, len(sources)), make([]error, len(sources))
	headers := &headers{}
	var wg sync.WaitGroup
	for i, source := range sources {
		wg.Go(func() { objects[i], errs[i] = m.object(source, slices.Concat(flags, m.flags), features, headers) })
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

func (m *Machine) object(source string, flags, features []string, h *headers) (string, error) {
	dir, err := objectCache()
	if err != nil {
		return "", err
	}
	files := h.closure(source, flags)
	if slices.ContainsFunc(files, func(file scanned) bool { return file.testsFeature }) {
		flags = slices.Concat(flags, features)
	}
	key := m.key(source, flags, files)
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
	if m.key(source, flags, new(headers).closure(source, flags)) != key {
		// A file was saved meanwhile, so no other run may take this object.
		return draft, nil
	}
	return object, os.Rename(draft, object)
}

// headers remembers the files that some sources include.
type headers struct{ files sync.Map }

type scanned struct {
	sum          [sha256.Size]byte
	includes     []string
	testsFeature bool
}

var includeLine = regexp.MustCompile(`^\s*#\s*include\s*["<]([^">]+)`)

func (h *headers) scan(path string) (scanned, error) {
	read, _ := h.files.LoadOrStore(path, sync.OnceValues(func() (scanned, error) {
		text, err := os.ReadFile(path)
		s := scanned{sum: sha256.Sum256(text)}
		for line := range strings.Lines(string(text)) {
			if strings.Contains(line, "AB_WITH_") && (strings.Contains(line, "#") || strings.Contains(line, "defined")) {
				s.testsFeature = true
			}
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

// closure is a source, with every file that it could include but the system's.
func (h *headers) closure(source string, flags []string) (files []scanned) {
	var dirs []string
	for _, flag := range flags {
		if dir, ok := strings.CutPrefix(flag, "-I"); ok {
			dirs = append(dirs, dir)
		}
	}
	seen := map[string]bool{}
	var visit func(path string)
	visit = func(path string) {
		file, err := h.scan(path)
		if err != nil || seen[path] {
			return
		}
		seen[path], files = true, append(files, file)
		for _, name := range file.includes {
			visit(filepath.Join(filepath.Dir(path), name))
			for _, dir := range dirs {
				visit(filepath.Join(dir, name))
			}
		}
	}
	visit(source)
	return files
}

// key has no folder's name, so that a header generated in a new place still hits.
func (m *Machine) key(source string, flags []string, files []scanned) string {
	sum := sha256.New()
	fmt.Fprintln(sum, m.version, filepath.Base(source))
	for _, flag := range flags {
		if !strings.HasPrefix(flag, "-I") {
			fmt.Fprintln(sum, flag)
		}
	}
	for _, file := range files {
		sum.Write(file.sum[:])
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16])
}

package ctest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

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

func (m *Machine) object(source string, flags, features []string, h *headers) (string, error) {
	files := h.closure(source, flags)
	if slices.ContainsFunc(files, func(file scanned) bool { return file.testsFeature }) {
		flags = slices.Concat(flags, features)
	}
	key := m.key(source, flags, files)
	return cached(key+".o", func(path string) error {
		if out, err := exec.Command(m.compiler, slices.Concat(flags, []string{"-pipe", "-c", "-o", path, "-xc", source})...).CombinedOutput(); err != nil {
			return fmt.Errorf("cannot compile %s for %s: %w\n%s", source, m, err, out)
		}
		if m.key(source, flags, new(headers).closure(source, flags)) != key {
			return errNotForKeeping // a file was saved meanwhile
		}
		return nil
	})
}

// program links objects, whose names stand for their contents.
func (m *Machine) program(objects, flags []string) (string, error) {
	args := slices.Concat(m.flags, objects, flags)
	return cached(m.key("", args, nil)+".exe", func(path string) error {
		if out, err := exec.Command(m.compiler, append(args, "-o", path)...).CombinedOutput(); err != nil {
			return fmt.Errorf("cannot link for %s: %w\n%s", m, err, out)
		}
		return nil
	})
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

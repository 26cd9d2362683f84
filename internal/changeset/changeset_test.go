package changeset

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func sample(t *testing.T) *Set {
	s := &Set{
		Root:  t.TempDir(),
		Moves: []Move{{"art", "new/deep/art"}, {"a.txt", "A.txt"}},
		Writes: []Write{
			{"new/deep/art/b.txt", []byte("b"), []byte("b2")},
			{"fresh/c.txt", nil, []byte("c")},
			{"d.txt", []byte("d"), []byte("d2")},
		},
	}
	files := fstest.MapFS{"a.txt": {Data: []byte("a")}, "art/b.txt": {Data: []byte("b")}, "art/in/e.txt": {Data: []byte("e")}, "d.txt": {Data: []byte("d")}}
	if err := os.CopyFS(s.Root, files); err != nil {
		t.Fatal(err)
	}
	return s
}

func contents(t *testing.T, root string) map[string]string {
	all := map[string]string{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(filepath.Join(root, name))
		all[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestApply(t *testing.T) {
	s := sample(t)
	if err := s.Apply(t.Context()); err != nil {
		t.Fatal(err)
	}
	want := map[string]string{
		".": "", "A.txt": "a", "d.txt": "d2", "fresh": "", "fresh/c.txt": "c", "new": "", "new/deep": "", "new/deep/art": "",
		"new/deep/art/b.txt": "b2", "new/deep/art/in": "", "new/deep/art/in/e.txt": "e",
	}
	if diff := cmp.Diff(want, contents(t, s.Root)); diff != "" {
		t.Error(diff)
	}
}

// countdown ends after it has been asked a number of times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestAnInterruptAtAnyStepChangesNothing(t *testing.T) {
	for steps := range 5 {
		s := sample(t)
		before := contents(t, s.Root)
		if err := s.Apply(&countdown{t.Context(), steps}); !errors.Is(err, context.Canceled) {
			t.Errorf("after %d steps: %v", steps, err)
		}
		if diff := cmp.Diff(before, contents(t, s.Root)); diff != "" {
			t.Errorf("after %d steps: %s", steps, diff)
		}
	}
}

func TestAFailureChangesNothing(t *testing.T) {
	for want, spoil := range map[string]func(*Set){
		"d.txt: cannot be written: it has changed": func(s *Set) { s.Writes[2].Old = []byte("older") },
		"d.txt: cannot be written: d.txt is in":    func(s *Set) { s.Writes[2].Old = nil },
		"a.txt: cannot be moved: d.txt is in":      func(s *Set) { s.Moves[1].To = "d.txt" },
		"art/in/e.txt: the file is read-only":      func(s *Set) { _ = os.Chmod(s.host("art/in/e.txt"), 0o444) },
		"d.txt: the file is read-only":             func(s *Set) { _ = os.Chmod(s.host("d.txt"), 0o444) },
	} {
		s := sample(t)
		before := contents(t, s.Root)
		spoil(s)
		if err := s.Apply(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if diff := cmp.Diff(before, contents(t, s.Root)); diff != "" {
			t.Errorf("%s: %s", want, diff)
		}
	}
}

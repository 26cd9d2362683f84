package actions

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/abuild/abuild/internal/stamp"
)

func TestUnchanged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, young := range []bool{false, true} {
		write("A")
		s, err := ReadSource(io.Discard, path)
		if s.Young = young; err != nil || !s.Unchanged(path) {
			t.Fatalf("young %v: a file that nothing wrote to has changed (%v)", young, err)
		}
		write("B")
		if s.Unchanged(path) {
			t.Errorf("young %v: an edit was missed", young)
		}
		// As where the clock is too coarse for the stamp to have moved.
		coarse := s
		if coarse.Stamp = stamp.Of(path); young && coarse.Unchanged(path) {
			t.Error("a young stamp was trusted")
		}
		write("A")
		if s.Unchanged(path) {
			t.Errorf("young %v: an edit and its undoing were missed", young)
		}
	}
}

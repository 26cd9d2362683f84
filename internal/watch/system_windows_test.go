package watch

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/stamp"
)

func (s *system) watched() (folders []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for at := range s.trees {
		folders = append(folders, at.folder)
	}
	return folders
}

// This watcher has no sweep, so only an event can find a change.
func TestOneWatchServesATree(t *testing.T) {
	root := realFolder(t.TempDir())
	art, trees := filepath.Join(root, "art"), filepath.Join(root, "art", "trees")
	path := filepath.Join(trees, "樺.png")
	write(t, path, "text")
	e, err := newEvents(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer e.close()
	w := &Watcher{Options: Options{Pause: func() {}}, events: e}
	w.Follow(Files{root: stamp.Of(root), art: stamp.Of(art), trees: stamp.Of(trees), path: stamp.Of(path)}, time.Now())
	if got := e.system.watched(); !slices.Equal(got, []string{root}) {
		t.Errorf("it holds %q open, which keeps the folders above from being renamed", got)
	}
	for _, folder := range []string{art, trees} { // Wine follows only folders that have been listed since.
		_, _ = os.ReadDir(folder)
	}
	write(t, path, "more text")
	expect(t, w, path)
}

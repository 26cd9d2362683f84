package watch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/stamp"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

// Polling would hide a fault in the events from any test of Wait.
func TestEventsArriveForAFileInANewFolder(t *testing.T) {
	e, err := newEvents(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer e.close()
	root := realFolder(t.TempDir())
	path := filepath.Join(root, "new", "file")
	for _, named := range []string{filepath.Dir(path), path} {
		if err := e.follow(Files{path: stamp.Of(path)}, func() {}); err != nil {
			t.Fatal(err)
		}
		e.take()
		write(t, path, named)
		for !slices.Contains(e.take(), named) {
			select {
			case <-e.arrived:
			case <-time.After(time.Minute):
				t.Fatalf("no event named %s", named)
			}
		}
	}
	if got := e.system.watched(); !slices.Equal(got, []string{filepath.Dir(path)}) {
		t.Errorf("still watching %q", got)
	}
}

func newWatcher(t *testing.T, say func(string)) *Watcher {
	w := New(Options{Say: say, Pause: func() {}})
	t.Cleanup(w.Close)
	return w
}

func expect(t *testing.T, w *Watcher, want ...string) {
	t.Helper()
	patience := time.Minute
	if len(want) == 0 {
		patience = 2 * pollEvery
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	if moved, err := w.Wait(ctx); !slices.Equal(moved, want) || (err == nil) != (len(want) > 0) {
		t.Fatalf("got %q and %v, want %q", moved, err, want)
	}
}

func TestAChangeIsReturnedOnce(t *testing.T) {
	path, other := filepath.Join(t.TempDir(), "file"), filepath.Join(t.TempDir(), "other")
	w := newWatcher(t, func(text string) { t.Error(text) })
	write(t, path, "text")
	read, start := Files{path: stamp.Of(path)}, time.Now()
	w.Follow(read, start)
	expect(t, w)

	write(t, path, "more text")
	expect(t, w, path)
	w.Follow(read, start) // The build that was running ends.
	w.Add(read)
	expect(t, w)

	w.Follow(read, time.Now()) // A later one cannot have missed it, so what it read counts.
	expect(t, w, path)

	write(t, other, "text")
	w.Add(Files{other: stamp.Absent})
	expect(t, w, other)
}

// This watcher has no sweep, so only an event can find the change.
func TestAnEventFindsAFileBehindALink(t *testing.T) {
	root := realFolder(t.TempDir())
	target, link := filepath.Join(root, "far", "file"), filepath.Join(root, "link")
	write(t, target, "text")
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	e, err := newEvents(nil)
	if err != nil {
		t.Fatal(err)
	}
	w := &Watcher{Options: Options{Pause: func() {}}, events: e}
	defer e.close()
	w.Follow(Files{link: stamp.Of(link)}, time.Now())
	write(t, target, "more text")
	expect(t, w, link)
}

package watch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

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
	e, err := newEvents()
	if err != nil {
		t.Fatal(err)
	}
	defer e.close()
	root := realFolder(t.TempDir())
	path := filepath.Join(root, "new", "file")
	for _, named := range []string{filepath.Dir(path), path} {
		if err := e.follow(Files{path: stamp.Of(path)}); err != nil {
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
	if got := e.system.WatchList(); !slices.Equal(got, []string{filepath.Dir(path)}) {
		t.Errorf("still watching %q", got)
	}
}

func TestAnOverflowAsksForALookAtEveryFile(t *testing.T) {
	w := New(false, func(text string) { t.Error(text) })
	defer w.Close()
	path := filepath.Join(t.TempDir(), "file")
	write(t, path, "text") // No event names it, since its folder is not watched yet.
	w.events.system.Errors <- fsnotify.ErrEventOverflow
	select {
	case <-w.events.arrived:
	case <-time.After(time.Minute):
		t.Fatal("the overflow woke nobody")
	}
	if moved, err := w.Wait(t.Context(), Files{path: stamp.Absent}); err != nil || !slices.Equal(moved, []string{path}) {
		t.Errorf("got %q and %v", moved, err)
	}
}

func TestWaitFallsBackOnPolling(t *testing.T) {
	var said string
	w := New(false, func(text string) { said = text })
	w.events.close() // From here on, adding a folder fails.
	path := filepath.Join(t.TempDir(), "file")
	write(t, path, "text")
	moved, err := w.Wait(t.Context(), Files{path: stamp.Absent})
	if err != nil || !slices.Equal(moved, []string{path}) || said == "" || w.events != nil {
		t.Errorf("got %q and %v, and it said %q", moved, err, said)
	}
}

func TestWaitEndsWithItsContextIfNothingMoves(t *testing.T) {
	w := New(false, func(text string) { t.Error(text) })
	defer w.Close()
	path := filepath.Join(t.TempDir(), "file")
	write(t, path, "text")
	ctx, cancel := context.WithTimeout(t.Context(), 2*pollEvery)
	defer cancel()
	if moved, err := w.Wait(ctx, Files{path: stamp.Of(path)}); len(moved) > 0 || err == nil {
		t.Errorf("got %q and %v", moved, err)
	}
}

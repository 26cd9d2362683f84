//go:build !windows

package watch

import (
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/abuild/abuild/internal/stamp"
)

func (s *system) watched() []string { return s.watcher.WatchList() }

func TestAnOverflowAsksForALookAtEveryFile(t *testing.T) {
	lost := make(chan struct{}, 1)
	e, err := newEvents(lost)
	if err != nil {
		t.Fatal(err)
	}
	defer e.close()
	e.system.watcher.Errors <- fsnotify.ErrEventOverflow
	select {
	case <-lost:
	case <-time.After(time.Minute):
		t.Fatal("the overflow woke nobody")
	}
}

func TestWaitFallsBackOnPolling(t *testing.T) {
	var said string
	w := newWatcher(t, func(text string) { said = text })
	w.events.close() // From here on, adding a folder fails.
	path := filepath.Join(t.TempDir(), "file")
	w.Follow(Files{path: stamp.Absent}, time.Now())
	write(t, path, "text")
	if expect(t, w, path); said == "" {
		t.Error("it said nothing")
	}
}

func TestKqueueMayTakeHalfOfTheDescriptors(t *testing.T) {
	folder := t.TempDir()
	for i := range 9 {
		write(t, filepath.Join(folder, strconv.Itoa(i)), "")
	}
	folders := map[string]bool{folder: true}
	if fits, tooMany := fitsKqueue(folders, 20), fitsKqueue(folders, 19); fits != nil || tooMany == nil {
		t.Errorf("a folder and nine files gave %v with 20 descriptors, and %v with 19", fits, tooMany)
	}
}

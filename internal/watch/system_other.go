//go:build !windows

package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

// system is the source of events. It has a watch for each folder.
type system struct{ watcher *fsnotify.Watcher }

func newSystem(e *events) (*system, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			select {
			case event, open := <-watcher.Events:
				if !open {
					return
				}
				e.note(event.Name, event.Op == fsnotify.Write)
			case _, open := <-watcher.Errors: // Events overflowed, and a look at every file makes up for them.
				if !open {
					return
				}
				signal(e.lost)
			}
		}
	}()
	return &system{watcher}, nil
}

func (s *system) close() { _ = s.watcher.Close() }

// watch replaces the folders that are watched.
func (s *system) watch(wanted map[string]bool) error {
	var limit syscall.Rlimit
	if runtime.GOOS != "linux" && syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil {
		if err := fitsKqueue(wanted, uint64(limit.Cur)); err != nil { //nolint:unconvert // It is signed on FreeBSD.
			return err
		}
	}
	for _, folder := range s.watcher.WatchList() {
		if !wanted[folder] {
			_ = s.watcher.Remove(folder)
		}
	}
	for folder := range wanted {
		// One that is watched already is added too, as it may be a new folder of that name.
		switch err := s.watcher.Add(folder); {
		case errors.Is(err, syscall.ENOSPC):
			return errors.New("there are more folders than fs.inotify.max_user_watches allows")
		case err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission):
			return err
		}
	}
	return nil
}

// fitsKqueue fails if watching would leave builds short of descriptors. On macOS a watch
// of a folder keeps each file in it open.
func fitsKqueue(folders map[string]bool, descriptors uint64) error {
	var needed uint64
	for folder := range folders {
		entries, _ := os.ReadDir(folder)
		if needed += 1 + uint64(len(entries)); needed > descriptors/2 {
			return fmt.Errorf("they would take more than half of the %d files that a process may have open", descriptors)
		}
	}
	return nil
}

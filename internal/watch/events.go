package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"

	"github.com/abuild/abuild/internal/stamp"
)

// maxNames bounds the names that are kept between two looks. They are only hints.
const maxNames = 4096

// events gathers the system's events. It watches folders and never files, because a
// save by rename puts another file in the watched one's place.
type events struct {
	system  *fsnotify.Watcher
	arrived chan struct{}    // there are names to take
	lost    chan<- struct{}  // some were not kept
	places  map[string]place // from the last call of follow

	mu    sync.Mutex
	known map[string]bool // the files, as events name them
	// aliases gives the files that events name otherwise, because of a link.
	aliases map[string][]string
	names   map[string]bool
}

// place is what had to be asked of the disk to watch a path.
type place struct {
	stamp    stamp.Stamp
	isFolder bool
	target   string // where it leads, if it is a link
}

func placeOf(path string, s stamp.Stamp) place {
	p := place{stamp: s}
	info, err := os.Lstat(path)
	if p.isFolder = err == nil && info.IsDir(); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		p.target, _ = filepath.EvalSymlinks(path)
		info, err = os.Stat(path)
		p.isFolder = err == nil && info.IsDir()
	}
	return p
}

// realFolder returns a folder's path without links, or that of the nearest one above
// that exists. The system has one watch for a folder, however many paths lead to it.
func realFolder(folder string) string {
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if resolved, err := filepath.EvalSymlinks(folder); err == nil {
			return resolved
		}
	}
	return folder
}

func newEvents(lost chan<- struct{}) (*events, error) {
	system, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	e := &events{system: system, arrived: make(chan struct{}, 1), lost: lost, names: map[string]bool{}}
	go e.gather()
	return e, nil
}

func (e *events) close() { _ = e.system.Close() }

func (e *events) gather() {
	for {
		select {
		case event, open := <-e.system.Events:
			if !open {
				return
			}
			if !e.note(event) {
				continue
			}
			signal(e.arrived)
		case _, open := <-e.system.Errors: // Events overflowed, and a look at every file makes up for them.
			if !open {
				return
			}
			signal(e.lost)
		}
	}
}

// note keeps an event's name, and reports whether it is worth a look. A write to a
// file that no build uses, such as a log, is not.
func (e *events) note(event fsnotify.Event) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	name := filepath.Clean(event.Name)
	if !e.known[name] && event.Op == fsnotify.Write && !e.names[name] {
		return false
	}
	if len(e.names) < maxNames {
		e.names[name], e.names[filepath.Dir(name)] = true, true
	} else {
		signal(e.lost)
	}
	return true
}

func (e *events) take() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer clear(e.names)
	var paths []string
	for name := range e.names {
		paths = append(append(paths, name), e.aliases[name]...)
	}
	return paths
}

// follow watches the folders in which the files can change, and no others.
func (e *events) follow(files Files, pause func()) error {
	places, known := make(map[string]place, len(files)), make(map[string]bool, len(files))
	resolved, wanted := map[string]string{}, map[string]bool{}
	aliases := map[string][]string{}
	know := func(name, path string) {
		if known[name] = true; name != path {
			aliases[name] = append(aliases[name], path)
		}
	}
	want := func(folder string) string {
		if resolved[folder] == "" {
			resolved[folder] = realFolder(folder)
			wanted[resolved[folder]] = true
		}
		return resolved[folder]
	}
	for path, s := range files {
		pause()
		p, ok := e.places[path]
		if !ok || p.stamp != s {
			p = placeOf(path, s)
		}
		switch places[path] = p; {
		case p.isFolder:
			know(want(path), path)
		case p.target != "":
			want(filepath.Dir(p.target))
			know(p.target, path)
			fallthrough
		default:
			know(filepath.Join(want(filepath.Dir(path)), filepath.Base(path)), path)
		}
	}
	e.mu.Lock()
	e.places, e.known, e.aliases = places, known, aliases
	e.mu.Unlock()
	for _, folder := range e.system.WatchList() {
		if !wanted[folder] {
			_ = e.system.Remove(folder)
		}
	}
	for folder := range wanted {
		// One that is watched already is added too, as it may be a new folder of that name.
		switch err := e.system.Add(folder); {
		case errors.Is(err, syscall.ENOSPC):
			return errors.New("there are more folders than fs.inotify.max_user_watches allows")
		case err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission):
			return err
		}
	}
	return nil
}

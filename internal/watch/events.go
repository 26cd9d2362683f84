package watch

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/abuild/abuild/internal/stamp"
)

// maxNames bounds the names that are kept between two looks. They are only hints.
const maxNames = 4096

// events gathers the system's events. It watches folders and never files, because a
// save by rename puts another file in the watched one's place.
type events struct {
	system  *system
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

func newEvents(lost chan<- struct{}) (e *events, err error) {
	e = &events{arrived: make(chan struct{}, 1), lost: lost, names: map[string]bool{}}
	if e.system, err = newSystem(e); err != nil {
		return nil, err
	}
	return e, nil
}

func (e *events) close() { e.system.close() }

// note keeps an event's name, if it is worth a look. A write to a file that no build
// uses, such as a log, is not.
func (e *events) note(name string, isWrite bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if name = filepath.Clean(name); !e.known[name] && isWrite && !e.names[name] {
		return
	}
	if len(e.names) < maxNames {
		e.names[name], e.names[filepath.Dir(name)] = true, true
	} else {
		signal(e.lost)
	}
	signal(e.arrived)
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
	return e.system.watch(wanted)
}

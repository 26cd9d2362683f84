package graph

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/filename"
	"github.com/abuild/abuild/internal/layout"
)

// outputNames finds outputs that a disk which ignores case could not hold side by side.
// They fail on every system, so that whoever adds one is the first to know.
type outputNames map[string]outputName

type outputName struct {
	spelling string
	isAbove  bool // it is only a folder that an output lies in
}

func (taken outputNames) add(name string) *diag.Message {
	for isAbove := false; name != layout.OutputFolder; name, isAbove = layout.Parent(name), true {
		folded := filename.Fold(name)
		other, found := taken[folded]
		if !found {
			taken[folded] = outputName{name, isAbove}
			continue
		}
		if other.spelling != name && (!isAbove || !other.isAbove) {
			return diag.Errorf(name, "this output and %s differ only in case or Unicode form, which Windows and macOS take as one name", other.spelling).
				WithFix("rename one")
		}
		break
	}
	return nil
}

// unfitForWindows returns an error there, and elsewhere a warning, if an output has a
// name that Windows cannot hold.
func unfitForWindows(name string) (warning *diag.Message, err error) {
	why := filename.NotOnWindows(name)
	if why == "" {
		return nil, nil
	}
	m := diag.Errorf(name, "Windows cannot hold this file: %s", why).WithFix("rename the target, or its output")
	if runtime.GOOS == "windows" {
		return nil, diag.List{m}
	}
	return m, nil
}

// speller gives old outputs the case that they have now. A disk that ignores case keeps
// a name's first spelling, which would ship to one that does not.
type speller struct {
	probe       sync.Once
	ignoresCase bool

	mu      sync.Mutex
	folders map[string]map[string]string // the names that are yet to be checked, by their folds
}

// mendCase looks at each part of an output's path. A failure leaves a path that still works here.
func (b *builder) mendCase(name string) {
	s := &b.speller
	s.probe.Do(func() {
		_, err := os.Lstat(b.onDisk(path.Join(layout.OutputFolder, strings.ToUpper(layout.BuildLock))))
		s.ignoresCase, s.folders = err == nil, map[string]map[string]string{}
	})
	if !s.ignoresCase {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	folder := layout.OutputFolder
	for _, part := range strings.Split(name, "/")[1:] {
		names, folded := s.namesIn(b.onDisk(folder)), filename.Fold(part)
		wanted := path.Join(folder, part)
		if old, found := names[folded]; found && norm.NFC.String(old) != norm.NFC.String(part) {
			b.changeCase(path.Join(folder, old), wanted)
		}
		delete(names, folded)
		folder = wanted
	}
}

// changeCase goes by way of another name, since Wine and some file servers ignore a rename
// that changes only case. If it is cut short, an output is missing and is written again.
func (b *builder) changeCase(old, wanted string) {
	between := b.onDisk(fmt.Sprintf("%s/%016x", unfinishedFolder, rand.Uint64()))
	if b.isSameFile(old, wanted) && b.makeFolder(unfinishedFolder) == nil && os.Rename(b.onDisk(old), between) == nil {
		touchAll(between)
		_ = busy.Rename(between, b.onDisk(wanted))
	}
}

func (s *speller) namesIn(host string) map[string]string {
	key := filename.Fold(host)
	if s.folders[key] == nil {
		s.folders[key] = map[string]string{}
		entries, _ := os.ReadDir(host)
		for _, e := range entries {
			s.folders[key][filename.Fold(e.Name())] = e.Name()
		}
	}
	return s.folders[key]
}

// touchAll moves the stamps of what is renamed, since the saved graph may still
// know those files by the old spelling.
func touchAll(host string) {
	_ = filepath.WalkDir(host, func(name string, _ fs.DirEntry, _ error) error {
		_ = os.Chtimes(name, time.Time{}, time.Now())
		return nil
	})
}

func (b *builder) isSameFile(one, other string) bool {
	x, xErr := os.Lstat(b.onDisk(one))
	y, yErr := os.Lstat(b.onDisk(other))
	return xErr == nil && yErr == nil && os.SameFile(x, y)
}

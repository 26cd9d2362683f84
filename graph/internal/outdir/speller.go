package outdir

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/filename"
	"github.com/abuild/abuild/internal/layout"
)

// Speller gives old outputs the case that they have now. A disk that ignores case keeps
// a name's first spelling, which would ship to one that does not.
type Speller struct {
	Dir Dir

	probe       sync.Once
	ignoresCase bool

	mu      sync.Mutex
	folders map[string]map[string]string // the names that are yet to be checked, by their folds
}

// MendCase looks at each part of an output's path. A failure leaves a path that still works here.
func (s *Speller) MendCase(name string) {
	d := s.Dir
	s.probe.Do(func() {
		_, err := os.Lstat(d(path.Join(layout.OutputFolder, strings.ToUpper(layout.BuildLock))))
		s.ignoresCase, s.folders = err == nil, map[string]map[string]string{}
	})
	if !s.ignoresCase {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	folder := layout.OutputFolder
	for _, part := range strings.Split(name, "/")[1:] {
		names, folded := s.namesIn(d(folder)), filename.Fold(part)
		wanted := path.Join(folder, part)
		if old, found := names[folded]; found && norm.NFC.String(old) != norm.NFC.String(part) {
			d.changeCase(path.Join(folder, old), wanted)
		}
		delete(names, folded)
		folder = wanted
	}
}

func (s *Speller) namesIn(host string) map[string]string {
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

// changeCase goes by way of another name, since Wine and some file servers ignore a rename
// that changes only case. If it is cut short, an output is missing and is written again.
func (d Dir) changeCase(old, wanted string) {
	between := d(fmt.Sprintf("%s/%016x", Unfinished, rand.Uint64()))
	if d.isSameFile(old, wanted) && d.MakeFolder(Unfinished) == nil && os.Rename(d(old), between) == nil {
		touchAll(between)
		_ = busy.Rename(between, d(wanted))
	}
}

// touchAll moves the stamps of what is renamed, since the saved graph may still
// know those files by the old spelling.
func touchAll(host string) {
	_ = filepath.WalkDir(host, func(name string, _ fs.DirEntry, _ error) error {
		_ = os.Chtimes(name, time.Time{}, time.Now())
		return nil
	})
}

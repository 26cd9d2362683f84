package changeset

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
)

// Check returns a diag.List of all that is read-only among what the set would change,
// or nil. It goes by modes and not by what the system would allow: Perforce marks the
// files that are not checked out so, and those can still be renamed.
func (s *Set) Check() error {
	c := &checking{Set: s, seen: map[string]bool{}}
	for _, m := range s.Moves {
		c.folder(path.Dir(m.From))
		c.folder(path.Dir(m.To))
		_ = filepath.WalkDir(s.host(m.From), func(host string, e fs.DirEntry, err error) error {
			name := m.From + filepath.ToSlash(strings.TrimPrefix(host, s.host(m.From)))
			switch {
			case err != nil:
				c.faults = append(c.faults, diag.Errorf(name, "cannot be read: %v", diag.Cause(err)))
			case e.Name() == ".git" && e.IsDir(): // Git's objects are always read-only.
				return fs.SkipDir
			case e.Type().IsRegular() || e.IsDir() && name == m.From:
				c.check(name)
			}
			return nil
		})
	}
	for _, w := range s.Writes {
		name := s.origin(w.Path)
		c.folder(path.Dir(name))
		c.check(name)
	}
	if c.faults == nil {
		return nil
	}
	slices.SortStableFunc(c.faults, func(x, y *diag.Message) int { return strings.Compare(x.File, y.File) })
	c.faults[len(c.faults)-1].Notes = []string{"nothing was changed"}
	return c.faults
}

// origin returns where a path is before the moves.
func (s *Set) origin(name string) string {
	for _, m := range slices.Backward(s.Moves) {
		if rest, ok := strings.CutPrefix(name, m.To); ok && (rest == "" || rest[0] == '/') {
			return m.From + rest
		}
	}
	return name
}

type checking struct {
	*Set
	seen   map[string]bool
	faults diag.List
}

// folder checks the nearest folder that exists.
func (c *checking) folder(name string) {
	for ; name != "."; name = path.Dir(name) {
		if _, err := os.Stat(c.host(name)); err == nil {
			break
		}
	}
	c.check(name)
}

func (c *checking) check(name string) {
	if c.seen[name] {
		return
	}
	c.seen[name] = true
	switch info, err := os.Stat(c.host(name)); {
	case err != nil || info.Mode()&0o200 != 0:
	case !info.IsDir():
		c.faults = append(c.faults, diag.Errorf(name, "the file is read-only").WithFix("check it out of version control first"))
	case runtime.GOOS != "windows": // There the flag only marks a folder that has an icon of its own.
		c.faults = append(c.faults, diag.Errorf(name, "the folder is read-only").WithFix("make it writable"))
	}
}

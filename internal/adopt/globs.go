package adopt

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/abuild/abuild/internal/layout"
)

// pattern is the files in a folder, or below it, whose names end alike.
type pattern struct {
	dir  string // with its slash
	deep bool
	tail string
}

func (p pattern) String() string {
	switch {
	case p.deep && p.tail == "":
		return layout.EscapeGlob(p.dir) + "**"
	case p.deep:
		return layout.EscapeGlob(p.dir) + "**/*" + layout.EscapeGlob(p.tail)
	}
	return layout.EscapeGlob(p.dir) + "*" + layout.EscapeGlob(p.tail)
}

// among returns those of some sorted paths that match.
func (p pattern) among(paths []string) (found []string) {
	start, _ := slices.BinarySearch(paths, p.dir)
	for _, name := range paths[start:] {
		rest, inside := strings.CutPrefix(name, p.dir)
		if !inside {
			break
		}
		if strings.HasSuffix(rest, p.tail) && (p.deep || !strings.Contains(rest, "/")) {
			found = append(found, name)
		}
	}
	return found
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// choice is a pattern that a file could go by, if it takes in this many.
type choice struct {
	pattern
	least int
}

// cover returns few globs that match the wanted files and no barred path. Both are sorted.
// A file goes by the first of its choices that will do, or else by its own path.
func cover(wanted []*file, barred []string, choices func(*file) []choice) (globs []string) {
	var paths []string
	for _, f := range wanted {
		paths = append(paths, f.path)
	}
	covered, matches := map[string]bool{}, map[pattern][]string{}
	for _, f := range wanted {
		if covered[f.path] {
			continue
		}
		glob := layout.EscapeGlob(f.path)
		for _, c := range choices(f) {
			found, known := matches[c.pattern]
			if !known && c.among(barred) == nil {
				found = c.among(paths)
			}
			if matches[c.pattern] = found; len(found) >= c.least {
				glob = c.String()
				for _, name := range found {
					covered[name] = true
				}
				break
			}
		}
		globs = append(globs, glob)
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

// foldersOf returns those above a file, from the root down.
func foldersOf(name string) []string {
	dirs := []string{""}
	for i := range len(name) {
		if name[i] == '/' {
			dirs = append(dirs, name[:i+1])
		}
	}
	return dirs
}

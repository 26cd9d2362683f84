package graph

import (
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/starlark"
)

// adviseOnMissing says what to do about a path at which there is no file, given
// other names that could have been meant for its last part.
func (b *builder) adviseOnMissing(t *memo.Task, name string, others ...string) string {
	t = t.Aside()
	if p, _ := b.lookUp(t, name); p.isFolder() {
		return "that is a folder: name its files, as with glob"
	}
	if strings.HasPrefix(name, starlark.OutputFolder+"/") {
		return "files in " + starlark.OutputFolder + " are no sources: name the target that makes it"
	}
	folder := ""
	parts := strings.Split(name, "/")
	for i, part := range parts {
		l, err := b.list(t, folder)
		if err != nil {
			l = &listing{}
		}
		if found, ok := l.inAnyCase(part); ok {
			folder = path.Join(folder, found)
			continue
		}
		if near := diag.Nearest(path.Base(name), others); near != "" {
			return "did you mean :" + near + "?"
		}
		if near := diag.Nearest(part, l.namesAround(part)); near != "" {
			return "did you mean " + path.Join(folder, near, path.Join(parts[i+1:]...)) + "?"
		}
		return "add the file, or correct the name"
	}
	return folder + " differs only in case: use that spelling"
}

// inAnyCase returns the name, or else the first that differs from it only in case.
func (l *listing) inAnyCase(name string) (string, bool) {
	if _, ok := starlark.Search(l.entries, name); ok {
		return name, true
	}
	l.fold.Do(func() {
		l.folded = make(map[string]string, len(l.entries))
		for _, e := range slices.Backward(l.entries) {
			l.folded[strings.ToLower(e.Name)] = e.Name
		}
	})
	found, ok := l.folded[strings.ToLower(name)]
	return found, ok
}

// namesAround returns the names that sort nearest to one. Thousands of files can go
// missing from a folder at once, and each must not be compared with all that are left.
func (l *listing) namesAround(name string) (names []string) {
	const reach = 200
	at, _ := starlark.Search(l.entries, name)
	for _, e := range l.entries[max(0, at-reach):min(at+reach, len(l.entries))] {
		names = append(names, e.Name)
	}
	return names
}

package graph

import (
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/textfile"
)

// nearby yields a folder and those below it, shallowest first, and then the rest of the
// workspace. It stops early, since thousands of names can go missing at once.
func (b *builder) nearby(t *memo.Task, start string) func(func(string, *listing) bool) {
	const mostFolders = 250
	return func(yield func(string, *listing) bool) {
		for _, top := range slices.Compact([]string{start, ""}) {
			for queue, i := []string{top}, 0; i < len(queue); i++ {
				folder := queue[i]
				l, err := b.list(t, folder)
				if err != nil || top != start && folder == start {
					continue
				}
				if layout.IsOtherWorkspace(folder, l.entries) {
					continue
				}
				if !yield(folder, l) {
					return
				}
				for _, e := range l.folders() {
					if len(queue) == mostFolders {
						break
					}
					queue = append(queue, path.Join(folder, e))
				}
			}
		}
	}
}

func (l *listing) folders() []string {
	l.sift.Do(func() {
		for _, e := range l.entries {
			if e.Kind == layout.Folder && !e.Hidden() {
				l.below = append(l.below, e.Name)
			}
		}
	})
	return l.below
}

// nearestPath corrects each part of a path to the nearest name in its folder. It returns how
// far that got, with the rest as it was, and whether it got to the end.
func (b *builder) nearestPath(t *memo.Task, name string) (spelled string, whole bool) {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		l, err := b.list(t, spelled)
		if err != nil {
			l = &listing{}
		}
		found, ok := l.inAnyCase(part)
		if !ok {
			found = l.nearest(part)
		}
		if found == "" {
			return path.Join(spelled, path.Join(parts[i:]...)), false
		}
		spelled = path.Join(spelled, found)
	}
	return spelled, true
}

// nearest prefers the same name with another extension, which may be a long way off.
func (l *listing) nearest(name string) string {
	names := slices.DeleteFunc(l.namesAround(name), func(other string) bool { return other[0] == '.' || path.Ext(other) == ".meta" })
	stem := func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
	if i := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(stem(other), stem(name)) }); i >= 0 {
		return names[i]
	}
	// An extension that many share must not make unlike names alike.
	return diag.Nearest(name, slices.DeleteFunc(names, func(other string) bool {
		return path.Ext(other) == path.Ext(name) && diag.Nearest(stem(name), []string{stem(other)}) == ""
	}))
}

// fileElsewhere returns the path of a file that has the same name in another folder, or "".
func (b *builder) fileElsewhere(t *memo.Task, name string) string {
	p, _ := b.lookUp(t, layout.Parent(name))
	for folder, l := range b.nearby(t, p.pkg) {
		if i, ok := layout.Search(l.entries, path.Base(name)); ok && l.entries[i].Kind == layout.File {
			return path.Join(folder, path.Base(name))
		}
	}
	return ""
}

// targetElsewhere returns a target that has the same name in another package.
func (b *builder) targetElsewhere(t *memo.Task, l label.Label) (label.Label, bool) {
	for folder, listed := range b.nearby(t, l.Package) {
		if layout.PackageFiles(listed.entries) == nil {
			continue
		}
		if pkg, err := b.pkg(t, folder); err == nil && pkg.Find(l.Name) != nil {
			return label.Label{Package: folder, Name: l.Name}, true
		}
	}
	return l, false
}

// nearestPackage returns the folder of the package that was probably meant, or "".
func (b *builder) nearestPackage(t *memo.Task, name string) string {
	isPackage := func(folder string) bool {
		p, _ := b.lookUp(t, folder)
		return p.pkg == folder && folder != name
	}
	if spelled, whole := b.nearestPath(t, name); whole && isPackage(spelled) {
		return spelled
	}
	for folder := range b.nearby(t, "") {
		if path.Base(folder) == path.Base(name) && isPackage(folder) {
			return folder
		}
	}
	return ""
}

// adviseOnTyping says what is wrong with a name that no file is likely to have, or "".
func adviseOnTyping(name string) string {
	for _, c := range name {
		if l, ok := textfile.LookalikeOf(c); ok && (l.Plain == "" || l.Plain == `"`) {
			return "the name holds " + l.Name + ": " + l.Fix()
		}
	}
	if len(name) > 2 && name[1:3] == ":/" {
		return "that is a path on one machine: put the file in the workspace, and name it from the folder of the ASSETS file"
	}
	if strings.HasPrefix(name, "–") || strings.HasPrefix(name, "—") {
		return "it starts with a word processor's dash: for a flag, type --"
	}
	return ""
}

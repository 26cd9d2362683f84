package graph

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/meta"
	"github.com/abuild/abuild/internal/textfile"
)

// neighbour is a folder in which a missing name is looked for.
type neighbour struct {
	folder    string
	entries   []layout.Entry
	isPackage bool
}

// nearby yields a folder and those below it, and then the workspace from its root.
func (b *builder) nearby(t *memo.Task, start string) iter.Seq[neighbour] {
	return func(yield func(neighbour) bool) {
		for _, top := range slices.Compact([]string{start, ""}) {
			for _, n := range b.shallowest(t, top) {
				if !yield(n) {
					return
				}
			}
		}
	}
}

// shallowest returns the first folders at and below one. Thousands of names can go missing
// at once, so it stops early, and a pass walks once for them all.
func (b *builder) shallowest(t *memo.Task, top string) (found []neighbour) {
	const mostFolders = 250
	if known, ok := b.neighbours.Load(top); ok {
		return known.([]neighbour)
	}
	for queue, i := []string{top}, 0; i < len(queue); i++ {
		folder := queue[i]
		l, err := b.list(t, folder)
		if err != nil || layout.IsOtherWorkspace(folder, l.entries) {
			continue
		}
		found = append(found, neighbour{folder, l.entries, layout.PackageFiles(l.entries) != nil})
		for _, e := range l.entries {
			if len(queue) < mostFolders && e.Kind == layout.Folder && !e.Hidden() {
				queue = append(queue, path.Join(folder, e.Name))
			}
		}
	}
	b.neighbours.Store(top, found)
	return found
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
	ending := path.Ext(name)
	stem := name[:len(name)-len(ending)]
	var stems, others []string // of those with the same extension, and the rest
	for _, e := range l.around(name) {
		switch its := path.Ext(e.Name); {
		case e.Name[0] == '.' || its == meta.Suffix:
		case strings.EqualFold(e.Name[:len(e.Name)-len(its)], stem):
			return e.Name
		case its == ending:
			stems = append(stems, e.Name[:len(e.Name)-len(its)])
		default:
			others = append(others, e.Name)
		}
	}
	// An extension that many share must not make unlike names alike.
	if near := diag.Nearest(stem, stems); near != "" {
		others = append(others, near+ending)
	}
	return diag.Nearest(name, others)
}

// fileElsewhere returns the path of a file that has the same name in another folder, or "".
func (b *builder) fileElsewhere(t *memo.Task, name string) string {
	p, _ := b.lookUp(t, layout.Parent(name))
	base := path.Base(name)
	for n := range b.nearby(t, p.pkg) {
		if i, ok := layout.Search(n.entries, base); ok && n.entries[i].Kind == layout.File {
			return path.Join(n.folder, base)
		}
	}
	return ""
}

// targetElsewhere returns a target that has the same name in another package.
func (b *builder) targetElsewhere(t *memo.Task, l label.Label) (label.Label, bool) {
	for n := range b.nearby(t, l.Package) {
		if !n.isPackage {
			continue
		}
		if pkg, err := b.pkg(t, n.folder); err == nil && pkg.Find(l.Name) != nil {
			return label.Label{Package: n.folder, Name: l.Name}, true
		}
	}
	return l, false
}

// nearestPackage returns the folder of the package that was probably meant, or "".
func (b *builder) nearestPackage(t *memo.Task, name string) string {
	if spelled, whole := b.nearestPath(t, name); whole && spelled != name {
		if p, _ := b.lookUp(t, spelled); p.pkg == spelled {
			return spelled
		}
	}
	for n := range b.nearby(t, "") {
		if n.isPackage && path.Base(n.folder) == path.Base(name) && n.folder != name {
			return n.folder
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
	if strings.HasPrefix(textfile.Slashed(name), "/") {
		return "it starts with a backslash: name a file of this package, or start with // for the workspace's root"
	}
	if strings.HasSuffix(name, "…") {
		return "it ends in an ellipsis: type three dots"
	}
	if strings.HasPrefix(name, "–") || strings.HasPrefix(name, "—") {
		return "it starts with a word processor's dash: for a flag, type --"
	}
	return ""
}

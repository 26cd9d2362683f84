package graph

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/textfile"
)

// walk visits a folder and those below it, in parallel at each depth. It passes
// over what a glob would, and over other workspaces.
func (b *builder) walk(t *memo.Task, top string, visit func(folder string, entries []layout.Entry)) error {
	for level := []string{top}; len(level) > 0; {
		nodes := make([]*memo.Node, 0, len(level))
		for _, folder := range level {
			if folder != "" {
				nodes = append(nodes, b.graph.Node(textKey(pathNode, folder)))
			}
		}
		if err := joined(t.NeedAll(nodes)); err != nil {
			return err
		}
		var next []string
		for _, folder := range level {
			l, err := b.list(t, folder)
			if err != nil {
				return err
			}
			if layout.IsOtherWorkspace(folder, l.entries) {
				continue
			}
			visit(folder, l.entries)
			for _, e := range l.entries {
				if e.Kind == layout.Folder && !e.Hidden() {
					next = append(next, path.Join(folder, e.Name))
				}
			}
		}
		level = next
	}
	return nil
}

// expand returns the targets that a pattern names and wanted accepts, in order.
func (b *builder) expand(t *memo.Task, p label.Pattern, wanted func(*declared.Target) bool) (labels []label.Label, err error) {
	folders := []string{p.Package}
	if p.Recursive {
		folders = nil
		err = b.walk(t, p.Package, func(folder string, entries []layout.Entry) {
			if layout.PackageFiles(entries) != nil {
				folders = append(folders, folder)
			}
		})
		if err != nil {
			return nil, err
		}
		if len(folders) == 0 {
			m := diag.Errorf("", "%s matches no package", p).WithFix("a package is a folder with an ASSETS file")
			if near, whole := b.nearestPath(t.Aside(), p.Package); whole && p.Package != "" && near != p.Package {
				m.Fix = "did you mean //" + near + "/...?"
			}
			return nil, m
		}
		slices.Sort(folders)
	}
	nodes := make([]*memo.Node, len(folders))
	for i, folder := range folders {
		nodes[i] = b.graph.Node(textKey(packageNode, folder))
	}
	errs := t.NeedAll(nodes)
	for i, folder := range folders {
		if errs != nil && errs[i] != nil {
			continue
		}
		pkg, _ := b.pkg(t.Aside(), folder)
		if pkg.File == "" {
			return nil, b.noPackage(t, label.Label{Package: folder, Name: "*"})
		}
		for i := range pkg.Targets {
			if target := &pkg.Targets[i]; !target.Manual && wanted(target) {
				labels = append(labels, label.Label{Package: folder, Name: target.Name})
			}
		}
	}
	return labels, joined(errs)
}

var misnamedPackageFile = lazy.Regexp(`^((?i)assets(\.star)?(\.txt|\.rtf)?|BUILD(\.bazel)?)$`)

func (b *builder) noPackage(t *memo.Task, named label.Label) error {
	t = t.Aside()
	folder := named.Package
	m := diag.Errorf("", "no package //%s", folder)
	switch p, _ := b.lookUp(t, folder); {
	case p.isFolder():
		l, _ := b.list(t, folder)
		for i := 0; l != nil && i < len(l.entries); i++ {
			if e := l.entries[i]; e.Kind == layout.File && misnamedPackageFile().MatchString(e.Name) {
				return m.WithFix("rename %s to ASSETS", path.Join(folder, e.Name))
			}
		}
		return m.WithFix("put an ASSETS file in that folder")
	case p.kind == layout.File:
		return m.WithFix("that is a file: write %s", label.In(p.pkg, folder))
	}
	if advice := adviseOnTyping(folder); advice != "" {
		return m.WithFix("%s", advice)
	}
	if near := b.nearestPackage(t, folder); near != "" && strings.EqualFold(near, folder) {
		return m.WithFix("%s differs only in case: use that spelling", near)
	} else if near != "" && named.Name == path.Base(folder) {
		return m.WithFix("did you mean //%s?", near)
	} else if near != "" {
		return m.WithFix("did you mean //%s:%s?", near, named.Name)
	}
	if named.Name == path.Base(folder) { // A slash may stand where the colon belongs.
		if near, ok := b.targetElsewhere(t, label.Label{Package: layout.Parent(folder), Name: named.Name}); ok {
			return m.WithFix("did you mean %s?", near)
		}
	}
	return m.WithFix("%s", cmp.Or(b.guessAtMissing(t, folder, anyPackage), "add the folder, or correct the name"))
}

// resolve says what a label names, for a user in the package from: a target, an
// output of one, or a source file. A target that has its file's name, given as self,
// means the file by it.
func (b *builder) resolve(t *memo.Task, l label.Label, from string, self label.Label) (plan.Subject, error) {
	pkg, err := b.pkg(t, l.Package)
	if err != nil {
		return plan.Subject{}, err
	}
	target := pkg.Find(l.Name)
	if target == nil || l == self {
		f, p, err := b.findFile(t, l.Path())
		if err != nil || p.kind == layout.File {
			return plan.Subject{File: f}, err
		}
	}
	switch slashed := textfile.Slashed(l.Name); {
	case target == nil && slashed != l.Name && layout.IsPlainPath(slashed):
		return b.resolve(t, label.Label{Package: l.Package, Name: slashed}, from, self)
	case target != nil && from != anyPackage && !target.VisibleTo(from):
		return plan.Subject{}, diag.Errorf("", "%s is not visible from //%s", l, from).
			WithFix("add %q to its visibility in %s", "//"+from+":__pkg__", pkg.File)
	case target != nil:
		return plan.Subject{Label: l}, nil
	}
	return plan.Subject{}, b.unresolved(t, l, pkg, from, self)
}

// unresolved is the error for a label that names nothing in its package.
func (b *builder) unresolved(t *memo.Task, l label.Label, pkg *declared.Package, from string, self label.Label) error {
	if pkg.File == "" && l.Package != "" {
		return b.noPackage(t, l)
	}
	// A renamed folder fails every target of a package, and each must not be compared
	// with all the others.
	const manyTargets = 1000
	var names []string
	for i := 0; i < len(pkg.Targets) && (len(pkg.Targets) < manyTargets || path.Ext(l.Name) == ""); i++ {
		if target := &pkg.Targets[i]; self != (label.Label{Package: l.Package, Name: target.Name}) {
			names = append(append(names, target.Name), target.Outputs...)
		}
	}
	m := diag.Errorf("", "no file %s", l.Path())
	if path.Ext(l.Name) == "" {
		m.Text = "no target " + l.String()
	}
	_, part, _ := strings.Cut(l.Name, "#")
	switch folder, name, hasColon := strings.Cut(l.Name, ":"); {
	case adviseOnTyping(l.Name) != "":
		return m.WithFix("%s", adviseOnTyping(l.Name))
	case path.Dir(part) != ".":
		return m.WithFix("if it is a part, name the whole here, without #%s: only a pak or a reference takes a part", part)
	case l.Name == "all":
		return m.WithFix("for all the targets of the package, write //%s:*", l.Package)
	case strings.HasPrefix(l.Name, "@") && strings.Contains(l.Name, "//"):
		return m.WithFix("there are no other repositories: a label starts with // or :")
	case strings.Contains(l.Name, "*"):
		return m.WithFix("a name is taken as it stands: for the files that match, write glob([%q])", l.Name)
	case hasColon && layout.IsPlainPath(folder):
		if p, _ := b.lookUp(t.Aside(), path.Join(l.Package, folder)); p.isFolder() {
			return m.WithFix("for a label, write //%s:%s", path.Join(l.Package, folder), name)
		}
	}
	if p, _ := b.lookUp(t.Aside(), l.Path()); p.isFolder() && p.pkg == l.Path() {
		return m.WithFix("that is a package: write //%s:NAME, or //%s:* for all its targets", p.pkg, p.pkg)
	}
	return m.WithFix("%s", b.adviseOnLabel(t.Aside(), l, from, names))
}

// adviseOnLabel says what a label was probably meant to name, given the names that its
// package declares.
func (b *builder) adviseOnLabel(t *memo.Task, l label.Label, from string, names []string) string {
	near, isFile := label.Label{Package: l.Package, Name: diag.Nearest(l.Name, names)}, path.Ext(l.Name) != ""
	if p, _ := b.lookUp(t, l.Path()); p.isFolder() && near.Name == "" {
		return b.adviseOnMissing(t, l.Path())
	}
	if isFile && near.Name != "" {
		if spelled, _ := b.nearestPath(t, l.Path()); spelled != l.Path() && strings.EqualFold(spelled, l.Path()) {
			near.Name = ""
		}
	}
	if near.Name == "" && !isFile {
		if other, ok := b.targetElsewhere(t, l); ok && other != l {
			near = other
		}
	}
	switch {
	case near.Name != "" && near.Package == from:
		return "did you mean :" + near.Name + "?"
	case near.Name != "":
		return "did you mean " + near.String() + "?"
	case isFile:
		return cmp.Or(b.guessAtMissing(t, l.Path(), from), noGuess)
	case len(names) > 0 && len(names) <= 8:
		return cmp.Or(b.guessAtMissing(t, l.Path(), from), "//"+l.Package+" has "+strings.Join(names, ", "))
	}
	return cmp.Or(b.guessAtMissing(t, l.Path(), from), "declare it, or correct the name")
}

// anyPackage is the user on the command line, who sees every target.
const anyPackage = "\x00"

package graph

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/textfile"
	"github.com/abuild/abuild/starlark"
)

// walk visits a folder and those below it, in parallel at each depth. It passes
// over what a glob would, and over other workspaces.
func (b *builder) walk(t *memo.Task, top string, visit func(folder string, entries []starlark.Entry)) error {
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
			if _, other := starlark.Search(l.entries, starlark.SettingsFile); other && folder != "" {
				continue
			}
			visit(folder, l.entries)
			for _, e := range l.entries {
				if e.Kind == starlark.Folder && !e.Hidden() {
					next = append(next, path.Join(folder, e.Name))
				}
			}
		}
		level = next
	}
	return nil
}

// expand returns the targets that a pattern names and wanted accepts, in order.
func (b *builder) expand(t *memo.Task, p starlark.Pattern, wanted func(*starlark.Target) bool) (labels []starlark.Label, err error) {
	folders := []string{p.Package}
	if p.Recursive {
		folders = nil
		err = b.walk(t, p.Package, func(folder string, entries []starlark.Entry) {
			if starlark.PackageFiles(entries) != nil {
				folders = append(folders, folder)
			}
		})
		if err != nil {
			return nil, err
		}
		if len(folders) == 0 {
			return nil, diag.Errorf("", "%s matches no package", p).WithFix("a package is a folder with an ASSETS file")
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
			return nil, b.noPackage(t, folder)
		}
		for i := range pkg.Targets {
			if target := &pkg.Targets[i]; !target.Manual && wanted(target) {
				labels = append(labels, starlark.Label{Package: folder, Name: target.Name})
			}
		}
	}
	return labels, joined(errs)
}

var misnamedPackageFile = regexp.MustCompile(`^((?i)assets(\.star|\.txt)?|BUILD(\.bazel)?)$`)

func (b *builder) noPackage(t *memo.Task, folder string) error {
	m := diag.Errorf("", "no package //%s", folder)
	switch p, _ := b.lookUp(t.Aside(), folder); {
	case p.isFolder():
		l, _ := b.list(t.Aside(), folder)
		for i := 0; l != nil && i < len(l.entries); i++ {
			if e := l.entries[i]; e.Kind == starlark.File && misnamedPackageFile.MatchString(e.Name) {
				return m.WithFix("rename %s to ASSETS", path.Join(folder, e.Name))
			}
		}
		return m.WithFix("put an ASSETS file in that folder")
	case p.kind == starlark.File:
		return m.WithFix("that is a file: write %s", labelIn(p.pkg, folder))
	}
	return m.WithFix("%s", strings.Replace(b.adviseOnMissing(t, folder), "the file", "the folder", 1))
}

// resolve says what a label names, for a user in the package from: a target, an
// output of one, or a source file. A target that has its file's name, given as self,
// means the file by it.
func (b *builder) resolve(t *memo.Task, l starlark.Label, from string, self starlark.Label) (subject, error) {
	pkg, err := b.pkg(t, l.Package)
	if err != nil {
		return subject{}, err
	}
	target := pkg.Find(l.Name)
	if target == nil || l == self {
		f, p, err := b.findFile(t, l.Path())
		if err != nil || p.kind == starlark.File {
			return subject{file: f}, err
		}
	}
	switch slashed := textfile.Slashed(l.Name); {
	case target == nil && slashed != l.Name && starlark.IsPlainPath(slashed):
		return b.resolve(t, starlark.Label{Package: l.Package, Name: slashed}, from, self)
	case target != nil && from != anyPackage && !target.VisibleTo(from):
		return subject{}, diag.Errorf("", "%s is not visible from //%s", l, from).
			WithFix("add %q to its visibility in %s", "//"+from+":__pkg__", pkg.File)
	case target != nil:
		return subject{label: l}, nil
	}
	return subject{}, b.unresolved(t, l, pkg)
}

// unresolved is the error for a label that names nothing in its package.
func (b *builder) unresolved(t *memo.Task, l starlark.Label, pkg *starlark.Package) error {
	if pkg.File == "" && l.Package != "" {
		return b.noPackage(t, l.Package)
	}
	// A renamed folder fails every target of a package, and each must not be compared
	// with all the others.
	const manyTargets = 1000
	var names []string
	for i := 0; i < len(pkg.Targets) && (len(pkg.Targets) < manyTargets || path.Ext(l.Name) == ""); i++ {
		names = append(append(names, pkg.Targets[i].Name), pkg.Targets[i].Outputs...)
	}
	m := diag.Errorf("", "no file %s", l.Path())
	if path.Ext(l.Name) == "" {
		m.Text = "no target " + l.String()
	}
	_, part, _ := strings.Cut(l.Name, "#")
	switch folder, name, hasColon := strings.Cut(l.Name, ":"); {
	case path.Dir(part) != ".":
		return m.WithFix("if it is a part, name the whole here, without #%s: only a pak or a reference takes a part", part)
	case l.Name == "all":
		return m.WithFix("for all the targets of the package, write //%s:*", l.Package)
	case strings.HasPrefix(l.Name, "@") && strings.Contains(l.Name, "//"):
		return m.WithFix("there are no other repositories: a label starts with // or :")
	case strings.Contains(l.Name, "*"):
		return m.WithFix("a name is taken as it stands: for the files that match, write glob([%q])", l.Name)
	case hasColon && starlark.IsPlainPath(folder):
		if p, _ := b.lookUp(t.Aside(), path.Join(l.Package, folder)); p.isFolder() {
			return m.WithFix("for a label, write //%s:%s", path.Join(l.Package, folder), name)
		}
	}
	if p, _ := b.lookUp(t.Aside(), l.Path()); p.isFolder() && p.pkg == l.Path() {
		return m.WithFix("that is a package: write //%s:NAME, or //%s:* for all its targets", p.pkg, p.pkg)
	}
	return m.WithFix("%s", b.adviseOnMissing(t, l.Path(), names...))
}

// anyPackage is the user on the command line, who sees every target.
const anyPackage = "\x00"

package graph

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/starlark"
)

// host shows the workspace to one evaluation, and records what it looks at.
type host struct {
	*builder
	t *memo.Task
	// loaded, if not nil, gets a digest of each module that is loaded.
	loaded *wire.Writer
}

func (h host) Load(name string) (*starlark.Module, error) {
	f, p, err := h.findFile(h.t, name)
	if err != nil {
		return nil, err
	}
	if p.kind != starlark.File {
		return nil, diag.Errorf("", "cannot load %s: no such file", name).WithFix("%s", h.adviseOnMissing(h.t, name))
	}
	m, n, err := h.module(h.t, f.path)
	if err == nil && h.loaded != nil {
		h.loaded.Digest(digest.Of(n.Value()))
	}
	return m, err
}

func (h host) List(folder string) ([]starlark.Entry, error) {
	l, err := h.list(h.t, folder)
	if err != nil {
		return nil, err
	}
	return l.entries, nil
}

func (h host) Folder(name string) (string, error) {
	p, err := h.lookUp(h.t, name)
	return p.pkg, err
}

// evaluated is a module, which unlike all other values holds functions. The node's
// value is its source and the digests of what it loads, from which a later build
// can evaluate it again.
type evaluated struct {
	module *starlark.Module
	err    error
}

func (b *builder) computeModule(t *memo.Task, name string) ([]byte, error) {
	f, p, err := b.findFile(t, name)
	if err != nil {
		return nil, err
	}
	if p.kind != starlark.File {
		return nil, diag.Errorf("", "cannot load %s: no such file", name)
	}
	text, err := b.read(t, f)
	if err != nil {
		return nil, err
	}
	var w wire.Writer
	w.Bytes(text)
	w.Text(p.pkg)
	m, err := b.interpreter.Module(name, text, host{b, t, &w})
	t.SetDecoded(evaluated{module: m})
	return w, err
}

func (b *builder) module(t *memo.Task, name string) (*starlark.Module, *memo.Node, error) {
	n, err := b.get(t, textKey(moduleNode, name))
	if err != nil {
		return nil, nil, err
	}
	e := memo.Decoded(n, func(value []byte) (e evaluated) {
		e.module, e.err = b.interpreter.Module(name, wire.NewReader(value).Bytes(), host{b, t.Aside(), nil})
		return e
	})
	return e.module, n, e.err
}

func (b *builder) rule(t *memo.Task, id starlark.RuleID) (*starlark.Rule, error) {
	m := b.interpreter.Builtin(id.Module)
	if m == nil {
		var err error
		if m, _, err = b.module(t, id.Module); err != nil {
			return nil, err
		}
	}
	return m.Rules[id.Index], nil
}

// computePackage gives a folder with no ASSETS file a package with no File.
func (b *builder) computePackage(t *memo.Task, folder string) ([]byte, error) {
	l, err := b.list(t, folder)
	if err != nil {
		return nil, err
	}
	p := &starlark.Package{}
	switch names := starlark.PackageFiles(l.entries); len(names) {
	case 1:
		if p, err = b.evaluatePackage(t, path.Join(folder, names[0])); err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(l.entries, func(e starlark.Entry) bool { return e.Name != "ASSETS" && strings.EqualFold(e.Name, "ASSETS") }); i >= 0 && names[0] == "ASSETS" {
			setWarnings(t, diag.Errorf(p.File, "this file cannot sit beside %s on macOS or Windows", l.entries[i].Name).
				WithFix("rename it to ASSETS.star"))
		}
	case 2:
		return nil, diag.List{diag.Errorf(path.Join(folder, names[1]), "this folder has an ASSETS file too").WithFix("merge the two, and keep one")}
	}
	var w wire.Writer
	p.Put(&w)
	return w, nil
}

func (b *builder) evaluatePackage(t *memo.Task, name string) (*starlark.Package, error) {
	f, _, err := b.findFile(t, name)
	if err != nil {
		return nil, err
	}
	text, err := b.read(t, f)
	if err != nil {
		return nil, err
	}
	var turn starlark.Turn
	t.Wait = turn.Wait
	return b.interpreter.Package(&turn, name, text, host{b, t, nil})
}

func (b *builder) pkg(t *memo.Task, folder string) (*starlark.Package, error) {
	if folder == starlark.BuiltinPackage {
		return b.interpreter.Stock(), nil
	}
	n, err := b.get(t, textKey(packageNode, folder))
	if err != nil {
		return nil, err
	}
	return memo.Decoded(n, func(value []byte) *starlark.Package {
		p := &starlark.Package{}
		p.Get(wire.NewReader(value))
		return p
	}), nil
}

// scope is the defaults that hold in a package, the nearest first. It is a node of
// its own, as claims are, so that most edits to an ASSETS file stop short of the
// many files that have no target.
type scope []scoped

type scoped struct {
	pkg string
	starlark.Defaults
}

func (b *builder) computeScope(t *memo.Task, folder string) ([]byte, error) {
	p, err := b.pkg(t, folder)
	if err != nil {
		return nil, err
	}
	var all scope
	for _, d := range slices.Backward(p.Defaults) {
		all = append(all, scoped{folder, d})
	}
	if folder != "" {
		parent, err := b.lookUp(t, parentOf(folder))
		if err != nil {
			return nil, err
		}
		above, err := b.scope(t, parent.pkg)
		if err != nil {
			return nil, err
		}
		all = append(all, above...)
	}
	var w wire.Writer
	wire.Put(&w, all, func(s *scoped, w *wire.Writer) {
		w.Text(s.pkg)
		s.Put(w)
	})
	return w, nil
}

func (b *builder) scope(t *memo.Task, folder string) (scope, error) {
	n, err := b.get(t, textKey(scopeNode, folder))
	if err != nil {
		return nil, err
	}
	return memo.Decoded(n, func(value []byte) scope {
		return wire.Get(wire.NewReader(value), func(s *scoped, r *wire.Reader) {
			s.pkg = r.Text()
			s.Get(r)
		})
	}), nil
}

func (b *builder) computeClaims(t *memo.Task, folder string) ([]byte, error) {
	p, err := b.pkg(t, folder)
	if err != nil {
		return nil, err
	}
	var w wire.Writer
	for i := range p.Targets {
		for _, source := range p.Targets[i].Sources {
			w.Text(source)
			w.Text(p.Targets[i].Name)
		}
	}
	return w, nil
}

// claimants returns the targets of a package that may have the file as their src.
func (b *builder) claimants(t *memo.Task, folder, name string) ([]string, error) {
	n, err := b.get(t, textKey(claimsNode, folder))
	if err != nil {
		return nil, err
	}
	return memo.Decoded(n, func(value []byte) map[string][]string {
		claims := map[string][]string{}
		for r := wire.NewReader(value); !r.Done(); {
			source, target := r.Text(), r.Text()
			claims[source] = slices.Compact(append(claims[source], target))
		}
		return claims
	})[name], nil
}

func (b *builder) computeImporters(t *memo.Task) ([]byte, error) {
	setting, err := b.setting(t, importersSetting)
	if err != nil {
		return nil, err
	}
	importers := b.interpreter.BuiltinImporters()
	for _, text := range wire.NewReader(setting).Texts() {
		l, err := starlark.ParseLabel(text, "")
		var m *starlark.Module
		if err == nil {
			m, err = host{b, t, nil}.Load(l.Path())
		}
		if err != nil {
			return nil, placed(err, func(m *diag.Message) { m.File, m.Text = starlark.SettingsFile, "importers: "+m.Text })
		}
		maps.Copy(importers, m.Importers)
	}
	var w wire.Writer
	for _, extension := range slices.Sorted(maps.Keys(importers)) {
		w.Text(extension)
		importers[extension].Put(&w)
	}
	return w, nil
}

// importer returns the rule for the longest extension of a file that has one, or nil.
func (b *builder) importer(t *memo.Task, name string) (*starlark.Rule, error) {
	n, err := b.get(t, textKey(importersNode, ""))
	if err != nil {
		return nil, err
	}
	importers := memo.Decoded(n, func(value []byte) map[string]starlark.RuleID {
		all := map[string]starlark.RuleID{}
		for r := wire.NewReader(value); !r.Done(); {
			extension, id := r.Text(), starlark.RuleID{}
			id.Get(r)
			all[extension] = id
		}
		return all
	})
	base := strings.ToLower(path.Base(name))
	for i := range len(base) {
		if id, ok := importers[base[i:]]; ok && base[i] == '.' {
			return b.rule(t, id)
		}
	}
	return nil, nil
}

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

func (b *builder) noPackage(t *memo.Task, folder string) error {
	m := diag.Errorf("", "no package //%s", folder)
	if p, _ := b.lookUp(t.Aside(), folder); p.isFolder() {
		return m.WithFix("put an ASSETS file in that folder")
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
	switch {
	case target != nil && from != anyPackage && !target.VisibleTo(from):
		return subject{}, diag.Errorf("", "%s is not visible from //%s", l, from).
			WithFix("add %q to its visibility in %s", "//"+from+":__pkg__", pkg.File)
	case target != nil:
		return subject{label: l}, nil
	case pkg.File == "" && l.Package != "":
		return subject{}, b.noPackage(t, l.Package)
	}
	var names []string
	for i := range pkg.Targets {
		names = append(append(names, pkg.Targets[i].Name), pkg.Targets[i].Outputs...)
	}
	m := diag.Errorf("", "no file %s", l.Path())
	if path.Ext(l.Name) == "" {
		m.Text = "no target " + l.String()
	}
	return subject{}, m.WithFix("%s", b.adviseOnMissing(t, l.Path(), names...))
}

// anyPackage is the user on the command line, who sees every target.
const anyPackage = "\x00"

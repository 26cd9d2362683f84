package move

import (
	"maps"
	"slices"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/starlark"
)

// world is the workspace before the move or after it, evaluated as a build would
// evaluate it, short of running any rule.
type world struct {
	*tree
	interpreter *starlark.Interpreter
	source      func(name string) ([]byte, error)
	// targets has the labels of targets and their outputs. After the move it is what
	// is expected, so that labels can be spelt before the packages can be read.
	targets   map[label.Label]bool
	importers declared.Importers
	folders   []string // of the packages

	modules  map[string]evaluated[declared.Module]
	packages map[string]evaluated[declared.Package]
	claims   map[string]map[string][]*declared.Target // by package, and then by source
}

type evaluated[T any] struct {
	value *T
	err   error
}

func newWorld(t *tree, in *starlark.Interpreter, source func(string) ([]byte, error)) *world {
	w := &world{tree: t, interpreter: in, source: source, targets: map[label.Label]bool{}}
	w.forgetAll()
	return w
}

func (w *world) forgetAll() {
	w.modules, w.packages = map[string]evaluated[declared.Module]{}, map[string]evaluated[declared.Package]{}
	w.claims = map[string]map[string][]*declared.Target{}
}

func (w *world) forget(folder string) {
	delete(w.packages, folder)
	delete(w.claims, folder)
}

// List implements starlark.Host.
func (w *world) List(folder string) ([]layout.Entry, error) {
	if !w.isFolder(folder) {
		return nil, nil
	}
	return w.entries(folder), nil
}

// Folder implements starlark.Host.
func (w *world) Folder(name string) (string, error) { return w.owner(name), nil }

// Load implements starlark.Host.
func (w *world) Load(name string) (*declared.Module, error) {
	name = w.spelt(name)
	e, ok := w.modules[name]
	if ok {
		return e.value, e.err
	} else if !w.isFile(name) {
		return nil, diag.Errorf("", "cannot load %s: no such file", name)
	}
	w.modules[name] = evaluated[declared.Module]{err: diag.Errorf("", "cycle: %s loads itself", name)}
	text, err := w.source(name)
	if e.err = err; err == nil {
		e.value, e.err = w.interpreter.Module(name, text, w)
	}
	w.modules[name] = e
	return e.value, e.err
}

// evaluate gives a folder with no ASSETS file a package with no File.
func (w *world) evaluate(folder string) (*declared.Package, error) {
	e, ok := w.packages[folder]
	if !ok {
		if file := w.packageFile(folder); file == "" {
			e.value = &declared.Package{}
		} else if len(layout.PackageFiles(w.entries(folder))) > 1 {
			e.err = diag.Errorf(file, "this folder has an ASSETS.star file too").WithFix("merge the two, and keep one")
		} else if text, err := w.source(file); err != nil {
			e.err = err
		} else {
			e.value, e.err = w.interpreter.Package(nil, file, text, w)
		}
		w.packages[folder] = e
	}
	return e.value, e.err
}

// pkg returns a package, which is empty if it has an error.
func (w *world) pkg(folder string) *declared.Package {
	if p, err := w.evaluate(folder); err == nil {
		return p
	}
	return &declared.Package{}
}

func (w *world) target(l label.Label) *declared.Target { return w.pkg(l.Package).Find(l.Name) }

// rule returns the rule of a target or of defaults, whose module has been evaluated.
func (w *world) rule(id declared.RuleID) *declared.Rule {
	m := w.interpreter.Builtin().Modules[id.Module]
	if m == nil {
		m, _ = w.Load(id.Module)
	}
	return m.Rules[id.Index]
}

func isBuiltin(id declared.RuleID) bool { return layout.Within(id.Module, label.BuiltinPackage) }

// isKind reports whether a rule is one of the built-in ones with these names.
func isKind(r *declared.Rule, kinds ...string) bool {
	return r != nil && isBuiltin(r.ID) && slices.Contains(kinds, r.Kind)
}

func (w *world) readImporters(files []string) error {
	w.importers = maps.Clone(w.interpreter.Builtin().Importers)
	for _, file := range files {
		m, err := w.Load(file)
		if err != nil {
			return err
		}
		maps.Copy(w.importers, m.Importers)
	}
	return nil
}

// scoped is one call of defaults.
type scoped struct {
	index int // in its package
	*declared.Defaults
}

// scope returns the defaults that hold in a package, the nearest first.
func (w *world) scope(folder string) (all []scoped) {
	for ; ; folder = w.owner(folder) {
		p := w.pkg(folder)
		for i := range slices.Backward(p.Defaults) {
			all = append(all, scoped{i, &p.Defaults[i]})
		}
		if folder == "" {
			return all
		}
	}
}

// importer returns the rule for a file that no target cooks, or nil.
func (w *world) importer(name string) *declared.Rule {
	id, ok := w.importers.For(name, func(id declared.RuleID) bool {
		return slices.ContainsFunc(w.scope(w.owner(name)), func(d scoped) bool { return d.Picks(id, name) })
	})
	if !ok {
		return nil
	}
	return w.rule(id)
}

// cooks returns the targets of a package that have a file as their source.
func (w *world) cooks(folder, name string) []*declared.Target {
	if w.claims[folder] == nil {
		w.claims[folder] = map[string][]*declared.Target{}
		targets := w.pkg(folder).Targets
		for i := range targets {
			for _, source := range slices.Compact(slices.Sorted(slices.Values(targets[i].Sources))) {
				w.claims[folder][source] = append(w.claims[folder][source], &targets[i])
			}
		}
	}
	return w.claims[folder][name]
}

// claimant returns the target that cooks a file for those who name the file, or nil.
func (w *world) claimant(name string) *declared.Target {
	all := w.cooks(w.owner(name), name)
	if i := slices.IndexFunc(all, func(t *declared.Target) bool { return !t.Renamed }); i >= 0 {
		return all[i]
	} else if len(all) == 1 {
		return all[0]
	}
	return nil
}

// cooking is one use of a rule: a target, or a file that has none.
type cooking struct {
	rule   *declared.Rule
	pkg    string
	target *declared.Target // nil for a file
	// sources are the files that it may cook, on any platform.
	sources []string
}

func (w *world) cookingOf(pkg string, t *declared.Target) cooking {
	return cooking{w.rule(t.Rule), pkg, t, t.Sources}
}

func (w *world) imported(name string) cooking {
	return cooking{w.importer(name), w.owner(name), nil, []string{name}}
}

// value returns what a target or the nearest defaults give an attribute, or nil.
func (w *world) value(c cooking, source, attr string) sl.Value {
	var all []declared.Attrs
	if c.target != nil {
		all = append(all, c.target.Attrs)
	}
	for _, d := range w.scope(c.pkg) {
		if d.Rule == c.rule.ID && d.Covers(source, "") {
			all = append(all, d.Attrs)
		}
	}
	for _, attrs := range all {
		if v := attribute(attrs, attr); v != nil {
			return v
		}
	}
	return nil
}

func attribute(attrs declared.Attrs, attr string) sl.Value {
	for name, v := range attrs.All {
		if name == attr && v != sl.None {
			return v
		}
	}
	return nil
}

// leaves returns all that a value holds at any depth: a dict's keys among them, and
// every choice of a select.
func leaves(v sl.Value) (all []sl.Value) {
	for _, v := range starvalue.Choices(v) {
		switch v := v.(type) {
		case nil:
		case *sl.Dict:
			for key, item := range v.Entries() {
				all = append(append(all, leaves(key)...), leaves(item)...)
			}
		case sl.Iterable:
			for item := range sl.Elements(v) {
				all = append(all, leaves(item)...)
			}
		default:
			all = append(all, v)
		}
	}
	return all
}

func words(v sl.Value) (all []string) {
	for _, leaf := range leaves(v) {
		if s, ok := leaf.(sl.String); ok {
			all = append(all, string(s))
		}
	}
	return all
}

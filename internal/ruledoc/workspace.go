package ruledoc

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"slices"

	sl "go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starfile"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/textfile"
	"github.com/abuild/abuild/starlark"
)

// Workspace describes a studio's own rules, beside the built-in ones.
type Workspace struct {
	// Builtin has the imports that this workspace leaves to the built-in rules.
	Builtin File

	browser   graph.Browser
	importers declared.Importers
}

// Open reads the files that the settings name as importers. One that is broken is
// passed over here, and gives its error when it is asked for. With no browser, there
// are only the built-in rules.
func Open(builtins fs.FS, b graph.Browser, importers []string) *Workspace {
	in := (&starlark.Interpreter{Builtins: builtins}).Builtin()
	w := &Workspace{Builtin: describeBuiltins(in), browser: b, importers: maps.Clone(in.Importers)}
	for _, text := range importers {
		_ = w.importers.Add(text, b.Load)
	}
	w.Builtin.setImports(w.importers)
	return w
}

// File describes the public names of a .star file.
func (w *Workspace) File(name string) (File, error) { return w.file(name, true) }

func (w *Workspace) file(name string, withBorrowed bool) (File, error) {
	m, err := w.browser.Load(name)
	if err != nil {
		return File{}, err
	}
	f := File{Label: w.labelOf(name), Doc: w.docOf(name)}
	globals := m.Globals
	for _, key := range globals.Keys() {
		if e, ok := describe(key, globals[key]); ok && !isPrivate(key) && (withBorrowed || !isBorrowed(name, key, globals[key])) {
			e.File = f.Label
			f.Entries = append(f.Entries, e)
		}
	}
	f.setImports(w.importers)
	return f, nil
}

// isBorrowed reports whether a file only passes on what another has under the same name.
func isBorrowed(file, name string, v sl.Value) bool {
	switch v := v.(type) {
	case *declared.Rule:
		return v.Kind == name && v.ID.Module != file
	case *sl.Function:
		return v.Name() == name && v.Position().Filename() != file
	case *starvalue.Provider:
		return v.Name() == name && !v.IsFrom(file)
	}
	return false
}

func (w *Workspace) labelOf(name string) string {
	pkg, _ := w.browser.Folder(name)
	return label.In(pkg, name).String()
}

// docOf returns the doc string of a file that has been evaluated.
func (w *Workspace) docOf(name string) string {
	source, _ := w.browser.Read(name)
	if tree, err := starfile.Parse(name, textfile.Decode(source)); err == nil && len(tree.Stmts) > 0 {
		if first, ok := tree.Stmts[0].(*syntax.ExprStmt); ok {
			if literal, ok := first.X.(*syntax.Literal); ok && literal.Token == syntax.STRING {
				return dedent(literal.Value.(string))
			}
		}
	}
	return ""
}

// Files describes the studio's .star files that have a word in their text, which for
// "" is all. It also returns the errors of those that are broken.
func (w *Workspace) Files(word string) (files []File, broken diag.List) {
	if w.browser == nil {
		return nil, nil
	}
	w.browser.Walk("", func(folder string, entries []layout.Entry) bool {
		for _, e := range entries {
			name := path.Join(folder, e.Name)
			if e.Kind != layout.File || e.Hidden() || path.Ext(name) != ".star" {
				continue
			}
			if source, err := w.browser.Read(name); err == nil && !bytes.Contains(textfile.Decode(source), []byte(word)) {
				continue
			}
			f, err := w.file(name, false)
			if len(f.Entries) > 0 {
				files = append(files, f)
			}
			for _, m := range diag.All(err) { // A file that loads a broken one has its error.
				if !slices.ContainsFunc(broken, func(other *diag.Message) bool { return other.Place() == m.Place() && other.Text == m.Text }) {
					broken = append(broken, m)
				}
			}
		}
		return true
	})
	return files, broken
}

// rule describes a rule that a target or an importer has, even a private one.
func (w *Workspace) rule(id declared.RuleID) (Entry, error) {
	if i := slices.IndexFunc(w.Builtin.Entries, func(e Entry) bool { return e.rule == id }); i >= 0 {
		return w.Builtin.Entries[i], nil
	}
	m, err := w.browser.Load(id.Module)
	if err != nil {
		return Entry{}, err
	}
	e, _ := describe(m.Rules[id.Index].Kind, m.Rules[id.Index])
	e.File = w.labelOf(id.Module)
	f := File{Entries: []Entry{e}}
	f.setImports(w.importers)
	return f.Entries[0], nil
}

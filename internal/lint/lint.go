// Package lint finds the mistakes in ASSETS and .star files that a build passes over, or
// meets only on some machine or platform. Some checks are buildtools', and [Checks]
// names them all. Those of a [Workspace] look beyond one file.
package lint

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/bazelbuild/buildtools/build"
	"github.com/bazelbuild/buildtools/warn"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/starfile"
	"github.com/abuild/abuild/internal/textfile"
)

// Finding is a warning, with the name of the check that gave it.
type Finding struct {
	diag.Message
	Check   string `json:"check"`
	Fixable bool   `json:"fixable"`
	mend    func()
}

// Linter checks files. The zero one makes every check that needs no workspace.
type Linter struct {
	Workspace *Workspace
	Disabled  []string // names of checks
}

// own are the checks of one file that are not buildtools'.
var own = map[string]func(*file){
	"backslash-path":     (*file).backslashPaths,
	"duplicate-asset":    (*file).duplicateAssets,
	"pasted-character":   (*file).pastedCharacters,
	"unknown-condition":  (*file).unknownConditions,
	"unknown-visibility": (*file).unknownVisibility,
	"unlisted-importer":  (*file).unlistedImporters,
	"unmatched-defaults": (*file).unmatchedDefaults,
	unportableName:       (*file).unportableTargets,
}

// Checks returns the names of all checks, sorted.
func Checks() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(own)), maps.Keys(borrowed))
	return slices.Sorted(slices.Values(append(names, misnamedFile)))
}

// file is one run of the checks over a tree.
type file struct {
	*starfile.Tree
	workspace *Workspace // or nil
	name      string
	disables  bool   // whether any comment could turn a check off
	check     string // the one that is running
	findings  []*Finding
}

// Check returns a file's findings, in order, or the error that keeps it from parsing. In
// a workspace, name is its path from the root.
func (l *Linter) Check(name string, source []byte) ([]*Finding, error) {
	f, err := l.run(name, source)
	if err != nil {
		return nil, err
	}
	return f.findings, nil
}

// Fix returns the file with each fixable finding mended, in the standard layout. One that
// has none is returned as it is.
func (l *Linter) Fix(name string, source []byte) ([]byte, error) {
	f, err := l.run(name, source)
	if err != nil || !slices.ContainsFunc(f.findings, func(found *Finding) bool { return found.Fixable }) {
		return source, err
	}
	// What makes the layout unsafe makes the mended file unsafe.
	if _, err := starfile.Format(name, source); err != nil {
		return source, err
	}
	for _, found := range f.findings {
		if found.Fixable {
			found.mend()
		}
	}
	return starfile.Format(name, f.Print())
}

func (l *Linter) run(name string, source []byte) (*file, error) {
	tree, err := starfile.Open(name, source)
	if err != nil {
		return nil, err
	}
	f := &file{Tree: tree, workspace: l.Workspace, name: name}
	f.disables = bytes.Contains(bytes.ToLower(textfile.Decode(source)), []byte("disable"))
	for _, f.check = range Checks() {
		if slices.Contains(l.Disabled, f.check) {
			continue
		} else if check := own[f.check]; check != nil {
			check(f)
		} else if b, ok := borrowed[f.check]; ok {
			f.borrow(b)
		}
	}
	slices.SortStableFunc(f.findings, func(x, y *Finding) int { return cmp.Or(x.Line-y.Line, x.Column-y.Column) })
	return f, nil
}

// report adds a finding, unless a comment turns the check off there. mend may be nil.
func (f *file) report(at build.Position, m *diag.Message, mend func()) {
	if f.disables && warn.DisabledWarning(f.File, at.Line, f.check) { // That walks the whole file.
		return
	}
	m.File, m.Line, m.Column = f.name, at.Line, at.LineRune
	f.findings = append(f.findings, &Finding{Message: *m, Check: f.check, Fixable: mend != nil, mend: mend})
}

// calls visits each call, with the name of its function less any "native.".
func (f *file) calls(visit func(name string, call *build.CallExpr)) {
	build.Walk(f.File, func(e build.Expr, _ []build.Expr) {
		if call, ok := e.(*build.CallExpr); ok {
			visit(callee(call), call)
		}
	})
}

func callee(call *build.CallExpr) string {
	switch x := call.X.(type) {
	case *build.Ident:
		return x.Name
	case *build.DotExpr:
		if module, ok := x.X.(*build.Ident); ok && module.Name == "native" {
			return x.Name
		}
		return "." + x.Name
	}
	return ""
}

// argument returns the one with this name or, if it has none, at this index, or nil.
func argument(call *build.CallExpr, name string, index int) build.Expr {
	for i, arg := range call.List {
		if keyword(arg) == name {
			return arg.(*build.AssignExpr).RHS
		} else if keyword(arg) == "" && i == index {
			return arg
		}
	}
	return nil
}

const byNameOnly = -1

func keyword(arg build.Expr) string {
	if pair, ok := arg.(*build.AssignExpr); ok {
		if name, ok := pair.LHS.(*build.Ident); ok {
			return name.Name
		}
	}
	return ""
}

// literals returns a string, or the strings that stand whole in a list or a sum of lists.
func literals(e build.Expr) (all []*build.StringExpr) {
	var items []build.Expr
	switch e := e.(type) {
	case *build.StringExpr:
		return []*build.StringExpr{e}
	case *build.ListExpr:
		items = e.List
	case *build.TupleExpr:
		items = e.List
	case *build.BinaryExpr:
		for _, part := range []build.Expr{e.X, e.Y} {
			if _, isText := part.(*build.StringExpr); e.Op == "+" && !isText {
				all = append(all, literals(part)...)
			}
		}
	}
	for _, item := range items {
		if s, ok := item.(*build.StringExpr); ok {
			all = append(all, s)
		}
	}
	return all
}

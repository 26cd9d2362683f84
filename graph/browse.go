package graph

import (
	"context"
	"path"
	"slices"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/starlark"
)

// Browser reads a workspace as a build would. Its paths start from the root.
type Browser interface {
	starlark.Host
	// Package evaluates a folder's ASSETS file. With none, the package has no File.
	Package(folder string) (*declared.Package, error)
	// Read returns a source file's bytes.
	Read(path string) ([]byte, error)
	// Walk visits a folder and those below it until visit returns false, and reports
	// whether it got to the end. It passes over what `//...` does, and what cannot be read.
	Walk(folder string, visit func(folder string, entries []layout.Entry) bool) bool
}

// Browse calls look with a Browser, for which it needs only the options' Root,
// Builtins and Limits. It runs no rule and no action, takes no lock, and leaves the
// cache alone. What the files print is dropped.
func Browse(ctx context.Context, o Options, look func(Browser) error) error {
	o.Pause = func() {}
	s := &session{Options: o, ctx: ctx, interpreter: &starlark.Interpreter{Limits: o.Limits, Builtins: o.Builtins}}
	defer context.AfterFunc(ctx, s.interpreter.Interrupt)()
	b := s.openGraph("")
	defer b.close()
	return look(browser{host{builder: b, t: b.graph.Begin()}})
}

type browser struct{ host }

func (b browser) Package(folder string) (*declared.Package, error) { return b.pkg(b.t, folder) }

func (b browser) Read(name string) ([]byte, error) {
	f, _, err := b.findFile(b.t, name)
	if err != nil {
		return nil, err
	}
	return b.read(b.t, f)
}

func (b browser) Walk(folder string, visit func(folder string, entries []layout.Entry) bool) bool {
	entries, _ := b.List(folder)
	if layout.IsOtherWorkspace(folder, entries) {
		return true
	}
	return visit(folder, entries) && !slices.ContainsFunc(entries, func(e layout.Entry) bool {
		return e.Kind == layout.Folder && !e.Hidden() && !b.Walk(path.Join(folder, e.Name), visit)
	})
}

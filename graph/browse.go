package graph

import (
	"context"
	"io/fs"
	"path"
	"slices"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/label"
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
	return withoutCache(ctx, o, func(b *builder, t *memo.Task) error { return look(browser{host{builder: b, t: t}}) })
}

// withoutCache makes a pass over a graph that starts empty and is not saved. It needs no Runner.
func withoutCache(ctx context.Context, o Options, use func(*builder, *memo.Task) error) error {
	s := startSession(ctx, o, nil)
	defer s.close()
	b, options := s.newBuilder()
	b.graph = memo.Open(ctx, options)
	defer b.close()
	return use(b, b.graph.Begin())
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

// StockPlatform returns what a cooker knows of a stock platform, with no workspace.
func StockPlatform(builtins fs.FS, name string) (cooking cook.Platform, err error) {
	err = withoutCache(context.Background(), Options{Builtins: builtins}, func(b *builder, t *memo.Task) error {
		p, err := b.platform(t, plan.Variant{Platform: label.Label{Package: label.BuiltinPackage, Name: name}})
		if err == nil {
			cooking = p.cooking
		}
		return err
	})
	return cooking, err
}

package graph

import (
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/starlark"
)

// computePackage gives a folder with no ASSETS file a package with no File.
func (b *builder) computePackage(t *memo.Task, folder string) ([]byte, error) {
	l, err := b.list(t, folder)
	if err != nil {
		return nil, err
	}
	p := &declared.Package{}
	switch names := layout.PackageFiles(l.entries); len(names) {
	case 1:
		if p, err = b.evaluatePackage(t, path.Join(folder, names[0])); err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(l.entries, func(e layout.Entry) bool { return e.Name != "ASSETS" && strings.EqualFold(e.Name, "ASSETS") }); i >= 0 && names[0] == "ASSETS" {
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

func (b *builder) evaluatePackage(t *memo.Task, name string) (*declared.Package, error) {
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

func (b *builder) pkg(t *memo.Task, folder string) (*declared.Package, error) {
	if folder == label.BuiltinPackage {
		return b.interpreter.Builtin().Stock, nil
	}
	n, err := b.get(t, textKey(packageNode, folder))
	if err != nil {
		return nil, err
	}
	return memo.Decoded(n, func(value []byte) *declared.Package {
		p := &declared.Package{}
		p.Get(wire.NewReader(value))
		return p
	}), nil
}

// scope is the defaults that hold in a package, the nearest first. It is a node of
// its own, as claims are, so that most edits to an ASSETS file stop short of the
// many files that have no target.
type scope []declared.Defaults

func (b *builder) computeScope(t *memo.Task, folder string) ([]byte, error) {
	p, err := b.pkg(t, folder)
	if err != nil {
		return nil, err
	}
	all := slices.Clone(p.Defaults)
	slices.Reverse(all)
	if folder != "" {
		parent, err := b.lookUp(t, layout.Parent(folder))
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
	wire.Put(&w, all, (*declared.Defaults).Put)
	return w, nil
}

func (b *builder) scope(t *memo.Task, folder string) (scope, error) {
	n, err := b.get(t, textKey(scopeNode, folder))
	if err != nil {
		return nil, err
	}
	return memo.Decoded(n, func(value []byte) scope {
		return wire.Get(wire.NewReader(value), (*declared.Defaults).Get)
	}), nil
}

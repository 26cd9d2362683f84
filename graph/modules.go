package graph

import (
	"maps"
	"slices"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/wire"
)

// host shows the workspace to one evaluation, and records what it looks at.
type host struct {
	*builder
	t *memo.Task
	// loaded, if not nil, gets a digest of each module that is loaded.
	loaded *wire.Writer
}

func (h host) Load(name string) (*declared.Module, error) {
	f, p, err := h.findFile(h.t, name)
	if err != nil {
		return nil, err
	}
	if p.kind != layout.File {
		return nil, diag.Errorf("", "cannot load %s: no such file", name).WithFix("%s", h.adviseOnMissing(h.t, name))
	}
	m, n, err := h.module(h.t, f.Path)
	if err == nil && h.loaded != nil {
		h.loaded.Digest(digest.Of(n.Value()))
	}
	return m, err
}

func (h host) List(folder string) ([]layout.Entry, error) {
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
	module *declared.Module
	err    error
}

func (b *builder) computeModule(t *memo.Task, name string) ([]byte, error) {
	f, p, err := b.findFile(t, name)
	if err != nil {
		return nil, err
	}
	if p.kind != layout.File {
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

func (b *builder) module(t *memo.Task, name string) (*declared.Module, *memo.Node, error) {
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

func (b *builder) rule(t *memo.Task, id declared.RuleID) (*declared.Rule, error) {
	m := b.interpreter.Builtin().Modules[id.Module]
	if m == nil {
		var err error
		if m, _, err = b.module(t, id.Module); err != nil {
			return nil, err
		}
	}
	return m.Rules[id.Index], nil
}

func (b *builder) computeImporters(t *memo.Task) ([]byte, error) {
	setting, err := b.setting(t, importersSetting)
	if err != nil {
		return nil, err
	}
	importers := maps.Clone(b.interpreter.Builtin().Importers)
	for _, text := range wire.NewReader(setting).Texts() {
		if err := importers.Add(text, host{b, t, nil}.Load); err != nil {
			return nil, placed(err, func(m *diag.Message) { m.File, m.Text = layout.SettingsFile, "importers: "+m.Text })
		}
	}
	var w wire.Writer
	importers.Put(&w)
	return w, nil
}

// importer returns the rule for the longest extension of a file that has one, or nil.
func (b *builder) importer(t *memo.Task, f *plan.File) (*declared.Rule, error) {
	n, err := b.get(t, textKey(importersNode, ""))
	if err != nil {
		return nil, err
	}
	importers := memo.Decoded(n, func(value []byte) declared.Importers { return declared.GetImporters(wire.NewReader(value)) })
	id, ok := importers.For(f.ShortPath(), func(id declared.RuleID) bool {
		var all scope
		all, err = b.scope(t, f.Owner.Package)
		return err != nil || slices.ContainsFunc(all, func(d declared.Defaults) bool { return d.Picks(id, f.ShortPath()) })
	})
	if !ok || err != nil {
		return nil, err
	}
	return b.rule(t, id)
}

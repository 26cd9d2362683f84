// Package declared is what ASSETS and .star files declare, once they have been evaluated:
// a [Module] with its rules, and a [Package] with its targets and defaults. A package is
// plain data. Its targets name their [Rule] by ID, and hold their attributes encoded, with
// each select still open.
package declared

import (
	"slices"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/wire"
)

// Package is what one ASSETS file declares.
type Package struct {
	File     string // the ASSETS file's path
	Targets  []Target
	Defaults []Defaults
	ByName   map[string]int // indexes Targets, by their names and those of their outputs
}

// Target is one call of a rule.
type Target struct {
	Name         string
	Rule         RuleID
	Kind         string
	Line, Column int // of the opening bracket of the call in the ASSETS file
	Attrs        Attrs
	// Sources are the paths that the rule's source attribute may name, on any platform.
	Sources []string
	// Outputs are the names in its output attributes.
	Outputs []string
	// Renamed says that it sets asset_name, and Manual that patterns leave it out.
	Renamed, Manual bool
	// Visibility is nil if every package may use it.
	Visibility []label.Pattern
}

// Attrs holds attributes by name, encoded.
type Attrs []byte

// All yields the attributes, each with its select still open.
func (a Attrs) All(yield func(string, sl.Value) bool) {
	for r := wire.NewReader(a); len(r.Rest()) > 0; {
		if !yield(r.Text(), starvalue.Codec{}.Get(r)) {
			return
		}
	}
}

// Add appends an attribute, which must be plain data.
func (a *Attrs) Add(name string, value sl.Value) error {
	w := (*wire.Writer)(a)
	w.Text(name)
	return starvalue.Codec{}.Put(w, value)
}

// Find returns the target that has this name, or else makes an output of it.
func (p *Package) Find(name string) *Target {
	if i, ok := p.ByName[name]; ok {
		return &p.Targets[i]
	}
	return nil
}

// VisibleTo reports whether a package may use the target.
func (t *Target) VisibleTo(pkg string) bool {
	return t.Visibility == nil || slices.ContainsFunc(t.Visibility, func(p label.Pattern) bool { return p.Covers(pkg) })
}

// Put appends the package.
func (p *Package) Put(w *wire.Writer) {
	w.Text(p.File)
	wire.Put(w, p.Targets, (*Target).put)
	wire.Put(w, p.Defaults, (*Defaults).Put)
}

// Get reads what Put wrote, sharing the reader's memory.
func (p *Package) Get(r *wire.Reader) {
	*p = Package{File: r.Text(), Targets: wire.Get(r, (*Target).get), Defaults: wire.Get(r, (*Defaults).Get)}
	p.ByName = make(map[string]int, len(p.Targets))
	for i := range p.Targets {
		p.ByName[p.Targets[i].Name] = i
		for _, output := range p.Targets[i].Outputs {
			p.ByName[output] = i
		}
	}
}

func (t *Target) put(w *wire.Writer) {
	w.Text(t.Name)
	t.Rule.Put(w)
	w.Text(t.Kind)
	w.Int(t.Line)
	w.Int(t.Column)
	w.Bytes(t.Attrs)
	w.Texts(t.Sources)
	w.Texts(t.Outputs)
	w.Bool(t.Renamed)
	w.Bool(t.Manual)
	wire.Put(w, t.Visibility, func(p *label.Pattern, w *wire.Writer) {
		w.Text(p.Package)
		w.Bool(p.Recursive)
	})
}

func (t *Target) get(r *wire.Reader) {
	t.Name = r.Text()
	t.Rule.Get(r)
	t.Kind, t.Line, t.Column, t.Attrs = r.Text(), r.Int(), r.Int(), r.Bytes()
	t.Sources, t.Outputs, t.Renamed, t.Manual = r.Texts(), r.Texts(), r.Bool(), r.Bool()
	t.Visibility = wire.Get(r, func(p *label.Pattern, r *wire.Reader) { *p = label.Pattern{Package: r.Text(), Recursive: r.Bool()} })
}

package starlark

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/wire"
)

// Package is what one ASSETS file declares.
type Package struct {
	File     string // the ASSETS file's path
	Targets  []Target
	Defaults []Defaults
	byName   map[string]int // of targets and their outputs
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
	visibility      visibility
}

// Defaults is one call of defaults.
type Defaults struct {
	Rule  RuleID
	Match []string // relative to the package that declares it
	Attrs Attrs
}

// Attrs holds attributes by name, encoded.
type Attrs []byte

// All yields the attributes, each with its select still open.
func (a Attrs) All(yield func(string, sl.Value) bool) {
	for r := wire.NewReader(a); len(r.Rest()) > 0; {
		if !yield(r.Text(), Codec{}.Get(r)) {
			return
		}
	}
}

// Add appends an attribute, which must be plain data.
func (a *Attrs) Add(name string, value sl.Value) error {
	w := (*wire.Writer)(a)
	w.Text(name)
	return Codec{}.Put(w, value)
}

// Matches reports whether the defaults apply to a file, whose path is relative to
// their package.
func (d *Defaults) Matches(path string) bool {
	return slices.ContainsFunc(d.Match, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, path) })
}

// Find returns the target that has this name, or else makes an output of it.
func (p *Package) Find(name string) *Target {
	if i, ok := p.byName[name]; ok {
		return &p.Targets[i]
	}
	return nil
}

// VisibleTo reports whether a package may use the target.
func (t *Target) VisibleTo(pkg string) bool {
	return t.visibility == nil || slices.ContainsFunc(t.visibility, func(p Pattern) bool { return p.Covers(pkg) })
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
	p.byName = make(map[string]int, len(p.Targets))
	for i := range p.Targets {
		p.byName[p.Targets[i].Name] = i
		for _, output := range p.Targets[i].Outputs {
			p.byName[output] = i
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
	wire.Put(w, t.visibility, func(p *Pattern, w *wire.Writer) {
		w.Text(p.Package)
		w.Bool(p.Recursive)
	})
}

func (t *Target) get(r *wire.Reader) {
	t.Name = r.Text()
	t.Rule.Get(r)
	t.Kind, t.Line, t.Column, t.Attrs = r.Text(), r.Int(), r.Int(), r.Bytes()
	t.Sources, t.Outputs, t.Renamed, t.Manual = r.Texts(), r.Texts(), r.Bool(), r.Bool()
	t.visibility = wire.Get(r, func(p *Pattern, r *wire.Reader) { *p = Pattern{r.Text(), r.Bool()} })
}

// Put appends the defaults.
func (d *Defaults) Put(w *wire.Writer) {
	d.Rule.Put(w)
	w.Texts(d.Match)
	w.Bytes(d.Attrs)
}

// Get reads what Put wrote.
func (d *Defaults) Get(r *wire.Reader) {
	d.Rule.Get(r)
	d.Match, d.Attrs = r.Texts(), r.Bytes()
}

// Put appends the ID.
func (id RuleID) Put(w *wire.Writer) {
	w.Text(id.Module)
	w.Int(id.Index)
}

// Get reads what Put wrote.
func (id *RuleID) Get(r *wire.Reader) { *id = RuleID{r.Text(), r.Int()} }

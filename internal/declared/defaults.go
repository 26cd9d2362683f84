package declared

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/wire"
)

// Defaults is one call of defaults. It holds in its package and in those below. Of
// several that cover a file the nearest package's counts first, and in that the last.
type Defaults struct {
	Package string
	Rule    RuleID
	Match   []string // from the package
	Attrs   Attrs
}

// MatchAll is the Match of a call that gives none.
const MatchAll = "**"

// Covers reports whether the defaults match a file, or a part of it by its full name.
func (d *Defaults) Covers(name, part string) bool {
	name, inside := layout.Below(name, d.Package)
	return inside && (d.matches(name) || part != "" && d.matches(name+"#"+part))
}

func (d *Defaults) matches(name string) bool {
	return slices.ContainsFunc(d.Match, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// Picks reports whether the defaults pick out a file for a rule. Those with no match are
// for the rule's targets, and pick out none.
func (d *Defaults) Picks(id RuleID, name string) bool {
	return d.Rule == id && !slices.Equal(d.Match, []string{MatchAll}) && d.Covers(name, "")
}

// Put appends the defaults.
func (d *Defaults) Put(w *wire.Writer) {
	w.Text(d.Package)
	d.Rule.Put(w)
	w.Texts(d.Match)
	w.Bytes(d.Attrs)
}

// Get reads what Put wrote.
func (d *Defaults) Get(r *wire.Reader) {
	d.Package = r.Text()
	d.Rule.Get(r)
	d.Match, d.Attrs = r.Texts(), r.Bytes()
}

package declared

import (
	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/wire"
)

// RuleID names a rule in every build: its file, and which rule of that file it is.
type RuleID struct {
	Module string
	Index  int
}

// Put appends the ID.
func (id RuleID) Put(w *wire.Writer) {
	w.Text(id.Module)
	w.Int(id.Index)
}

// Get reads what Put wrote.
func (id *RuleID) Get(r *wire.Reader) { *id = RuleID{r.Text(), r.Int()} }

// Rule is a kind of target. Calling it in an ASSETS file declares one.
type Rule struct {
	ID             RuleID
	Kind           string // the name that it was given
	Doc            string
	Implementation sl.Callable
	Attrs          []*Attr // the common ones first
	// Source, if not nil, is the attribute that holds the files it cooks.
	Source *Attr
	// Hint, if not nil, is the attribute that a reference's hint sets.
	Hint *Attr
	// Declare is what a call does.
	Declare func(thread *sl.Thread, r *Rule, args sl.Tuple, kwargs []sl.Tuple) error
}

// TakesDefaults reports whether the rule has files that defaults could match.
func (r *Rule) TakesDefaults() bool {
	srcs := r.Attr("srcs")
	return r.Source != nil || srcs != nil && srcs.Item == Dependency
}

// Attr returns the named attribute, or nil.
func (r *Rule) Attr(name string) *Attr {
	for _, a := range r.Attrs {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// Name implements starlark.Callable.
func (r *Rule) Name() string { return r.Kind }

func (r *Rule) String() string { return "<rule " + r.Kind + ">" }

// Type implements starlark.Value.
func (*Rule) Type() string { return "rule" }

// Freeze implements starlark.Value.
func (r *Rule) Freeze() {}

// Truth implements starlark.Value.
func (*Rule) Truth() sl.Bool { return true }

// Hash implements starlark.Value.
func (r *Rule) Hash() (uint32, error) { return uint32(r.ID.Index), nil }

// CallInternal implements starlark.Callable.
func (r *Rule) CallInternal(thread *sl.Thread, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	return sl.None, r.Declare(thread, r, args, kwargs)
}

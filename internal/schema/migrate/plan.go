// Package migrate turns assets of a type's older versions into its current one.
// docs/versions.md says what migrates, and into what.
//
// Plan works out the rules from one version to the next, and Check only whether
// there are any. Upgrade applies them in Go, and package gen writes them as tables
// for the C runtime. Data passes through each version in turn, so that a name can be
// dropped or changed in one version and mean something new in the next.
package migrate

import (
	"fmt"
	"math"
	"slices"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
)

// Op is how a Rule makes a new value from an old one.
type Op int

// The operations.
const (
	Copy     Op = iota // the value is plain, and keeps its bytes
	Constant           // there is no old value, and the new one is Value
	Number             // converted, and brought into the new range
	Enum               // mapped by Members, or else Value
	Flags              // each bit mapped by Members, or else dropped
	Struct             // one of Members for each new field
	Union              // one of Members for each old member
	Text               // a string stays one
	Items              // Item for each element; a fixed array that grew takes the rest from Value
	Wrap               // Item's result becomes the one element of a pointer
	Unwrap             // Item for the one element of a box
)

// Rule makes a value of To from one of From. Rules of recursive types form cycles.
type Rule struct {
	Op       Op
	From, To *schema.Type
	Item     *Rule
	Members  []Member
	Value    wire.Value
}

// Member joins a part of an old value to a part of a new one. From and To are the
// indices of a struct's fields, the tags of a union, or the numbers of an enum or of
// flags. A new field has a Constant, and a union's removed member has no Rule.
type Member struct {
	From, To uint64
	Rule     *Rule
}

// Check returns nil if old data migrates to the next version, and else a
// *diag.Message that says why not.
func Check(old, next *schema.Type) error {
	_, err := Plan(old, next)
	return err
}

// Plan returns the rule from one version of an asset's type to the next. From a type
// to itself there always is one.
func Plan(old, next *schema.Type) (*Rule, error) {
	p := planner{records: map[[2]*schema.Type]*Rule{}, old: old}
	root := site{owner: next, name: next.Name, pos: next.Pos}
	if old.Magic != next.Magic {
		return nil, p.errorf(root, "its magic was %q", old.MagicText()).WithFix("keep the magic")
	}
	return p.rule(old, next, nil, root)
}

type planner struct {
	records map[[2]*schema.Type]*Rule
	old     *schema.Type
}

// site is the member of the new version that an error points at.
type site struct {
	owner *schema.Type
	name  string
	pos   schema.Pos
}

func siteOf(owner *schema.Type, member string, pos schema.Pos) site {
	return site{owner, owner.Name + "." + member, pos}
}

func (p *planner) errorf(at site, format string, args ...any) *diag.Message {
	m := diag.Errorf("", "%s cannot migrate from version %d of %s: %s", at.name, p.old.Version, p.old.Name, fmt.Sprintf(format, args...))
	if at.owner.File != nil {
		m.File, m.Line, m.Column = at.owner.File.Name, at.pos.Line, at.pos.Column
	}
	return m
}

const fixByRenaming = "keep a type that holds every old value, or give the member a new name, which drops the old values"

func isNumber(t *schema.Type) bool { return t.Kind <= schema.Float }

func isSequence(t *schema.Type) bool {
	return slices.Contains([]schema.Kind{schema.Array, schema.List, schema.Optional, schema.Bulk}, t.Kind)
}

func isVariable(t *schema.Type) bool { return t.Kind == schema.List || t.Kind == schema.Bulk }

// rule takes the default of the new field in fallback, if it has one.
func (p *planner) rule(from, to *schema.Type, fallback *schema.Literal, at site) (*Rule, error) {
	r := &Rule{From: from, To: to}
	var err error
	switch same := from.Kind == to.Kind; {
	case from.Kind == schema.Box:
		r.Op = Unwrap
		r.Item, err = p.rule(from.Elem, to, fallback, at)
	case to.Kind == schema.Box:
		r.Op = Wrap
		r.Item, err = p.rule(from, to.Elem, fallback, at)
	case to.Kind == schema.Optional && !same, isVariable(to) && !isSequence(from):
		r.Op = Wrap
		r.Item, err = p.rule(from, to.Elem, firstItem(fallback), at)
	case isSequence(from) && (isVariable(to) || same && from.Len <= to.Len):
		err = p.items(r, fallback, at)
	case isNumber(from) && isNumber(to) && holds(to, from), same && to.Kind == schema.Bool:
		if r.Op = Number; same && from.Size == to.Size && from.Plain && to.Plain {
			r.Op = Copy
		}
	case same && to.Kind == schema.Ref && (to.Target == "" || schema.Snake(to.Target) == schema.Snake(from.Target)):
		r.Op = Copy
	case same && to.Kind == schema.String:
		r.Op = Text
	case same && (to.Kind == schema.Enum || to.Kind == schema.Flags):
		err = p.values(r, fallback, at)
	case same && (to.Kind == schema.Struct || to.Kind == schema.Union):
		return p.record(r)
	default:
		err = p.errorf(at, "%s does not hold every %s", to.Spelling(), from.Spelling()).WithFix(fixByRenaming)
	}
	return r, err
}

// firstItem is the default for the elements of an array or optional that has one.
func firstItem(l *schema.Literal) *schema.Literal {
	if l == nil || len(l.Items) == 0 {
		return nil
	}
	return l.Items[0]
}

func (p *planner) items(r *Rule, fallback *schema.Literal, at site) (err error) {
	from, to := r.From, r.To
	r.Op = Items
	if r.Item, err = p.rule(from.Elem, to.Elem, firstItem(fallback), at); err != nil || to.Kind != schema.Array {
		return err
	}
	if from.Len < to.Len {
		r.Value, err = p.defaultOf(to, fallback, at)
	} else if r.Item.Op == Copy {
		r.Op = Copy
	}
	return err
}

// holds reports whether every number of from is one of to. Ranges do not count, since one
// may be widened under the same version.
func holds(to, from *schema.Type) bool {
	if from.Kind == schema.Float {
		return to.Kind == schema.Float && to.Size >= from.Size
	}
	below, above := reach(from)
	mostBelow, mostAbove := reach(to)
	return below <= mostBelow && above <= mostAbove
}

// reach returns how far below and above zero a type has every whole number.
func reach(t *schema.Type) (below, above uint64) {
	all := uint64(math.MaxUint64) >> (64 - 8*t.Size)
	switch {
	case t.Kind == schema.Uint:
		return 0, all
	case t.Kind == schema.Int:
		return all/2 + 1, all / 2
	case t.Size == 4:
		return 1 << 24, 1 << 24
	}
	return 1 << 53, 1 << 53
}

func (p *planner) defaultOf(t *schema.Type, l *schema.Literal, at site) (wire.Value, error) {
	v := wire.Default(t, l)
	if err := allowed(t, v, at.name); err != nil {
		return v, p.errorf(at, "old data has no value for it, and %v", err).WithFix("give that field a default")
	}
	return v, nil
}

func allowed(t *schema.Type, v wire.Value, name string) error {
	if t.Kind < schema.Struct {
		if err := wire.Check(t, v.Bits); err != nil {
			return fmt.Errorf("%s cannot start as zero: %w", name, err)
		}
	}
	for i := 0; i < len(v.Items) && !t.Plain; i++ {
		part := t.Elem
		switch t.Kind {
		case schema.Struct:
			part, name = t.Fields[i].Type, t.Name+"."+t.Fields[i].Name
		case schema.Union:
			part = t.Fields[v.Bits-1].Type
		}
		if err := allowed(part, v.Items[i], name); err != nil {
			return err
		}
	}
	return nil
}

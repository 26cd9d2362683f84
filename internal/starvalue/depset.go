package starvalue

import (
	"fmt"
	"slices"

	sl "go.starlark.net/starlark"
)

// Depset is a list without repeats.
type Depset struct{ items []sl.Value }

// NewDepset returns the first of each of items, which must be hashable.
func NewDepset(items []sl.Value) (*Depset, error) {
	if len(items) == 1 {
		_, err := items[0].Hash()
		return &Depset{items}, err
	}
	seen := sl.NewSet(len(items))
	d := &Depset{make([]sl.Value, 0, len(items))}
	for _, item := range items {
		if err := seen.Insert(item); err != nil {
			return nil, err
		}
		if seen.Len() > len(d.items) {
			d.items = append(d.items, item)
		}
	}
	return d, nil
}

// MakeDepset is the language's depset.
func MakeDepset(_ *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var direct, transitive sl.Value
	order := "default"
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "direct?", &direct, "order?", &order, "transitive?", &transitive); err != nil {
		return nil, err
	}
	own, err := Items(direct)
	if err != nil {
		return nil, fmt.Errorf("depset: direct: %w", err)
	}
	children, err := Items(transitive)
	if err != nil {
		return nil, fmt.Errorf("depset: transitive: %w", err)
	}
	var below []sl.Value
	for _, child := range children {
		d, ok := child.(*Depset)
		if !ok {
			return nil, fmt.Errorf("depset: transitive: got %s, want depset", child.Type())
		}
		below = append(below, d.items...)
	}
	switch order {
	case "default", "postorder":
		return NewDepset(slices.Concat(below, own))
	case "preorder":
		return NewDepset(slices.Concat(own, below))
	case "topological": // The last of each repeat stands after all that need it.
		all := slices.Concat(own, below)
		slices.Reverse(all)
		d, err := NewDepset(all)
		if err == nil {
			slices.Reverse(d.items)
		}
		return d, err
	}
	return nil, fmt.Errorf(`depset: order is %q, want "default", "postorder", "preorder" or "topological"`, order)
}

func (d *Depset) String() string { return "depset(" + sl.NewList(d.items).String() + ")" }

// Type implements starlark.Value.
func (*Depset) Type() string { return "depset" }

// Freeze implements starlark.Value.
func (*Depset) Freeze() {}

// Truth implements starlark.Value.
func (d *Depset) Truth() sl.Bool { return len(d.items) > 0 }

// Hash implements starlark.Value.
func (d *Depset) Hash() (uint32, error) { return sl.Tuple(d.items).Hash() }

// AttrNames implements starlark.HasAttrs.
func (*Depset) AttrNames() []string { return []string{"to_list"} }

// Attr implements starlark.HasAttrs.
func (d *Depset) Attr(name string) (sl.Value, error) {
	if name != "to_list" {
		return nil, nil
	}
	return sl.NewBuiltin(name, func(_ *sl.Thread, _ *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
		return sl.NewList(slices.Clone(d.items)), sl.UnpackPositionalArgs(name, args, kwargs, 0)
	}), nil
}

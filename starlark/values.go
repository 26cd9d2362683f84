package starlark

import (
	"fmt"
	"slices"

	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
)

// Items returns the elements of a list, tuple or depset. None has none.
func Items(v sl.Value) ([]sl.Value, error) {
	switch v := v.(type) {
	case nil, sl.NoneType:
		return nil, nil
	case sl.Tuple:
		return v, nil
	case *Depset:
		return v.items, nil
	case *sl.List:
		items := make([]sl.Value, v.Len())
		for i := range items {
			items[i] = v.Index(i)
		}
		return items, nil
	}
	return nil, fmt.Errorf("got %s, want list", v.Type())
}

// Strings returns the elements of a list of strings.
func Strings(v sl.Value) ([]string, error) {
	items, err := Items(v)
	texts := make([]string, len(items))
	for i, item := range items {
		s, ok := item.(sl.String)
		if !ok {
			return nil, fmt.Errorf("item %d: got %s, want string", i, item.Type())
		}
		texts[i] = string(s)
	}
	return texts, err
}

// Provider is a kind of struct that a rule hands to those that depend on it.
// Two are equal if their IDs are, so an instance outlives the module that made it.
type Provider struct {
	id, name string
	fields   []string          // nil allows any
	docs     map[string]string // by field, and its own under ""
}

// The providers that the engine itself reads.
var (
	// DefaultInfo gives a target's files.
	DefaultInfo = &Provider{id: "DefaultInfo", name: "DefaultInfo", fields: []string{"files", "executable"}}
	// ToolInfo describes a program outside the workspace.
	ToolInfo = &Provider{id: "ToolInfo", name: "ToolInfo", fields: []string{"program", "dirs", "sha256"}}
	// PlatformInfo describes a platform.
	PlatformInfo = &Provider{id: "PlatformInfo", name: "PlatformInfo"}
)

// ProviderOf returns the provider that made v, or nil.
func ProviderOf(v sl.Value) *Provider {
	if s, ok := v.(*starlarkstruct.Struct); ok {
		p, _ := s.Constructor().(*Provider)
		return p
	}
	return nil
}

func provider(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var doc string
	var fields sl.Value = sl.None
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "doc?", &doc, "fields?", &fields); err != nil {
		return nil, err
	}
	m, err := moduleOf(thread, b)
	if err != nil {
		return nil, err
	}
	m.providers++
	p := &Provider{id: fmt.Sprintf("%s#%d", m.path, m.providers), name: "provider", docs: map[string]string{}}
	if documented, ok := fields.(*sl.Dict); ok {
		fields = sl.Tuple(documented.Keys())
		for field, text := range documented.Entries() {
			p.docs[str(field)], _ = sl.AsString(text)
		}
	}
	p.docs[""] = doc
	if fields != sl.None {
		if p.fields, err = Strings(fields); err != nil {
			return nil, fmt.Errorf("provider: fields: %w", err)
		}
	}
	return p, nil
}

// Describe returns the doc string, and each field's name and doc string.
func (p *Provider) Describe() (doc string, fields [][2]string) {
	for _, field := range p.fields {
		fields = append(fields, [2]string{field, p.docs[field]})
	}
	return p.docs[""], fields
}

// ID is the same for one provider in every build.
func (p *Provider) ID() string { return p.id }

// Name implements starlark.Callable.
func (p *Provider) Name() string { return p.name }

func (p *Provider) String() string { return p.name }

// Type implements starlark.Value.
func (*Provider) Type() string { return "Provider" }

// Freeze implements starlark.Value.
func (*Provider) Freeze() {}

// Truth implements starlark.Value.
func (*Provider) Truth() sl.Bool { return true }

// Hash implements starlark.Value.
func (p *Provider) Hash() (uint32, error) { return sl.String(p.id).Hash() }

// CompareSameType implements starlark.Comparable.
func (p *Provider) CompareSameType(op syntax.Token, other sl.Value, depth int) (bool, error) {
	return sl.String(p.id).CompareSameType(op, sl.String(other.(*Provider).id), depth)
}

// CallInternal implements starlark.Callable.
func (p *Provider) CallInternal(_ *sl.Thread, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	if len(args) > 0 {
		return nil, fmt.Errorf("%s takes its fields by name", p.name)
	}
	for _, pair := range kwargs {
		if field := string(pair[0].(sl.String)); p.fields != nil && !slices.Contains(p.fields, field) {
			return nil, errorf("%s has no field %q", p.name, field).Suggest(field, p.fields)
		}
	}
	return starlarkstruct.FromKeywords(p, kwargs), nil
}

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

func depset(_ *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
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

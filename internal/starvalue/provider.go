package starvalue

import (
	"fmt"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"github.com/abuild/abuild/internal/diag"
)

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

// unnamed is a provider's name until its file has been read.
const unnamed = "provider"

// NewProvider returns the nth provider of a file. Its fields are None, a list of names, or
// a dict from name to doc string.
func NewProvider(file string, n int, doc string, fields sl.Value) (p *Provider, err error) {
	p = &Provider{id: fmt.Sprintf("%s#%d", file, n), name: unnamed, docs: map[string]string{}}
	if documented, ok := fields.(*sl.Dict); ok {
		fields = sl.Tuple(documented.Keys())
		for field, text := range documented.Entries() {
			p.docs[Str(field)], _ = sl.AsString(text)
		}
	}
	p.docs[""] = doc
	if fields != sl.None {
		if p.fields, err = Strings(fields); err != nil {
			return nil, fmt.Errorf("fields: %w", err)
		}
	}
	return p, nil
}

// IsFrom reports whether a file made the provider.
func (p *Provider) IsFrom(file string) bool { return strings.HasPrefix(p.id, file+"#") }

// SetName gives the provider a name, unless it has one.
func (p *Provider) SetName(name string) {
	if p.name == unnamed {
		p.name = name
	}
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
			return nil, diag.Errorf("", "%s has no field %q", p.name, field).Suggest(field, p.fields)
		}
	}
	return starlarkstruct.FromKeywords(p, kwargs), nil
}

package label

import (
	"fmt"

	sl "go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Type implements starlark.Value.
func (Label) Type() string { return "Label" }

// Freeze implements starlark.Value.
func (Label) Freeze() {}

// Truth implements starlark.Value.
func (Label) Truth() sl.Bool { return true }

// Hash implements starlark.Value.
func (l Label) Hash() (uint32, error) { return sl.String(l.Path()).Hash() }

// CompareSameType implements starlark.Comparable.
func (l Label) CompareSameType(op syntax.Token, other sl.Value, depth int) (bool, error) {
	return sl.String(l.String()).CompareSameType(op, sl.String(other.String()), depth)
}

// AttrNames implements starlark.HasAttrs.
func (Label) AttrNames() []string {
	return []string{"name", "package", "relative", "same_package_label"}
}

// Attr implements starlark.HasAttrs.
func (l Label) Attr(name string) (sl.Value, error) {
	switch name {
	case "name":
		return sl.String(l.Name), nil
	case "package":
		return sl.String(l.Package), nil
	case "relative", "same_package_label":
		return Function(name, l.Package), nil
	}
	return nil, nil
}

// Function returns a Starlark function that reads a label in a package.
func Function(name, pkg string) *sl.Builtin {
	return sl.NewBuiltin(name, func(_ *sl.Thread, _ *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
		var v sl.Value
		if err := sl.UnpackPositionalArgs(name, args, kwargs, 1, &v); err != nil {
			return nil, err
		}
		switch v := v.(type) {
		case Label:
			return v, nil
		case sl.String:
			return Parse(string(v), pkg)
		}
		return nil, fmt.Errorf("%s: got %s, want string", name, v.Type())
	})
}

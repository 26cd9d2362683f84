package declared

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/textfile"
)

// Convert checks a value as a user wrote it in the package pkg, and returns it
// with its labels parsed.
func (a *Attr) Convert(v sl.Value, pkg string) (sl.Value, error) {
	if s, ok := v.(*starvalue.Select); ok {
		if a.Item == Output {
			return nil, errors.New("the names of outputs cannot use select")
		}
		return s.Map(func(choice sl.Value) (sl.Value, error) { return a.Convert(choice, pkg) })
	}
	if v == sl.None {
		return v, nil
	}
	return a.MapItems(v, func(item sl.Value) (sl.Value, error) { return a.convertItem(item, pkg) })
}

func (a *Attr) convertItem(v sl.Value, pkg string) (sl.Value, error) {
	switch v := v.(type) {
	case sl.Bool:
		if a.Item == Bool {
			return v, nil
		}
	case sl.Int:
		switch n, _ := v.Int64(); {
		case a.Item == Int:
			return v, a.checkChoice(v)
		case a.Item == Float:
			return v.Float(), nil
		case a.Item == Bool && (n == 1 || v.Sign() == 0):
			return sl.Bool(n == 1), nil
		}
	case sl.Float:
		if a.Item == Float {
			return v, nil
		}
	case label.Label:
		if a.Item >= Dependency {
			return v, nil
		}
	case sl.String:
		if a.Item == String {
			return v, a.checkChoice(v)
		}
		if a.Item >= Output {
			return a.convertName(string(v), pkg)
		}
		if plain := a.unquoted(string(v)); plain != "" {
			return nil, diag.Errorf("", "got string, want %s", itemNames[a.Item]).WithFix("write %s, with no quotes", plain)
		}
	}
	if a.Item == Data {
		return v, nil
	}
	return nil, fmt.Errorf("got %s, want %s", v.Type(), itemNames[a.Item])
}

func (a *Attr) convertName(text, pkg string) (sl.Value, error) {
	if a.Item == Tool && !label.Is(text) {
		return sl.String(text), nil
	}
	if p, ok := label.ParsePattern(text, pkg); ok && label.Is(text) {
		if a.Item != Reference {
			return nil, fmt.Errorf("%s is a pattern, want one label", text)
		}
		return sl.String(p.String()), nil
	}
	if a.Item == Output {
		text = textfile.Slashed(text)
	}
	l, err := label.Parse(text, pkg)
	if err == nil && a.Item == Output && l.Package != pkg {
		err = fmt.Errorf("%q is not in this package", text)
	}
	return l, err
}

func (a *Attr) checkChoice(v sl.Value) error {
	if len(a.Values) == 0 || slices.ContainsFunc(a.Values, func(choice sl.Value) bool {
		equal, _ := sl.Equal(choice, v)
		return equal
	}) {
		return nil
	}
	choices := make([]string, len(a.Values))
	for i, choice := range a.Values {
		choices[i] = choice.String()
	}
	return diag.Errorf("", "%s is not one of %s", v, strings.Join(choices, ", ")).Suggest(v.String(), choices)
}

var itemNames = [...]string{"plain data", "bool", "int", "float", "string", "string", "label", "label", "label"}

// unquoted returns the number or truth value that a string was meant to be, or "".
func (a *Attr) unquoted(text string) string {
	if a.Item == Bool {
		return map[string]string{"true": "True", "yes": "True", "false": "False", "no": "False"}[strings.ToLower(text)]
	}
	if a.Item == Int && strings.Trim(text, "-0123456789") == "" || a.Item == Float && strings.Trim(text, "-.0123456789") == "" {
		return text
	}
	return ""
}

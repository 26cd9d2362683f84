package graph

import (
	"fmt"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/starvalue"
)

// argsValue is what ctx.actions.args returns. Bazel expands one late to save memory;
// this one is a list of words from the start.
type argsValue struct {
	opaque
	c     *ruleContext
	words []string
}

func (c *ruleContext) newArgs(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	return &argsValue{c: c}, sl.UnpackPositionalArgs(b.Name(), args, kwargs, 0)
}

func (*argsValue) Type() string        { return "Args" }
func (v *argsValue) String() string    { return strings.Join(v.words, " ") }
func (*argsValue) AttrNames() []string { return []string{"add", "add_all", "add_joined"} }

func (v *argsValue) Attr(name string) (sl.Value, error) {
	switch name {
	case "add":
		return sl.NewBuiltin(name, v.add), nil
	case "add_all", "add_joined":
		return sl.NewBuiltin(name, v.addMany), nil
	}
	return nil, nil
}

// word is a value as a command sees it, in place of the %s of a format.
func word(v sl.Value, format string) string {
	text := v.String()
	switch v := v.(type) {
	case sl.String:
		text = string(v)
	case *fileValue:
		text = v.Path
	case *programValue:
		text = v.Name()
	}
	if format == "%s" {
		return text
	}
	return strings.NewReplacer("%%", "%", "%s", text).Replace(format)
}

func (v *argsValue) add(_ *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var flag, value sl.Value
	format := "%s"
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "arg_name_or_value", &flag, "value?", &value, "format??", &format); err != nil {
		return nil, err
	}
	if value == nil {
		value = flag
	} else {
		v.words = append(v.words, word(flag, "%s"))
	}
	if _, err := starvalue.Items(value); err == nil && value != sl.None {
		return nil, diag.Errorf("", "add: got %s, want one value", value.Type()).WithFix("use add_all or add_joined")
	}
	v.words = append(v.words, word(value, format))
	return v, nil
}

func (v *argsValue) addMany(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var flag, values, beforeEach, terminator sl.Value
	var mapEach sl.Callable
	var separator string
	var unique, unused bool
	formatEach, formatJoined, omitEmpty, expand := "%s", "%s", true, true
	params := []any{
		"arg_name_or_values", &flag, "values?", &values, "map_each??", &mapEach, "format_each??", &formatEach,
		"omit_if_empty?", &omitEmpty, "uniquify?", &unique, "expand_directories?", &expand, "allow_closure?", &unused,
	}
	joins := b.Name() == "add_joined"
	if joins {
		params = append(params, "join_with?", &separator, "format_joined??", &formatJoined)
	} else {
		params = append(params, "before_each??", &beforeEach, "terminate_with??", &terminator)
	}
	if err := sl.UnpackArgs(b.Name(), args, kwargs, params...); err != nil {
		return nil, err
	}
	if values == nil {
		flag, values = nil, flag
	}
	items, err := v.items(thread, b, values, expand, mapEach)
	if err != nil {
		return nil, err
	}
	var words []string
	seen := map[string]bool{}
	for _, item := range items {
		text := word(item, formatEach)
		if unique && seen[text] {
			continue
		}
		if seen[text] = true; beforeEach != nil {
			words = append(words, word(beforeEach, "%s"))
		}
		words = append(words, text)
	}
	if len(words) == 0 && omitEmpty {
		return v, nil
	}
	if flag != nil {
		v.words = append(v.words, word(flag, "%s"))
	}
	if joins {
		words = []string{word(sl.String(strings.Join(words, separator)), formatJoined)}
	} else if terminator != nil {
		words = append(words, word(terminator, "%s"))
	}
	v.words = append(v.words, words...)
	return v, nil
}

// items returns a list's values, with each folder's files in its place if expand is
// set, and then each as mapEach gives it: as one value, a list or None.
func (v *argsValue) items(thread *sl.Thread, b *sl.Builtin, list sl.Value, expand bool, mapEach sl.Callable) ([]sl.Value, error) {
	given, err := starvalue.Items(list)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.Name(), err)
	}
	items, err := flatMap(given, func(item sl.Value) (sl.Value, error) {
		if f, ok := item.(*fileValue); ok && f.IsDir && expand {
			return v.c.listFolder(b, sl.Tuple{f}, nil)
		}
		return sl.Tuple{item}, nil
	})
	if err != nil || mapEach == nil {
		return items, err
	}
	return flatMap(items, func(item sl.Value) (sl.Value, error) { return sl.Call(thread, mapEach, sl.Tuple{item}, nil) })
}

func flatMap(items []sl.Value, f func(sl.Value) (sl.Value, error)) (all []sl.Value, err error) {
	for _, item := range items {
		result, err := f(item)
		if err != nil {
			return nil, err
		}
		if several, err := starvalue.Items(result); err == nil {
			all = append(all, several...)
		} else {
			all = append(all, result)
		}
	}
	return all, nil
}

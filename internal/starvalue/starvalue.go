// Package starvalue has the values that abuild adds to Starlark, for rules to hand to one
// another: [Provider], [Depset] and [Select]. A [Codec] turns any plain data into bytes.
package starvalue

import (
	"fmt"

	sl "go.starlark.net/starlark"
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

// Str is the language's str.
func Str(v sl.Value) string {
	if s, ok := v.(sl.String); ok {
		return string(s)
	}
	return v.String()
}

// StringPairs visits the entries of a dict of strings, which may be nil.
func StringPairs(d *sl.Dict, visit func(key, value string) error) error {
	if d == nil {
		return nil
	}
	for key, value := range d.Entries() {
		pair, err := Strings(sl.Tuple{key, value})
		if err != nil {
			return fmt.Errorf("got %s: %s, want two strings", key, value)
		}
		if err := visit(pair[0], pair[1]); err != nil {
			return err
		}
	}
	return nil
}

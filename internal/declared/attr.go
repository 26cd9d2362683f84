package declared

import (
	"errors"
	"fmt"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/starvalue"
)

// Item is the type of an attribute's value, or of each element of it.
type Item uint8

// The item types. Those from Dependency on name other things.
const (
	Data Item = iota // any plain data
	Bool
	Int
	Float
	String
	Output     // a file that the target makes: a Label
	Dependency // a Label to analyse first
	Tool       // a Label to analyse first, or the name of a program
	Reference  // a Label or the text of a Pattern, which is not analysed
)

// Shape is how an attribute holds its items.
type Shape uint8

// The shapes.
const (
	Single    Shape = iota
	List            // of items
	Dict            // from string to item
	ListDict        // from string to a list of items
	KeyedDict       // from item to string
	Table           // a list, or a dict from strings, of what mapEntry takes
)

// Attr is one attribute of a rule.
type Attr struct {
	Name      string
	Doc       string
	Type      string // the function of attr that made it, such as "label_list"
	Item      Item
	Shape     Shape
	Default   sl.Value
	Mandatory bool
	// Values, if there are any, are the only ones that an item may have.
	Values []sl.Value
	// SingleFile and Executable ask that a dependency give exactly one file.
	SingleFile, Executable bool
	// Extensions, if not nil, are the only endings that its files may have.
	Extensions []string
	// Providers are those that a dependency must have.
	Providers []*starvalue.Provider
	// NonEmpty is allow_empty = False.
	NonEmpty bool
	// Common says that every rule has the attribute, as it is.
	Common bool
}

// IsOrdinary reports whether a value is the default, or the first of the allowed
// values where the default is None.
func (a *Attr) IsOrdinary(value sl.String) bool {
	return a.Default == value || a.Default == sl.None && len(a.Values) > 0 && a.Values[0] == value
}

// IsList reports whether the attribute's value is a list.
func (a *Attr) IsList() bool { return a.Shape == List }

// CheckFilled fails if the attribute needs more than v, in which no select is left.
func (a *Attr) CheckFilled(v sl.Value) error {
	if a.Mandatory && v == sl.None || a.NonEmpty && !bool(v.Truth()) {
		return errors.New("must not be empty")
	}
	return nil
}

// MapItems returns a value of the attribute's shape with f applied to each item.
func (a *Attr) MapItems(v sl.Value, f func(sl.Value) (sl.Value, error)) (sl.Value, error) {
	switch a.Shape {
	case Single:
		return f(v)
	case List:
		return mapList(v, f)
	}
	d, ok := v.(*sl.Dict)
	if a.Shape == Table && !ok {
		return mapList(v, func(entry sl.Value) (sl.Value, error) { return mapEntry(entry, f) })
	}
	if !ok {
		return nil, fmt.Errorf("got %s, want dict", v.Type())
	}
	result := sl.NewDict(d.Len())
	for key, value := range d.Entries() {
		var err error
		text := key
		switch a.Shape {
		case KeyedDict:
			text = value
			key, err = f(key)
		case ListDict:
			value, err = mapList(value, f)
		case Table:
			value, err = mapEntry(value, f)
		default:
			value, err = f(value)
		}
		if err == nil && text.Type() != "string" {
			err = fmt.Errorf("got %s %s, want string", text.Type(), text)
		}
		if err != nil {
			return nil, err
		}
		if err := result.SetKey(key, value); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// mapEntry applies f to the item in an entry of a table, which is None, a number,
// an item, or a list of an item and then words about it.
func mapEntry(v sl.Value, f func(sl.Value) (sl.Value, error)) (sl.Value, error) {
	switch v.(type) {
	case sl.NoneType, sl.Int, sl.Float:
		return v, nil
	case *sl.Dict:
		return nil, diag.Errorf("", "got dict, want a label, a number or a tuple").WithFix(`write a label and then words, as in ("file", "word")`)
	case sl.Tuple, *sl.List:
		parts, err := starvalue.Items(v)
		if err != nil || len(parts) == 0 {
			return nil, errors.New("got an empty entry, want one that starts with a label")
		}
		first, err := f(parts[0])
		return sl.NewList(append([]sl.Value{first}, parts[1:]...)), err
	}
	return f(v)
}

func mapList(v sl.Value, f func(sl.Value) (sl.Value, error)) (sl.Value, error) {
	items, err := starvalue.Items(v)
	if s, ok := v.(sl.String); ok {
		return nil, diag.Errorf("", "got string, want list").WithFix("write [%s]", s)
	} else if err != nil {
		return nil, err
	}
	mapped := make([]sl.Value, len(items))
	for i, item := range items {
		if mapped[i], err = f(item); err != nil {
			return nil, err
		}
	}
	return sl.NewList(mapped), nil
}

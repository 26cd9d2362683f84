package starlark

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/abuild/abuild/internal/textfile"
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

var itemNames = [...]string{"plain data", "bool", "int", "float", "string", "string", "label", "label", "label"}

// shape is how an attribute holds its items.
type shape uint8

const (
	single    shape = iota
	list            // of items
	dict            // from string to item
	listDict        // from string to a list of items
	keyedDict       // from item to string
	table           // a list, or a dict from strings, of what mapEntry takes
)

// Attr is one attribute of a rule.
type Attr struct {
	Name      string
	Doc       string
	Type      string // the function of attr that made it, such as "label_list"
	Item      Item
	Default   sl.Value
	Mandatory bool
	// Values, if there are any, are the only ones that an item may have.
	Values []sl.Value
	// SingleFile and Executable ask that a dependency give exactly one file.
	SingleFile, Executable bool
	// Extensions, if not nil, are the only endings that its files may have.
	Extensions []string
	// Providers are those that a dependency must have.
	Providers []*Provider

	shape    shape
	nonEmpty bool
}

// IsOrdinary reports whether a value is the default, or the first of the allowed
// values where the default is None.
func (a *Attr) IsOrdinary(value sl.String) bool {
	return a.Default == value || a.Default == sl.None && len(a.Values) > 0 && a.Values[0] == value
}

var attrModule = func() *starlarkstruct.Module {
	m := &starlarkstruct.Module{Name: "attr", Members: sl.StringDict{}}
	for name, a := range map[string]Attr{
		"bool":                    {Item: Bool, Default: sl.False},
		"int":                     {Item: Int, Default: sl.MakeInt(0)},
		"float":                   {Item: Float, Default: sl.Float(0)},
		"string":                  {Item: String, Default: sl.String("")},
		"label":                   {Item: Dependency, Default: sl.None},
		"output":                  {Item: Output, Default: sl.None},
		"data":                    {Item: Data, Default: sl.None},
		"int_list":                {Item: Int, shape: list},
		"float_list":              {Item: Float, shape: list},
		"string_list":             {Item: String, shape: list},
		"label_list":              {Item: Dependency, shape: list},
		"output_list":             {Item: Output, shape: list},
		"tool_list":               {Item: Tool, shape: list},
		"reference_list":          {Item: Reference, shape: list},
		"dict":                    {Item: Data, shape: dict},
		"reference_dict":          {Item: Reference, shape: dict},
		"string_dict":             {Item: String, shape: dict},
		"string_keyed_label_dict": {Item: Dependency, shape: dict},
		"string_list_dict":        {Item: String, shape: listDict},
		"label_keyed_string_dict": {Item: Dependency, shape: keyedDict},
		"label_table":             {Item: Dependency, shape: table},
	} {
		a.Type = name
		m.Members[name] = sl.NewBuiltin("attr."+name, a.declare)
	}
	return m
}()

// declare is attr.X, for the X of which a is the model.
func (a Attr) declare(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var given, values, files, singleFile, providers sl.Value
	var cfg string
	allowEmpty := true
	params := []any{"default?", &given, "doc?", &a.Doc, "mandatory?", &a.Mandatory}
	if a.shape != single {
		params = append(params, "allow_empty?", &allowEmpty)
	}
	if a.Item == Int || a.Item == String {
		params = append(params, "values?", &values)
	}
	if a.Item == Dependency {
		params = append(params, "allow_files?", &files, "providers?", &providers, "cfg?", &cfg)
		if a.shape == single {
			params = append(params, "allow_single_file?", &singleFile, "executable?", &a.Executable)
		}
	}
	err := sl.UnpackArgs(b.Name(), args, kwargs, params...)
	if err != nil {
		return nil, err
	}
	a.nonEmpty = !allowEmpty
	if a.SingleFile = singleFile != nil && bool(singleFile.Truth()); a.SingleFile {
		files = singleFile
	}
	if _, isBool := files.(sl.Bool); !isBool && files != nil && files != sl.None {
		a.Extensions, err = Strings(files)
	}
	var valuesErr, defaultErr error
	a.Values, valuesErr = Items(values)
	switch {
	case given == sl.None:
		a.Default = given
	case given != nil:
		a.Default, defaultErr = a.Convert(given, evaluationOf(thread).folder)
	case a.shape == list:
		a.Default = sl.NewList(nil)
	case a.shape != single:
		a.Default = sl.NewDict(0)
	}
	if err := errors.Join(err, valuesErr, defaultErr, a.setProviders(providers)); err != nil {
		return nil, prefixed(b.Name(), err)
	}
	a.Default.Freeze()
	return attrValue{&a}, nil
}

func (a *Attr) setProviders(v sl.Value) error {
	items, err := Items(v)
	for _, item := range items {
		p, ok := item.(*Provider)
		if !ok {
			return fmt.Errorf("providers: got %s, want Provider", item.Type())
		}
		a.Providers = append(a.Providers, p)
	}
	return err
}

// attrValue is what attr.X returns.
type attrValue struct{ attr *Attr }

func (attrValue) String() string        { return "<attribute>" }
func (attrValue) Type() string          { return "Attribute" }
func (attrValue) Freeze()               {}
func (attrValue) Truth() sl.Bool        { return true }
func (attrValue) Hash() (uint32, error) { return 0, errors.New("unhashable type: Attribute") }

// IsList reports whether the attribute's value is a list.
func (a *Attr) IsList() bool { return a.shape == list }

// Convert checks a value as a user wrote it in the package pkg, and returns it
// with its labels parsed.
func (a *Attr) Convert(v sl.Value, pkg string) (sl.Value, error) {
	if s, ok := v.(*selector); ok {
		if a.Item == Output {
			return nil, errors.New("the names of outputs cannot use select")
		}
		return s.convert(func(choice sl.Value) (sl.Value, error) { return a.Convert(choice, pkg) })
	}
	if v == sl.None {
		return v, nil
	}
	return a.MapItems(v, func(item sl.Value) (sl.Value, error) { return a.convertItem(item, pkg) })
}

// CheckFilled fails if the attribute needs more than v, in which no select is left.
func (a *Attr) CheckFilled(v sl.Value) error {
	if a.Mandatory && v == sl.None || a.nonEmpty && !bool(v.Truth()) {
		return errors.New("must not be empty")
	}
	return nil
}

// MapItems returns a value of the attribute's shape with f applied to each item.
func (a *Attr) MapItems(v sl.Value, f func(sl.Value) (sl.Value, error)) (sl.Value, error) {
	switch a.shape {
	case single:
		return f(v)
	case list:
		return mapList(v, f)
	}
	d, ok := v.(*sl.Dict)
	if a.shape == table && !ok {
		return mapList(v, func(entry sl.Value) (sl.Value, error) { return mapEntry(entry, f) })
	}
	if !ok {
		return nil, fmt.Errorf("got %s, want dict", v.Type())
	}
	result := sl.NewDict(d.Len())
	for key, value := range d.Entries() {
		var err error
		text := key
		switch a.shape {
		case keyedDict:
			text = value
			key, err = f(key)
		case listDict:
			value, err = mapList(value, f)
		case table:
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
		return nil, errorf("got dict, want a label, a number or a tuple").WithFix(`write a label and then words, as in ("file", "word")`)
	case sl.Tuple, *sl.List:
		parts, err := Items(v)
		if err != nil || len(parts) == 0 {
			return nil, errors.New("got an empty entry, want one that starts with a label")
		}
		first, err := f(parts[0])
		return sl.NewList(append([]sl.Value{first}, parts[1:]...)), err
	}
	return f(v)
}

func mapList(v sl.Value, f func(sl.Value) (sl.Value, error)) (sl.Value, error) {
	items, err := Items(v)
	if s, ok := v.(sl.String); ok {
		return nil, errorf("got string, want list").WithFix("write [%s]", s)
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
	case Label:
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
	}
	if a.Item == Data {
		return v, nil
	}
	return nil, fmt.Errorf("got %s, want %s", v.Type(), itemNames[a.Item])
}

func (a *Attr) convertName(text, pkg string) (sl.Value, error) {
	if a.Item == Tool && !isLabel(text) {
		return sl.String(text), nil
	}
	if p, ok := ParsePattern(text, pkg); ok && isLabel(text) {
		if a.Item != Reference {
			return nil, fmt.Errorf("%s is a pattern, want one label", text)
		}
		return sl.String(p.String()), nil
	}
	if a.Item == Output {
		text = textfile.Slashed(text)
	}
	l, err := ParseLabel(text, pkg)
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
	return errorf("%s is not one of %s", v, strings.Join(choices, ", ")).Suggest(v.String(), choices)
}

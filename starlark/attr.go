package starlark

import (
	"errors"
	"fmt"

	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/starvalue"
)

var attrModule = func() *starlarkstruct.Module {
	m := &starlarkstruct.Module{Name: "attr", Members: sl.StringDict{}}
	for name, a := range map[string]declared.Attr{
		"bool":                    {Item: declared.Bool, Default: sl.False},
		"int":                     {Item: declared.Int, Default: sl.MakeInt(0)},
		"float":                   {Item: declared.Float, Default: sl.Float(0)},
		"string":                  {Item: declared.String, Default: sl.String("")},
		"label":                   {Item: declared.Dependency, Default: sl.None},
		"output":                  {Item: declared.Output, Default: sl.None},
		"data":                    {Item: declared.Data, Default: sl.None},
		"int_list":                {Item: declared.Int, Shape: declared.List},
		"float_list":              {Item: declared.Float, Shape: declared.List},
		"string_list":             {Item: declared.String, Shape: declared.List},
		"label_list":              {Item: declared.Dependency, Shape: declared.List},
		"output_list":             {Item: declared.Output, Shape: declared.List},
		"tool_list":               {Item: declared.Tool, Shape: declared.List},
		"reference_list":          {Item: declared.Reference, Shape: declared.List},
		"dict":                    {Item: declared.Data, Shape: declared.Dict},
		"reference_dict":          {Item: declared.Reference, Shape: declared.Dict},
		"string_dict":             {Item: declared.String, Shape: declared.Dict},
		"string_keyed_label_dict": {Item: declared.Dependency, Shape: declared.Dict},
		"string_list_dict":        {Item: declared.String, Shape: declared.ListDict},
		"label_keyed_string_dict": {Item: declared.Dependency, Shape: declared.KeyedDict},
		"label_table":             {Item: declared.Dependency, Shape: declared.Table},
	} {
		a.Type = name
		m.Members[name] = sl.NewBuiltin("attr."+name, attrModel(a).declare)
	}
	return m
}()

// attrModel is what attr.X starts from.
type attrModel declared.Attr

// declare is attr.X.
func (m attrModel) declare(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	a := declared.Attr(m)
	var given, values, files, singleFile, providers sl.Value
	var cfg string
	allowEmpty := true
	params := []any{"default?", &given, "doc?", &a.Doc, "mandatory?", &a.Mandatory}
	if a.Shape != declared.Single {
		params = append(params, "allow_empty?", &allowEmpty)
	}
	if a.Item == declared.Int || a.Item == declared.String {
		params = append(params, "values?", &values)
	}
	if a.Item == declared.Dependency {
		params = append(params, "allow_files?", &files, "providers?", &providers, "cfg?", &cfg)
		if a.Shape == declared.Single {
			params = append(params, "allow_single_file?", &singleFile, "executable?", &a.Executable)
		}
	}
	err := sl.UnpackArgs(b.Name(), args, kwargs, params...)
	if err != nil {
		return nil, err
	}
	a.NonEmpty = !allowEmpty
	if a.SingleFile = singleFile != nil && bool(singleFile.Truth()); a.SingleFile {
		files = singleFile
	}
	if _, isBool := files.(sl.Bool); !isBool && files != nil && files != sl.None {
		a.Extensions, err = starvalue.Strings(files)
	}
	var valuesErr, defaultErr error
	a.Values, valuesErr = starvalue.Items(values)
	switch {
	case given == sl.None:
		a.Default = given
	case given != nil:
		a.Default, defaultErr = a.Convert(given, evaluationOf(thread).folder)
	case a.Shape == declared.List:
		a.Default = sl.NewList(nil)
	case a.Shape != declared.Single:
		a.Default = sl.NewDict(0)
	}
	if err := errors.Join(err, valuesErr, defaultErr, setProviders(&a, providers)); err != nil {
		return nil, prefixed(b.Name(), err)
	}
	a.Default.Freeze()
	return attrValue{&a}, nil
}

func setProviders(a *declared.Attr, v sl.Value) error {
	items, err := starvalue.Items(v)
	for _, item := range items {
		p, ok := item.(*starvalue.Provider)
		if !ok {
			return fmt.Errorf("providers: got %s, want Provider", item.Type())
		}
		a.Providers = append(a.Providers, p)
	}
	return err
}

// attrValue is what attr.X returns.
type attrValue struct{ attr *declared.Attr }

func (attrValue) String() string        { return "<attribute>" }
func (attrValue) Type() string          { return "Attribute" }
func (attrValue) Freeze()               {}
func (attrValue) Truth() sl.Bool        { return true }
func (attrValue) Hash() (uint32, error) { return 0, errors.New("unhashable type: Attribute") }

package starlark

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/starvalue"
)

// The attributes that every rule has, beside name and visibility.
var (
	tagsAttr = &declared.Attr{
		Name: "tags", Common: true, Type: "string_list", Item: declared.String, Shape: declared.List, Default: frozen(sl.NewList(nil)),
		Doc: "Words for the rule to read. With `\"manual\"`, patterns such as `//...` leave the target out.",
	}
	assetNameAttr = &declared.Attr{
		Name: "asset_name", Common: true, Type: "string", Item: declared.String, Default: sl.String(""),
		Doc: "The name of its asset, in place of its source's path. Of several targets with one `src`, all but one must set it.",
	}
	propertiesAttr = &declared.Attr{
		Name: "exec_properties", Common: true, Type: "string_dict", Item: declared.String, Shape: declared.Dict, Default: frozen(sl.NewDict(0)),
		Doc: "What a farm's worker must have to run its actions, as in `{\"pool\": \"gpu\"}`.",
	}
)

func frozen(v sl.Value) sl.Value {
	v.Freeze()
	return v
}

func rule(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	r := &declared.Rule{Kind: "rule", Declare: declareTarget, Attrs: []*declared.Attr{tagsAttr, assetNameAttr, propertiesAttr}}
	attrs := sl.NewDict(0)
	var source, hint string
	var unused sl.Value // Bazel needs to be told these, and abuild sees them in what is returned.
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "implementation", &r.Implementation,
		"attrs?", &attrs, "doc?", &r.Doc, "source?", &source, "hint?", &hint, "executable?", &unused, "provides?", &unused); err != nil {
		return nil, err
	}
	if f, ok := r.Implementation.(*sl.Function); ok && f.NumParams() == 0 {
		return nil, errorf("rule: the implementation takes no parameter").WithFix("write def %s(ctx):", f.Name())
	}
	e, err := readingModule(thread, b)
	if err != nil {
		return nil, err
	}
	for key, value := range attrs.Entries() {
		name, isText := sl.AsString(key)
		given, isAttr := value.(attrValue)
		switch {
		case !isText || !isAttr:
			return nil, errorf("rule: attrs has %s: %s", key, value).WithFix(`write a name and a type, as in "src": attr.label()`)
		case name == "":
			return nil, errorf("rule: an attribute's name is empty")
		case name == "name" || name == "visibility" || name == "asset_name" || name == propertiesAttr.Name:
			return nil, fmt.Errorf("rule: every rule has the attribute %q already", name)
		}
		a := *given.attr
		if a.Name = name; name == tagsAttr.Name {
			r.Attrs[0] = &a
		} else {
			r.Attrs = append(r.Attrs, &a)
		}
	}
	if src := r.Attr("src"); source == "" && src != nil && src.Item == declared.Dependency {
		source = src.Name
	}
	r.Source, r.Hint = r.Attr(source), r.Attr(hint)
	if source != "" && (r.Source == nil || r.Source.Item != declared.Dependency || r.Source.Shape > declared.List) {
		return nil, fmt.Errorf("rule: source is %q, which is no attr.label or attr.label_list of this rule", source)
	}
	if hint != "" && (r.Hint == nil || r.Hint.Item != declared.String || r.Hint.Shape != declared.Single) {
		return nil, fmt.Errorf("rule: hint is %q, which is no attr.string of this rule", hint)
	}
	r.ID = declared.RuleID{Module: e.file, Index: len(e.module.Rules)}
	e.module.Rules = append(e.module.Rules, r)
	return r, nil
}

func importer(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var list sl.Value
	var r *declared.Rule
	var byDefaults bool
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "extensions", &list, "rule", &r, "by_defaults?", &byDefaults); err != nil {
		return nil, err
	}
	e, err := readingModule(thread, b)
	if err != nil {
		return nil, err
	}
	if one, ok := list.(sl.String); ok {
		list = sl.Tuple{one}
	}
	extensions, err := starvalue.Strings(list)
	if err != nil {
		return nil, fmt.Errorf("importer: extensions: %w", err)
	}
	if r.Source == nil {
		return nil, errorf("importer: the rule has no attribute to take the file").WithFix(`give it "src": attr.label(allow_single_file = True)`)
	}
	for _, extension := range extensions {
		text := "." + strings.TrimLeft(strings.ToLower(extension), "*.")
		e.module.Importers[declared.Ending{Text: text, ByDefaults: byDefaults}] = r.ID
	}
	return sl.None, nil
}

// settable returns the named attribute if a user may set it.
func settable(r *declared.Rule, name string) (*declared.Attr, error) {
	if a := r.Attr(name); a != nil && !strings.HasPrefix(name, "_") {
		return a, nil
	} else if a != nil {
		return nil, fmt.Errorf("the attribute %s is private to the rule", name)
	}
	names := map[string]bool{"name": true, "visibility": true}
	for _, a := range r.Attrs {
		if !strings.HasPrefix(a.Name, "_") {
			names[a.Name] = true
		}
	}
	sorted := slices.Sorted(maps.Keys(names))
	return nil, errorf("no attribute %q", name).WithFix("%s has %s", r.Kind, strings.Join(sorted, ", ")).Suggest(name, sorted)
}

func provider(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var doc string
	var fields sl.Value = sl.None
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "doc?", &doc, "fields?", &fields); err != nil {
		return nil, err
	}
	e, err := readingModule(thread, b)
	if err != nil {
		return nil, err
	}
	e.providers++
	p, err := starvalue.NewProvider(e.file, e.providers, doc, fields)
	if err != nil {
		return nil, fmt.Errorf("provider: %w", err)
	}
	return p, nil
}

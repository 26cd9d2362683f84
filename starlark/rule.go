package starlark

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
)

// RuleID names a rule in every build: its file, and which rule of that file it is.
type RuleID struct {
	Module string
	Index  int
}

// Rule is a kind of target. Calling it in an ASSETS file declares one.
type Rule struct {
	ID             RuleID
	Kind           string // the name that it was given
	Doc            string
	Implementation sl.Callable
	Attrs          []*Attr // the common ones first
	// Source, if not nil, is the attribute that holds the files it cooks.
	Source *Attr
	// Hint, if not nil, is the attribute that a reference's hint sets.
	Hint *Attr
}

// The attributes that every rule has, beside name and visibility.
var (
	tagsAttr = &Attr{
		Name: "tags", Type: "string_list", Item: String, shape: list, Default: frozen(sl.NewList(nil)),
		Doc: "Words for the rule to read. With `\"manual\"`, patterns such as `//...` leave the target out.",
	}
	assetNameAttr = &Attr{
		Name: "asset_name", Type: "string", Item: String, Default: sl.String(""),
		Doc: "The name of its asset, in place of its source's path. Of several targets with one `src`, all but one must set it.",
	}
	propertiesAttr = &Attr{
		Name: "exec_properties", Type: "string_dict", Item: String, shape: dict, Default: frozen(sl.NewDict(0)),
		Doc: "What a farm's worker must have to run its actions, as in `{\"pool\": \"gpu\"}`.",
	}
)

// IsCommon reports whether every rule has the attribute, as it is.
func (a *Attr) IsCommon() bool { return a == tagsAttr || a == assetNameAttr || a == propertiesAttr }

func frozen(v sl.Value) sl.Value {
	v.Freeze()
	return v
}

func rule(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	r := &Rule{Kind: "rule", Attrs: []*Attr{tagsAttr, assetNameAttr, propertiesAttr}}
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
	m, err := moduleOf(thread, b)
	if err != nil {
		return nil, err
	}
	for key, value := range attrs.Entries() {
		name, isText := sl.AsString(key)
		declared, isAttr := value.(attrValue)
		switch {
		case !isText || !isAttr:
			return nil, errorf("rule: attrs has %s: %s", key, value).WithFix(`write a name and a type, as in "src": attr.label()`)
		case name == "":
			return nil, errorf("rule: an attribute's name is empty")
		case name == "name" || name == "visibility" || name == "asset_name" || name == propertiesAttr.Name:
			return nil, fmt.Errorf("rule: every rule has the attribute %q already", name)
		}
		a := *declared.attr
		if a.Name = name; name == tagsAttr.Name {
			r.Attrs[0] = &a
		} else {
			r.Attrs = append(r.Attrs, &a)
		}
	}
	if src := r.Attr("src"); source == "" && src != nil && src.Item == Dependency {
		source = src.Name
	}
	r.Source, r.Hint = r.Attr(source), r.Attr(hint)
	if source != "" && (r.Source == nil || r.Source.Item != Dependency || r.Source.shape > list) {
		return nil, fmt.Errorf("rule: source is %q, which is no attr.label or attr.label_list of this rule", source)
	}
	if hint != "" && (r.Hint == nil || r.Hint.Item != String || r.Hint.shape != single) {
		return nil, fmt.Errorf("rule: hint is %q, which is no attr.string of this rule", hint)
	}
	r.ID = RuleID{m.path, len(m.Rules)}
	m.Rules = append(m.Rules, r)
	return r, nil
}

func importer(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var list sl.Value
	var r *Rule
	var byDefaults bool
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "extensions", &list, "rule", &r, "by_defaults?", &byDefaults); err != nil {
		return nil, err
	}
	m, err := moduleOf(thread, b)
	if err != nil {
		return nil, err
	}
	if one, ok := list.(sl.String); ok {
		list = sl.Tuple{one}
	}
	extensions, err := Strings(list)
	if err != nil {
		return nil, fmt.Errorf("importer: extensions: %w", err)
	}
	if r.Source == nil {
		return nil, errorf("importer: the rule has no attribute to take the file").WithFix(`give it "src": attr.label(allow_single_file = True)`)
	}
	for _, extension := range extensions {
		if extension = "." + strings.TrimLeft(strings.ToLower(extension), "*."); byDefaults {
			extension += ByDefaults
		}
		m.Importers[extension] = r.ID
	}
	return sl.None, nil
}

// ByDefaults follows the extension of an importer that takes only the files that the
// defaults of its rule pick out. No file's name has it.
const ByDefaults = "/"

// TakesDefaults reports whether the rule has files that defaults could match.
func (r *Rule) TakesDefaults() bool {
	srcs := r.Attr("srcs")
	return r.Source != nil || srcs != nil && srcs.Item == Dependency
}

// Attr returns the named attribute, or nil.
func (r *Rule) Attr(name string) *Attr {
	for _, a := range r.Attrs {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// settable returns the named attribute if a user may set it.
func (r *Rule) settable(name string) (*Attr, error) {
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

// Name implements starlark.Callable.
func (r *Rule) Name() string { return r.Kind }

func (r *Rule) String() string { return "<rule " + r.Kind + ">" }

// Type implements starlark.Value.
func (*Rule) Type() string { return "rule" }

// Freeze implements starlark.Value.
func (r *Rule) Freeze() {}

// Truth implements starlark.Value.
func (*Rule) Truth() sl.Bool { return true }

// Hash implements starlark.Value.
func (r *Rule) Hash() (uint32, error) { return uint32(r.ID.Index), nil }

// CallInternal implements starlark.Callable.
func (r *Rule) CallInternal(thread *sl.Thread, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	d, err := declaring(thread, r.Kind)
	if err != nil {
		return nil, err
	}
	if len(args) > 0 {
		return nil, errorf("%s takes its attributes by name", r.Kind).WithFix("write %s(name = %s, ...)", r.Kind, args[0])
	}
	return sl.None, d.target(thread, r, kwargs)
}

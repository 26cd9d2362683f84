// Package ruledoc turns the doc strings of rules, macros and providers into help and
// reference pages.
//
//   - [Builtin] describes what every workspace has, and a [Workspace] a studio's own.
//   - [Terminal] and [Markdown] lay the descriptions out. A doc string is plain text
//     with paragraphs, lists, `code` and indented or fenced blocks: nothing else in
//     it can steer a terminal or a page.
package ruledoc

//go:generate go run ./rulesgen ../../docs/rules.md

import (
	"cmp"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/starvalue"
)

// Entry describes one name. It is what `help --json` prints.
type Entry struct {
	Name string `json:"name"`
	Kind string `json:"kind"` // rule, macro, function or provider
	// File is the label to load it from, and empty for a built-in one.
	File string `json:"file"`
	Doc  string `json:"doc"`
	// Imports are the extensions of the files that a rule cooks with no target.
	Imports []string `json:"imports"`
	// Attributes are a rule's, or a function's parameters, or a provider's fields.
	Attributes []Attribute `json:"attributes"`

	rule declared.RuleID
}

// Attribute is one of an entry's.
type Attribute struct {
	Name      string `json:"name"`
	Type      string `json:"type"`
	Doc       string `json:"doc"`
	Mandatory bool   `json:"mandatory"`
	// Default and Values are written as in an ASSETS file.
	Default    string   `json:"default"`
	Values     []string `json:"values"`
	Extensions []string `json:"extensions"`
	Providers  []string `json:"providers"`
	// Common says that every rule has it.
	Common bool `json:"common"`
}

// File is the entries of one .star file, or with no Label the built-in ones.
type File struct {
	Label   string
	Doc     string
	Entries []Entry
}

// Attribute finds one by name.
func (e Entry) Attribute(name string) (Attribute, bool) {
	i := slices.IndexFunc(e.Attributes, func(a Attribute) bool { return a.Name == name })
	if i < 0 {
		return Attribute{}, false
	}
	return e.Attributes[i], true
}

func (e Entry) has(attribute string) bool {
	_, ok := e.Attribute(attribute)
	return ok
}

// Summary is the first sentence of the doc string, on one line.
func (e Entry) Summary() string {
	all := blocks(e.Doc)
	if len(all) == 0 || all[0].kind == verbatim {
		return ""
	}
	text := all[0].text
	for at := 0; ; {
		end := strings.Index(text[at:], ". ")
		if end < 0 {
			return text
		}
		if at += end + 2; at < len(text) && text[at] >= 'A' && text[at] <= 'Z' && strings.Count(text[:at], "`")%2 == 0 {
			return text[:at-1]
		}
	}
}

// split returns the attributes that are the entry's own, and those of every rule.
func (e Entry) split() (own, common []Attribute) {
	for _, a := range e.Attributes {
		if a.Common {
			common = append(common, a)
		} else {
			own = append(own, a)
		}
	}
	return own, common
}

// describe returns a value's entry, if it is of a kind that has one.
func describe(name string, v sl.Value) (Entry, bool) {
	e := Entry{Name: name, Imports: []string{}, Attributes: []Attribute{}}
	switch v := v.(type) {
	case *declared.Rule:
		e.setRule(v)
	case *sl.Function:
		e.setFunction(v)
	case *starvalue.Provider:
		doc, fields := v.Describe()
		e.Kind, e.Doc = "provider", dedent(doc)
		for _, field := range fields {
			e.Attributes = append(e.Attributes, Attribute{Name: field[0], Doc: dedent(field[1])})
		}
	default:
		return e, false
	}
	for i := range e.Attributes { // JSON has lists, and never null.
		a := &e.Attributes[i]
		for _, list := range []*[]string{&a.Values, &a.Extensions, &a.Providers} {
			*list = append([]string{}, *list...)
		}
	}
	return e, true
}

func (e *Entry) setRule(r *declared.Rule) {
	e.Kind, e.Doc, e.rule = "rule", dedent(r.Doc), r.ID
	if f, ok := r.Implementation.(*sl.Function); ok && e.Doc == "" {
		e.Doc, _ = cutArguments(dedent(f.Doc()))
	}
	common := []Attribute{
		{Name: "name", Type: "string", Mandatory: true, Common: true, Doc: "The target's name in its package."},
		{Name: "visibility", Type: "string_list", Common: true, Default: "None", Doc: "Who may use it: `\"//visibility:private\"`, " +
			"`\"//levels:__pkg__\"` or `\"//levels:__subpackages__\"`. Unset is the package's `default_visibility`, or public."},
	}
	for _, declared := range r.Attrs {
		a := Attribute{
			Name: declared.Name, Type: declared.Type, Doc: dedent(declared.Doc), Mandatory: declared.Mandatory,
			Extensions: declared.Extensions, Common: declared.Common,
		}
		if !a.Mandatory {
			a.Default = spell(declared.Default)
		}
		for _, v := range declared.Values {
			a.Values = append(a.Values, spell(v))
		}
		for _, p := range declared.Providers {
			a.Providers = append(a.Providers, p.Name())
		}
		if a.Common {
			common = append(common, a)
		} else if !isPrivate(a.Name) {
			e.Attributes = append(e.Attributes, a)
		}
	}
	// Rules that share a table of attributes list it first, and their own source after it.
	rank := func(a Attribute) int {
		if r.Source != nil && a.Name == r.Source.Name {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(e.Attributes, func(x, y Attribute) int { return cmp.Compare(rank(x), rank(y)) })
	e.Attributes = append(e.Attributes, common...)
}

func (e *Entry) setFunction(f *sl.Function) {
	var docs map[string]string
	e.Kind = "function"
	e.Doc, docs = cutArguments(dedent(f.Doc()))
	named := f.NumParams()
	var rest []Attribute
	for _, star := range []struct {
		has    bool
		prefix string
	}{{f.HasKwargs(), "**"}, {f.HasVarargs(), "*"}} {
		if star.has {
			named--
			name, _ := f.Param(named)
			rest = slices.Insert(rest, 0, Attribute{Name: star.prefix + name, Doc: docs[name]})
		}
	}
	for i := range named {
		name, _ := f.Param(i)
		a := Attribute{Name: name, Doc: docs[name], Mandatory: f.ParamDefault(i) == nil}
		if !a.Mandatory {
			a.Default = spell(f.ParamDefault(i))
		}
		e.Attributes = append(e.Attributes, a)
	}
	e.Attributes = append(e.Attributes, rest...)
	// As in Bazel, what declares targets takes the name of one.
	if e.has("name") {
		e.Kind = "macro"
	}
}

func isPrivate(name string) bool { return strings.HasPrefix(name, "_") }

// spell writes a value as a user would, which for a label is as a string.
func spell(v sl.Value) string {
	return withoutLabels(v, 0).String()
}

func withoutLabels(v sl.Value, depth int) sl.Value {
	const deepest = 3 // No attribute has labels further in, and a list may hold itself.
	if depth > deepest {
		return v
	}
	switch v := v.(type) {
	case label.Label:
		return sl.String(v.String())
	case *sl.List:
		var items []sl.Value
		for item := range v.Elements() {
			items = append(items, withoutLabels(item, depth+1))
		}
		return sl.NewList(items)
	case *sl.Dict:
		d := sl.NewDict(v.Len())
		for key, item := range v.Entries() {
			_ = d.SetKey(withoutLabels(key, depth+1), withoutLabels(item, depth+1)) // It was a key already.
		}
		return d
	}
	return v
}

// shownDefault is the default, unless that only says that nothing is given.
func (a Attribute) shownDefault() string {
	if a.Type != "" && slices.Contains([]string{"None", `""`, "[]", "{}"}, a.Default) {
		return ""
	}
	return a.Default
}

// limits says in sentences what the attribute takes, with a mark around each value.
func (a Attribute) limits(mark string) string {
	var sentences []string
	for _, limit := range []struct {
		start, last string
		items       []string
	}{{"One of ", "or", a.Values}, {"Files that end in ", "or", a.Extensions}, {"Targets that give ", "and", a.Providers}} {
		if len(limit.items) > 0 {
			sentences = append(sentences, limit.start+listed(limit.items, limit.last, mark)+".")
		}
	}
	return strings.Join(sentences, " ")
}

// listed joins items as in "a, b or c", with a mark around each.
func listed(items []string, last, mark string) string {
	text := mark + items[len(items)-1] + mark
	if len(items) == 1 {
		return text
	}
	return mark + strings.Join(items[:len(items)-1], mark+", "+mark) + mark + " " + last + " " + text
}

func namesOf(attributes []Attribute) []string {
	names := make([]string, len(attributes))
	for i, a := range attributes {
		names[i] = a.Name
	}
	return names
}

// noun is what the entry's attributes are called.
func (e Entry) noun() string {
	return cmp.Or(map[string]string{"rule": "attribute", "provider": "field"}[e.Kind], "parameter")
}

// load is the line that brings in a studio's entry, if one can.
func (e Entry) load() string {
	if e.File == "" || isPrivate(e.Name) {
		return ""
	}
	return "load(" + sl.String(e.File).String() + ", " + sl.String(e.Name).String() + ")"
}

func (e Entry) importsSentence(mark string) string {
	if len(e.Imports) == 0 {
		return ""
	}
	return "A file that ends in " + listed(e.Imports, "or", mark) + " needs no target: this rule imports it."
}

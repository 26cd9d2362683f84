package starlark

import (
	"fmt"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starfile"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/textfile"
)

// declarations collects what an ASSETS file and its macros declare.
type declarations struct {
	declared.Package
	folder     string
	source     []byte
	visibility []label.Pattern
	cookers    map[cooked]int // the target that gives each file's asset
}

type cooked struct {
	rule declared.RuleID
	path string
}

func declaring(thread *sl.Thread, what string) (*declarations, error) {
	if d := evaluationOf(thread).declarations; d != nil {
		return d, nil
	}
	return nil, errorf("%s can only be called while an ASSETS file is read", what).
		WithFix("call it from ASSETS, or from a function that ASSETS calls")
}

// errorAt places an error at an argument of the call that the ASSETS file is in.
func (d *declarations) errorAt(thread *sl.Thread, subject, attr string, err error) error {
	call := thread.CallFrame(thread.CallStackDepth() - 1).Pos
	m := prefixed(subject, err)
	m.File = d.File
	m.Line, m.Column = starfile.Locate(d.source, int(call.Line), int(call.Col), attr, "")
	return m
}

func declareTarget(thread *sl.Thread, r *declared.Rule, args sl.Tuple, kwargs []sl.Tuple) error {
	d, err := declaring(thread, r.Kind)
	if err != nil {
		return err
	}
	if len(args) > 0 {
		return errorf("%s takes its attributes by name", r.Kind).WithFix("write %s(name = %s, ...)", r.Kind, args[0])
	}
	call := thread.CallFrame(thread.CallStackDepth() - 1).Pos
	t := declared.Target{Rule: r.ID, Kind: r.Kind, Line: int(call.Line), Column: int(call.Col), Visibility: d.visibility}
	if i := slices.IndexFunc(kwargs, func(pair sl.Tuple) bool { return pair[0] == sl.String("name") }); i >= 0 {
		name, _ := sl.AsString(kwargs[i][1])
		t.Name = strings.ReplaceAll(norm.NFC.String(name), `\`, "/")
	}
	if !layout.IsPlainPath(t.Name) || t.Name == "*" || t.Name == "..." || label.Is(t.Name) {
		m := errorf("needs a name")
		if t.Name != "" {
			m = errorf("%q cannot be a target's name", t.Name)
		}
		for _, pair := range kwargs {
			if key := starvalue.Str(pair[0]); key != "name" && r.Attr(key) == nil && diag.Nearest(key, []string{"name"}) != "" {
				return d.errorAt(thread, r.Kind, key, errorf("no attribute %q", key).WithFix("did you mean name?"))
			}
		}
		return d.errorAt(thread, r.Kind, "name", m.WithFix(`write name = "...", with a word or a relative path`))
	}
	fail := func(attr string, err error) error {
		return d.errorAt(thread, fmt.Sprintf("%s %q", r.Kind, t.Name), attr, err)
	}
	for _, pair := range kwargs {
		name := string(pair[0].(sl.String))
		if err := d.setAttr(&t, r, name, pair[1]); err != nil {
			return fail(name, err)
		}
	}
	for _, a := range r.Attrs {
		if a.Mandatory && (a == r.Source || r.Source == nil) && // Defaults may give the others.
			!slices.ContainsFunc(kwargs, func(pair sl.Tuple) bool { return pair[0] == sl.String(a.Name) }) {
			return fail("", errorf("needs the attribute %s", a.Name))
		}
	}
	if attr, err := d.add(&t, r); err != nil {
		return fail(attr, err)
	}
	return nil
}

func (d *declarations) setAttr(t *declared.Target, r *declared.Rule, name string, value sl.Value) (err error) {
	if name == "name" || name == "visibility" && value == sl.None || slices.Contains(bazelAttrs, name) && r.Attr(name) == nil {
		return nil
	}
	if name == "visibility" {
		if t.Visibility, err = parseVisibility(value, d.folder); err != nil {
			return prefixed(name, err)
		}
		return nil
	}
	a, value, err := d.addAttr(&t.Attrs, r, name, value)
	switch {
	case err != nil || value == sl.None:
		return err
	case a == r.Source:
		eachLabel(value, func(l label.Label) { t.Sources = append(t.Sources, textfile.Slashed(l.Path())) })
	case a.Item == declared.Output:
		eachLabel(value, func(l label.Label) { t.Outputs = append(t.Outputs, l.Name) })
	case a == assetNameAttr:
		t.Renamed = bool(value.Truth())
	case name == tagsAttr.Name:
		tags, _ := starvalue.Strings(value)
		t.Manual = slices.Contains(tags, "manual")
	}
	return nil
}

func (d *declarations) addAttr(attrs *declared.Attrs, r *declared.Rule, name string, value sl.Value) (*declared.Attr, sl.Value, error) {
	a, err := settable(r, name)
	if err != nil {
		return nil, nil, err
	}
	if _, chosen := value.(*starvalue.Select); chosen && name == tagsAttr.Name {
		return nil, nil, errorf("tags cannot use select")
	}
	if value, err = a.Convert(value, d.folder); err == nil {
		err = attrs.Add(name, value)
	}
	if err != nil {
		return nil, nil, prefixed(name, err)
	}
	return a, value, nil
}

// eachLabel visits a label, a list of them, or all that a select could give.
func eachLabel(v sl.Value, visit func(label.Label)) {
	switch v := v.(type) {
	case label.Label:
		visit(v)
	case *sl.List:
		for item := range v.Elements() {
			eachLabel(item, visit)
		}
	case *starvalue.Select:
		for _, choice := range starvalue.Choices(v) {
			eachLabel(choice, visit)
		}
	}
}

// add adds a target whose names are free, or says which attribute is at fault.
func (d *declarations) add(t *declared.Target, r *declared.Rule) (attr string, err error) {
	index := len(d.Targets)
	names := t.Outputs
	if !slices.Contains(names, t.Name) { // A target may share its name with one of its outputs.
		names = slices.Concat([]string{t.Name}, names)
	}
	for _, name := range names {
		if other, taken := d.ByName[name]; taken && other == index {
			return "", fmt.Errorf("names the output %s twice", name)
		} else if taken {
			return "name", errorf("the name %q is taken by %s", name, d.describe(other)).WithFix("rename one of them")
		}
		d.ByName[name] = index
	}
	if !t.Renamed && len(t.Sources) == 1 && !r.Source.IsList() && !d.isEarlierTarget(t.Sources[0]) {
		key := cooked{r.ID, t.Sources[0]}
		if other, taken := d.cookers[key]; taken {
			return r.Source.Name, errorf("%s is also the src of %s, so both assets would have its name", key.path, d.describe(other)).
				WithFix(`give one of them an asset_name = "..."`)
		}
		d.cookers[key] = index
	}
	d.Targets = append(d.Targets, *t)
	return "", nil
}

// isEarlierTarget reports whether a path is no file's, but names a target that has
// been added, or an output of one.
func (d *declarations) isEarlierTarget(path string) bool {
	index, ok := d.ByName[strings.TrimPrefix(path, d.folder+"/")]
	return ok && index < len(d.Targets)
}

func (d *declarations) describe(index int) string {
	t := &d.Targets[index]
	return fmt.Sprintf("%s %q on line %d", t.Kind, t.Name, t.Line)
}

func defaults(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	d, err := declaring(thread, b.Name())
	if err != nil {
		return nil, err
	}
	isOwn := func(pair sl.Tuple) bool { return pair[0] == sl.String("rule") || pair[0] == sl.String("match") }
	var r *declared.Rule
	var match sl.Value = sl.String(declared.MatchAll)
	own := slices.DeleteFunc(slices.Clone(kwargs), func(pair sl.Tuple) bool { return !isOwn(pair) })
	if err := sl.UnpackArgs(b.Name(), args, own, "rule", &r, "match?", &match); err != nil {
		if len(args) > 0 && args[0].Type() == "string" {
			return nil, errorf("%v", err).WithFix("write defaults(%s, ...), with no quotes", starvalue.Str(args[0]))
		}
		return nil, err
	}
	subject := fmt.Sprintf("defaults for %s", r.Kind)
	if !r.TakesDefaults() {
		return nil, d.errorAt(thread, subject, "", errorf("the rule has no src, so no file can match"))
	}
	result := declared.Defaults{Package: d.folder, Rule: r.ID}
	if result.Match, err = globPatterns(match); err != nil {
		return nil, d.errorAt(thread, subject, "match", err)
	}
	for _, pair := range slices.DeleteFunc(slices.Clone(kwargs), isOwn) {
		name := string(pair[0].(sl.String))
		a, _, err := d.addAttr(&result.Attrs, r, name, pair[1])
		if name == "name" || name == "visibility" || err == nil && (a == r.Source || name == "srcs" || a == assetNameAttr || a.Item == declared.Output) {
			err = diag.Errorf("", "%s can only be set on a target", name)
		} else if r.Attr(name) == nil {
			err = diag.From(err).Suggest(name, []string{"match"})
		}
		if err != nil {
			return nil, d.errorAt(thread, subject, name, err)
		}
	}
	d.Defaults = append(d.Defaults, result)
	return sl.None, nil
}

func packageBuiltin(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	d, err := declaring(thread, b.Name())
	if err != nil {
		return nil, err
	}
	var value, unused sl.Value
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "default_visibility??", &value, "default_testonly?", &unused, "default_deprecation?", &unused, "features?", &unused); err != nil {
		return nil, err
	}
	if len(d.Targets) > 0 {
		return nil, errorf("package must come before the targets")
	}
	if value != nil {
		d.visibility, err = parseVisibility(value, d.folder)
	}
	return sl.None, err
}

func packageName(thread *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	d, err := declaring(thread, b.Name())
	if err != nil {
		return nil, err
	}
	return sl.String(d.folder), sl.UnpackPositionalArgs(b.Name(), args, kwargs, 0)
}

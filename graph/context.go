package graph

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/starlark"
)

// ruleContext is ctx: one run of a rule's implementation.
type ruleContext struct {
	opaque
	*builder
	t        *memo.Task
	variant  plan.Variant
	platform *platform
	label    label.Label
	rule     *declared.Rule
	hint     string

	// Either a target is analysed, or a file is imported.
	target     *declared.Target
	assetsFile string
	imported   *plan.File

	values     values
	sourcePath string   // that defaults are matched against
	combined   []string // what they are matched against where there is no source
	suffix     string   // the hint, if the assets' names carry it
	fields     sl.StringDict

	declared map[string]*fileValue
	order    []*fileValue // of declaration
	assets   []pendingAsset
	names    map[string]bool // of the assets
	record   plan.Record
	warnings diag.List
}

type method func(*ruleContext, *sl.Builtin, sl.Tuple, []sl.Tuple) (sl.Value, error)

var contextMethods = map[string]method{
	"read": (*ruleContext).readFile, "list": (*ruleContext).listFolder, "source": (*ruleContext).source,
	"reference": (*ruleContext).reference, "asset": (*ruleContext).asset, "target": (*ruleContext).targetOf,
	"defaults": (*ruleContext).defaults, "warn": (*ruleContext).warnMethod,
}

func (c *ruleContext) bind(name string, m method) sl.Value {
	if m == nil {
		return nil
	}
	return sl.NewBuiltin(name, func(_ *sl.Thread, b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
		return m(c, b, args, kwargs)
	})
}

func (*ruleContext) Type() string     { return "ctx" }
func (c *ruleContext) String() string { return "<ctx of " + c.label.String() + ">" }

func (*ruleContext) AttrNames() []string {
	return slices.AppendSeq(strings.Fields("actions attr bin_dir config executable file files label outputs platform"), maps.Keys(contextMethods))
}

func (c *ruleContext) Attr(name string) (sl.Value, error) {
	switch name {
	case "label":
		return c.label, nil
	case "platform":
		return c.platform.value, nil
	case "config":
		return sl.String(c.variant.Config), nil
	case "bin_dir":
		return starlarkstruct.FromStringDict(sl.String("root"), sl.StringDict{"path": sl.String(path.Clean(plan.GeneratedPrefix))}), nil
	case "actions":
		return actionsValue{c: c}, nil
	case "attr", "file", "files", "executable", "outputs":
		if c.fields[name] == nil {
			c.fields[name] = c.view(name)
		}
		return c.fields[name], nil
	}
	return c.bind(name, contextMethods[name]), nil
}

// view returns one of the structs through which a rule sees its attributes.
func (c *ruleContext) view(name string) sl.Value {
	var fields []sl.Tuple
	if name == "attr" {
		fields = append(make([]sl.Tuple, 0, len(c.rule.Attrs)+1), sl.Tuple{sl.String("name"), sl.String(c.label.Name)})
	}
	for i, a := range c.rule.Attrs {
		value := c.values.items[i]
		var shown sl.Value
		switch target, _ := value.(*targetValue); {
		case name == "attr" && a.Item == declared.Output && value != sl.None:
			shown, _ = a.MapItems(value, func(v sl.Value) (sl.Value, error) {
				return label.In(c.label.Package, strings.TrimPrefix(v.(*fileValue).Path, plan.GeneratedPrefix)), nil
			})
		case name == "attr", name == "outputs" && a.Item == declared.Output:
			shown = value
		case name == "files" && (a.Item == declared.Dependency || a.Item == declared.Tool):
			var files []sl.Value
			_ = eachTarget(a, value, func(t *targetValue) error {
				files = append(files, t.files()...)
				return nil
			})
			shown = sl.NewList(files)
		case name == "file" && a.SingleFile:
			if shown = sl.None; target != nil && len(target.files()) == 1 {
				shown = target.files()[0]
			}
		case name == "executable" && a.Executable:
			if shown = sl.None; target != nil {
				shown = target.executable()
			}
		}
		if shown != nil {
			fields = append(fields, sl.Tuple{sl.String(a.Name), shown})
		}
	}
	return starlarkstruct.FromKeywords(sl.String("ctx."+name), fields)
}

// run analyses the target or file, and returns the node's value.
func (c *ruleContext) run() (value []byte, err error) {
	if c.platform, err = c.builder.platform(c.t, c.variant); err != nil {
		return nil, err
	}
	c.fields, c.declared = sl.StringDict{}, map[string]*fileValue{}
	if err := c.setAttributes(); err != nil {
		return nil, c.place(err)
	}
	var turn starlark.Turn
	c.t.Wait = turn.Wait
	returned, err := c.interpreter.Call(&turn, c.rule, c.label, c)
	if err != nil {
		return nil, c.blame(err)
	}
	a, err := c.finish(returned)
	if err != nil {
		return nil, c.place(err)
	}
	c.t.SetDetail(c.record.Encode())
	setWarnings(c.t, c.warnings...)
	return a.Encode(), nil
}

// place puts an error that has no place at the target, or at the imported file.
func (c *ruleContext) place(err error) error {
	return placed(err, func(m *diag.Message) {
		if c.imported != nil {
			m.File = c.sourcePath
			return
		}
		in, _ := errors.AsType[attrError](err)
		c.placeAtTarget(m, c.assetsFile, c.target, in.attr, in.text)
	})
}

// blame is place for an error of the implementation. One in a studio's .star file
// stays there, and says which target it was for.
func (c *ruleContext) blame(err error) error {
	list, ok := errors.AsType[diag.List](err)
	if !ok {
		return c.place(attrError{error: err, attr: c.attrNamedIn(diag.From(err).Text)})
	}
	if len(list) != 1 || !strings.HasSuffix(list[0].File, ".star") || list[0].Line == 0 ||
		slices.ContainsFunc(list[0].Notes, func(note string) bool { return strings.HasPrefix(note, "for ") }) {
		return err
	}
	m, site := diag.From(list[0]), &diag.Message{}
	if c.imported != nil {
		m.Notes = append(m.Notes, "for "+c.sourcePath)
	} else {
		c.placeAtTarget(site, c.assetsFile, c.target, "", "")
		m.Notes = append(m.Notes, fmt.Sprintf("for %s %q in %s", c.target.Kind, c.target.Name, site.Place()))
	}
	return diag.List{m}
}

// attrNamedIn returns the first word of a message that is an attribute of the rule.
// Cookers know no places, but name the option that they refuse.
func (c *ruleContext) attrNamedIn(text string) string {
	for word := range strings.FieldsSeq(text) {
		if word = strings.Trim(word, `:,"`); c.rule.Attr(word) != nil {
			return word
		}
	}
	return ""
}

// linkToPrevious notes which action of the last analysis each new one replaces, so
// that it can say why it runs.
func (c *ruleContext) linkToPrevious() {
	detail := c.t.Node().Detail()
	if detail == nil {
		return
	}
	before := map[string]memo.ID{}
	for _, old := range plan.DecodeRecord(detail).Actions {
		before[old.Output] = old.ID
	}
	for _, a := range c.record.Actions {
		if old, ok := before[a.Output]; ok && old != a.ID {
			c.previous.Store(a.ID, old)
		}
	}
}

// warn records a warning on the source or a part of it, worded to follow its name.
func (c *ruleContext) warn(part, is, fix string) {
	m := &diag.Message{File: c.sourcePath, Text: "the file " + is, Fix: fix}
	if part != "" {
		m.Text = part + " " + is
	}
	c.warnings = append(c.warnings, m)
}

func (c *ruleContext) warnMethod(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	m := &diag.Message{File: c.sourcePath}
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "message", &m.Text, "fix?", &m.Fix); err != nil {
		return nil, err
	}
	if m.File == "" {
		m.File, m.Text = c.assetsFile, fmt.Sprintf("%s %q: %s", c.rule.Kind, c.label.Name, m.Text)
	}
	c.warnings = append(c.warnings, m)
	return sl.None, nil
}

// defaults is ctx.defaults: the attributes that another rule would have for a part
// of this rule's source. Those of the file that the part is made of come first.
func (c *ruleContext) defaults(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var rule *declared.Rule
	var hint, part string
	var other *fileValue
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "rule", &rule, "hint?", &hint, "part?", &part, "file??", &other); err != nil {
		return nil, err
	}
	v := newValues(rule)
	if other != nil {
		name := other.ShortPath()
		if err := c.fillDefaults(v, other.Owner.Package, func(d *declared.Defaults) bool { return d.Covers(name, "") }); err != nil {
			return nil, err
		}
	}
	if _, err := c.complete(v, hint, part); err != nil {
		return nil, err
	}
	result := sl.NewDict(len(v.items))
	for i, a := range rule.Attrs {
		if a.Item < declared.Output {
			_ = result.SetKey(sl.String(a.Name), v.items[i])
		}
	}
	return result, nil
}

package graph

import (
	"fmt"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/starlark"
)

// values holds a value for each attribute of a rule, in its order, or nil.
type values struct {
	rule  *starlark.Rule
	items []sl.Value
}

func newValues(rule *starlark.Rule) values { return values{rule, make([]sl.Value, len(rule.Attrs))} }

func (v values) of(a *starlark.Attr) *sl.Value { return &v.items[slices.Index(v.rule.Attrs, a)] }

// attrError is an error that belongs at an attribute, and at a string in it.
type attrError struct {
	error
	attr, text string
}

func (e attrError) Unwrap() error { return e.error }

func inAttr(name string, err error) error {
	m := diag.From(err)
	m.Text = name + ": " + m.Text
	return attrError{error: m, attr: name}
}

// fill gives the attributes that have no value yet those of attrs.
func (c *ruleContext) fill(v values, attrs starlark.Attrs) error {
	for name, value := range attrs.All {
		slot := v.of(v.rule.Attr(name))
		if *slot != nil {
			continue
		}
		value, err := c.platform.Choose(value)
		if err != nil {
			return inAttr(name, err)
		}
		if value != sl.None {
			*slot = value
		}
	}
	return nil
}

// complete gives each attribute that the target left open a value: from the nearest
// defaults, the hint, the config, the platform or the rule. It returns the hint if
// the asset's name is to carry it.
func (c *ruleContext) complete(v values, hint, part string) (suffix string, err error) {
	if c.sourcePath != "" {
		all, err := c.scope(c.t, c.label.Package)
		if err != nil {
			return "", err
		}
		for i := range all {
			if d := &all[i]; d.Rule == v.rule.ID && d.covers(c.sourcePath, part) {
				if err := c.fill(v, d.Attrs); err != nil {
					return "", fmt.Errorf("defaults of //%s: %w", d.pkg, diag.From(err))
				}
			}
		}
	}
	if a := v.rule.Hint; a != nil && hint != "" {
		if slot := v.of(a); *slot == nil {
			if *slot, err = a.Convert(sl.String(hint), ""); err != nil {
				return "", inAttr(a.Name, err)
			}
			if *slot != a.Default {
				suffix = hint
			}
		} else if *slot != sl.String(hint) {
			c.warn(part, fmt.Sprintf("is used as %s, and cooked with %s = %s", hint, a.Name, *slot),
				fmt.Sprintf("if that is not meant, leave %s unset for it", a.Name))
		}
	}
	for i, a := range v.rule.Attrs {
		if v.items[i] != nil {
			continue
		}
		if value, from := c.platform.attribute(v.rule.Kind, a.Name); value != nil && a != v.rule.Source && a.Item != starlark.Output {
			if v.items[i], err = a.Convert(value, ""); err != nil {
				return "", inAttr(a.Name+", as "+from+" sets it", err)
			}
		} else if v.items[i], err = c.platform.Choose(a.Default); err != nil {
			return "", inAttr(a.Name, err)
		} else if a.Mandatory && a != v.rule.Source {
			return "", diag.Errorf("", "needs the attribute %s", a.Name).WithFix("set it on a target, or with defaults(%s, ...)", v.rule.Kind)
		}
	}
	return suffix, nil
}

// covers reports whether the defaults match a file, or a part of it by its full name.
func (s *scoped) covers(name, part string) bool {
	if s.pkg != "" {
		var inside bool
		if name, inside = strings.CutPrefix(name, s.pkg+"/"); !inside {
			return false
		}
	}
	return s.Matches(name) || part != "" && s.Matches(name+"#"+part)
}

// setAttributes decides the attributes, and analyses the dependencies.
func (c *ruleContext) setAttributes() (err error) {
	c.values = newValues(c.rule)
	source := c.rule.Source
	if c.imported != nil {
		c.sourcePath = c.imported.shortPath()
		if *c.values.of(source) = sourceTarget(*c.imported); source.IsList() {
			*c.values.of(source) = sl.NewList([]sl.Value{*c.values.of(source)})
		}
		c.record.inputs = append(c.record.inputs, subject{file: *c.imported})
	} else if err := c.fill(c.values, c.target.Attrs); err != nil {
		return err
	} else if source != nil && *c.values.of(source) != nil {
		_, _ = source.MapItems(*c.values.of(source), func(item sl.Value) (sl.Value, error) {
			if c.sourcePath == "" {
				c.sourcePath = item.(starlark.Label).Path()
			}
			return item, nil
		})
	}
	if c.suffix, err = c.complete(c.values, c.hint, ""); err != nil {
		return err
	}
	if err := c.resolveLabels(); err != nil {
		return err
	}
	for i, a := range c.rule.Attrs {
		if err := a.CheckFilled(c.values.items[i]); err != nil {
			return inAttr(a.Name, err)
		}
		if err := c.checkDependencies(a, c.values.items[i]); err != nil {
			return err
		}
	}
	return nil
}

// resolveLabels turns each label into the Target, Reference or File that a rule sees.
func (c *ruleContext) resolveLabels() error {
	var targets []*targetValue
	var attrs []string
	var nodes []*memo.Node
	for i, a := range c.rule.Attrs {
		value := c.values.items[i]
		if a.Item < starlark.Output || value == sl.None {
			continue
		}
		var matched []sl.Value
		value, err := a.MapItems(value, func(item sl.Value) (sl.Value, error) {
			l, isLabel := item.(starlark.Label)
			switch {
			case a.Item == starlark.Output:
				return c.declare(l.Name, false)
			case !isLabel && a.Item == starlark.Reference:
				links, err := c.expandLinks(string(item.(sl.String)))
				matched = append(matched, links...)
				return sl.None, placeLater(err, a.Name, "")
			case !isLabel:
				return item, nil
			}
			from := c.label.Package
			if strings.HasPrefix(a.Name, "_") {
				from = anyPackage // The rule's author chose it.
			}
			s, err := c.resolve(c.t, l, from, c.label)
			switch {
			case err != nil:
				return nil, placeLater(err, a.Name, l.Name)
			case a.Item == starlark.Reference:
				return &linkValue{link: link{subject: s}}, nil
			}
			c.record.inputs = append(c.record.inputs, s)
			if !s.isTarget() {
				return sourceTarget(s.file), nil
			}
			targets, attrs = append(targets, &targetValue{subject: s}), append(attrs, a.Name)
			nodes = append(nodes, c.analysisOf(c.variant, s))
			return targets[len(targets)-1], nil
		})
		if err != nil {
			return err
		}
		if a.Item == starlark.Reference {
			items, _ := starlark.Items(value)
			value = sl.NewList(append(slices.DeleteFunc(items, func(v sl.Value) bool { return v == sl.None }), matched...))
		}
		c.values.items[i] = value
	}
	errs := c.t.NeedAll(nodes)
	for i, err := range errs {
		errs[i] = c.place(placeLater(worded(err), attrs[i], targets[i].subject.label.Name))
	}
	if errs != nil {
		return joined(errs)
	}
	for i, target := range targets {
		target.analysis = decodeAnalysis(nodes[i].Value())
	}
	return nil
}

func placeLater(err error, attr, text string) error {
	if err == nil {
		return nil
	}
	return attrError{err, attr, text}
}

func (c *ruleContext) expandLinks(text string) ([]sl.Value, error) {
	pattern, _ := starlark.ParsePattern(text, "")
	labels, err := c.expand(c.t, pattern, func(t *starlark.Target) bool { return t.VisibleTo(c.label.Package) })
	var links []sl.Value
	for _, l := range labels {
		if l != c.label {
			links = append(links, &linkValue{link: link{subject: subject{label: l}, matched: true}})
		}
	}
	return links, err
}

// eachTarget visits the dependencies in an attribute's value.
func eachTarget(a *starlark.Attr, value sl.Value, visit func(*targetValue) error) error {
	if a.Item != starlark.Dependency && a.Item != starlark.Tool || value == sl.None {
		return nil
	}
	_, err := a.MapItems(value, func(item sl.Value) (sl.Value, error) {
		if target, ok := item.(*targetValue); ok {
			return item, visit(target)
		}
		return item, nil
	})
	return err
}

func (c *ruleContext) checkDependencies(a *starlark.Attr, value sl.Value) error {
	if !a.SingleFile && !a.Executable && a.Extensions == nil && a.Providers == nil {
		return nil
	}
	return eachTarget(a, value, func(target *targetValue) error {
		fail := func(format string, args ...any) error {
			return attrError{fmt.Errorf(a.Name+": "+format, args...), a.Name, target.label().Name}
		}
		for _, p := range a.Providers {
			if _, found, _ := target.Get(p); !found {
				return fail("%s has no provider %s", target.subject, p.Name())
			}
		}
		if a.Executable && target.executable() == nil {
			return fail("%s is not a tool, and gives no one file to run", target.subject)
		}
		files := target.analysis.defaultFiles()
		if a.SingleFile && len(files) != 1 && findProvider(target.all(), starlark.ToolInfo) == nil {
			return fail("%s gives %d files, want one", target.subject, len(files))
		}
		for _, f := range files {
			ends := func(extension string) bool {
				return strings.HasSuffix(strings.ToLower(f.path), strings.ToLower(extension))
			}
			if a.Extensions != nil && c.imported == nil && !f.isDir && !slices.ContainsFunc(a.Extensions, ends) {
				return fail("%s does not end in %s", f.shortPath(), strings.Join(a.Extensions, " or "))
			}
		}
		return nil
	})
}

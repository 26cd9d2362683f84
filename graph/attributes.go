package graph

import (
	"fmt"
	"slices"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
)

// values holds a value for each attribute of a rule, in its order, or nil.
type values struct {
	rule  *declared.Rule
	items []sl.Value
}

func newValues(rule *declared.Rule) values { return values{rule, make([]sl.Value, len(rule.Attrs))} }

func (v values) of(a *declared.Attr) *sl.Value { return &v.items[slices.Index(v.rule.Attrs, a)] }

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
func (c *ruleContext) fill(v values, attrs declared.Attrs) error {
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
	if c.sourcePath != "" || len(c.combined) > 0 {
		if err := c.fillDefaults(v, c.label.Package, func(d *declared.Defaults) bool { return c.isCovered(d, part) }); err != nil {
			return "", err
		}
	}
	if a := v.rule.Hint; a != nil && hint != "" {
		if slot := v.of(a); *slot == nil {
			if *slot, err = a.Convert(sl.String(hint), ""); err != nil {
				return "", inAttr(a.Name, err)
			}
			if a.IsOrdinary(sl.String(hint)) {
				*slot = a.Default // one name must mean one cook, with the hint or without
			} else {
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
		if value, from := c.platform.attribute(v.rule.Kind, a.Name); value != nil && a != v.rule.Source && a.Item != declared.Output {
			if v.items[i], err = a.Convert(value, ""); err != nil {
				m := diag.From(inAttr(a.Name+", as "+from+" sets it", err))
				m.Notes = append(m.Notes, "a value for one rule alone goes in a table of that rule's name, as in [config.NAME.texture]")
				return "", m
			}
		} else if v.items[i], err = c.platform.Choose(a.Default); err != nil {
			return "", inAttr(a.Name, err)
		} else if a.Mandatory && a != v.rule.Source {
			return "", diag.Errorf("", "needs the attribute %s", a.Name).WithFix("set it on a target, or with defaults(%s, ...)", v.rule.Kind)
		}
	}
	return suffix, nil
}

// fillDefaults fills from those of a package's defaults that apply, nearest first.
func (c *ruleContext) fillDefaults(v values, pkg string, applies func(*declared.Defaults) bool) error {
	all, err := c.scope(c.t, pkg)
	if err != nil {
		return err
	}
	for i := range all {
		if d := &all[i]; d.Rule == v.rule.ID && applies(d) {
			if err := c.fill(v, d.Attrs); err != nil {
				return fmt.Errorf("defaults of //%s: %w", d.Package, diag.From(err))
			}
		}
	}
	return nil
}

// isCovered reports whether defaults apply. With no source, a target is matched by
// its name, or by every file that it combines: one file must not decide for the rest.
func (c *ruleContext) isCovered(d *declared.Defaults, part string) bool {
	if c.sourcePath != "" {
		return d.Covers(c.sourcePath, part)
	}
	return d.Covers(c.label.Path(), part) || !slices.ContainsFunc(c.combined, func(name string) bool { return !d.Covers(name, part) })
}

// labelPaths returns the paths of the labels that an attribute has been given.
func (v values) labelPaths(a *declared.Attr) (paths []string) {
	if a == nil || a.Item != declared.Dependency || *v.of(a) == nil {
		return nil
	}
	_, _ = a.MapItems(*v.of(a), func(item sl.Value) (sl.Value, error) {
		if label, ok := item.(label.Label); ok {
			paths = append(paths, label.Path())
		}
		return item, nil
	})
	return paths
}

// setAttributes decides the attributes, and analyses the dependencies.
func (c *ruleContext) setAttributes() (err error) {
	c.values = newValues(c.rule)
	source := c.rule.Source
	if c.imported != nil {
		c.sourcePath = c.imported.ShortPath()
		if *c.values.of(source) = sourceTarget(*c.imported); source.IsList() {
			*c.values.of(source) = sl.NewList([]sl.Value{*c.values.of(source)})
		}
		c.record.Inputs = append(c.record.Inputs, plan.Subject{File: *c.imported})
	} else if err := c.fill(c.values, c.target.Attrs); err != nil {
		return err
	} else if paths := c.values.labelPaths(source); len(paths) > 0 {
		c.sourcePath = paths[0]
	} else if c.rule.TakesDefaults() {
		for _, a := range c.rule.Attrs {
			c.combined = append(c.combined, c.values.labelPaths(a)...)
		}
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

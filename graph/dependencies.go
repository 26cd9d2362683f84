package graph

import (
	"fmt"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/starvalue"
)

// resolveLabels turns each label into the Target, Reference or File that a rule sees.
func (c *ruleContext) resolveLabels() error {
	var targets []*targetValue
	var attrs []string
	var nodes []*memo.Node
	for i, a := range c.rule.Attrs {
		value := c.values.items[i]
		if a.Item < declared.Output || value == sl.None {
			continue
		}
		var matched []sl.Value
		value, err := a.MapItems(value, func(item sl.Value) (sl.Value, error) {
			l, isLabel := item.(label.Label)
			switch {
			case a.Item == declared.Output:
				return c.declare(l.Name, false)
			case !isLabel && a.Item == declared.Reference && !a.IsList():
				return nil, inAttr(a.Name, fmt.Errorf("%s is a pattern, want one asset", item))
			case !isLabel && a.Item == declared.Reference:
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
			case err != nil && a.Item == declared.Reference && (strings.HasPrefix(l.Name, "guid:") || strings.Contains(l.Name, "#")):
				v, err := c.guidOrPart(l)
				return v, placeLater(err, a.Name, l.Name)
			case err != nil:
				return nil, placeLater(err, a.Name, l.Name)
			case a.Item == declared.Reference:
				return &linkValue{Link: plan.Link{Subject: s}}, nil
			}
			c.record.Inputs = append(c.record.Inputs, s)
			if !s.IsTarget() {
				return sourceTarget(s.File), nil
			}
			targets, attrs = append(targets, &targetValue{subject: s}), append(attrs, a.Name)
			nodes = append(nodes, c.analysisOf(c.variant, s))
			return targets[len(targets)-1], nil
		})
		if err != nil {
			return err
		}
		if a.Item == declared.Reference && a.IsList() {
			items, _ := starvalue.Items(value)
			value = sl.NewList(append(slices.DeleteFunc(items, func(v sl.Value) bool { return v == sl.None }), matched...))
		}
		c.values.items[i] = value
	}
	errs := c.t.NeedAll(nodes)
	for i, err := range errs {
		errs[i] = c.place(placeLater(worded(err), attrs[i], targets[i].subject.Label.Name))
	}
	if errs != nil {
		return joined(errs)
	}
	for i, target := range targets {
		target.analysis = plan.DecodeAnalysis(nodes[i].Value())
	}
	return nil
}

// guidOrPart reads a label that names no file or target as ctx.reference would.
func (c *ruleContext) guidOrPart(l label.Label) (*linkValue, error) {
	text := l.String()
	if strings.HasPrefix(l.Name, "guid:") {
		text = l.Name
	}
	v := &linkValue{}
	return v, c.findLink(&v.Link, sl.String(text))
}

func placeLater(err error, attr, text string) error {
	if err == nil {
		return nil
	}
	return attrError{err, attr, text}
}

func (c *ruleContext) expandLinks(text string) ([]sl.Value, error) {
	pattern, _ := label.ParsePattern(text, "")
	labels, err := c.expand(c.t, pattern, func(t *declared.Target) bool { return t.VisibleTo(c.label.Package) })
	var links []sl.Value
	for _, l := range labels {
		if l != c.label {
			links = append(links, &linkValue{Link: plan.Link{Subject: plan.Subject{Label: l}, Matched: true}})
		}
	}
	return links, err
}

// eachTarget visits the dependencies in an attribute's value.
func eachTarget(a *declared.Attr, value sl.Value, visit func(*targetValue) error) error {
	if a.Item != declared.Dependency && a.Item != declared.Tool || value == sl.None {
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

func (c *ruleContext) checkDependencies(a *declared.Attr, value sl.Value) error {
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
		files := target.analysis.DefaultFiles()
		if a.SingleFile && len(files) != 1 && findProvider(target.all(), starvalue.ToolInfo) == nil {
			return fail("%s gives %d files, want one", target.subject, len(files))
		}
		for _, f := range files {
			ends := func(extension string) bool {
				return strings.HasSuffix(strings.ToLower(f.Path), strings.ToLower(extension))
			}
			if a.Extensions != nil && c.imported == nil && !f.IsDir && !slices.ContainsFunc(a.Extensions, ends) {
				return fail("%s does not end in %s", f.ShortPath(), strings.Join(a.Extensions, " or "))
			}
		}
		return nil
	})
}

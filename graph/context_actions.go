package graph

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/work"
)

// actionsValue is ctx.actions.
type actionsValue struct {
	opaque
	c *ruleContext
}

var actionMethods = map[string]method{
	"declare_file": (*ruleContext).declareFile, "declare_directory": (*ruleContext).declareFile,
	"run": (*ruleContext).runCommand, "run_shell": (*ruleContext).runCommand,
	"write": (*ruleContext).write, "cook": (*ruleContext).cook, "pack": (*ruleContext).pack,
	"args": (*ruleContext).newArgs, "expand_template": (*ruleContext).expandTemplate,
}

func (actionsValue) Type() string        { return "actions" }
func (actionsValue) String() string      { return "<ctx.actions>" }
func (actionsValue) AttrNames() []string { return slices.Collect(maps.Keys(actionMethods)) }

func (v actionsValue) Attr(name string) (sl.Value, error) {
	return v.c.bind(name, actionMethods[name]), nil
}

// pendingAction is an action whose inputs may not have their makers yet, since a
// rule may declare actions in any order.
type pendingAction struct {
	spec            plan.Spec
	inputs, outputs []*fileValue
	sealing, sealed bool
}

// seal returns a file as plain data, first giving the action that makes it its ID.
func (c *ruleContext) seal(v *fileValue) (plan.File, error) {
	a := v.maker
	switch {
	case !v.declared || a != nil && a.sealed:
		return v.File, nil
	case a == nil:
		return plan.File{}, diag.Errorf("", "no action makes %s", v.Path).WithFix("name it in the outputs of one, before it is read")
	case a.sealing:
		return plan.File{}, fmt.Errorf("cycle: %s is made from itself", v.Path)
	}
	a.sealing = true
	for _, input := range a.inputs {
		f, err := c.seal(input)
		if err != nil {
			return f, err
		}
		a.spec.Inputs = append(a.spec.Inputs, f)
	}
	n := c.t.Declare(specKey(&a.spec))
	for i, output := range a.outputs {
		output.Action, output.Output = n.ID(), i
	}
	a.sealed = true
	name := strings.TrimPrefix(a.outputs[0].Path[len(plan.GeneratedPrefix):], c.label.Package)
	c.record.Actions = append(c.record.Actions, plan.RecordedAction{Output: name, ID: n.ID()})
	if !n.Done() {
		c.expect(n)
	}
	return v.File, nil
}

// declare makes a File for a name in the package.
func (c *ruleContext) declare(name string, isDir bool) (*fileValue, error) {
	if !layout.IsPlainPath(name) {
		return nil, fmt.Errorf("%q is not a plain relative path", name)
	}
	if c.declared[name] != nil {
		return nil, fmt.Errorf("%s is declared twice", name)
	}
	v := &fileValue{File: plan.File{Path: plan.GeneratedPrefix + path.Join(c.label.Package, name), Owner: c.label, IsDir: isDir}, declared: true}
	c.declared[name], c.order = v, append(c.order, v)
	return v, nil
}

func (c *ruleContext) declareFile(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var name string
	var sibling *fileValue
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "filename", &name, "sibling??", &sibling); err != nil {
		return nil, err
	}
	if name = norm.NFC.String(name); sibling != nil {
		var inside bool
		name, inside = layout.Below(path.Join(layout.Parent(sibling.short()), name), c.label.Package)
		if !inside {
			return nil, fmt.Errorf("%s: the sibling %s is in another package", b.Name(), sibling.Path)
		}
	}
	v, err := c.declare(name, b.Name() == "declare_directory")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.Name(), err)
	}
	return v, nil
}

// add declares an action.
func (c *ruleContext) add(b *sl.Builtin, s plan.Spec, inputs []*fileValue, outputs sl.Value) (sl.Value, error) {
	a := &pendingAction{spec: s, inputs: inputs}
	var err error
	if a.outputs, err = fileList(outputs); err != nil {
		return nil, fmt.Errorf("%s: outputs: %w", b.Name(), err)
	}
	if err := c.placeAction(&a.spec.Placement); err != nil {
		return nil, err
	}
	if len(a.outputs) == 0 {
		return nil, fmt.Errorf("%s: an action needs an output", b.Name())
	}
	for _, v := range a.outputs {
		switch {
		case !v.declared:
			return nil, diag.Errorf("", "%s: the output %s is not this target's", b.Name(), v.Path).WithFix("make it with ctx.actions.declare_file")
		case v.maker != nil:
			return nil, fmt.Errorf("%s: another action makes %s", b.Name(), v.Path)
		case v.IsDir && s.Cooker != "":
			return nil, fmt.Errorf("%s: the folder %s cannot pass through a cooker", b.Name(), v.Path)
		case v.IsDir && s.Work != plan.CommandWork:
			return nil, fmt.Errorf("%s: only a command can make the folder %s", b.Name(), v.Path)
		}
		v.maker = a
		a.spec.Outputs = append(a.spec.Outputs, work.Output{Path: v.Path, Dir: v.IsDir})
	}
	if a.spec.Label = c.label; c.src() != nil {
		a.spec.Source = c.src().ShortPath()
	}
	a.spec.About = cmp.Or(a.spec.About, a.spec.Source)
	if a.spec.Work == plan.CommandWork && c.withhold != nil {
		c.withhold(&a.spec)
	}
	return sl.None, nil
}

func (c *ruleContext) write(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var output *fileValue
	var content sl.Value
	s := plan.Spec{Work: plan.WriteWork, Kind: "Write"}
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "output", &output, "content", &content, "is_executable?", &s.Executable); err != nil {
		return nil, err
	}
	switch content := content.(type) {
	case sl.String:
		s.Data = []byte(content)
	case sl.Bytes:
		s.Data = []byte(content)
	default:
		return nil, fmt.Errorf("write: content: got %s, want string or bytes", content.Type())
	}
	return c.add(b, s, nil, sl.Tuple{output})
}

func (c *ruleContext) expandTemplate(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var template, output *fileValue
	var substitutions *sl.Dict
	s := plan.Spec{Work: plan.WriteWork, Kind: "Write"}
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "template", &template, "output", &output,
		"substitutions?", &substitutions, "is_executable?", &s.Executable); err != nil {
		return nil, err
	}
	content, err := c.readFile(b, sl.Tuple{template}, nil)
	if err != nil {
		return nil, err
	}
	s.Data = []byte(content.(sl.String))
	if err := starvalue.StringPairs(substitutions, func(from, to string) error {
		s.Data = bytes.ReplaceAll(s.Data, []byte(from), []byte(to))
		return nil
	}); err != nil {
		return nil, fmt.Errorf("expand_template: substitutions: %w", err)
	}
	return c.add(b, s, nil, sl.Tuple{output})
}

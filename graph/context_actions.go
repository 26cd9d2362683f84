package graph

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/cook"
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
	spec            spec
	inputs, outputs []*fileValue
	sealing, sealed bool
}

// seal returns a file as plain data, first giving the action that makes it its ID.
func (c *ruleContext) seal(v *fileValue) (file, error) {
	a := v.maker
	switch {
	case !v.declared || a != nil && a.sealed:
		return v.file, nil
	case a == nil:
		return file{}, diag.Errorf("", "no action makes %s", v.path).WithFix("name it in the outputs of one, before it is read")
	case a.sealing:
		return file{}, fmt.Errorf("cycle: %s is made from itself", v.path)
	}
	a.sealing = true
	for _, input := range a.inputs {
		f, err := c.seal(input)
		if err != nil {
			return f, err
		}
		a.spec.inputs = append(a.spec.inputs, f)
	}
	n := c.t.Declare(a.spec.key())
	for i, output := range a.outputs {
		output.action, output.output = n.ID(), i
	}
	a.sealed = true
	name := strings.TrimPrefix(a.outputs[0].path[len(generatedPrefix):], c.label.Package)
	c.record.actions = append(c.record.actions, recordedAction{name, n.ID()})
	if !n.Done() {
		c.expect(n)
	}
	return v.file, nil
}

// declare makes a File for a name in the package.
func (c *ruleContext) declare(name string, isDir bool) (*fileValue, error) {
	if !layout.IsPlainPath(name) {
		return nil, fmt.Errorf("%q is not a plain relative path", name)
	}
	if c.declared[name] != nil {
		return nil, fmt.Errorf("%s is declared twice", name)
	}
	v := &fileValue{file: file{path: generatedPrefix + path.Join(c.label.Package, name), owner: c.label, isDir: isDir}, declared: true}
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
			return nil, fmt.Errorf("%s: the sibling %s is in another package", b.Name(), sibling.path)
		}
	}
	v, err := c.declare(name, b.Name() == "declare_directory")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.Name(), err)
	}
	return v, nil
}

// add declares an action.
func (c *ruleContext) add(b *sl.Builtin, s spec, inputs []*fileValue, outputs sl.Value) (sl.Value, error) {
	a := &pendingAction{spec: s, inputs: inputs}
	var err error
	if a.outputs, err = fileList(outputs); err != nil {
		return nil, fmt.Errorf("%s: outputs: %w", b.Name(), err)
	}
	if err := c.placeAction(&a.spec.placement); err != nil {
		return nil, err
	}
	if len(a.outputs) == 0 {
		return nil, fmt.Errorf("%s: an action needs an output", b.Name())
	}
	for _, v := range a.outputs {
		switch {
		case !v.declared:
			return nil, diag.Errorf("", "%s: the output %s is not this target's", b.Name(), v.path).WithFix("make it with ctx.actions.declare_file")
		case v.maker != nil:
			return nil, fmt.Errorf("%s: another action makes %s", b.Name(), v.path)
		case v.isDir && s.cooker != "":
			return nil, fmt.Errorf("%s: the folder %s cannot pass through a cooker", b.Name(), v.path)
		case v.isDir && s.work != commandWork:
			return nil, fmt.Errorf("%s: only a command can make the folder %s", b.Name(), v.path)
		}
		v.maker = a
		a.spec.outputs = append(a.spec.outputs, work.Output{Path: v.path, Dir: v.isDir})
	}
	if a.spec.label = c.label; c.src() != nil {
		a.spec.source = c.src().shortPath()
	}
	a.spec.about = cmp.Or(a.spec.about, a.spec.source)
	c.needing.note(&a.spec)
	return sl.None, nil
}

func (c *ruleContext) write(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var output *fileValue
	var content sl.Value
	s := spec{work: writeWork, kind: "Write"}
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "output", &output, "content", &content, "is_executable?", &s.executable); err != nil {
		return nil, err
	}
	switch content := content.(type) {
	case sl.String:
		s.data = []byte(content)
	case sl.Bytes:
		s.data = []byte(content)
	default:
		return nil, fmt.Errorf("write: content: got %s, want string or bytes", content.Type())
	}
	return c.add(b, s, nil, sl.Tuple{output})
}

func (c *ruleContext) expandTemplate(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var template, output *fileValue
	var substitutions *sl.Dict
	s := spec{work: writeWork, kind: "Write"}
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "template", &template, "output", &output,
		"substitutions?", &substitutions, "is_executable?", &s.executable); err != nil {
		return nil, err
	}
	content, err := c.readFile(b, sl.Tuple{template}, nil)
	if err != nil {
		return nil, err
	}
	s.data = []byte(content.(sl.String))
	if err := stringPairs(substitutions, func(from, to string) error {
		s.data = bytes.ReplaceAll(s.data, []byte(from), []byte(to))
		return nil
	}); err != nil {
		return nil, fmt.Errorf("expand_template: substitutions: %w", err)
	}
	return c.add(b, s, nil, sl.Tuple{output})
}

// checkFinite fails for a number that JSON cannot hold. An option has its attribute's
// name, so the path to the number is one that the user wrote.
func checkFinite(v sl.Value, path string, seen map[sl.Value]bool) (err error) {
	switch v.(type) {
	case *sl.Dict, *sl.List:
		if seen[v] { // A list can hold itself.
			return nil
		}
		seen[v] = true
	}
	switch v := v.(type) {
	case sl.Float:
		if math.IsInf(float64(v), 0) || math.IsNaN(float64(v)) {
			return diag.Errorf("", "%s is %s, and must be a finite number", path, v)
		}
	case *sl.Dict:
		for key, item := range v.Entries() {
			inner := path + "[" + key.String() + "]"
			if path == "" {
				inner, _ = sl.AsString(key)
			}
			if err == nil {
				err = checkFinite(item, inner, seen)
			}
		}
	case *sl.List, sl.Tuple:
		items, _ := starvalue.Items(v)
		for i := 0; i < len(items) && err == nil; i++ {
			err = checkFinite(items[i], fmt.Sprintf("%s[%d]", path, i), seen)
		}
	}
	return err
}

func encodeOptions(options *sl.Dict) ([]byte, error) {
	if options == nil {
		return []byte("{}"), nil
	}
	return encodeJSON(options)
}

func (c *ruleContext) cook(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var inputs, outputs sl.Value
	var options *sl.Dict
	s := spec{work: cookWork}
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "cooker", &s.program, "inputs", &inputs, "outputs", &outputs, "options??", &options); err != nil {
		return nil, err
	}
	cooker, err := c.cookerNamed(s.program)
	if err != nil {
		return nil, prefixedError("cook", err)
	}
	files, err := fileList(inputs)
	if err != nil {
		return nil, fmt.Errorf("cook: inputs: %w", err)
	}
	text, err := encodeOptions(options)
	if err != nil {
		if err := checkFinite(options, "", map[sl.Value]bool{}); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("cook: options: %w", err)
	}
	if s.data, err = c.prepare(cooker, text, c.platform.cooking); err != nil {
		return nil, err
	}
	s.kind = cooker.Kind
	return c.add(b, s, files, outputs)
}

func (c *ruleContext) cookerNamed(name string) (*cook.Cooker, error) {
	if cooker := c.Runner.Cookers[name]; cooker != nil {
		return cooker, nil
	}
	names := slices.Sorted(maps.Keys(c.Runner.Cookers))
	return nil, diag.Errorf("", "no cooker %q", name).WithFix("there are %s", strings.Join(names, ", ")).Suggest(name, names)
}

// prepare is Cooker.Prepare, remembered: most files of a project have one of a few
// sets of options.
func (s *session) prepare(cooker *cook.Cooker, options []byte, p cook.Platform) ([]byte, error) {
	type key struct {
		cooker   *cook.Cooker
		options  string
		platform cook.Platform
	}
	k := key{cooker, string(options), p}
	if prepared, ok := s.prepared.Load(k); ok {
		return prepared.([]byte), nil
	}
	prepared, err := cooker.Prepare(options, p)
	if err == nil {
		s.prepared.Store(k, prepared)
	}
	return prepared, err
}

func (c *ruleContext) pack(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var roots, base sl.Value
	var options *sl.Dict
	var output *fileValue
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "roots", &roots, "base??", &base, "options??", &options, "output??", &output); err != nil {
		return nil, err
	}
	if output == nil {
		return nil, errors.New("pack: missing argument for output")
	}
	s := spec{work: packWork, kind: "Pak", variant: c.variant, about: strings.TrimPrefix(output.path, generatedPrefix)}
	items, err := starvalue.Items(roots)
	if err != nil {
		return nil, fmt.Errorf("pack: roots: %w", err)
	}
	for _, item := range items {
		root, ok := item.(*linkValue)
		if !ok {
			v, err := c.reference(b, sl.Tuple{item}, nil)
			if err != nil {
				return nil, err
			}
			root = v.(*linkValue)
		}
		l := root.link
		if l.asset != 0 { // The pack runs once this analysis is over, and can ask for it.
			l = link{subject: subject{label: c.label, hint: c.hint}, part: c.assets[l.asset-1].asset.part, matched: !c.assets[l.asset-1].asset.isPart}
			if c.imported != nil {
				l.subject = subject{file: *c.imported, hint: c.hint}
			}
		}
		s.roots = append(s.roots, l)
	}
	bases, err := fileList(base)
	if err != nil {
		return nil, fmt.Errorf("pack: base: %w", err)
	}
	if s.terms, options, err = splitTerms(options, c.label.Package); err != nil {
		return nil, err
	}
	text, err := encodeOptions(options)
	if err != nil {
		return nil, fmt.Errorf("pack: options: %w", err)
	}
	platform, err := encodeJSON(c.platform.value)
	if err != nil {
		return nil, fmt.Errorf("pack: platform: %w", err)
	}
	if s.data, s.program, s.compress, err = c.Packer.Prepare(text, platform); err != nil {
		return nil, err
	}
	if s.program != "" {
		if s.compress, err = c.prepare(c.Runner.Cookers[s.program], s.compress, c.platform.cooking); err != nil {
			return nil, err
		}
	}
	return c.add(b, s, bases, sl.Tuple{output})
}

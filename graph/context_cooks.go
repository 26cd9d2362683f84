package graph

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/terms"
)

func (c *ruleContext) cook(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var inputs, outputs sl.Value
	var options *sl.Dict
	s := plan.Spec{Work: plan.CookWork}
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "cooker", &s.Program, "inputs", &inputs, "outputs", &outputs, "options??", &options); err != nil {
		return nil, err
	}
	cooker, err := c.cookerNamed(s.Program)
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
	if s.Data, err = c.prepare(cooker, text, c.platform.cooking); err != nil {
		return nil, err
	}
	if s.Kind = cooker.Kind; len(files) == 1 && !files[0].generated() {
		s.About = files[0].Path // The scan of an include is not about the file that includes it.
	}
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
	s := plan.Spec{Work: plan.PackWork, Kind: "Pak", Variant: c.variant, About: strings.TrimPrefix(output.Path, plan.GeneratedPrefix)}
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
		l := root.Link
		if l.Asset != 0 { // The pack runs once this analysis is over, and can ask for it.
			l = plan.Link{Subject: plan.Subject{Label: c.label, Hint: c.hint}, Part: c.assets[l.Asset-1].asset.Part, Matched: !c.assets[l.Asset-1].asset.IsPart}
			if c.imported != nil {
				l.Subject = plan.Subject{File: *c.imported, Hint: c.hint}
			}
		}
		s.Roots = append(s.Roots, l)
	}
	bases, err := fileList(base)
	if err != nil {
		return nil, fmt.Errorf("pack: base: %w", err)
	}
	if s.Terms, options, err = terms.Split(options, c.label.Package); err != nil {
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
	if s.Data, s.Program, s.Compress, err = c.Packer.Prepare(text, platform); err != nil {
		return nil, err
	}
	if s.Program != "" {
		if s.Compress, err = c.prepare(c.Runner.Cookers[s.Program], s.Compress, c.platform.cooking); err != nil {
			return nil, err
		}
	}
	return c.add(b, s, bases, sl.Tuple{output})
}

func encodeOptions(options *sl.Dict) ([]byte, error) {
	if options == nil {
		return []byte("{}"), nil
	}
	return encodeJSON(options)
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

package graph

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sljson "go.starlark.net/lib/json"
	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/wire"
)

// platformLabel reads a stock name or a label.
func platformLabel(text, pkg string) (label.Label, error) {
	if label.Is(text) {
		return label.Parse(text, pkg)
	}
	return label.Label{Package: label.BuiltinPackage, Name: text}, nil
}

// platform is the value of a platform node: a platform with its bases and its
// config folded in. It is frozen.
type platform struct {
	starvalue.Conditions
	value sl.Value // ctx.platform
	// layers give values to attributes by name: the config, the settings, the fields.
	layers [3]*sl.Dict
	// byRule has what the fields give to the attributes of one rule, by that rule's name.
	byRule  *sl.Dict
	cooking cook.Platform
}

// byRuleField is the field of a PlatformInfo that holds platform.byRule.
const byRuleField = "_by_rule"

var layerNames = [...]string{"the config", "the platform's settings", "the platform"}

func (b *builder) computePlatform(t *memo.Task, r *wire.Reader) ([]byte, error) {
	v := plan.GetVariant(r)
	fields := sl.NewDict(16)
	var chain []sl.Value
	for l := v.Platform; l != (label.Label{}); {
		base, err := b.inheritFrom(t, l, fields)
		if err == nil && slices.Contains(chain, sl.Value(l)) {
			err = diag.Errorf("", "cycle: %s is its own base", l)
		}
		if err != nil && len(chain) > 0 {
			return nil, placed(err, func(m *diag.Message) { b.placeAtLabel(t, m, chain[len(chain)-1].(label.Label), "base") })
		} else if err != nil {
			return nil, err
		}
		chain, l = append(chain, l), base
	}
	config, err := b.config(t, v.Config)
	if err != nil {
		return nil, err
	}
	if fields, err = b.overlay(t, v.Config, config, fields); err != nil {
		return nil, err
	}
	_ = fields.SetKey(sl.String("name"), sl.String(v.Platform.Name))
	var w wire.Writer
	return w, starvalue.Codec{}.Put(&w, sl.Tuple{sl.String(v.Config), sl.Tuple(chain), config, fields})
}

// inheritFrom gives fields those of a platform, and returns its base, or the zero label.
func (b *builder) inheritFrom(t *memo.Task, l label.Label, fields *sl.Dict) (label.Label, error) {
	info, err := b.platformInfo(t, l)
	if err != nil {
		return label.Label{}, err
	}
	var base string
	for _, name := range info.AttrNames() {
		if value, _ := info.Attr(name); name == "base" {
			base, _ = sl.AsString(value)
		} else {
			inherit(fields, sl.String(name), value)
		}
	}
	if base == "" {
		return label.Label{}, nil
	}
	if pkg, err := b.pkg(t, l.Package); err == nil && b.interpreter.Builtin().Stock.Find(base) == nil && pkg.Find(base) != nil {
		return label.Label{Package: l.Package, Name: base}, nil
	}
	return platformLabel(base, l.Package)
}

// inherit gives fields a base's value, below any that it has.
func inherit(fields *sl.Dict, name, value sl.Value) {
	own, _, _ := fields.Get(name)
	switch own := own.(type) {
	case nil, sl.NoneType:
		_ = fields.SetKey(name, value)
	case *sl.Dict:
		if more, ok := value.(*sl.Dict); ok {
			for key, item := range more.Entries() {
				inherit(own, key, item)
			}
		}
	case *sl.List:
		items, _ := starvalue.Items(own)
		more, _ := starvalue.Items(value)
		if union, err := starvalue.NewDepset(append(items, more...)); err == nil && name == sl.String("tags") {
			items, _ = starvalue.Items(union)
			_ = fields.SetKey(name, sl.NewList(items))
		}
	}
}

func (b *builder) platformInfo(t *memo.Task, l label.Label) (*starlarkstruct.Struct, error) {
	if stock := b.interpreter.Builtin().Stock; l.Package == label.BuiltinPackage && stock.Find(l.Name) == nil {
		var names []string
		for _, target := range stock.Targets {
			names = append(names, target.Name)
		}
		m := diag.Errorf("", "no stock platform %q", l.Name).Suggest(l.Name, names)
		m.Notes = []string{"there are " + strings.Join(names, ", ") + "; name one of your own by its label, as in //platforms:" + l.Name}
		return nil, m
	}
	s, err := b.resolve(t, l, anyPackage, label.Label{})
	if err != nil {
		return nil, err
	}
	// Other rules cannot run without a platform.
	if pkg, _ := b.pkg(t, l.Package); s.IsTarget() && slices.Contains([]string{"platform", "alias"}, pkg.Find(l.Name).Kind) {
		a, err := b.analyse(t, plan.Variant{}, s)
		if err != nil {
			return nil, err
		}
		if info := findProvider(providersOf(a), starvalue.PlatformInfo); info != nil {
			return info, nil
		}
	}
	return nil, diag.Errorf("", "%s is not a platform", l).WithFix("declare one with platform(name = ..., base = ...)")
}

func decodePlatform(value []byte) *platform {
	all := starvalue.Codec{}.Get(wire.NewReader(value)).(sl.Tuple)
	all.Freeze()
	fields := sl.StringDict{}
	for key, value := range all[3].(*sl.Dict).Entries() {
		fields[string(key.(sl.String))] = value
	}
	byRule, _ := fields[byRuleField].(*sl.Dict)
	delete(fields, byRuleField)
	p := &platform{byRule: byRule, value: starlarkstruct.FromStringDict(sl.String("platform"), fields)}
	settings, _ := fields["settings"].(*sl.Dict)
	p.layers = [...]*sl.Dict{all[2].(*sl.Dict), settings, all[3].(*sl.Dict)}
	p.Config = string(all[0].(sl.String))
	for _, l := range all[1].(sl.Tuple) {
		p.Platforms = append(p.Platforms, l.(label.Label))
	}
	p.Tags, _ = starvalue.Strings(fields["tags"])
	if text, err := encodeJSON(p.value); err == nil {
		_ = json.Unmarshal(text, &p.cooking) // A field that is wrong stays zero, which the cooker refuses.
	}
	return p
}

func encodeJSON(v sl.Value) ([]byte, error) {
	text, err := sl.Call(&sl.Thread{}, sljson.Module.Members["encode"], sl.Tuple{v}, nil)
	if err != nil {
		return nil, fmt.Errorf("%s", err.Error())
	}
	return []byte(text.(sl.String)), nil
}

func (b *builder) platform(t *memo.Task, v plan.Variant) (*platform, error) {
	if v == (plan.Variant{}) {
		return &platform{value: sl.None}, nil
	}
	key := newKey(platformNode, 32)
	v.Put(&key)
	n, err := b.get(t, memo.Key(key))
	if err != nil {
		return nil, err
	}
	return memo.Decoded(n, decodePlatform), nil
}

// attribute returns what the config or the platform gives to an attribute of a kind
// of rule, and which of them does. A table named after the rule comes first.
func (p *platform) attribute(kind, name string) (sl.Value, string) {
	if name == "tags" || name == "asset_name" || name == "base" || name == "settings" || name[0] == '_' || valueAt(p.byRule, name) != nil {
		return nil, ""
	}
	for i, layer := range p.layers {
		if layer == nil || layer.Len() == 0 {
			continue
		}
		tables := layer
		if i == len(p.layers)-1 {
			tables = p.byRule
		}
		table, _ := valueAt(tables, kind).(*sl.Dict)
		for _, from := range []*sl.Dict{table, layer} {
			if v := valueAt(from, name); v != nil && v != sl.None {
				return v, layerNames[i]
			}
		}
	}
	return nil, ""
}

// valueAt returns a key's value, or nil if the dict lacks it or is nil.
func valueAt(d *sl.Dict, key string) sl.Value {
	if d == nil {
		return nil
	}
	if v, found, _ := d.Get(sl.String(key)); found {
		return v
	}
	return nil
}

package graph

import (
	"maps"
	"slices"

	sljson "go.starlark.net/lib/json"
	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/wire"
)

func (b *builder) config(t *memo.Task, name string) (*sl.Dict, error) {
	if name == "" {
		return sl.NewDict(0), nil
	}
	text, err := b.setting(t, configSetting+name)
	if err != nil {
		return nil, err
	}
	if len(text) == 0 {
		names, _ := b.setting(t.Aside(), configsSetting)
		return nil, diag.Errorf(layout.SettingsFile, "no config %q", name).
			WithFix("add a [config.%s] table", name).Suggest(name, wire.NewReader(names).Texts())
	}
	v, err := sl.Call(&sl.Thread{}, sljson.Module.Members["decode"], sl.Tuple{sl.String(text)}, nil)
	if err != nil {
		return nil, err
	}
	return v.(*sl.Dict), nil
}

// overlay returns the fields with a config laid over them. What is not a field
// goes to the settings.
func (b *builder) overlay(t *memo.Task, name string, config, fields *sl.Dict) (*sl.Dict, error) {
	rules := b.interpreter.Builtin().Rules
	known := slices.Collect(maps.Keys(rules))
	for _, r := range rules {
		for _, a := range r.Attrs {
			known = append(known, a.Name)
		}
	}
	result, settings := sl.NewDict(fields.Len()), sl.NewDict(0)
	var warnings diag.List
	for key, value := range config.Entries() {
		word := string(key.(sl.String))
		if a := rules["platform"].Attr(word); a != nil && word != "base" {
			value, err := a.Convert(value, "")
			if err != nil {
				return nil, diag.Errorf(layout.SettingsFile, "config %q: %s: %v", name, word, err)
			}
			_ = result.SetKey(key, value)
			continue
		}
		if near := diag.Nearest(word, known); near != "" && !slices.Contains(known, word) {
			warnings = append(warnings, diag.Errorf(layout.SettingsFile, "config %q sets %s, which no built-in rule reads", name, word).
				WithFix("did you mean %s? A setting of your own can go under [config.%s.settings]", near, name))
		}
		if table, ok := value.(*sl.Dict); ok && rules[word] != nil {
			warnings = append(warnings, strayAttributes(name, rules[word], table)...)
		}
		_ = settings.SetKey(key, value)
	}
	setWarnings(t, warnings...)
	inherit(result, sl.String("settings"), settings)
	for key, value := range fields.Entries() {
		inherit(result, key, value)
	}
	return result, nil
}

// strayAttributes warns of what a config's table for a rule sets in vain.
func strayAttributes(config string, r *declared.Rule, table *sl.Dict) (warnings diag.List) {
	var names []string
	for _, a := range r.Attrs {
		names = append(names, a.Name)
	}
	for _, key := range table.Keys() {
		if name, _ := sl.AsString(key); r.Attr(name) == nil {
			warnings = append(warnings, diag.Errorf(layout.SettingsFile, "config %q sets %s, which is no attribute of %s", config, name, r.Kind).
				WithFix("`abuild help %s` lists them", r.Kind).Suggest(name, names))
		}
	}
	return warnings
}

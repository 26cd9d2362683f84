package graph

import (
	"cmp"
	"errors"
	"fmt"

	sl "go.starlark.net/starlark"
	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/starvalue"
)

type pendingAsset struct {
	asset plan.Asset
	file  *fileValue
}

// src returns the one file that the rule cooks, or nil.
func (c *ruleContext) src() *plan.File {
	if c.imported != nil {
		return c.imported
	}
	if a := c.rule.Source; a != nil && !a.IsList() {
		if target, ok := (*c.values.of(a)).(*targetValue); ok && len(target.files()) == 1 {
			return &target.files()[0].(*fileValue).File
		}
	}
	return nil
}

func (c *ruleContext) assetName() string {
	name, _ := sl.AsString(*c.values.of(c.rule.Attr("asset_name")))
	return norm.NFC.String(name)
}

func (c *ruleContext) asset(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var v *fileValue
	var references sl.Value
	var kind, part, name string
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "file", &v, "type", &kind, "references?", &references, "part??", &part, "name??", &name); err != nil {
		return nil, err
	}
	if v.IsDir {
		return nil, diag.Errorf("", "asset: %s is a folder", v.Path).WithFix("declare an asset for each file of ctx.list")
	}
	if kind == "" {
		return nil, errors.New("asset: the type is empty")
	}
	a := plan.Asset{Kind: kind, Part: cmp.Or(norm.NFC.String(part), c.suffix), IsPart: part != ""}
	if part != "" && c.suffix != "" {
		a.Part += "#" + c.suffix
	}
	items, err := starvalue.Items(references)
	if err != nil {
		return nil, fmt.Errorf("asset: references: %w", err)
	}
	for i, item := range items {
		l, ok := item.(*linkValue)
		if !ok {
			return nil, diag.Errorf("", "asset: reference %d is a %s", i, item.Type()).WithFix("give what ctx.reference or ctx.asset returns")
		}
		a.References = append(a.References, l.Link)
	}
	if err := c.nameAsset(&a, v, norm.NFC.String(name)); err != nil {
		return nil, err
	}
	if c.names[a.OwnName()] {
		return nil, diag.Errorf("", "two assets are named %s", a.OwnName()).WithFix("give each a part of its own")
	}
	if c.names == nil {
		c.names = map[string]bool{}
	}
	c.names[a.OwnName()] = true
	if v.maker != nil && !v.maker.sealed && len(v.maker.outputs) == 1 {
		v.maker.spec.About = a.OwnName()
	}
	c.assets = append(c.assets, pendingAsset{a, v})
	return &linkValue{Link: plan.Link{Asset: len(c.assets)}}, nil
}

// nameAsset gives an asset its name, its source and any pinned GUID.
func (c *ruleContext) nameAsset(a *plan.Asset, v *fileValue, name string) (err error) {
	src := c.src()
	if src == nil && !v.generated() && !a.IsPart {
		src = &v.File
	}
	switch {
	case src != nil:
		a.Source = src.ShortPath()
	case v.generated() && !v.declared:
		a.Source = v.ShortPath()
	}
	if a.Whole = cmp.Or(c.assetName(), name); a.Whole != "" {
		return nil
	}
	if src == nil || !src.IsSource() {
		a.Whole = c.label.Path()
		return nil
	}
	a.Whole = src.Path
	if last := len(c.assets) - 1; last >= 0 && c.assets[last].asset.Whole == a.Whole {
		a.GUID = c.assets[last].asset.GUID
		return nil
	}
	a.GUID, err = c.pinnedGUID(c.t, src.Path)
	return err
}

package graph

import (
	"fmt"
	"slices"

	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/wire"
)

// finish turns what the implementation declared and returned into plain data.
func (c *ruleContext) finish(returned sl.Value) (*plan.Analysis, error) {
	for _, f := range c.order {
		if _, err := c.seal(f); err != nil {
			return nil, err
		}
	}
	c.linkToPrevious()
	a := &plan.Analysis{Kind: c.rule.Kind, Renamed: c.assetName() != ""}
	for _, pending := range c.assets {
		pending.asset.File = pending.file.File
		a.Assets = append(a.Assets, pending.asset)
	}
	items, err := starvalue.Items(returned)
	if err != nil {
		items = []sl.Value{returned}
	}
	var providers sl.Tuple
	var hasDefault bool
	for _, item := range items {
		l, isLink := item.(*linkValue)
		switch p := starvalue.ProviderOf(item); {
		case isLink:
			a.Gives = append(a.Gives, l.Link)
		case p == nil:
			return nil, diag.Errorf("", "the rule returned a %s", item.Type()).WithFix("return a list of providers, assets and references")
		case findProvider(providers, p) != nil || hasDefault && p.ID() == starvalue.DefaultInfo.ID():
			return nil, fmt.Errorf("the rule returned %s twice", p.Name())
		case p.ID() == starvalue.DefaultInfo.ID():
			hasDefault = true
			if err := setDefaultInfo(a, item.(*starlarkstruct.Struct)); err != nil {
				return nil, fmt.Errorf("DefaultInfo: %w", err)
			}
		default:
			providers = append(providers, item)
		}
	}
	if len(providers) > 0 {
		if err := providerCodec.Put((*wire.Writer)(&a.Providers), providers); err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(a.Assets) && !slices.ContainsFunc(items, isLinkValue); i++ {
		if !a.Assets[i].IsPart {
			a.Gives = append(a.Gives, plan.Link{Asset: i + 1})
		}
	}
	c.addNamedOutputs(a, hasDefault)
	return a, nil
}

func isLinkValue(v sl.Value) bool {
	_, ok := v.(*linkValue)
	return ok
}

// addNamedOutputs makes sure that a label can reach each output in an attribute.
func (c *ruleContext) addNamedOutputs(a *plan.Analysis, hasDefault bool) {
	if c.target == nil {
		return
	}
	for i, name := range c.target.Outputs {
		f := c.declared[name].File
		if !hasDefault {
			a.Files = append(a.Files, f)
		} else if i >= len(a.Files) || a.Files[i] != f {
			a.Named = append(a.Named, f)
		}
	}
}

func setDefaultInfo(a *plan.Analysis, info *starlarkstruct.Struct) error {
	files, _ := info.Attr("files")
	values, err := fileList(files)
	if err != nil {
		return fmt.Errorf("files: %w", err)
	}
	for _, v := range values {
		a.Files = append(a.Files, v.File)
	}
	switch executable, _ := info.Attr("executable"); v := executable.(type) {
	case nil, sl.NoneType:
	case *fileValue:
		if a.Executable = []plan.File{v.File}; !slices.Contains(a.Files, v.File) {
			a.Files = append(a.Files, v.File)
		}
	default:
		return fmt.Errorf("executable: got %s, want File", v.Type())
	}
	return nil
}

// fileList returns the Files of a list or depset, and of any depsets in it.
func fileList(v sl.Value) (files []*fileValue, err error) {
	items, err := starvalue.Items(v)
	for _, item := range items {
		switch item := item.(type) {
		case *fileValue:
			files = append(files, item)
		case *starvalue.Depset:
			more, err := fileList(item)
			if err != nil {
				return nil, err
			}
			files = append(files, more...)
		default:
			return nil, fmt.Errorf("got %s %s, want File", item.Type(), item)
		}
	}
	return files, err
}

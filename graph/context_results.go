package graph

import (
	"fmt"
	"slices"

	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/wire"
)

// finish turns what the implementation declared and returned into plain data.
func (c *ruleContext) finish(returned sl.Value) (*analysis, error) {
	for _, f := range c.order {
		if _, err := c.seal(f); err != nil {
			return nil, err
		}
	}
	c.linkToPrevious()
	a := &analysis{kind: c.rule.Kind, renamed: c.assetName() != ""}
	for _, pending := range c.assets {
		pending.asset.file = pending.file.file
		a.assets = append(a.assets, pending.asset)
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
			a.gives = append(a.gives, l.link)
		case p == nil:
			return nil, diag.Errorf("", "the rule returned a %s", item.Type()).WithFix("return a list of providers, assets and references")
		case findProvider(providers, p) != nil || hasDefault && p.ID() == starvalue.DefaultInfo.ID():
			return nil, fmt.Errorf("the rule returned %s twice", p.Name())
		case p.ID() == starvalue.DefaultInfo.ID():
			hasDefault = true
			if err := a.setDefaultInfo(item.(*starlarkstruct.Struct)); err != nil {
				return nil, fmt.Errorf("DefaultInfo: %w", err)
			}
		default:
			providers = append(providers, item)
		}
	}
	if len(providers) > 0 {
		if err := providerCodec.Put((*wire.Writer)(&a.providers), providers); err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(a.assets) && !slices.ContainsFunc(items, isLinkValue); i++ {
		if !a.assets[i].isPart {
			a.gives = append(a.gives, link{asset: i + 1})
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
func (c *ruleContext) addNamedOutputs(a *analysis, hasDefault bool) {
	if c.target == nil {
		return
	}
	for i, name := range c.target.Outputs {
		f := c.declared[name].file
		if !hasDefault {
			a.files = append(a.files, f)
		} else if i >= len(a.files) || a.files[i] != f {
			a.named = append(a.named, f)
		}
	}
}

func (a *analysis) setDefaultInfo(info *starlarkstruct.Struct) error {
	files, _ := info.Attr("files")
	values, err := fileList(files)
	if err != nil {
		return fmt.Errorf("files: %w", err)
	}
	for _, v := range values {
		a.files = append(a.files, v.file)
	}
	switch executable, _ := info.Attr("executable"); v := executable.(type) {
	case nil, sl.NoneType:
	case *fileValue:
		if a.executable = []file{v.file}; !slices.Contains(a.files, v.file) {
			a.files = append(a.files, v.file)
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

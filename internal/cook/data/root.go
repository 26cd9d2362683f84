package data

import (
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/bind"
	"github.com/abuild/abuild/internal/schema"
	source "github.com/abuild/abuild/internal/source/json"
)

// named returns the asset type or struct of a name, or the only asset type for none.
func named(file *schema.File, name string) (*schema.Type, error) {
	var structs, assets []string
	var asset *schema.Type
	for _, t := range file.Types {
		if t.Kind != schema.Struct {
			continue
		} else if name == t.Name || name == schema.Snake(t.Name) {
			return t, nil
		}
		if structs = append(structs, t.Name); t.IsAsset() {
			asset, assets = t, append(assets, t.Name)
		}
	}
	switch {
	case len(assets) == 0:
		return nil, &cook.Problem{Text: "its schema has no asset type", Fix: "declare the file's type as `asset Name { … }`"}
	case name != "":
		return nil, &cook.Problem{Text: fmt.Sprintf("its type is %q, which is no asset type or struct of its schema", name), Fix: bind.Suggest(name, "they", structs)}
	case len(assets) > 1:
		return nil, &cook.Problem{Text: "its schema has several asset types", Fix: "set type on its target: " + bind.Suggest("", "they", assets)}
	}
	return asset, nil
}

func isStruct(t *schema.Type) bool { return t.Kind == schema.Struct }

// lists returns the fields of t that are variable arrays of a type that is wanted.
func lists(t *schema.Type, wanted func(*schema.Type) bool) []*schema.Field {
	return slices.DeleteFunc(slices.Clone(t.Fields), func(f *schema.Field) bool { return f.Type.Kind != schema.List || !wanted(f.Type.Elem) })
}

// holders returns each list of row that an asset type has, and those types.
func holders(file *schema.File, row *schema.Type) (assets []*schema.Type, fields []*schema.Field) {
	for _, t := range file.Types {
		if t.IsAsset() && t != row {
			for _, f := range lists(t, func(elem *schema.Type) bool { return elem == row }) {
				assets, fields = append(assets, t), append(fields, f)
			}
		}
	}
	return assets, fields
}

// holder returns the asset type and the field that a table's rows fill, or nil. The
// type that was named may be the asset's or the row's.
func holder(file *schema.File, t *schema.Type) (*schema.Type, *schema.Field) {
	if own := lists(t, isStruct); t.IsAsset() && len(own) == 1 {
		return t, own[0]
	}
	if assets, fields := holders(file, t); len(assets) == 1 {
		return assets[0], fields[0]
	}
	return nil, nil
}

func noHolder(file *schema.File, t *schema.Type) error {
	var names []string
	if own := lists(t, isStruct); t.IsAsset() && len(own) > 1 {
		for _, f := range own {
			names = append(names, f.Name)
		}
		return &cook.Problem{
			Text: fmt.Sprintf("its rows could fill any of %s's lists: %s", t.Name, strings.Join(names, ", ")),
			Fix:  "write an object with those keys, or give the rows an asset type with one list",
		}
	}
	assets, fields := holders(file, t)
	for i, f := range fields {
		names = append(names, assets[i].Name+"."+f.Name)
	}
	if len(names) > 1 {
		return &cook.Problem{Text: fmt.Sprintf("its rows of %s could fill any of %s", t.Name, strings.Join(names, ", ")), Fix: "set type to the asset type that is meant"}
	}
	return &cook.Problem{
		Text: fmt.Sprintf("it has rows of %s, and no asset type of its schema has a list of them", t.Name),
		Fix:  fmt.Sprintf("add `asset %sTable { rows: []%[1]s }` to the schema", t.Name),
	}
}

// fit returns the asset type of a file whose root is this, and the root as an object.
func fit(file *schema.File, t *schema.Type, root *source.Value) (*schema.Type, *source.Value, error) {
	asset, field := holder(file, t)
	if root.Kind == source.List {
		if all := lists(t, func(*schema.Type) bool { return true }); field == nil && t.IsAsset() && len(all) == 1 {
			asset, field = t, all[0]
		} else if field == nil {
			return nil, nil, noHolder(file, t)
		}
		return asset, inField(root, field), nil
	}
	switch {
	case t.IsAsset():
		return t, root, nil
	case field != nil && root.Get(field.Name) != nil:
		return asset, root, nil
	}
	fix := "declare it as `asset " + t.Name + " { … }`"
	if field != nil {
		fix = fmt.Sprintf("put the rows in a list, or under %q; or %s", field.Name, fix)
	}
	return nil, nil, root.Problem(t.Name+" cannot be a file's type, since only an asset type has a version", fix)
}

func inField(list *source.Value, f *schema.Field) *source.Value {
	list.Key, list.KeyPlace = f.Name, list.Place
	return &source.Value{Place: list.Place, Kind: source.Object, Items: []source.Value{*list}}
}

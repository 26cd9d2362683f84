// Package data cooks JSON, TOML and CSV into an asset of a studio's own type.
package data

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/data/internal/table"
	"github.com/abuild/abuild/internal/cook/internal/bind"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
	source "github.com/abuild/abuild/internal/source/json"
	"github.com/abuild/abuild/internal/source/toml"
)

// Cooker has the options "type" and "format". Its inputs are the file and a cooked
// schema, and its outputs are the asset and a manifest of its type and its slots.
var Cooker = &cook.Cooker{Name: "data", Kind: "Data", Prepare: prepare, Estimate: estimate, Cook: cookData}

type options struct {
	Type   string       `json:"type"`
	Format string       `json:"format"`
	Order  cooked.Order `json:"endian"`
}

type manifest struct {
	Type string `json:"type"`
	bind.Slots
}

func prepare(text []byte, platform cook.Platform) ([]byte, error) {
	o := options{Format: "json"}
	if err := cook.DecodeOptions(text, &o); err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"json", "toml", "csv"}, o.Format) {
		return nil, fmt.Errorf(`format is %q, and must be "json", "toml" or "csv"`, o.Format)
	}
	order, err := cooked.ParseOrder(platform.Endian)
	if err != nil {
		return nil, err
	}
	o.Order = order
	return json.Marshal(o)
}

func estimate(job *cook.Job) int64 { return source.Estimate(job.FirstSize()) }

func cookData(job *cook.Job) error {
	var o options
	if err := job.Start(2, 2, &o); err != nil {
		return err
	}
	file, err := bind.ReadSchema(job.Inputs[1])
	if err != nil {
		return err
	}
	text, err := source.ReadText(job)
	if err != nil {
		return err
	}
	t, root, err := parse(text, o, file)
	faults, partial := errors.AsType[table.Faults](err)
	if err != nil && !partial {
		return err
	}
	m := manifest{Type: schema.Snake(t.Name)}
	b := bind.New(&m.Slots, int64(len(text)))
	for _, f := range faults {
		b.Report(f.At, f.Err)
	}
	var value wire.Value
	if root != nil {
		value = b.Value(t, root)
	}
	if b.Failed() {
		return b.Err()
	}
	if err := wire.Write(job.Outputs[0], t, &value, o.Order); err != nil {
		return err
	}
	return cook.WriteJSON(job.Outputs[1], m)
}

// References returns the strings of a file that its schema says name assets. The
// format and the type are as the cooker's options.
func References(text []byte, format, typeName string, file *schema.File) (uses []source.Value, err error) {
	t, root, err := parse(text, options{Type: typeName, Format: format}, file)
	if err != nil {
		return nil, err
	}
	b := bind.New(&bind.Slots{Uses: &uses}, int64(len(text)))
	if b.Value(t, root); b.Failed() {
		return nil, b.Err()
	}
	return uses, nil
}

// parse returns the asset's type, and its value as an object. With table.Faults
// it returns the type too, and any rows that can still be checked.
func parse(text []byte, o options, file *schema.File) (t *schema.Type, root *source.Value, err error) {
	if t, err = named(file, o.Type); err != nil {
		return nil, nil, err
	}
	switch o.Format {
	case "csv":
		return parseTable(text, file, t)
	case "toml":
		root, err = toml.Parse(text)
	default:
		root, err = source.Parse(text)
	}
	if err != nil {
		return nil, nil, err
	}
	return fit(file, t, root)
}

func parseTable(text []byte, file *schema.File, t *schema.Type) (*schema.Type, *source.Value, error) {
	asset, field := holder(file, t)
	if field != nil {
		rows, err := table.Parse(text, field.Type.Elem)
		if rows == nil {
			return nil, nil, err
		}
		return asset, inField(rows, field), err
	} else if !t.IsAsset() || len(lists(t, isStruct)) > 1 {
		return nil, nil, noHolder(file, t)
	}
	rows, err := table.Parse(text, t)
	if err != nil {
		return t, nil, err
	} else if len(rows.Items) != 1 {
		return nil, nil, noHolder(file, t)
	}
	return t, &rows.Items[0], nil
}

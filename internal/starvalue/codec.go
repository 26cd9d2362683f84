package starvalue

import (
	"errors"
	"fmt"
	"math"
	"math/big"

	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/wire"
)

// Codec turns plain data into bytes and back: all values but functions. The zero
// Codec knows the types of this package and of the language, and labels.
type Codec struct {
	// PutOther writes a value of another type, or fails.
	PutOther func(*wire.Writer, sl.Value) error
	// GetOther reads what PutOther wrote.
	GetOther func(*wire.Reader) sl.Value
}

const (
	tagNone byte = iota
	tagBool
	tagInt
	tagBigInt
	tagFloat
	tagString
	tagBytes
	tagList
	tagTuple
	tagDepset
	tagDict
	tagStruct
	tagProvider
	tagLabel
	tagSelect
	tagOther
)

const maxNesting = 200

// Put appends v.
func (c Codec) Put(w *wire.Writer, v sl.Value) error { return c.put(w, v, 0) }

func (c Codec) put(w *wire.Writer, v sl.Value, depth int) error {
	if depth > maxNesting {
		return errors.New("a value holds itself, or is nested too deeply")
	}
	switch v := v.(type) {
	case sl.NoneType:
		w.Byte(tagNone)
	case sl.Bool:
		w.Byte(tagBool)
		w.Bool(bool(v))
	case sl.Int:
		if n, ok := v.Int64(); ok {
			w.Byte(tagInt)
			w.Int64(n)
		} else {
			w.Byte(tagBigInt)
			w.Text(v.String())
		}
	case sl.Float:
		w.Byte(tagFloat)
		w.Int64(int64(math.Float64bits(float64(v))))
	case sl.String:
		w.Byte(tagString)
		w.Text(string(v))
	case sl.Bytes:
		w.Byte(tagBytes)
		w.Text(string(v))
	case label.Label:
		w.Byte(tagLabel)
		w.Text(v.Package)
		w.Text(v.Name)
	case *Provider:
		w.Byte(tagProvider)
		w.Text(v.id)
		w.Text(v.name)
	case *sl.List:
		items, _ := Items(v)
		return c.putAll(w, tagList, items, depth)
	case sl.Tuple:
		return c.putAll(w, tagTuple, v, depth)
	case *Depset:
		return c.putAll(w, tagDepset, v.items, depth)
	case *Select:
		return c.putAll(w, tagSelect, v.parts, depth)
	case *sl.Dict:
		var flat []sl.Value
		for key, value := range v.Entries() {
			flat = append(flat, key, value)
		}
		return c.putAll(w, tagDict, flat, depth)
	case *starlarkstruct.Struct:
		flat := []sl.Value{v.Constructor()}
		for _, name := range v.AttrNames() {
			value, _ := v.Attr(name)
			flat = append(flat, sl.String(name), value)
		}
		return c.putAll(w, tagStruct, flat, depth)
	default:
		if c.PutOther == nil {
			return fmt.Errorf("a %s is not plain data", v.Type())
		}
		w.Byte(tagOther)
		return c.PutOther(w, v)
	}
	return nil
}

func (c Codec) putAll(w *wire.Writer, tag byte, items []sl.Value, depth int) error {
	w.Byte(tag)
	w.Int(len(items))
	for _, item := range items {
		if err := c.put(w, item, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// Get reads a new copy of what Put wrote.
func (c Codec) Get(r *wire.Reader) sl.Value {
	switch r.Byte() {
	case tagBool:
		return sl.Bool(r.Bool())
	case tagInt:
		return sl.MakeInt64(r.Int64())
	case tagBigInt:
		n, _ := new(big.Int).SetString(r.Text(), 10)
		return sl.MakeBigInt(n)
	case tagFloat:
		return sl.Float(math.Float64frombits(uint64(r.Int64())))
	case tagString:
		return sl.String(r.Text())
	case tagBytes:
		return sl.Bytes(r.Text())
	case tagLabel:
		return label.Label{Package: r.Text(), Name: r.Text()}
	case tagProvider:
		return &Provider{id: r.Text(), name: r.Text()}
	case tagList:
		return sl.NewList(c.getAll(r))
	case tagTuple:
		return sl.Tuple(c.getAll(r))
	case tagDepset:
		return &Depset{c.getAll(r)}
	case tagSelect:
		return &Select{c.getAll(r)}
	case tagDict:
		flat := c.getAll(r)
		d := sl.NewDict(len(flat) / 2)
		for i := 0; i < len(flat); i += 2 {
			_ = d.SetKey(flat[i], flat[i+1]) // It was a key before.
		}
		return d
	case tagStruct:
		flat := c.getAll(r)
		var fields []sl.Tuple
		for i := 1; i < len(flat); i += 2 {
			fields = append(fields, flat[i:i+2])
		}
		return starlarkstruct.FromKeywords(flat[0], fields)
	case tagOther:
		return c.GetOther(r)
	}
	return sl.None
}

func (c Codec) getAll(r *wire.Reader) []sl.Value {
	return wire.Get(r, func(v *sl.Value, r *wire.Reader) { *v = c.Get(r) })
}

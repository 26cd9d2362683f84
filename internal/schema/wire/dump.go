package wire

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/schema"
)

// Dump validates an asset of type t and writes all of its values as JSON, which
// is the same for either byte order.
func Dump(w io.Writer, data []byte, t *schema.Type) error { return DumpWith(w, data, t, Hooks{}) }

// Hooks tell DumpWith what an asset's pak knows. Either may be nil.
type Hooks struct {
	// Ref returns the JSON to write in place of a slot's number.
	Ref func(t *schema.Type, slot uint32) string
	// Embedded returns the type of a prefab's component, whose schema is in that slot.
	// If it returns nil, the component is written as bytes.
	Embedded func(data []byte, schemaSlot uint32) (*schema.Type, error)
}

// DumpWith is Dump with hooks.
func DumpWith(w io.Writer, data []byte, t *schema.Type, hooks Hooks) error {
	m, err := validated(data, t)
	if err != nil {
		return err
	}
	d := dumper{m, bufio.NewWriter(w), hooks, &err}
	d.value(t, rootPlace, "\n")
	d.print("\n")
	return cmp.Or(err, d.out.Flush())
}

type dumper struct {
	*image
	out *bufio.Writer // keeps its first error for Flush
	Hooks
	err *error // the first of an embedded asset
}

func (d dumper) print(texts ...string) {
	for _, s := range texts {
		_, _ = d.out.WriteString(s)
	}
}

// value starts each further line with newline, which holds the indentation.
func (d dumper) value(t *schema.Type, at place, newline string) {
	switch t.Kind {
	case schema.Struct:
		if !d.component(t, at, newline) {
			d.fields(t.Fields, at, newline)
		}
	case schema.Union:
		if tag := d.uint(at, 4); tag == 0 {
			d.print("null")
		} else {
			d.fields(t.Fields[tag-1:tag], at, newline)
		}
	case schema.Array:
		d.items(t.Elem, at, t.Len, newline)
	default:
		if t.IsPointer() {
			d.pointer(t, at, newline)
		} else {
			d.scalar(t, d.uint(at, t.Size))
		}
	}
}

// component writes a prefab's component as an object whose one key is its type, and
// reports whether t is one and could be.
func (d dumper) component(t *schema.Type, at place, newline string) bool {
	if d.Embedded == nil || t.Name != "PrefabComponent" || len(t.Fields) != 3 || t.Fields[1].Type.Kind != schema.Ref || t.Fields[2].Type.Kind != schema.Bulk {
		return false
	}
	to, count := d.follow(t.Fields[2].Type, at.plus(t.Fields[2].Offset))
	data := d.data[to.offset:][:count]
	inner, err := d.Embedded(data, uint32(d.uint(at.plus(t.Fields[1].Offset), 4)))
	if inner != nil && err == nil {
		d.image, err = validated(data, inner)
	}
	if err != nil {
		*d.err = cmp.Or(*d.err, fmt.Errorf("cannot read a component: %w", err))
	}
	if inner == nil || err != nil {
		return false
	}
	d.Embedded = nil
	d.fields([]*schema.Field{{Name: inner.Name, Type: inner}}, rootPlace, newline)
	return true
}

func (d dumper) fields(fields []*schema.Field, at place, newline string) {
	before, inner := "{", newline+"  "
	for _, f := range fields {
		d.print(before, inner, `"`, f.Name, `": `)
		d.value(f.Type, at.plus(f.Offset), inner)
		before = ","
	}
	d.print(newline, "}")
}

func (d dumper) items(t *schema.Type, at place, count int, newline string) {
	inner := newline + "  "
	before, between := inner, ","+inner
	if t.Kind < schema.Struct || count == 0 {
		before, between, newline = "", ", ", ""
	}
	d.print("[")
	for i := range count {
		d.print(before)
		d.value(t, at.plus(i*t.Size), inner)
		before = between
	}
	d.print(newline, "]")
}

func (d dumper) pointer(t *schema.Type, at place, newline string) {
	switch to, count := d.follow(t, at); {
	case t.Kind == schema.String:
		var text strings.Builder
		e := json.NewEncoder(&text)
		e.SetEscapeHTML(false) // Games mark their text up with <b> and the like.
		_ = e.Encode(string(d.data[to.offset:][:count]))
		d.print(strings.TrimSuffix(text.String(), "\n"))
	case t.Kind == schema.Bulk && t.Elem.Name == "u8":
		d.print(`"`)
		e := base64.NewEncoder(base64.StdEncoding, d.out)
		_, _ = e.Write(d.data[to.offset:][:count])
		_ = e.Close()
		d.print(`"`)
	case t.Kind == schema.Bulk || t.Kind == schema.List:
		d.items(t.Elem, to, int(count), newline)
	case count == 0:
		d.print("null")
	default:
		d.value(t.Elem, to, newline)
	}
}

func (d dumper) scalar(t *schema.Type, bits uint64) {
	switch {
	case t.Kind == schema.Bool:
		d.print(strconv.FormatBool(bits != 0))
	case t.Kind == schema.Enum:
		d.print(`"`, t.NameOf(bits), `"`)
	case t.Kind == schema.Flags:
		var names []string
		for _, v := range t.Values {
			if bits&v.Number != 0 {
				names = append(names, `"`+v.Name+`"`)
			}
		}
		d.print("[", strings.Join(names, ", "), "]")
	case t.Kind == schema.Ref && bits == schema.NoRef:
		d.print("null")
	case t.Kind == schema.Ref && d.Ref != nil:
		d.print(d.Ref(t, uint32(bits)))
	default:
		_, _ = d.out.Write(appendNumber(d.out.AvailableBuffer(), t, bits))
	}
}

// appendNumber quotes the floats that JSON has no number for.
func appendNumber(b []byte, t *schema.Type, bits uint64) []byte {
	switch n := number(t, bits); {
	case t.Kind == schema.Int:
		return strconv.AppendInt(b, n.Int, 10)
	case t.Kind != schema.Float:
		return strconv.AppendUint(b, n.Uint, 10)
	case math.IsNaN(n.Float) || math.IsInf(n.Float, 0):
		return strconv.AppendQuote(b, strconv.FormatFloat(n.Float, 'g', -1, 64))
	default:
		return strconv.AppendFloat(b, n.Float, 'g', -1, 8*t.Size)
	}
}

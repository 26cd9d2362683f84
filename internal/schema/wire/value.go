package wire

import (
	"errors"
	"fmt"
	"io"
	"math"
	"unsafe"

	"github.com/abuild/abuild/internal/schema"
)

// Value is a value of a schema type that has no Go type, such as a studio's. What
// its fields mean depends on that type:
//
//	number, bool, enum, flags, ref   Bits: as stored, a signed number extended to 64
//	string                           Text
//	bulk                             Text: the items' bytes, little-endian
//	struct, fixed array, list        Items: one for each field or element
//	optional                         Items: none or one
//	box                              Items: one
//	union                            Bits: the tag; Items: the member, unless the tag is 0
//
// Values may share their Items.
type Value struct {
	Bits  uint64
	Text  string
	Items []Value
}

// FloatBits returns the Bits of a number of the float type t.
func FloatBits(t *schema.Type, x float64) uint64 {
	// CPUs disagree on the NaN that a conversion gives.
	switch {
	case t.Size == 4 && math.IsNaN(x):
		return 0x7fc00000
	case t.Size == 4:
		return uint64(math.Float32bits(float32(x)))
	case math.IsNaN(x):
		return 0x7ff8000000000000
	}
	return math.Float64bits(x)
}

// Default returns the value of a literal of type t. Without one, that is zero, empty
// or none, and for a struct its fields' defaults: which t may not allow, as when it
// is an enum with no 0.
func Default(t *schema.Type, l *schema.Literal) Value {
	switch {
	case t.Kind == schema.Box:
		return Value{Items: []Value{Default(t.Elem, l)}}
	case t.Kind == schema.Struct:
		items := make([]Value, len(t.Fields))
		for i, f := range t.Fields {
			items[i] = Default(f.Type, t.Member(l, i))
		}
		return Value{Items: items}
	case t.Kind == schema.Array:
		items := make([]Value, t.Len)
		for i := range items {
			switch {
			case l != nil:
				items[i] = Default(t.Elem, l.Items[i])
			case i == 0:
				items[i] = Default(t.Elem, nil)
			default:
				items[i] = items[0]
			}
		}
		return Value{Items: items}
	case t.Kind == schema.Ref:
		return Value{Bits: schema.NoRef}
	case l == nil:
		return Value{}
	case t.Kind == schema.List || t.Kind == schema.Optional:
		var items []Value
		for _, item := range l.Items {
			items = append(items, Default(t.Elem, item))
		}
		return Value{Items: items}
	case t.Kind == schema.Union && l.Uint != 0:
		return Value{Bits: l.Uint, Items: []Value{Default(t.Fields[l.Uint-1].Type, l.Items[0])}}
	case t.Kind == schema.String:
		return Value{Text: l.Text}
	case t.Kind == schema.Int:
		return Value{Bits: uint64(l.Int)}
	case t.Kind == schema.Float:
		return Value{Bits: FloatBits(t, l.Float)}
	}
	return Value{Bits: l.Uint}
}

// Check returns an error unless t, which is no struct, union, array or pointer,
// allows these Bits.
func Check(t *schema.Type, bits uint64) error { return checkScalar(t, bits) }

// Write writes a value as an asset of type t, with the bytes that Begin gives for
// the same Go value. Nothing is written if the value is invalid or too large.
func Write(out io.WriterAt, t *schema.Type, root *Value, order Order) error {
	e := &encoder{order: order}
	e.small[schema.Static] = make([]byte, t.Size)
	if err := e.tree(t, root, place{}, 0); err != nil {
		return fmt.Errorf("cannot write this %s: %w", schema.Snake(t.Name), err)
	}
	w, err := e.begin(out, t)
	if err != nil {
		return err
	}
	return w.Close()
}

var errShape = errors.New("has the wrong number of items")

func (e *encoder) tree(t *schema.Type, v *Value, at place, depth int) error {
	switch {
	case t.Kind == schema.Struct:
		if len(v.Items) != len(t.Fields) {
			return errShape
		}
		for i, f := range t.Fields {
			if err := e.tree(f.Type, &v.Items[i], at.plus(f.Offset), depth); err != nil {
				return inside("."+f.Name, err)
			}
		}
		return nil
	case t.Kind == schema.Union:
		if v.Bits == 0 {
			return nil
		} else if v.Bits > uint64(len(t.Fields)) || len(v.Items) != 1 {
			return errShape
		}
		f := t.Fields[v.Bits-1]
		e.put(at, 4, v.Bits)
		return inside("."+f.Name, e.tree(f.Type, &v.Items[0], at.plus(f.Offset), depth))
	case t.Kind == schema.Array:
		if len(v.Items) != t.Len {
			return errShape
		}
		return e.treeItems(t, v.Items, at, depth)
	case t.IsPointer():
		return e.treePointer(t, v, at, depth)
	}
	e.put(at, t.Size, v.Bits)
	return checkScalar(t, v.Bits)
}

func (e *encoder) treeItems(t *schema.Type, items []Value, at place, depth int) error {
	for i := range items {
		if t.Reversed {
			i = len(items) - 1 - i
		}
		if err := e.tree(t.Elem, &items[i], at.plus(i*t.Elem.Size), depth); err != nil {
			return inside(fmt.Sprintf("[%d]", i), err)
		}
	}
	return nil
}

func (e *encoder) treePointer(t *schema.Type, v *Value, at place, depth int) error {
	count := int64(len(v.Items))
	if t.Kind == schema.String || t.Kind == schema.Bulk {
		count = int64(len(v.Text) / t.Elem.Size)
	}
	section := max(at.section, t.Section)
	switch {
	case t.Kind == schema.Box && count != 1, t.Kind == schema.Optional && count > 1, len(v.Text)%t.Elem.Size != 0:
		return errShape
	case count == 0:
		return nil
	case depth == schema.MaxDepth:
		return errTooDeep
	case t.Kind == schema.String && !schema.IsText(v.Text):
		return fmt.Errorf("%q is not UTF-8 text without NULs", v.Text)
	case t.Kind == schema.Bulk:
		held := unsafe.Slice(unsafe.StringData(v.Text), len(v.Text))
		if Little.swapped(t.Elem) {
			held = []byte(v.Text)
			swap(t.Elem, held)
		}
		e.bulk[section] = append(e.bulk[section], &piece{t: t, pointer: at, count: count, held: held, stream: new(stream)})
		return nil
	}
	to, err := e.allocate(section, targetSize(t, count), t.Elem.Align)
	if err != nil {
		return err
	}
	e.point(t, at, to.offset, count)
	switch t.Kind {
	case schema.String:
		copy(e.small[section][to.offset:], v.Text)
		return nil
	case schema.List:
		return e.treeItems(t, v.Items, to, depth+1)
	}
	return e.tree(t.Elem, &v.Items[0], to, depth+1)
}

// Read validates an asset of type t, in either byte order, and returns its value.
func Read(data []byte, t *schema.Type) (*Value, error) {
	m, err := validated(data, t)
	if err != nil {
		return nil, err
	}
	root := m.read(t, rootPlace)
	return &root, nil
}

func (m *image) read(t *schema.Type, at place) (v Value) {
	count := int64(t.Len)
	switch {
	case t.Kind == schema.Struct:
		v.Items = make([]Value, len(t.Fields))
		for i, f := range t.Fields {
			v.Items[i] = m.read(f.Type, at.plus(f.Offset))
		}
		return v
	case t.Kind == schema.Union:
		if v.Bits = m.uint(at, 4); v.Bits != 0 {
			f := t.Fields[v.Bits-1]
			v.Items = []Value{m.read(f.Type, at.plus(f.Offset))}
		}
		return v
	case t.Kind == schema.Int:
		return Value{Bits: uint64(number(t, m.uint(at, t.Size)).Int)}
	case t.Kind < schema.Struct:
		return Value{Bits: m.uint(at, t.Size)}
	case t.IsPointer():
		if at, count = m.follow(t, at); count == 0 {
			return v
		}
	}
	if t.Kind == schema.String || t.Kind == schema.Bulk {
		text := m.data[at.offset:][:count*int64(t.Elem.Size)]
		if m.order == Big && wordSize(t.Elem) != 1 {
			text = append([]byte(nil), text...)
			swap(t.Elem, text)
		}
		return Value{Text: string(text)}
	}
	v.Items = make([]Value, count)
	for i := range v.Items {
		v.Items[i] = m.read(t.Elem, at.plus(i*t.Elem.Size))
	}
	return v
}

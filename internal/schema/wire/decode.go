package wire

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/abuild/abuild/internal/schema"
)

// Decode validates an asset of type t, in either byte order, and reads it into
// the zero value that root points at. Bulk items share data's memory where
// their order and alignment allow.
func Decode(data []byte, t *schema.Type, root any) error {
	m, err := validated(data, t)
	if err == nil {
		m.decode(t, reflect.ValueOf(root).Elem(), rootPlace)
	}
	return err
}

// made points the nil pointer v at a new value, and returns that value.
func made(v reflect.Value) reflect.Value {
	v.Set(reflect.New(v.Type().Elem()))
	return v.Elem()
}

func (m *image) decode(t *schema.Type, v reflect.Value, at place) {
	switch t.Kind {
	case schema.Bool:
		v.SetBool(m.uint(at, 1) != 0)
	case schema.Int:
		v.SetInt(number(t, m.uint(at, t.Size)).Int)
	case schema.Float:
		if t.Size == 4 {
			*(*uint32)(v.Addr().UnsafePointer()) = uint32(m.uint(at, 4))
		} else {
			v.SetFloat(math.Float64frombits(m.uint(at, 8)))
		}
	case schema.Uint, schema.Enum, schema.Flags, schema.Ref:
		v.SetUint(m.uint(at, t.Size))
	case schema.Struct:
		for i, f := range t.Fields {
			m.decode(f.Type, v.Field(i), at.plus(f.Offset))
		}
	case schema.Union:
		if i := int(m.uint(at, 4)) - 1; i >= 0 {
			m.decode(t.Fields[i].Type, made(v.Field(i)), at.plus(t.Fields[i].Offset))
		}
	case schema.Array:
		m.decodeItems(t.Elem, v.Slice(0, t.Len), at)
	default:
		if to, count := m.follow(t, at); count > 0 {
			m.decodeTarget(t, v, to, int(count))
		}
	}
}

func (m *image) decodeTarget(t *schema.Type, v reflect.Value, at place, count int) {
	switch t.Kind {
	case schema.String:
		v.SetString(string(m.data[at.offset:][:count]))
		return
	case schema.Optional:
		m.decode(t.Elem, made(v), at)
		return
	case schema.Box:
		m.decode(t.Elem, v, at)
		return
	case schema.Bulk:
		v = v.Field(0)
		first := unsafe.Pointer(&m.data[at.offset])
		if !m.order.swapped(t.Elem) && uintptr(first)%uintptr(t.Elem.Align) == 0 {
			v.Set(reflect.SliceAt(v.Type().Elem(), first, count))
			return
		}
	}
	v.Set(reflect.MakeSlice(v.Type(), count, count))
	m.decodeItems(t.Elem, v, at)
}

func (m *image) decodeItems(t *schema.Type, slice reflect.Value, at place) {
	if t.Plain {
		m.order.copyPlain(t, bytesOf(slice), m.data[at.offset:])
		return
	}
	for i := range slice.Len() {
		m.decode(t, slice.Index(i), at.plus(i*t.Size))
	}
}

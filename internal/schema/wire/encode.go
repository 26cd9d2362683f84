package wire

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/abuild/abuild/internal/schema"
)

// encoder lays out all but bulk data in memory. Each section holds that data
// first, so that its bulk data's pages need not be touched to walk it. Places
// here count from their section's start.
type encoder struct {
	order Order
	small [schema.Sections][]byte
	bulk  [schema.Sections][]*piece
}

func (e *encoder) put(at place, size int, n uint64) {
	e.order.put(e.small[at.section][at.offset:], size, n)
}

// allocate adds zeros to a section.
func (e *encoder) allocate(s schema.Section, size int64, align int) (place, error) {
	used := int64(len(e.small[s]))
	at := place{s, schema.AlignUp(used, int64(align))}
	if at.offset+size > maxAssetSize {
		return at, ErrTooLarge
	}
	e.small[s] = append(e.small[s], make([]byte, at.offset+size-used)...)
	return at, nil
}

// point fills in a pointer of type t.
func (e *encoder) point(t *schema.Type, at place, target, count int64) {
	if t.Section == schema.Static {
		target -= at.offset
	}
	e.put(at, 4, uint64(target))
	e.put(at.plus(4), 4, uint64(count))
}

func (e *encoder) value(t *schema.Type, v reflect.Value, at place, depth int) error {
	switch {
	case t.Kind == schema.Struct:
		for i, f := range t.Fields {
			if err := e.value(f.Type, v.Field(i), at.plus(f.Offset), depth); err != nil {
				return inside("."+f.Name, err)
			}
		}
		return nil
	case t.Kind == schema.Union:
		return e.union(t, v, at, depth)
	case t.Kind == schema.Array:
		return e.items(t, v.Slice(0, t.Len), at, depth)
	case t.IsPointer():
		return e.pointer(t, v, at, depth)
	}
	bits := bitsOf(t, v)
	e.put(at, t.Size, bits)
	return checkScalar(t, bits)
}

func bitsOf(t *schema.Type, v reflect.Value) uint64 {
	switch {
	case t.Kind == schema.Bool && v.Bool():
		return 1
	case t.Kind == schema.Bool:
		return 0
	case t.Kind == schema.Int:
		return uint64(v.Int())
	case t.Kind == schema.Float && t.Size == 4:
		// Going through float64 would change a NaN's bits on some CPUs.
		return uint64(*(*uint32)(v.Addr().UnsafePointer()))
	case t.Kind == schema.Float:
		return math.Float64bits(v.Float())
	}
	return v.Uint()
}

func (e *encoder) union(t *schema.Type, v reflect.Value, at place, depth int) error {
	var chosen *schema.Field
	for i, f := range t.Fields {
		if v.Field(i).IsNil() {
			continue
		} else if chosen != nil {
			return fmt.Errorf("has both %s and %s", chosen.Name, f.Name)
		}
		chosen = f
		e.put(at, 4, uint64(i+1))
		if err := e.value(f.Type, v.Field(i).Elem(), at.plus(f.Offset), depth); err != nil {
			return inside("."+f.Name, err)
		}
	}
	return nil
}

// items writes the elements of the array t from a slice.
func (e *encoder) items(t *schema.Type, slice reflect.Value, at place, depth int) error {
	if t.Elem.Plain {
		e.order.copyPlain(t.Elem, e.small[at.section][at.offset:], bytesOf(slice))
		return nil
	}
	for i := range slice.Len() {
		if t.Reversed {
			i = slice.Len() - 1 - i
		}
		if err := e.value(t.Elem, slice.Index(i), at.plus(i*t.Elem.Size), depth); err != nil {
			return inside(fmt.Sprintf("[%d]", i), err)
		}
	}
	return nil
}

func (e *encoder) pointer(t *schema.Type, v reflect.Value, at place, depth int) error {
	count := int64(1)
	switch t.Kind {
	case schema.Bulk:
		count = v.Addr().Interface().(interface{ Len() int64 }).Len()
	case schema.List, schema.String:
		count = int64(v.Len())
	case schema.Optional:
		if v = v.Elem(); !v.IsValid() {
			count = 0
		}
	}
	switch {
	case count == 0:
		return nil
	case count < 0 || count > maxAssetSize:
		return ErrTooLarge
	case depth == schema.MaxDepth:
		return errTooDeep
	case t.Kind == schema.String && !schema.IsText(v.String()):
		return fmt.Errorf("%q is not UTF-8 text without NULs", v.String())
	}
	section := max(at.section, t.Section)
	if t.Kind == schema.Bulk {
		p := &piece{t: t, pointer: at, count: count, held: bytesOf(v.Field(0))}
		p.stream = v.Addr().Interface().(interface{ streamed() *stream }).streamed()
		if p.stream.reserved != 0 && len(p.held) != 0 {
			return errors.New("is reserved, and has items too")
		}
		e.bulk[section] = append(e.bulk[section], p)
		return nil
	}
	to, err := e.allocate(section, targetSize(t, count), t.Elem.Align)
	if err != nil {
		return err
	}
	e.point(t, at, to.offset, count)
	switch t.Kind {
	case schema.String:
		copy(e.small[section][to.offset:], v.String())
		return nil
	case schema.List:
		return e.items(t, v, to, depth+1)
	}
	return e.value(t.Elem, v, to, depth+1)
}

package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/abuild/abuild/internal/schema"
)

// Bulk is an array that goes to the output without a copy being held: from
// Items, or from calls of WriteAt if Reserve made it.
type Bulk[T any] struct {
	// Items are in this machine's byte order. Those of a decoded asset may share
	// its bytes.
	Items []T
	stream
}

// stream is the part of a Bulk that does not depend on its items' type.
type stream struct {
	reserved int64
	to       *piece // set by Begin
}

func (s *stream) streamed() *stream { return s }

// Reserve returns bulk data of count items, to be given through WriteAt.
func Reserve[T any](count int64) Bulk[T] { return Bulk[T]{stream: stream{reserved: count}} }

// Len returns the number of items, reserved or held.
func (b *Bulk[T]) Len() int64 { return b.reserved + int64(len(b.Items)) }

// WriteAt writes reserved items from index on, between Begin and Close. Calls
// may be concurrent and in any order, and must cover each item exactly once.
func (b *Bulk[T]) WriteAt(items []T, index int64) (int, error) {
	switch {
	case index < 0 || int64(len(items)) > b.reserved-index:
		return 0, fmt.Errorf("%d items at %d are outside the %d reserved", len(items), index, b.reserved)
	case len(items) == 0:
		return 0, nil
	case b.to == nil:
		return 0, errors.New("bulk data was written before Begin")
	}
	if err := b.to.write(bytesOf(reflect.ValueOf(items)), index); err != nil {
		return 0, err
	}
	return len(items), nil
}

// bytesOf returns the memory of a slice of a plain type, which Go lays out as
// the schema does because there is no padding to differ.
func bytesOf(slice reflect.Value) []byte {
	return unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(slice.Type().Elem().Size()))
}

// wordSize is the size of each number in a plain type, or 0 if they differ.
func wordSize(t *schema.Type) int {
	switch t.Kind {
	case schema.Array:
		return wordSize(t.Elem)
	case schema.Struct:
		size := wordSize(t.Fields[0].Type)
		for _, f := range t.Fields[1:] {
			if wordSize(f.Type) != size {
				return 0
			}
		}
		return size
	}
	return t.Size
}

// swapped reports whether values of a plain type differ in o from how this
// machine holds them.
func (o Order) swapped(t *schema.Type) bool { return o != native && wordSize(t) != 1 }

// swap turns whole values of a plain type to the other byte order.
func swap(t *schema.Type, b []byte) {
	switch size := wordSize(t); {
	case size == 1:
	case size == 2:
		for ; len(b) >= 2; b = b[2:] {
			b[0], b[1] = b[1], b[0]
		}
	case size == 4:
		for ; len(b) >= 4; b = b[4:] {
			binary.BigEndian.PutUint32(b, binary.LittleEndian.Uint32(b))
		}
	case size == 8:
		for ; len(b) >= 8; b = b[8:] {
			binary.BigEndian.PutUint64(b, binary.LittleEndian.Uint64(b))
		}
	case t.Kind == schema.Array:
		swap(t.Elem, b)
	default:
		for ; len(b) > 0; b = b[t.Size:] {
			for _, f := range t.Fields {
				swap(f.Type, b[f.Offset:][:f.Type.Size])
			}
		}
	}
}

// copyPlain copies values of a plain type between an asset and Go's memory.
func (o Order) copyPlain(t *schema.Type, to, from []byte) {
	if n := copy(to, from); o.swapped(t) {
		swap(t, to[:n])
	}
}

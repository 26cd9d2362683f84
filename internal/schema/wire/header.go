// Package wire writes, checks, reads and dumps assets by walking their schema
// types, so that no type has code of its own that could drift.
//
// A Go value mirrors its schema type field for field, as package gen declares
// it. Begin writes one, Decode reads one, and Validate and Dump need none.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/abuild/abuild/internal/schema"
)

// An asset starts with:
//
//	 0  u32 magic
//	 4  u32 version
//	 8  u16 flags
//	10  u16 zero
//	12  u32 size of the payload, which is all that follows this header
//	16  u64 hash of the payload
//	24  for each section, u32 offset from the asset's start and u32 size
//	48  the static section, which starts with the root struct
const (
	headerSize    = 24
	staticStart   = headerSize + 8*schema.Sections
	flagBigEndian = 1
	maxAssetSize  = 1<<32 - 1
)

// ErrTooLarge is the error for an asset that its header could not describe.
var ErrTooLarge = errors.New("a cooked asset must be under 4 GiB")

// Order is a byte order.
type Order bool

// The byte orders.
const (
	Little Order = false
	Big    Order = true
)

// MarshalText gives a platform's word for the order.
func (o Order) MarshalText() ([]byte, error) {
	if o == Big {
		return []byte("big"), nil
	}
	return []byte("little"), nil
}

// UnmarshalText undoes MarshalText.
func (o *Order) UnmarshalText(text []byte) error {
	if *o = string(text) == "big"; *o == Little && string(text) != "little" {
		return fmt.Errorf(`a byte order is "little" or "big", not %q`, text)
	}
	return nil
}

var native = Order(binary.NativeEndian.Uint16([]byte{0, 1}) == 1)

func (o Order) get(b []byte, size int) (n uint64) {
	for i := range size {
		if o == Little {
			i = size - 1 - i
		}
		n = n<<8 | uint64(b[i])
	}
	return n
}

func (o Order) put(b []byte, size int, n uint64) {
	for i := range size {
		if o == Big {
			i = size - 1 - i
		}
		b[i], n = byte(n), n>>8
	}
}

// OrderOf returns the byte order of an asset with a whole header. It reads the flags
// where a big-endian asset keeps their low byte.
func OrderOf(data []byte) Order { return data[9] == flagBigEndian }

// Magic returns the magic in an asset's header.
func Magic(data []byte) (uint32, error) {
	if len(data) < staticStart {
		return 0, fmt.Errorf("not a cooked asset: %d bytes are too few for a header", len(data))
	}
	return uint32(OrderOf(data).get(data, 4)), nil
}

// MagicText returns a magic as its schema spells it.
func MagicText(magic uint32) string { return string(binary.LittleEndian.AppendUint32(nil, magic)) }

// image is an asset whose header has been checked.
type image struct {
	data       []byte
	order      Order
	start, end [schema.Sections]int64
}

// place is where a value lies: in which section, and how far into the asset.
type place struct {
	section schema.Section
	offset  int64
}

func (p place) plus(n int) place { return place{p.section, p.offset + int64(n)} }

var rootPlace = place{schema.Static, staticStart}

func (m *image) uint(at place, size int) uint64 { return m.order.get(m.data[at.offset:], size) }

// follow returns where the pointer of type t leads, and its count.
func (m *image) follow(t *schema.Type, at place) (place, int64) {
	offset, count := int64(m.uint(at, 4)), int64(m.uint(at.plus(4), 4))
	if t.Section != schema.Static {
		return place{t.Section, m.start[t.Section] + offset}, count
	}
	return place{at.section, at.offset + offset}, count
}

func open(data []byte, t *schema.Type) (*image, error) {
	magic, err := Magic(data)
	if err != nil {
		return nil, err
	}
	name := schema.Snake(t.Name)
	m := &image{data: data, order: OrderOf(data)}
	field := func(offset, size int) int64 { return int64(m.order.get(data[offset:], size)) }
	flags := int64(0)
	if m.order == Big {
		flags = flagBigEndian
	}
	switch version, size := field(4, 4), headerSize+field(12, 4); {
	case magic != t.Magic:
		return nil, fmt.Errorf("not a cooked %s: its magic is %q, not %q", name, MagicText(magic), MagicText(t.Magic))
	case version > int64(t.Version):
		return nil, fmt.Errorf("this %s is version %d, newer than version %d that this abuild reads: update abuild", name, version, t.Version)
	case version < int64(t.Version):
		return nil, fmt.Errorf("this %s is version %d, older than version %d that this abuild reads: cook it again", name, version, t.Version)
	case field(8, 2) != flags || field(10, 2) != 0:
		return nil, fmt.Errorf("this %s has flags that this abuild does not know", name)
	case size != int64(len(data)) || size > maxAssetSize:
		return nil, fmt.Errorf("damaged %s: its header gives %d bytes, and it has %d", name, size, len(data))
	}
	end := int64(staticStart)
	for s := range schema.Section(schema.Sections) {
		m.start[s] = field(headerSize+8*int(s), 4)
		m.end[s] = m.start[s] + field(headerSize+8*int(s)+4, 4)
		if m.start[s] != schema.AlignUp(end, schema.BulkAlign) || m.end[s] > int64(len(data)) {
			return nil, fmt.Errorf("damaged %s: its %s section is out of place", name, s)
		}
		end = m.end[s]
	}
	if m.end[schema.Static] < staticStart+int64(t.Size) {
		return nil, fmt.Errorf("damaged %s: its static section is too small", name)
	}
	return m, nil
}

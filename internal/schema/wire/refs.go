package wire

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/abuild/abuild/internal/schema"
)

// MapRefs validates an asset of type t, and replaces the slot in each of its
// references, in the order of its fields. It changes data, and its content hash, in place.
func MapRefs(data []byte, t *schema.Type, to func(slot uint32) uint32) error {
	m, err := validated(data, t)
	if err != nil {
		return err
	}
	m.mapRefs(t, rootPlace, 1, to)
	var hashes []byte
	for rest := data[headerSize:]; len(rest) > 0; rest = rest[min(len(rest), blockSize):] {
		hashes = binary.LittleEndian.AppendUint64(hashes, xxh3.Hash(rest[:min(len(rest), blockSize)]))
	}
	m.order.put(data[16:], 8, xxh3.Hash(hashes))
	return nil
}

func (m *image) mapRefs(t *schema.Type, at place, count int64, to func(uint32) uint32) {
	for ; count > 0 && t.Kind >= schema.Ref; count, at = count-1, at.plus(t.Size) {
		switch t.Kind {
		case schema.Ref:
			if slot := m.uint(at, 4); slot != schema.NoRef {
				m.order.put(m.data[at.offset:], 4, uint64(to(uint32(slot))))
			}
		case schema.Struct:
			for _, f := range t.Fields {
				m.mapRefs(f.Type, at.plus(f.Offset), 1, to)
			}
		case schema.Union:
			if tag := m.uint(at, 4); tag != 0 {
				m.mapRefs(t.Fields[tag-1].Type, at.plus(t.Fields[tag-1].Offset), 1, to)
			}
		case schema.Array:
			m.mapRefs(t.Elem, at, int64(t.Len), to)
		default:
			target, count := m.follow(t, at)
			m.mapRefs(t.Elem, target, count, to)
		}
	}
}

package pak

import "hash/maphash"

// table finds an item's number by its key. It keeps no keys, and asks for them
// when hashes agree: for a million items, that takes a fraction of the memory
// and the cache misses of a map.
type table[K comparable] struct {
	key   func(item int) K
	seed  maphash.Seed
	slots []tableSlot
}

type tableSlot struct {
	tag  uint32
	item uint32 // plus 1, so that 0 is an empty slot
}

// newTable returns a table for items numbered below count.
func newTable[K comparable](count int, key func(item int) K) *table[K] {
	return &table[K]{key, maphash.MakeSeed(), make([]tableSlot, 1<<slotBits(count))}
}

// slot returns the one that has key, or else the empty one where it belongs.
func (t *table[K]) slot(key K) *tableSlot {
	hash := maphash.Comparable(t.seed, key)
	tag, mask := uint32(hash>>32), uint64(len(t.slots)-1)
	for ; ; hash++ {
		s := &t.slots[hash&mask]
		if s.item == 0 {
			s.tag = tag
			return s
		}
		if s.tag == tag && t.key(int(s.item-1)) == key {
			return s
		}
	}
}

// find returns the item with key, or -1.
func (t *table[K]) find(key K) int { return int(t.slot(key).item) - 1 }

// add returns the first item that was added with this one's key.
func (t *table[K]) add(item int) int {
	s := t.slot(t.key(item))
	if s.item == 0 {
		s.item = uint32(item + 1)
	}
	return int(s.item - 1)
}

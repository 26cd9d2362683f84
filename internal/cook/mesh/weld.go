package mesh

import (
	"math"
	"math/bits"
	"slices"

	"github.com/abuild/abuild/internal/cooked"
)

const golden = 0x9E3779B97F4A7C15

// slotsFor returns an empty hash table that count entries leave a third empty or
// more, and the shift that takes a 64-bit hash to one of its slots.
func slotsFor(count int) (slots []uint32, shift int) {
	size := bits.Len(uint(count + count/2))
	return make([]uint32, 1<<size), 64 - size
}

// hash fills hashes with those of the elements from start on.
func hash(hashes []uint64, streams []stream, start int) {
	clear(hashes)
	for _, s := range streams {
		for i, h := range hashes {
			for _, x := range s.values[(start+i)*s.width:][:s.width] {
				h = (bits.RotateLeft64(h, 29) ^ uint64(math.Float32bits(x))) * golden
			}
			hashes[i] = h
		}
	}
}

// classify gives one number to the elements that are equal in every stream,
// counting in order of first appearance. It also returns the first of each.
func classify(streams []stream) (class, first []uint32) {
	count := len(streams[0].values) / streams[0].width
	equal := func(a, b int) bool {
		for _, s := range streams {
			if !slices.Equal(s.values[a*s.width:][:s.width], s.values[b*s.width:][:s.width]) {
				return false
			}
		}
		return true
	}
	// A slot has an element's index plus one, and in its spare bits some of the
	// hash, so that few probes need to look at the element.
	slots, shift := slotsFor(count)
	indexMask := uint32(1)<<bits.Len(uint(count)) - 1
	class, first = make([]uint32, count), make([]uint32, 0, count)
	// Hashing ahead of the probes lets the processor overlap their cache misses.
	var hashes [512]uint64
	for i := range count {
		if i%len(hashes) == 0 {
			hash(hashes[:min(len(hashes), count-i)], streams, i)
		}
		h := hashes[i%len(hashes)]
		h = (h ^ h>>32) * golden
		tag := uint32(h) &^ indexMask
		for at := int(h >> shift); ; at = (at + 1) & (len(slots) - 1) {
			slot := slots[at]
			if slot == 0 {
				slots[at], class[i], first = tag|uint32(i+1), uint32(len(first)), append(first, uint32(i))
				break
			}
			if other := int(slot&indexMask) - 1; slot&^indexMask == tag && equal(i, other) {
				class[i] = class[other]
				break
			}
		}
	}
	return class, first
}

// weld joins the vertices that are equal in every attribute and delta.
func (d *draw) weld() {
	class, first := classify(d.streams)
	if len(first) == len(class) {
		return
	}
	for i, v := range d.indices {
		d.indices[i] = class[v]
	}
	for i, s := range d.streams {
		d.streams[i].values = s.pick(first, s.values)
	}
}

// attach adds streams whose elements belong to corners and not to vertices:
// corner i has element elementOf[i]. A vertex whose corners get different values
// is split.
func (d *draw) attach(streams []stream, elementOf []uint32) error {
	const none = math.MaxUint32
	class, first := classify(streams)
	origin, element := make([]uint32, d.vertices()), slices.Repeat([]uint32{none}, d.vertices())
	strays := 0
	for i, v := range d.indices {
		e := first[class[elementOf[i]]]
		if elementOf[i] = e; element[v] == none {
			origin[v], element[v] = v, e
		} else if element[v] != e {
			strays++
		}
	}
	slots, shift := slotsFor(strays)
	origin, element = slices.Grow(origin, strays), slices.Grow(element, strays)
	for i, v := range d.indices {
		e := elementOf[i]
		if element[v] == e {
			continue
		}
		at := int((uint64(v)<<32 | uint64(e)) * golden >> shift)
		for slots[at] != 0 && (origin[slots[at]] != v || element[slots[at]] != e) {
			at = (at + 1) & (len(slots) - 1)
		}
		if slots[at] == 0 {
			slots[at] = uint32(len(origin))
			origin, element = append(origin, v), append(element, e)
		}
		d.indices[i] = slots[at]
	}
	if tooLarge(len(origin), width(d.streams)+width(streams)) {
		return cooked.ErrTooLarge
	}
	if strays > 0 {
		d.gather(1, origin)
	}
	for _, s := range streams {
		s.values = s.pick(element, nil)
		d.put(s)
	}
	d.dropStillTargets()
	return nil
}

func width(streams []stream) (floats int) {
	for _, s := range streams {
		floats += s.width
	}
	return floats
}

// tooLarge reports whether count elements of this many floats overflow an asset.
func tooLarge(count, floats int) bool { return 4*int64(count)*int64(floats) > math.MaxUint32 }

package graph

import (
	"testing"

	"github.com/abuild/abuild/internal/packing"
)

func FuzzOffsets(f *testing.F) {
	const headSize = 30
	entries := []packing.Entry{{Stored: packing.Content{Size: 5}}, {Stored: packing.Content{Size: 7}}}
	for name, l := range map[string]packing.Layout{
		"sound":       {Size: 53, Stored: []int{1, 0}, Offsets: []int64{48, 32}},
		"in the head": {Size: 21, Stored: []int{0}, Offsets: []int64{16}},
		"overlapping": {Size: 41, Stored: []int{0, 1}, Offsets: []int64{32, 34}},
		"no entry":    {Size: 37, Stored: []int{2}, Offsets: []int64{0, 0, 32}},
		"far away":    {Size: 1<<40 + 5, Stored: []int{0}, Offsets: []int64{1 << 40}},
		"too long":    {Size: 1 << 40, Stored: []int{0}, Offsets: []int64{32}},
	} {
		if _, ok := decodeOffsets(encodeOffsets(&l), headSize, entries, func(int, int64) {}); ok != (name == "sound") {
			f.Errorf("%s: accepted is %v", name, ok)
		}
		f.Add(encodeOffsets(&l))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		least, most := int64(headSize), int64(headSize)
		size, ok := decodeOffsets(data, headSize, entries, func(i int, _ int64) {
			least, most = least+entries[i].Stored.Size, most+entries[i].Stored.Size+maxGap
		})
		if ok && (size < least || size > most) {
			t.Errorf("the size %d is not within %d and %d", size, least, most)
		}
	})
}

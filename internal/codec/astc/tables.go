package astc

import (
	"slices"
	"sync"
)

// A split is a pattern of two partitions.
type split struct {
	subsets [subsetTables / 3][3]uint16 // rows of group.subsets
	seed    int
	mask    uint64 // the texels of the second partition
}

// A gridSize is a grid as the ranking kernel reads it.
type gridSize struct{ w, h int32 }

// Tables hold what the encoder knows of a footprint. They never change.
type tables struct {
	footprint size
	grids     []*grid
	gridSizes []gridSize
	detail    [2]matrix
	menus     [layouts][2]menu // for opaque blocks, and for the others
	splits    []split
}

var tableCache [maxSide + 1][maxSide + 1]struct {
	once   sync.Once
	tables *tables
}

func tablesFor(footprint size) *tables {
	entry := &tableCache[footprint.w][footprint.h]
	entry.once.Do(func() {
		fillQuantisers()
		entry.tables = newTables(footprint)
	})
	return entry.tables
}

func newTables(f size) *tables {
	t := &tables{footprint: f, splits: newSplits(f)}
	t.detail = [2]matrix{detailMatrix(f.w, 1, f.h, f.w), detailMatrix(f.h, f.w, f.w, 1)}
	for h := 2; h <= f.h; h++ {
		for w := 2; w <= f.w; w++ {
			t.grids = append(t.grids, newGrid(f, size{w, h}))
			t.gridSizes = append(t.gridSizes, gridSize{int32(w), int32(h)})
		}
	}
	t.fillMenus()
	return t
}

// newSplits returns the distinct patterns that use both partitions.
func newSplits(f size) []split {
	var splits []split
	all := ^uint64(0) >> (64 - f.area())
	seen := map[uint64]bool{0: true, all: true}
	for seed := range 1024 {
		s, p := split{seed: seed}, newPattern(f, 2, seed)
		for i := range f.area() {
			s.mask |= uint64(p.at(i%f.w, i/f.w)) << i
		}
		if seen[s.mask] {
			continue
		}
		seen[s.mask], seen[all&^s.mask] = true, true
		for i := range subsetTables {
			s.subsets[i/3][i%3] = uint16(i<<subsetTexels) | uint16(s.mask>>(subsetTexels*i)&(1<<subsetTexels-1))
		}
		splits = append(splits, s)
	}
	return splits
}

// weightLadder gives each range's weights in closed form: those up to 32 are
// floor(k*step) for k up to top, and the rest mirror them.
var weightLadder = [weightQuants]struct{ step, top float32 }{
	{64, 0}, {32, 1}, {21.25, 1}, {16, 2}, {12.75, 2}, {9.125, 3},
	{7.125, 4}, {5.75, 5}, {4.25, 7}, {3.3125, 9}, {2.75, 11}, {2.0625, 15},
}

var (
	// nearestColour has 512 entries a range, for each half step from 0 to 256.
	// Kernels read four bytes at a time.
	nearestColour [int(quant256+1)*512 + 3]uint8

	// These invert colourValue and weightValue.
	storedColour [quant256 + 1][256]uint8
	storedWeight [weightQuants][256]uint8
)

var fillQuantisers = sync.OnceFunc(func() {
	for q := quant6; q <= quant256; q++ {
		values := slices.Clone(colourValue[q][:q.levels()])
		for stored, v := range values {
			storedColour[q][v] = uint8(stored)
		}
		slices.Sort(values)
		for half := range 512 {
			if len(values) > 1 && half >= int(values[0])+int(values[1]) {
				values = values[1:]
			}
			nearestColour[int(q)*512+half] = values[0]
		}
	}
	for q := range quant(weightQuants) {
		for stored, v := range weightValue[q][:q.levels()] {
			storedWeight[q][v] = uint8(stored)
		}
	}
	for q := range quant(coarseQuants) {
		coarseNoise[q] = float32(weightNoise(q))
	}
})

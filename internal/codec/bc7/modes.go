package bc7

import "math/bits"

// lineFormat tells a fit kernel what a line can hold: in bits 0 to 3 the width of a
// channel with its p-bit, in 4 to 6 that of an index, in 7 whether there are p-bits,
// and in bit 8 + p0 + 2·p1 whether the ends may have that pair of them.
func lineFormat(channel, index, pBits uint) int32 {
	hasP, pairs := min(pBits, 1), [3]uint{0b0001, 0b1001, 0b1111}[pBits]
	return int32(channel + hasP | index<<4 | hasP<<7 | pairs<<8)
}

// More of a lineFormat.
const (
	zeroPBits   = 0b0111 << 8 // the pairs that have a zero
	endsInAlpha = 1 << 12
)

var opaqueRecipes, translucentRecipes = makeRecipes(true), makeRecipes(false)

func makeRecipes(opaque bool) (recipes [choices]recipe) {
	for choice := range recipes {
		l, field, r := &layouts[choice>>modeShift], choice&(1<<modeShift-1), &recipes[choice]
		if l.rotation > 0 {
			widths, selector := [2]uint{l.index, l.secondIndex}, field>>2&1
			r.masks = [3]int32{0xffff, 0xffff}
			r.formats = [3]int32{lineFormat(l.colour, widths[selector], 0), lineFormat(l.alpha, widths[1-selector], 0)}
			if field&3 == 0 {
				r.formats[1] |= endsInAlpha
			} else {
				r.formats[0] |= endsInAlpha
			}
			continue
		}
		format := lineFormat(l.colour, l.index, l.pBits)
		if !opaque {
			format |= endsInAlpha
		} else if l.alpha > 0 {
			format &^= zeroPBits // which would make alpha 254
		}
		for s, mask := range partitions[l.subsets][field].masks[:l.subsets] {
			r.masks[s], r.formats[s] = int32(mask), format
		}
	}
	return recipes
}

// Indices of n levels miss about 1/(n-1)² of an even spread. The forecasts take less,
// the more so the smaller the subsets, since endpoints move to suit a few texels.
var (
	twoSubsets   = newFamily(rankHalves, []int32{1, 3}, forecast{0.004, 12}, forecast{0.02, 4})
	threeSubsets = newFamily(rankThirds, []int32{0, 2}, forecast{0.004, 60}, forecast{0.025, 50})
	twoWithAlpha = newFamily(rankHalvesWithAlpha, []int32{7}, forecast{0.04, 20})

	separations = [3]separation{
		{5 << modeShift, forecast{0.06, 4}, forecast{0.06, 0}},
		{4 << modeShift, forecast{0.06, 30}, forecast{0.012, 0}},
		{4<<modeShift | 1<<2, forecast{0.012, 25}, forecast{0.06, 0}},
	}
)

func newFamily(rank func(*rowSums, *family, int, *ranking), modes []int32, forecasts ...forecast) *family {
	f := &family{rank: rank, subsets: layouts[modes[0]].subsets}
	for i, mode := range modes {
		f.modes[i], f.partitions[i], f.forecasts[i] = mode<<modeShift, 1<<layouts[mode].partition, forecasts[i]
	}
	for p := range f.shapes {
		for s, mask := range partitions[f.subsets][p].masks[:f.subsets] {
			f.shapes[p][s].share = 1 / float32(bits.OnesCount16(mask))
			for row := range side {
				f.shapes[p][s].rows[row] = uint8(mask >> (side * row) & 15)
			}
		}
	}
	return f
}

// Package unfilter undoes the prediction that PNG applies to each row.
package unfilter

// The filter types, as a row's first byte gives them.
const (
	none = iota
	sub
	up
	average
	paeth
	// Types is how many there are.
	Types
)

// Slack is how many bytes past their ends Row may read of each of its slices, and
// write of dst. They must lie within the slices' capacities.
const Slack = 32

// Row writes to dst the row that src holds, given the row above it. A texel has
// step bytes, or step is 1 if it has less; no two of the slices may overlap.
func Row(filter byte, dst, src, above []byte, step int) {
	n := len(dst)
	if filter == none {
		copy(dst, src)
	} else if !vectorRow(filter, dst[:n+Slack], src[:n+Slack], above[:n+Slack], n, step) {
		plainRow(filter, dst, src[:n], above[:n], step)
	}
}

// plainRow takes one channel at a time, which keeps its left neighbors in registers.
func plainRow(filter byte, dst, src, above []byte, step int) {
	if filter == up {
		for i := range dst {
			dst[i] = src[i] + above[i]
		}
		return
	}
	for channel := range step {
		var left, corner int
		for i := channel; i < len(dst); i += step {
			top, guess := int(above[i]), left
			switch filter {
			case average:
				guess = (left + top) / 2
			case paeth:
				guess = nearest(left, top, corner)
			}
			dst[i] = src[i] + byte(guess)
			left, corner = int(dst[i]), top
		}
	}
}

// nearest is Paeth's predictor: whichever of the three is nearest to left+top-corner,
// in a form with no branches.
func nearest(left, top, corner int) int {
	low, high, threshold := min(left, top), max(left, top), 3*corner-left-top
	if high <= threshold {
		corner = low
	}
	if threshold <= low {
		corner = high
	}
	return corner
}

package gen

import (
	"iter"
	"math/bits"
)

// SubsetSums yields each non-empty set of the terms, as a mask, with its sum. A sum
// costs one addition, made as it is yielded, so that few are live at once.
func SubsetSums(terms ...F) iter.Seq2[int, F] {
	return func(yield func(int, F) bool) {
		sums := make([]F, 1<<len(terms))
		for set := 1; set < len(sums); set++ {
			sums[set] = terms[bits.TrailingZeros(uint(set))]
			if rest := set & (set - 1); rest != 0 {
				sums[set] = sums[set].Add(sums[rest])
			}
			if !yield(set, sums[set]) {
				return
			}
		}
	}
}

package unfilter

import (
	"math/rand/v2"
	"testing"

	"github.com/abuild/abuild/internal/codec"
)

// predict is the PNG specification's own form of the filters.
func predict(filter byte, left, top, corner int) byte {
	distance := func(v int) int { return max(left+top-corner-v, v-left-top+corner) }
	best := left
	for _, v := range []int{top, corner} {
		if distance(v) < distance(best) {
			best = v
		}
	}
	return byte([]int{0, left, top, (left + top) / 2, best}[filter])
}

func TestRowsFollowTheSpecification(t *testing.T) {
	defer func(was bool) { codec.Vector = was }(codec.Vector)
	random := rand.New(rand.NewPCG(1, 2))
	for _, codec.Vector = range []bool{codec.Vector, false} {
		for range 3000 {
			filter, step := byte(random.IntN(Types)), []int{1, 2, 3, 4, 6, 8}[random.IntN(6)]
			n, spread := step*(1+random.IntN(40)), 2<<random.IntN(8)
			// Each row has a texel of zeros before it.
			row, above := make([]byte, step+n), make([]byte, step+n, step+n+Slack)
			src, dst := make([]byte, n, n+Slack), make([]byte, n, n+Slack)
			for i := range n {
				row[step+i], above[step+i] = byte(random.IntN(spread)), byte(random.IntN(spread))
				src[i] = row[step+i] - predict(filter, int(row[i]), int(above[step+i]), int(above[i]))
			}
			if Row(filter, dst, src, above[step:], step); string(dst) != string(row[step:]) {
				t.Fatalf("filter %d in steps of %d gives %v, want %v", filter, step, dst, row[step:])
			}
		}
	}
}

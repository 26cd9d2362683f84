package dsp

import (
	"math/bits"
	"sync"
)

// A transform is a forward Fourier transform of a power of two of complex numbers.
type transform struct {
	order  []int32 // where each number must be put beforehand
	pairs  []int32 // the starts of a first pass of radix 2, if one is needed
	passes []pass
}

type pass struct {
	starts []int32
	turns  [][3]factor
}

var transforms [32]struct {
	once sync.Once
	transform
}

func transformOf(n int) *transform {
	log := bits.TrailingZeros(uint(n))
	t := &transforms[log]
	t.once.Do(func() {
		starts := func(size int) []int32 {
			all := make([]int32, n/size)
			for i := range all {
				all[i] = int32(size * i)
			}
			return all
		}
		t.order = make([]int32, n)
		for i := range t.order {
			t.order[i] = int32(bits.Reverse32(uint32(i)) >> (32 - log))
		}
		if log%2 == 1 {
			t.pairs = starts(2)
		}
		for size := 4 << (log % 2); size <= n; size *= 4 {
			turns := make([][3]factor, size/4)
			for i := range turns {
				for j := range 3 {
					sin, cos := sinCos(-float64(i*(j+1)) / float64(size))
					turns[i][j] = factor{float32(cos), float32(sin)}
				}
			}
			t.passes = append(t.passes, pass{starts(size), turns})
		}
	})
	return &t.transform
}

func (t *transform) run(x []pair) {
	radix2(x, t.pairs)
	for _, p := range t.passes {
		radix4(x, p.starts, p.turns)
	}
}

package unfilter

import "github.com/abuild/abuild/internal/codec"

// vectorRow reports whether it did the row. One byte at a time, plain code is as fast.
func vectorRow(filter byte, dst, src, above []byte, n, step int) bool {
	if !codec.Vector || step == 1 && filter != up {
		return false
	}
	rowAVX2(int(filter), &dst[0], &src[0], &above[0], n, step)
	return true
}

//go:noescape
func rowAVX2(filter int, dst, src, above *byte, n, step int)

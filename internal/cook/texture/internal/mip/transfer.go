package mip

import "sync"

// transfer converts color between its 8-bit encoding and 16-bit linear light.
type transfer struct {
	widen  [256]uint16
	narrow [65536]byte
}

var (
	linear = sync.OnceValue(func() *transfer { return newTransfer(func(v float64) float64 { return v }) })
	srgb   = sync.OnceValue(func() *transfer { return newTransfer(srgbToLinear) })
)

func newTransfer(decode func(float64) float64) *transfer {
	light := func(code float64) float64 { return float64(decode(code/255) * 0xffff) }
	t := new(transfer)
	next := 0
	for code := range 256 {
		t.widen[code] = uint16(light(float64(code)) + 0.5)
		for limit := light(float64(code) + 0.5); next < len(t.narrow) && float64(next) < limit; next++ {
			t.narrow[next] = byte(code)
		}
	}
	return t
}

// srgbToLinear avoids math.Pow, which differs between CPUs: x to the power 2.4 is
// x² times the fifth root of x², and Newton's method finds that root.
func srgbToLinear(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	x := (v + 0.055) / 1.055
	square, root := float64(x*x), 1.0
	for range 12 {
		root = (float64(4*root) + square/float64(root*root*root*root)) / 5
	}
	return float64(square * root)
}

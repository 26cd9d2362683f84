package mip

import (
	"sync"

	"github.com/abuild/abuild/internal/codec"
)

// transfer converts color between its 8-bit encoding and 16-bit linear light.
type transfer struct {
	widen  [256]uint16
	float  [256]float32 // the same
	narrow [65536]byte
}

var (
	linear = sync.OnceValue(func() *transfer { return newTransfer(func(v float64) float64 { return v }) })
	srgb   = sync.OnceValue(func() *transfer { return newTransfer(codec.SRGBToLinear) })
)

func newTransfer(decode func(float64) float64) *transfer {
	light := func(code float64) float64 { return float64(decode(code/255) * 0xffff) }
	t := new(transfer)
	next := 0
	for code := range 256 {
		t.widen[code] = uint16(light(float64(code)) + 0.5)
		t.float[code] = float32(t.widen[code])
		for limit := light(float64(code) + 0.5); next < len(t.narrow) && float64(next) < limit; next++ {
			t.narrow[next] = byte(code)
		}
	}
	return t
}

func (f Filter) transfer() *transfer {
	if f.SRGB {
		return srgb()
	}
	return linear()
}

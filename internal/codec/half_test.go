package codec

import (
	"math"
	"testing"
)

func TestHalfRoundsToTheNearestEven(t *testing.T) {
	for h := uint16(0); h < 0x7bff; h++ {
		low, high := Float(h), Float(h+1)
		middle := (low + high) / 2
		for value, want := range map[float32]uint16{
			low: h, middle: h + h&1, math.Nextafter32(middle, low): h, math.Nextafter32(middle, high): h + 1,
		} {
			if got, negative := Half(value), Half(-value); got != want || negative != want|0x8000 {
				t.Fatalf("%g gives %#x and %#x, want %#x", value, got, negative, want)
			}
		}
	}
	for value, want := range map[float64]uint16{1: HalfOne, 0x1p-24: 1, 65504: 0x7bff, 1e9: 0x7bff, math.Inf(-1): 0xfbff, math.NaN(): 0} {
		if got := Half(float32(value)); got != want {
			t.Errorf("%g gives %#x, want %#x", value, got, want)
		}
	}
}

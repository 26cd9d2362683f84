package raster

import (
	"math"
	"testing"
)

func TestTurnsIsAtan2(t *testing.T) {
	for y := -60.0; y <= 60; y++ {
		for x := -60.0; x <= 60; x++ {
			if got, want := 2*math.Pi*turns(y, x), math.Atan2(y, x); math.Abs(got-want) > 2e-8 {
				t.Fatalf("the angle of (%v, %v) is %v, want %v", x, y, got, want)
			}
		}
	}
}

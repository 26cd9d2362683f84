package raster

import (
	"math"
	"testing"

	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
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

func BenchmarkPanorama(b *testing.B) {
	img := New[uint8](2048, 1024)
	img.MakeOpaque()
	for b.Loop() {
		p := NewPanorama(img, 512, mip.Filter{SRGB: true, Opacity: true, Threads: 1})
		for face := range 6 {
			p.Face(face)
		}
	}
}

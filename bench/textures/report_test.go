package main

import (
	"math"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/codec"
)

func TestPSNRCountsAlphaOnlyWhereTheImageHasIt(t *testing.T) {
	decoded := []byte{11, 21, 31, 250}
	for c, want := range map[class]float64{colour: 48.13, alpha: 39.68} {
		s := sample{Image: codec.Image{Pix: []byte{10, 20, 30, 255}, Width: 1, Height: 1}, class: c}
		if got := s.psnr(decoded, formatBC7); math.Abs(got-want) > 0.01 {
			t.Errorf("%s: %.2f dB, want %.2f", c, got, want)
		}
	}
}

func TestSpeedIsAllPixelsOverAllTime(t *testing.T) {
	results := []result{
		{"ours", colour, 9e6, time.Second, 40},
		{"ours", alpha, 3e6, 3 * time.Second, 50},
		{"peer", colour, 9e6, time.Minute, 10},
	}
	if speed, psnr, _ := summarise(results, "ours", all); speed != 3 || psnr != 45 {
		t.Errorf("got %v Mpx/s and %v dB, want 3 and 45", speed, psnr)
	}
	if _, _, ok := summarise(results, "ours", normals); ok {
		t.Error("there are figures for a class with no images")
	}
}

func TestEveryGoalNamesTwoEncoders(t *testing.T) {
	titles := map[string]bool{}
	for _, e := range encoders("peers") {
		titles[e.title()] = true
	}
	for _, g := range goals {
		if !titles[g.format.name+" "+g.ours] || !titles[g.format.name+" "+g.peer] {
			t.Errorf("%v would never be reported", g)
		}
	}
}

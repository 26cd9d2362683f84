package main

import (
	"encoding/xml"
	"math"
	"slices"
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

func TestVerdicts(t *testing.T) {
	g := goal{formatBC1, "default", "rgbcx level 0", 2, 0}
	ours, peer := g.titles()
	for _, c := range []struct {
		class class
		time  time.Duration
		psnr  float64
		want  string
	}{
		{colour, 400, 40, "2.50×, +0.00 dB, met"},
		{colour, 625, 41, "1.60×, +1.00 dB, MISSED"},
		{colour, 400, 39.9, "2.50×, -0.10 dB, MISSED"},
		{alpha, 2000, 39.6, "0.50×, -0.40 dB, met"},
		{normals, 400, 39.4, "2.50×, -0.60 dB, MISSED"},
	} {
		if got := g.cell([]result{{ours, c.class, 1, c.time, c.psnr}, {peer, c.class, 1, 1000, 40}}, c.class); got != c.want {
			t.Errorf("%s: got %q, want %q", c.class, got, c.want)
		}
	}
}

func TestAPeersTimeIsItsEncodingAlone(t *testing.T) {
	for log, want := range map[string]time.Duration{
		"Total encoding time: 0.005 secs\nTotal processing time: 0.057 secs": 5 * time.Millisecond,
		"Total time:    0.9000 s\nCoding time:   0.1000 s":                   50 * time.Millisecond,
		"  encode time = 568ms": 284 * time.Millisecond,
	} {
		if got, ok := reportedTime(log, 0.5); got != want || !ok {
			t.Errorf("%q gives %v, want %v", log, got, want)
		}
	}
}

func TestThePlotIsXMLThatNamesEveryPoint(t *testing.T) {
	chosen := encoders("peers")
	var results []result
	for i, e := range chosen {
		results = append(results, result{e.title(), colour, 1e6, time.Duration(1+i*i) * time.Millisecond, 30 + float64(i%5)})
	}
	var plot struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(drawPlot(chosen, results), &plot); err != nil {
		t.Fatal(err)
	}
	for _, e := range chosen {
		i := slices.Index(plot.Texts, e.name)
		if i < 0 {
			t.Fatalf("%s has no label", e.title())
		}
		plot.Texts = plot.Texts[i+1:]
	}
}

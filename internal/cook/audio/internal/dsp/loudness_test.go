package dsp

import (
	"math"
	"math/bits"
	"regexp"
	"strconv"
	"testing"
)

func TestLoudnessIsFFmpegs(t *testing.T) {
	reported := regexp.MustCompile(`r128\.I=(\S+)`)
	for _, c := range []struct {
		rate int
		mask uint32
	}{{48000, front}, {8000, centre}, {22051, 0x33}, {44100, 0x3f}, {16000, 0x63f}, {192000, centre}} {
		channels := bits.OnesCount32(c.mask)
		samples := noise(channels * c.rate * 8)
		for i := range samples {
			// Some seconds are under each gate, and each channel has a hum of its own level.
			seconds := float64(i/channels) / float64(c.rate)
			level := []float64{1, 0.6, 1e-5, 1e-5, 0.05, 0.05, 0.8, 0.5}[int(seconds)]
			samples[i] = float32(level * (float64(samples[i])/3 + float64(1+i%channels)/9*wave(55*seconds)))
		}
		s := held(c.rate, channels, samples)
		s.Mask = c.mask
		_, log := ffmpeg(t, s, "-af", "ebur128=metadata=1,ametadata=print:key=lavfi.r128.I", "-f", "null", "-")
		figures := reported.FindAllStringSubmatch(log, -1)
		want, got := must(strconv.ParseFloat(figures[len(figures)-1][1], 64)), must(Measure(s, 1))
		if !(math.Abs(got.LUFS-want) < 0.03) || got != must(Measure(s, 3)) {
			t.Errorf("%d Hz, %#x: %v, want %.3f LUFS", c.rate, c.mask, got, want)
		}
	}
}

// The standard's own figure: a full-scale 997 Hz in one front channel is -3.01 LUFS.
func TestAToneOfAnyLength(t *testing.T) {
	for _, frames := range []int{2400, 19199, 19200, 400000} {
		l := must(Measure(held(48000, 1, tone(frames, 997.0/48000)), 2))
		if !(math.Abs(l.LUFS+3.01) < 0.02) || l.Peak < 0.999 || l.Peak > 1 {
			t.Errorf("%d frames: %v", frames, l)
		}
	}
}

func TestSilenceIsLeftAlone(t *testing.T) {
	for _, frames := range []int{0, 1, 30000} {
		for _, rate := range []int{1, 48000} {
			l := must(Measure(held(rate, 1, make([]float32, frames)), 1))
			if gain, _, limited := l.Gain(-16); !l.Silent() || gain != 1 || limited {
				t.Errorf("%d frames: %v, and a gain of %v", frames, l, gain)
			}
		}
	}
}

func TestGainStopsAtThePeak(t *testing.T) {
	l := Loudness{LUFS: -20, Peak: 0.5}
	if gain, reached, limited := l.Gain(-40); math.Abs(gain-0.1) > 1e-12 || reached != -40 || limited {
		t.Error(gain, reached, limited)
	}
	gain, reached, limited := l.Gain(-10)
	got := make([]int16, 1)
	clipped := must(held(8000, 1, []float32{0.5}).ReadPCM16(got, 0, gain))
	if got[0] != math.MaxInt16 || clipped != 0 || math.Abs(reached+13.98) > 0.01 || !limited {
		t.Error(got, clipped, reached, limited)
	}
}

package dsp

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/codec"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// held panics at a read out of bounds.
func held(rate, channels int, samples []float32) Signal {
	samples = slices.Clip(samples)
	return Signal{Rate: rate, Channels: channels, Frames: int64(len(samples) / channels), Read: func(dst []float32, frame int64) error {
		copy(dst, samples[int(frame)*channels:][:len(dst)])
		return nil
	}}
}

func all(s Signal) []float32 {
	samples := make([]float32, int(s.Frames)*s.Channels)
	must(0, s.Read(samples, 0))
	return samples
}

func resampled(s Signal, rate int, loops ...Loop) (Signal, []Loop) {
	result, moved, err := Resample(s, rate, loops)
	return must(result, err), moved
}

func wave(turns float64) float64 { return math.Sin(2*math.Pi*turns + 1) }

func tone(frames int, turnsPerFrame float64) []float32 {
	samples := make([]float32, frames)
	for i := range samples {
		samples[i] = float32(wave(float64(i) * turnsPerFrame))
	}
	return samples
}

func noise(n int) []float32 {
	random, samples := rand.New(rand.NewPCG(1, 2)), make([]float32, n)
	for i := range samples {
		samples[i] = float32(random.IntN(fullScale)-fullScale/2) / fullScale
	}
	return samples
}

// worst returns the greatest error in dB, leaving out so many frames at each end.
func worst(got []float32, edge int, want func(i float64) float64) float64 {
	most := 0.0
	for i := edge; i < len(got)-edge; i++ {
		most = max(most, math.Abs(float64(got[i])-want(float64(i))))
	}
	return 20 * math.Log10(most)
}

// Comparing with the true wave bounds ripple, delay, aliases and images at once.
func TestTonesPassExactlyOrNotAtAll(t *testing.T) {
	for _, rates := range [][2]int{
		{48000, 44100}, {44100, 48000}, {48000, 24000}, {22050, 44100}, {44100, 22051}, {22051, 22050},
		{47999, 48000}, {96000, 11025}, {768000, 8000}, {8000, 768000}, {767999, 768000},
	} {
		from, to := float64(rates[0]), float64(rates[1])
		lower := min(from, to)
		for _, c := range []struct{ ofNyquist, gain, limit float64 }{
			{0, 1, -115}, {0.013, 1, -115}, {0.5, 1, -115}, {0.9, 1, -115}, {0.94, 1, -110}, {0.95, 1, -40},
			{1, 0, -110}, {1.002, 0, -115}, {1.07, 0, -115}, {1.9, 0, -115}, {7.3, 0, -115},
		} {
			hertz := c.ofNyquist * lower / 2
			if hertz > from/2 {
				continue
			}
			frames := int(4000 * from / lower)
			s, _ := resampled(held(rates[0], 1, tone(frames, hertz/from)), rates[1])
			if want := int64(math.Round(float64(frames) * to / from)); s.Frames != want {
				t.Errorf("%v: %d frames, want %d", rates, s.Frames, want)
			}
			got := worst(all(s), int(reach*to/lower), func(i float64) float64 { return c.gain * wave(i*hertz/to) })
			if !(got < c.limit) {
				t.Errorf("%v, %.0f Hz: the error is %.1f dB, want under %.0f", rates, hertz, got, c.limit)
			}
		}
	}
}

func TestBytesDependOnNoCPUOrPiece(t *testing.T) {
	defer func(was bool) { codec.Vector = was }(codec.Vector)
	for _, codec.Vector = range []bool{codec.Vector, false} {
		for _, piece := range []int64{1 << 20, 997} {
			sum := crc32.NewIEEE()
			for _, rate := range []int{8000, 44101, 96000} {
				s, _ := resampled(Mix(held(48000, 6, noise(6*7000)), 3), rate, Loop{Start: 1001, End: 6000})
				got := make([]float32, 3*s.Frames)
				for at := int64(0); at < s.Frames; at += piece {
					must(0, s.Read(got[3*at:3*min(at+piece, s.Frames)], at))
				}
				gain, _, _ := must(Measure(s, 2)).Gain(-23.4)
				fmt.Fprintf(sum, "%b %b", got, gain)
			}
			if got, want := sum.Sum32(), uint32(0x4b4583d8); got != want {
				t.Errorf("assembly %v, pieces of %d: the sum is %#x, want %#x", codec.Vector, piece, got, want)
			}
		}
	}
}

func TestChannelsStayApart(t *testing.T) {
	for _, channels := range []int{2, 3, 6, 8, 11} {
		samples := noise(channels * 9000)
		together, _ := resampled(held(48000, channels, samples), 44100)
		got := all(together)
		for c := range channels {
			one := make([]float32, 9000)
			for i := range one {
				one[i] = samples[i*channels+c]
			}
			alone, _ := resampled(held(48000, 1, one), 44100)
			for i, want := range all(alone) {
				if got[i*channels+c] != want {
					t.Fatalf("channel %d of %d differs at frame %d", c, channels, i)
				}
			}
		}
	}
}

// A loop of whole cycles must come out as one line in the spectrum of its repeats,
// which is to say as the same cycles, right up to the seam.
func TestLoopsAreSeamless(t *testing.T) {
	for _, c := range []struct{ intro, length, tail, cycles int }{{0, 10007, 0, 313}, {3001, 5003, 0, 701}, {777, 101, 500, 3}} {
		for _, rate := range []int{22050, 44100, 96001} {
			source := tone(c.intro+c.length, float64(c.cycles)/float64(c.length))
			for i := range c.intro {
				source[i] *= float32(i) / float32(c.intro)
			}
			source = append(source, noise(c.tail)...)
			s, loops := resampled(held(48000, 1, source), rate, Loop{Start: int64(c.intro), End: int64(c.intro + c.length)})
			l, ratio := loops[0], float64(rate)/48000
			length := float64(l.End - l.Start)
			if l.Start != int64(math.Round(float64(c.intro)*ratio)) || length != math.Round(float64(c.length)*ratio) {
				t.Errorf("%v at %d Hz: the loop is %v", c, rate, l)
			}
			got := all(s)
			turns := func(i float64) float64 { return float64(c.cycles) * (i/length + float64(c.intro)/float64(c.length)) }
			if e := worst(got[l.Start:l.End], 0, func(i float64) float64 { return wave(turns(i)) }); !(e < -115) {
				t.Errorf("%v at %d Hz: the loop's error is %.1f dB", c, rate, e)
			}
			if n := float64(l.Start); n > 0 {
				intro := func(i float64) float64 {
					return i / n * wave(i/n*float64(c.intro*c.cycles)/float64(c.length))
				}
				if e := worst(got[:l.Start], 0, intro); !(e < -60) {
					t.Errorf("%v at %d Hz: the intro's error is %.1f dB", c, rate, e)
				}
			}
		}
	}
}

func TestAnAlternatingLoopIsMirrored(t *testing.T) {
	source := make([]float32, 2*500)
	half := func(i float64) float64 { return math.Cos(math.Pi * 7 * (i + 0.5) / 500) }
	for i := range 500 {
		source[2*i] = float32(half(float64(i)))
	}
	s, _ := resampled(held(8000, 2, source), 16000, Loop{End: 500, Alternating: true})
	if e := worst(all(Mix(s, 1)), 0, func(i float64) float64 { return half(i/2) / 2 }); !(e < -115) {
		t.Errorf("the error is %.1f dB", e)
	}
}

func TestATinyLoopFollows(t *testing.T) {
	for _, c := range []struct {
		rate   int
		frames int64
		want   Loop
	}{{96000, 16, Loop{Start: 4, End: 12}}, {24000, 4, Loop{Start: 1, End: 3}}, {1000, 1, Loop{End: 1}}} {
		s, loops := resampled(held(48000, 1, []float32{0, 1, 2, 3, 4, 5, 6, 7}), c.rate, Loop{Start: 2, End: 6})
		if s.Frames != c.frames || loops[0] != c.want {
			t.Fatalf("%d Hz: %d frames and %v", c.rate, s.Frames, loops)
		}
		sum := float32(0)
		for _, v := range all(s)[c.want.Start:c.want.End] {
			sum += v
		}
		if mean := sum / float32(c.want.End-c.want.Start); math.Abs(float64(mean)-3.5) > 1e-4 {
			t.Errorf("%d Hz: the loop's mean is %v, want 3.5", c.rate, mean)
		}
	}
}

func TestAnyLoopsStayWithinTheSound(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 150 {
		frames, rate := random.Int64N(1<<random.IntN(10)), 375+random.IntN(100<<random.IntN(12))
		var loops []Loop
		for range min(frames, []int64{0, 1, 2, 3, 5, 70}[random.IntN(6)]) {
			start := random.Int64N(frames)
			loops = append(loops, Loop{start, start + 1 + random.Int64N(frames-start), random.IntN(2) == 0})
		}
		s, moved := resampled(held(48000, 1, noise(int(frames))), rate, loops...)
		for _, l := range moved {
			if l.Start < 0 || l.End <= l.Start || l.End > s.Frames {
				t.Fatalf("%v of %d frames at %d Hz: %v of %d", loops, frames, rate, moved, s.Frames)
			}
		}
		if len(loops) < 70 && slices.ContainsFunc(all(s), func(v float32) bool { return !(v > -2 && v < 2) }) {
			t.Fatalf("%v of %d frames at %d Hz: %v", loops, frames, rate, all(s))
		}
	}
}

func TestRoundingClipsAndCounts(t *testing.T) {
	s := held(8000, 1, []float32{0.5 / fullScale, -0.5 / fullScale, -0.6 / fullScale, 1, -1, 1.01, -1.01, 3e38})
	got := make([]int16, s.Frames)
	clipped := must(s.ReadPCM16(got, 0, 1))
	if clipped != 3 || !slices.Equal(got, []int16{1, 0, -1, 32767, -32768, 32767, -32768, 32767}) {
		t.Errorf("%v, with %d clipped", got, clipped)
	}
}

func TestErrors(t *testing.T) {
	s := held(48000, 2, noise(100))
	if _, _, err := Resample(s, 374, nil); err == nil || !strings.Contains(err.Error(), "more than 128 times") {
		t.Error(err)
	}
	broken := errors.New("cut short")
	s.Read = func([]float32, int64) error { return broken }
	s, _ = resampled(Mix(s, 1), 375)
	if _, err := Measure(s, 1); !errors.Is(err, broken) {
		t.Error(err)
	}
}

func BenchmarkResample(b *testing.B) {
	s, _ := resampled(held(48000, 2, noise(1<<20)), 44100)
	dst := make([]int16, 2*s.Frames)
	b.SetBytes(int64(2 * len(dst)))
	for b.Loop() {
		must(s.ReadPCM16(dst, 0, 1))
	}
}

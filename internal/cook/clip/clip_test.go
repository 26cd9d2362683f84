package clip

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/model/posetest"
	"github.com/abuild/abuild/internal/cooked"
)

const (
	step, linear, curved = cooked.InterpolationStep, cooked.InterpolationLinear, cooked.InterpolationCubic
	moves, turns         = cooked.TrackPropertyTranslation, cooked.TrackPropertyRotation
)

var little = cook.Platform{Endian: "little"}

func track(p cooked.TrackProperty, i cooked.Interpolation, times []float32, values ...float32) cooked.Track {
	return cooked.Track{Property: p, Interpolation: i, Components: max(p.Components(), 1), Times: cooked.BulkOf(times), Values: cooked.BulkOf(values)}
}

func scalar(i cooked.Interpolation, times []float32, values ...float32) cooked.Track {
	return track(cooked.TrackPropertyWeights, i, times, values...)
}

// wander returns keys at uneven times on a smooth path, with a few jolts. It is
// made in whole numbers, and so is the same on every CPU.
func wander(t testing.TB, seed uint64, p cooked.TrackProperty, i cooked.Interpolation, keys, pace int) cooked.Track {
	random, out := rand.New(rand.NewPCG(seed, 0)), track(p, i, nil)
	const one = 1 << 24
	at, speed, tick := []int{one, 0, 0, one / 2}[:out.Components], make([]int, out.Components), 0
	for range keys {
		ticks := 1 + random.IntN(3)
		tick += ticks
		var value, slope []float32
		for c := range at {
			if speed[c] += random.IntN(2*pace+1) - pace - speed[c]/50; random.IntN(400) == 0 {
				speed[c] = -speed[c]
			}
			at[c] += speed[c] * ticks
			value, slope = append(value, float32(at[c])/one), append(slope, float32(speed[c]*64)/one)
		}
		if i == curved {
			value = slices.Concat(slope, value, slope)
		}
		out.Times.Items, out.Values.Items = append(out.Times.Items, float32(tick)/64), append(out.Values.Items, value...)
	}
	if err := Mend(&out, func(string) {}); err != nil {
		t.Fatal(err)
	}
	return out
}

func eachKind(do func(name string, p cooked.TrackProperty, i cooked.Interpolation)) {
	for _, p := range []cooked.TrackProperty{moves, turns} {
		for _, i := range []cooked.Interpolation{step, linear, curved} {
			do(fmt.Sprint(p, "/", i), p, i)
		}
	}
}

func TestTheErrorIsBoundedBetweenKeysToo(t *testing.T) {
	eachKind(func(name string, p cooked.TrackProperty, i cooked.Interpolation) {
		for _, c := range []struct {
			pace    int
			allowed float64
		}{{10, 1e-5}, {1000, 1e-3}, {30000, 0.02}, {400000, 0.2}} {
			source := wander(t, uint64(c.pace), p, i, 1500, c.pace)
			reduced, worst := source, 0.0
			reduce(&reduced, c.allowed)
			for k, time := range source.Times.Items[1:] {
				for u := range 9 {
					seconds := float64(time) - float64(time-source.Times.Items[k])*float64(u)/8
					a, b, sum := posetest.Sample(&source, seconds), posetest.Sample(&reduced, seconds), 0.0
					for n := range a {
						sum += square(a[n] - b[n])
					}
					worst = max(worst, math.Sqrt(sum))
				}
			}
			if worst > c.allowed+3e-7 || worst < c.allowed*0.7 || !reduced.Whole() {
				t.Errorf("%s: %d keys stray by %v, where %v is allowed", name, len(reduced.Times.Items), worst, c.allowed)
			}
		}
	})
}

func TestZeroDropsOnlyWhatChangesNothing(t *testing.T) {
	times := []float32{0, 1, 2, 3, 4}
	const h = math.Sqrt2 / 2
	for name, c := range map[string]struct {
		track cooked.Track
		want  []float32
	}{
		"constant":     {scalar(linear, times, 7, 7, 7, 7, 7), []float32{0}},
		"line":         {scalar(linear, times, 0, 1, 2, 3, 4), []float32{0, 4}},
		"least bump":   {scalar(linear, times, 1, 1, 1, 1.0000001, 1), []float32{0, 2, 3, 4}},
		"steps":        {scalar(step, times, 0, 0, 1, 1, 1), []float32{0, 2}},
		"flat cubic":   {scalar(curved, times[:2], 0, 5, 0, 0, 5, 0), []float32{0}},
		"arched cubic": {scalar(curved, times[:2], 0, 5, 1, -1, 5, 0), []float32{0, 1}},
		"held turn":    {track(turns, linear, times[:4], h, 0, 0, h, h, 0, 0, h, h, 0, 0, h, 0, 0, 0, 1), []float32{0, 2, 3}},
	} {
		if reduce(&c.track, 0); !slices.Equal(c.track.Times.Items, c.want) || !c.track.Whole() {
			t.Errorf("%s keeps the keys at %v, not %v", name, c.track.Times.Items, c.want)
		}
	}
}

func TestAWheelStillTurnsAllTheWay(t *testing.T) {
	wheel := track(turns, linear, nil)
	for k := range 721 {
		sin, cos := math.Sincos(float64(k) * math.Pi / 360)
		wheel.Times.Items, wheel.Values.Items = append(wheel.Times.Items, float32(k)), append(wheel.Values.Items, float32(sin), 0, 0, float32(cos))
	}
	if reduce(&wheel, 1e-5); len(wheel.Times.Items) < 7 || len(wheel.Times.Items) > 8 {
		t.Errorf("two turns have keys at %v, and need one for each third of a turn", wheel.Times.Items)
	}
}

func TestMend(t *testing.T) {
	nan := float32(math.NaN())
	for _, c := range []struct {
		track      cooked.Track
		want, says string
	}{
		{scalar(linear, []float32{2, 1, 3}, 20, 10, 30), "[1 2 3] [10 20 30]", "out of order"},
		{scalar(linear, []float32{0, 1, 1, 1, 2}, 0, 1, 9, 5, 6), "[0 0.99999994 1 2] [0 1 5 6]", "a jump"},
		{scalar(linear, []float32{0, 0, 1}, 9, 1, 2), "[0 1] [1 2]", "a jump"},
		{scalar(linear, []float32{1, 1}, 4, 4), "[1] [4]", ""},
		{scalar(curved, []float32{0, 1}, nan, 1, 2, 3, 4, nan), "[0 1] [0 1 2 3 4 0]", ""},
		{scalar(linear, []float32{0, nan}, 1, 2), "", "the time of key 1 is NaN"},
		{scalar(linear, []float32{0, 2}, 1, nan), "", "key 1, at 2 s, holds NaN"},
		{track(turns, linear, []float32{0, 1, 2}, 0, 0, 0, 1, 0, 0, 0, -1, 0, 0, 0, 1), "[0 1 2] [0 0 0 1 0 0 0 1 0 0 0 1]", ""},
		{track(turns, linear, []float32{0}, 0, 3, 0, 4), "[0] [0 0.6 0 0.8]", "length 5"},
		{track(turns, linear, []float32{0}, 0, 0, 0, 0), "", "no rotation"},
		{
			track(turns, curved, []float32{0, 1}, 0, 0, 0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, -1, 0, 0, 0, 0),
			"[0 1] [0 0 0 0 0 0 0 1 2 0 0 0 -2 0 0 0 0 0 0 1 0 0 0 0]", "changes sign at 1 s",
		},
	} {
		got, said := "", ""
		if err := Mend(&c.track, func(text string) { said += text }); err != nil {
			said = err.Error()
		} else {
			got = fmt.Sprint(c.track.Times.Items, c.track.Values.Items)
		}
		if got != c.want || !strings.Contains(said, c.says) || c.says == "" && said != "" {
			t.Errorf("got %s and %q, not %s and %q", got, said, c.want, c.says)
		}
	}
}

func TestToleranceIsChecked(t *testing.T) {
	for _, bad := range []string{"-1", `"1mm"`, "true", "1e10"} {
		if _, err := prepare([]byte(`{"tolerance":`+bad+`}`), little); err == nil || !strings.Contains(err.Error(), "must be a number") {
			t.Errorf("a tolerance of %s gives %v", bad, err)
		}
	}
}

func blobOfEachKind(t testing.TB, keys int) []byte {
	s := &Source{Clip: &cooked.Clip{}, Parents: []int{-1, 0}}
	eachKind(func(_ string, p cooked.TrackProperty, i cooked.Interpolation) {
		s.Clip.Tracks = append(s.Clip.Tracks, wander(t, 1, p, i, keys, 100))
		s.Effects = append(s.Effects, Effect{Node: int(i) % 2, Lever: 1, Size: 2})
	})
	blob, err := s.Blob()
	if err != nil {
		t.Fatal(err)
	}
	return blob
}

func TestSameBytesEverywhere(t *testing.T) {
	for _, threads := range []int{1, 4} {
		out, _, err := Cooker.Run([]byte("{}"), little, threads, 1, blobOfEachKind(t, 5000))
		if err != nil {
			t.Fatal(err)
		}
		if got := xxh3.Hash(out[0]); got != 0xea38edf6e7844cc4 {
			t.Errorf("the digest with %d threads is %#x", threads, got)
		}
	}
}

func FuzzCook(f *testing.F) {
	f.Add(blobOfEachKind(f, 4))
	f.Fuzz(func(t *testing.T, blob []byte) {
		out, _, err := Cooker.Run([]byte("{}"), little, 1, 1, blob)
		if err != nil {
			return
		}
		c, err := cooked.ReadClip(out[0])
		if err != nil || slices.ContainsFunc(c.Tracks, func(t cooked.Track) bool { return !t.Whole() }) {
			t.Fatalf("the clip is damaged: %v", err)
		}
	})
}

// The loose tolerance makes long leaps, where a plain greedy search is quadratic.
func BenchmarkReduce(b *testing.B) {
	eachKind(func(name string, p cooked.TrackProperty, i cooked.Interpolation) {
		for _, allowed := range []float64{1e-6, 1e-2} {
			for _, keys := range []int{10_000, 100_000} {
				b.Run(fmt.Sprint(name, "/", allowed, "/", keys), func(b *testing.B) {
					source := wander(b, 1, p, i, keys, 10)
					for b.Loop() {
						reduce(new(source), allowed)
					}
				})
			}
		}
	})
}

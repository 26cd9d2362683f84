// Package posetest plays cooked clips as docs/animation.md tells a game to, for
// tests. It shares no arithmetic with the cookers, and panics on assets that they
// would not write.
package posetest

import (
	"math"
	"sort"

	"github.com/abuild/abuild/internal/cooked"
)

// Sample returns a track's value at a time.
func Sample(track *cooked.Track, seconds float64) []float64 {
	times, width, stride := track.Times.Items, int(track.Components), track.KeyFloats()
	// part is -1 for a cubic's in-tangent, and 1 for its out-tangent.
	at := func(key, part int) []float64 {
		return widen(track.Values.Items[key*stride+(stride-width)/2+part*width:][:width])
	}
	next := sort.Search(len(times), func(k int) bool { return float64(times[k]) > seconds })
	if next == 0 || next == len(times) || track.Interpolation == cooked.InterpolationStep {
		return at(max(next-1, 0), 0)
	}
	span := float64(times[next]) - float64(times[next-1])
	u, from, to := (seconds-float64(times[next-1]))/span, at(next-1, 0), at(next, 0)
	rotation, out := track.Property == cooked.TrackPropertyRotation, make([]float64, width)
	p, q := 1-u, u
	if track.Interpolation == cooked.InterpolationCubic {
		q = u * u * (3 - 2*u)
		p = 1 - q
		addScaled(out, at(next-1, 1), span*u*(1-u)*(1-u))
		addScaled(out, at(next, -1), span*u*u*(u-1))
	} else if angle := math.Acos(min(dot(from, to), 1)); rotation && angle > 1e-6 {
		p, q = math.Sin(p*angle), math.Sin(q*angle)
	}
	addScaled(out, from, p)
	addScaled(out, to, q)
	if rotation {
		length := math.Sqrt(dot(out, out))
		for i := range out {
			out[i] /= length
		}
	}
	return out
}

func widen(values []float32) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = float64(v)
	}
	return out
}

func addScaled(sum, values []float64, by float64) {
	for i, v := range values {
		sum[i] += v * by
	}
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// value returns one property of one node, or rest where no track moves it.
func value(clip *cooked.Clip, target uint64, property cooked.TrackProperty, seconds float64, rest []float32) []float64 {
	if clip != nil {
		i := sort.Search(len(clip.Tracks), func(i int) bool {
			t := &clip.Tracks[i]
			return t.Target > target || t.Target == target && t.Property >= property
		})
		if i < len(clip.Tracks) && clip.Tracks[i].Target == target && clip.Tracks[i].Property == property {
			return Sample(&clip.Tracks[i], seconds)
		}
	}
	return widen(rest)
}

package clip

import (
	"math"
	"sort"

	"github.com/abuild/abuild/internal/cooked"
)

// curve reads a track. Every test on it bounds the error between keys as well as
// at them.
type curve struct {
	times, values []float32
	width, stride int // floats in a value, and in a key
	offset        int // of the value within a key
	rotation      bool
	interpolation cooked.Interpolation
}

func curveOf(t *cooked.Track) *curve {
	c := &curve{
		times: t.Times.Items, values: t.Values.Items, width: int(t.Components), stride: t.KeyFloats(),
		rotation: t.Property == cooked.TrackPropertyRotation, interpolation: t.Interpolation,
	}
	if t.Interpolation == cooked.InterpolationCubic {
		c.offset = c.width
	}
	return c
}

func (c *curve) key(k int) []float32   { return c.values[k*c.stride:][:c.stride] }
func (c *curve) value(k int) []float32 { return c.key(k)[c.offset:][:c.width] }
func (c *curve) span(a, b int) float64 { return float64(c.times[b]) - float64(c.times[a]) }

// reduce drops keys while the track stays within allowed of what it was. The
// keys that stay are unchanged, so a loop's two ends still meet.
func reduce(t *cooked.Track, allowed float64) {
	c := curveOf(t)
	if c.still(allowed) {
		t.Interpolation, t.Times.Items, t.Values.Items = cooked.InterpolationStep, c.times[:1], c.value(0)
		return
	}
	var times, values []float32
	for k := 0; k < len(c.times); k = c.next(k, allowed) {
		times, values = append(times, c.times[k]), append(values, c.key(k)...)
	}
	t.Times.Items, t.Values.Items = times, values
}

// next returns the key to keep after a, or the number of keys. Doubling and then
// halving the leap costs n log n in all, where trying each length costs n².
func (c *curve) next(a int, allowed float64) int {
	good, last := a+1, len(c.times)-1
	if c.interpolation == cooked.InterpolationStep {
		for good < last && distance(c.value(a), c.value(good)) <= allowed {
			good++
		}
		if good == last && distance(c.value(a), c.value(good)) == 0 {
			good++
		}
		return good
	}
	for good < last {
		try := min(a+2*(good-a), last)
		if !c.fits(a, try, allowed) {
			// Search returns just past a leap that it has found to fit, if any does.
			return good + sort.Search(try-good-1, func(i int) bool { return !c.fits(a, good+1+i, allowed) })
		}
		good = try
	}
	return good
}

// fits reports whether the keys between a and b can go.
func (c *curve) fits(a, b int, allowed float64) bool {
	switch {
	case c.interpolation == cooked.InterpolationCubic:
		return c.cubicFits(a, b, c.key(a), c.key(b), allowed)
	case c.rotation:
		return c.arcFits(a, b, allowed)
	}
	// Two straight lines are farthest apart at an end.
	from, to := c.value(a), c.value(b)
	for k := a + 1; k < b; k++ {
		u, sum := c.span(a, k)/c.span(a, b), 0.0
		for i, v := range c.value(k) {
			sum += square(float64(from[i]) + float64(u*(float64(to[i])-float64(from[i]))) - float64(v))
		}
		if sum > square(allowed) {
			return false
		}
	}
	return true
}

// still reports whether the first value can stand for the whole track.
func (c *curve) still(allowed float64) bool {
	if c.interpolation == cooked.InterpolationCubic {
		flat := make([]float32, c.stride)
		copy(flat[c.width:], c.value(0))
		return c.cubicFits(0, len(c.times)-1, flat, flat, allowed)
	}
	if c.rotation {
		allowed = min(allowed, 1) // a cap of the sphere holds its arcs only if it is under half
	}
	for k := range c.times {
		if distance(c.value(0), c.value(k)) > allowed {
			return false
		}
	}
	return true
}

// cubicFits compares the keys from a to b with one piece between the keys from
// and to. Between two keys the difference is a cubic, which stays inside the
// hull of its four Bézier points.
func (c *curve) cubicFits(a, b int, from, to []float32, allowed float64) bool {
	w, whole := c.width, c.span(a, b)
	for k := a; k < b; k++ {
		start, end, third := c.key(k), c.key(k+1), c.span(k, k+1)/3
		u0, u1 := c.span(a, k)/whole, c.span(a, k+1)/whole
		var off, along [4]float64
		for i := range w {
			piece := hermite(from[w+i], from[2*w+i], to[w+i], to[i], whole)
			got := bezier(piece.at(u0), piece.slope(u0)/whole, piece.at(u1), piece.slope(u1)/whole, third)
			want := bezier(float64(start[w+i]), float64(start[2*w+i]), float64(end[w+i]), float64(end[i]), third)
			for p := range off {
				off[p] += square(got[p] - want[p])
				along[p] += float64(want[p] * (want[0] + want[3]))
			}
		}
		worst := math.Sqrt(max(off[0], off[1], off[2], off[3]))
		if c.rotation && worst > 0 {
			// A player brings the result to length 1, which magnifies the error by
			// as much as it is short. The sum of two unit keys is at most 2 long.
			worst /= max(float64(min(along[0], along[1], along[2], along[3])/2)-worst, 0)
		}
		if !(worst <= allowed) {
			return false
		}
	}
	return true
}

// cubic holds the factors of 1, u, u² and u³.
type cubic [4]float64

func hermite(from, outTangent, to, inTangent float32, seconds float64) cubic {
	rise, m0, m1 := float64(to)-float64(from), float64(float64(outTangent)*seconds), float64(float64(inTangent)*seconds)
	return cubic{float64(from), m0, float64(3*rise) - (m0 + m0) - m1, m0 + m1 - (rise + rise)}
}

func (p cubic) at(u float64) float64 {
	return p[0] + float64(u*(p[1]+float64(u*(p[2]+float64(u*p[3])))))
}

func (p cubic) slope(u float64) float64 { return p[1] + float64(u*(p[2]+p[2]+float64(3*u*p[3]))) }

func bezier(from, fromSlope, to, toSlope, third float64) [4]float64 {
	return [4]float64{from, from + float64(fromSlope*third), to - float64(toSlope*third), to}
}

func square(x float64) float64 { return float64(x * x) }

func distance(a, b []float32) float64 {
	sum := 0.0
	for i := range a {
		sum += square(float64(a[i]) - float64(b[i]))
	}
	return math.Sqrt(sum)
}

func dot(a, b []float32) float64 {
	sum := 0.0
	for i := range a {
		sum += float64(float64(a[i]) * float64(b[i]))
	}
	return sum
}

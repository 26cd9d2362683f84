package clip

import "math"

// arcFits is fits for rotations that run along great circles.
//
// Between two keys, let the source cover an arc α and the shortcut an arc β. As
// each has an acceleration of its arc squared, their difference d has
// |d″| ≤ α²|d| + |α² − β²|, and so bulges by at most an eighth of that beyond
// the larger of its two ends.
func (c *curve) arcFits(a, b int, allowed float64) bool {
	from, to := c.value(a), c.value(b)
	chord := distance(from, to)
	if chord > 1 {
		return false // past a third of a turn, a player might soon go the other way round
	}
	whole := arcOf(chord)
	scale, before := sinc(whole), 0.0
	for k := a + 1; k <= b; k++ {
		u := c.span(a, k) / c.span(a, b)
		p, q := float64((1-u)*sinc(float64((1-u)*whole)))/scale, float64(u*sinc(float64(u*whole)))/scale
		sum := 0.0
		for i, v := range c.value(k) {
			got := float64(from[i])
			if chord > 0 {
				got = float64(p*got) + float64(q*float64(to[i]))
			}
			sum += square(got - float64(v))
		}
		off := math.Sqrt(sum)
		if off > allowed {
			return false
		}
		alpha, beta := square(arcOf(distance(c.value(k-1), c.value(k)))), square(whole*c.span(k-1, k)/c.span(a, b))
		if float64(8*max(before, off))+math.Abs(alpha-beta) > allowed*(8-alpha) {
			return false
		}
		before = off
	}
	return true
}

// arcOf returns 2 asin(chord/2), for a chord of the unit circle up to √2. It and
// sinc are series, since package math differs between CPUs.
func arcOf(chord float64) float64 {
	sum, term, x2 := chord, chord, square(chord/2)
	for n := 1.0; n < 100 && term > 1e-15*chord; n += 2 {
		term = float64(term * x2 * n / (n + 1))
		sum += term / (n + 2)
	}
	return sum
}

// sinc returns sin(x)/x, for x up to π/2.
func sinc(x float64) float64 {
	sum, term, x2 := 1.0, 1.0, square(x)
	for n := 2.0; math.Abs(term) > 1e-15; n += 2 {
		term = -term * x2 / (n * (n + 1))
		sum += term
	}
	return sum
}

package vec

import "math"

// SinCos is a series, as math.Sin differs between CPUs. It is exact at right angles, and
// an angle's sine is to the bit its complement's cosine, so that what should cancel does.
func SinCos(degrees float64) (sin, cos float64) {
	degrees = math.Mod(degrees, 360)
	quarters := math.Round(degrees / 90)
	rest := degrees - float64(quarters*90)
	x := rest * (math.Pi / 180)
	sin, cos = 1, 1
	for n := 16.0; n > 0; n -= 2 {
		sin, cos = 1-sin*x*x/float64(n*(n+1)), 1-cos*x*x/float64(n*(n-1))
	}
	if sin = float64(sin * x); math.Abs(rest) == 45 {
		sin, cos = math.Copysign(math.Sqrt2/2, rest), math.Sqrt2/2
	}
	for range int(quarters) & 3 {
		sin, cos = cos, -sin
	}
	return sin, cos
}

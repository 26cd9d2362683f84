package dsp

import "math"

// These stand in for package math, whose results differ between CPUs.

// sinCos takes its angle in turns.
func sinCos(turns float64) (sin, cos float64) {
	x := 2 * math.Pi * (float64(turns) - math.Round(turns))
	return float64(x * sinhOverX(-x*x)), series(-x*x, func(k float64) float64 { return float64(2*k) * (float64(2*k) - 1) })
}

// sinhOverX returns sinh(x)/x, given the square of x.
func sinhOverX(square float64) float64 {
	return series(square, func(k float64) float64 { return float64(2*k) * (float64(2*k) + 1) })
}

// kaiser is the Kaiser-Bessel window, not normalised, for x from -1 to 1.
func kaiser(beta, x float64) float64 {
	return series(beta*beta*(1-float64(x*x)), func(k float64) float64 { return 4 * k * k })
}

// series sums from 1 the terms that are each the last times x/divisor(k).
func series(x float64, divisor func(k float64) float64) float64 {
	sum, term := 1.0, 1.0
	for k := 1.0; math.Abs(term) > 1e-17*math.Abs(sum); k++ {
		term = float64(term * (x / divisor(k)))
		sum += term
	}
	return sum
}

// decibels returns the level of a positive power.
func decibels(power float64) float64 {
	fraction, exponent := math.Frexp(power)
	z := (fraction - 1) / (fraction + 1)
	atanh, odd := 0.0, z
	for k := 1.0; k < 40; k += 2 {
		atanh += odd / k
		odd *= z * z
	}
	return float64(10 / math.Ln10 * (float64(2*atanh) + float64(float64(exponent)*math.Ln2)))
}

// amplitude returns the factor that changes a level by so many decibels.
func amplitude(db float64) float64 {
	octaves := float64(db * (math.Ln10 / 20 / math.Ln2))
	whole := math.Floor(octaves)
	return math.Ldexp(series((octaves-whole)*math.Ln2, func(k float64) float64 { return k }), int(whole))
}

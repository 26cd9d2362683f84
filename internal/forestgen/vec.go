package main

import "math"

// vec is a point, a direction or a colour. Y is up, and a unit is a metre.
type vec struct{ x, y, z float64 }

var (
	up    = vec{0, 1, 0}
	white = vec{1, 1, 1}
)

// rgb reads a colour written as 0xRRGGBB.
func rgb(c int) vec {
	return vec{float64(c >> 16), float64(c >> 8 & 255), float64(c & 255)}.scale(1.0 / 255)
}

func (a vec) add(b vec) vec            { return vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec) sub(b vec) vec            { return vec{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec) scale(s float64) vec      { return vec{a.x * s, a.y * s, a.z * s} }
func (a vec) dot(b vec) float64        { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vec) length() float64          { return math.Sqrt(a.dot(a)) }
func (a vec) unit() vec                { return a.scale(1 / a.length()) }
func (a vec) mix(b vec, t float64) vec { return a.add(b.sub(a).scale(t)) }

// step returns the point that lies distance along dir from a.
func (a vec) step(dir vec, distance float64) vec { return a.add(dir.scale(distance)) }

func (a vec) cross(b vec) vec {
	return vec{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

// across returns the unit vector nearest to a that is square to the unit vector n.
func (a vec) across(n vec) vec { return a.step(n, -a.dot(n)).unit() }

// heading returns the level direction that is this many turns from +X toward +Z.
func heading(turns float64) vec { return vec{cos(turns), 0, sin(turns)} }

// sin takes its angle in turns. It is a series, as math.Sin differs between CPUs.
func sin(turns float64) float64 {
	x := (turns - math.Floor(turns+0.5)) * 2 * math.Pi
	sum, term := x, x
	for n := 2.0; n < 20; n += 2 {
		term *= -x * x / (n * (n + 1))
		sum += term
	}
	return sum
}

func cos(turns float64) float64 { return sin(turns + 0.25) }

// decay is close to e to the power of -x, for x of zero or more.
func decay(x float64) float64 {
	y := 1 / (1 + x/64)
	for range 6 {
		y *= y
	}
	return y
}

func lerp(a, b, t float64) float64 { return a + (b-a)*t }
func clamp(t float64) float64      { return max(0, min(1, t)) }

// smooth eases from 0 at lo to 1 at hi, and lo may be the greater.
func smooth(lo, hi, x float64) float64 {
	t := clamp((x - lo) / (hi - lo))
	return t * t * (3 - 2*t)
}

// fraction returns how far step i is through n steps.
func fraction(i, n int) float64 { return float64(i) / float64(n) }

// rounded rounds each value to the nearest 1/steps.
func rounded(steps float64, values ...float64) []float64 {
	for i, v := range values {
		values[i] = math.Round(v*steps)/steps + 0 // Adding zero drops the sign of -0.
	}
	return values
}

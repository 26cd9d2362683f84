// Package vec is geometry that gives the same bits on every CPU: each product is
// rounded before it is added, so none can be fused. It computes in float64, where
// no product of float32 values overflows or vanishes.
package vec

import "math"

// V is a point or a direction.
type V [3]float64

// At returns the first three of the floats from start on.
func At(values []float32, start int) V {
	v := values[start:][:3]
	return V{float64(v[0]), float64(v[1]), float64(v[2])}
}

// Float32 rounds v.
func (v V) Float32() [3]float32 { return [3]float32{Round(v[0]), Round(v[1]), Round(v[2])} }

// Round rounds x, and never to -0, so that equal values have equal bytes.
func Round(x float64) float32 {
	if r := float32(x); r != 0 {
		return r
	}
	return 0
}

// Add returns v + w.
func (v V) Add(w V) V { return V{v[0] + w[0], v[1] + w[1], v[2] + w[2]} }

// Sub returns v - w.
func (v V) Sub(w V) V { return V{v[0] - w[0], v[1] - w[1], v[2] - w[2]} }

// Scale returns v times s.
func (v V) Scale(s float64) V { return V{float64(v[0] * s), float64(v[1] * s), float64(v[2] * s)} }

// Dot returns the dot product.
func (v V) Dot(w V) float64 { return float64(v[0]*w[0]) + float64(v[1]*w[1]) + float64(v[2]*w[2]) }

// Cross returns the cross product.
func (v V) Cross(w V) V {
	return V{
		float64(v[1]*w[2]) - float64(v[2]*w[1]),
		float64(v[2]*w[0]) - float64(v[0]*w[2]),
		float64(v[0]*w[1]) - float64(v[1]*w[0]),
	}
}

// Length returns the length.
func (v V) Length() float64 { return math.Sqrt(v.Dot(v)) }

// TooLarge reports whether v is NaN, or leaves a float32 no room for the radius of
// bounds around it.
func (v V) TooLarge() bool { return !(v.Length() <= math.MaxFloat32/4) }

// Unit returns v at length 1, or zero and false if it has no direction.
func (v V) Unit() (V, bool) {
	length := v.Length()
	if length > 0 && length <= math.MaxFloat64 {
		return V{v[0] / length, v[1] / length, v[2] / length}, true
	}
	return V{}, false
}

// Reject returns the part of v that is at right angles to the unit vector n.
func (v V) Reject(n V) V { return v.Sub(n.Scale(v.Dot(n))) }

// Perpendicular returns some unit vector at right angles to the unit vector v.
func (v V) Perpendicular() V {
	axis := V{1, 0, 0}
	if math.Abs(v[0]) > 0.9 {
		axis = V{0, 1, 0}
	}
	p, _ := axis.Reject(v).Unit()
	return p
}

// Box is an axis-aligned box. The zero value holds nothing.
type Box struct {
	Low, High V
	Filled    bool
}

// Add grows the box to hold p.
func (b *Box) Add(p V) {
	if !b.Filled {
		*b = Box{p, p, true}
	}
	for c, x := range p {
		b.Low[c], b.High[c] = min(b.Low[c], x), max(b.High[c], x)
	}
}

// Grow makes the box hold another.
func (b *Box) Grow(by Box) {
	if by.Filled {
		b.Add(by.Low)
		b.Add(by.High)
	}
}

// Corners returns those of a box that is filled.
func (b *Box) Corners() (points [8]V) {
	ends := [2]V{b.Low, b.High}
	for i := range points {
		points[i] = V{ends[i&1][0], ends[i>>1&1][1], ends[i>>2][2]}
	}
	return points
}

// Center returns the middle of the box, at a point that float32 can hold.
func (b *Box) Center() V {
	c := b.Low.Add(b.High).Scale(0.5).Float32()
	return At(c[:], 0)
}

// RoundUp returns the least float32 that is not below x.
func RoundUp(x float64) float32 {
	r := Round(x)
	if float64(r) < x {
		return math.Nextafter32(r, float32(math.Inf(1)))
	}
	return r
}

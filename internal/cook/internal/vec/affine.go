package vec

import (
	"math"
	"slices"
)

// Affine is a transform as its columns: three axes and then the origin.
type Affine [4]V

// Identity changes nothing.
var Identity = Affine{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}

// AffineOf reads a matrix of sixteen floats, column by column, but for its last row.
func AffineOf(m []float32) Affine { return Affine{At(m, 0), At(m, 4), At(m, 8), At(m, 12)} }

// Float32 rounds m to such a matrix.
func (m Affine) Float32() (out [16]float32) {
	for i, column := range m {
		*(*[3]float32)(out[4*i:]) = column.Float32()
	}
	out[15] = 1
	return out
}

// TooLarge reports whether any column is.
func (m Affine) TooLarge() bool { return slices.ContainsFunc(m[:], V.TooLarge) }

// Quat is a rotation: x, y, z, w.
type Quat [4]float64

// QuatOf widens a stored rotation.
func QuatOf(q [4]float32) Quat {
	return Quat{float64(q[0]), float64(q[1]), float64(q[2]), float64(q[3])}
}

// Float32 rounds q.
func (q Quat) Float32() [4]float32 {
	return [4]float32{Round(q[0]), Round(q[1]), Round(q[2]), Round(q[3])}
}

// Length returns the length.
func (q Quat) Length() float64 { return math.Sqrt(V(q[:3]).Dot(V(q[:3])) + float64(q[3]*q[3])) }

// Unit returns q at length 1. A zero becomes no rotation.
func (q Quat) Unit() Quat {
	length := q.Length()
	if length == 0 {
		return Quat{0, 0, 0, 1}
	}
	return Quat{q[0] / length, q[1] / length, q[2] / length, q[3] / length}
}

// Compose returns the transform that scales, then rotates by a unit quaternion,
// then moves.
func Compose(translation V, rotation Quat, scale V) Affine {
	m := Affine{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, translation}
	u := V(rotation[:3])
	for i, axis := range m[:3] {
		t := u.Cross(axis).Scale(2)
		m[i] = axis.Add(t.Scale(rotation[3])).Add(u.Cross(t)).Scale(scale[i])
	}
	return m
}

func (m Affine) direction(v V) V { return m[0].Scale(v[0]).Add(m[1].Scale(v[1])).Add(m[2].Scale(v[2])) }

// Point transforms p.
func (m Affine) Point(p V) V { return m.direction(p).Add(m[3]) }

// Mul returns the transform that applies n and then m.
func (m Affine) Mul(n Affine) Affine {
	return Affine{m.direction(n[0]), m.direction(n[1]), m.direction(n[2]), m.Point(n[3])}
}

// Mirrors reports whether m turns triangles inside out.
func (m Affine) Mirrors() bool { return m[0].Cross(m[1]).Dot(m[2]) < 0 }

// Decompose undoes Compose, with a mirror as a negative scale in X. If m has
// shear, the result only comes near it and exact is false.
func (m Affine) Decompose() (rotation Quat, scale V, exact bool) {
	scale = V{m[0].Length(), m[1].Length(), m[2].Length()}
	if m.Mirrors() {
		scale[0] = -scale[0]
	}
	// An axis that is scaled to nothing takes its direction from the others, so
	// start from the longest.
	first := 0
	for i := range scale {
		if math.Abs(scale[i]) > math.Abs(scale[first]) {
			first = i
		}
	}
	second, third := (first+1)%3, (first+2)%3
	axis := func(i int) V { return m[i].Scale(math.Copysign(1, scale[i])) }
	var r [3]V
	var ok bool
	if r[first], ok = axis(first).Unit(); !ok {
		return Quat{0, 0, 0, 1}, scale, true
	}
	if r[second], ok = axis(second).Reject(r[first]).Unit(); !ok {
		if r[second], ok = axis(third).Cross(r[first]).Unit(); !ok {
			r[second] = r[first].Perpendicular()
		}
	}
	r[third] = r[first].Cross(r[second])
	rotation, exact = fromAxes(r), true
	back := Compose(m[3], rotation, scale)
	for i := range scale {
		exact = exact && back[i].Sub(m[i]).Length() <= 1e-3*math.Abs(scale[i])
	}
	return rotation, scale, exact
}

// fromAxes converts the axes of a rotation. Each candidate is the quaternion times
// one of its own components, and the largest has the least error.
func fromAxes(r [3]V) Quat {
	x, y, z := r[0], r[1], r[2]
	candidates := [4]Quat{
		{1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]},
		{x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]},
		{z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]},
		{y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]},
	}
	best := 3
	for i := range 3 {
		if candidates[i][i] > candidates[best][best] {
			best = i
		}
	}
	return candidates[best].Unit()
}

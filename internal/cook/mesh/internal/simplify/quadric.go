package simplify

import "math"

// vector is a struct of float32, unlike vec.V, so that it stays in registers and
// a point's data in few cache lines.
type vector struct{ x, y, z float32 }

func vectorAt(values []float32, i uint32) vector {
	v := values[3*int(i):][:3]
	return vector{v[0], v[1], v[2]}
}

func (a vector) add(b vector) vector { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vector) sub(b vector) vector { return vector{a.x - b.x, a.y - b.y, a.z - b.z} }

func (a vector) times(s float32) vector {
	return vector{float32(a.x * s), float32(a.y * s), float32(a.z * s)}
}

func (a vector) dot(b vector) float32 {
	return float32(a.x*b.x) + float32(a.y*b.y) + float32(a.z*b.z)
}

func (a vector) cross(b vector) vector {
	return vector{float32(a.y*b.z) - float32(a.z*b.y), float32(a.z*b.x) - float32(a.x*b.z), float32(a.x*b.y) - float32(a.y*b.x)}
}

// unit returns a's direction and length, or zeros if it has none to speak of.
func (a vector) unit() (vector, float32) {
	square := a.dot(a)
	if square < 1e-30 {
		return vector{}, 0
	}
	length := float32(math.Sqrt(float64(square)))
	return a.times(1 / length), length
}

// quadric is a weighted sum of squared distances to planes, as a function of the
// offset d from its own point: d·Ad + 2b·d + c. Measured from a shared origin, the
// terms would cancel, and on a fine mesh float32 would keep only noise.
type quadric struct {
	xx, yy, zz, xy, xz, yz float32
	b                      vector
	c, weight              float32
}

// addPlane adds the plane through the point with the unit normal n.
func (q *quadric) addPlane(n vector, weight float32) {
	w := n.times(weight)
	q.xx += float32(w.x * n.x)
	q.yy += float32(w.y * n.y)
	q.zz += float32(w.z * n.z)
	q.xy += float32(w.x * n.y)
	q.xz += float32(w.x * n.z)
	q.yz += float32(w.y * n.z)
}

// at returns the sum at offset d, and half its gradient there.
func (q *quadric) at(d vector) (float32, vector) {
	slope := vector{
		float32(q.xx*d.x) + float32(q.xy*d.y) + float32(q.xz*d.z) + q.b.x,
		float32(q.xy*d.x) + float32(q.yy*d.y) + float32(q.yz*d.z) + q.b.y,
		float32(q.xz*d.x) + float32(q.yz*d.y) + float32(q.zz*d.z) + q.b.z,
	}
	return slope.add(q.b).dot(d) + q.c, slope
}

// absorb adds the quadric of a point from which q's lies at offset d.
func (q *quadric) absorb(r *quadric, d vector) {
	c, b := r.at(d)
	q.xx += r.xx
	q.yy += r.yy
	q.zz += r.zz
	q.xy += r.xy
	q.xz += r.xz
	q.yz += r.yz
	q.b = q.b.add(b)
	q.c += c
	q.weight += r.weight
}

// cost says how dear it is to move the point by d: the sum, and a trace of the
// length, which makes flat regions thin out evenly.
func (q *quadric) cost(d vector) float32 {
	trace := float32(1e-8 * q.weight)
	x := float32((q.xx+trace)*d.x) + float32(2*(float32(q.xy*d.y)+float32(q.xz*d.z)+q.b.x))
	y := float32((q.yy+trace)*d.y) + float32(2*(float32(q.yz*d.z)+q.b.y))
	z := float32((q.zz+trace)*d.z) + float32(2*q.b.z)
	return float32(x*d.x) + float32(y*d.y) + float32(z*d.z) + q.c
}

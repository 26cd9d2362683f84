package collider

import (
	"math"

	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
)

func fitSphere(c *cloud) *cooked.Collider {
	center := smallestBall(c.points).Float32()
	_, radius := farthest(c.points, wide(center))
	s := &cooked.ColliderSphere{Center: center, Radius: vec.RoundUp(radius)}
	return &cooked.Collider{Bounds: roundBounds(center, center, s.Radius), Shape: cooked.ColliderShape{Sphere: s}}
}

// smallestBall returns the centre of the smallest ball around the points. It keeps
// the few points that the ball rests on, and brings in the farthest of the others.
func smallestBall(points []vec.V) vec.V {
	support, center, radius := []vec.V{points[0]}, points[0], 0.0
	answer, least := center, math.Inf(1)
	for range 100 {
		i, distance := farthest(points, center)
		if distance < least {
			answer, least = center, distance
		}
		if distance <= radius*(1+1e-7) {
			break
		}
		support, center, radius = ballThrough(points[i], support)
	}
	return answer
}

// ballThrough returns the smallest ball that has p on its surface and holds up to
// four others.
func ballThrough(p vec.V, others []vec.V) (support []vec.V, center vec.V, radius float64) {
	all := append([]vec.V{p}, others...)
	support, center, radius = all[:1], p, math.Inf(1)
	for subset := 1; subset < 1<<len(others); subset++ {
		on := []vec.V{p}
		for i, q := range others {
			if subset>>i&1 == 1 {
				on = append(on, q)
			}
		}
		if c, ok := circumcenter(on); ok {
			if _, r := farthest(all, c); r < radius {
				support, center, radius = on, c, r
			}
		}
	}
	return support, center, radius
}

// circumcenter returns the nearest point that is as far from each of up to four.
func circumcenter(points []vec.V) (vec.V, bool) {
	var offset vec.V
	var axes []vec.V
	for _, p := range points[1:] {
		d := p.Sub(points[0])
		free := d
		for _, axis := range axes {
			free = free.Reject(axis)
		}
		if free.Length() <= 1e-9*d.Length() {
			return vec.V{}, false
		}
		axis, _ := free.Unit()
		axes = append(axes, axis)
		offset = offset.Add(axis.Scale(d.Scale(0.5).Sub(offset).Dot(d) / axis.Dot(d)))
	}
	return points[0].Add(offset), len(points) <= 4
}

// fitCapsule tries the longest way through the points, and the axes of their box.
func fitCapsule(c *cloud) *cooked.Collider {
	_, longest := simplex(c.points)
	sides := boxAxes(newPolytope(c))
	var tightest *cooked.ColliderCapsule
	least := math.Inf(1)
	for _, axis := range append(sides[:], longest[0]) {
		s := capsuleAlong(c.points, axis)
		r, length := float64(s.Radius), wide(s.End).Sub(wide(s.Start)).Length()
		if volume := r * r * (length + 4*r/3); volume < least {
			tightest, least = s, volume
		}
	}
	return &cooked.Collider{Bounds: roundBounds(tightest.Start, tightest.End, tightest.Radius), Shape: cooked.ColliderShape{Capsule: tightest}}
}

// capsuleAlong returns the thinnest capsule along an axis, as short as that allows.
func capsuleAlong(points []vec.V, axis vec.V) *cooked.ColliderCapsule {
	flat := make([]vec.V, len(points))
	for i, p := range points {
		flat[i] = p.Reject(axis)
	}
	center := smallestBall(flat)
	_, radius := farthest(flat, center)
	low, high := math.Inf(1), math.Inf(-1)
	for i, p := range points {
		off := flat[i].Sub(center)
		dome := math.Sqrt(max(0, float64(radius*radius)-off.Dot(off)))
		low, high = min(low, axis.Dot(p)+dome), max(high, axis.Dot(p)-dome)
	}
	if low > high {
		low = (low + high) / 2
		high = low
	}
	s := &cooked.ColliderCapsule{Start: center.Add(axis.Scale(low)).Float32(), End: center.Add(axis.Scale(high)).Float32()}
	_, radius = best(points, func(p vec.V) float64 { return fromSegment(p, wide(s.Start), wide(s.End)) })
	s.Radius = vec.RoundUp(radius)
	return s
}

func roundBounds(start, end [3]float32, radius float32) cooked.Bounds {
	b := boundsOf([][3]float32{start, end})
	for i := range 3 {
		b.Low[i], b.High[i] = 0-vec.RoundUp(float64(radius)-float64(b.Low[i])), vec.RoundUp(float64(b.High[i])+float64(radius))
	}
	b.Radius = vec.RoundUp(float64(b.Radius) + float64(radius))
	return b
}

package collider

import (
	"math"

	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
)

// fit returns a collider with no shape if s has nothing to make one of.
func fit(s *soup, shape Shape) *cooked.Collider {
	if len(s.points) == 0 {
		return &cooked.Collider{}
	}
	switch shape {
	case Box:
		return fitBox(newCloud(s.points))
	case Sphere:
		return fitSphere(newCloud(s.points))
	case Capsule:
		return fitCapsule(newCloud(s.points))
	case Convex:
		return fitHull(newCloud(s.points))
	case Mesh:
		return fitMesh(s)
	}
	return &cooked.Collider{}
}

func boundsOf(points [][3]float32) cooked.Bounds {
	return modeljob.Bounds(func(yield func(vec.V) bool) {
		for _, p := range points {
			if !yield(wide(p)) {
				return
			}
		}
	})
}

// cloud is one point or more. Points that are near in a mesh's list are mostly
// near in space, so a box around each run of them lets a search skip most.
type cloud struct {
	points []vec.V
	runs   []vec.Box
	// noise is how far rounding to float32 may have moved points apart.
	noise float64
}

const runLength = 64

func newCloud(points [][3]float32) *cloud {
	c := &cloud{points: make([]vec.V, len(points)), runs: make([]vec.Box, (len(points)+runLength-1)/runLength)}
	largest := 0x1p-100
	for i, p := range points {
		c.points[i] = wide(p)
		c.runs[i/runLength].Add(c.points[i])
	}
	for _, run := range c.runs {
		for axis := range 3 {
			largest = max(largest, -run.Low[axis], run.High[axis])
		}
	}
	c.noise = largest / (1 << 22)
	return c
}

// reach returns the greatest dot product of a point with the direction, or floor
// if that is more.
func (c *cloud) reach(direction vec.V, floor float64) float64 {
	for i := range c.runs {
		corner := c.runs[i].High
		for axis, d := range direction {
			if d < 0 {
				corner[axis] = c.runs[i].Low[axis]
			}
		}
		if direction.Dot(corner) <= floor {
			continue
		}
		for _, p := range c.points[i*runLength : min(len(c.points), (i+1)*runLength)] {
			if d := direction.Dot(p); d > floor {
				floor = d
			}
		}
	}
	return floor
}

// span returns the range that the points cover along a direction.
func (c *cloud) span(direction vec.V) (low, high float64) {
	return -c.reach(direction.Scale(-1), math.Inf(-1)), c.reach(direction, math.Inf(-1))
}

// best returns the first point with the highest score.
func best(points []vec.V, score func(vec.V) float64) (index int, highest float64) {
	highest = math.Inf(-1)
	for i, p := range points {
		if s := score(p); s > highest {
			index, highest = i, s
		}
	}
	return index, highest
}

func farthest(points []vec.V, from vec.V) (index int, distance float64) {
	index, squared := best(points, func(p vec.V) float64 { return p.Sub(from).Dot(p.Sub(from)) })
	return index, math.Sqrt(squared)
}

// simplex returns four points that lie far apart, and right-handed unit axes along
// which they do: the first the longest way, and the last the thinnest.
func simplex(points []vec.V) (corners [4]int, axes [3]vec.V) {
	corners[0], _ = farthest(points, points[0])
	origin := points[corners[0]]
	corners[1], _ = farthest(points, origin)
	var ok bool
	if axes[0], ok = points[corners[1]].Sub(origin).Unit(); !ok {
		return corners, worldAxes
	}
	corners[2], _ = best(points, func(p vec.V) float64 {
		off := p.Sub(origin).Cross(axes[0])
		return off.Dot(off)
	})
	// For points on one line this cross product is mere rounding, in any direction.
	normal := axes[0].Cross(points[corners[2]].Sub(origin))
	if normal, _ = normal.Unit(); math.Abs(normal.Dot(axes[0])) > 1e-9 || normal == (vec.V{}) {
		normal = axes[0].Perpendicular()
	}
	axes[1], axes[2] = normal.Cross(axes[0]), normal
	corners[3], _ = best(points, func(p vec.V) float64 { return math.Abs(p.Sub(origin).Dot(normal)) })
	return corners, axes
}

var worldAxes = [3]vec.V{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}

package collider

import (
	"math"

	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
)

func fitBox(c *cloud) *cooked.Collider {
	box := &cooked.ColliderBox{}
	axes := boxAxes(newPolytope(c))
	rotation, _, _ := vec.Affine{axes[0], axes[1], axes[2]}.Decompose()
	box.Rotation = rotation.Float32()
	// The rest is measured along the axes that a game will get from the stored numbers.
	frame := vec.Compose(vec.V{}, vec.QuatOf(box.Rotation).Unit(), vec.V{1, 1, 1})
	var low, high vec.V
	for i := range 3 {
		low[i], high[i] = c.span(frame[i])
	}
	box.Center = frame.Point(low.Add(high).Scale(0.5)).Float32()
	frame[3] = wide(box.Center)
	for i := range 3 {
		middle := frame[i].Dot(frame[3])
		box.HalfExtents[i] = vec.RoundUp(max(high[i]-middle, middle-low[i]))
	}
	bounds := modeljob.Bounds(func(yield func(vec.V) bool) {
		for corner := range 8 {
			p := wide(box.HalfExtents)
			for i := range p {
				p[i] = math.Copysign(p[i], float64(corner>>i&1)-0.5)
			}
			if !yield(frame.Point(p)) {
				return
			}
		}
	})
	return &cooked.Collider{Bounds: bounds, Shape: cooked.ColliderShape{Box: box}}
}

// boxAxes tries the boxes that lie on one of the larger faces with a side along an
// edge. It keeps the mesh's own axes unless one is clearly tighter, or fits exactly.
func boxAxes(p *polytope) [3]vec.V {
	const facesTried = 32
	width := func(axis vec.V) float64 {
		low, high := math.Inf(1), math.Inf(-1)
		for _, v := range p.vertices {
			d := axis.Dot(v)
			if d < low {
				low = d
			}
			if d > high {
				high = d
			}
		}
		return high - low
	}
	var edges []vec.V
	for _, face := range p.faces {
		for i, from := range face {
			if to := face[(i+1)%len(face)]; from < to {
				along, _ := p.vertices[to].Sub(p.vertices[from]).Unit()
				edges = append(edges, along)
			}
		}
	}
	aligned := width(worldAxes[0]) * width(worldAxes[1]) * width(worldAxes[2])
	axes, least := worldAxes, aligned
	for _, face := range p.faces[:min(len(p.faces), facesTried)] {
		normal := p.normal(face)
		height := width(normal)
		for _, along := range edges {
			side := normal.Cross(along)
			if side.Length() < 0.01 {
				continue
			}
			side, _ = side.Unit()
			if volume := height * width(side) * width(normal.Cross(side)); volume < least {
				axes, least = [3]vec.V{normal, side, normal.Cross(side)}, volume
			}
		}
	}
	if least < 0.9*aligned || least < 0.999*aligned && 0.999*least < p.volume {
		return leastTurned(axes)
	}
	return worldAxes
}

// leastTurned orders and flips a box's axes so that each is near the one it stands for.
func leastTurned(axes [3]vec.V) [3]vec.V {
	for i := range 2 {
		j, _ := best(axes[i:], func(v vec.V) float64 { return math.Abs(v[i]) })
		axes[i], axes[i+j] = axes[i+j], axes[i]
		axes[i] = axes[i].Scale(math.Copysign(1, axes[i][i]))
	}
	axes[2] = axes[0].Cross(axes[1])
	return axes
}

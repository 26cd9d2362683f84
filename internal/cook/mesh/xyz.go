package mesh

import (
	"math"

	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
)

// xyz is vec.V for the loops over every corner or vertex: the compiler keeps a
// struct in registers, and an array in memory. It rounds products as vec.V does.
type xyz struct{ x, y, z float64 }

func xyzOf(values []float32, vertex int) xyz {
	v := values[3*vertex:][:3]
	return xyz{float64(v[0]), float64(v[1]), float64(v[2])}
}

func (v xyz) sub(w xyz) xyz { return xyz{v.x - w.x, v.y - w.y, v.z - w.z} }

func (v xyz) scale(s float64) xyz { return xyz{float64(v.x * s), float64(v.y * s), float64(v.z * s)} }

func (v xyz) dot(w xyz) float64 { return float64(v.x*w.x) + float64(v.y*w.y) + float64(v.z*w.z) }

// bounds centres the sphere on the box.
func bounds(lists ...[]float32) cooked.Bounds {
	var e extent
	for _, positions := range lists {
		e.add(&stream{width: 3, values: positions})
	}
	box := vec.Box{Low: vec.At(e.low[:], 0), High: vec.At(e.high[:], 0)}
	b := cooked.Bounds{Low: box.Low.Float32(), High: box.High.Float32(), Center: box.Center().Float32()}
	center, farthest := xyzOf(b.Center[:], 0), 0.0
	for _, positions := range lists {
		for v := range len(positions) / 3 {
			if offset := xyzOf(positions, v).sub(center); offset.dot(offset) > farthest {
				farthest = offset.dot(offset)
			}
		}
	}
	b.Radius = vec.RoundUp(math.Sqrt(farthest))
	return b
}

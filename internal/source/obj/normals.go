package obj

import (
	"math"
	"slices"

	"github.com/abuild/abuild/internal/source/gltf"
)

func lacksNormal(c corner) bool { return c.normal == none }

// makeNormals gives one to each corner of a face that lacks it, but for the draws
// that are flat throughout, which is what glTF means by no normals. A smoothing
// group's faces share theirs across objects and materials, weighted by angle.
func (m *Model) makeNormals() {
	type joint struct{ position, group int32 }
	type shared struct{ group, normal int32 }
	var first []shared // by position, as most are in one group alone
	others := map[joint]int32{}
	var sums []point
	newNormal := func(sum point) int32 {
		sums = append(sums, sum)
		return int32(len(m.normals) + len(sums) - 1)
	}
	find := func(j joint) int32 {
		if first == nil {
			first = make([]shared, len(m.positions))
		}
		if first[j.position].group == 0 {
			first[j.position] = shared{j.group, newNormal(point{})}
		}
		if first[j.position].group == j.group {
			return first[j.position].normal
		}
		if _, ok := others[j]; !ok {
			others[j] = newNormal(point{})
		}
		return others[j]
	}
	for d := range m.draws {
		if d.mode != gltf.Triangles || !slices.ContainsFunc(d.elements, func(e element) bool { return e.smoothing != 0 || !lacksNormal(m.corners[e.start]) }) {
			continue
		}
		for _, e := range d.elements {
			corners := m.cornersOf(e)
			if !slices.ContainsFunc(corners, lacksNormal) {
				continue
			}
			facing, flat := m.facing(corners), int32(none)
			if e.smoothing == 0 {
				flat = newNormal(facing)
			}
			for i := range corners {
				switch c := &corners[i]; {
				case !lacksNormal(*c):
				case e.smoothing == 0:
					c.normal = flat
				default:
					c.normal = find(joint{c.position, e.smoothing})
					weight := m.angle(corners, i)
					for axis, x := range facing {
						sums[int(c.normal)-len(m.normals)][axis] += float64(weight * x)
					}
				}
			}
		}
	}
	for _, sum := range sums {
		n := sum.unit()
		if n == (point{}) {
			n[1] = 1 // its faces have no area, or cancel
		}
		m.normals = append(m.normals, [3]float32{float32(n[0]), float32(n[1]), float32(n[2])})
	}
}

// angle is that at a corner, within 0.0001 radians.
func (m *Model) angle(corners []corner, i int) float64 {
	p := m.point(corners[i])
	before, after := m.point(corners[(i+len(corners)-1)%len(corners)]), m.point(corners[(i+1)%len(corners)])
	cosine := before.minus(p).unit().dot(after.minus(p).unit())
	x := min(math.Abs(cosine), 1)
	acute := float64(math.Sqrt(1-x) * (1.5707288 + float64(x*(-0.2121144+float64(x*(0.074261-float64(x*0.0187293)))))))
	if cosine < 0 {
		return math.Pi - acute
	}
	return acute
}

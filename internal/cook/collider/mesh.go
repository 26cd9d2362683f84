package collider

import (
	"math"

	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
)

// fitMesh lays out triangles in the order of the tree's leaves, and vertices in the
// order of their first use.
func fitMesh(s *soup) *cooked.Collider {
	items := make([]item, 0, len(s.triangles))
	for i, t := range s.triangles {
		a, b, c := s.points[t[0]], s.points[t[1]], s.points[t[2]]
		if wide(b).Sub(wide(a)).Cross(wide(c).Sub(wide(a))) == (vec.V{}) {
			continue
		}
		box := extent{a, a}
		box.add(&extent{b, b})
		box.add(&extent{c, c})
		items = append(items, item{box, uint32(i)})
	}
	if len(items) == 0 {
		return &cooked.Collider{}
	}
	m := &cooked.ColliderMesh{}
	m.Nodes.Items = buildTree(items)
	m.Triangles.Items = make([][3]uint32, len(items))
	const unused = math.MaxUint32
	numbers := make([]uint32, len(s.points))
	for i := range numbers {
		numbers[i] = unused
	}
	welded := make(map[[3]float32]uint32, min(len(s.points), len(items)))
	for i, it := range items {
		for corner, point := range s.triangles[it.triangle] {
			if numbers[point] == unused {
				number, ok := welded[s.points[point]]
				if !ok {
					number = uint32(len(welded))
					welded[s.points[point]] = number
					m.Vertices.Items = append(m.Vertices.Items, s.points[point])
				}
				numbers[point] = number
			}
			m.Triangles.Items[i][corner] = numbers[point]
		}
	}
	return &cooked.Collider{Bounds: boundsOf(m.Vertices.Items), Shape: cooked.ColliderShape{Mesh: m}}
}

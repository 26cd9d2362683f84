// Package order arranges a mesh for the GPU: its triangles so that a vertex is
// shaded few times, and its vertices so that they are read front to back.
package order

// Unused stands, in the result of Vertices, for a vertex that no index names.
const Unused = ^uint32(0)

// Vertices numbers the vertices in the order that the lists first name them,
// and rewrites the lists to match. It returns each old vertex's new number, and
// how many are in use.
func Vertices(vertices int, lists ...[]uint32) (moved []uint32, used int) {
	moved = make([]uint32, vertices)
	for v := range moved {
		moved[v] = Unused
	}
	for _, list := range lists {
		for i, v := range list {
			if moved[v] == Unused {
				moved[v] = uint32(used)
				used++
			}
			list[i] = moved[v]
		}
	}
	return moved, used
}

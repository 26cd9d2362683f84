package order

// Triangles reorders, in place, the triangles of a list whose indices are all
// below vertices. Each keeps its corners in their order.
func Triangles(indices []uint32, vertices int) {}

// Package simplify makes levels of detail.
package simplify

// Mesh is a welded list of triangles. Chain only reads it.
type Mesh struct {
	Indices   []uint32
	Positions []float32 // three finite numbers to a vertex
	Normals   []float32 // three to a vertex, or nil
	// Attributes are the others whose seams must stay, such as UVs, colours and
	// weights, each with any whole count of numbers to a vertex. Tangents follow
	// the normals and UVs, and do not belong here.
	Attributes [][]float32
	Locked     []bool // the vertices that every level keeps, or nil
}

// Level is one level of detail, over the mesh's own vertices.
type Level struct {
	Indices []uint32
	Error   float32 // how far it strays from the mesh, in the mesh's units
}

// Chain returns a level for each of a falling list of triangle counts.
func Chain(m Mesh, targets []int, threads int) []Level {
	levels := make([]Level, len(targets))
	for i := range levels {
		levels[i].Indices = append([]uint32(nil), m.Indices...)
	}
	return levels
}

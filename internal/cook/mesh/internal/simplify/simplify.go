// Package simplify makes levels of detail by collapsing edges onto existing
// vertices, cheapest first by Garland and Heckbert's quadric error.
//
// It works on points: a point is a position, with all the vertices that lie
// there. A point on a border or a seam moves only along it, and takes all its
// vertices with it, so neither opens.
//
//	points.go    joins vertices into points, and finds who touches whom
//	wedges.go    parts a point's vertices by the seams to keep
//	classify.go  finds borders, seams and corners
//	quadric.go   the cost of moving a point
//	pass.go      picks the cheapest collapses
//	sweep.go     goes through them, on several threads
//	collapse.go  checks one and makes it
//	measure.go   measures how far a level strays
package simplify

import (
	"slices"

	"github.com/abuild/abuild/internal/parallel"
)

// Mesh is a welded list of triangles. Chain only reads it.
type Mesh struct {
	Indices   []uint32
	Positions []float32 // three finite numbers to a vertex
	Normals   []float32 // three to a vertex, or nil
	// Attributes are the others whose seams must stay, such as UVs, colours and
	// weights, each with any whole count of numbers to a vertex. Of tangents, which
	// follow the normals and UVs, only the handedness belongs here.
	Attributes [][]float32
	Locked     []bool // the vertices whose positions every level keeps, or nil
}

// Level is one level of detail, over the mesh's own vertices.
type Level struct {
	Indices []uint32
	Error   float32 // how far it strays from the mesh, in the mesh's units
}

// Chain returns a level for each of a falling list of triangle counts. Each is
// made from the one before and measured against the mesh, and its error is no
// less than that one's. A level stops above its count where no more edges can
// collapse, and is empty only if the mesh is.
func Chain(m Mesh, targets []int, threads int) []Level {
	levels := make([]Level, len(targets))
	if len(targets) == 0 {
		return levels
	}
	s := newSimplifier(m, threads)
	if len(s.corners) == 0 { // no triangle has three points
		for i := range levels {
			levels[i].Indices = append([]uint32(nil), m.Indices[:min(3, len(m.Indices))]...)
		}
		return levels
	}
	original := s.clone(threads)
	s.classify()
	var worst float32
	for i, target := range targets {
		s.reduce(max(target, 1))
		worst = s.measure(&original, worst)
		indices := s.vertices
		if i < len(targets)-1 {
			indices = slices.Clone(indices)
		}
		s.suitNormals(indices)
		levels[i] = Level{indices, s.inMeshUnits(worst)}
	}
	return levels
}

const none = ^uint32(0)

type simplifier struct {
	mesh    Mesh
	threads int
	scale   float64 // from the mesh's units to the points'

	surface
	vertices []uint32 // by corner
	faces    []face   // by triangle

	// By vertex. A wedge is the vertices of one point with no seam between them.
	wedge   []uint32 // the first of its wedge
	sibling []uint32 // the next of its wedge, in a circle

	// By point.
	wedges   []uint8 // how many, up to 255
	kinds    []kind
	along    [][2]uint32 // a sliding point's neighbours on its border or seam
	quadrics []quadric
	moves    []move
	flags    []flag
	heir     []uint32 // the point that it collapsed onto, or itself

	lastLimit uint16 // the dearest grade of the pass before
}

// face is what a triangle remembers of the mesh.
type face struct {
	x, y, z int8 // its first normal
	changed bool
}

func (f face) normal() vector { return vector{float32(f.x), float32(f.y), float32(f.z)} }

// spans shares out the numbers below n in runs.
func (s *simplifier) spans(n int, work func(from, to uint32)) {
	const run = 1 << 13
	parallel.For(s.threads, (n+run-1)/run, func(i int) { work(uint32(i*run), uint32(min(n, (i+1)*run))) })
}

// suitNormals takes the triangles as they stand. On a faceted surface, it gives each
// corner of a changed triangle the vertex whose normal suits it best.
func (s *simplifier) suitNormals(out []uint32) {
	if s.mesh.Normals == nil {
		return
	}
	s.spans(len(out), func(from, to uint32) {
		for c := from; c < to; c++ {
			first := out[c]
			if s.sibling[first] == first || !s.faces[c/3].changed {
				continue
			}
			n := s.normal(c / 3)
			best := n.dot(vectorAt(s.mesh.Normals, first))
			for v, tried := s.sibling[first], 0; v != first && tried < maxRing; v, tried = s.sibling[v], tried+1 {
				if fit := n.dot(vectorAt(s.mesh.Normals, v)); fit > best {
					best, out[c] = fit, v
				}
			}
		}
	})
}

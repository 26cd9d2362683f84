package mesh

import (
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook/mesh/internal/order"
	"github.com/abuild/abuild/internal/cook/mesh/internal/simplify"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

// arrange orders the triangles for the vertex cache, and then the vertices for
// fetching. Points and lines keep the order that they are drawn in.
func (d *draw) arrange(threads int) {
	if d.topology != cooked.TopologyTriangles {
		return
	}
	order.TrianglesOn(threads, d.indices, d.vertices())
	moved, used := order.Vertices(d.vertices(), d.indices)
	origin := make([]uint32, used)
	for from, to := range moved {
		origin[to] = uint32(from)
	}
	d.gather(threads, origin)
}

// junctions marks, for each draw, the vertices at whose position another draw has
// one too. While those stay, no crack opens between the two, even where a game
// draws them at different levels.
func junctions(draws []*draw) [][]bool {
	marks := make([][]bool, len(draws))
	if len(draws) < 2 {
		return marks
	}
	var all []float32
	for _, d := range draws {
		all = append(all, d.positions()...)
	}
	class, first := classify([]stream{{width: 3, values: all}})
	shared, start := make([]bool, len(first)), 0
	for _, d := range draws {
		for _, c := range class[start:][:d.vertices()] {
			shared[c] = shared[c] || int(first[c]) < start
		}
		start += d.vertices()
	}
	for i, d := range draws {
		marks[i] = make([]bool, d.vertices())
		for v := range marks[i] {
			marks[i][v] = shared[class[v]]
		}
		class = class[d.vertices():]
	}
	return marks
}

// seams returns what must not be mixed where vertices share a position.
func (d *draw) seams() (values [][]float32) {
	var moves []stream
	for _, s := range d.streams {
		if s.target == base && s.semantic >= uv {
			values = append(values, s.values)
		} else if s.target != base && s.semantic == position {
			moves = append(moves, s)
		}
	}
	if moves != nil {
		// Closed lips meet in a seam that only their deltas show. One number stands
		// for all of a vertex's, since seams are found by comparing.
		class, _ := classify(moves)
		marks := make([]float32, len(class))
		for v, c := range class {
			marks[v] = math.Float32frombits(math.Float32bits(1) + c)
		}
		values = append(values, marks)
	}
	if tangents := d.values(base, tangent, 0); tangents != nil && slices.ContainsFunc(d.bindings, gltf.Binding.IsNormalMap) {
		// UVs are equal on both sides of the line that they are mirrored in.
		signs := make([]float32, d.vertices())
		for v := range signs {
			signs[v] = tangents[4*v+3]
		}
		values = append(values, signs)
	}
	return values
}

// makeLevels gives a draw a level for each share, even one that cannot lose a
// triangle.
func (d *draw) makeLevels(shares []float64, locked []bool, threads int) {
	d.levels = make([]level, len(shares))
	if d.topology != cooked.TopologyTriangles {
		return
	}
	m := simplify.Mesh{Indices: d.indices, Positions: d.positions(), Normals: d.values(base, normal, 0), Attributes: d.seams(), Locked: locked}
	targets := make([]int, len(shares))
	for i, share := range shares {
		targets[i] = max(1, int(share*float64(len(d.indices)/3)))
	}
	count, deviation := len(d.indices), float32(0)
	for i, l := range simplify.Chain(m, targets, threads) {
		if len(l.Indices) > 0 && len(l.Indices) < count {
			order.TrianglesOn(threads, l.Indices, d.vertices())
			d.levels[i].indices, count, deviation = l.Indices, len(l.Indices), max(deviation, l.Error)
		}
		d.levels[i].deviation = deviation
	}
}

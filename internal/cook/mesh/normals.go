package mesh

import (
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
)

// anyNormal stands in where no face has an area.
var anyNormal = vec.V{0, 0, 1}

// faceNormal is as long as twice the triangle's area.
func faceNormal(positions []float32, triangle []uint32) vec.V {
	a := vec.At(positions, 3*int(triangle[0]))
	return vec.At(positions, 3*int(triangle[1])).Sub(a).Cross(vec.At(positions, 3*int(triangle[2])).Sub(a))
}

func unitOr(v, otherwise vec.V) vec.V {
	if u, ok := v.Unit(); ok {
		return u
	}
	return otherwise
}

func store(values []float32, start int, v vec.V) { *(*[3]float32)(values[start:]) = v.Float32() }

// storeDelta stores what takes the direction at rest to v, or nothing if v has
// no direction.
func storeDelta(deltas []float32, start int, v, rest vec.V) {
	if u, ok := v.Unit(); ok {
		rounded := u.Float32()
		store(deltas, start, vec.At(rounded[:], 0).Sub(rest))
	}
}

// makeFlatNormals gives each face its own normal, at rest and in every morph
// target, as glTF asks.
func (d *draw) makeFlatNormals() error {
	shapes, faces := d.shapes(position), len(d.indices)/3
	if tooLarge(faces, 3*len(shapes)) {
		return cooked.ErrTooLarge
	}
	streams := make([]stream, len(shapes))
	for i, target := range shapes {
		positions, normals := d.morphed(target, position, 0), make([]float32, 3*faces)
		for at := 0; at < len(normals); at += 3 {
			if n := faceNormal(positions, d.indices[at:]); target == base {
				store(normals, at, unitOr(n, anyNormal))
			} else {
				storeDelta(normals, at, n, vec.At(streams[0].values, at))
			}
		}
		streams[i] = stream{role: role{target, normal, 0}, width: 3, values: normals}
	}
	faceOf := make([]uint32, len(d.indices))
	for corner := range faceOf {
		faceOf[corner] = uint32(corner / 3)
	}
	return d.attach(streams, faceOf)
}

// normalize makes a direction of unit length, and reports whether it has one. One
// that is near enough keeps the source's bits.
func normalize(values []float32, start int) bool {
	if v := xyzOf(values[start:], 0); math.Abs(v.dot(v)-1) < 1e-5 {
		return true
	}
	u, ok := vec.At(values, start).Unit()
	store(values, start, u)
	return ok
}

// mendNormals makes every normal of unit length.
func (d *draw) mendNormals() {
	normals := d.values(base, normal, 0)
	var lost []int
	for v := range d.vertices() {
		if !normalize(normals, 3*v) {
			lost = append(lost, v)
		}
	}
	if len(lost) == 0 {
		return
	}
	d.warn("recalculate the normals and export the model again", "%d normals have no direction, and are taken from the faces", len(lost))
	sums := make([]vec.V, d.vertices())
	if d.topology == cooked.TopologyTriangles {
		for triangle := range slices.Chunk(d.indices, 3) {
			n := faceNormal(d.positions(), triangle)
			for _, v := range triangle {
				sums[v] = sums[v].Add(n)
			}
		}
	}
	for _, v := range lost {
		store(normals, 3*v, unitOr(sums[v], anyNormal))
	}
}

// mendTangents is silent, since exporters write zeros wherever UVs have no area.
func (d *draw) mendTangents() {
	tangents, normals := d.values(base, tangent, 0), d.values(base, normal, 0)
	for v := range d.vertices() {
		if !normalize(tangents, 4*v) {
			store(tangents, 4*v, vec.At(normals, 3*v).Perpendicular())
		}
		tangents[4*v+3] = sign(tangents[4*v+3] < 0)
	}
}

func sign(negative bool) float32 {
	if negative {
		return -1
	}
	return 1
}

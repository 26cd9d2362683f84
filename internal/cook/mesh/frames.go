package mesh

import (
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/source/gltf"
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

// split copies each vertex whose triangles differ in their keys, and returns the
// key of every vertex. A vertex looks only among its latest copies, which keeps
// the tip of a fine cone from costing the square of its faces.
func split[K comparable](g *gltf.Geometry, keyOf func(triangle []uint32) K) []K {
	const lookBack = 8
	latest := slices.Repeat([]int32{-1}, g.Vertices())
	var keys []K
	var earlier []int32
	var origin []uint32
	for triangle := range slices.Chunk(g.Indices, 3) {
		key := keyOf(triangle)
		for c, v := range triangle {
			at := latest[v]
			for tries := 1; at >= 0 && keys[at] != key; tries++ {
				if at = earlier[at]; tries == lookBack {
					at = -1
				}
			}
			if at < 0 {
				at = int32(len(keys))
				keys, earlier, origin = append(keys, key), append(earlier, latest[v]), append(origin, v)
				latest[v] = at
			}
			triangle[c] = uint32(at)
		}
	}
	for i, a := range g.Attributes {
		width := a.Semantic.Width()
		values := make([]float32, 0, width*len(origin))
		for _, v := range origin {
			values = append(values, a.Values[int(v)*width:][:width]...)
		}
		g.Attributes[i].Values = values
	}
	return keys
}

func flatNormals(g *gltf.Geometry) {
	positions := g.Values(gltf.Position, 0)
	keys := split(g, func(triangle []uint32) [3]float32 {
		return unitOr(faceNormal(positions, triangle), anyNormal).Float32()
	})
	normals := make([]float32, 0, 3*len(keys))
	for _, n := range keys {
		normals = append(normals, n[:]...)
	}
	g.Put(gltf.Normal, 0, normals)
}

// normalize makes a direction of unit length, and reports whether it has one. One
// that is near enough keeps the source's bits.
func normalize(values []float32, start int) bool {
	v := vec.At(values, start)
	if math.Abs(v.Dot(v)-1) < 1e-5 {
		return true
	}
	u, ok := v.Unit()
	store(values, start, u)
	return ok
}

// mendNormals makes every normal of unit length, and returns how many had none.
func mendNormals(g *gltf.Geometry) int {
	normals, positions := g.Values(gltf.Normal, 0), g.Values(gltf.Position, 0)
	sums := map[uint32]vec.V{}
	for v := range g.Vertices() {
		if !normalize(normals, 3*v) {
			sums[uint32(v)] = vec.V{}
		}
	}
	if len(sums) > 0 && g.Mode == gltf.Triangles {
		for triangle := range slices.Chunk(g.Indices, 3) {
			for _, v := range triangle {
				if sum, bad := sums[v]; bad {
					sums[v] = sum.Add(faceNormal(positions, triangle))
				}
			}
		}
	}
	for v, sum := range sums {
		store(normals, 3*int(v), unitOr(sum, anyNormal))
	}
	return len(sums)
}

// mendTangents is silent, since exporters write zeros wherever UVs have no area.
func mendTangents(g *gltf.Geometry) {
	tangents, normals := g.Values(gltf.Tangent, 0), g.Values(gltf.Normal, 0)
	for v := range g.Vertices() {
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

// uvSlope returns the direction in which U grows over a triangle, or zero if its
// UVs have no area, and whether the texture is mirrored there. V grows downwards
// in glTF, so UVs that are not mirrored run clockwise.
func uvSlope(positions, uvs []float32, triangle []uint32) (along vec.V, mirrored bool) {
	var p, uv [3]vec.V
	for c, v := range triangle {
		p[c], uv[c] = vec.At(positions, 3*int(v)), vec.V{float64(uvs[2*v]), float64(uvs[2*v+1])}
	}
	d1, d2 := uv[1].Sub(uv[0]), uv[2].Sub(uv[0])
	area := d1.Cross(d2)[2]
	return p[1].Sub(p[0]).Scale(d2[1]).Sub(p[2].Sub(p[0]).Scale(d1[1])).Scale(area), area > 0
}

// makeTangents averages the slopes around each vertex, each laid flat against the
// vertex's normal and weighted by its corner's angle. A vertex on a seam of
// mirrored UVs is split, since its two sides would cancel.
func makeTangents(g *gltf.Geometry, set int) {
	positions, uvs := g.Values(gltf.Position, 0), g.Values(gltf.TexCoord, set)
	mirrored := split(g, func(triangle []uint32) bool {
		_, mirrored := uvSlope(positions, uvs, triangle)
		return mirrored
	})
	positions, uvs = g.Values(gltf.Position, 0), g.Values(gltf.TexCoord, set)
	normals, sums := g.Values(gltf.Normal, 0), make([]vec.V, len(mirrored))
	for triangle := range slices.Chunk(g.Indices, 3) {
		along, _ := uvSlope(positions, uvs, triangle)
		for c, v := range triangle {
			n, p := vec.At(normals, 3*int(v)), vec.At(positions, 3*int(v))
			a, _ := vec.At(positions, 3*int(triangle[(c+1)%3])).Sub(p).Reject(n).Unit()
			b, _ := vec.At(positions, 3*int(triangle[(c+2)%3])).Sub(p).Reject(n).Unit()
			t, _ := along.Reject(n).Unit()
			sums[v] = sums[v].Add(t.Scale(acos(a.Dot(b))))
		}
	}
	tangents := make([]float32, 4*len(sums))
	for v, sum := range sums {
		t, ok := sum.Unit()
		if !ok {
			t = vec.At(normals, 3*v).Perpendicular()
		}
		store(tangents, 4*v, t)
		tangents[4*v+3] = sign(mirrored[v])
	}
	g.Put(gltf.Tangent, 0, tangents)
}

// acos is within 0.0001 of math.Acos, whose bits differ between CPUs.
func acos(x float64) float64 {
	a, sum := min(math.Abs(x), 1), 0.0
	for _, coefficient := range [...]float64{-0.0187293, 0.0742610, -0.2121144, 1.5707288} {
		sum = float64(sum*a) + coefficient
	}
	angle := float64(sum * math.Sqrt(1-a))
	if x < 0 {
		return math.Pi - angle
	}
	return angle
}

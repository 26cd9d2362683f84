package mesh_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/mesh"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

var little = cook.Platform{Endian: "little"}

// blob gives every geometry a normal-mapped material if it has UVs.
func blob(t testing.TB, geometries ...*gltf.Geometry) []byte {
	t.Helper()
	b := &gltf.Builder{}
	b.Meshes, b.Textures, b.Materials = make([]gltf.Mesh, 1), make([]gltf.Texture, 1), []gltf.Material{{NormalTexture: &gltf.TextureInfo{}}}
	for _, g := range geometries {
		p := b.AddGeometry(g)
		if g.Values(gltf.TexCoord, 0) != nil {
			p.Material = new(gltf.Int(0))
		}
		b.Meshes[0].Primitives = append(b.Meshes[0].Primitives, p)
	}
	data, err := b.GLB()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

type result struct {
	*cooked.Mesh
	t        testing.TB
	data     []byte
	warnings []cook.Problem
}

func cookOn(t testing.TB, platform cook.Platform, threads int, options string, input []byte) result {
	t.Helper()
	out, warnings, err := mesh.Cooker.Run([]byte(options), platform, threads, 1, input)
	if err != nil {
		t.Fatal(err)
	}
	m, err := cooked.ReadMesh(out[0])
	if err != nil {
		t.Fatal(err)
	}
	return result{m, t, out[0], warnings}
}

func cookAll(t testing.TB, options string, geometries ...*gltf.Geometry) result {
	t.Helper()
	return cookOn(t, little, 1, options, blob(t, geometries...))
}

// corners returns an attribute at each index of a level.
func (r result) corners(submesh, lod int, a *cooked.VertexAttribute) (out []float32) {
	s, order := &r.Submeshes[submesh], cooked.OrderOf(r.data)
	values, err := r.Floats(s, a, order)
	if err != nil {
		r.t.Fatal(err)
	}
	indices, err := r.IndexList(s, lod, order)
	if err != nil {
		r.t.Fatal(err)
	}
	for _, v := range indices {
		out = append(out, values[int(v)*int(a.Components):][:a.Components]...)
	}
	return out
}

// drawn is corners for the first submesh's finest level.
func (r result) drawn(semantic cooked.VertexSemantic) []float32 {
	attributes := r.Submeshes[0].Attributes
	return r.corners(0, 0, &attributes[slices.IndexFunc(attributes, func(a cooked.VertexAttribute) bool { return a.Semantic == semantic })])
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func triangles(positions []float32, indices ...uint32) *gltf.Geometry {
	g := &gltf.Geometry{Mode: gltf.Triangles, Indices: indices}
	g.Put(gltf.Position, 0, positions)
	return g
}

// hills is a square of a smooth landscape, with n quads on a side, from x = left.
func hills(n, left int) *gltf.Geometry {
	var positions, normals, uvs []float32
	var indices []uint32
	for y := range n + 1 {
		for x := left; x <= left+n; x++ {
			u, v := float64(x)/float64(n), float64(y)/float64(n)
			dx, dy := 0.5*math.Cos(5*u)*math.Sin(7*v), 0.7*math.Sin(5*u)*math.Cos(7*v)
			length := math.Sqrt(1 + dx*dx + dy*dy)
			positions = append(positions, float32(u), float32(v), float32(0.1*math.Sin(5*u)*math.Sin(7*v)))
			normals = append(normals, float32(-dx/length), float32(-dy/length), float32(1/length))
			uvs = append(uvs, float32(u), float32(1-v))
			if i, row := uint32(len(uvs)/2-1), uint32(n+1); x < left+n && y < n {
				indices = append(indices, i, i+1, i+row+1, i, i+row+1, i+row)
			}
		}
	}
	g := triangles(positions, indices...)
	g.Put(gltf.Normal, 0, normals)
	g.Put(gltf.TexCoord, 0, uvs)
	return g
}

func random(r *rand.Rand, count int, low, high float64) []float32 {
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(low + (high-low)*r.Float64())
	}
	return values
}

// creature has every kind of attribute, with random values.
func creature(r *rand.Rand, size, uvRange, brightest float64, bones int) *gltf.Geometry {
	g := hills(4, 0)
	n := g.Vertices()
	joints := make([]float32, 4*n)
	for i := range joints {
		joints[i] = float32(r.IntN(bones))
	}
	g.Put(gltf.Position, 0, random(r, 3*n, -size, 2*size))
	g.Put(gltf.Normal, 0, random(r, 3*n, -1, 1))
	g.Put(gltf.TexCoord, 0, random(r, 2*n, min(0, 1-uvRange), 1))
	g.Put(gltf.Color, 0, random(r, 4*n, 0, brightest))
	g.Put(gltf.Joints, 0, joints)
	g.Put(gltf.Weights, 0, random(r, 4*n, 0.01, 1))
	g.Attributes = append(g.Attributes, gltf.Attribute{Semantic: gltf.Custom, CustomName: "_WIND", Components: 1, Values: random(r, n, -9, 9)})
	g.Targets = [][]gltf.Attribute{{
		{Semantic: gltf.Position, Values: append(random(r, 3*n-3, -size/8, size/8), 0, 0, 0)},
		{Semantic: gltf.Normal, Values: random(r, 3*n, -1, 1)},
		{Semantic: gltf.TexCoord, Values: random(r, 2*n, -0.1, 0.1)},
	}}
	return g
}

package model

import (
	"bytes"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
	"github.com/abuild/abuild/internal/testenv"
)

func TestCollidersAreExportedAsSolidsThatFaceOut(t *testing.T) {
	tetrahedron := &cooked.ColliderHull{}
	tetrahedron.Vertices.Items = [][3]float32{{}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	tetrahedron.Indices.Items = []uint8{0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}
	mesh := &cooked.ColliderMesh{Vertices: tetrahedron.Vertices}
	for c := range slices.Chunk(tetrahedron.Indices.Items, 3) {
		tetrahedron.Faces.Items = append(tetrahedron.Faces.Items, cooked.HullFace{FirstIndex: uint32(3 * len(mesh.Triangles.Items)), IndexCount: 3})
		mesh.Triangles.Items = append(mesh.Triangles.Items, [3]uint32{uint32(c[0]), uint32(c[1]), uint32(c[2])})
	}
	for shape, want := range map[cooked.ColliderShape]float64{
		{}: 0, {Convex: tetrahedron}: 1.0 / 6, {Mesh: mesh}: 1.0 / 6,
		{Box: &cooked.ColliderBox{HalfExtents: [3]float32{1, 2, 3}, Rotation: [4]float32{0.6, 0, 0, 0.8}}}: 48,
		{Sphere: &cooked.ColliderSphere{Center: [3]float32{5, 0, 0}, Radius: 1}}:                           4 * math.Pi / 3,
		{Capsule: &cooked.ColliderCapsule{End: [3]float32{1, 2, -2}, Radius: 1}}:                           4*math.Pi/3 + 3*math.Pi,
	} {
		data, err := cooked.Marshal(&cooked.Collider{Shape: shape}, cooked.Big)
		if err != nil {
			t.Fatal(err)
		}
		e := &exporter{}
		if err := e.colliderAlone(&Asset{Name: "a.glb#collider/Shape", Type: "collider", Data: data}); err != nil {
			t.Fatal(err)
		}
		glb, err := e.GLB()
		if err != nil {
			t.Fatal(err)
		}
		if got := enclosedVolume(t, glb); got > want*1.000001 || got < 0.96*want {
			t.Errorf("%+v encloses %v, want %v", shape, got, want)
		}
		testenv.ValidateGLB(t, glb)
	}
}

func enclosedVolume(t *testing.T, glb []byte) (volume float64) {
	f, err := gltf.Parse(io.NewSectionReader(bytes.NewReader(glb), 0, int64(len(glb))))
	if err == nil {
		err = f.Load(nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	for i := range f.Meshes {
		g, err := f.Geometry(i, 0)
		if err != nil {
			t.Fatal(err)
		}
		p := g.Values(gltf.Position, 0)
		for v := range slices.Chunk(g.Indices, 3) {
			a, b, c := p[3*v[0]:], p[3*v[1]:], p[3*v[2]:]
			volume += float64(a[0]*(b[1]*c[2]-b[2]*c[1])+a[1]*(b[2]*c[0]-b[0]*c[2])+a[2]*(b[0]*c[1]-b[1]*c[0])) / 6
		}
	}
	return volume
}

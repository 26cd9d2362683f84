package gltf

import (
	"bytes"
	"slices"
	"testing"
)

func TestBorrowingWritesTheSameFile(t *testing.T) {
	build := func(borrow bool) *Builder {
		b := &Builder{Borrow: borrow}
		b.AddPNG("odd", []byte{1, 2, 3})
		for _, vertices := range []int{3, 9999, 69999, 3} {
			g := &Geometry{Mode: Triangles}
			var positions []float32
			for v := range vertices {
				g.Indices, positions = append(g.Indices, uint32(v)), append(positions, float32(v), 1, -2)
			}
			g.Put(Position, 0, positions)
			b.Meshes = append(b.Meshes, Mesh{Primitives: []Primitive{b.AddGeometry(g)}})
		}
		return b
	}
	want, err := build(false).GLB()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := build(true).GLB(); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the whole file differs: %v", err)
	}
	if pieces, err := build(true).Pieces(); err != nil || len(pieces) < 3 || !bytes.Equal(slices.Concat(pieces...), want) {
		t.Errorf("%d pieces, which should be many and make the same file: %v", len(pieces), err)
	}
}

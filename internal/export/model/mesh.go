package model

import (
	"errors"
	"fmt"
	"math"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/modelterms"
	"github.com/abuild/abuild/internal/source/gltf"
)

// mesh returns nil for a mesh with no submesh, which glTF does not allow.
func (e *exporter) mesh(a *Asset) (*gltf.Int, error) {
	m, err := cooked.ReadMesh(a.Data)
	if err != nil || len(m.Submeshes) == 0 {
		return nil, err
	}
	out := gltf.Mesh{Name: ownName(a)}
	for i := range m.Submeshes {
		g, err := geometry(m, &m.Submeshes[i], modelterms.ByteOrder(cooked.BufferOrder(a.Data)))
		if err != nil {
			return nil, fmt.Errorf("submesh %d: %w", i, err)
		}
		clamp(g.Values(gltf.Color, 0))
		p := e.AddGeometry(g)
		if p.Material, err = e.follow(a, m.Submeshes[i].Material, "material", e.material); err != nil {
			return nil, err
		}
		out.Primitives = append(out.Primitives, p)
	}
	e.Meshes = append(e.Meshes, out)
	return new(gltf.Int(len(e.Meshes) - 1)), nil
}

// geometry reads a submesh's finest level. The schema has checked its tables, but
// not the places in the buffers that they give.
func geometry(m *cooked.Mesh, s *cooked.Submesh, order modelterms.Endian) (*gltf.Geometry, error) {
	if len(s.Lods) == 0 || s.Lods[0].IndexCount == 0 || s.VertexCount == 0 {
		return nil, errors.New("it draws nothing")
	}
	g := &gltf.Geometry{Mode: modelterms.Topologies.Source(s.Topology)}
	for _, a := range s.Attributes {
		semantic := modelterms.Semantics.Source(a.Semantic)
		width := semantic.Width()
		if modelterms.Semantics.Cooked(semantic) != a.Semantic || a.Component != cooked.VertexComponentFloat32 || int(a.Components) != width {
			return nil, fmt.Errorf("a %s of %d %s cannot be exported", a.Semantic, a.Components, a.Component)
		}
		end := uint64(a.Offset) + uint64(s.VertexCount-1)*uint64(a.Stride) + uint64(4*width)
		if int(a.Stride) < 4*width || end > uint64(len(m.Vertices.Items)) {
			return nil, fmt.Errorf("its %s lies outside the vertices", a.Semantic)
		}
		values := make([]float32, 0, int(s.VertexCount)*width)
		for v := range int(s.VertexCount) {
			for c := range width {
				stored := math.Float32frombits(order.Uint32(m.Vertices.Items[int(a.Offset)+v*int(a.Stride)+4*c:]))
				values = append(values, float32(stored*a.Scale[c])+a.Bias[c])
			}
		}
		g.Put(semantic, int(a.Set), values)
	}
	if g.Vertices() == 0 {
		return nil, errors.New("it has no positions")
	}
	size := int(s.IndexFormat)
	start, count := int(s.IndexOffset)+size*int(s.Lods[0].FirstIndex), int(s.Lods[0].IndexCount)
	if start+size*count > len(m.Indices.Items) {
		return nil, errors.New("its range lies outside the indices")
	}
	g.Indices = make([]uint32, count)
	for i := range g.Indices {
		if at := m.Indices.Items[start+size*i:]; size == 2 {
			g.Indices[i] = uint32(order.Uint16(at))
		} else {
			g.Indices[i] = order.Uint32(at)
		}
		if g.Indices[i] >= s.VertexCount {
			return nil, fmt.Errorf("index %d is %d, and there are %d vertices", i, g.Indices[i], s.VertexCount)
		}
	}
	return g, nil
}

func (e *exporter) loneMesh(a *Asset) error {
	mesh, err := e.mesh(a)
	e.addNode(gltf.Node{Name: ownName(a), Mesh: mesh}, nil)
	return err
}

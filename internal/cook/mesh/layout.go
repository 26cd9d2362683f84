package mesh

import (
	"math"

	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/modelterms"
	"github.com/abuild/abuild/internal/source/gltf"
)

func align(n int) int { return (n + 15) &^ 15 }

func pad(data []byte) []byte { return append(data, make([]byte, align(len(data))-len(data))...) }

func stride(g *gltf.Geometry) (bytes int) {
	for _, a := range g.Attributes {
		bytes += 4 * a.Semantic.Width()
	}
	return bytes
}

// layOut interleaves each draw's attributes as floats.
func layOut(draws []draw, order cooked.Order) (*cooked.Mesh, error) {
	var vertexBytes, indexBytes int
	for _, d := range draws {
		vertexBytes += align(stride(d.Geometry) * d.Vertices())
		indexBytes += align(d.IndexSize() * len(d.Indices))
	}
	if vertexBytes+indexBytes > math.MaxUint32 {
		return nil, cooked.ErrTooLarge
	}
	m, byteOrder := &cooked.Mesh{Skeleton: cooked.NoRef, Bounds: bounds(draws)}, modelterms.ByteOrder(order)
	vertices, indices := make([]byte, 0, vertexBytes), make([]byte, 0, indexBytes)
	for i, d := range draws {
		vertices, indices = pad(vertices), pad(indices)
		count := d.Vertices()
		s := cooked.Submesh{
			Material: d.material, Topology: modelterms.Topologies.Cooked(d.Mode), IndexFormat: cooked.IndexFormat(d.IndexSize()),
			VertexCount: uint32(count), IndexOffset: uint32(len(indices)), Bounds: m.Bounds,
			Lods: []cooked.MeshLod{{IndexCount: uint32(len(d.Indices))}},
		}
		if len(draws) > 1 {
			s.Bounds = bounds(draws[i : i+1])
		}
		offset := len(vertices)
		for _, a := range d.Attributes {
			s.Attributes = append(s.Attributes, cooked.VertexAttribute{
				Semantic: modelterms.Semantics.Cooked(a.Semantic), Set: uint8(a.Set),
				Component: cooked.VertexComponentFloat32, Components: uint8(a.Semantic.Width()),
				Offset: uint32(offset), Stride: uint32(stride(d.Geometry)), Scale: [4]float32{1, 1, 1, 1},
			})
			offset += 4 * a.Semantic.Width()
		}
		for v := range count {
			for _, a := range d.Attributes {
				width := a.Semantic.Width()
				for _, x := range a.Values[v*width:][:width] {
					vertices = byteOrder.AppendUint32(vertices, math.Float32bits(x))
				}
			}
		}
		indices = d.AppendIndices(indices, byteOrder)
		m.Submeshes = append(m.Submeshes, s)
	}
	m.Vertices, m.Indices = cooked.BulkOf(vertices), cooked.BulkOf(indices)
	return m, nil
}

func bounds(draws []draw) cooked.Bounds {
	return modeljob.Bounds(func(yield func(vec.V) bool) {
		for _, d := range draws {
			positions := d.Values(gltf.Position, 0)
			for i := 0; i < len(positions); i += 3 {
				if !yield(vec.At(positions, i)) {
					return
				}
			}
		}
	})
}

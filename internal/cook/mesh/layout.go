package mesh

import (
	"math"

	"github.com/abuild/abuild/internal/cooked"
)

func align(n, to int) int { return (n + to - 1) &^ (to - 1) }

// layOut fills in a mesh's submeshes and bounds, and reserves its buffers.
func layOut(m *cooked.Mesh, draws []*draw, quantize bool) error {
	formats, stored := chooseFormats(draws, quantize), make([][]float32, len(draws))
	var vertexBytes, indexBytes int
	for i, d := range draws {
		s := cooked.Submesh{Material: d.material, Extras: d.extras, Topology: d.topology, VertexCount: uint32(d.vertices())}
		vertexBytes = d.placeVertices(&s, formats, vertexBytes)
		indexBytes = d.placeIndices(&s, indexBytes)
		var moved float32
		f := formats[d.streams[0].role]
		stored[i], moved = f.snap(d.positions())
		s.Bounds, m.QuantizationError = bounds(stored[i]), max(m.QuantizationError, moved)
		m.Submeshes = append(m.Submeshes, s)
	}
	if vertexBytes+indexBytes > math.MaxUint32 {
		return cooked.ErrTooLarge
	}
	m.Vertices, m.Indices = cooked.Reserve[byte](int64(vertexBytes)), cooked.Reserve[byte](int64(indexBytes))
	if len(draws) == 1 {
		m.Bounds = m.Submeshes[0].Bounds
	} else {
		m.Bounds = bounds(stored...)
	}
	return nil
}

// placeVertices interleaves the attributes, and puts each stream of deltas by
// itself after them. It returns where they end.
func (d *draw) placeVertices(s *cooked.Submesh, formats map[role]format, start int) int {
	size := func(from *stream) int { return align(from.width*formats[from.role].component.Size(), 4) }
	stride := 0
	for _, from := range d.streams {
		if from.target == base {
			stride += size(&from)
		}
	}
	offset := align(start, 16)
	end := offset + stride*d.vertices()
	for _, from := range d.streams {
		f := formats[from.role]
		a := cooked.VertexAttribute{
			Semantic: from.semantic, Set: uint8(from.set), Component: f.component, Components: uint8(from.width),
			Offset: uint32(offset), Stride: uint32(stride), Scale: f.scale, Bias: f.bias,
		}
		if from.semantic == custom {
			a.Name = from.name
		}
		if from.target == base {
			s.Attributes, offset = append(s.Attributes, a), offset+size(&from)
			continue
		}
		a.Offset, a.Stride = uint32(align(end, 16)), uint32(size(&from))
		s.Morphs = append(s.Morphs, cooked.MorphDelta{Target: uint32(from.target), Attribute: a})
		end = align(end, 16) + size(&from)*d.vertices()
	}
	return end
}

// placeIndices returns where the last level ends.
func (d *draw) placeIndices(s *cooked.Submesh, start int) int {
	// Index 65535 would restart a strip, so 65,536 vertices already need 32 bits.
	if s.IndexFormat = cooked.IndexFormatUint16; d.vertices() > math.MaxUint16 {
		s.IndexFormat = cooked.IndexFormatUint32
	}
	last := cooked.MeshLod{IndexCount: uint32(len(d.indices))}
	s.IndexOffset, s.Lods = uint32(align(start, 16)), []cooked.MeshLod{last}
	for _, l := range d.levels {
		if l.indices != nil {
			last = cooked.MeshLod{FirstIndex: last.FirstIndex + last.IndexCount, IndexCount: uint32(len(l.indices)), Deviation: l.deviation}
		}
		s.Lods = append(s.Lods, last)
	}
	return align(start, 16) + int(s.IndexFormat)*int(last.FirstIndex+last.IndexCount)
}

package mesh

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/modelterms"
	"github.com/abuild/abuild/internal/parallel"
)

func align(n, to int) int { return (n + to - 1) &^ (to - 1) }

// layOut fills in a mesh's submeshes, bounds and buffers. It leaves the draws'
// positions as they are stored.
func layOut(m *cooked.Mesh, draws []*draw, o *options, threads int) error {
	formats := chooseFormats(draws, o.Quantize)
	var vertexBytes, indexBytes int
	for _, d := range draws {
		s := cooked.Submesh{Material: d.material, Topology: d.topology, VertexCount: uint32(d.vertices())}
		vertexBytes = d.placeVertices(&s, formats, vertexBytes)
		indexBytes = d.placeIndices(&s, indexBytes)
		m.Submeshes = append(m.Submeshes, s)
	}
	if vertexBytes+indexBytes > math.MaxUint32 {
		return cooked.ErrTooLarge
	}
	m.Vertices, m.Indices = cooked.BulkOf(make([]byte, vertexBytes)), cooked.BulkOf(make([]byte, indexBytes))
	moved := make([]float32, len(draws))
	parallel.For(threads, len(draws), func(i int) {
		d, s := draws[i], &m.Submeshes[i]
		for j := range d.streams {
			if morph := j - len(s.Attributes); morph < 0 {
				putValues(m.Vertices.Items, &s.Attributes[j], d.streams[j].values, o.BigEndian)
			} else {
				putValues(m.Vertices.Items, &s.Morphs[morph].Attribute, d.streams[j].values, o.BigEndian)
			}
		}
		rest := putIndices(m.Indices.Items[s.IndexOffset:], d.indices, s.IndexFormat, o.Order())
		for _, l := range d.levels {
			rest = putIndices(rest, l.indices, s.IndexFormat, o.Order())
		}
		if f := formats[d.streams[0].role]; f.component != cooked.VertexComponentFloat32 {
			moved[i] = f.snap(d.positions())
		}
		s.Bounds = bounds(draws[i : i+1])
	})
	for _, distance := range moved {
		m.QuantizationError = max(m.QuantizationError, distance)
	}
	if len(draws) == 1 {
		m.Bounds = m.Submeshes[0].Bounds
	} else {
		m.Bounds = bounds(draws)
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

func putValues(vertices []byte, a *cooked.VertexAttribute, values []float32, bigEndian bool) {
	encode := (&format{a.Component, a.Scale, a.Bias}).encoder()
	width, size := int(a.Components), a.Component.Size()
	for at := int(a.Offset); len(values) > 0; at, values = at+int(a.Stride), values[width:] {
		out := vertices[at:]
		for c, x := range values[:width] {
			switch size {
			case 1:
				out[c] = byte(encode(x, c))
			case 2:
				word := uint16(encode(x, c))
				if bigEndian {
					word = bits.ReverseBytes16(word)
				}
				binary.LittleEndian.PutUint16(out[2*c:], word)
			default:
				word := math.Float32bits(x)
				if bigEndian {
					word = bits.ReverseBytes32(word)
				}
				binary.LittleEndian.PutUint32(out[4*c:], word)
			}
		}
	}
}

// putIndices returns the rest of out.
func putIndices(out []byte, indices []uint32, f cooked.IndexFormat, order cooked.Order) []byte {
	if f == cooked.IndexFormatUint16 {
		byteOrder := modelterms.ByteOrder(order)
		for i, v := range indices {
			byteOrder.PutUint16(out[2*i:], uint16(v))
		}
	} else {
		for i, v := range indices {
			if order == cooked.Big {
				v = bits.ReverseBytes32(v)
			}
			binary.LittleEndian.PutUint32(out[4*i:], v)
		}
	}
	return out[int(f)*len(indices):]
}

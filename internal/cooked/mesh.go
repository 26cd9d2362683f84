package cooked

import (
	"errors"
	"fmt"
	"math"
)

// Size is that of one component, in bytes.
func (c VertexComponent) Size() int {
	switch c {
	case VertexComponentUnorm8, VertexComponentSnorm8, VertexComponentUint8:
		return 1
	case VertexComponentUnorm16, VertexComponentSnorm16, VertexComponentUint16:
		return 2
	}
	return 4
}

// One is the stored number that stands for 1.
func (c VertexComponent) One() float32 {
	switch c {
	case VertexComponentUnorm8:
		return math.MaxUint8
	case VertexComponentSnorm8:
		return math.MaxInt8
	case VertexComponentUnorm16:
		return math.MaxUint16
	case VertexComponentSnorm16:
		return math.MaxInt16
	}
	return 1
}

// number reads size bytes.
func number(data []byte, size int, order Order) (n uint32) {
	for i := range size {
		if order == Big {
			n = n<<8 | uint32(data[i])
		} else {
			n |= uint32(data[i]) << (8 * i)
		}
	}
	return n
}

// Floats decodes an attribute or a morph delta of s, with a.Components numbers to
// a vertex.
func (m *Mesh) Floats(s *Submesh, a *VertexAttribute, order Order) ([]float32, error) {
	size, width, one := a.Component.Size(), int(a.Components), a.Component.One()
	end := uint64(a.Offset) + uint64(max(s.VertexCount, 1)-1)*uint64(a.Stride) + uint64(size*width)
	if int(a.Stride) < size*width || end > uint64(len(m.Vertices.Items)) {
		return nil, fmt.Errorf("its %s lies outside the vertices", a.Semantic)
	}
	values := make([]float32, 0, int(s.VertexCount)*width)
	for v := range int(s.VertexCount) {
		for c := range width {
			n := number(m.Vertices.Items[int(a.Offset)+v*int(a.Stride)+size*c:], size, order)
			x := float32(n) / one
			switch a.Component {
			case VertexComponentFloat32:
				x = math.Float32frombits(n)
			case VertexComponentSnorm8:
				x = max(float32(int8(n))/one, -1)
			case VertexComponentSnorm16:
				x = max(float32(int16(n))/one, -1)
			}
			values = append(values, float32(x*a.Scale[c])+a.Bias[c])
		}
	}
	return values, nil
}

// IndexList decodes one of the levels of detail that s has.
func (m *Mesh) IndexList(s *Submesh, lod int, order Order) ([]uint32, error) {
	size, l := int(s.IndexFormat), s.Lods[lod]
	start := int(s.IndexOffset) + size*int(l.FirstIndex)
	if start+size*int(l.IndexCount) > len(m.Indices.Items) {
		return nil, errors.New("its range lies outside the indices")
	}
	indices := make([]uint32, l.IndexCount)
	for i := range indices {
		if indices[i] = number(m.Indices.Items[start+size*i:], size, order); indices[i] >= s.VertexCount {
			return nil, fmt.Errorf("index %d is %d, and there are %d vertices", i, indices[i], s.VertexCount)
		}
	}
	return indices, nil
}

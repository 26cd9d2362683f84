package gltf

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
)

// The targets of buffer views.
const (
	vertexTarget = 34962
	indexTarget  = 34963
)

// Builder writes a GLB. Its methods own the document's accessors, views and
// buffer, and the caller fills in the rest.
type Builder struct {
	Document
	data []byte
}

// endView makes a view of the data from start on.
func (b *Builder) endView(start int, target Int) *Int {
	b.BufferViews = append(b.BufferViews, BufferView{ByteOffset: Int(start), ByteLength: Int(len(b.data) - start), Target: target})
	b.data = append(b.data, make([]byte, -len(b.data)&3)...)
	return new(Int(len(b.BufferViews) - 1))
}

// AddPNG embeds an image and returns its index.
func (b *Builder) AddPNG(name string, png []byte) Int {
	start := len(b.data)
	b.data = append(b.data, png...)
	b.Images = append(b.Images, Image{Name: name, MimeType: "image/png", BufferView: b.endView(start, 0)})
	return Int(len(b.Images) - 1)
}

// AddGeometry stores g, which has a vertex or more, and returns a primitive that
// draws it.
func (b *Builder) AddGeometry(g *Geometry) Primitive {
	p := Primitive{Attributes: map[string]Int{}, Mode: new(g.Mode)}
	for _, a := range g.Attributes {
		start, width := len(b.data), a.Semantic.Width()
		b.data = slices.Grow(b.data, 4*len(a.Values))
		for _, v := range a.Values {
			b.data = binary.LittleEndian.AppendUint32(b.data, math.Float32bits(v))
		}
		accessor := Accessor{
			BufferView: b.endView(start, vertexTarget), ComponentType: float32Type,
			Count: Int(len(a.Values) / width), Type: fmt.Sprint("VEC", width),
		}
		if a.Semantic == Position {
			low, high := g.Box()
			for c := range 3 {
				accessor.Min, accessor.Max = append(accessor.Min, float64(low[c])), append(accessor.Max, float64(high[c]))
			}
		}
		p.Attributes[a.Name()] = Int(len(b.Accessors))
		b.Accessors = append(b.Accessors, accessor)
	}
	start, size := len(b.data), g.IndexSize()
	b.data = g.AppendIndices(b.data, binary.LittleEndian)
	p.Indices = new(Int(len(b.Accessors)))
	b.Accessors = append(b.Accessors, Accessor{
		BufferView: b.endView(start, indexTarget), ComponentType: map[int]Int{2: uint16Type, 4: uint32Type}[size],
		Count: Int(len(g.Indices)), Type: "SCALAR",
	})
	return p
}

// Box returns the least and greatest coordinates of the vertices.
func (g *Geometry) Box() (low, high [3]float32) {
	positions := g.Values(Position, 0)
	low, high = [3]float32(positions), [3]float32(positions)
	for p := range slices.Chunk(positions, 3) {
		for c, v := range p {
			low[c], high[c] = min(low[c], v), max(high[c], v)
		}
	}
	return low, high
}

// IndexSize is 2 or 4 bytes. Index 65535 would restart a strip, so 65,536
// vertices already need 4.
func (g *Geometry) IndexSize() int {
	if g.Vertices() <= math.MaxUint16 {
		return 2
	}
	return 4
}

// AppendIndices appends the indices, each of IndexSize bytes.
func (g *Geometry) AppendIndices(out []byte, order binary.AppendByteOrder) []byte {
	size := g.IndexSize()
	out = slices.Grow(out, size*len(g.Indices))
	for _, i := range g.Indices {
		if size == 2 {
			out = order.AppendUint16(out, uint16(i))
		} else {
			out = order.AppendUint32(out, i)
		}
	}
	return out
}

// GLB returns the finished file.
func (b *Builder) GLB() ([]byte, error) {
	b.Asset = Asset{Version: "2.0", Generator: "abuild"}
	if len(b.data) > 0 {
		b.Buffers = []Buffer{{ByteLength: Int(len(b.data))}}
	}
	text, err := json.Marshal(&b.Document)
	if err != nil {
		return nil, err
	}
	text = append(text, "   "[:-len(text)&3]...)
	size := 12 + 8 + len(text) + 8 + len(b.data)
	if size > math.MaxUint32 {
		return nil, errors.New("a GLB cannot hold 4 GiB or more")
	}
	le := binary.LittleEndian
	out := append(make([]byte, 0, size), glbMagic+"\x02\x00\x00\x00size"...)
	out = append(append(le.AppendUint32(out, uint32(len(text))), jsonChunk...), text...)
	if len(b.data) > 0 {
		out = append(append(le.AppendUint32(out, uint32(len(b.data))), binaryChunk...), b.data...)
	}
	le.PutUint32(out[8:], uint32(len(out)))
	return out, nil
}

package gltf

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"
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
	// Borrow has large arrays read when the file is written, which saves a copy.
	// The caller must not change them before then.
	Borrow bool

	pieces [][]byte // the buffer's start
	filled int      // the length of pieces
	data   []byte   // the rest of the buffer
}

// endView makes a view of the data from start on.
func (b *Builder) endView(start int, target Int) *Int {
	b.BufferViews = append(b.BufferViews, BufferView{ByteOffset: Int(start), ByteLength: Int(b.size() - start), Target: target})
	b.data = append(b.data, make([]byte, -len(b.data)&3)...)
	return new(Int(len(b.BufferViews) - 1))
}

// AddPNG embeds an image and returns its index.
func (b *Builder) AddPNG(name string, png []byte) Int {
	start := b.size()
	b.data = append(b.data, png...)
	b.Images = append(b.Images, Image{Name: name, MimeType: "image/png", BufferView: b.endView(start, 0)})
	return Int(len(b.Images) - 1)
}

// AddFloats stores an accessor of a type such as "VEC3", which has an element or
// more and is no vertex attribute. One of scalars gets the bounds that an
// animation's times need.
func (b *Builder) AddFloats(kind string, values []float32) Int {
	return b.addFloats(kind, values, 0, kind == "SCALAR")
}

func (b *Builder) addFloats(kind string, values []float32, target Int, bounded bool) Int {
	start, width := b.size(), typeWidths[kind]
	if !borrow(b, values) {
		end := len(b.data)
		b.data = slices.Grow(b.data, 4*len(values))[:end+4*len(values)]
		out := b.data[end:]
		for i, v := range values {
			binary.LittleEndian.PutUint32(out[4*i:], math.Float32bits(v))
		}
	}
	a := Accessor{BufferView: b.endView(start, target), ComponentType: float32Type, Count: Int(len(values) / width), Type: kind}
	for c := 0; bounded && c < width; c++ {
		low, high := extremes(values[c:], width)
		a.Min, a.Max = append(a.Min, float64(low)), append(a.Max, float64(high))
	}
	return b.addAccessor(a)
}

// extremes returns the least and greatest of every stride-th value.
func extremes(values []float32, stride int) (low, high float32) {
	low, high = values[0], values[0]
	for i := 0; i < len(values); i += stride {
		if v := values[i]; v < low {
			low = v
		} else if v > high {
			high = v
		}
	}
	return low, high
}

func (b *Builder) addAccessor(a Accessor) Int {
	b.Accessors = append(b.Accessors, a)
	return Int(len(b.Accessors) - 1)
}

func (b *Builder) addAttributes(attributes []Attribute) map[string]Int {
	accessors := map[string]Int{}
	for _, a := range attributes {
		if a.Semantic != Joints {
			accessors[a.Name()] = b.addFloats(vectorType(a.Width()), a.Values, vertexTarget, a.Semantic == Position)
			continue
		}
		start := b.size()
		for _, v := range a.Values {
			b.data = binary.LittleEndian.AppendUint16(b.data, uint16(v))
		}
		accessors[a.Name()] = b.addAccessor(Accessor{
			BufferView: b.endView(start, vertexTarget), ComponentType: uint16Type, Count: Int(len(a.Values) / 4), Type: "VEC4",
		})
	}
	return accessors
}

// AddGeometry stores g, which has a vertex or more, and returns a primitive that
// draws it.
func (b *Builder) AddGeometry(g *Geometry) Primitive {
	room := 4 * len(g.Indices)
	for _, a := range slices.Concat(g.Attributes, slices.Concat(g.Targets...)) {
		room += 4 * len(a.Values)
	}
	if !b.Borrow {
		b.data = slices.Grow(b.data, room+min(room/8, jsonRoom))
	}
	p := Primitive{Attributes: b.addAttributes(g.Attributes), Mode: new(g.Mode)}
	// glTF allows no empty target, and assimp no accessor without a view.
	zeros := sync.OnceValue(func() map[string]Int {
		return b.addAttributes([]Attribute{{Semantic: Position, Values: make([]float32, 3*g.Vertices())}})
	})
	for _, deltas := range g.Targets {
		if len(deltas) == 0 {
			p.Targets = append(p.Targets, zeros())
		} else {
			p.Targets = append(p.Targets, b.addAttributes(deltas))
		}
	}
	start, size := b.size(), g.indexSize()
	if size != 4 || !borrow(b, g.Indices) {
		b.data = g.appendIndices(b.data)
	}
	p.Indices = new(b.addAccessor(Accessor{
		BufferView: b.endView(start, indexTarget), ComponentType: map[int]Int{2: uint16Type, 4: uint32Type}[size],
		Count: Int(len(g.Indices)), Type: "SCALAR",
	}))
	return p
}

// Box returns the least and greatest coordinates of the vertices.
func (g *Geometry) Box() (low, high [3]float32) {
	positions := g.Values(Position, 0)
	for c := range 3 {
		low[c], high[c] = extremes(positions[c:], 3)
	}
	return low, high
}

// indexSize is 2 or 4 bytes. Index 65535 would restart a strip, so 65,536
// vertices already need 4.
func (g *Geometry) indexSize() int {
	if g.Vertices() <= math.MaxUint16 {
		return 2
	}
	return 4
}

// appendIndices appends the indices, each of indexSize bytes.
func (g *Geometry) appendIndices(out []byte) []byte {
	size := g.indexSize()
	out = slices.Grow(out, size*len(g.Indices))
	for _, i := range g.Indices {
		if size == 2 {
			out = binary.LittleEndian.AppendUint16(out, uint16(i))
		} else {
			out = binary.LittleEndian.AppendUint32(out, i)
		}
	}
	return out
}

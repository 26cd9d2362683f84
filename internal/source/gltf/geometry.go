package gltf

import (
	"math"
	"slices"
)

// The modes of a primitive. A Geometry has only the exported ones.
const (
	Points        = 0
	Lines         = 1
	lineLoop      = 2
	lineStrip     = 3
	Triangles     = 4
	triangleStrip = 5
	triangleFan   = 6
)

// Geometry is a decoded primitive: an indexed list of points, lines or
// triangles. Every vertex is used, and every position is finite. Each set of
// joints has its weights, and lies within every skin that the mesh is used with.
type Geometry struct {
	Mode       Int
	Indices    []uint32
	Attributes []Attribute // by semantic and then set
	// Targets has the deltas of each of the mesh's morph targets, in the order of
	// Attributes. Each has a base there and is not all zeros, so a target may have none.
	Targets [][]Attribute
	// Dropped counts the indices at the end that made no whole line or triangle.
	Dropped int
}

// Vertices returns how many there are.
func (g *Geometry) Vertices() int { return len(g.Values(Position, 0)) / 3 }

// Values returns an attribute's values, or nil.
func (g *Geometry) Values(s Semantic, set int) []float32 {
	for _, a := range g.Attributes {
		if a.Semantic == s && a.Set == set {
			return a.Values
		}
	}
	return nil
}

// Put adds or replaces an attribute, or removes it if values is nil.
func (g *Geometry) Put(s Semantic, set int, values []float32) {
	g.Attributes = slices.DeleteFunc(g.Attributes, func(a Attribute) bool { return a.Semantic == s && a.Set == set })
	if values != nil {
		g.Attributes = append(g.Attributes, Attribute{Semantic: s, Set: set, Values: values})
	}
	slices.SortFunc(g.Attributes, compareAttributes)
}

func (p *Primitive) mode() Int {
	if p.Mode == nil {
		return Triangles
	}
	return *p.Mode
}

// PrimitivePlace names a primitive in a message.
func (f *File) PrimitivePlace(mesh, primitive int) string {
	return Place("mesh", mesh, f.Meshes[mesh].Name) + ", " + Place("primitive", primitive, "")
}

// Geometry decodes a primitive, at a cost that follows its own indices and not
// the accessors that it may share. It returns nil for one that draws nothing.
func (f *File) Geometry(mesh, primitive int) (*Geometry, error) {
	p, where := &f.Meshes[mesh].Primitives[primitive], f.PrimitivePlace(mesh, primitive)
	position, ok := p.Attributes["POSITION"]
	if !ok {
		return nil, nil
	}
	if err := f.checkCount(position); err != nil {
		return nil, err
	}
	count := f.Accessors[position].Count
	vertices := int(count)
	if p.Indices != nil {
		count = f.Accessors[*p.Indices].Count
	}
	if err := f.spend(where, int64(listLength(p.mode(), count))); err != nil {
		return nil, err
	}
	indices, err := f.indices(where, p, vertices)
	if err != nil {
		return nil, err
	}
	g := toList(p.mode(), indices)
	if len(g.Indices) == 0 {
		return nil, nil
	}
	if err := f.readVertices(g, mesh, primitive, f.compact(g.Indices, vertices)); err != nil {
		return nil, err
	}
	return g, nil
}

// Finite reports whether v is neither NaN nor infinite.
func Finite(v float32) bool { return v >= -math.MaxFloat32 && v <= math.MaxFloat32 }

func (f *File) indices(where string, p *Primitive, vertices int) ([]uint32, error) {
	if p.Indices == nil {
		indices := make([]uint32, vertices)
		for i := range indices {
			indices[i] = uint32(i)
		}
		return indices, nil
	}
	if err := f.checkCount(*p.Indices); err != nil {
		return nil, err
	}
	indices := make([]uint32, f.Accessors[*p.Indices].Count)
	if err := f.eachPart(*p.Indices, func(first int, part array) { part.indices(indices[first:][:part.count]) }); err != nil {
		return nil, err
	}
	for i, v := range indices {
		if int(v) >= vertices {
			return nil, errorf(where, "index %d is %d, which is out of range: there are %d vertices", i, v, vertices)
		}
	}
	return indices, nil
}

// listLength bounds the length of what toList makes of count indices.
func listLength(mode, count Int) Int {
	switch mode {
	case lineLoop, lineStrip:
		return 2 * count
	case triangleStrip, triangleFan:
		return 3 * count
	}
	return count
}

func toList(mode Int, in []uint32) *Geometry {
	g := &Geometry{Mode: mode}
	switch mode {
	case Lines:
		g.Dropped = len(in) % 2
	case Triangles:
		g.Dropped = len(in) % 3
	case lineStrip, lineLoop:
		g.Mode = Lines
		for i := 1; i < len(in); i++ {
			g.Indices = append(g.Indices, in[i-1], in[i])
		}
		if mode == lineLoop && len(in) > 1 {
			g.Indices = append(g.Indices, in[len(in)-1], in[0])
		}
		return g
	case triangleStrip, triangleFan:
		g.Mode = Triangles
		for i := range len(in) - 2 {
			if mode == triangleFan {
				g.Indices = append(g.Indices, in[i+1], in[i+2], in[0])
			} else {
				g.Indices = append(g.Indices, in[i], in[i+1+i%2], in[i+2-i%2])
			}
		}
		return g
	}
	g.Indices = in[:len(in)-g.Dropped]
	return g
}

// compact renumbers indices to leave out unused vertices, and returns the old
// numbers of the rest, in order.
func (f *File) compact(indices []uint32, vertices int) []uint32 {
	if len(f.remap) < vertices {
		f.remap = make([]uint32, vertices)
	}
	used := make([]uint32, 0, min(vertices, len(indices)))
	for _, v := range indices {
		if f.remap[v] == 0 {
			f.remap[v] = 1
			used = append(used, v)
		}
	}
	if len(used) == vertices {
		for i := range used {
			used[i] = uint32(i)
		}
		clear(f.remap[:vertices])
		return used
	}
	slices.Sort(used)
	for i, v := range used {
		f.remap[v] = uint32(i)
	}
	for i, v := range indices {
		indices[i] = f.remap[v]
	}
	for _, v := range used {
		f.remap[v] = 0
	}
	return used
}

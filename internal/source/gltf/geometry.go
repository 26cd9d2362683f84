package gltf

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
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

// Semantic is what a vertex attribute means.
type Semantic int

// The semantics that are read.
const (
	Position Semantic = iota
	Normal
	Tangent
	TexCoord
	Color
)

var semanticNames = [...]string{"POSITION", "NORMAL", "TANGENT", "TEXCOORD_", "COLOR_"}

// Width is the number of floats that a vertex has for the semantic.
func (s Semantic) Width() int { return [...]int{3, 3, 4, 2, 4}[s] }

// ParseAttribute splits a name such as "TEXCOORD_1", if it is one that is read.
func ParseAttribute(name string) (s Semantic, set int, ok bool) {
	for s := Position; s <= Color; s++ {
		switch rest, ok := strings.CutPrefix(name, semanticNames[s]); {
		case ok && s < TexCoord && rest == "":
			return s, 0, true
		case ok && s >= TexCoord && len(rest) == 1 && rest[0] >= '0' && rest[0] < '0'+MaxSets:
			return s, int(rest[0] - '0'), true
		}
	}
	return 0, 0, false
}

// Attribute holds Semantic.Width floats for each vertex.
type Attribute struct {
	Semantic Semantic
	Set      int
	Values   []float32
}

// Name is the attribute's name in glTF.
func (a *Attribute) Name() string {
	if a.Semantic < TexCoord {
		return semanticNames[a.Semantic]
	}
	return fmt.Sprint(semanticNames[a.Semantic], a.Set)
}

// Geometry is a decoded primitive: an indexed list of points, lines or
// triangles. Every vertex is used, and every position is finite.
type Geometry struct {
	Mode       Int
	Indices    []uint32
	Attributes []Attribute // by semantic and then set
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
		g.Attributes = append(g.Attributes, Attribute{s, set, values})
	}
	slices.SortFunc(g.Attributes, func(a, b Attribute) int {
		return cmp.Or(cmp.Compare(a.Semantic, b.Semantic), cmp.Compare(a.Set, b.Set))
	})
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
	positions, err := f.array(position)
	if err != nil {
		return nil, err
	}
	indices, err := f.indices(where, p, positions.count)
	if err != nil {
		return nil, err
	}
	g := toList(p.mode(), indices)
	if len(g.Indices) == 0 {
		return nil, nil
	}
	used := f.compact(g.Indices, positions.count)
	for name := range p.Attributes {
		if s, set, ok := ParseAttribute(name); ok {
			g.Put(s, set, make([]float32, len(used)*s.Width()))
		}
	}
	for _, attribute := range g.Attributes {
		a, err := f.array(p.Attributes[attribute.Name()])
		if err != nil {
			return nil, err
		}
		width := attribute.Semantic.Width()
		for i, vertex := range used {
			out := attribute.Values[i*width:][:width]
			out[width-1] = 1 // the alpha of a colour that has none
			a.read(int(vertex), out)
		}
	}
	for i, v := range g.Values(Position, 0) {
		if !Finite(v) {
			err := errorf(where, "the position of vertex %d has a %v in it", used[i/3], v)
			err.Fix = "delete or move that vertex, and export the model again"
			return nil, err
		}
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
	a, err := f.array(*p.Indices)
	if err != nil {
		return nil, err
	}
	indices := make([]uint32, a.count)
	for i := range indices {
		if indices[i] = a.index(i); int(indices[i]) >= vertices {
			return nil, errorf(where, "index %d is %d, which is out of range: there are %d vertices", i, indices[i], vertices)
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
	} else {
		slices.Sort(used)
	}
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

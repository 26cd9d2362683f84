// Package obj reads Wavefront OBJ files and their MTL material libraries.
//
// [Libraries] lists the MTL files that a model names, [Parse] reads the model, and
// [ParseMaterials] reads a library. The package opens no file.
package obj

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"

	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/source/gltf"
)

// MaxSize is the size of the largest file, so that counts fit in 32 bits.
const MaxSize = 2<<30 - 1

// Model is an OBJ file.
type Model struct {
	// Objects has one for each name after "o", and for each after "g" that comes
	// before any "o".
	Objects  []*Object
	Warnings []*Error

	positions [][3]float32
	colors    [][4]float32 // of the first so many positions
	uvs       [][2]float32
	normals   [][3]float32
	corners   []corner
}

// Object is a named part of a model.
type Object struct {
	Name  string
	Draws []*Draw
}

// Draw is an object's faces, lines or points of one material.
type Draw struct {
	Material string // empty for none
	Line     int    // of its usemtl

	mode     gltf.Int
	elements []element
}

// corner holds indices from 0, or none.
type corner struct{ position, uv, normal int32 }

const none = -1

// element is a polygon, a chain of lines or some points.
type element struct {
	start, end int32 // in corners
	line       int32
	smoothing  int32 // its group, or 0
}

func (m *Model) cornersOf(e element) []corner { return m.corners[e.start:e.end] }

var libraryEnd = lazy.Regexp(`(?i)\.mtl"?\s+`)

// Libraries returns the files after each "mtllib", and whether any material is used.
// A line may list several, and a name may hold spaces, so each ends at its ".mtl".
func Libraries(data []byte) (paths []Path, used bool, err error) {
	if data, err = plain(data); err != nil {
		return nil, false, err
	}
	seen := map[string]bool{}
	for s := range statements(data) {
		used = used || string(s.keyword) == "usemtl"
		for string(s.keyword) == "mtllib" && len(s.rest) > 0 {
			end := len(s.rest)
			if at := libraryEnd().FindIndex(s.rest); at != nil {
				end = at[1]
			}
			if text := trim(s.rest[:end]); !seen[string(text)] {
				seen[string(text)] = true
				paths = append(paths, newPath(s.line, text))
			}
			if s.rest = s.rest[end:]; bytes.HasPrefix(s.rest, []byte("#")) {
				break
			}
		}
	}
	return paths, used, nil
}

type drawKey struct {
	object, material string
	mode             gltf.Int
}

type parser struct {
	Model
	key          drawKey
	draw         *Draw // that of key, or nil if not looked up yet
	objects      map[string]*Object
	draws        map[drawKey]*Draw
	inObject     bool
	materialLine int
	smoothing    int32
	groups       map[string]int32 // smoothing groups by name
	painted      []byte           // ZBrush's mask, red, green and blue for each vertex
	freeForm     *Error
	warned       map[string]bool
}

// Parse reads a model and checks every index in it.
func Parse(data []byte) (*Model, error) {
	data, err := plain(data)
	if err != nil {
		return nil, err
	}
	p := &parser{objects: map[string]*Object{}, draws: map[drawKey]*Draw{}, groups: map[string]int32{"": 0, "0": 0, "off": 0, "null": 0}, warned: map[string]bool{}}
	for s := range statements(data) {
		if err := p.statement(s); err != nil {
			return nil, err
		}
	}
	switch {
	case len(p.Objects) > 0:
	case p.freeForm != nil:
		return nil, p.freeForm
	case len(p.positions) == 0:
		return nil, &Error{Text: "is not a Wavefront OBJ with any vertex", Fix: "export the model again, with its meshes selected"}
	default: // a scanner's cloud of points
		for i := range int32(len(p.positions)) {
			c := corner{i, none, none}
			if len(p.normals) == len(p.positions) {
				c.normal = i
			}
			p.corners = append(p.corners, c)
		}
		p.add(gltf.Points, element{end: int32(len(p.corners))})
	}
	p.finishColors()
	return &p.Model, p.checkIndices()
}

// warn keeps the first warning of each kind.
func (p *parser) warn(kind string, warning *Error) {
	if !p.warned[kind] {
		p.warned[kind], p.Warnings = true, append(p.Warnings, warning)
	}
}

func (p *parser) statement(s *statement) (err error) {
	var v [3]float32
	switch string(s.keyword) {
	case "v":
		return p.vertex(s)
	case "vt":
		_, err = s.numbers(v[:2], 1)
		p.uvs = append(p.uvs, [2]float32(v[:]))
	case "vn":
		_, err = s.numbers(v[:3], 3)
		p.normals = append(p.normals, [3]float32(v[:]))
	case "f", "fo":
		return p.element(s, gltf.Triangles, 3)
	case "l":
		return p.element(s, gltf.Lines, 2)
	case "p":
		return p.element(s, gltf.Points, 1)
	case "o", "g":
		if p.inObject = p.inObject || s.keyword[0] == 'o'; s.keyword[0] == 'o' || !p.inObject {
			p.key.object, p.draw = name(s.rest), nil
		}
	case "usemtl":
		p.key.material, p.materialLine, p.draw = name(s.rest), s.line, nil
	case "s":
		word, known := s.word(), false
		if p.smoothing, known = p.groups[string(word)]; !known {
			p.smoothing = int32(len(p.groups))
			p.groups[string(word)] = p.smoothing
		}
	case "#MRGB":
		if values, err := hex.DecodeString(string(s.rest)); err == nil && len(values)%4 == 0 {
			p.painted = append(p.painted, values...)
		}
	case "curv", "curv2", "surf":
		if p.freeForm == nil {
			p.freeForm = &Error{Line: s.line, Text: "free-form curves and surfaces are not read", Fix: "export them as polygons"}
			p.warn("free-form", p.freeForm)
		}
	case "mtllib", "vp", "cstype", "deg", "bmat", "step", "parm", "trim", "hole", "scrv", "sp", "end", "con", "mg",
		"bevel", "c_interp", "d_interp", "lod", "maplib", "usemap", "shadow_obj", "trace_obj", "ctech", "stech":
	default:
		if s.keyword[0] != '#' {
			p.warn("unknown", &Error{Line: s.line, Text: fmt.Sprintf("%.40q is no statement that is read, and such lines are left out", s.keyword)})
		}
	}
	return err
}

func (p *parser) vertex(s *statement) error {
	var v [7]float32
	count, err := s.numbers(v[:], 3)
	if err != nil {
		return err
	}
	if !gltf.Finite(v[0]) || !gltf.Finite(v[1]) || !gltf.Finite(v[2]) {
		return &Error{Line: s.line, Text: fmt.Sprintf("the position %v is not finite", v[:3]), Fix: "delete or move that vertex, and export the model again"}
	}
	if count >= 6 { // a fourth number alone is a weight for curves
		for len(p.colors) < len(p.positions) {
			p.colors = append(p.colors, unpainted)
		}
		if count == 6 {
			v[6] = unpainted[3]
		}
		p.colors = append(p.colors, [4]float32(v[3:]))
	}
	p.positions = append(p.positions, [3]float32(v[:]))
	return nil
}

func (p *parser) element(s *statement, mode gltf.Int, least int) error {
	start := len(p.corners)
	for s.dropComment(); len(s.rest) > 0; {
		c, err := p.corner(s.line, s.word())
		if err != nil {
			return err
		}
		p.corners = append(p.corners, c)
	}
	if count := len(p.corners) - start; count < least {
		p.warn("short", errorf(s.line, "%s has %d corners and needs %d, and such lines are left out", s.keyword, count, least))
		p.corners = p.corners[:start]
		return nil
	}
	p.add(mode, element{int32(start), int32(len(p.corners)), int32(s.line), p.smoothing})
	return nil
}

var indexed = [3]string{"vertex", "texture coordinate", "normal"}

// corner reads "v", "v/vt", "v//vn" or "v/vt/vn".
func (p *parser) corner(line int, word []byte) (corner, error) {
	indices, counts := [3]int32{none, none, none}, [3]int{len(p.positions), len(p.uvs), len(p.normals)}
	at := 0
	for field := range 3 {
		negative := at < len(word) && word[at] == '-'
		if negative || at < len(word) && word[at] == '+' {
			at++
		}
		value, from := int64(0), at
		for ; at < len(word) && word[at]-'0' <= 9; at++ {
			value = min(value*10+int64(word[at]-'0'), 1<<40)
		}
		switch {
		case at < len(word) && (word[at] != '/' || field == 2) || at == from && (negative || field == 0):
			return corner{}, errorf(line, "%.40q is not a corner, such as 1, 1/2, 1//3 or 1/2/3", word)
		case value == 0 && field == 0:
			return corner{}, errorf(line, "vertex 0 is out of range: indices start at 1")
		case negative && value > int64(counts[field]) || value > math.MaxInt32:
			return corner{}, errorf(line, "%s %.40s is out of range: there are %d so far", indexed[field], bytes.Split(word, []byte("/"))[field], counts[field])
		case negative && value > 0:
			indices[field] = int32(int64(counts[field]) - value)
		default: // some exporters write 0 for what a corner lacks
			indices[field] = int32(value - 1)
		}
		at++
	}
	return corner{indices[0], indices[1], indices[2]}, nil
}

func (p *parser) add(mode gltf.Int, e element) {
	if p.draw == nil || p.key.mode != mode {
		p.key.mode = mode
		if p.draw = p.draws[p.key]; p.draw == nil {
			p.draw = &Draw{Material: p.key.material, Line: p.materialLine, mode: mode}
			p.draws[p.key] = p.draw
			object := p.objects[p.key.object]
			if object == nil {
				object = &Object{Name: p.key.object}
				p.objects[object.Name], p.Objects = object, append(p.Objects, object)
			}
			object.Draws = append(object.Draws, p.draw)
		}
	}
	p.draw.elements = append(p.draw.elements, e)
}

// checkIndices comes last, since a face may come before its vertices.
func (m *Model) checkIndices() error {
	counts := [3]int{len(m.positions), len(m.uvs), len(m.normals)}
	for d := range m.draws {
		for _, e := range d.elements {
			for _, c := range m.cornersOf(e) {
				for field, index := range [3]int32{c.position, c.uv, c.normal} {
					if int(index) >= counts[field] {
						return errorf(int(e.line), "%s %d is out of range: there are %d", indexed[field], index+1, counts[field])
					}
				}
			}
		}
	}
	return nil
}

func (m *Model) draws(yield func(*Draw) bool) {
	for _, object := range m.Objects {
		for _, d := range object.Draws {
			if !yield(d) {
				return
			}
		}
	}
}

package obj

import (
	"fmt"
	"slices"

	"github.com/abuild/abuild/internal/source/gltf"
)

// Geometries passes each draw to use, in the order of the objects, as glTF has it:
// with triangles for polygons, and V counted from the top.
func (m *Model) Geometries(use func(*Draw, *gltf.Geometry)) error {
	m.makeNormals()
	t := vertexTable{latest: slices.Repeat([]int32{none}, len(m.positions))}
	clip := clipper{steps: 1<<28 + 256*int64(len(m.corners))}
	var vertices []uint32
	for d := range m.draws {
		g := &gltf.Geometry{Mode: d.mode}
		for _, e := range d.elements {
			corners := m.cornersOf(e)
			vertices = vertices[:0]
			for _, c := range corners {
				vertices = append(vertices, t.number(c))
			}
			switch d.mode {
			case gltf.Points:
				g.Indices = append(g.Indices, vertices...)
			case gltf.Lines:
				for i := 1; i < len(vertices); i++ {
					g.Indices = append(g.Indices, vertices[i-1], vertices[i])
				}
			default:
				var ok bool
				if g.Indices, ok = clip.triangulate(g.Indices, m, corners, vertices); !ok {
					return &Error{
						Line: int(e.line), Text: fmt.Sprintf("a concave face of %d corners takes too long to cut into triangles", len(corners)),
						Fix: "export the model with its faces triangulated",
					}
				}
			}
		}
		m.fill(g, t.corners)
		t.clear()
		use(d, g)
	}
	return nil
}

// vertexTable numbers the distinct corners of one draw.
type vertexTable struct {
	corners []corner
	latest  []int32 // by position
	earlier []int32 // by vertex: the one before it at its position
}

// number looks only so far back, or the tip of a cone would cost its faces squared.
// The mesh cooker welds what it misses.
func (t *vertexTable) number(c corner) uint32 {
	for v, tries := t.latest[c.position], 0; v != none && tries < 16; v, tries = t.earlier[v], tries+1 {
		if t.corners[v] == c {
			return uint32(v)
		}
	}
	t.corners, t.earlier = append(t.corners, c), append(t.earlier, t.latest[c.position])
	t.latest[c.position] = int32(len(t.corners) - 1)
	return uint32(len(t.corners) - 1)
}

func (t *vertexTable) clear() {
	for _, c := range t.corners {
		t.latest[c.position] = none
	}
	t.corners, t.earlier = t.corners[:0], t.earlier[:0]
}

func (m *Model) fill(g *gltf.Geometry, vertices []corner) {
	put := func(s gltf.Semantic, width int, value func(c corner, into []float32)) {
		values := make([]float32, width*len(vertices))
		for i, c := range vertices {
			value(c, values[i*width:])
		}
		g.Put(s, 0, values)
	}
	put(gltf.Position, 3, func(c corner, into []float32) { copy(into, m.positions[c.position][:]) })
	if !slices.ContainsFunc(vertices, lacksNormal) {
		put(gltf.Normal, 3, func(c corner, into []float32) { copy(into, m.normals[c.normal][:]) })
	}
	if slices.ContainsFunc(vertices, func(c corner) bool { return c.uv != none }) {
		put(gltf.TexCoord, 2, func(c corner, into []float32) {
			if into[1] = 1; c.uv != none {
				into[0], into[1] = m.uvs[c.uv][0], 1-m.uvs[c.uv][1]
			}
		})
	}
	if len(m.colors) > 0 && slices.ContainsFunc(vertices, func(c corner) bool { return m.colors[c.position] != [4]float32{1, 1, 1, 1} }) {
		put(gltf.Color, 4, func(c corner, into []float32) { copy(into, m.colors[c.position][:]) })
	}
}

package meshpeer

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/abuild/abuild/internal/source/gltf"
)

// Mesh is a list of triangles. Those generated here are the same on every CPU.
type Mesh struct {
	Positions, Normals, UVs []float32
	Indices                 []uint32
}

// Vertices returns how many m has.
func (m Mesh) Vertices() int { return len(m.Positions) / 3 }

// Triangles returns how many m has.
func (m Mesh) Triangles() int { return len(m.Indices) / 3 }

// With returns other triangles over m's vertices.
func (m Mesh) With(indices []uint32) Mesh {
	m.Indices = indices
	return m
}

// Of returns a primitive's triangles, with its first set of UVs.
func Of(g *gltf.Geometry) Mesh {
	return Mesh{g.Values(gltf.Position, 0), g.Values(gltf.Normal, 0), g.Values(gltf.TexCoord, 0), g.Indices}
}

type point = [3]float64

// Grid returns a patch of n by n squares, row by row, whose UVs run from 0 to 1. It
// has no normals.
func Grid(n int, place func(u, v float64) [3]float64) Mesh {
	var m Mesh
	m.addPatch(n, place)
	return m
}

func (m *Mesh) addPatch(n int, place func(u, v float64) point) {
	for y := range n + 1 {
		for x := range n + 1 {
			u, v := float64(x)/float64(n), float64(y)/float64(n)
			if a, row := uint32(m.Vertices()), uint32(n+1); x < n && y < n {
				m.Indices = append(m.Indices, a, a+1, a+row+1, a, a+row+1, a+row)
			}
			p := place(u, v)
			m.Positions = append(m.Positions, float32(p[0]), float32(p[1]), float32(p[2]))
			m.UVs = append(m.UVs, float32(u), float32(v))
		}
	}
}

// Terrain returns hills and a flat lake in a unit square, with an open border.
func Terrain(triangles int) Mesh {
	return Grid(int(math.Ceil(math.Sqrt(float64(triangles)/2))), func(u, v float64) point {
		return point{v, max(bumps(point{u, 0, v})*0.2, -0.02), u}
	}).Smooth()
}

// Rock returns a bumpy closed surface of six UV charts.
func Rock(triangles int) Mesh {
	var m Mesh
	n := int(math.Ceil(math.Sqrt(float64(triangles) / 12)))
	// The charts meet exactly, since each works from the same whole numbers.
	whole := func(u float64) float64 { return 2*math.Round(u*float64(n)) - float64(n) }
	for face := range 6 {
		m.addPatch(n, func(u, v float64) (p point) {
			p[face%3], p[(face+1)%3], p[(face+2)%3] = float64(n), whole(u), whole(v)
			if face >= 3 {
				p[face%3], p[(face+1)%3] = -float64(n), -whole(u)
			}
			p = unit(p)
			r := 1 + float64(0.25*bumps(p))
			return point{p[0] * r, p[1] * r, p[2] * r}
		})
	}
	return m.Smooth()
}

func unit(p point) point {
	length := math.Sqrt(float64(p[0]*p[0]) + float64(p[1]*p[1]) + float64(p[2]*p[2]))
	return point{p[0] / length, p[1] / length, p[2] / length}
}

// bumps sums five octaves of smooth waves.
func bumps(p point) (sum float64) {
	wave := func(x float64) float64 {
		x = float64(2*(x-math.Floor(x))) - 1
		return 4 * x * (1 - math.Abs(x))
	}
	for size := 0.5; size > 0.02; size /= 2 {
		sum += float64(size * wave(p[0]/size/1.7+float64(0.3*wave(p[1]/size/2.3))) * wave(p[2]/size/1.9+0.2))
		p = point{float64(0.8*p[2]) + float64(0.6*p[0]), p[1] + 0.37, float64(0.6*p[2]) - float64(0.8*p[0])}
	}
	return sum
}

// Position returns vertex v's.
func (m Mesh) Position(v uint32) [3]float32 { return [3]float32(m.Positions[3*v:]) }

// Normal returns a triangle's, twice as long as its area.
func (m Mesh) Normal(triangle int) (n [3]float64) {
	c := m.Indices[3*triangle:]
	edge := func(to, k int) float64 { return float64(m.Position(c[to])[k%3]) - float64(m.Position(c[0])[k%3]) }
	for k := range n {
		n[k] = float64(edge(1, k+1)*edge(2, k+2)) - float64(edge(1, k+2)*edge(2, k+1))
	}
	return n
}

// Smooth gives each vertex the mean normal of its triangles.
func (m Mesh) Smooth() Mesh {
	sums := make([]point, m.Vertices())
	for t := range m.Triangles() {
		n := m.Normal(t)
		for _, v := range m.Indices[3*t:][:3] {
			sums[v] = point{sums[v][0] + n[0], sums[v][1] + n[1], sums[v][2] + n[2]}
		}
	}
	m.Normals = nil
	for _, n := range sums {
		n = unit(n)
		m.Normals = append(m.Normals, float32(n[0]), float32(n[1]), float32(n[2]))
	}
	return m
}

// Faceted gives each triangle vertices of its own, with its normal.
func (m Mesh) Faceted() Mesh {
	flat := m.pick(m.Indices)
	for i := range m.Indices {
		flat.Indices = append(flat.Indices, uint32(i))
	}
	return flat.Smooth()
}

func (m Mesh) pick(vertices []uint32) (out Mesh) {
	for _, v := range vertices {
		out.Positions = append(out.Positions, m.Positions[3*v:][:3]...)
		out.UVs = append(out.UVs, m.UVs[2*v:][:2]...)
		if m.Normals != nil {
			out.Normals = append(out.Normals, m.Normals[3*v:][:3]...)
		}
	}
	return out
}

// Shuffled puts the vertices and the triangles in a random order.
func (m Mesh) Shuffled() Mesh {
	random := rand.New(rand.NewPCG(1, 2))
	old, moved := make([]uint32, m.Vertices()), make([]uint32, m.Vertices())
	for i, v := range random.Perm(len(old)) {
		old[i], moved[v] = uint32(v), uint32(i)
	}
	out := m.pick(old)
	for _, t := range random.Perm(m.Triangles()) {
		out.Indices = append(out.Indices, moved[m.Indices[3*t]], moved[m.Indices[3*t+1]], moved[m.Indices[3*t+2]])
	}
	return out
}

// Irregular cuts a random half of a generated mesh's squares the other way, so
// that valences vary as a scan's do.
func (m Mesh) Irregular() Mesh {
	random := rand.New(rand.NewPCG(3, 4))
	m.Indices = slices.Clone(m.Indices)
	for square := range slices.Chunk(m.Indices, 6) {
		if random.IntN(2) == 0 {
			square[2], square[3] = square[5], square[1]
		}
	}
	return m
}

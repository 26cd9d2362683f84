package simplify

import (
	"math"
	"math/bits"
	"slices"
)

// surface is triangles over points.
type surface struct {
	points  []vector
	corners []uint32 // three points to a triangle; all none once it has collapsed
	// Point p's corners are rings[starts[p]:starts[p+1]], as of the last link.
	starts, rings []uint32
}

func (s *surface) clone() surface {
	return surface{s.points, slices.Clone(s.corners), slices.Clone(s.starts), slices.Clone(s.rings)}
}

func (s *surface) ring(p uint32) []uint32 { return s.rings[s.starts[p]:s.starts[p+1]] }

// others returns the corners after and before c in its triangle.
func others(c uint32) (next, prev uint32) {
	k := c % 3
	return c - k + 0b00_10_01>>(2*k)&3, c - k + 0b01_00_10>>(2*k)&3
}

// normal is twice as long as triangle t's area.
func (s *surface) normal(t uint32) vector {
	c := s.corners[3*t:][:3]
	a := s.points[c[0]]
	return s.points[c[1]].sub(a).cross(s.points[c[2]].sub(a))
}

func (s *surface) link() {
	starts, rings := s.starts, s.rings[:len(s.corners)]
	clear(starts)
	for _, p := range s.corners {
		starts[p+1]++
	}
	var sum uint32
	for p, count := range starts {
		starts[p] = sum
		sum += count
	}
	for c, p := range s.corners {
		rings[starts[p+1]] = uint32(c)
		starts[p+1]++
	}
	s.rings = rings
}

func newSimplifier(m Mesh, threads int) *simplifier {
	s := &simplifier{mesh: m, threads: threads}
	pointOf := s.findPoints()
	s.corners, s.vertices = make([]uint32, 0, len(m.Indices)), make([]uint32, 0, len(m.Indices))
	for t := m.Indices; len(t) >= 3; t = t[3:] {
		if a, b, c := pointOf[t[0]], pointOf[t[1]], pointOf[t[2]]; a != b && b != c && c != a {
			s.corners, s.vertices = append(s.corners, a, b, c), append(s.vertices, t[0], t[1], t[2])
		}
	}
	n := len(s.points)
	s.starts, s.rings = make([]uint32, n+1), make([]uint32, len(s.corners))
	s.link()
	s.findWedges(pointOf)

	s.faces = make([]face, len(s.corners)/3)
	s.kinds, s.along, s.quadrics = make([]kind, n), make([][2]uint32, n), make([]quadric, n)
	s.moves, s.flags, s.heir = make([]move, n), make([]flag, n), make([]uint32, n)
	for p := range s.heir {
		s.heir[p] = uint32(p)
	}
	for v, locked := range m.Locked {
		if locked {
			s.kinds[pointOf[v]] = fixed
		}
	}
	return s
}

// findPoints returns each vertex's point. Points are scaled by a power of two, which
// is exact, to where an area's fourth power fits a float32.
func (s *simplifier) findPoints() []uint32 {
	positions := s.mesh.Positions
	var largest float32
	for _, x := range positions {
		if x > largest || -x > largest {
			largest = max(x, -x)
		}
	}
	_, exponent := math.Frexp(float64(largest))
	s.scale = math.Ldexp(1, 12-exponent)

	pointOf := make([]uint32, len(positions)/3)
	s.points = make([]vector, 0, len(pointOf))
	seen := newTable(len(pointOf))
	for v := range pointOf {
		at := vectorAt(positions, uint32(v))
		p := vector{float32(float64(at.x) * s.scale), float32(float64(at.y) * s.scale), float32(float64(at.z) * s.scale)}
		fresh := uint32(len(s.points))
		pointOf[v] = seen.find(mix(mix(mix(0, p.x), p.y), p.z), fresh, func(q uint32) bool { return s.points[q] == p })
		if pointOf[v] == fresh {
			s.points = append(s.points, p)
		}
	}
	return pointOf
}

func (s *simplifier) inMeshUnits(square float32) float32 {
	return float32(min(math.Sqrt(float64(square))/s.scale, math.MaxFloat32))
}

// findWedges gives each vertex a wedge to itself, but for those of faceted
// triangles: there every edge parts the normals, and to keep such seams would be
// to keep everything. The quadrics hold the creases that matter.
func (s *simplifier) findWedges(pointOf []uint32) {
	s.wedge, s.sibling, s.wedges = make([]uint32, len(pointOf)), make([]uint32, len(pointOf)), make([]uint8, len(s.points))
	smooth, faceted := s.findSmooth()
	seen := newTable(faceted)
	values := func(attribute []float32, v uint32) []float32 {
		width := len(attribute) / len(pointOf)
		return attribute[int(v)*width:][:width]
	}
	for i, p := range pointOf {
		v := uint32(i)
		first := v
		if !smooth[v] {
			hash := uint64(p) << 32
			for _, a := range s.mesh.Attributes {
				for _, x := range values(a, v) {
					hash = mix(hash, x)
				}
			}
			first = seen.find(mix(hash, 0), v, func(w uint32) bool {
				return pointOf[w] == p && !slices.ContainsFunc(s.mesh.Attributes, func(a []float32) bool {
					return !slices.Equal(values(a, v), values(a, w))
				})
			})
		}
		s.wedge[v], s.sibling[v] = first, v
		if first != v {
			s.sibling[v], s.sibling[first] = s.sibling[first], v
		} else if s.wedges[p] < math.MaxUint8 {
			s.wedges[p]++
		}
	}
}

// findSmooth marks the vertices of triangles over which the normal varies, and
// counts the rest.
func (s *simplifier) findSmooth() (smooth []bool, rest int) {
	smooth, normals := make([]bool, len(s.wedge)), s.mesh.Normals
	for t := s.vertices; normals != nil && len(t) >= 3; t = t[3:] {
		if smooth[t[0]] && smooth[t[1]] && smooth[t[2]] {
			continue
		}
		n := vectorAt(normals, t[0])
		if a, b := vectorAt(normals, t[1]).sub(n), vectorAt(normals, t[2]).sub(n); a.dot(a)+b.dot(b) > 1e-7 {
			smooth[t[0]], smooth[t[1]], smooth[t[2]] = true, true, true
		}
	}
	for _, is := range smooth {
		if !is {
			rest++
		}
	}
	return smooth, rest
}

// table is a hash set of numbers, each stored plus one.
type table []uint32

func newTable(size int) table { return make(table, 1<<bits.Len(uint(size+size/2))) }

// find returns the member that same accepts, or else adds and returns fresh.
func (t table) find(hash uint64, fresh uint32, same func(uint32) bool) uint32 {
	for step := uint64(1); ; step++ {
		slot := &t[hash&uint64(len(t)-1)]
		if *slot == 0 {
			*slot = fresh + 1
			return fresh
		}
		if same(*slot - 1) {
			return *slot - 1
		}
		hash += step
	}
}

func mix(hash uint64, x float32) uint64 {
	if x != 0 { // -0 equals 0
		hash ^= uint64(math.Float32bits(x))
	}
	high, low := bits.Mul64(hash+0x2545f4914f6cdd1d, 0x9e3779b97f4a7c15)
	return high ^ low
}

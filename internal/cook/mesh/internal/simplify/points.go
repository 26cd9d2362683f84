package simplify

import (
	"math"
	"math/bits"
	"slices"

	"github.com/abuild/abuild/internal/parallel"
)

// surface is triangles over points.
type surface struct {
	points  []vector
	corners []uint32 // three points to a triangle; all none once it has collapsed
	// Point p's corners are rings[starts[p]:starts[p+1]], as of the last link.
	starts, rings []uint32
}

func (s *surface) clone(threads int) surface {
	lists := [...][]uint32{s.corners, s.rings, s.starts}
	parallel.For(min(threads, 1+len(s.corners)>>17), len(lists), func(i int) { lists[i] = slices.Clone(lists[i]) })
	return surface{points: s.points, corners: lists[0], rings: lists[1], starts: lists[2]}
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

// link lists each point's corners. A thread reads all the corners and takes those of
// its own points, so more than a few threads would gain nothing.
func (s *surface) link(threads int) {
	starts, rings, n := s.starts, s.rings[:len(s.corners)], int64(len(s.points))
	shares := max(1, min(threads, 4, len(s.corners)>>17))
	each := func(work func(from, count uint32)) {
		parallel.For(shares, shares, func(i int) {
			from := n * int64(i) / int64(shares)
			work(uint32(from), uint32(n*int64(i+1)/int64(shares)-from))
		})
	}
	clear(starts)
	each(func(from, count uint32) {
		for _, p := range s.corners {
			if p-from < count {
				starts[p+1]++
			}
		}
	})
	var sum uint32
	for p, count := range starts {
		starts[p] = sum
		sum += count
	}
	each(func(from, count uint32) {
		for c, p := range s.corners {
			if p-from < count {
				rings[starts[p+1]] = uint32(c)
				starts[p+1]++
			}
		}
	})
	s.rings = rings
}

func newSimplifier(m Mesh, threads int) *simplifier {
	s := &simplifier{mesh: m, threads: threads}
	pointOf := s.findPoints()
	s.findCorners(pointOf)
	n := len(s.points)
	s.starts, s.rings = make([]uint32, n+1), make([]uint32, len(s.corners))
	s.link(threads)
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

// findCorners takes the triangles that have three points.
func (s *simplifier) findCorners(pointOf []uint32) {
	count := len(s.mesh.Indices) / 3 * 3
	corners, vertices := make([]uint32, count), make([]uint32, count)
	s.spans(count, func(from, to uint32) {
		for c := from; c < to; c++ {
			v := s.mesh.Indices[c]
			corners[c], vertices[c] = pointOf[v], v
		}
	})
	n := 0
	for t := 0; t < count; t += 3 {
		if c := corners[t:][:3]; c[0] == c[1] || c[1] == c[2] || c[2] == c[0] {
			continue
		}
		if n < t {
			*(*[3]uint32)(corners[n:]), *(*[3]uint32)(vertices[n:]) = [3]uint32(corners[t:]), [3]uint32(vertices[t:])
		}
		n += 3
	}
	s.corners, s.vertices = corners[:n], vertices[:n]
}

// findPoints returns each vertex's point. Points are scaled by a power of two, which
// is exact, to where an area's fourth power fits a float32. Positions that round
// alike to 18 bits of the mesh's size are one point, since mirroring and snapping
// leave cracks of a few last bits, which would pass for borders.
func (s *simplifier) findPoints() []uint32 {
	positions := s.mesh.Positions
	var largest, size float64
	for axis := range min(3, len(positions)) {
		low, high := positions[axis], positions[axis]
		for i := axis; i < len(positions); i += 3 {
			if x := positions[i]; x < low {
				low = x
			} else if x > high {
				high = x
			}
		}
		largest, size = max(largest, float64(high), -float64(low)), max(size, float64(high)-float64(low))
	}
	_, exponent := math.Frexp(largest)
	s.scale = math.Ldexp(1, 12-exponent)
	_, exponent = math.Frexp(size * s.scale)
	// To add this in float64 is to round off the bits below a cell.
	rounder := math.Ldexp(1.5, exponent-18+52)
	cell := func(p vector) vector {
		return vector{float32(float64(p.x) + rounder - rounder), float32(float64(p.y) + rounder - rounder), float32(float64(p.z) + rounder - rounder)}
	}

	pointOf := make([]uint32, len(positions)/3)
	s.points = make([]vector, len(pointOf))
	// Hashing ahead of the probes lets the processor overlap their cache misses.
	s.spans(len(pointOf), func(from, to uint32) {
		for v := from; v < to; v++ {
			at := vectorAt(positions, v)
			s.points[v] = vector{float32(float64(at.x) * s.scale), float32(float64(at.y) * s.scale), float32(float64(at.z) * s.scale)}
			pointOf[v] = uint32(cell(s.points[v]).hash(0))
		}
	})
	seen, count := newTable(len(pointOf)), uint32(0)
	for v, hash := range pointOf {
		p := s.points[v]
		pointOf[v] = seen.find(uint64(hash), count, func(q uint32) bool { return cell(s.points[q]) == cell(p) })
		if pointOf[v] == count {
			s.points[count] = p
			count++
		}
	}
	s.points = s.points[:count]
	return pointOf
}

func (s *simplifier) inMeshUnits(square float32) float32 {
	return float32(min(math.Sqrt(float64(square))/s.scale, math.MaxFloat32))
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

func (a vector) hash(seed uint64) uint64 { return mix(mix(mix(seed, a.x), a.y), a.z) }

func mix(hash uint64, x float32) uint64 {
	if x != 0 { // -0 equals 0
		hash ^= uint64(math.Float32bits(x))
	}
	high, low := bits.Mul64(hash+0x2545f4914f6cdd1d, 0x9e3779b97f4a7c15)
	return high ^ low
}

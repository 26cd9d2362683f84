package mesh

import (
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
)

// Tangents are those of Morten Mikkelsen's MikkTSpace, which bakers of normal maps
// use. The corners at one position, normal and UV fall into fans: runs of
// triangles that share edges, and whose UVs are all mirrored or all not. A fan has
// one tangent, which depends neither on the order of the triangles nor on how the
// source indexed them.

// facing is how a triangle lies in the texture.
type facing uint8

const (
	upright   facing = iota
	mirrored         // the texture is seen from behind
	undecided        // its UVs have no area, so it joins the first fan that reaches it
	collapsed        // two of its corners are at one position, so it joins none
)

const noFan = math.MaxUint32

// surface is one shape of a draw.
type surface struct {
	indices                 []uint32
	positions, normals, uvs []float32
}

// slope returns the direction in which U grows over the triangle whose first
// corner this is, and its edges from that corner. V grows downwards in glTF, so
// upright UVs run clockwise.
func (s *surface) slope(corner int) (along, e1, e2 xyz, f facing) {
	a, b, c := int(s.indices[corner]), int(s.indices[corner+1]), int(s.indices[corner+2])
	p := xyzOf(s.positions, a)
	e1, e2 = xyzOf(s.positions, b).sub(p), xyzOf(s.positions, c).sub(p)
	if e1 == (xyz{}) || e2 == (xyz{}) || e1 == e2 {
		return xyz{}, e1, e2, collapsed
	}
	u, v := float64(s.uvs[2*a]), float64(s.uvs[2*a+1])
	u1, v1, u2, v2 := float64(s.uvs[2*b])-u, float64(s.uvs[2*b+1])-v, float64(s.uvs[2*c])-u, float64(s.uvs[2*c+1])-v
	along = e1.scale(v2).sub(e2.scale(v1))
	switch area := float64(u1*v2) - float64(v1*u2); {
	case area == 0 || along == xyz{} || e2.scale(u1) == e1.scale(u2):
		return xyz{}, e1, e2, undecided
	case area > 0:
		return along, e1, e2, mirrored
	}
	return along.scale(-1), e1, e2, upright
}

// sum adds up each fan's slopes.
func (s *surface) sum(fanOf []uint32, sums []vec.V) {
	clear(sums)
	for first := 0; first < len(s.indices); first += 3 {
		along, e1, e2, f := s.slope(first)
		for corner := first; f < undecided && corner < first+3; corner++ {
			t, sum := share(along, e1, e2, xyzOf(s.normals, int(s.indices[corner]))), &sums[fanOf[corner]]
			sum[0], sum[1], sum[2] = sum[0]+t.x, sum[1]+t.y, sum[2]+t.z
			e1, e2 = e2.sub(e1), e1.scale(-1)
		}
	}
}

// share returns a slope laid flat against the normal, and as long as the angle
// between a corner's edges, which is measured in the same plane.
func share(along, e1, e2, normal xyz) xyz {
	square := normal.dot(normal) // not 1 in a morph target
	if !(square > 0) {
		return xyz{}
	}
	dual := normal.scale(1 / square)
	t, a, b := along.sub(normal.scale(along.dot(dual))), e1.sub(normal.scale(e1.dot(dual))), e2.sub(normal.scale(e2.dot(dual)))
	cosine, length := 0.0, math.Sqrt(t.dot(t))
	if lengths := math.Sqrt(a.dot(a) * b.dot(b)); lengths > 0 {
		cosine = a.dot(b) / lengths
	}
	if !(length > 0) {
		return xyz{}
	}
	return t.scale(acos(cosine) / length)
}

func next(corner int) int { return corner - corner%3 + (corner+1)%3 }

func previous(corner int) int { return next(next(corner)) }

// twins returns, for the edge from each corner to the next, the corner whose edge
// runs the other way, or -1. Where more than two triangles meet they pair up in
// their order.
func twins(pointOf []uint32, points int, facings []facing) []int32 {
	edges := func(yield func(corner int, low, high uint32)) {
		for corner, from := range pointOf {
			if to := pointOf[next(corner)]; facings[corner/3] != collapsed {
				yield(corner, min(from, to), max(from, to))
			}
		}
	}
	ends := make([]uint32, points+1)
	edges(func(_ int, low, _ uint32) { ends[low+1]++ })
	for p := range points {
		ends[p+1] += ends[p]
	}
	// A key is the edge's higher point, whether it starts there, and its corner.
	const backward = 1 << 32
	keys := make([]uint64, ends[points])
	edges(func(corner int, low, high uint32) {
		key := uint64(high)<<33 | uint64(corner)
		if pointOf[corner] == high {
			key |= backward
		}
		keys[ends[low]] = key
		ends[low]++
	})
	twin, start := slices.Repeat([]int32{-1}, len(pointOf)), uint32(0)
	for _, end := range ends[:points] {
		bucket := keys[start:end]
		slices.Sort(bucket)
		for start = end; len(bucket) > 0; {
			forwards, all := 0, 0
			for ; all < len(bucket) && bucket[all]>>33 == bucket[0]>>33; all++ {
				if bucket[all]&backward == 0 {
					forwards++
				}
			}
			for i := range min(forwards, all-forwards) {
				a, b := int32(bucket[i]), int32(bucket[forwards+i])
				twin[a], twin[b] = b, a
			}
			bucket = bucket[all:]
		}
	}
	return twin
}

// fan has one tangent.
type fan struct {
	vertex   uint32 // any of its own
	mirrored bool
}

// fans returns the fan of each corner.
func (s *surface) fans() (fanOf []uint32, fans []fan) {
	class, first := classify([]stream{{width: 3, values: s.positions}, {width: 3, values: s.normals}, {width: 2, values: s.uvs}})
	pointOf, facings := make([]uint32, len(s.indices)), make([]facing, len(s.indices)/3)
	for corner, v := range s.indices {
		pointOf[corner] = class[v]
	}
	for t := range facings {
		_, _, _, facings[t] = s.slope(3 * t)
	}
	given, twin := slices.Clone(facings), twins(pointOf, len(first), facings)
	fanOf, fans = slices.Repeat([]uint32{noFan}, len(pointOf)), make([]fan, 0, len(first))
	for seed := range fanOf {
		f, id := given[seed/3], uint32(len(fans))
		if f >= undecided || fanOf[seed] != noFan {
			continue
		}
		join := func(corner int) bool {
			if facings[corner/3] == undecided {
				facings[corner/3] = f
			}
			if facings[corner/3] != f || fanOf[corner] != noFan {
				return false
			}
			fanOf[corner] = id
			return true
		}
		fanOf[seed], fans = id, append(fans, fan{s.indices[seed], f == mirrored})
		for at := seed; twin[at] >= 0 && join(next(int(twin[at]))); {
			at = next(int(twin[at]))
		}
		for at := seed; twin[previous(at)] >= 0 && join(int(twin[previous(at)])); {
			at = int(twin[previous(at)])
		}
	}

	// A corner that no fan reached borrows the first one at its point. MikkTSpace
	// does so for collapsed triangles, and gives the rest (1, 0, 0), which can lie
	// along the normal.
	lender := slices.Repeat([]uint32{noFan}, len(first))
	for corner, id := range slices.Backward(fanOf) {
		if id != noFan {
			lender[pointOf[corner]] = id
		}
	}
	for corner, p := range pointOf {
		if lender[p] == noFan {
			lender[p], fans = uint32(len(fans)), append(fans, fan{vertex: first[p]})
		}
		if fanOf[corner] == noFan {
			fanOf[corner] = lender[p]
		}
	}
	return fanOf, fans
}

// makeTangents makes those for one set of UVs. Morph targets keep the fans of the
// shape at rest, since a delta cannot split a vertex or change its sign.
func (d *draw) makeTangents(set int) error {
	shape := func(target int) *surface {
		return &surface{d.indices, d.morphed(target, position, 0), d.morphed(target, normal, 0), d.morphed(target, uv, set)}
	}
	rest, shapes := shape(base), d.shapes(position, normal, uv)
	fanOf, fans := rest.fans()
	if tooLarge(len(fans), 1+3*len(shapes)) {
		return cooked.ErrTooLarge
	}
	sums, tangents := make([]vec.V, len(fans)), make([]float32, 4*len(fans))
	rest.sum(fanOf, sums)
	for i, f := range fans {
		t, ok := sums[i].Unit()
		if !ok {
			t = vec.At(rest.normals, 3*int(f.vertex)).Perpendicular()
		}
		store(tangents, 4*i, t)
		tangents[4*i+3] = sign(f.mirrored)
	}
	streams := []stream{{role: role{base, tangent, 0}, width: 4, values: tangents}}
	for _, target := range shapes[1:] {
		shape(target).sum(fanOf, sums)
		deltas := make([]float32, 3*len(fans))
		for i, sum := range sums {
			storeDelta(deltas, 3*i, sum, vec.At(tangents, 4*i))
		}
		streams = append(streams, stream{role: role{target, tangent, 0}, width: 3, values: deltas})
	}
	return d.attach(streams, fanOf)
}

var acosSeries = [...]float64{-0.0012624911, 0.0066700901, -0.0170881256, 0.0308918810, -0.0501743046, 0.0889789874, -0.2145988016, 1.5707963050}

// acos is within 3e-8 of math.Acos, whose bits differ between CPUs. The series is
// 4.4.46 of Abramowitz and Stegun.
func acos(x float64) float64 {
	a, sum := min(math.Abs(x), 1), 0.0
	for _, coefficient := range &acosSeries {
		sum = float64(sum*a) + coefficient
	}
	angle := float64(sum * math.Sqrt(1-a))
	if x < 0 {
		return math.Pi - angle
	}
	return angle
}

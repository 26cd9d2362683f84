package astc

import "math"

// A term is a row of lanes and its factor.
type term struct {
	from   int32
	factor float32
}

// A sum adds up a run of pairs of terms for the row to.
type sum struct{ to, first, pairs int32 }

// A matrix is sparse, and maps rows of lanes to others.
type matrix struct {
	sums  []sum
	terms [][2]term
}

func (m *matrix) add(to int, terms []term) {
	m.sums = append(m.sums, sum{int32(to), int32(len(m.terms)), int32(len(terms)+1) / 2})
	for i := 0; i < len(terms); i += 2 {
		pair := [2]term{terms[i], {from: terms[i].from}}
		copy(pair[:], terms[i:])
		m.terms = append(m.terms, pair)
	}
}

// strided returns the terms that apply factors to rows first, first+stride and so on.
func strided(factors []float64, first, stride int) []term {
	var terms []term
	for i, f := range factors {
		if math.Abs(f) > 0.01 {
			terms = append(terms, term{int32(first + i*stride), float32(f)})
		}
	}
	return terms
}

// A grid holds the linear maps between a footprint's texels and a grid of weights.
type grid struct {
	size
	full         bool   // there is a point for each texel
	across, down matrix // in turn, the least-squares fit of points to texels
	infill       matrix // from points to texels
	reach        matrix // the transpose of infill
	gain         float64
}

func newGrid(footprint, s size) *grid {
	g := &grid{size: s, full: s == footprint}
	columns, rows := fitter(footprint.w, s.w), fitter(footprint.h, s.h)
	for y := range footprint.h {
		for x := range s.w {
			g.across.add(y*s.w+x, strided(columns[x], y*footprint.w, 1))
		}
	}
	for i := range s.area() {
		g.down.add(i, strided(rows[i/s.w], i%s.w, s.w))
	}

	reach := make([][]term, s.area())
	for i := range footprint.area() {
		var terms []term
		for _, t := range infill(footprint, s, i%footprint.w, i/footprint.w) {
			if t.share != 0 {
				terms = append(terms, term{int32(t.point), float32(t.share) / 16})
				reach[t.point] = append(reach[t.point], term{int32(i), float32(t.share) / 16})
				g.gain += float64(t.share*t.share) / float64(256*footprint.area())
			}
		}
		g.infill.add(i, terms)
	}
	// Points are settled in this order. Successive ones share no texel, so the
	// CPU overlaps them.
	for corner := range 4 {
		for y := corner / 2; y < s.h; y += 2 {
			for x := corner % 2; x < s.w; x += 2 {
				g.reach.add(y*s.w+x, reach[y*s.w+x])
			}
		}
	}
	return g
}

// tents returns each of the points' shares of n texels in a line.
func tents(n, points int) [][]float64 {
	shares := make([][]float64, points)
	for p := range shares {
		shares[p] = make([]float64, n)
		for i := range n {
			shares[p][i] = max(0, 16-math.Abs(float64(gridPosition(i, n, points)-16*p))) / 16
		}
	}
	return shares
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}

// reject takes from v its part along other.
func reject(v, other []float64) {
	f := dot(v, other) / dot(other, other)
	for i := range v {
		v[i] -= float64(f * other[i])
	}
}

func scale(v []float64, f float64) {
	for i := range v {
		v[i] *= f
	}
}

func orthogonalise(vectors [][]float64) {
	for i, v := range vectors {
		for _, earlier := range vectors[:i] {
			reject(v, earlier)
		}
	}
}

// fitter returns the pseudo-inverse of tents: a point's row is the part of its
// tent that the other tents cannot make.
func fitter(n, points int) [][]float64 {
	rows := make([][]float64, points)
	for p := range rows {
		t := tents(n, points)
		t[p], t[points-1] = t[points-1], t[p]
		orthogonalise(t)
		rows[p] = t[points-1]
		scale(rows[p], 1/dot(rows[p], rows[p]))
	}
	return rows
}

// detail returns an orthonormal basis of what the points cannot show of n texels.
func detail(n, points int) [][]float64 {
	basis := tents(n, points)
	orthogonalise(basis)
	for i := range n {
		v := make([]float64, n)
		v[i] = 1
		for _, b := range basis {
			reject(v, b)
		}
		if length := dot(v, v); length > 1e-6 {
			scale(v, 1/math.Sqrt(length))
			basis = append(basis, v)
		}
	}
	return basis[points:]
}

// detailMatrix measures, for each number of points, the detail lost along lines
// of n texels that are step apart.
func detailMatrix(n, step, lines, lineStep int) (m matrix) {
	for points := 2; points < n; points++ {
		for _, v := range detail(n, points) {
			for line := range lines {
				m.add(points, strided(v, line*lineStep, step))
			}
		}
	}
	return m
}

package main

import (
	"math"
	"math/rand/v2"
)

// dice is a seeded source. Each thing made has its own, so that changing one
// leaves the files of the others as they were.
type dice struct{ *rand.Rand }

func roll(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

func (d dice) between(lo, hi float64) float64 { return lerp(lo, hi, d.Float64()) }

// around returns a number within reach of zero.
func (d dice) around(reach float64) float64 { return d.between(-reach, reach) }

// direction returns a unit vector, each as likely as any other.
func (d dice) direction() vec {
	y := d.around(1)
	return heading(d.Float64()).scale(math.Sqrt(1-y*y)).step(up, y)
}

// shade returns a colour from along a palette, a little lighter or darker.
func (d dice) shade(palette ...int) vec {
	i := d.IntN(len(palette) - 1)
	return rgb(palette[i]).mix(rgb(palette[i+1]), d.Float64()).scale(d.between(0.85, 1.1))
}

// noise is a seed for smooth value noise between 0 and 1.
type noise uint32

func (n noise) lattice(x, y int) float64 {
	h := uint32(x)*0x9e3779b1 ^ uint32(y)*0x85ebca77 ^ uint32(n)*0xc2b2ae3d
	h = (h ^ h>>15) * 0x2c1b3c6d
	h = (h ^ h>>12) * 0x297a2d39
	return float64(h^h>>15) / (1 << 32)
}

// tile repeats over the unit square, with nu by nv bumps in its first octave.
func (n noise) tile(u, v float64, nu, nv, octaves int) float64 {
	sum, total, weight := 0.0, 0.0, 1.0
	u, v = u-math.Floor(u), v-math.Floor(v)
	for range octaves {
		x, y := u*float64(nu), v*float64(nv)
		i, j := int(x), int(y)
		s, t := smooth(0, 1, x-float64(i)), smooth(0, 1, y-float64(j))
		i0, i1, j0, j1 := i%nu, (i+1)%nu, j%nv, (j+1)%nv
		sum += weight * lerp(lerp(n.lattice(i0, j0), n.lattice(i1, j0), s), lerp(n.lattice(i0, j1), n.lattice(i1, j1), s), t)
		total += weight
		weight, nu, nv, n = weight/2, nu*2, nv*2, n+101
	}
	return sum / total
}

// at has bumps about one unit apart.
func (n noise) at(x, y float64, octaves int) float64 {
	const period = 256
	return n.tile(x/period, y/period, period, period, octaves)
}

// ridges is 0 along wandering lines, and rises to 1 between them.
func (n noise) ridges(u, v float64, nu, nv, octaves int) float64 {
	return clamp(4 * math.Abs(n.tile(u, v, nu, nv, octaves)-0.5))
}

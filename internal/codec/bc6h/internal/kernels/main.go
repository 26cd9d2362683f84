// Kernels generates the kernels of package bc6h, whose state.go describes their data.
package main

import (
	"math"

	"github.com/abuild/abuild/internal/codec/lanes/gen"
)

// These must agree with package bc6h, which cannot be imported before its kernels exist.
const (
	texels      = 16
	partitions  = 32
	largestHalf = 0x7bff
)

// A family is the modes with one number of regions.
type family struct {
	name               string
	regions, indexBits int
	firstMode, modes   int
}

func (f family) lastIndex() int { return 1<<f.indexBits - 1 }

func main() {
	p := gen.Load()
	p.Kernel("unpack", "w *words, px *texels, t *trial, best *candidate", unpack)
	p.Kernel("rank", "px *texels, r *ranking", rank)
	p.Kernel("pick", "r *ranking, when *gate, best *candidate, t *trial", pick)
	for _, f := range []family{{"One", 1, 4, 10, 4}, {"Two", 2, 3, 0, 10}} {
		p.Kernel("start"+f.name, "px *texels, t *trial", f.start)
		p.Kernel("round"+f.name, "px *texels, s *step, t *trial", f.round)
		p.Kernel("assign"+f.name, "px *texels, t *trial, best *candidate", f.assign)
		p.Kernel("refit"+f.name, "px *texels, t *trial", f.refit)
	}
	p.Write("kernels")
}

// unpack starts a search. A half aims at the middle of the values that decode to it.
func unpack(k *gen.Kernel) {
	halves := func(t any) [3]gen.I {
		redGreen, blue := k.I("w[?][0]", t), k.I("w[?][1]", t)
		all := [3]gen.I{redGreen.Shl(16), redGreen, blue.Shl(16)}
		for c := range all {
			all[c] = all[c].Sar(16).Clamp(0, largestHalf)
		}
		return all
	}
	first := halves(0)
	for c, h := range first {
		k.Store(h.Float().Add(0.5).Mul(64.0/31), "px.origin[?]", c)
	}
	k.For(texels, func(t gen.S) {
		for c, h := range halves(t) {
			k.Store(h.Sub(first[c]).Float().Mul(64.0/31), "px.value[?][?]", t, c)
		}
	})
	k.Store(1, "t.wanted")
	k.Store(math.MaxFloat32, "best.err")
}

// A colour is a value for each channel.
type colour [3]gen.F

func each(f func(c int) gen.F) colour { return colour{f(0), f(1), f(2)} }

func load(k *gen.Kernel, path string, index any) colour {
	return each(func(c int) gen.F { return k.F(path+"[?][?]", index, c) })
}

func (a colour) setIdeal(k *gen.Kernel, end int) {
	for c, v := range a {
		k.Store(v, "t.ideal[?][?]", end, c)
	}
}

func (a colour) add(b colour) colour { return each(func(c int) gen.F { return a[c].Add(b[c]) }) }
func (a colour) sub(b colour) colour { return each(func(c int) gen.F { return a[c].Sub(b[c]) }) }
func (a colour) mul(b colour) colour { return each(func(c int) gen.F { return a[c].Mul(b[c]) }) }
func (a colour) scale(s any) colour  { return each(func(c int) gen.F { return a[c].Mul(s) }) }

func (a colour) dot(b colour) gen.F {
	p := a.mul(b)
	return p[0].Add(p[1]).Add(p[2])
}

func choose(m gen.M, yes, no colour) colour {
	return each(func(c int) gen.F { return m.F(yes[c], no[c]) })
}

// inSecond reports whether a texel is in the second region.
func inSecond(k *gen.Kernel, t gen.S) gen.M { return k.I("t.mask").Shr(t.Spread()).And(1).Eq(1) }

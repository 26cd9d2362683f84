package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// A grid is a line's format, unpacked. lineFormat in modes.go gives its bits.
type grid struct {
	indexBits               gen.I
	lastIndex, sixtyFourths gen.F

	pairs    gen.I // bit p0 + 2·p1 is set if the ends may have those p-bits
	hasP     gen.M
	stride   gen.F // between codes with the same p-bit
	toSteps  gen.F // from a channel's value
	lastStep gen.F
	widen    gen.F // from a code to a channel's value, before rounding down
}

func newGrid(k *gen.Kernel, format gen.I) grid {
	one, bits := k.ConstI(1), format.And(15)
	g := grid{indexBits: format.Shr(4).And(7), hasP: format.And(1 << 7).Gt(0), pairs: k.VarI(format.Shr(8).And(15))}
	g.lastIndex = one.Shl(g.indexBits).Sub(1).Float()
	g.sixtyFourths = k.ConstF(64).Div(g.lastIndex)
	codes := one.Shl(bits).Float()
	g.stride = g.hasP.F(2, 1)
	g.toSteps = codes.Sub(1).Div(g.stride.Mul(255))
	g.lastStep = codes.Div(g.stride).Sub(1)
	g.widen = codes.Add(1).Mul(256).Div(codes.Mul(codes))
	return g
}

// requireP rules out the p-bits with which an end could not be 0, or 255.
func (g grid) requireP(end int, zero, full gen.M) {
	even := [2]int{0b0101, 0b0011}[end]
	g.pairs.Set(g.pairs.And(g.hasP.I(zero.I(even, full.I(^even, -1)), -1)))
}

// nearest returns the code nearest to x that has the p-bit p.
func (g grid) nearest(x, p gen.F) gen.F {
	return x.Mul(g.toSteps).Sub(p.Mul(0.5)).Clamp(0, g.lastStep).Round().Mul(g.stride).Add(p)
}

// weight returns an index's share of its range, in whole 64ths.
func (g grid) weight(index gen.F) gen.F { return index.Mul(g.sixtyFourths).Round() }

func (g grid) value(code gen.F) gen.F { return code.Mul(g.widen).Floor() }

func (f *fitter) bound(x gen.F, end, channel int) gen.F {
	if channel == len(f.channels)-1 {
		return x.Clamp(f.least[end], f.most[end])
	}
	return x
}

// quantise returns the ends that the format can hold which add least error, and
// their codes. The second end is rounded so as to make up for the first.
func (f *fitter) quantise(s solution) (segment, [2]gen.I) {
	k, n := f.k, len(f.channels)
	follow := [2]gen.F{s.b.Div(s.a), s.b.Div(s.c)}
	first := each(n, func(c int) gen.F {
		forced := f.bound(s.ends[1][c].Clamp(0, 255), 1, c).Sub(s.ends[1][c])
		return f.bound(s.ends[0][c].Sub(forced.Mul(follow[0])), 0, c)
	})
	// With the square completed, each end's miss counts apart.
	firstCost := s.a.Sub(s.b.Mul(follow[1]))
	least, codes := k.VarF(1e30), [2]gen.I{k.VarI(0), k.VarI(0)}
	k.For(4, func(i gen.S) {
		pair := i.Spread()
		k.If(f.pairs.Shr(pair).And(1).Eq(1), func() {
			p := [2]gen.F{pair.And(1).Float(), pair.Shr(1).Float()}
			var code, miss segment
			for c := range n {
				target, ideal := first[c], s.ends[0][c]
				for e := range 2 {
					q := f.nearest(target, p[e])
					code[e], miss[e] = append(code[e], q), append(miss[e], f.value(q).Sub(ideal))
					ideal = s.ends[1][c].Sub(miss[e][c].Mul(follow[1]))
					target = f.bound(ideal, 1, c)
				}
			}
			cost := miss[0].dot(miss[0]).Mul(firstCost).Add(miss[1].dot(miss[1]).Mul(s.c))
			better := cost.Lt(least)
			least.Set(cost.Min(least))
			for e := range 2 {
				word := code[e][0].Int()
				for c := 1; c < n; c++ {
					word = word.Or(code[e][c].Int().Shl(8 * c))
				}
				codes[e].Set(better.I(word, codes[e]))
			}
		})
	})
	var ends segment
	for e := range ends {
		ends[e] = each(n, func(c int) gen.F { return f.value(codes[e].Shr(8 * c).And(255).Float()) })
	}
	return ends, codes
}

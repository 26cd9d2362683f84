package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// member is 1 for a texel in the region, and 0 for one outside it.
func member(k *gen.Kernel, region int, t gen.S) gen.F {
	return k.I("t.mask").Shr(t.Spread()).And(1).Xor(1 - region).Float()
}

// start puts each region's ideal endpoints at the extremes of its principal axis.
func (f family) start(k *gen.Kernel) {
	for region := range f.regions {
		var sums moments
		for i := range sums {
			sums[i] = k.VarF(0)
		}
		count := k.ConstF(texels)
		if f.regions == 2 {
			count = k.VarF(0)
		}
		k.For(texels, func(t gen.S) {
			v := load(k, "px.value", t)
			if f.regions == 2 {
				in := member(k, region, t)
				v = v.scale(in)
				count.Set(count.Add(in))
			}
			for i, m := range momentsOf(v) {
				sums[i].Set(sums[i].Add(m))
			}
		})
		mean, rows := sums.scatter(k.ConstF(1).Div(count))
		axis := principal(k, rows)
		low, high := k.VarF(0), k.VarF(0)
		k.For(texels, func(t gen.S) {
			at := load(k, "px.value", t).sub(mean).dot(axis)
			if f.regions == 2 {
				at = at.Mul(member(k, region, t))
			}
			low.Set(low.Min(at))
			high.Set(high.Max(at))
		})
		mean.add(axis.scale(low)).setIdeal(k, 2*region)
		mean.add(axis.scale(high)).setIdeal(k, 2*region+1)
	}
}

// principal returns the unit axis of greatest spread, or zero where there is none.
func principal(k *gen.Kernel, rows [3]colour) colour {
	normal := func(v colour) colour { return v.scale(k.ConstF(1).Div(v.dot(v).Max(1e-6).Sqrt())) }
	axis := choose(rows[0][0].Gt(rows[1][1]), rows[0], rows[1])
	axis = normal(choose(rows[2][2].Gt(rows[0][0].Max(rows[1][1])), rows[2], axis))
	for range 2 {
		axis = normal(each(func(c int) gen.F { return rows[c].dot(axis) }))
	}
	return axis
}

// assign gives each texel the index nearest to it, and keeps the trial where it is
// the best so far.
func (f family) assign(k *gen.Kernel) {
	var from, span [2]colour
	var scale [2]gen.F
	for region := range f.regions {
		from[region] = load(k, "t.rounded", 2*region)
		span[region] = load(k, "t.rounded", 2*region+1).sub(from[region])
		scale[region] = k.ConstF(f.lastIndex()).Div(span[region].dot(span[region]).Max(1e-6))
	}
	err := k.VarF(0)
	k.For(2, func(half gen.S) {
		indices := k.VarI(0)
		k.For(texels/2, func(i gen.S) {
			t := half.Mul(texels / 2).Add(i)
			a, d, s, anchor := from[0], span[0], scale[0], t.Spread().Eq(0)
			if f.regions == 2 {
				second := inSecond(k, t)
				a, d, s = choose(second, from[1], a), choose(second, span[1], d), second.F(scale[1], s)
				anchor = anchor.Or(t.Spread().Eq(k.I("t.anchor")))
			}
			v := load(k, "px.value", t).sub(a)
			index := v.dot(d).Mul(s).Clamp(0, anchor.F(f.lastIndex()/2, f.lastIndex())).Round()
			share := index.Mul(64 / float64(f.lastIndex())).Round().Mul(1.0 / 64)
			k.Store(share, "t.shares[?]", t)
			indices.Set(indices.Shr(f.indexBits).Or(index.Int().Shl(7 * f.indexBits)))
			miss := v.sub(d.scale(share))
			err.Set(err.Add(miss.dot(miss)))
		})
		k.Store(indices, "t.now.indices[?]", half)
	})
	k.If(err.Lt(k.F("best.err")).AndNot(k.I("t.wanted").Eq(0)), func() {
		k.Store(err, "best.err")
		for _, field := range []string{"mode", "partition", "indices[0]", "indices[1]"} {
			k.Store(k.I("t.now."+field), "best."+field)
		}
		for e := range 2 * f.regions {
			for c := range 3 {
				k.Store(k.I("t.now.ends[?][?]", e, c), "best.ends[?][?]", e, c)
			}
		}
	})
}

// refit solves for the ideal endpoints by least squares, given the indices. Where
// those are all alike, a line keeps its slope.
func (f family) refit(k *gen.Kernel) {
	const inertia = 0x1p-10
	for region := range f.regions {
		zero := func(int) gen.F { return k.VarF(0) }
		count, shares, squares, values, products := zero(0), zero(0), zero(0), each(zero), each(zero)
		k.For(texels, func(t gen.S) {
			in, s, v := k.ConstF(1), k.F("t.shares[?]", t), load(k, "px.value", t)
			if f.regions == 2 {
				in = member(k, region, t)
				s, v = s.Mul(in), v.scale(in)
			}
			count.Set(count.Add(in))
			shares.Set(shares.Add(s))
			squares.Set(squares.Add(s.Mul(s)))
			for c := range v {
				values[c].Set(values[c].Add(v[c]))
				products[c].Set(products[c].Add(v[c].Mul(s)))
			}
		})
		one := k.ConstF(1)
		middle, before := shares.Div(count), load(k, "t.ideal", 2*region+1).sub(load(k, "t.ideal", 2*region))
		spread := squares.Sub(shares.Mul(middle)).Add(inertia)
		slope := products.sub(values.scale(middle)).add(before.scale(inertia)).scale(one.Div(spread))
		from := values.scale(one.Div(count)).sub(slope.scale(middle))
		from.setIdeal(k, 2*region)
		from.add(slope).setIdeal(k, 2*region+1)
	}
}

package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

const quant256 = 20

// Endpoint modes. Each has a twin with alpha, four higher.
const (
	luma      = 0
	rgbScale  = 6
	rgb       = 8
	rgbOffset = 9
)

// A goal is a channel's least-squares endpoints, with the cost of missing them.
type goal struct{ lo, hi, ll, lh, hh gen.F }

func loadGoal(k *gen.Kernel, c int) goal {
	return goal{k.F("p.lo[?]", c), k.F("p.hi[?]", c), k.F("p.ll[?]", c), k.F("p.lh[?]", c), k.F("p.hh[?]", c)}
}

func (g goal) flipped() goal { return goal{g.hi, g.lo, g.hh, g.lh, g.ll} }

// bestHi returns the high endpoint that best makes up for a low one.
func (g goal) bestHi(lo gen.F) gen.F { return g.hi.Sub(lo.Sub(g.lo).Mul(g.lh.Div(g.hh))) }

// firstLo returns the best low endpoint, given that the high one must fit a byte.
func (g goal) firstLo() gen.F { return g.flipped().bestHi(g.hi.Clamp(0, 255)) }

func (g goal) cost(lo, hi gen.F) gen.F {
	l, h := lo.Sub(g.lo), hi.Sub(g.hi)
	return l.Mul(l.Mul(g.ll).Add(h.Add(h).Mul(g.lh))).Add(square(h).Mul(g.hh))
}

// A pair is one channel of two endpoints, as it decodes and as it is stored.
type pair struct {
	lo, hi        gen.F
	first, second gen.I
}

type quantiser struct {
	k        *gen.Kernel
	row      gen.I
	hasAlpha gen.M
}

func (q quantiser) nearest(x gen.F) gen.I {
	return q.k.Word("nearestColour[?]", x.Clamp(0, 255).Mul(2).Int().Add(q.row)).And(255)
}

// A coding takes a colour to what is stored for it, and back.
type coding struct {
	in, out func(x gen.F, high bool) gen.F
}

var plain = coding{func(x gen.F, _ bool) gen.F { return x }, func(x gen.F, _ bool) gen.F { return x }}

// contracted codes red or green as the value whose mean with blue they are.
func contracted(blue pair) coding {
	of := map[bool]gen.F{false: blue.lo, true: blue.hi}
	return coding{
		func(x gen.F, high bool) gen.F { return x.Add(x).Sub(of[high]).Add(0.5) },
		func(x gen.F, high bool) gen.F { return x.Add(of[high]).Mul(0.5).Floor() },
	}
}

// direct stores both endpoints.
func (q quantiser) direct(g goal, c coding) (p pair, rise gen.I) {
	p.first = q.nearest(c.in(g.firstLo(), false))
	p.lo = c.out(p.first.Float(), false)
	p.second = q.nearest(c.in(g.bestHi(p.lo), true))
	p.hi = c.out(p.second.Float(), true)
	return p, p.second.Sub(p.first)
}

// offset stores the low endpoint and the way to the high one. Rounding the
// second value keeps its top bit, which is the base's, since ranges are symmetric.
// The high endpoint is not yet clamped, as blue contraction wants it.
func (q quantiser) offset(g goal, c coding) (p pair, rise gen.I) {
	want := c.in(g.firstLo(), false).Clamp(0, 255)
	top := want.Ge(127.5).F(128, 0)
	p.first = q.nearest(want.Sub(top).Mul(2).Add(0.5))
	base := p.first.Shr(1).Float().Add(top)
	p.lo = c.out(base, false)
	way := c.in(g.bestHi(p.lo), true).Sub(base).Clamp(-31, 30)
	p.second = q.nearest(way.Mul(2).Add(way.Lt(-0.5).F(128.5, 0.5)).Clamp(0, 127).Add(top))
	rise = p.second.Shl(25).Sar(26)
	p.hi = c.out(base.Add(rise.Float()), true)
	return p, rise
}

type storer func(goal, coding) (pair, gen.I)

// channels codes all four, and returns by how much the second stored colour is
// the brighter. The decoder contracts blue when that is negative.
func (q quantiser) channels(store storer, contract, flip bool) (pairs [4]pair, rise gen.I) {
	c := plain
	rise = q.k.ConstI(0)
	for _, channel := range []int{2, 0, 1} {
		g := loadGoal(q.k, channel)
		if flip {
			g = g.flipped()
		}
		var r gen.I
		pairs[channel], r = store(g, c)
		rise = r.Add(rise)
		if contract {
			c = contracted(pairs[2])
		}
	}
	pairs[3] = q.alpha(store, flip)
	for i, p := range pairs {
		if pairs[i].hi = p.hi.Clamp(0, 255); flip {
			pairs[i].lo, pairs[i].hi = pairs[i].hi, p.lo
		}
	}
	return pairs, rise
}

func (q quantiser) alpha(store storer, flip bool) pair {
	p := pair{q.k.VarF(255), q.k.VarF(255), q.k.VarI(0), q.k.VarI(0)}
	q.k.If(q.hasAlpha, func() {
		g := loadGoal(q.k, 3)
		if flip {
			g = g.flipped()
		}
		a, _ := store(g, plain)
		p.lo.Set(a.lo)
		p.hi.Set(a.hi)
		p.first.Set(a.first)
		p.second.Set(a.second)
	})
	return p
}

// offer keeps the endpoints at path if they are legal and the best so far. If
// swapped holds, the stored values decode with their ends exchanged.
func (q quantiser) offer(path string, mode int, pairs [4]pair, stored []pair, legal, swapped gen.M) {
	k := q.k
	err := each(func(c int) gen.F { return loadGoal(k, c).cost(pairs[c].lo, pairs[c].hi) }).sum()
	k.If(legal.And(err.Lt(k.F(path+".err"))), func() {
		k.Store(err, path+".err")
		k.Store(q.hasAlpha.I(mode+4, mode), path+".mode")
		each(func(c int) gen.F { return swapped.F(pairs[c].hi, pairs[c].lo) }).store(k, path+".lo")
		each(func(c int) gen.F { return swapped.F(pairs[c].lo, pairs[c].hi) }).store(k, path+".hi")
		words := [2]gen.I{k.ConstI(0), k.ConstI(0)}
		for i, p := range stored {
			both := swapped.I(p.second.Or(p.first.Shl(8)), p.first.Or(p.second.Shl(8)))
			words[i/2] = both.Shl(i % 2 * 16).Or(words[i/2])
		}
		k.Store(words[0], path+".values[0]")
		k.Store(words[1], path+".values[1]")
	})
}

// quantiseEndpoints stores a partition's goal in each way that its lane's family
// allows, and keeps the best with offsets apart from the best without.
func quantiseEndpoints(k *gen.Kernel) {
	kind, colours := k.I("p.kind"), k.I("grp.colours")
	q := quantiser{k, colours.Mul(512), kind.Gt(families - 1)}
	family := q.hasAlpha.I(kind.Sub(families), kind)
	always, never := family.Gt(-1), family.Gt(families)
	k.Store(huge, "p.ends.err")
	k.Store(huge, "p.offsetEnds.err")

	k.If(family.Eq(directFamily), func() {
		pairs, rise := q.channels(q.direct, false, false)
		q.offer("p.ends", rgb, pairs, pairs[:], always, rise.Lt(0))
		k.If(colours.Lt(quant256), func() {
			pairs, rise := q.channels(q.direct, true, true)
			q.offer("p.ends", rgb, pairs, pairs[:], rise.Abs().Gt(0), rise.Gt(0))

			k.If(longest(load(k, "p.hi").sub(load(k, "p.lo"))).Lt(36), func() {
				pairs, rise := q.channels(q.offset, false, false)
				q.offer("p.offsetEnds", rgbOffset, pairs, pairs[:], rise.Gt(-1), never)
				pairs, rise = q.channels(q.offset, true, true)
				q.offer("p.offsetEnds", rgbOffset, pairs, pairs[:], rise.Lt(0), never)
			})
		})
	})
	k.If(family.Eq(scaleFamily), func() {
		pairs, stored := q.scaled()
		q.offer("p.ends", rgbScale, pairs, stored, always, never)
	})
	k.If(family.Eq(lumaFamily), func() {
		g := loadGoal(k, 1)
		g.lo, g.hi = load(k, "p.lo")[:3].sum().Mul(1.0/3), load(k, "p.hi")[:3].sum().Mul(1.0/3)
		grey, _ := q.direct(g, plain)
		alpha := q.alpha(q.direct, false)
		q.offer("p.ends", luma, [4]pair{grey, grey, grey, alpha}, []pair{grey, alpha}, always, never)
	})
}

// scaled stores the high endpoint, and the low one as a fraction of it.
func (q quantiser) scaled() (pairs [4]pair, stored []pair) {
	var goals []goal
	hi := load(q.k, "p.hi")[:3].with(func(c int, x gen.F) gen.F {
		goals = append(goals, loadGoal(q.k, c))
		return x.Clamp(0, 255)
	})
	// The decoder rounds the low endpoint down, so aim half a step over it.
	bestScale := func() gen.I {
		lo := hi.with(func(c int, x gen.F) gen.F { return goals[c].flipped().bestHi(x).Add(0.5) })
		return q.nearest(lo.dot(hi).Mul(256).Div(hi.dot(hi).Add(1e-3)))
	}
	s := bestScale().Float().Mul(1.0 / 256)
	var values [3]gen.I
	for c, g := range goals {
		onLo, onHi := s.Mul(g.ll).Add(g.lh), s.Mul(g.lh).Add(g.hh)
		values[c] = q.nearest(onLo.Mul(g.lo.Add(0.5)).Add(onHi.Mul(g.hi)).Div(onLo.Mul(s).Add(onHi)))
		hi[c] = values[c].Float()
	}
	scale := bestScale()
	for c, x := range hi {
		pairs[c] = pair{lo: x.Mul(scale.Float().Mul(1.0 / 256)).Floor(), hi: x}
	}
	pairs[3] = q.alpha(q.direct, false)
	return pairs, []pair{{first: values[0], second: values[1]}, {first: values[2], second: scale}, pairs[3]}
}

// preferOffsets takes the endpoints with offsets where they are better, which
// unless the modes are mixed has to be over all the partitions together.
func preferOffsets(k *gen.Kernel) {
	partitions, total := k.Scalar("partitions"), k.VarF(0)
	gain := func(p gen.S) gen.F {
		return k.F("grp.parts[?].ends.err", p).Sub(k.F("grp.parts[?].offsetEnds.err", p))
	}
	k.For(partitions, func(p gen.S) { add(total, gain(p)) })
	k.For(partitions, func(p gen.S) {
		k.If(k.I("grp.mixed").Gt(0).F(gain(p), total).Gt(0), func() {
			load(k, "grp.parts[?].offsetEnds.lo", p).store(k, "grp.parts[?].ends.lo", p)
			load(k, "grp.parts[?].offsetEnds.hi", p).store(k, "grp.parts[?].ends.hi", p)
			for _, field := range []string{".values[0]", ".values[1]", ".mode"} {
				k.Store(k.I("grp.parts[?].offsetEnds"+field, p), "grp.parts[?].ends"+field, p)
			}
		})
	})
}

// pinAlpha moves a goal's alpha to 0 or 255 if it is near, and the partition has
// such a texel. A least-squares fit would leave a haze around cut-outs.
func pinAlpha(k *gen.Kernel) {
	k.If(k.I("grp.translucent").Gt(0), func() {
		least, most := k.VarF(255), k.VarF(0)
		k.For(k.Scalar("n"), func(t gen.S) {
			member, alpha := k.F("p.member[?]", t).Gt(0), k.F("grp.texels[?][3]", t)
			least.Set(least.Min(member.F(alpha, 255)))
			most.Set(most.Max(member.F(alpha, 0)))
		})
		const near = 16
		for _, end := range []string{"p.lo[3]", "p.hi[3]"} {
			x := k.F(end)
			transparent, opaque := least.Eq(0).And(x.Lt(near)), most.Eq(255).And(x.Gt(255-near))
			k.If(transparent.Or(opaque), func() {
				k.Store(opaque.F(255, 0), end)
				// Nor may it move to make up for the other end's rounding.
				k.Store(0, "p.lh[3]")
			})
		}
	})
}

package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

const top = 0xffff

// round chooses a mode for the ideal endpoints, and rounds them to it.
func (f family) round(k *gen.Kernel) {
	origin := each(func(c int) gen.F { return k.F("px.origin[?]", c) })
	var ends []colour
	for region := range f.regions {
		a, b := orient(k, region)
		index := b.sub(a).scale(1 / float64(f.lastIndex()))
		for _, end := range []colour{a.sub(index.scale(k.F("s.low"))), b.add(index.scale(k.F("s.high")))} {
			ends = append(ends, each(func(c int) gen.F { return end[c].Add(origin[c]).Clamp(0, top) }))
		}
	}
	bits, ranges := f.chooseMode(k, ends)
	shift := k.ConstI(16).Sub(bits)
	size, last := k.ConstI(1).Shl(shift), k.ConstI(top).Shr(shift)
	for c := range 3 {
		low, high := k.ConstI(0), last
		var owed gen.F
		for e, end := range ends {
			// Half of one end's rounding is made up for at the other, which keeps
			// the middle of the line where it was.
			want := end[c]
			if e%2 == 1 {
				want = want.Add(owed.Mul(0.5))
			}
			q := want.Max(0).Int().Shr(shift).Clamp(low, high)
			decoded := q.Eq(0).I(0, q.Eq(last).I(top, q.Shl(shift).Add(size.Shr(1)))).Float()
			owed = end[c].Sub(decoded)
			k.Store(q, "t.now.ends[?][?]", e, c)
			k.Store(decoded.Sub(origin[c]), "t.rounded[?][?]", e, c)
			if e == 0 {
				low, high = q.Sub(ranges[c]).Max(0), q.Add(ranges[c]).Sub(1).Min(last)
			}
		}
	}
}

// orient turns a region's line so that its anchor texel is in the first half.
func orient(k *gen.Kernel, region int) (a, b colour) {
	anchor := load(k, "px.value", 0)
	if region == 1 {
		at := k.I("t.anchor")
		anchor = choose(at.Eq(2), load(k, "px.value", 2), choose(at.Eq(8), load(k, "px.value", 8), load(k, "px.value", 15)))
	}
	a, b = load(k, "t.ideal", 2*region), load(k, "t.ideal", 2*region+1)
	far := anchor.sub(a.add(b).scale(0.5)).dot(b.sub(a)).Gt(0)
	a, b = choose(far, b, a), choose(far, a, b)
	a.setIdeal(k, 2*region)
	b.setIdeal(k, 2*region+1)
	return a, b
}

// chooseMode takes the finest mode whose differences reach from the first endpoint
// to the others. They run from minus a range to one less than it. The coarsest mode
// stores whole endpoints, and so reaches anywhere.
func (f family) chooseMode(k *gen.Kernel, ends []colour) (bits gen.I, ranges [3]gen.I) {
	var need [3]gen.I
	for c := range need {
		farthest := k.ConstF(0)
		for _, end := range ends[1:] {
			farthest = end[c].Sub(ends[0][c]).Abs().Max(farthest)
		}
		need[c], ranges[c] = farthest.Div(k.F("s.reach")).Int(), k.VarI(top+1)
	}
	number := k.VarI(f.firstMode)
	bits = k.VarI(k.I("modes[?].bits", f.firstMode))
	k.For(f.modes-1, func(i gen.S) {
		m := i.Add(f.firstMode + 1)
		precision := k.I("modes[?].bits", m)
		var own [3]gen.I
		spare := k.ConstI(1)
		for c := range own {
			own[c] = k.ConstI(1).Shl(k.I("modes[?].deltas[?]", m, c).Sub(1))
			spare = own[c].Shl(k.ConstI(16).Sub(precision)).Sub(need[c]).Min(spare)
		}
		fits := spare.Gt(0)
		number.Set(fits.I(m.Spread(), number))
		bits.Set(fits.I(precision, bits))
		for c := range own {
			ranges[c].Set(fits.I(own[c], ranges[c]))
		}
	})
	k.Store(number, "t.now.mode")
	return bits, ranges
}

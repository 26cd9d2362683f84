package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

func modifiers(table gen.I) (small, large gen.I) {
	return table.LookupI(2, 5, 9, 13, 18, 24, 33, 47), table.LookupI(8, 17, 29, 42, 60, 80, 106, 183)
}

func splitPaints(rg, bt, bits gen.I) [4]paint {
	c := newColour(widen(rg, bits), widen(bt.And(0xffff), bits))
	small, large := modifiers(bt.Shr(16))
	return [4]paint{c.plus(small, 1), c.plus(large, 1), c.plus(small, -1), c.plus(large, -1)}
}

// measure returns the exact error of a fit to half h.
func measure(k *gen.Kernel, rg, bt, bits gen.I) gen.I {
	paints, sum := splitPaints(rg, bt, bits), k.VarI(k.I("h.energy"))
	k.For(8, func(i gen.S) { sum.Set(sum.Add(nearest(k, paints, false, "h.probes[?]", i))) })
	return sum.Shr(2)
}

func keepFit(k *gen.Kernel, rg, bt, err gen.I) {
	k.If(err.Lt(k.I("f.err")), func() {
		k.Store(rg, "f.rg")
		k.Store(bt, "f.bt")
		k.Store(err, "f.err")
	})
}

// fitHalf finds a colour and a table. Until a paint clamps, a texel's modifier depends on
// its luma alone, and with the modifiers settled the best colour is the nearest to the
// mean of what remains. That makes an estimate far cheaper than a measurement.
func fitHalf(k *gen.Kernel) {
	k.Store(unfit, "f.err")
	bits := k.I("lim.bits")
	k.If(bits.Gt(0), func() {
		top := k.ConstI(1).Shl(bits).Sub(1).Float()
		toCode, toLevel := top.Mul(1.0/255), k.ConstF(255).Div(top)
		var low, high [3]gen.F
		for c := range 3 {
			low[c] = k.I("lim.low[?]", c/2).Shr(c % 2 * 16).And(255).Float()
			high[c] = k.I("lim.high[?]", c/2).Shr(c % 2 * 16).And(255).Float()
		}
		meanLuma := k.F("h.mean[0]").Add(k.F("h.mean[1]")).Add(k.F("h.mean[2]")).Mul(4)
		k.For(k.Len("heats"), func(h gen.S) {
			least, winner := k.VarF(1e30), k.VarI(0)
			k.For(k.Scalar("heats[?].n", h), func(s gen.S) {
				field := func(name string) gen.F { return k.F("heats[?].starts[?]."+name, h, s) }
				table := k.F("h.reach").Mul(field("scale")).Add(field("bias")).Clamp(0, 7).RoundInt()
				small, large := modifiers(table)
				offset := small.Float().Mul(field("small")).Add(large.Float().Mul(field("large")))
				centre := offset.Mul(12).Add(k.F("h.middle")).Clamp(0, 12*255).RoundInt().Or(1)
				err, drift := settle(k, centre, small, large)
				shift, code := centre.Float().Add(drift).Sub(meanLuma).Mul(1.0/12), table.Shl(24)
				for c := range 3 {
					ideal := k.F("h.mean[?]", c).Add(shift)
					q := ideal.Mul(toCode).Clamp(low[c], high[c]).Round()
					miss := q.Mul(toLevel).Round().Sub(ideal)
					err, code = err.Add(miss.Mul(miss)), code.Or(q.Int().Shl([]int{0, 16, 8}[c]))
				}
				winner.Set(err.Lt(least).I(code, winner))
				least.Set(least.Min(err))
			})
			rg, bt := winner.And(255*both), winner.Shr(8).And(255*both)
			keepFit(k, rg, bt, measure(k, rg, bt, bits))
		})
	})
}

// settle gives each luma its nearest modifier about a centre. It returns how far the
// centre should then move, and the mean error that is left. The centre is odd and all
// else even, so that no sign is zero.
func settle(k *gen.Kernel, centre, small, large gen.I) (err, drift gen.F) {
	centres, between, gap := twice(centre), large.Add(small).Mul(6*both), large.Sub(small).Mul(6*both)
	var squares, sum gen.I
	for i := range 4 {
		d := k.I("h.lumas[?]", i).Sub16(centres)
		x := d.Abs16().Sub16(between)
		e := x.Abs16().Sub16(gap)
		if square, signed := e.Dot16(e), e.Sign16(x).Sign16(d); i == 0 {
			squares, sum = square, signed
		} else {
			squares, sum = squares.Add(square), sum.Add16(signed)
		}
	}
	drift = sum.Dot16(both).Float().Mul(1.0 / 8)
	return squares.Float().Mul(1.0 / 8).Sub(drift.Mul(drift)).Mul(1.0 / 48), drift
}

// polish tries moves from a fit, each from the best so far. Unless always is set it does
// so only where a paint is clamped, which fitHalf's estimates are blind to.
func polish(k *gen.Kernel) {
	bits := k.I("lim.bits")
	rg, b := widen(k.I("f.rg"), bits), widen(k.I("f.bt").And(255), bits)
	_, large := modifiers(k.I("f.bt").Shr(16))
	r, g := rg.And(255), rg.Shr(16)
	room := r.Min(g).Min(b).Min(r.Max(g).Max(b).Xor(255))
	wanted := room.Lt(large).Or(k.Scalar("always").Spread().Gt(0))
	k.If(wanted.And(bits.Gt(0)), func() {
		k.For(k.Len("moves"), func(m gen.S) {
			rg := k.I("f.rg").Add16(k.I("moves[?].rg", m)).Max16(k.I("lim.low[0]")).Min16(k.I("lim.high[0]"))
			bt := k.I("f.bt").Add16(k.I("moves[?].bt", m)).Max16(k.I("lim.low[1]")).Min16(k.I("lim.high[1]"))
			keepFit(k, rg, bt, measure(k, rg, bt, bits))
		})
	})
}

func chooseFlip(k *gen.Kernel) {
	flipped := k.I("fits[1][0].err").Add(k.I("fits[1][1].err")).Lt(k.I("fits[0][0].err").Add(k.I("fits[0][1].err")))
	k.Store(flipped.I(1, 0), "flip")
	for h := range 2 {
		for _, field := range []string{".rg", ".bt", ".err"} {
			k.Store(flipped.I(k.I("fits[1][?]"+field, h), k.I("fits[0][?]"+field, h)), "out[?]"+field, h)
		}
	}
}

// keepSplit keeps two fits made within lim if they are better, and the mode can hold them.
func keepSplit(k *gen.Kernel) {
	bits, err := k.I("lim.bits"), k.I("first.err").Add(k.I("second.err"))
	offset := func(field string) gen.I { return k.I("second" + field).Sub16(k.I("first" + field)).Add16(4 * both) }
	near := offset(".rg").Or(offset(".bt").And(0xffff)).And(0xfff8 * both).Eq(0)
	differential := bits.Eq(5).And(near)
	k.If(differential.Or(bits.Eq(4)).And(err.Lt(k.I("best.err"))), func() {
		k.Store(err, "best.err")
		k.Store(differential.I(2, 0).Or(k.I("flip")), "best.mode")
		for h, from := range []string{"first", "second"} {
			k.Store(k.I(from+".rg"), "best.fits[?].rg", h)
			k.Store(k.I(from+".bt"), "best.fits[?].bt", h)
		}
	})
}

// limitRivals gives the limits for each half to be near the other's free fit, and those
// of the individual mode. They matter where the free fits were too far apart to keep.
func limitRivals(k *gen.Kernel) {
	apart := k.I("free[0].err").Add(k.I("free[1].err")).Lt(k.I("best.err"))
	for i, field := range []string{".rg", ".bt"} {
		for h := range 2 {
			other, below, above := k.I("free[?]"+field, 1-h), 3+h, 4-h
			k.Store(other.Sub16(below|[]int{below, 7}[i]<<16).Max16(0), "out[?].low[?]", h, i)
			k.Store(other.Add16(above|[]int{above, 7}[i]<<16).Min16(31|[]int{31, 7}[i]<<16), "out[?].high[?]", h, i)
		}
		k.Store(0, "out[2].low[?]", i)
		k.Store(15|[]int{15, 7}[i]<<16, "out[2].high[?]", i)
	}
	k.Store(apart.I(5, 0), "out[0].bits")
	k.Store(apart.I(5, 0), "out[1].bits")
	k.Store(apart.Or(k.Scalar("always").Spread().Gt(0)).I(4, 0), "out[2].bits")
}

// packSplit needs the halves arranged for the split's flip.
func packSplit(k *gen.Kernel) {
	mode, low := k.I("s.mode"), k.VarI(0)
	differential := mode.Gt(1)
	k.For(2, func(h gen.S) {
		paints := splitPaints(k.I("s.fits[?].rg", h), k.I("s.fits[?].bt", h), differential.I(5, 4))
		k.For(8, func(i gen.S) {
			index := nearest(k, paints, true, "halves[?].probes[?]", h, i).And(3)
			low.Set(low.Or(indexBits(index).Shl(h.Mul(8).Add(i).Spread())))
		})
	})
	swapped := mode.And(1).Gt(0).I(low.Shr(flipShift).Xor(low).And(flipMask*both), 0)

	bytes := func(field string) gen.I {
		first, second := k.I("s.fits[0]"+field), k.I("s.fits[1]"+field)
		return differential.I(first.Shl(3).Or(second.Sub16(first).And(7*both)), first.Shl(4).Or(second))
	}
	rg, tables := bytes(".rg"), k.I("s.fits[0].bt").Shr(16).Shl(5).Or(k.I("s.fits[1].bt").Shr(16).Shl(2))
	high := rg.Shl(24).Or(rg.And(255 << 16)).Or(bytes(".bt").And(255).Shl(8)).Or(tables).Or(mode)
	storeCandidate(k, "out", k.I("s.err"), high, low.Xor(swapped).Xor(swapped.Shl(flipShift)))
}

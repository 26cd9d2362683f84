package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// tryPlanar fits each channel's plane by least squares, and tries each way given of
// rounding its corners.
func tryPlanar(k *gen.Kernel) {
	floor := k.VarF(0)
	k.For(3, func(c gen.S) { floor.Set(floor.Add(fitPlane(k, c))) })
	// Rounding to 8 bits lets a plane beat the floor by up to a twelfth in each value.
	k.If(floor.Lt(k.I("best.err").Float().Add(3*texels/12)), func() {
		total := k.VarI(0)
		k.For(3, func(c gen.S) { total.Set(total.Add(roundPlane(k, c))) })
		k.If(total.Lt(k.I("best.err")), func() {
			code := func(c, corner int) gen.I { return k.I("planes[?].codes[?]", c, corner) }
			g, b, r := code(1, 0), code(2, 0), code(0, 1)
			high := code(0, 0).Shl(25).Or(g.And(64).Shl(18)).Or(g.And(63).Shl(17)).
				Or(b.And(32).Shl(11)).Or(b.And(24).Shl(8)).Or(b.And(7).Shl(7)).
				Or(r.And(62).Shl(1)).Or(r.And(1)).Or(2)
			low := code(1, 1).Shl(25).Or(code(2, 1).Shl(19)).Or(code(0, 2).Shl(13)).Or(code(1, 2).Shl(6)).Or(code(2, 2))
			storeCandidate(k, "best", total, outOfRange(inRange(inRange(high, 24), 16), 8), low)
		})
	})
}

func signedPair(low, high int) int { return low&0xffff | high<<16 }

// fitPlane returns the error of the plane before any rounding.
func fitPlane(k *gen.Kernel, c gen.S) gen.F {
	shift := c.Mul(8).Spread()
	sum, across, down, squares := k.ConstI(0), k.ConstI(0), k.ConstI(0), k.ConstI(0)
	for t := range texels / 2 {
		x, y := 2*(t/4)-3, 2*(t%4)-3
		p := pair(k.I("px[?]", t).Shr(shift).And(255), k.I("px[?]", t+texels/2).Shr(shift).And(255))
		k.Store(p, "planes[?].pairs[?]", c, t)
		sum, squares = p.Add(sum), p.Dot16(p).Add(squares)
		across, down = p.Dot16(signedPair(x, x+4)).Add(across), p.Dot16(signedPair(y, y)).Add(down)
	}
	sum = sum.Dot16(both)
	dx, dy := across.Float().Mul(1.0/40), down.Float().Mul(1.0/40)
	origin := sum.Float().Mul(1.0 / texels).Sub(dx.Add(dy).Mul(1.5))
	for i, corner := range []gen.F{origin, origin.Add(dx.Mul(4)), origin.Add(dy.Mul(4))} {
		k.Store(corner, "planes[?].corners[?]", c, i)
	}
	spread := squares.Mul(texels).Sub(sum.Mul(sum)).Float().Mul(1.0 / texels)
	return spread.Sub(dx.Mul(dx).Add(dy.Mul(dy)).Mul(20))
}

// roundPlane returns the exact error of the best codes.
func roundPlane(k *gen.Kernel, c gen.S) gen.I {
	bits, top := c.Spread().LookupI(6, 7, 6), c.Spread().LookupF(63, 127, 63)
	least := k.VarI(unfit)
	k.For(k.Len("roundings"), func(r gen.S) {
		var codes, levels [3]gen.I
		for i := range codes {
			ideal := k.F("planes[?].corners[?]", c, i).Mul(top).Mul(1.0 / 255)
			codes[i] = ideal.Add(k.F("roundings[?][?]", r, i)).Clamp(0, top).RoundInt()
			levels[i] = widen(twice(codes[i]), bits)
		}
		dx, dy := levels[1].Sub16(levels[0]), levels[2].Sub16(levels[0])
		column, err := levels[0].Shl(2).Add(2*both).Add16(dx.Shl(17)), k.ConstI(0)
		for x := range 2 {
			value := column
			for y := range 4 {
				d := value.Sar16(2).Max16(0).Min16(255 * both).Sub16(k.I("planes[?].pairs[?]", c, 4*x+y))
				value, err = value.Add16(dy), d.Dot16(d).Add(err)
			}
			column = column.Add16(dx)
		}
		k.If(err.Lt(least), func() {
			least.Set(err)
			for i, code := range codes {
				k.Store(code, "planes[?].codes[?]", c, i)
			}
		})
	})
	return least
}

package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// An eacSearch is the range of a block's channel, and its best encoding so far.
type eacSearch struct {
	k         *gen.Kernel
	low, high gen.I // the overshoot beyond 0 and 255, where the block has those
	err       gen.I
	code      gen.I // the block's first 16 bits
}

// fitEAC encodes one channel, in whole 8-bit levels. Texels of 0 and 255 must come out
// exact, which for 11 bits takes a level one past them: that is the overshoot.
func fitEAC(k *gen.Kernel) {
	shift, overshoot := k.Scalar("channel").Mul(8).Spread(), k.Scalar("overshoot").Spread()
	lows, highs := k.VarI(255*both), k.VarI(0)
	k.For(texels/2, func(t gen.S) {
		p := pair(k.I("px[?]", t).Shr(shift).And(255), k.I("px[?]", t.Add(texels/2)).Shr(shift).And(255))
		lows.Set(lows.Min16(p))
		highs.Set(highs.Max16(p))
		k.Store(p.Shl(1), "s.doubled[?]", t)
		k.Store(p.Min16(p.Xor(255*both)).Min16(both), "s.free[?]", t)
	})
	low, high := lows.And(255).Min(lows.Shr(16)), highs.And(255).Max(highs.Shr(16))
	e := eacSearch{k, low.Sub(low.Eq(0).I(overshoot, 0)), high.Add(high.Eq(255).I(overshoot, 0)), k.VarI(unfit), k.VarI(0)}

	size, middle := e.high.Sub(e.low).Float(), e.high.Add(e.low).Float().Mul(0.5)
	k.For(k.Len("trials"), func(i gen.S) {
		k.If(e.err.Gt(0), func() {
			field := func(name string) gen.F { return k.F("trials[?]."+name, i) }
			multiplier := size.Mul(field("gain")).Add(field("bias")).Clamp(1, 15).Round()
			base := multiplier.Mul(field("shift")).Add(middle).RoundInt()
			var steps [4]gen.I
			for j := range steps {
				steps[j] = k.I("trials[?].steps[?]", i, j)
			}
			e.try(k.I("trials[?].table", i), steps, multiplier.Int(), base)
		})
	})

	table := e.code.And(15)
	var steps [4]gen.I
	for j := range steps {
		steps[j] = k.I("eacSteps[?][?]", table, j)
	}
	k.If(e.err.Gt(0), func() {
		k.For(k.Len("moves"), func(i gen.S) {
			e.try(table, steps, e.code.Shr(4).And(15).Add(k.I("moves[?][0]", i)).Clamp(1, 15), e.code.Shr(8).Add(k.I("moves[?][1]", i)))
		})
	})
	e.pack(steps, overshoot)
}

// try measures an encoding, after moving its base to where it reaches any 0 or 255. A
// table's levels mirror each other about half a multiplier below the base, so doubled
// distances from there need only four of them.
func (e eacSearch) try(table gen.I, steps [4]gen.I, multiplier, base gen.I) {
	k := e.k
	up := steps[3].Dot16(multiplier)
	least, most := e.high.Gt(254).I(e.high.Sub(up), 0), e.low.Lt(1).I(e.low.Add(up).Add(multiplier), 255)
	base = base.Max(least).Min(most)
	centre := base.Shl(1).Sub(multiplier).And(0xffff)
	var between, gap [2]gen.I
	for j := range between {
		inner, outer := steps[2*j], steps[2*j+1]
		between[j], gap[j] = twice(outer.Add(inner).Add(1).Dot16(multiplier)), twice(outer.Sub(inner).Dot16(multiplier))
	}
	centre, err := twice(centre), k.ConstI(0)
	for t := range texels / 2 {
		d := k.I("s.doubled[?]", t).Sub16(centre).Abs16()
		miss := func(j int) gen.I { return d.Sub16(between[j]).Abs16().Sub16(gap[j]).Abs16() }
		least := miss(0).Min16(miss(1)).Sign16(k.I("s.free[?]", t))
		err = least.Dot16(least).Add(err)
	}
	better := err.Lt(e.err).AndNot(least.Gt(most)).And(base.And(^255).Eq(0))
	e.code.Set(better.I(base.Shl(8).Or(multiplier.Shl(4)).Or(table), e.code))
	e.err.Set(better.I(err, e.err))
}

// pack gives each texel its nearest level, now with clamping.
func (e eacSearch) pack(steps [4]gen.I, overshoot gen.I) {
	k := e.k
	base, multiplier := e.code.Shr(8), e.code.Shr(4).And(15)
	var levels [8]gen.I
	for j, step := range steps {
		up := step.Dot16(multiplier)
		levels[j] = base.Sub(up).Sub(multiplier).Max(k.ConstI(0).Sub(overshoot))
		levels[4+j] = base.Add(up).Min(overshoot.Add(255))
	}
	for j, level := range levels {
		levels[j] = twice(level.Shl(3).And(0xffff))
	}
	early, late := k.VarI(0), k.VarI(0)
	overshoots := twice(overshoot.Shl(3))
	k.For(texels/2, func(t gen.S) {
		p := k.I("s.doubled[?]", t).Shl(2)
		outward := k.ConstI(both).Sub(k.I("s.free[?]", t)).Sign16(p.Sub16(both))
		p = p.Add16(overshoots.Sign16(outward))
		key := p.Sub16(levels[0]).Abs16()
		for j := 1; j < len(levels); j++ {
			key = key.Min16(p.Sub16(levels[j]).Abs16().Or(j * both))
		}
		early.Set(early.Shl(3).Or(key.And(7)))
		late.Set(late.Shl(3).Or(key.Shr(16).And(7)))
	})
	storeCandidate(k, "out", e.err.Shr(2), e.code.Shl(16).Or(early.Shr(8)), early.Shl(24).Or(late))
}

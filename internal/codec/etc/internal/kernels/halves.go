package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// Flipping a block swaps the texels of this mask with those flipShift further on.
const (
	flipMask  = 0xcc
	flipShift = 6
)

func arrange(k *gen.Kernel) {
	flipped := k.I("flip").Gt(0)
	for h := range 2 {
		var totalRG, totalB, energy, low, high, earlier gen.I
		for i := range 8 {
			t := 8*h + i
			word := k.I("px[?]", t)
			if flipMask<<(flipShift*h)>>t&1 == 1 {
				word = flipped.I(k.I("px[?]", t+flipShift*(1-2*h)), word)
			}
			c := channels(word)
			rg, sum := pair(c[0], c[1]), c[0].Add(c[1]).Add(c[2])
			probeRG, probeB := k.ConstI(1024*both).Sub16(rg.Shl(3)), k.ConstI(4<<16|1024).Sub16(c[2].Shl(3))
			k.Store(probeRG, "halves[?].probes[?].rg", h, i)
			k.Store(probeB, "halves[?].probes[?].b", h, i)
			k.Store(sum, "halves[?].sums[?]", h, i)
			squares := probeRG.Dot16(probeRG).Add(probeB.Dot16(probeB))
			if i == 0 {
				totalRG, totalB, energy, low, high = rg, c[2], squares, sum, sum
			} else {
				totalRG, totalB, energy, low, high = totalRG.Add(rg), totalB.Add(c[2]), energy.Add(squares), low.Min(sum), high.Max(sum)
			}
			if i%2 == 1 {
				k.Store(pair(earlier, sum).Shl(2), "halves[?].lumas[?]", h, i/2)
			}
			earlier = sum
		}
		// Each probe's 4 added 1 to the sixteenth, and each paint lacks 1<<15.
		k.Store(energy.Shr(4).Add(8*(4<<15-1)), "halves[?].energy", h)
		for c, total := range []gen.I{totalRG.And(0xffff), totalRG.Shr(16), totalB} {
			k.Store(total.Float().Mul(1.0/8), "halves[?].mean[?]", h, c)
		}
		k.Store(low.Add(high).Float().Mul(2), "halves[?].middle", h)
		k.Store(high.Sub(low).Float().Mul(1.0/6).Sqrt(), "halves[?].reach", h)
	}
}

// guessFlip cuts where the halves' means differ most. Tables can follow a change in
// luma but none in chroma, so luma counts for less.
func guessFlip(k *gen.Kernel) {
	var rb, g [4]gen.I
	for q, corner := range []int{0, 2, 8, 10} {
		rb[q], g[q] = k.ConstI(0), k.ConstI(0)
		for _, t := range []int{0, 1, 4, 5} {
			word := k.I("px[?]", corner+t)
			rb[q], g[q] = word.And(255*both).Add(rb[q]), word.And(255<<8).Add(g[q])
		}
	}
	contrast := func(a, b, c, d int) gen.I {
		redBlue, green := rb[a].Add(rb[b]).Sub16(rb[c].Add(rb[d])), g[a].Add(g[b]).Sub(g[c].Add(g[d])).Sar(8)
		luma := redBlue.Dot16(both).Add(green)
		return redBlue.Dot16(redBlue).Add(green.Mul(green)).Sub(luma.Mul(luma).Mul(5).Sar(4))
	}
	k.Store(contrast(0, 2, 1, 3).Gt(contrast(0, 1, 2, 3)).I(1, 0), "flip")
}

// measureChroma gives the error that no choice of tables can remove from the halves.
func measureChroma(k *gen.Kernel) {
	total := k.VarF(0)
	k.For(2, func(h gen.S) {
		spread, luma := k.I("halves[?].energy", h).Sub(8*4<<15).Float().Mul(0.25), k.ConstF(0)
		for c := range 3 {
			mean := k.F("halves[?].mean[?]", h, c).Sub(128)
			spread, luma = spread.Sub(mean.Mul(mean).Mul(8)), luma.Add(mean)
		}
		centre, along := twice(luma.Add(3*128).Mul(4).RoundInt()), k.ConstI(0)
		for i := range 4 {
			d := k.I("halves[?].lumas[?]", h, i).Sub16(centre)
			along = d.Dot16(d).Add(along)
		}
		total.Set(total.Add(spread.Sub(along.Float().Mul(1.0 / 48))))
	})
	k.Store(total.RoundInt(), "chroma")
}

// Kernels generates the kernels of package etc, whose state.go describes their data.
package main

import (
	"math"

	"github.com/abuild/abuild/internal/codec/lanes/gen"
)

const (
	texels = 16
	both   = 0x10001       // times a number, the pair of it and itself
	unfit  = math.MaxInt32 // the error of no encoding at all
)

func main() {
	p := gen.Load()
	p.Kernel("arrange", "px *texels, flip *lanes.I, halves *[2]half", arrange)
	p.Kernel("guessFlip", "px *texels, flip *lanes.I", guessFlip)
	p.Kernel("fitHalf", "h *half, lim *limits, heats []heat, f *fit", fitHalf)
	p.Kernel("polish", "h *half, lim *limits, moves []move, always int, f *fit", polish)
	p.Kernel("chooseFlip", "fits *[2][2]fit, flip *lanes.I, out *[2]fit", chooseFlip)
	p.Kernel("keepSplit", "first, second *fit, lim *limits, flip *lanes.I, best *split", keepSplit)
	p.Kernel("limitRivals", "free *[2]fit, best *split, always int, out *[3]limits", limitRivals)
	p.Kernel("packSplit", "halves *[2]half, s *split, out *candidate", packSplit)

	p.Kernel("tryPlanar", "px *texels, roundings [][3]float32, planes *[3]plane, best *candidate", tryPlanar)

	p.Kernel("measureChroma", "halves *[2]half, chroma *lanes.I", measureChroma)
	p.Kernel("divide", "px *texels, s *paintStart, clusters *[2]cluster", divide)
	const paintParams = "halves *[2]half, first, second *cluster, s *paintStart, best *candidate"
	p.Kernel("tryT", paintParams, func(k *gen.Kernel) { tryPaint(k, modeT) })
	p.Kernel("tryH", paintParams, func(k *gen.Kernel) { tryPaint(k, modeH) })

	p.Kernel("fitEAC", "px *texels, channel, overshoot int, trials []eacTrial, moves [][2]int32, s *eacScratch, out *candidate", fitEAC)
	p.Write("kernels")
}

func pair(low, high gen.I) gen.I { return low.Or(high.Shl(16)) }

// twice pairs a number that is not negative with itself.
func twice(x gen.I) gen.I { return pair(x, x) }

func channels(word gen.I) [3]gen.I {
	return [3]gen.I{word.And(255), word.Shr(8).And(255), word.Shr(16).And(255)}
}

// widen takes a pair of channels to eight bits each.
func widen(x, bits gen.I) gen.I {
	scaled := x.Shl(bits.Xor(-1).Add(9))
	return scaled.Or(scaled.Shr(bits)).And(255 * both)
}

// A paint is a colour that texels may take, as the pairs (r, g) and (b, the squared
// length less 1<<15), with 128 taken from each channel.
type paint struct{ rg, b gen.I }

// newColour takes pairs of 8-bit channels to where plus can use them.
func newColour(rg, b gen.I) paint {
	return paint{rg.Sub16(128 * both), b.Sub16(0x8000<<16 | 128)}
}

// plus adds a step to each channel, with the sign given, and clamps.
func (c paint) plus(step gen.I, sign int) paint {
	switch sign {
	case 1:
		c = paint{c.rg.Add16(twice(step)).Min16(127 * both), c.b.Add16(step).Min16(127)}
	case -1:
		c = paint{c.rg.Sub16(twice(step)).Max16(0xff80 * both), c.b.Sub16(step).Max16(0x8000<<16 | 0xff80)}
	}
	return paint{c.rg, c.b.Add(c.rg.Dot16(c.rg).Add(c.b.Dot16(c.b)).Shl(16))}
}

// nearest returns four times a probe's least squared distance from the paints, less its
// share of the half's energy. If numbered, the lowest two bits say which paint that is.
func nearest(k *gen.Kernel, paints [4]paint, numbered bool, probe string, index ...any) (least gen.I) {
	rg, b := k.I(probe+".rg", index...), k.I(probe+".b", index...)
	for i, p := range paints {
		key := rg.Dot16(p.rg).Add(b.Dot16(p.b))
		if i == 0 {
			least = key
			continue
		}
		if numbered {
			key = key.Add(i)
		}
		least = least.Min(key)
	}
	return least
}

// indexBits puts an index's bits where texel 0 has them.
func indexBits(index gen.I) gen.I { return index.LookupI(0, 1, 1<<16, both) }

// inRange fills the top bit of a byte of a block's high word so that, read as a
// differential channel, it stays in range.
func inRange(high gen.I, at int) gen.I { return high.Or(high.And(4 << at).Shl(5)) }

// outOfRange fills that byte's bits 2, 5, 6 and 7 so that it leaves the range.
func outOfRange(high gen.I, at int) gen.I {
	sum := high.Shr(at + 3).And(3).Add(high.Shr(at).And(3))
	return high.Or(sum.Gt(3).I(0xe0<<at, 4<<at))
}

func storeCandidate(k *gen.Kernel, to string, err, high, low gen.I) {
	k.Store(err, to+".err")
	k.Store(high, to+".high")
	k.Store(low, to+".low")
}

package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// An rgb's methods work on the three channels in turn. The processor can then overlap
// them, which it cannot do with three long chains that follow one another.
type rgb [3]gen.F

func each(f func(c int) gen.F) rgb { return rgb{f(0), f(1), f(2)} }

// with applies an operation whose other operand is an rgb, a [3]float64, or one for all.
func (a rgb) with(op func(gen.F, any) gen.F, b any) rgb {
	return each(func(c int) gen.F {
		switch b := b.(type) {
		case rgb:
			return op(a[c], b[c])
		case [3]float64:
			return op(a[c], b[c])
		}
		return op(a[c], b)
	})
}

func (a rgb) add(b any) rgb { return a.with(gen.F.Add, b) }
func (a rgb) sub(b any) rgb { return a.with(gen.F.Sub, b) }
func (a rgb) mul(b any) rgb { return a.with(gen.F.Mul, b) }

func (a rgb) clamp(low, high any) rgb { return a.with(gen.F.Max, low).with(gen.F.Min, high) }

func (a rgb) round() rgb { return each(func(c int) gen.F { return a[c].Round() }) }
func (a rgb) floor() rgb { return each(func(c int) gen.F { return a[c].Floor() }) }

func (a rgb) sum() gen.F      { return a[0].Add(a[1]).Add(a[2]) }
func (a rgb) dot(b rgb) gen.F { return a.mul(b).sum() }

// principalAxis returns a unit vector, or zero if there is no spread. It starts from the
// widest channel's row, which unlike a fixed vector cannot be square to the spread.
func principalAxis(k *gen.Kernel, m [3]rgb) rgb {
	redWidest, greenWider := m[0][0].Ge(m[1][1].Max(m[2][2])), m[1][1].Ge(m[2][2])
	v := each(func(c int) gen.F { return redWidest.F(m[0][c], greenWider.F(m[1][c], m[2][c])) })
	v = v.mul(0x1p-36) // a trace is from 1 to 2²⁴, and the square of the result must fit a float
	for range 3 {
		v = m[0].mul(v[0]).add(m[1].mul(v[1])).add(m[2].mul(v[2]))
	}
	return v.mul(k.ConstF(1).Div(v.dot(v).Max(1e-30).Sqrt()))
}

// The levels of red, green and blue in a 16-bit end.
var (
	shifts    = [3]int{11, 5, 0}
	topLevel  = [3]float64{31, 63, 31}
	byteLevel = [3]float64{31.0 / 255, 63.0 / 255, 31.0 / 255}
)

// widen gives the bytes that levels stand for, which repeat their top bits.
func widen(levels rgb) rgb { return levels.mul([3]float64{33.0 / 4, 65.0 / 16, 33.0 / 4}).floor() }

func unpackEnd(end gen.I) rgb {
	return widen(each(func(c int) gen.F { return end.Shr(shifts[c]).And(topLevel[c]).Float() }))
}

// A ruler measures colours in fixed point. A texel's place on it is one product for
// red and blue, in the halves of a word, and one for green.
type ruler struct{ redBlue, green, offset gen.I }

const fraction = 14

// newRuler takes a direction whose parts are under 2, and the place of one colour.
func newRuler(direction, colour rgb, place gen.F) ruler {
	d := direction.mul(1 << fraction).round()
	return ruler{
		d[0].Int().And(0xffff).Or(d[2].Int().Shl(16)),
		d[1].Int().And(0xffff),
		place.Mul(1 << fraction).Sub(d.dot(colour)).RoundInt(),
	}
}

// rulerOver gives the steps from one end, plus the half that rounds them.
func rulerOver(ends gen.I, steps gen.F) ruler {
	from := unpackEnd(ends)
	span := unpackEnd(ends.Shr(16)).sub(from)
	return newRuler(span.mul(steps.Div(span.dot(span).Max(1))), from.add(span.mul(0.5)), steps.Mul(0.5).Add(0.5))
}

func (r ruler) along(redBlue, green gen.I) gen.I {
	return redBlue.Dot16(r.redBlue).Add(green.Dot16(r.green))
}

func (r ruler) index(redBlue, green, steps gen.I) gen.I {
	return r.along(redBlue, green).Add(r.offset).Sar(fraction).Clamp(0, steps)
}

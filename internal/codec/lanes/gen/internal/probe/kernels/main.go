// Kernels generates the kernels of package probe.
package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

func main() {
	p := gen.Load()
	p.Kernel("operations", "in *inputs, text []byte, out *outputs", operations)
	p.Kernel("crowded", "in *inputs, n int, out *outputs", crowded)
	p.Write("kernels")
}

func operations(k *gen.Kernel) {
	x, y, a, b := k.F("in.f[0]"), k.F("in.f[1]"), k.I("in.i[0]"), k.I("in.i[1]")
	m, n, small := x.Lt(y), a.Gt(b), a.And(3)
	for i, v := range []gen.F{
		x.Add(y), x.Sub(y), x.Mul(y).Add(x), x.Div(y), x.Min(y), x.Max(y), x.Clamp(-1, 1), x.Abs(), x.Neg(),
		x.Sqrt(), x.Round(), x.Floor(), a.Float(), a.AsFloat(), m.F(x, y), m.F(x, 0), k.ConstF(1).Sub(x),
		a.LookupF(0.5, 1.5, -2), k.F("in.scale"), k.F("in.f[?]", small), x.Div(4).Add(y),
	} {
		k.Store(v, "out.f[?]", i)
	}
	for i, v := range []gen.I{
		a.Add(b), a.Sub(b), a.Mul(b), a.Mul(8), a.Min(b), a.Max(b), a.Clamp(-5, 5), a.Abs(), a.And(b), a.Or(b), a.Xor(b),
		a.Shl(3), a.Shr(3), a.Sar(3), a.Shl(b), a.Shr(b), a.Sar(b), a.Sub16(b), a.Dot16(b), x.Int(), x.RoundInt(), x.Bits(),
		x.Eq(y).Int(), m.Int(), x.Le(y).Int(), x.Gt(y).Int(), x.Ge(y).Int(), a.Eq(b).Int(), n.Int(), a.Lt(7).Int(),
		m.And(n).Int(), m.Or(n).Int(), m.AndNot(n).Int(), m.Not().Int(), m.I(a, b), a.LookupI(1, 2, 3, 4, 5, 6, 7, -8),
		k.I("squares[?]", small), k.Word("text[?]", small), k.Word("text[1]"), k.I("in.order[2]"), k.Len("text").Spread(),
		a.Dot16(-0x7fff7fff), a.Sub16(-0x7fff7fff), k.ConstI(-1).Shr(b), k.ConstI(1 << 30).Add(1 << 30), x.Div(0).Int(),
		a.Add16(b), a.Min16(b), a.Max16(b), a.Abs16(), a.Sign16(b), a.Sar16(2), a.Min16(-0x7fff7fff), a.Add16(-0x7fff7fff),
	} {
		k.Store(v, "out.i[?]", i)
	}
}

// crowded keeps more values alive than there are registers, across loops and branches.
func crowded(k *gen.Kernel) {
	var sums []gen.I
	for i := range 24 {
		sums = append(sums, k.VarI(k.I("in.i[?]", i%4).Add(i)))
	}
	k.For(k.Scalar("n"), func(i gen.S) {
		k.For(4, func(j gen.S) {
			x := k.I("in.i[?]", k.Scalar("in.order[?]", j)).Add(i.Mul(3).Add(j).Spread())
			for s, sum := range sums {
				sum.Set(sum.Mul(3).Add(sums[(s+7)%len(sums)]).Xor(x))
			}
			k.If(sums[0].And(1).Eq(0), func() {
				sums[1].Set(k.I("in.i[?]", sums[2].And(3)))
				k.If(k.I("in.i[?]", j).Gt(sums[3]), func() {
					sums[4].Set(5)
					k.Store(k.I("out.i[?]", j.Add(24)).Add(x), "out.i[?]", j.Add(24))
				})
			})
		})
	})
	for s, sum := range sums {
		k.Store(sum, "out.i[?]", s)
	}
}

package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// A channelFit is one block's search for a one-channel part. It has either eight values
// from end to end, or six with 0 and 255 beside them.
type channelFit struct {
	*gen.Kernel
	least, most gen.F

	err, low, high, steps gen.F // of the best so far
}

func fitChannel(k *gen.Kernel) {
	f := &channelFit{Kernel: k, least: k.VarF(255), most: k.VarF(0)}
	shift := k.Scalar("shift").Spread()
	k.For(texels, func(i gen.S) {
		x := k.I("b.words[?]", i).Shr(shift).And(255).Float()
		k.Store(x, "b.values[?]", i)
		f.least.Set(f.least.Min(x))
		f.most.Set(f.most.Max(x))
	})
	low, high := f.apart(f.least, f.most, 7)
	f.low, f.high, f.steps = k.VarF(low), k.VarF(high), k.VarF(7)
	f.err = k.VarF(f.most.Sub(f.least).Gt(7).F(huge, 0))

	toLimit := f.least.Min(k.ConstF(255).Sub(f.most))
	for _, mode := range []struct {
		starts string
		steps  float64
	}{{"eight", 7}, {"six", 5}} {
		k.For(k.Len(mode.starts), func(s gen.S) {
			start := func(field string) gen.F { return k.F(mode.starts+"[?]."+field, s) }
			k.If(f.err.Gt(0).And(toLimit.Le(start("within"))), func() {
				least, most := f.least, f.most
				if mode.steps == 5 {
					least, most = f.inner()
				}
				step := most.Sub(least).Mul(1 / mode.steps)
				low, high := k.VarF(least.Sub(start("low").Mul(step))), k.VarF(most.Add(start("high").Mul(step)))
				k.For(k.Scalar(mode.starts+"[?].rounds", s), func(gen.S) { f.round(low, high, mode.steps) })
			})
		})
	}
	f.pack()
}

// inner returns the extremes of the texels that 0 and 255 do not serve well enough.
func (f *channelFit) inner() (least, most gen.F) {
	least, most = f.VarF(255), f.VarF(0)
	near := f.most.Sub(f.least).Mul(1.0 / 32)
	far := f.ConstF(255).Sub(near)
	f.For(texels, func(i gen.S) {
		x := f.F("b.values[?]", i)
		inside := x.Gt(near).And(x.Lt(far))
		least.Set(least.Min(inside.F(x, 255)))
		most.Set(most.Max(inside.F(x, 0)))
	})
	return least, most
}

// apart rounds ends, and keeps them at least 1 apart for each step. At just that
// distance every value between them is exact, however a decoder rounds.
func (f *channelFit) apart(low, high gen.F, steps float64) (a, b gen.F) {
	if steps == 7 { // only the ends can give 0 and 255
		low, high = f.least.Eq(0).F(0, low), f.most.Eq(255).F(255, high)
	}
	a = low.Clamp(0, 255-steps).Round()
	return a, high.Clamp(a.Add(steps), 255).Round()
}

// A scale is the values from one end to the other.
type scale struct{ low, origin, step, perStep, steps gen.F }

// droop is how far, on average, rounding down lowers a value between the ends.
const droop = 0.4

func newScale(low, high, steps gen.F) scale {
	span := high.Sub(low)
	return scale{low.Sub(0.45), low.Sub(droop), span.Div(steps), steps.Div(span), steps}
}

// nearest returns the index for x, counted from the low end, and its squared error.
func (s scale) nearest(x gen.F) (index, err gen.F) {
	index = x.Sub(s.origin).Mul(s.perStep).Clamp(0, s.steps).Round()
	miss := index.Mul(s.step).Add(s.low).Round().Sub(x)
	return index, miss.Mul(miss)
}

func errorAtLimit(k *gen.Kernel, x gen.F) gen.F {
	miss := x.Min(k.ConstF(255).Sub(x))
	return miss.Mul(miss)
}

// round scores the ends, and moves them to the least-squares fit of their indices.
func (f *channelFit) round(low, high gen.F, steps float64) {
	a, b := f.apart(low, high, steps)
	s := newScale(a, b, f.ConstF(steps))
	v := sums(f.Kernel, 6)
	total, n, sumI, sumII, sumX, sumIX := v[0], v[1], v[2], v[3], v[4], v[5]
	f.For(texels, func(i gen.S) {
		x := f.F("b.values[?]", i)
		index, err := s.nearest(x)
		if steps == 5 {
			limit := errorAtLimit(f.Kernel, x)
			between := err.Lt(limit)
			index, x, err = between.F(index, 0), between.F(x, 0), err.Min(limit)
			add(n, between.F(1, 0))
		}
		add(total, err)
		add(sumI, index)
		add(sumII, index.Mul(index))
		add(sumX, x)
		add(sumIX, index.Mul(x))
	})
	better := total.Lt(f.err)
	f.err.Set(better.F(total, f.err))
	f.low.Set(better.F(a, f.low))
	f.high.Set(better.F(b, f.high))
	f.steps.Set(better.F(steps, f.steps))

	if steps == 7 {
		n = f.ConstF(texels)
	}
	step := n.Mul(sumIX).Sub(sumI.Mul(sumX)).Div(n.Mul(sumII).Sub(sumI.Mul(sumI)).Max(1))
	from := sumX.Sub(step.Mul(sumI)).Div(n.Max(1)).Add(droop / 2)
	low.Set(from)
	high.Set(step.Mul(steps).Add(from))
}

func (f *channelFit) pack() {
	s, six := newScale(f.low, f.high, f.steps), f.steps.Eq(5)
	// Four bits give the code for each index.
	table := six.I(0x154320, 0x02345671)
	var words [2]gen.I
	for h := range words {
		codes := f.VarI(0)
		f.For(texels/2, func(i gen.S) {
			x := f.F("b.values[?]", i.Add(h*texels/2))
			index, err := s.nearest(x)
			code := table.Shr(index.Int().Shl(2))
			code = six.And(errorAtLimit(f.Kernel, x).Le(err)).I(x.Lt(128).I(6, 7), code)
			codes.Set(codes.Shr(3).Or(code.Shl(29)))
		})
		words[h] = codes
	}
	ends := six.F(f.high.Mul(256).Add(f.low), f.low.Mul(256).Add(f.high)).Int()
	f.Store(words[0].Shl(8).Or(ends), "b.out[0]")
	f.Store(words[0].Shr(24).Or(words[1]), "b.out[1]")
}

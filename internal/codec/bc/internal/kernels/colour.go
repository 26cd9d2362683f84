package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// A colourFit is one block's search. Transparent texels count for nothing, and errors
// leave out the texels' own sum of squares about their mean.
type colourFit struct {
	*gen.Kernel
	cutOut bool
	count  gen.F
	mean   rgb

	err, steps gen.F // of the best so far
	ends       gen.I
}

func fitColour(k *gen.Kernel, cutOut bool) {
	f := &colourFit{Kernel: k, cutOut: cutOut}
	axis := principalAxis(k, f.moments())
	middle, length := f.extent(axis)

	f.err, f.steps, f.ends = k.VarF(huge), k.VarF(3), k.VarI(0)
	if !cutOut {
		k.If(length.Lt(12), f.tryFlat)
	}
	k.For(k.Len("starts"), func(s gen.S) {
		k.If(length.Lt(k.F("starts[?].shorter", s)), func() {
			steps, before := k.F("starts[?].steps", s), k.F("starts[?].low", s)
			perLength := steps.Div(before.Add(k.F("starts[?].high", s)).Add(1))
			scale := perLength.Div(length).Min(1.9)
			first := newRuler(axis.mul(scale), f.mean, before.Add(0.5).Mul(perLength).Add(0.5).Sub(middle.Mul(scale)))
			r := ruler{k.VarI(first.redBlue), k.VarI(first.green), k.VarI(first.offset)}
			k.For(k.Scalar("starts[?].rounds", s), func(done gen.S) {
				ends := f.round(r, steps)
				k.If(k.I("starts[?].rounds", s).Gt(done.Add(1).Spread()), func() {
					next := rulerOver(ends, steps)
					r.redBlue.Set(next.redBlue)
					r.green.Set(next.green)
					r.offset.Set(next.offset)
				})
			})
		})
	})
	f.pack()
}

func (f *colourFit) texel(i gen.S) (redBlue, green gen.I) {
	return f.I("b.redBlue[?]", i), f.I("b.green[?]", i)
}

// masked gives zero for a transparent texel.
func (f *colourFit) masked(x gen.I, i gen.S) gen.I {
	if f.cutOut {
		return x.And(f.I("b.words[?]", i).Sar(31))
	}
	return x
}

func halves(x gen.I) (low, high gen.F) { return x.And(0xffff).Float(), x.Shr(16).Float() }

func addI(sum, x gen.I) { sum.Set(sum.Add(x)) }

// moments unpacks the texels, finds their mean, and returns their scatter matrix times
// their count.
func (f *colourFit) moments() (scatter [3]rgb) {
	sumRedBlue, sumGreen := f.VarI(0), f.VarI(0)
	var products [3][3]gen.I
	for c := range products {
		for d := c; d < 3; d++ {
			products[c][d] = f.VarI(0)
		}
	}
	f.For(texels/2, func(pair gen.S) {
		var rb, g [2]gen.I
		for h, i := range []gen.S{pair, pair.Add(texels / 2)} {
			word := f.I("b.words[?]", i)
			rb[h], g[h] = f.masked(word.And(0xff00ff), i), f.masked(word.Shr(8).And(0xff).Or(1<<16), i)
			f.Store(rb[h], "b.redBlue[?]", i)
			f.Store(g[h], "b.green[?]", i)
			addI(sumRedBlue, rb[h])
			addI(sumGreen, g[h])
		}
		both := [3]gen.I{rb[0].And(0xff).Or(rb[1].Shl(16)), g[0].And(0xff).Or(g[1].Shl(16)), rb[0].Shr(16).Or(rb[1].And(0xff0000))}
		for c := range products {
			for d := c; d < 3; d++ {
				addI(products[c][d], both[c].Dot16(both[d]))
			}
		}
	})
	var total rgb
	total[0], total[2] = halves(sumRedBlue)
	total[1], f.count = halves(sumGreen)
	if f.cutOut {
		f.count = f.count.Max(1)
		f.mean = total.with(gen.F.Div, f.count)
	} else {
		f.count, f.mean = f.ConstF(texels), total.mul(1.0/texels)
	}
	for c := range products {
		for d := c; d < 3; d++ { // every term is a whole number under 2²⁴, and so exact
			scatter[c][d] = products[c][d].Float().Mul(f.count).Sub(total[c].Mul(total[d]))
			scatter[d][c] = scatter[c][d]
		}
	}
	return scatter
}

// extent returns the middle of the texels along an axis from the mean, and their length.
func (f *colourFit) extent(axis rgb) (middle, length gen.F) {
	r := newRuler(axis, f.mean, f.ConstF(0))
	least, most := f.VarI(0), f.VarI(0)
	f.For(texels, func(i gen.S) {
		place := f.masked(r.along(f.texel(i)).Add(r.offset), i)
		least.Set(least.Min(place))
		most.Set(most.Max(place))
	})
	return least.Add(most).Float().Mul(0.5 / (1 << fraction)), most.Sub(least).Max(1).Float().Mul(1.0 / (1 << fraction))
}

func (f *colourFit) keep(err, steps gen.F, ends gen.I) {
	better := err.Lt(f.err)
	f.err.Set(better.F(err, f.err))
	f.steps.Set(better.F(steps, f.steps))
	f.ends.Set(better.I(ends, f.ends))
}

// tryFlat tries the ends that give the mean best, which no fit finds: least squares
// puts both ends of a smooth block on the same level.
func (f *colourFit) tryFlat() {
	ends := f.ConstI(0)
	for c, mean := range f.mean {
		ends = ends.Or(f.I("flatEnds[?][?]", c, mean.RoundInt()))
	}
	miss := unpackEnd(ends).mul(2).add(unpackEnd(ends.Shr(16))).mul(1.0 / 3).sub(f.mean)
	f.keep(miss.dot(miss).Mul(texels), f.ConstF(3), ends)
}

// weights are sums over texels that each lie a share w of the way between the ends.
type weights struct {
	w, ww gen.F
	wx    rgb // of w times the colour less the mean
}

func (f *colourFit) weigh(r ruler, steps gen.F) weights {
	top := steps.Int()
	byRedBlue, byGreen, squares := f.VarI(0), f.VarI(0), f.VarI(0)
	f.For(texels, func(i gen.S) {
		redBlue, green := f.texel(i)
		index := f.masked(r.index(redBlue, green, top), i)
		addI(byRedBlue, redBlue.Mul(index))
		addI(byGreen, green.Mul(index))
		addI(squares, index.Dot16(index))
	})
	var by rgb
	var indices gen.F
	by[0], by[2] = halves(byRedBlue)
	by[1], indices = halves(byGreen)
	unit := f.ConstF(1).Div(steps)
	return weights{indices.Mul(unit), squares.Float().Mul(unit.Mul(unit)), by.sub(f.mean.mul(indices)).mul(unit)}
}

// round gives each texel its index by r, and returns the ends that suit those indices.
func (f *colourFit) round(r ruler, steps gen.F) gen.I {
	s := f.weigh(r, steps)
	const least = 0.01 // keeps divisors from zero when all indices are the same
	perTo := f.ConstF(1).Div(s.ww.Max(least))
	perSpan := f.ConstF(1).Div(s.ww.Mul(f.count).Sub(s.w.Mul(s.w)).Max(least))
	coupling := s.w.Sub(s.ww).Div(f.count.Sub(s.w.Add(s.w)).Add(s.ww).Max(least))

	// Least squares gives the ends. What the far one loses to clamping, the near one makes up.
	far := s.wx.mul(f.count.Sub(s.w).Mul(perSpan)).add(f.mean)
	near := f.mean.sub(s.wx.mul(s.w.Mul(perSpan))).add(far.sub(far.clamp(0, 255)).mul(coupling))
	below := near.mul(byteLevel).clamp(0, [3]float64{30, 62, 30}).floor()

	// The near end goes to the level on either side, and the far one follows it.
	var errs, levels [2]rgb
	for i := range errs {
		level := below
		if i > 0 {
			level = below.add(i)
		}
		from := widen(level)
		shift := from.sub(f.mean)
		pull := s.wx.sub(shift.mul(s.w))
		other := pull.mul(perTo).add(from).mul(byteLevel).clamp(0, topLevel).round()
		levels[i] = other.mul(1 << 16).add(level)
		span := widen(other).sub(from)
		errs[i] = span.mul(s.ww).sub(pull).sub(pull).mul(span).add(shift.mul(shift).mul(f.count))
	}
	var ends [3]gen.I
	for c := range ends {
		ends[c] = errs[1][c].Lt(errs[0][c]).F(levels[1][c], levels[0][c]).Int().Shl(shifts[c])
	}
	both := ends[0].Or(ends[1]).Or(ends[2])
	f.keep(errs[0].with(gen.F.Min, errs[1]).sum(), steps, both)
	return both
}

// pack puts the best ends in the order that selects their mode, and chooses the indices.
// Equal ends select three colours whatever was meant, and give no texel the transparent one.
func (f *colourFit) pack() {
	a, b := f.ends.And(0xffff), f.ends.Shr(16)
	three := f.steps.Eq(2).Or(a.Eq(b))
	first, second := three.I(a.Min(b), a.Max(b)), three.I(a.Max(b), a.Min(b))
	ends, steps := second.Shl(16).Or(first), three.I(2, 3)
	f.Store(ends, "b.out[0]")

	r := rulerOver(ends, steps.Float())
	table, codes := three.I(0b01_10_00, 0b01_11_10_00), f.VarI(0)
	f.For(texels, func(i gen.S) {
		redBlue, green := f.texel(i)
		index := r.index(redBlue, green, steps)
		code := table.Shr(index.Add(index))
		if f.cutOut {
			code = code.Or(f.I("b.words[?]", i).Gt(-1).Int())
		}
		codes.Set(codes.Shr(2).Or(code.Shl(30)))
	})
	f.Store(codes, "b.out[1]")
}

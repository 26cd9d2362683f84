package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

type rgb [3]gen.F

func each(f func(c int) gen.F) rgb { return rgb{f(0), f(1), f(2)} }

func (a rgb) dot(b rgb) gen.F { return a[0].Mul(b[0]).Add(a[1].Mul(b[1])).Add(a[2].Mul(b[2])) }

func (a rgb) times(x gen.F) rgb { return each(func(c int) gen.F { return a[c].Mul(x) }) }

// A field is a channel's place in a 16-bit end.
type field struct{ shift, bits int }

var fields = [3]field{{11, 5}, {5, 6}, {0, 5}}

func (f field) top() int { return 1<<f.bits - 1 }

// widen gives the byte that a level stands for. The offset makes rounding go down.
func (f field) widen(level gen.F) gen.F {
	return nearest(level.Mul(float64(f.top()+2) / float64(int(1)<<(2*f.bits-8))).Sub(0.49))
}

func (f field) read(end gen.I) gen.F { return f.widen(end.Shr(f.shift).And(f.top()).Float()) }

// A colourFit is one block's search. Colours are measured from the mean, where
// transparent texels are put, and errors leave out the texels' own sum of squares.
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
	axis := principalAxis(k, f.centre())
	low, high := k.VarF(0), k.VarF(0)
	k.For(texels, func(i gen.S) {
		along := f.texel(i).dot(axis)
		low.Set(low.Min(along))
		high.Set(high.Max(along))
	})
	length := high.Sub(low).Max(tiny)

	f.err, f.steps, f.ends = k.VarF(huge), k.VarF(3), k.VarI(0)
	if !cutOut {
		k.If(length.Lt(24), f.tryFlat)
	}
	k.For(k.Len("starts"), func(s gen.S) {
		k.If(length.Lt(k.F("starts[?].shorter", s)), func() {
			steps, before := k.F("starts[?].steps", s), k.F("starts[?].low", s)
			scale := steps.Div(before.Add(k.F("starts[?].high", s)).Add(1).Mul(length))
			r := ruler{each(func(c int) gen.F { return k.VarF(axis[c].Mul(scale)) }), k.VarF(before.Mul(length).Sub(low).Mul(scale)), steps}
			k.For(k.Scalar("starts[?].rounds", s), func(gen.S) {
				next := f.round(r)
				for c := range r.direction {
					r.direction[c].Set(next.direction[c])
				}
				r.offset.Set(next.offset)
			})
		})
	})
	f.pack()
}

func (f *colourFit) texel(i gen.S) rgb {
	return each(func(c int) gen.F { return f.F("b.values[?][?]", i, c) })
}

// centre stores the texels less their mean, and returns their scatter matrix.
func (f *colourFit) centre() [3]rgb {
	total, count := sums(f.Kernel, 3), f.VarF(0)
	read := func(i gen.S) rgb {
		word := f.I("b.words[?]", i)
		return each(func(c int) gen.F { return word.Shr(8 * c).And(255).Float() })
	}
	f.For(texels, func(i gen.S) {
		x := read(i)
		if f.cutOut {
			member := f.I("b.words[?]", i).Shr(31).Float()
			f.Store(member, "b.member[?]", i)
			add(count, member)
			x = x.times(member)
		}
		for c := range x {
			f.Store(x[c], "b.values[?][?]", i, c)
			add(total[c], x[c])
		}
	})
	f.count = f.ConstF(texels)
	if f.cutOut {
		f.count = count.Max(1)
	}
	f.mean = rgb(total).times(f.ConstF(1).Div(f.count))

	m := sums(f.Kernel, 6)
	scatter := [3]rgb{{m[0], m[1], m[2]}, {m[1], m[3], m[4]}, {m[2], m[4], m[5]}}
	f.For(texels, func(i gen.S) {
		x := each(func(c int) gen.F { return f.masked(f.F("b.values[?][?]", i, c).Sub(f.mean[c]), i) })
		for c := range x {
			f.Store(x[c], "b.values[?][?]", i, c)
			for d := c; d < len(x); d++ {
				add(scatter[c][d], x[c].Mul(x[d]))
			}
		}
	})
	return scatter
}

func (f *colourFit) masked(x gen.F, i gen.S) gen.F {
	if f.cutOut {
		return x.Mul(f.F("b.member[?]", i))
	}
	return x
}

// principalAxis returns a unit vector, or zero if there is no spread. It starts from the
// widest channel's row, which unlike a fixed vector cannot be square to the spread.
func principalAxis(k *gen.Kernel, m [3]rgb) rgb {
	redWidest, greenWider := m[0][0].Ge(m[1][1].Max(m[2][2])), m[1][1].Ge(m[2][2])
	v := each(func(c int) gen.F { return redWidest.F(m[0][c], greenWider.F(m[1][c], m[2][c])) })
	// A trace is from 0.5 to 2²⁰, so this scale keeps the square of the result within a float.
	v = v.times(k.ConstF(0x1p-20))
	for range 3 {
		v = rgb{m[0].dot(v), m[1].dot(v), m[2].dot(v)}
	}
	return v.times(k.ConstF(1).Div(v.dot(v).Max(1e-30).Sqrt()))
}

// A ruler measures a texel's place from one end to the other, in steps.
type ruler struct {
	direction     rgb
	offset, steps gen.F
}

func newRuler(from, span rgb, steps gen.F) ruler {
	direction := span.times(steps.Div(span.dot(span).Max(1)))
	return ruler{direction, from.dot(direction).Neg(), steps}
}

func (r ruler) place(x rgb) gen.F { return x.dot(r.direction).Add(r.offset).Clamp(0, r.steps) }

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
	for c := range fields {
		ends = ends.Or(f.I("flatEnds[?][?]", c, f.mean[c].Add(0.5).Int()))
	}
	miss := each(func(c int) gen.F {
		return fields[c].read(ends).Mul(2).Add(fields[c].read(ends.Shr(16))).Mul(1.0 / 3).Sub(f.mean[c])
	})
	f.keep(miss.dot(miss).Mul(texels), f.ConstF(3), ends)
}

// round gives each texel its index by r, keeps the ends that suit those indices, and
// returns their ruler.
func (f *colourFit) round(r ruler) ruler {
	s := sums(f.Kernel, 5)
	f.For(texels, func(i gen.S) {
		x := f.texel(i)
		index := f.masked(nearest(r.place(x)), i)
		add(s[3], index)
		add(s[4], index.Mul(index))
		for c := range x {
			add(s[c], x[c].Mul(index))
		}
	})
	// With a weight w from 0 to 1, a texel x is from + w·span.
	unit := f.ConstF(1).Div(r.steps)
	w, ww := s[3].Mul(unit), s[4].Mul(unit.Mul(unit))
	meanW := w.Div(f.count)
	perSpan := f.ConstF(1).Div(ww.Sub(w.Mul(meanW)).Max(0.01))
	perFrom, perTo := f.ConstF(1).Div(f.count.Sub(w.Add(w)).Add(ww).Max(0.01)), f.ConstF(1).Div(ww.Max(0.01))

	var from, span rgb
	err, ends := f.ConstF(0), f.ConstI(0)
	for c, field := range fields {
		wx, mean, toLevel := s[c].Mul(unit), f.mean[c], float64(field.top())/255
		// The far end is clamped first, so that the near one can make up for it.
		free := wx.Mul(perSpan)
		far := free.Sub(free.Mul(meanW)).Add(mean)
		excess := far.Sub(far.Clamp(0, 255))
		near := mean.Sub(free.Mul(meanW)).Add(excess.Mul(w.Sub(ww).Mul(perFrom)))
		below := nearest(near.Mul(toLevel).Sub(0.5).Clamp(0, field.top()-1))

		// The near end goes to the level on either side, and the far one follows.
		var tries [2]struct{ err, levels, from, span gen.F }
		for i, level := range []gen.F{below, below.Add(1)} {
			t, a := &tries[i], field.widen(level)
			t.from = a.Sub(mean)
			pull := wx.Sub(t.from.Mul(w))
			other := nearest(pull.Mul(perTo).Add(a).Mul(toLevel).Clamp(0, field.top()))
			t.span = field.widen(other).Sub(a)
			t.err = t.from.Mul(t.from).Mul(f.count).Add(t.span.Mul(t.span.Mul(ww).Sub(pull.Add(pull))))
			t.levels = other.Mul(1 << 16).Add(level)
		}
		up := tries[1].err.Lt(tries[0].err)
		from[c], span[c] = up.F(tries[1].from, tries[0].from), up.F(tries[1].span, tries[0].span)
		err = err.Add(tries[0].err.Min(tries[1].err))
		ends = ends.Or(up.F(tries[1].levels, tries[0].levels).Int().Shl(field.shift))
	}
	f.keep(err, r.steps, ends)
	return newRuler(from, span, r.steps)
}

// pack puts the best ends in the order that selects their mode, and chooses the indices.
// Equal ends select three colours whatever was meant, and give every texel the first.
func (f *colourFit) pack() {
	a, b, three := f.ends.And(0xffff), f.ends.Shr(16), f.steps.Eq(2)
	first, second := three.I(a.Min(b), a.Max(b)), three.I(a.Max(b), a.Min(b))
	f.Store(second.Shl(16).Or(first), "b.out[0]")

	from := each(func(c int) gen.F { return fields[c].read(first) })
	span := each(func(c int) gen.F { return fields[c].read(second).Sub(from[c]) })
	r := newRuler(each(func(c int) gen.F { return from[c].Sub(f.mean[c]) }), span, f.steps)
	table, indices := three.I(0b01_10_00, 0b01_11_10_00), f.VarI(0)
	f.For(texels, func(i gen.S) {
		place := r.place(f.texel(i)).Add(0.5).Int()
		index := table.Shr(place.Add(place))
		if f.cutOut {
			index = index.Or(f.I("b.words[?]", i).Gt(-1).Int())
		}
		indices.Set(indices.Shr(2).Or(index.Shl(30)))
	})
	f.Store(indices, "b.out[1]")
}

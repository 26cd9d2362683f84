package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// A fitter makes the kernel that fits one line to a subset: the principal axis gives
// the first indices, least squares gives the endpoints that suit them, and once those
// are quantised the texels are projected again.
type fitter struct {
	k        *gen.Kernel
	channels []int
	grid

	count gen.F // of texels
	mean  vec

	// The bounds of the last channel at each end, which differ from 0 and 255 only
	// when it is alpha and has to be exact.
	least, most [2]gen.F
}

// A segment is two endpoints.
type segment [2]vec

func fit(k *gen.Kernel, channels ...int) {
	format := k.I("l.format")
	k.If(format.Gt(0), func() {
		f := &fitter{k: k, channels: channels, grid: newGrid(k, format)}
		axis := f.measure()
		low, high := f.extent(axis)
		f.pin(format.And(endsInAlpha).Gt(0))
		step := high.Sub(low).Div(f.lastIndex)

		k.Store(1e30, "l.err")
		k.For(k.Len("e"), func(start gen.S) {
			margin := func(path string) gen.F {
				return step.Mul(k.F(path+".steps", start)).Add(k.F(path+".levels", start))
			}
			guess := segment{
				f.mean.add(axis.scale(low.Sub(margin("e[?].low")))),
				f.mean.add(axis.scale(high.Add(margin("e[?].high")))),
			}
			f.evaluate(f.quantise(f.solve(guess)))
		})
	})
}

func (f *fitter) texel(t any) vec { return load(f.k, t, f.channels...) }

// measure finds the subset's mean and returns its axis, along which the last
// channel rises.
func (f *fitter) measure() vec {
	k, n := f.k, len(f.channels)
	sums, count := sumMoments(k, k.I("l.mask"), f.channels...)
	f.count, f.mean = count, sums[:n].scale(k.ConstF(1).Div(count))
	if n == 1 {
		return vec{k.ConstF(1)}
	}
	axis := symmetric(n, func(i, j, moment int) gen.F { return sums[moment].Mul(count).Sub(sums[i].Mul(sums[j])) }).axis(k)
	return axis.scale(axis[n-1].Lt(0).F(-1, 1))
}

// pin makes an alpha of 0 or 255 exact where the last channel is alpha: it fixes an
// endpoint there, and gives such texels that endpoint's index.
func (f *fitter) pin(isAlpha gen.M) {
	k, last := f.k, len(f.channels)-1
	f.least, f.most = [2]gen.F{k.VarF(0), k.VarF(0)}, [2]gen.F{k.VarF(255), k.VarF(255)}
	k.If(isAlpha, func() {
		lowest, highest := k.VarF(255), k.VarF(0)
		k.For(texels, func(t gen.S) {
			alpha, member := f.texel(t)[last], k.F("s.member[?]", t).Gt(0)
			lowest.Set(lowest.Min(member.F(alpha, 255)))
			highest.Set(highest.Max(member.F(alpha, 0)))
		})
		for e, alpha := range []gen.F{lowest, highest} {
			transparent, opaque := alpha.Eq(0), alpha.Eq(255)
			f.least[e].Set(opaque.F(255, 0))
			f.most[e].Set(transparent.F(0, 255))
			f.requireP(e, transparent, opaque)
		}
		k.If(lowest.Lt(highest).And(lowest.Eq(0).Or(highest.Eq(255))), func() {
			k.For(texels, func(t gen.S) {
				alpha, high := f.texel(t)[last], k.F("s.high[?]", t)
				k.Store(alpha.Eq(255).F(high, 0), "s.low[?]", t)
				k.Store(alpha.Gt(0).F(high, 0), "s.high[?]", t)
			})
		})
	})
}

// extent returns the subset's range along the axis, from its mean, and fills the scratch.
func (f *fitter) extent(axis vec) (low, high gen.F) {
	k, centre := f.k, f.mean.dot(axis)
	low, high = k.VarF(0), k.VarF(0)
	mask := k.VarI(k.I("l.mask"))
	k.For(texels, func(t gen.S) {
		member := mask.And(1).Float()
		mask.Set(mask.Shr(1))
		k.StoreScratch(member, "s.member[?]", t)
		k.StoreScratch(0, "s.low[?]", t)
		k.StoreScratch(member.Mul(f.lastIndex), "s.high[?]", t)
		along := f.texel(t).dot(axis).Sub(centre).Mul(member)
		low.Set(low.Min(along))
		high.Set(high.Max(along))
	})
	return low, high
}

// project visits each texel with its nearest index.
func (f *fitter) project(ends segment, visit func(t gen.S, p vec, index gen.F)) {
	k, span := f.k, ends[1].sub(ends[0])
	direction := span.scale(f.lastIndex.Div(span.dot(span).Max(1e-3)))
	origin := ends[0].dot(direction)
	k.For(texels, func(t gen.S) {
		p := f.texel(t)
		visit(t, p, p.dot(direction).Sub(origin).Max(k.F("s.low[?]", t)).Min(k.F("s.high[?]", t)).Round())
	})
}

// evaluate chooses indices for quantised ends, and keeps both if they give the least
// error yet.
func (f *fitter) evaluate(ends segment, codes [2]gen.I) {
	k, span := f.k, ends[1].sub(ends[0])
	base := each(len(span), func(c int) gen.F { return ends[0][c].Add(0.5) })
	err, at, indices := k.VarF(0), k.VarI(0), [2]gen.I{k.VarI(0), k.VarI(0)}
	half := f.indexBits.Mul(texels / 2)
	slope := span.scale(k.ConstF(1.0 / 64))
	f.project(ends, func(t gen.S, p vec, index gen.F) {
		weight := f.weight(index)
		miss := each(len(p), func(c int) gen.F { return slope[c].Mul(weight).Add(base[c]).Floor().Sub(p[c]) })
		err.Set(err.Add(miss.dot(miss).Mul(k.F("s.member[?]", t))))
		// The first word's excess is cut off below, and negative shifts give zero.
		whole := index.Int()
		indices[0].Set(indices[0].Or(whole.Shl(at)))
		indices[1].Set(indices[1].Or(whole.Shl(at.Sub(half))))
		at.Set(at.Add(f.indexBits))
	})
	k.If(err.Lt(k.F("l.err")), func() {
		k.Store(err, "l.err")
		k.Store(codes[0], "l.ends[0]")
		k.Store(codes[1], "l.ends[1]")
		k.Store(indices[0].And(k.ConstI(1).Shl(half).Sub(1)), "l.indices[0]")
		k.Store(indices[1], "l.indices[1]")
	})
}

// A solution is the best endpoints for fixed indices. Moving one channel's by d0 and
// d1 adds a·d0² + 2b·d0·d1 + c·d1² to the error.
type solution struct {
	ends    segment
	a, b, c gen.F
}

// solve is least squares for the indices that the old ends give. A slight pull to
// those ends settles the case in which all texels share an index.
func (f *fitter) solve(old segment) solution {
	const pull = 1.0 / 256
	k, n := f.k, len(f.channels)
	totals := zeros(k, 2+n)
	f.project(old, func(_ gen.S, p vec, index gen.F) {
		weight := f.weight(index)
		totals.accumulate(append(vec{weight, weight.Mul(weight)}, p.scale(weight)...))
	})
	sum, squares, products := totals[0].Mul(1.0/64), totals[1].Mul(1.0/64/64), totals[2:].scale(k.ConstF(1.0/64))
	b := sum.Sub(squares)
	a, c := f.count.Sub(sum).Sub(b).Add(pull), squares.Add(pull)
	inverse := k.ConstF(1).Div(a.Mul(c).Sub(b.Mul(b)))
	centred := products.sub(f.mean.scale(sum))
	x := old[0].sub(f.mean).scale(k.ConstF(pull)).sub(centred).scale(inverse)
	y := old[1].sub(f.mean).scale(k.ConstF(pull)).add(centred).scale(inverse)
	return solution{segment{x.scale(c).sub(y.scale(b)).add(f.mean), y.scale(a).sub(x.scale(b)).add(f.mean)}, a, b, c}
}

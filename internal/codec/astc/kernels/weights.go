package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// project finds where a partition's texels lie between its endpoints.
func project(k *gen.Kernel) {
	lo, hi := load(k, "p.ends.lo"), load(k, "p.ends.hi")
	d := hi.sub(lo).mul(load(k, "follows"))
	middle := each(func(c int) gen.F {
		x := lo[c].Add(hi[c]).Mul(0.5)
		return x.Sub(bias(k, x))
	})
	importance := d.dot(d).Add(1e-3)
	d = d.times(k.ConstF(64).Div(importance))
	start := k.ConstF(32).Sub(middle.dot(d))
	k.For(k.Scalar("n"), func(t gen.S) {
		member := k.F("p.member[?]", t).Gt(0)
		x := load(k, "grp.texels[?]", t).dot(d).Add(start)
		k.Store(member.F(x, k.F("w.ideal[?]", t)), "w.ideal[?]", t)
		k.Store(member.F(importance, k.F("w.importance[?]", t)), "w.importance[?]", t)
	})
}

// terms runs body for each term of the i'th sum.
func terms(k *gen.Kernel, i gen.S, body func(from gen.S, factor gen.F)) {
	first := k.Scalar("sums[?].first", i)
	k.For(k.Scalar("sums[?].pairs", i), func(j gen.S) {
		pair := first.Add(j)
		for half := range 2 {
			body(k.Scalar("terms[?][?].from", pair, half), k.F("terms[?][?].factor", pair, half))
		}
	})
}

// products hands over each element of the matrix times the rows at path.
func products(k *gen.Kernel, path string, result func(to gen.S, x gen.F)) {
	k.For(k.Scalar("count"), func(i gen.S) {
		total := k.VarF(0)
		terms(k, i, func(from gen.S, factor gen.F) { add(total, factor.Mul(k.F(path, from))) })
		result(k.Scalar("sums[?].to", i), total)
	})
}

func multiply(k *gen.Kernel) {
	products(k, "in[?]", func(to gen.S, x gen.F) { k.Store(x, "out[?]", to) })
}

// infillWeights interpolates the points exactly as a decoder does.
func infillWeights(k *gen.Kernel) {
	products(k, "w.points[?]", func(to gen.S, x gen.F) { k.Store(x.Add(0.5).Floor(), "w.weights[?]", to) })
}

// A ladder is each lane's range of weights.
type ladder struct{ step, perStep, top gen.F }

func loadLadder(k *gen.Kernel) ladder {
	step := k.F("grp.weightStep")
	return ladder{step, inverse(k, step), k.F("grp.weightTop")}
}

// centred takes a weight less 32, and returns the nearest in the range likewise.
func (l ladder) centred(k *gen.Kernel, x gen.F) gen.F {
	// The floor lowers the rungs by a third on average, and the thresholds follow.
	rung := k.ConstF(32.3).Sub(x.Abs()).Mul(l.perStep).Round().Clamp(0, l.top)
	return k.ConstF(32).Sub(rung.Mul(l.step).Floor()).Bits().Or(x.Bits().And(-1 << 31)).AsFloat()
}

func (l ladder) nearest(k *gen.Kernel, x gen.F) gen.F { return l.centred(k, x.Sub(32)).Add(32) }

// stretchWeights tries several ways to lay the range over the points, each
// moving its two ends in by some steps, and rescales the points and the ideal
// weights to the one that they fit best. The next refit moves the endpoints to
// match.
func stretchWeights(k *gen.Kernel) {
	l, points := loadLadder(k), k.Scalar("points")
	least, most, total := k.VarF(huge), k.VarF(-huge), k.VarF(0)
	k.For(points, func(i gen.S) {
		x := k.F("w.points[?]", i)
		least.Set(least.Min(x))
		most.Set(most.Max(x))
		add(total, x)
	})
	share := inverse(k, points.Spread().Float())
	mean, span := total.Mul(share), most.Sub(least).Max(1)
	k.For(points, func(i gen.S) { k.Store(k.F("w.points[?]", i).Sub(mean), "grp.scratch[?]", i) })

	best, bestSlope, bestMean := k.VarF(0), k.VarF(1), k.VarF(mean.Sub(32))
	k.For(k.Scalar("count"), func(j gen.S) {
		below, above := k.F("insets[?][0]", j).Mul(l.step), k.F("insets[?][1]", j).Mul(l.step)
		slope := below.Add(above).Add(64).Div(span)
		start := mean.Sub(least).Mul(slope).Sub(below).Sub(32)
		sum, squares, products := k.VarF(0), k.VarF(0), k.VarF(0)
		k.For(points, func(i gen.S) {
			x := k.F("grp.scratch[?]", i)
			v := l.centred(k, x.Mul(slope).Add(start))
			add(sum, v)
			add(squares, square(v))
			add(products, v.Mul(x))
		})
		variance := squares.Sub(square(sum).Mul(share)).Add(1e-1)
		explained := square(products).Div(variance)
		better := explained.Gt(best).And(products.Gt(1))
		best.Set(better.F(explained, best))
		bestSlope.Set(better.F(variance.Div(products), bestSlope))
		bestMean.Set(better.F(sum.Mul(share), bestMean))
	})
	start := bestMean.Add(32).Sub(mean.Mul(bestSlope))
	k.For(points, func(i gen.S) { k.Store(k.F("w.points[?]", i).Mul(bestSlope).Add(start), "w.points[?]", i) })
	k.For(k.Scalar("n"), func(t gen.S) { k.Store(k.F("w.ideal[?]", t).Mul(bestSlope).Add(start), "w.ideal[?]", t) })
}

// roundWeights takes each weight to the nearest in the range, and stores it as both
// a point and a texel's weight, which is right for a full grid.
func roundWeights(k *gen.Kernel) {
	l := loadLadder(k)
	k.For(k.Scalar("count"), func(i gen.S) {
		x := l.nearest(k, k.F("w.points[?]", i))
		k.Store(x, "w.points[?]", i)
		k.Store(x, "w.weights[?]", i)
	})
}

// findMisses leaves in grp.scratch how far the points fall short of each ideal
// weight, times its importance.
func findMisses(k *gen.Kernel) {
	products(k, "w.points[?]", func(t gen.S, x gen.F) {
		k.Store(k.F("w.ideal[?]", t).Sub(x).Mul(k.F("w.importance[?]", t)), "grp.scratch[?]", t)
	})
}

// settlePoints moves each point in turn to the best weight in the range, so that
// later points make up for the rounding of earlier ones. It keeps grp.scratch true.
func settlePoints(k *gen.Kernel) {
	l := loadLadder(k)
	k.For(k.Scalar("count"), func(i gen.S) {
		pull, stiffness := k.VarF(0), k.VarF(0)
		terms(k, i, func(t gen.S, share gen.F) {
			add(pull, share.Mul(k.F("grp.scratch[?]", t)))
			add(stiffness, square(share).Mul(k.F("w.importance[?]", t)))
		})
		point := k.Scalar("sums[?].to", i)
		old := k.F("w.points[?]", point)
		settled := l.nearest(k, old.Add(pull.Div(stiffness)))
		move := settled.Sub(old)
		k.Store(settled, "w.points[?]", point)
		terms(k, i, func(t gen.S, share gen.F) {
			k.Store(k.F("grp.scratch[?]", t).Sub(share.Mul(k.F("w.importance[?]", t)).Mul(move)), "grp.scratch[?]", t)
		})
	})
}

// refit finds the least-squares endpoints for a plane's weights.
func refit(k *gen.Kernel) {
	sum, squares, products := k.VarF(0), k.VarF(0), each(func(int) gen.F { return k.VarF(0) })
	mean := load(k, "p.mean")
	k.For(k.Scalar("n"), func(t gen.S) {
		w := k.F("w.weights[?]", t).Mul(k.F("p.member[?]", t))
		add(sum, w)
		add(squares, square(w))
		for c, product := range products {
			add(product, k.F("grp.texels[?][?]", t, c).Sub(mean[c]).Mul(w))
		}
	})
	count, w, ww := k.F("p.count"), sum.Mul(1.0/64), squares.Mul(1.0/4096)
	centre := w.Div(count)
	// Equal weights give equal endpoints, not a division by zero.
	slope := products.times(k.ConstF(1.0 / 64).Div(ww.Sub(w.Mul(centre)).Max(0).Add(1e-3)))
	lo := mean.sub(slope.times(centre))
	storeFollowers(k, each(func(c int) gen.F { return aim(k, lo[c]) }), "p.lo")
	storeFollowers(k, each(func(c int) gen.F { return aim(k, lo[c].Add(slope[c])) }), "p.hi")
	ll, lh, hh := count.Sub(w).Sub(w).Add(ww).Add(1e-2), w.Sub(ww), ww.Add(1e-2)
	storeFollowers(k, vector{ll, ll, ll, ll}, "p.ll")
	storeFollowers(k, vector{lh, lh, lh, lh}, "p.lh")
	storeFollowers(k, vector{hh, hh, hh, hh}, "p.hh")
}

const hazeFine = 64

// measureError adds the exact error of a partition as it decodes, and a fine for
// each texel that is no longer wholly transparent or wholly opaque.
func measureError(k *gen.Kernel) {
	total := k.VarF(k.F("grp.err"))
	// miss returns a channel's error as a function of the texel.
	miss := func(c int) func(t gen.S) gen.F {
		lo, hi, gain := k.F("p.ends.lo[?]", c), k.F("p.ends.hi[?]", c), k.F("grp.gain")
		start, slope := lo.Mul(gain).Add(k.F("grp.lift")), hi.Sub(lo).Mul(gain).Mul(1.0/64)
		second := k.F("grp.follows[1][?]", c).Gt(0)
		return func(t gen.S) gen.F {
			weight := second.F(k.F("grp.planes[1].weights[?]", t), k.F("grp.planes[0].weights[?]", t))
			return square(weight.Mul(slope).Add(start).Floor().Sub(k.F("grp.texels[?][?]", t, c)))
		}
	}
	red, green, blue := miss(0), miss(1), miss(2)
	k.For(k.Scalar("n"), func(t gen.S) { add(total, red(t).Add(green(t)).Add(blue(t)).Mul(k.F("p.member[?]", t))) })
	k.If(k.I("grp.translucent").Gt(0), func() {
		alpha := miss(3)
		k.For(k.Scalar("n"), func(t gen.S) {
			err, extreme := alpha(t), k.F("grp.texels[?][3]", t).Sub(127.5).Abs().Gt(127)
			add(total, extreme.And(err.Gt(0)).F(hazeFine, 0).Add(err).Mul(k.F("p.member[?]", t)))
		})
	})
	k.Store(total, "grp.err")
}

package main

import (
	"math"

	"github.com/abuild/abuild/internal/codec/lanes/gen"
)

// measureNoise adds what rounding a plane's weights would cost, and leaves them
// in grp.signal in units of colour.
func measureNoise(k *gen.Kernel) {
	var sums vector
	for range coarseRows + coarseQuants {
		sums = append(sums, k.VarF(0))
	}
	k.For(k.Scalar("n"), func(t gen.S) {
		x, importance := k.F("w.ideal[?]", t).Mul(1.0/64), k.F("w.importance[?]", t)
		k.Store(x.Sub(0.5).Mul(importance.Sqrt()), "grp.signal[?]", t)
		add(sums[0], importance)
		add(sums[innerRow], k.ConstF(0.5).Sub(x.Sub(0.5).Abs()).Mul(30).Clamp(0, 1).Mul(importance))
		for q, sum := range sums[coarseRows:] {
			y := x.Mul(q + 1)
			add(sum, square(y.Sub(y.Round())).Mul(importance))
		}
	})
	for i, sum := range sums {
		// Plain rounding is the worst case, since the range can be stretched.
		if q := i - coarseRows; q >= 0 {
			sum = sum.Mul(1 / float64((q+1)*(q+1))).Min(sums[0].Mul(k.F("coarseNoise[?]", q)))
		}
		k.Store(k.F("grp.noise[?]", i).Add(sum), "grp.noise[?]", i)
	}
}

// measureLoss adds up the squares of a matrix's results.
func measureLoss(k *gen.Kernel) {
	products(k, "in[?]", func(to gen.S, x gen.F) {
		k.Store(k.F("loss[?]", to).Add(square(x)), "loss[?]", to)
	})
}

// A ranking keeps the least few scores, with their indices.
type ranking []gen.I

func newRanking(k *gen.Kernel) (r ranking) {
	for range shortlist {
		r = append(r, k.VarI(math.MaxInt32&^rankIndex))
	}
	return r
}

// offer takes bits whose order as integers is that of the scores.
func (r ranking) offer(score, index gen.I) {
	x := score.And(^rankIndex).Or(index)
	for _, held := range r {
		rest := held.Max(x)
		held.Set(held.Min(x))
		x = rest
	}
}

func (r ranking) store(k *gen.Kernel, list int) {
	for i, x := range r {
		k.Store(x, "grp.ranks[?][?]", list, i)
	}
}

// rateKinds finds the error that each kind of endpoints must leave in a partition,
// and how much their rounding matters.
func rateKinds(k *gen.Kernel) {
	all, follows := loadScatter(k), k.F("grp.follows[0][3]")
	mean, count, direct := load(k, "p.mean"), k.F("p.count"), k.F("p.offLine")

	// The other families confine the colour to a ray from black.
	rgb, colour := newSymmetric(3, func(i, j int) gen.F { return all[i][j] }), mean[:3]
	inAlpha := all[3][3].Sub(k.F("p.spread").Mul(square(k.F("p.axis[3]")))).Max(0).Mul(follows)
	offRay := func(ray vector) gen.F {
		off := colour.sub(ray.times(colour.dot(ray)))
		return rgb.trace().Sub(ray.dot(rgb.apply(ray))).Add(off.dot(off).Mul(count)).Add(inAlpha).Max(direct)
	}
	weight, grey := colour.dot(colour).Mul(count), k.ConstF(0.57735027)
	ray := rgb.apply(colour).with(func(c int, x gen.F) gen.F { return x.Add(colour[c].Mul(weight)) })
	residuals := [families]gen.F{direct, offRay(ray.unit(k)), offRay(vector{grey, grey, grey})}

	// Rounding hurts less than it might, since the weights make up for it along
	// the line. Short lines can be stored as offsets, with twice the precision.
	short := longest(load(k, "p.ends.hi").sub(load(k, "p.ends.lo"))).Lt(32)
	coarseness := [families]gen.F{short.F(0.3, 1.1), k.ConstF(1.6), k.ConstF(1.1)}
	// That does not help texels which lie at the endpoints.
	atEnds := k.ConstF(1).Sub(k.F("grp.noise[?]", innerRow).Div(k.F("grp.noise[0]")))
	count = count.Mul(square(atEnds).Mul(2).Add(1))
	for family, residual := range residuals {
		k.Store(mean[3].Lt(255).F(huge, residual), "p.residual[?]", family)
		k.Store(residual, "p.residual[?]", families+family)
		for _, kind := range []int{family, families + family} {
			k.Store(coarseness[family].Mul(count), "p.coarseness[?]", kind)
		}
	}
}

// rankModes estimates the error of each mode, and lists the least in grp.ranks[0].
func rankModes(k *gen.Kernel) {
	// What fewer columns lose and what fewer rows lose overlap. They are taken
	// to be independent shares of all the detail, which is exact for noise.
	detail := k.F("grp.loss[0][2]").Max(k.F("grp.loss[1][2]")).Mul(1.5)
	overlap := inverse(k, detail.Add(1e-3))
	k.For(k.Scalar("gridCount"), func(i gen.S) {
		x, y := k.F("grp.loss[0][?]", k.Scalar("grids[?].w", i)), k.F("grp.loss[1][?]", k.Scalar("grids[?].h", i))
		k.Store(x.Add(y).Sub(x.Mul(y).Mul(overlap)).Max(0), "grp.gridLoss[?]", i)
	})

	best := newRanking(k)
	k.For(k.Scalar("count"), func(r gen.S) {
		a, b := k.Scalar("runs[?].kinds[0]", r), k.Scalar("runs[?].kinds[1]", r)
		both := func(field string) gen.F {
			return k.F("grp.parts[0]."+field+"[?]", a).Add(k.F("grp.parts[1]."+field+"[?]", b))
		}
		residual, coarseness := both("residual"), both("coarseness")
		k.If(residual.Bits().Lt(best[shortlist-1]), func() {
			// A copy made here is set without the If's mask.
			var inner ranking
			for _, x := range best {
				inner = append(inner, k.VarI(x))
			}
			first := k.Scalar("runs[?].first", r)
			k.For(k.Scalar("runs[?].count", r), func(j gen.S) {
				i := first.Add(j)
				score := residual.Add(coarseness.Mul(k.F("modes[?].colourNoise", i))).
					Add(k.F("grp.gridLoss[?]", k.Scalar("modes[?].grid", i))).
					Add(k.F("grp.noise[?]", k.Scalar("modes[?].noise", i)).Mul(k.F("modes[?].weightNoise", i)))
				inner.offer(score.Bits(), i.Spread())
			})
			for i, x := range inner {
				best[i].Set(x)
			}
		})
	})
	best.store(k, 0)
}

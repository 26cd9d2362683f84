package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// A paintMode is T or H: two colours, and a distance to add to or take from them.
type paintMode struct {
	signs  [4]int // of the distance in each paint
	firsts int    // how many paints are of the first colour
}

var (
	modeT = paintMode{[4]int{0, 1, 0, -1}, 1}
	modeH = paintMode{[4]int{1, -1, 1, -1}, 2}
)

type vector [3]gen.F

func newVector(f func(c int) gen.F) vector { return vector{f(0), f(1), f(2)} }

func (a vector) dot(b vector) gen.F { return a[0].Mul(b[0]).Add(a[1].Mul(b[1])).Add(a[2].Mul(b[2])) }

func (a vector) luma() gen.F { return a[0].Add(a[1]).Add(a[2]).Mul(1.0 / 3) }

// divide cuts a block in two, across the line from its mean to the texel farthest from
// that. Both modes can follow luma within a cluster, so it counts only by lumaWeight.
func divide(k *gen.Kernel) {
	colour := func(t gen.S) vector {
		rgb := channels(k.I("px[?]", t))
		return newVector(func(c int) gen.F { return rgb[c].Float() })
	}
	variables := func() vector { return newVector(func(int) gen.F { return k.VarF(0) }) }
	total, totalSquares := variables(), k.VarF(0)
	k.For(texels, func(t gen.S) {
		p := colour(t)
		for c := range p {
			total[c].Set(total[c].Add(p[c]))
		}
		luma := p.luma()
		totalSquares.Set(totalSquares.Add(luma.Mul(luma)))
	})
	mean := newVector(func(c int) gen.F { return total[c].Mul(1.0 / texels) })
	offset := func(p vector) vector { return newVector(func(c int) gen.F { return p[c].Sub(mean[c]) }) }

	axis, farthest, discount := variables(), k.VarF(0), k.ConstF(1).Sub(k.F("s.lumaWeight"))
	k.For(texels, func(t gen.S) {
		d := offset(colour(t))
		less := d.luma().Mul(discount)
		weighted := newVector(func(c int) gen.F { return d[c].Sub(less) })
		distance := weighted.dot(d)
		farther := distance.Gt(farthest)
		for c := range axis {
			axis[c].Set(farther.F(weighted[c], axis[c]))
		}
		farthest.Set(farthest.Max(distance))
	})
	opposite, centre := k.VarF(0), mean.dot(axis)
	k.For(texels, func(t gen.S) { opposite.Set(opposite.Min(colour(t).dot(axis).Sub(centre))) })

	// Halfway between the mean and the middle of the range serves both even and odd clusters.
	cut := farthest.Add(opposite).Mul(0.25).Add(centre)
	sum, squares, count := variables(), k.VarF(0), k.VarF(0)
	k.For(texels, func(t gen.S) {
		p := colour(t)
		beyond, luma := p.dot(axis).Gt(cut), p.luma()
		for c := range p {
			sum[c].Set(sum[c].Add(beyond.F(p[c], 0)))
		}
		squares.Set(squares.Add(beyond.F(luma.Mul(luma), 0)))
		count.Set(count.Add(beyond.F(1, 0)))
	})
	store := func(i int, sum vector, squares, count gen.F) {
		share := k.ConstF(1).Div(count.Max(1))
		mean := newVector(func(c int) gen.F { return sum[c].Mul(share) })
		for c := range mean {
			k.Store(mean[c], "clusters[?].mean[?]", i, c)
		}
		luma := mean.luma()
		k.Store(squares.Mul(share).Sub(luma.Mul(luma)).Max(0), "clusters[?].variance", i)
		k.Store(count, "clusters[?].count", i)
	}
	store(0, sum, squares, count)
	store(1, newVector(func(c int) gen.F { return total[c].Sub(sum[c]) }), totalSquares.Sub(squares), k.ConstF(texels).Sub(count))
}

func distanceAt(index gen.I) gen.I { return index.LookupI(3, 6, 11, 16, 23, 32, 41, 64) }

func nearestDistance(k *gen.Kernel, d gen.F) gen.I {
	index := k.ConstI(0)
	for _, between := range []float64{4.5, 8.5, 13.5, 19.5, 27.5, 36.5, 52.5} {
		index = index.Sub(d.Gt(between).Int())
	}
	return index
}

// tryPaint starts from two clusters. Each round gives the texels their nearest paints,
// and then solves for the colours and the distance. It needs unflipped halves.
func tryPaint(k *gen.Kernel, mode paintMode) {
	var colours [2]vector
	for i, name := range []string{"first", "second"} {
		colours[i] = newVector(func(c int) gen.F { return k.VarF(k.F(name+".mean[?]", c)) })
	}
	variance := k.F("second.variance").Mul(1.5)
	if mode == modeH {
		variance = k.F("first.variance").Mul(k.F("first.count")).Add(k.F("second.variance").Mul(k.F("second.count"))).Mul(0.8 / texels)
	}
	which := k.VarI(nearestDistance(k, variance.Sqrt()).Max(k.I("s.distance")))
	k.For(k.Scalar("s.rounds"), func(gen.S) {
		var codes [2]gen.I // as 0xRGB
		var bases [2]paint
		for i, colour := range colours {
			var q [3]gen.I
			for c := range q {
				q[c] = colour[c].Mul(1.0/17).Clamp(0, 15).RoundInt()
			}
			codes[i], bases[i] = q[0].Shl(8).Or(q[1].Shl(4)).Or(q[2]), newColour(pair(q[0], q[1]).Mul(17), q[2].Mul(17))
		}
		if mode == modeH {
			// The order of the colours is the distance's last bit, and equal ones mean 1.
			which.Set(which.Or(codes[0].Eq(codes[1]).I(1, 0)))
		}
		var paints [4]paint
		for i, sign := range mode.signs {
			paints[i] = bases[min(i/mode.firsts, 1)].plus(distanceAt(which), sign)
		}
		a := assign(k, mode, paints)
		k.If(a.err.Lt(k.I("best.err")), func() {
			high, low := mode.pack(codes, which, a.indices)
			storeCandidate(k, "best", a.err, high, low)
		})
		a.solve(k, mode, colours, which)
	})
}

// An assignment is an index for each texel, and the sums that a refit needs.
type assignment struct {
	err, indices gen.I
	counts       gen.I    // of each index, a byte each
	signedLuma   gen.I    // r+g+b, times the sign of the texel's paint
	all, seconds [2]gen.I // the probes of every texel, and of those with the second colour
}

func assign(k *gen.Kernel, mode paintMode, paints [4]paint) assignment {
	a := assignment{k.VarI(0), k.VarI(0), k.VarI(0), k.VarI(0), [2]gen.I{k.VarI(0), k.VarI(0)}, [2]gen.I{k.VarI(0), k.VarI(0)}}
	k.For(2, func(h gen.S) {
		a.err.Set(a.err.Add(k.I("halves[?].energy", h)))
		k.For(8, func(i gen.S) {
			key := nearest(k, paints, true, "halves[?].probes[?]", h, i)
			index := key.And(3)
			a.err.Set(a.err.Add(key.Xor(index)))
			a.indices.Set(a.indices.Shr(1).Or(index.LookupI(0, 1<<15, 1<<31, both<<15)))
			a.counts.Set(a.counts.Add(index.LookupI(1, 1<<8, 1<<16, 1<<24)))
			sign := index.LookupI(mode.signs[0], mode.signs[1], mode.signs[2], mode.signs[3])
			a.signedLuma.Set(a.signedLuma.Add(k.I("halves[?].sums[?]", h, i).Dot16(sign)))
			second := index.Gt(mode.firsts - 1)
			for j, field := range []string{".rg", ".b"} {
				p := k.I("halves[?].probes[?]"+field, h, i)
				a.all[j].Set(a.all[j].Add16(p))
				a.seconds[j].Set(a.seconds[j].Add16(second.I(p, 0)))
			}
		})
	})
	a.err = a.err.Shr(2)
	return a
}

// solve sets the colours and the distance by least squares.
func (a assignment) solve(k *gen.Kernel, mode paintMode, colours [2]vector, which gen.I) {
	zero := k.ConstF(0)
	counts, signs, squares := [2]gen.F{zero, zero}, [2]gen.F{zero, zero}, zero
	for i, sign := range mode.signs {
		n, colour := a.counts.Shr(8*i).And(255).Float(), min(i/mode.firsts, 1)
		counts[colour], signs[colour], squares = n.Add(counts[colour]), n.Mul(sign).Add(signs[colour]), n.Mul(sign*sign).Add(squares)
	}
	var means [2]vector
	var leans [2]gen.F
	product := a.signedLuma.Float().Mul(1.0 / 3)
	for i, sums := range [][2]gen.I{{a.all[0].Sub16(a.seconds[0]), a.all[1].Sub16(a.seconds[1])}, a.seconds} {
		share := k.ConstF(1).Div(counts[i].Max(1))
		means[i] = newVector(func(c int) gen.F {
			return sums[c/2].Dot16(1 << (c % 2 * 16)).Float().Mul(share).Mul(-1.0 / 8).Add(128)
		})
		leans[i] = signs[i].Mul(share)
		product, squares = product.Sub(signs[i].Mul(means[i].luma())), squares.Sub(signs[i].Mul(leans[i]))
	}
	which.Set(squares.Gt(0.1).I(nearestDistance(k, product.Div(squares.Max(0.1))), which))
	for i, colour := range colours {
		shift := distanceAt(which).Float().Mul(leans[i])
		for c := range colour {
			colour[c].Set(means[i][c].Sub(shift))
		}
	}
}

func (mode paintMode) pack(codes [2]gen.I, which, indices gen.I) (high, low gen.I) {
	first, second := codes[0], codes[1]
	if mode == modeT {
		high = first.And(0xc00).Shl(17).Or(first.And(0x3ff).Shl(16)).Or(second.Shl(4)).Or(which.And(6).Shl(1)).Or(which.And(1))
		return outOfRange(high.Or(2), 24), indices
	}
	swap := first.Lt(second).I(1, 0).Eq(which.And(1))
	first, second = swap.I(second, first), swap.I(first, second)
	high = first.And(0xfe0).Shl(19).Or(first.And(0x18).Shl(16)).Or(first.And(7).Shl(15)).Or(second.Shl(3)).Or(which.And(4)).Or(which.Shr(1).And(1))
	return outOfRange(inRange(high.Or(2), 24), 16), indices.Xor(swap.I(0xffff<<16, 0))
}

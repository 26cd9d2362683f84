package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// guessLeans starts two guesses at a split, from the texels' places along the
// block's two main axes. The first finds two clusters, which need few weight
// bits, and the second finds two lines.
func guessLeans(k *gen.Kernel) {
	all, mean := loadScatter(k), load(k, "p.mean")
	first, spread := all.principal(k, 2)
	rest := newSymmetric(4, func(i, j int) gen.F { return all[i][j].Sub(first[i].Mul(first[j]).Mul(spread)) })
	second, _ := rest.principal(k, 2)
	k.For(k.Scalar("n"), func(t gen.S) {
		x := load(k, "grp.texels[?]", t).sub(mean)
		k.Store(x.dot(first), "grp.leans[0][?]", t)
		k.Store(x.dot(second), "grp.leans[1][?]", t)
	})
}

// followLeans puts each texel in the partition that it leans to, whether or not
// the format has such a pattern.
func followLeans(k *gen.Kernel) {
	low, high := k.VarI(0), k.VarI(0)
	k.For(k.Scalar("n"), func(t gen.S) {
		bit, at := k.F("leans[?]", t).Gt(0).I(1, 0), t.Spread()
		low.Set(low.Or(bit.Shl(at)))
		high.Set(high.Or(bit.Shl(at.Sub(32))))
	})
	for half, mask := range []gen.I{low, high} {
		k.Store(mask.Xor(-1), "grp.parts[0].mask[?]", half)
		k.Store(mask, "grp.parts[1].mask[?]", half)
	}
}

// findLeans finds how much less each texel would cost on the second partition's
// line than on the first's.
func findLeans(k *gen.Kernel) {
	for p := range 2 {
		mean, axis := load(k, "grp.parts[?].mean", p), load(k, "grp.parts[?].axis", p)
		k.For(k.Scalar("n"), func(t gen.S) {
			x := load(k, "grp.texels[?]", t).sub(mean)
			cost := x.dot(x).Sub(square(x.dot(axis)).Mul(1 - spreadCost))
			if p == 1 {
				cost = k.F("leans[?]", t).Sub(cost)
			}
			k.Store(cost, "leans[?]", t)
		})
	}
}

// sumSubsets tabulates the sums of the leans, less half of their total. Rows past
// the last texel are filled too, and no pattern reads them.
func sumSubsets(k *gen.Kernel) {
	for list := range 2 {
		start, most := k.VarF(0), k.VarF(1)
		k.For(k.Scalar("n"), func(t gen.S) {
			half := k.F("grp.leans[?][?]", list, t).Mul(-0.5)
			add(start, half)
			add(most, half.Abs())
		})
		k.Store(most, "grp.agreement[?]", list)
		k.For(k.Scalar("tables"), func(table gen.S) {
			row := table.Mul(1 << subsetTexels)
			k.Store(start, "grp.subsets[?][?]", row, list)
			start.Set(0)
			for bit := range subsetTexels {
				x := k.F("grp.leans[?][?]", list, table.Mul(subsetTexels).Add(bit))
				k.For(1<<bit, func(i gen.S) {
					from := row.Add(i)
					k.Store(k.F("grp.subsets[?][?]", from, list).Add(x), "grp.subsets[?][?]", from.Add(1<<bit), list)
				})
			}
		})
	}
}

// rankSplits lists, for each guess, the patterns that agree best with its leans
// or with their opposites.
func rankSplits(k *gen.Kernel) {
	best := []ranking{newRanking(k), newRanking(k)}
	k.For(k.Scalar("count"), func(i gen.S) {
		sums := vector{k.VarF(0), k.VarF(0)}
		k.For(k.Scalar("triples"), func(j gen.S) {
			var rows []gen.S
			for r := range 3 {
				rows = append(rows, k.Scalar("splits[?].subsets[?][?]", i, j, r))
			}
			for list, sum := range sums {
				at := func(r int) gen.F { return k.F("grp.subsets[?][?]", rows[r], list) }
				add(sum, at(0).Add(at(1)).Add(at(2)))
			}
		})
		index := i.Spread()
		for list, sum := range sums {
			best[list].offer(k.F("grp.agreement[?]", list).Sub(sum.Abs()).Bits(), index)
		}
	})
	for list, r := range best {
		r.store(k, list)
	}
}

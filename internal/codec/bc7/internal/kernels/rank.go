package main

import (
	"math"
	"math/bits"

	"github.com/abuild/abuild/internal/codec/lanes/gen"
)

// sumRows takes moments about the first texel, so that a smooth block's small
// spread is not lost to rounding.
func sumRows(k *gen.Kernel, n int) {
	channels := []int{0, 1, 2, 3}[:n]
	origin := load(k, 0, channels...)
	k.For(4, func(row gen.S) {
		first := row.Mul(4)
		var columns [4]vec
		for x := range columns {
			p := load(k, first.Add(x), channels...).sub(origin)
			columns[x] = moments(p, p)
		}
		for m := range momentCount(n) {
			var sums [16]gen.F
			for set := uint(1); set < 16; set++ {
				sums[set] = columns[bits.TrailingZeros(set)][m]
				if rest := set & (set - 1); rest != 0 {
					sums[set] = sums[set].Add(sums[rest])
				}
				k.Store(sums[set], "sums[?][?][?]", row, int(set), m)
			}
		}
	})
}

func predict(k *gen.Kernel, along gen.F, forecast string, index int) gen.F {
	return along.Mul(k.F(forecast+".along", index)).Add(k.F(forecast+".rounding", index))
}

func key(err gen.F, choice gen.I) gen.I { return err.Max(1).Bits().And(^choiceMask).Or(choice) }

// rankPartitions gives two keys to each of a family's first n partitions.
func rankPartitions(k *gen.Kernel, n int) {
	k.For(k.Scalar("n"), func(p gen.S) {
		total := zeros(k, 2)
		k.For(k.Scalar("f.subsets"), func(s gen.S) {
			var sums vec
			for row := range 4 {
				set := k.Scalar("f.shapes[?][?].rows[?]", p, s, row)
				sums = each(momentCount(n), func(m int) gen.F {
					if row == 0 {
						return k.F("sums[0][?][?]", set, m)
					}
					return sums[m].Add(k.F("sums[?][?][?]", row, set, m))
				})
			}
			along, across := scatter(sums, n, k.F("f.shapes[?][?].share", p, s)).spread()
			total.accumulate(vec{along, across})
		})
		number := p.Spread()
		for i := range 2 {
			err := total[1].Add(predict(k, total[0], "f.forecasts[?]", i))
			err = number.Lt(k.I("f.partitions[?]", i)).F(err, 1e30)
			k.Store(key(err, number.Or(k.I("f.modes[?]", i))), "r.keys[?]", p.Mul(2).Add(i))
		}
	})
}

// rankRotations gives a key to each of three separations of each of four channels.
func rankRotations(k *gen.Kernel) {
	origin, sums := load(k, 0, 0, 1, 2, 3), zeros(k, momentCount(4))
	k.For(texels, func(t gen.S) {
		p := load(k, t, 0, 1, 2, 3).sub(origin)
		sums.accumulate(moments(p, p))
	})
	all := scatter(sums, 4, k.ConstF(1.0/texels))
	for rotation, c := range [4][4]int{{0, 1, 2, 3}, {1, 2, 3, 0}, {0, 2, 3, 1}, {0, 1, 3, 2}} {
		along, across := symmetric(3, func(i, j, _ int) gen.F { return all[c[i]][c[j]] }).spread()
		for form := range 3 {
			err := across.Add(predict(k, along, "forms[?].colour", form)).Add(predict(k, all[c[3]][c[3]], "forms[?].scalar", form))
			k.Store(key(err, k.I("forms[?].choice", form).Or(rotation)), "r.keys[?]", 3*rotation+form)
		}
	}
}

// pickNext finds the least of 4n keys that is above the last one picked. Those
// below it wrap round to the top.
func pickNext(k *gen.Kernel) {
	floor, least := k.I("r.picked").Add(1), k.VarI(math.MaxInt32)
	k.For(k.Scalar("n"), func(i gen.S) {
		first := i.Mul(4)
		above := func(j int) gen.I { return k.I("r.keys[?]", first.Add(j)).Sub(floor).And(math.MaxInt32) }
		least.Set(least.Min(above(0).Min(above(1)).Min(above(2).Min(above(3)))))
	})
	k.Store(least.Add(floor), "r.picked")
}

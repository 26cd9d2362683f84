package main

import (
	"math"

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
			columns[x] = moments(p)
		}
		for m := range momentCount(n) {
			for set, sum := range gen.SubsetSums(columns[0][m], columns[1][m], columns[2][m], columns[3][m]) {
				k.Store(sum, "sums[?][?][?]", row, set, m)
			}
		}
	})
}

func predict(k *gen.Kernel, along gen.F, forecast string, index int) gen.F {
	return along.Mul(k.F(forecast+".along", index)).Add(k.F(forecast+".rounding", index))
}

func key(err gen.F, choice gen.I) gen.I { return err.Max(1).Bits().And(^choiceMask).Or(choice) }

// rankPartitions gives two keys to each of a family's first n partitions. The last
// subset's moments are what the others leave of the whole block's.
func rankPartitions(k *gen.Kernel, n, subsets int) {
	gather := func(sets [4]any) vec {
		return each(momentCount(n), func(m int) gen.F {
			sum := k.F("sums[0][?][?]", sets[0], m)
			for row := 1; row < 4; row++ {
				sum = sum.Add(k.F("sums[?][?][?]", row, sets[row], m))
			}
			return sum
		})
	}
	whole := gather([4]any{15, 15, 15, 15})
	k.For(k.Scalar("n"), func(p gen.S) {
		var along, across vec
		rest := whole
		for s := range subsets {
			sums := rest
			if s < subsets-1 {
				var sets [4]any
				for row := range sets {
					sets[row] = k.Scalar("f.shapes[?][?].rows[?]", p, s, row)
				}
				sums = gather(sets)
				rest = rest.sub(sums)
			}
			on, off := scatter(sums, n, k.F("f.shapes[?][?].share", p, s)).spread()
			along, across = append(along, on), append(across, off)
		}
		on, off := along.sum(), across.sum()
		number := p.Spread()
		for i := range 2 {
			err := off.Add(predict(k, on, "f.forecasts[?]", i))
			err = number.Lt(k.I("f.partitions[?]", i)).F(err, 1e30)
			k.Store(key(err, number.Or(k.I("f.modes[?]", i))), "r.keys[?]", p.Mul(2).Add(i))
		}
	})
}

// rankRotations gives a key to each of three separations of each of four channels.
func rankRotations(k *gen.Kernel) {
	sums, _ := sumMoments(k, k.ConstI(0xffff), 0, 1, 2, 3)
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

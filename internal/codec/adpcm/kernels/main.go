// Kernels generates the kernel of package adpcm.
package main

import (
	"math"

	"github.com/abuild/abuild/internal/codec/lanes/gen"
)

// As in package adpcm.
const (
	paths       = 4
	indexShift  = 8
	parentShift = 4
	lastIndex   = 88
)

func main() {
	p := gen.Load()
	p.Kernel("search", "moments []moment, costs *[paths]lanes.F", search)
	p.Write("kernels")
}

type path struct {
	state gen.I
	cost  gen.F // the sum of squared errors
}

// search fills in the states of every moment but the first.
func search(k *gen.Kernel) {
	var costs [paths]gen.F
	for p := range costs {
		costs[p] = k.VarF(0)
	}
	k.For(k.Len("moments").Add(-1), func(i gen.S) {
		next := i.Add(1)
		target := k.I("moments[?].sample", next)
		var below, above, kept [paths]path
		for p := range paths {
			below[p], above[p] = branch(k, path{k.I("moments[?].states[?]", i, p), costs[p]}, p, target)
		}
		// Of two sorted lists, the lesser of each pair from opposite ends are the least half.
		sort(below[:])
		sort(above[:])
		for p := range paths {
			a, b := below[p], above[paths-1-p]
			kept[p] = path{b.cost.Lt(a.cost).I(b.state, a.state), a.cost.Min(b.cost)}
		}
		// Paths that have met would stay together, and crowd out the others.
		for p := range paths {
			for q := range p {
				met := kept[p].state.Xor(kept[q].state).Shr(indexShift).Eq(0)
				better := met.And(kept[p].cost.Lt(kept[q].cost))
				kept[q].cost = better.F(math.MaxFloat32/2, kept[q].cost)
				kept[p].cost = met.AndNot(better).F(math.MaxFloat32/2, kept[p].cost)
			}
		}
		for p := range paths {
			k.Store(kept[p].state, "moments[?].states[?]", next, p)
			costs[p].Set(kept[p].cost)
		}
	})
	for p, cost := range costs {
		k.Store(cost, "costs[?]", p)
	}
}

// branch continues a path with the two codes on either side of the target.
func branch(k *gen.Kernel, from path, parent int, target gen.I) (short, beyond path) {
	sample, index := from.state.Sar(16), from.state.Shr(indexShift).And(0xff)
	step, gap := k.I("steps[?]", index), target.Sub(sample)

	rest, magnitude := gap.Abs().Sub(step.Shr(3)), k.ConstI(0)
	tooNear := rest.Lt(0) // even the least change passes the target
	for bit := range 3 {
		part := step.Shr(bit)
		over := part.Gt(rest)
		rest, magnitude = over.I(rest, rest.Sub(part)), magnitude.Or(over.I(0, 4>>bit))
	}
	magnitude = magnitude.Min(6)

	take := func(magnitude, sign gen.I) path {
		change := step.Shr(3)
		for bit := range 3 {
			change = change.Add(step.Shr(bit).And(magnitude.Shl(29 + bit).Sar(31)))
		}
		value := sample.Add(change.Xor(sign).Sub(sign)).Clamp(math.MinInt16, math.MaxInt16)
		nextIndex := index.Add(magnitude.LookupI(-1, -1, -1, -1, 2, 4, 6, 8)).Clamp(0, lastIndex)
		code := magnitude.Or(sign.And(8))
		miss := value.Sub(target).Float()
		return path{value.Shl(16).Or(nextIndex.Shl(indexShift)).Or(code).Or(parent << parentShift), from.cost.Add(miss.Mul(miss))}
	}
	sign := gap.Sar(31)
	return take(magnitude, sign.Xor(tooNear.Int())), take(magnitude.Add(1).Add(tooNear.Int()), sign)
}

// sort is Batcher's odd-even merge sort, by cost.
func sort(list []path) {
	for run := 1; run < len(list); run *= 2 {
		for gap := run; gap > 0; gap /= 2 {
			for i := gap % run; i+gap < len(list); i++ {
				if j := i + gap; (i-gap%run)/gap%2 == 0 && i/(2*run) == j/(2*run) {
					a, b := list[i], list[j]
					swap := b.cost.Lt(a.cost)
					list[i] = path{swap.I(b.state, a.state), a.cost.Min(b.cost)}
					list[j] = path{swap.I(a.state, b.state), a.cost.Max(b.cost)}
				}
			}
		}
	}
}

package main

import (
	"math"

	"github.com/abuild/abuild/internal/codec/lanes/gen"
)

// moments are sums of the three channels, and of their products in pairs' order.
type moments [9]gen.F

var pairs = [6][2]int{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}

func momentsOf(v colour) (m moments) {
	copy(m[:], v[:])
	for i, p := range pairs {
		m[3+i] = v[p[0]].Mul(v[p[1]])
	}
	return m
}

// scatter returns the mean, and the rows of the scatter matrix about it. share is
// one over the number of texels.
func (m moments) scatter(share gen.F) (mean colour, rows [3]colour) {
	mean = colour(m[:3]).scale(share)
	for i, p := range pairs {
		v := m[3+i].Sub(m[p[0]].Mul(mean[p[1]]))
		rows[p[0]][p[1]], rows[p[1]][p[0]] = v, v
	}
	return mean, rows
}

// predict gives the error of a line with eight indices: all of the spread across
// it, and a little of that along it. Where a line fits at all, the matrix's norm is
// close to its largest eigenvalue.
func (m moments) predict(share gen.F) gen.F {
	const missed = 1.0 / 90
	_, s := m.scatter(share)
	diagonal, rest := colour{s[0][0], s[1][1], s[2][2]}, colour{s[0][1], s[0][2], s[1][2]}
	along := diagonal.dot(diagonal).Add(rest.dot(rest).Mul(2)).Sqrt()
	return diagonal[0].Add(diagonal[1]).Add(diagonal[2]).Sub(along.Mul(1 - missed))
}

func rank(k *gen.Kernel) {
	k.For(4, func(row gen.S) {
		var columns [4]moments
		for x := range columns {
			columns[x] = momentsOf(load(k, "px.value", row.Mul(4).Add(x)))
		}
		for i := range len(moments{}) {
			for set, sum := range gen.SubsetSums(columns[0][i], columns[1][i], columns[2][i], columns[3][i]) {
				k.Store(sum, "r.sums[?][?][?]", row, set, i)
			}
		}
	})
	gather := func(set func(row int) any) (m moments) {
		for row := range 4 {
			at := set(row)
			for i := range m {
				if v := k.F("r.sums[?][?][?]", row, at, i); row == 0 {
					m[i] = v
				} else {
					m[i] = m[i].Add(v)
				}
			}
		}
		return m
	}
	whole := gather(func(int) any { return 15 })
	k.For(partitions, func(p gen.S) {
		second := gather(func(row int) any { return k.Scalar("shapes[?].rows[?]", p, row) })
		err := second.predict(k.F("shapes[?].shares[1]", p))
		var first moments
		for i := range first {
			first[i] = whole[i].Sub(second[i])
		}
		err = err.Add(first.predict(k.F("shapes[?].shares[0]", p)))
		k.Store(err.Max(1).Bits().And(^(partitions - 1)).Or(p.Spread()), "r.keys[?]", p)
	})
	k.Store(0, "r.picked")
}

// pick sets a trial up for the least key that is above the last one picked. Those
// below it wrap round to the top.
func pick(k *gen.Kernel) {
	floor, least := k.I("r.picked").Add(1), k.VarI(math.MaxInt32)
	k.For(partitions, func(p gen.S) { least.Set(least.Min(k.I("r.keys[?]", p).Sub(floor).And(math.MaxInt32))) })
	key := least.Add(floor)
	partition, err := key.And(partitions-1), k.F("best.err")
	k.Store(key, "r.picked")
	k.Store(partition, "t.now.partition")
	k.Store(k.I("shapes[?].mask", partition), "t.mask")
	k.Store(k.I("shapes[?].anchor", partition), "t.anchor")
	k.Store(err.Gt(k.F("when.enough")).And(key.AsFloat().Lt(err.Mul(k.F("when.hope")))).Int(), "t.wanted")
}

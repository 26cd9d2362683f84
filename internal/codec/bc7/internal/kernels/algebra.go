package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// A vec has a value for each channel.
type vec []gen.F

func each(n int, f func(c int) gen.F) vec {
	v := make(vec, n)
	for c := range v {
		v[c] = f(c)
	}
	return v
}

func load(k *gen.Kernel, texel any, channels ...int) vec {
	return each(len(channels), func(c int) gen.F { return k.F("px.each[?][?]", texel, channels[c]) })
}

func zeros(k *gen.Kernel, n int) vec { return each(n, func(int) gen.F { return k.VarF(0) }) }

func (v vec) add(w vec) vec     { return each(len(v), func(c int) gen.F { return v[c].Add(w[c]) }) }
func (v vec) sub(w vec) vec     { return each(len(v), func(c int) gen.F { return v[c].Sub(w[c]) }) }
func (v vec) scale(s gen.F) vec { return each(len(v), func(c int) gen.F { return v[c].Mul(s) }) }

func (v vec) sum() gen.F {
	if len(v) == 1 {
		return v[0]
	}
	return v[:len(v)/2].sum().Add(v[len(v)/2:].sum())
}

func (v vec) dot(w vec) gen.F { return each(len(v), func(c int) gen.F { return v[c].Mul(w[c]) }).sum() }

func (v vec) accumulate(w vec) {
	for c := range v {
		v[c].Set(v[c].Add(w[c]))
	}
}

func momentCount(channels int) int { return channels + channels*(channels+1)/2 }

// moments returns a texel's channels and then the product of each two.
func moments(p vec) vec {
	m := append(vec{}, p...)
	for i := range p {
		for j := range i + 1 {
			m = append(m, p[i].Mul(p[j]))
		}
	}
	return m
}

// sumMoments adds up the moments of the texels in mask, and counts them. All are whole
// numbers, and stay below 2^24 when multiplied by the count, so floats hold them exactly.
func sumMoments(k *gen.Kernel, mask gen.I, channels ...int) (sums vec, count gen.F) {
	const halves = 1 | 1<<16
	n := len(channels)
	totals := make([]gen.I, momentCount(n))
	for m := range totals {
		totals[m] = k.VarI(0)
	}
	members, counts := k.VarI(mask.And(255).Or(mask.Shr(8).Shl(16))), k.VarI(0)
	k.For(texels/2, func(t gen.S) {
		member := members.And(halves)
		members.Set(members.Shr(1))
		counts.Set(counts.Add(member))
		keep := member.Shl(8).Sub(member)
		var p []gen.I
		moment := n
		for i, c := range channels {
			p = append(p, k.I("px.pairs[?][?]", t, c).And(keep))
			totals[i].Set(totals[i].Add(p[i]))
			for j := range p {
				totals[moment].Set(totals[moment].Add(p[i].Dot16(p[j])))
				moment++
			}
		}
	})
	sums = each(len(totals), func(m int) gen.F {
		if m < n {
			return totals[m].Dot16(halves).Float()
		}
		return totals[m].Float()
	})
	return sums, counts.Dot16(halves).Float()
}

// A matrix is symmetric.
type matrix []vec

// symmetric passes entry the position of each product among the moments.
func symmetric(channels int, entry func(i, j, moment int) gen.F) matrix {
	m := make(matrix, channels)
	moment := channels
	for i := range m {
		m[i] = make(vec, channels)
		for j := range i + 1 {
			m[i][j] = entry(i, j, moment)
			m[j][i] = m[i][j]
			moment++
		}
	}
	return m
}

// scatter returns the summed products about the mean, given one over the count.
func scatter(sums vec, channels int, share gen.F) matrix {
	mean := sums[:channels].scale(share)
	return symmetric(channels, func(i, j, moment int) gen.F { return sums[moment].Sub(sums[i].Mul(mean[j])) })
}

func (m matrix) trace() gen.F { return each(len(m), func(c int) gen.F { return m[c][c] }).sum() }

// spread splits the trace into what lies along the principal axis and across it. It
// is exact for texels in a plane, and needs no axis.
func (m matrix) spread() (along, across gen.F) {
	var diagonal, rest vec
	for i := range m {
		diagonal, rest = append(diagonal, m[i][i]), append(rest, m[i][:i]...)
	}
	trace := diagonal.sum()
	gap := diagonal.dot(diagonal).Mul(2).Add(rest.dot(rest).Mul(4)).Sub(trace.Mul(trace)).Max(0).Sqrt()
	along = trace.Add(gap).Mul(0.5)
	return along, trace.Sub(along)
}

// axis returns the unit principal axis, or zero if m is. Iteration starts from the
// row of the widest channel, which unlike a fixed vector cannot be at right angles
// to it.
func (m matrix) axis(k *gen.Kernel) vec {
	v, widest := m[0], m[0][0]
	for i := 1; i < len(m); i++ {
		wider := m[i][i].Gt(widest)
		v, widest = each(len(m), func(c int) gen.F { return wider.F(m[i][c], v[c]) }), widest.Max(m[i][i])
	}
	shrink := k.ConstF(1).Div(m.trace().Max(1))
	v = v.scale(shrink)
	for range 2 {
		v = each(len(m), func(c int) gen.F { return m[c].dot(v) }).scale(shrink)
	}
	return v.scale(k.ConstF(1).Div(v.dot(v).Max(1e-20).Sqrt()))
}

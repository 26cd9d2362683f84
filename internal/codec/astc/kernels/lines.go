package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// loadTexels fetches each lane's block from the batch.
func loadTexels(k *gen.Kernel) {
	block := k.I("grp.block")
	k.For(k.Scalar("n"), func(t gen.S) {
		word := k.I("blocks[?].texels[?]", block, t)
		each(func(c int) gen.F { return word.Shr(8 * c).And(255).Float() }).store(k, "grp.texels[?]", t)
	})
}

// findMembers expands a partition's mask, and finds its mean.
func findMembers(k *gen.Kernel) {
	low, high := k.VarI(k.I("p.mask[0]")), k.VarI(k.I("p.mask[1]"))
	count, sums := k.VarF(0), each(func(int) gen.F { return k.VarF(0) })
	k.For(k.Scalar("n"), func(t gen.S) {
		member := low.And(1).Float()
		low.Set(low.Shr(1).Or(high.Shl(31)))
		high.Set(high.Shr(1))
		k.Store(member, "p.member[?]", t)
		add(count, member)
		for c, sum := range sums {
			add(sum, member.Mul(k.F("grp.texels[?][?]", t, c)))
		}
	})
	k.Store(count, "p.count")
	sums.with(func(_ int, x gen.F) gen.F { return x.Div(count.Max(1)) }).store(k, "p.mean")
}

// A symmetric is a matrix of any order.
type symmetric []vector

func newSymmetric(order int, entry func(i, j int) gen.F) symmetric {
	m := make(symmetric, order)
	for i := range m {
		m[i] = make(vector, order)
		for j := range i + 1 {
			m[i][j] = entry(i, j)
			m[j][i] = m[i][j]
		}
	}
	return m
}

func loadScatter(k *gen.Kernel) symmetric {
	return newSymmetric(4, func(i, j int) gen.F { return k.F("p.scatter[?][?]", i, j) })
}

func (m symmetric) apply(v vector) vector {
	return v.with(func(i int, _ gen.F) gen.F { return m[i].dot(v) })
}

func (m symmetric) trace() gen.F {
	return m[0].with(func(i int, _ gen.F) gen.F { return m[i][i] }).sum()
}

// principal returns the axis of most scatter, and how much that is. Iteration
// starts from the widest channel's row, which cannot be orthogonal to the axis
// in the way that a fixed guess can.
func (m symmetric) principal(k *gen.Kernel, iterations int) (axis vector, spread gen.F) {
	axis, widest := m[0], m[0][0]
	for i := 1; i < len(m); i++ {
		wider := m[i][i].Gt(widest)
		axis = axis.with(func(c int, x gen.F) gen.F { return wider.F(m[i][c], x) })
		widest = widest.Max(m[i][i])
	}
	// Under this floor a block is flat, and the products would be denormal.
	axis = axis.times(widest.Gt(1e-2).F(inverse(k, widest), 0))
	for i := range iterations {
		axis = m.apply(axis)
		if i%2 == 1 || i == iterations-1 {
			axis = axis.unit(k)
		}
	}
	return axis, axis.dot(m.apply(axis))
}

func findScatter(k *gen.Kernel) {
	sums := newSymmetric(4, func(int, int) gen.F { return k.VarF(0) })
	k.For(k.Scalar("n"), func(t gen.S) {
		member := k.F("p.member[?]", t)
		var d vector
		for i := range 4 {
			d = append(d, k.F("grp.texels[?][?]", t, i).Sub(k.F("p.mean[?]", i)).Mul(member))
		}
		for i := range 4 {
			for j := range i + 1 {
				add(sums[i][j], d[i].Mul(d[j]))
			}
		}
	})
	for i := range 4 {
		sums[i][:i+1].store(k, "p.scatter[?]", i)
	}
}

// findAxis fits a line to the channels of the first plane.
func findAxis(k *gen.Kernel) {
	all, follows := loadScatter(k), load(k, "grp.follows[0]")
	m := newSymmetric(4, func(i, j int) gen.F { return all[i][j].Mul(follows[i]).Mul(follows[j]) })
	axis, spread := m.principal(k, 4)
	// Lines run from dark to light, as the endpoint modes want them.
	sign := axis[:3].sum().Lt(0).F(-1, 1)
	axis.with(func(c int, x gen.F) gen.F { return x.Mul(sign).Add(k.F("grp.follows[1][?]", c)) }).store(k, "p.axis")
	k.Store(spread, "p.spread")
	k.Store(m.trace().Sub(spread).Max(0), "p.offLine")
}

// storeFollowers stores the channels that follow a plane, and keeps the others.
func storeFollowers(k *gen.Kernel, v vector, path string) {
	for c, x := range v {
		k.Store(k.F("follows[?]", c).Gt(0).F(x, k.F(path+"[?]", c)), path+"[?]", c)
	}
}

// findExtent puts a plane's endpoints at the outermost texels along the axis.
func findExtent(k *gen.Kernel) {
	axis, mean := load(k, "p.axis").mul(load(k, "follows")), load(k, "p.mean")
	centre := mean.dot(axis)
	least, most := k.VarF(0), k.VarF(0)
	k.For(k.Scalar("n"), func(t gen.S) {
		x := load(k, "grp.texels[?]", t).dot(axis).Sub(centre).Mul(k.F("p.member[?]", t))
		least.Set(least.Min(x))
		most.Set(most.Max(x))
	})
	storeFollowers(k, each(func(c int) gen.F { return aim(k, axis[c].Mul(least).Add(mean[c])) }), "p.ends.lo")
	storeFollowers(k, each(func(c int) gen.F { return aim(k, axis[c].Mul(most).Add(mean[c])) }), "p.ends.hi")
}

// aim returns the blend that decodes nearest to x.
func aim(k *gen.Kernel, x gen.F) gen.F { return x.Add(bias(k, x)) }

func bias(k *gen.Kernel, x gen.F) gen.F { return x.Mul(k.F("grp.biasSlope")).Add(k.F("grp.bias")) }

// rateChannels finds how well one line fits when each channel is left out.
func rateChannels(k *gen.Kernel) {
	all := loadScatter(k)
	for c := range 4 {
		m := newSymmetric(3, func(i, j int) gen.F { return all[(c+1+i)%4][(c+1+j)%4] })
		_, spread := m.principal(k, 2)
		k.Store(m.trace().Sub(spread), "grp.without[?]", c)
	}
}

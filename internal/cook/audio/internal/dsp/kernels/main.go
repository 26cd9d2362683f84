// Kernels generates the kernels of package dsp.
package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

func main() {
	p := gen.Load()
	p.Kernel("gather", "where *group, samples []float32, channels *lanes.I, order []int32, x []pair", gather)
	p.Kernel("radix2", "x []pair, starts []int32", radix2)
	p.Kernel("radix4", "x []pair, starts []int32, turns [][3]factor", radix4)
	p.Kernel("filter", "where *group, bins []bin, x []pair, y []pair", filter)
	p.Kernel("interpolate", "grid []lanes.F, points []interpolation, out []lanes.F", interpolate)
	p.Write("kernels")
}

type number struct{ re, im gen.F }

func (a number) add(b number) number { return number{a.re.Add(b.re), a.im.Add(b.im)} }
func (a number) sub(b number) number { return number{a.re.Sub(b.re), a.im.Sub(b.im)} }
func (a number) conjugate() number   { return number{a.re, a.im.Neg()} }
func (a number) mul(b number) number {
	return number{a.re.Mul(b.re).Sub(a.im.Mul(b.im)), a.re.Mul(b.im).Add(a.im.Mul(b.re))}
}

func store(k *gen.Kernel, x number, path string, at gen.S) {
	k.Store(x.re, path+".re", at)
	k.Store(x.im, path+".im", at)
}

func load(k *gen.Kernel, path string, index ...any) number {
	return number{k.F(path+".re", index...), k.F(path+".im", index...)}
}

// gather fetches blocks in the order that the transform needs. It holds samples within
// 120 dB of full scale, so that no sum overflows.
func gather(k *gen.Kernel) {
	const limit = 1 << 20
	at, channels := k.VarI(k.I("where.first")), k.I("channels")
	k.For(k.Len("order"), func(i gen.S) {
		re, im := k.F("samples[?]", at), k.F("samples[?]", at.Add(channels))
		store(k, number{re.Clamp(-limit, limit), im.Clamp(-limit, limit)}, "x[?]", k.Scalar("order[?]", i))
		at.Set(at.Add(channels).Add(channels))
	})
}

func radix2(k *gen.Kernel) {
	k.For(k.Len("starts"), func(i gen.S) {
		at := k.Scalar("starts[?]", i)
		a, b := load(k, "x[?]", at), load(k, "x[?]", at.Add(1))
		store(k, a.add(b), "x[?]", at)
		store(k, a.sub(b), "x[?]", at.Add(1))
	})
}

// radix4 joins four transforms of len(turns) at each start. Their order is that of
// reversed bits, so the second and the third have changed places.
func radix4(k *gen.Kernel) {
	quarter := k.Len("turns")
	k.For(k.Len("starts"), func(i gen.S) {
		start := k.Scalar("starts[?]", i)
		k.For(k.Len("turns"), func(j gen.S) {
			at0 := start.Add(j)
			at1 := at0.Add(quarter)
			at2 := at1.Add(quarter)
			at3 := at2.Add(quarter)
			a := load(k, "x[?]", at0)
			c := load(k, "x[?]", at1).mul(load(k, "turns[?][1]", j))
			b := load(k, "x[?]", at2).mul(load(k, "turns[?][0]", j))
			d := load(k, "x[?]", at3).mul(load(k, "turns[?][2]", j))
			even, odd, p, q := a.add(c), b.add(d), a.sub(c), b.sub(d)
			store(k, even.add(odd), "x[?]", at0)
			store(k, number{p.re.Add(q.im), p.im.Sub(q.re)}, "x[?]", at1)
			store(k, even.sub(odd), "x[?]", at2)
			store(k, number{p.re.Sub(q.im), p.im.Add(q.re)}, "x[?]", at3)
		})
	})
}

// filter takes each bin from x to y, and advances it by the block's fraction of a frame.
// It leaves conjugates, which a forward transform then inverts.
func filter(k *gen.Kernel) {
	k.For(k.Len("bins"), func(i gen.S) {
		own := load(k, "x[?]", i).mul(load(k, "bins[?].own", i))
		mirror := load(k, "x[?]", k.Scalar("bins[?].mirrorAt", i)).conjugate().mul(load(k, "bins[?].mirror", i))
		y := own.add(mirror).mul(phase(k, k.F("where.fraction").Mul(k.F("bins[?].angle", i))))
		store(k, y.mul(load(k, "bins[?].toOwn", i)).conjugate(), "y[?]", k.Scalar("bins[?].toOwnAt", i))
		store(k, y.mul(load(k, "bins[?].toMirror", i)), "y[?]", k.Scalar("bins[?].toMirrorAt", i))
	})
}

// phase is Taylor's series for the cosine and sine of up to a quarter turn.
func phase(k *gen.Kernel, angle gen.F) number {
	square := angle.Mul(angle)
	cos, sin := k.ConstF(1), k.ConstF(1)
	for n := 12.0; n > 0; n -= 2 {
		cos = cos.Mul(square.Mul(-1 / (n * (n - 1)))).Add(1)
		sin = sin.Mul(square.Mul(-1 / (n * (n + 1)))).Add(1)
	}
	return number{cos, sin.Mul(angle)}
}

func interpolate(k *gen.Kernel) {
	const taps = 8
	k.For(k.Len("points"), func(i gen.S) {
		first := k.Scalar("points[?].first", i)
		term := func(t int) gen.F { return k.F("grid[?]", first.Add(t)).Mul(k.F("points[?].weights[?]", i, t)) }
		sum := term(0)
		for t := 1; t < taps; t++ {
			sum = sum.Add(term(t))
		}
		k.Store(sum, "out[?]", i)
	})
}

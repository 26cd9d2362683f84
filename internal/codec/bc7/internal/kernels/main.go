// Kernels generates the kernels of package bc7, whose state.go describes their data.
package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// These must agree with package bc7, which cannot be imported before its kernels exist.
const (
	texels      = 16
	choiceMask  = 1<<9 - 1
	endsInAlpha = 1 << 12
)

func main() {
	p := gen.Load()
	p.Kernel("unpack", "words *[texelsPer]lanes.I, px *texels", unpack)
	p.Kernel("rotate", "px *texels, choice *lanes.I, out *texels", rotate)
	p.Kernel("keepBetter", "trial *candidate, lines int, best *candidate", keepBetter)

	const fitParams = "px *texels, e effort, s *fitScratch, l *line"
	p.Kernel("fitFourth", fitParams, func(k *gen.Kernel) { fit(k, 3) })
	p.Kernel("fitThree", fitParams, func(k *gen.Kernel) { fit(k, 0, 1, 2) })
	p.Kernel("fitFour", fitParams, func(k *gen.Kernel) { fit(k, 0, 1, 2, 3) })

	const rankParams = "sums *rowSums, f *family, n int, r *ranking"
	p.Kernel("sumRowsThree", "px *texels, sums *rowSums", func(k *gen.Kernel) { sumRows(k, 3) })
	p.Kernel("sumRowsFour", "px *texels, sums *rowSums", func(k *gen.Kernel) { sumRows(k, 4) })
	p.Kernel("rankHalves", rankParams, func(k *gen.Kernel) { rankPartitions(k, 3, 2) })
	p.Kernel("rankThirds", rankParams, func(k *gen.Kernel) { rankPartitions(k, 3, 3) })
	p.Kernel("rankHalvesWithAlpha", rankParams, func(k *gen.Kernel) { rankPartitions(k, 4, 2) })
	p.Kernel("rankRotations", "px *texels, forms *[3]separation, r *ranking", rankRotations)
	p.Kernel("pickNext", "n int, r *ranking", pickNext)
	p.Write("kernels")
}

func unpack(k *gen.Kernel) {
	k.For(texels/2, func(t gen.S) {
		later := t.Add(texels / 2)
		a, b := k.I("words[?]", t), k.I("words[?]", later)
		for c := range 4 {
			storePair(k, a.Shr(8*c).And(255).Or(b.Shr(8*c).And(255).Shl(16)), "px", t, later, c)
		}
	})
}

func storePair(k *gen.Kernel, pair gen.I, to string, t, later gen.S, channel int) {
	k.Store(pair, to+".pairs[?][?]", t, channel)
	k.Store(pair.And(255).Float(), to+".each[?][?]", t, channel)
	k.Store(pair.Shr(16).Float(), to+".each[?][?]", later, channel)
}

// rotate puts fourth the channel that a choice gives a line of its own. Where that
// is not alpha, alpha goes third, since a fit can pin only its last channel.
func rotate(k *gen.Kernel) {
	rotation := k.I("choice").And(3)
	none, red, green := rotation.Eq(0), rotation.Eq(1), rotation.Eq(2)
	k.For(texels/2, func(t gen.S) {
		later := t.Add(texels / 2)
		r, g, b, a := k.I("px.pairs[?][0]", t), k.I("px.pairs[?][1]", t), k.I("px.pairs[?][2]", t), k.I("px.pairs[?][3]", t)
		for c, pair := range []gen.I{red.I(b, r), green.I(b, g), none.I(b, a), none.I(a, red.I(r, green.I(g, b)))} {
			storePair(k, pair, "out", t, later, c)
		}
	})
}

func keepBetter(k *gen.Kernel) {
	lines, err := k.Scalar("lines"), k.VarF(0)
	k.For(lines, func(i gen.S) { err.Set(err.Add(k.F("trial.lines[?].err", i))) })
	k.If(k.I("trial.lines[0].format").Gt(0).And(err.Lt(k.F("best.err"))), func() {
		k.Store(err, "best.err")
		k.Store(k.I("trial.choice"), "best.choice")
		k.For(lines, func(i gen.S) {
			for _, field := range []string{"ends[0]", "ends[1]", "indices[0]", "indices[1]"} {
				k.Store(k.I("trial.lines[?]."+field, i), "best.lines[?]."+field, i)
			}
		})
	})
}

// Kernels generates the kernels of package bc7, whose state.go describes their data.
package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

const (
	texels     = 16
	choiceMask = 1<<9 - 1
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
	k.For(texels, func(t gen.S) {
		word := k.I("words[?]", t)
		for c := range 4 {
			k.Store(word.Shr(8*c).And(255).Float(), "px[?][?]", t, c)
		}
	})
}

// rotate puts fourth the channel that a choice gives a line of its own. Where that
// is not alpha, alpha goes third, since a fit can pin only its last channel.
func rotate(k *gen.Kernel) {
	rotation := k.I("choice").And(3)
	none, red, green := rotation.Eq(0), rotation.Eq(1), rotation.Eq(2)
	k.For(texels, func(t gen.S) {
		p := load(k, t, 0, 1, 2, 3)
		r, g, b, a := p[0], p[1], p[2], p[3]
		for c, v := range []gen.F{red.F(b, r), green.F(b, g), none.F(b, a), none.F(a, red.F(r, green.F(g, b)))} {
			k.Store(v, "out[?][?]", t, c)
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

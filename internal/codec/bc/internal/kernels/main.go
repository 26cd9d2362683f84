// Kernels generates the kernels of package bc.
package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

const (
	texels = 16
	huge   = 1e30
)

func main() {
	p := gen.Load()
	p.Kernel("fitColour", "b *batch, starts []colourStart", func(k *gen.Kernel) { fitColour(k, false) })
	p.Kernel("fitCutOut", "b *batch, starts []colourStart", func(k *gen.Kernel) { fitColour(k, true) })
	p.Kernel("fitChannel", "b *batch, shift int, eight, six []channelStart", fitChannel)
	p.Write("kernels")
}

// sums returns n variables that start at zero.
func sums(k *gen.Kernel, n int) []gen.F {
	v := make([]gen.F, n)
	for i := range v {
		v[i] = k.VarF(0)
	}
	return v
}

func add(sum, x gen.F) { sum.Set(sum.Add(x)) }

// Kernels generates the kernels of package astc. In each, n is the number of
// texels, p a partition and w a plane.
package main

import "github.com/abuild/abuild/internal/codec/lanes/gen"

// These repeat constants of package astc, whose arrays they index.
const (
	shortlist    = 4
	coarseQuants = 4
	innerRow     = 1
	coarseRows   = 2
	spreadCost   = 0.01
	rankIndex    = 1<<12 - 1
	subsetTexels = 6
)

const (
	directFamily = iota
	scaleFamily
	lumaFamily
	families
)

const huge = 1e30

func main() {
	p := gen.Load()
	const sparse = "sums []sum, terms [][2]term, count int"

	p.Kernel("loadTexels", "grp *group, blocks []block, n int", loadTexels)
	p.Kernel("findMembers", "grp *group, p *part, n int", findMembers)
	p.Kernel("findScatter", "grp *group, p *part, n int", findScatter)
	p.Kernel("findAxis", "grp *group, p *part", findAxis)
	p.Kernel("findExtent", "grp *group, p *part, follows *rgbaLanes, n int", findExtent)
	p.Kernel("rateChannels", "grp *group, p *part", rateChannels)

	p.Kernel("measureNoise", "grp *group, w *plane, n int", measureNoise)
	p.Kernel("measureLoss", "loss *[maxSide + 1]lanes.F, in *texelLanes, "+sparse, measureLoss)
	p.Kernel("rateKinds", "grp *group, p *part", rateKinds)
	p.Kernel("rankModes", "grp *group, grids []gridSize, gridCount int, modes []mode, runs []run, count int", rankModes)

	p.Kernel("guessLeans", "grp *group, p *part, n int", guessLeans)
	p.Kernel("followLeans", "grp *group, leans *leanLanes, n int", followLeans)
	p.Kernel("findLeans", "grp *group, leans *leanLanes, n int", findLeans)
	p.Kernel("sumSubsets", "grp *group, n, tables int", sumSubsets)
	p.Kernel("rankSplits", "grp *group, splits []split, count, triples int", rankSplits)

	p.Kernel("project", "grp *group, p *part, w *plane, follows *rgbaLanes, n int", project)
	p.Kernel("multiply", "out, in *texelLanes, "+sparse, multiply)
	p.Kernel("stretchWeights", "grp *group, w *plane, n, points int, insets [][2]float32, count int", stretchWeights)
	p.Kernel("roundWeights", "grp *group, w *plane, count int", roundWeights)
	p.Kernel("findMisses", "grp *group, w *plane, "+sparse, findMisses)
	p.Kernel("settlePoints", "grp *group, w *plane, "+sparse, settlePoints)
	p.Kernel("infillWeights", "w *plane, "+sparse, infillWeights)
	p.Kernel("refit", "grp *group, p *part, w *plane, follows *rgbaLanes, n int", refit)
	p.Kernel("measureError", "grp *group, p *part, n int", measureError)

	p.Kernel("pinAlpha", "grp *group, p *part, n int", pinAlpha)
	p.Kernel("quantiseEndpoints", "grp *group, p *part", quantiseEndpoints)
	p.Kernel("preferOffsets", "grp *group, partitions int", preferOffsets)
	p.Write("kernels")
}

// A vector has a float for each channel.
type vector []gen.F

func each(f func(c int) gen.F) vector { return vector{f(0), f(1), f(2), f(3)} }

func load(k *gen.Kernel, path string, index ...any) vector {
	return each(func(c int) gen.F { return k.F(path+"[?]", append(index, c)...) })
}

func (v vector) store(k *gen.Kernel, path string, index ...any) {
	for c, x := range v {
		k.Store(x, path+"[?]", append(index, c)...)
	}
}

func (v vector) with(f func(c int, x gen.F) gen.F) vector {
	out := make(vector, len(v))
	for c, x := range v {
		out[c] = f(c, x)
	}
	return out
}

func (v vector) times(f any) vector { return v.with(func(_ int, x gen.F) gen.F { return x.Mul(f) }) }
func (v vector) mul(o vector) vector {
	return v.with(func(c int, x gen.F) gen.F { return x.Mul(o[c]) })
}

func (v vector) sub(o vector) vector {
	return v.with(func(c int, x gen.F) gen.F { return x.Sub(o[c]) })
}

func (v vector) sum() gen.F {
	if len(v) == 1 {
		return v[0]
	}
	return v[:len(v)/2].sum().Add(v[len(v)/2:].sum())
}

func (v vector) dot(o vector) gen.F { return v.mul(o).sum() }

func (v vector) unit(k *gen.Kernel) vector { return v.times(inverse(k, v.dot(v).Add(1e-20).Sqrt())) }

func longest(v vector) gen.F {
	return v[0].Abs().Max(v[1].Abs()).Max(v[2].Abs().Max(v[3].Abs()))
}

func inverse(k *gen.Kernel, x gen.F) gen.F { return k.ConstF(1).Div(x) }
func square(x gen.F) gen.F                 { return x.Mul(x) }
func add(total, x gen.F)                   { total.Set(total.Add(x)) }

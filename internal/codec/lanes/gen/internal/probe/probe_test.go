package probe

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/lanes"
)

func awkwardInputs(r *rand.Rand) *inputs {
	floats := []float64{0, math.Copysign(0, -1), 0.5, 1.5, 2.5, -0.5, 1 << 31, -1 << 31, 1e-40, 3e38, math.Inf(1), math.NaN()}
	ints := []int32{0, 1, -1, 7, 31, 32, math.MinInt32, math.MaxInt32, -0x7fff8000}
	in := &inputs{scale: r.Float32(), order: [4]uint8{2, 0, 3, 1}}
	for i := range in.f {
		for lane := range lanes.N {
			in.f[i][lane], in.i[i][lane] = float32(r.NormFloat64()*100), int32(r.Uint32())
			if r.IntN(2) == 0 {
				in.f[i][lane], in.i[i][lane] = float32(floats[r.IntN(len(floats))]), ints[r.IntN(len(ints))]
			}
		}
	}
	return in
}

func TestAssemblyAndTwinsAgree(t *testing.T) {
	if !codec.Vector {
		t.Skip("the assembly is not in use")
	}
	r := rand.New(rand.NewPCG(1, 2))
	text := []byte("unaligned")
	for round := range 2000 {
		in := awkwardInputs(r)
		var got, want [2]outputs
		operations(in, text, &got[0])
		operationsGo(in, text, &want[0])
		crowded(in, round%4, &got[1])
		crowdedGo(in, round%4, &want[1])
		for k := range got {
			for i, g := range got[k].i {
				if g != want[k].i[i] {
					t.Fatalf("kernel %d, integer %d: assembly %v, twin %v, from %v", k, i, g, want[k].i[i], in)
				}
			}
			for i := range got[k].f {
				for lane, g := range got[k].f[i] {
					w := want[k].f[i][lane]
					if math.Float32bits(g) != math.Float32bits(w) && !(math.IsNaN(float64(g)) && math.IsNaN(float64(w))) {
						t.Fatalf("kernel %d, float %d, lane %d: assembly %v, twin %v, from %v", k, i, lane, g, w, in)
					}
				}
			}
		}
	}
}

// The product is 1 + 2^-11 + 2^-24 before rounding, and a fused add would keep its last bit.
func TestProductsAreRoundedBeforeTheyAreAdded(t *testing.T) {
	var in inputs
	in.f[0][0], in.f[1][0] = 1+0x1p-12, -(1 + 0x1p-12)
	var out outputs
	operationsGo(&in, make([]byte, 8), &out)
	if got, want := out.f[2][0], float32(-0x1p-12); got != want {
		t.Errorf("x*y + x = %x, want %x", got, want)
	}
}

package mip

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/internal/source/image"
)

func paint(width, height int, at func(x, y int) [4]byte) codec.Image {
	img := codec.NewImage(width, height)
	for i := range width * height {
		*(*[4]byte)(img.Pix[4*i:]) = at(i%width, i/width)
	}
	return img
}

func noise(random *rand.Rand, width, height int) codec.Image {
	return paint(width, height, func(int, int) [4]byte {
		v := random.Uint64()
		return [4]byte{byte(v), byte(v >> 8), byte(v >> 16), byte(v>>24) * byte(v>>32&1)}
	})
}

func grey(v float64) [4]byte { return [4]byte{byte(v + 0.5), byte(v + 0.5), byte(v + 0.5), 255} }

// levelsOf resizes src and returns the full chain.
func levelsOf(t testing.TB, f Filter, src codec.Image, width, height int) []image.Rows {
	var g parallel.Graph
	levels := f.Chain(&g, f.Fit(&g, image.Rows{Image: src}, width, height, width, height), Count(width, height))
	if err := g.Run(max(f.Threads, 1)); err != nil {
		t.Fatal(err)
	}
	return levels
}

// plainFilter is a pass over linear data with no tiles, bands or ring.
func plainFilter(src []float64, wrap Wrap, weigh func(from, to int) []taps, fromWidth, fromHeight, width, height int) []float64 {
	apply := func(t taps, at func(i int) float64) float64 {
		sum, low, high := 0.0, math.Inf(1), 0.0
		for k, w := range t.weights {
			v := at(t.first + k)
			if sum += v * float64(w); w > 0 {
				low, high = min(low, v), max(high, v)
			}
		}
		return min(max(sum, low), high)
	}
	along := func(from, to int) []taps {
		if to == 1 {
			return areaTaps(from, to)
		}
		return weigh(from, to)
	}
	var dst []float64
	across := along(fromWidth, width)
	for _, down := range along(fromHeight, height) {
		row := make([]float64, fromWidth)
		for x := range row {
			row[x] = apply(down, func(y int) float64 { return src[wrap.index(y, fromHeight)*fromWidth+x] })
		}
		for _, t := range across {
			dst = append(dst, apply(t, func(x int) float64 { return row[wrap.index(x, fromWidth)] }))
		}
	}
	return dst
}

func TestPassesMatchThePlainFilter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 150 {
		sides := [][2]int{{40, 40}, {3000, 12}, {12, 3000}}[i%3]
		if i < 2 {
			sides = [2]int{3000, 400}
		}
		src := noise(random, 1+random.IntN(sides[0]), 1+random.IntN(sides[1]))
		if i%4 == 1 { // some tiles are flat, and some nearly
			src = paint(src.Width, src.Height, func(int, int) [4]byte { return grey(float64(40 + 200*(random.IntN(9000)/8999))) })
		}
		side := func(from int) int { return (from+mostRatio-1)/mostRatio + random.IntN(from+3) }
		f := Filter{Wrap: Wrap(random.IntN(3)), Threads: 3}
		var means []float64
		for k := 1; k < len(src.Pix); k += 4 {
			means = append(means, float64(src.Pix[k]))
		}
		last := src
		for n, level := range levelsOf(t, f, src, side(src.Width), side(src.Height)) {
			filter := func(weigh func(from, to int) []taps) []float64 {
				return plainFilter(means, f.Wrap, weigh, last.Width, last.Height, level.Width, level.Height)
			}
			var want []float64
			if n == 0 {
				want, means = filter(cubicTaps), nil
				for k := range want {
					means = append(means, float64(level.Pix[4*k+1]))
				}
			} else {
				want, means = filter(mipTaps), filter(areaTaps)
			}
			for k, v := range want {
				if got := level.Pix[4*k+1]; math.Abs(float64(got)-v) > 0.53 {
					t.Fatalf("%d×%d to %d×%d with %+v: texel %d is %d, want %.2f", last.Width, last.Height, level.Width, level.Height, f, k, got, v)
				}
			}
			last = level.Image
		}
	}
}

func TestKernelsAndTwinsAgree(t *testing.T) {
	defer func(was bool) { codec.Vector = was }(codec.Vector)
	random, vector := rand.New(rand.NewPCG(3, 4)), codec.Vector
	for i := range 64 {
		f := Filter{SRGB: i&1 != 0, Opacity: i&2 != 0, Box: i&4 != 0, Normal: i&9 == 8}
		src, width, height := noise(random, 1+random.IntN(700), 1+random.IntN(30)), 1+random.IntN(300), 1+random.IntN(30)
		codec.Vector = vector
		want := levelsOf(t, f, src, width, height)
		codec.Vector = false
		for n, level := range levelsOf(t, f, src, width, height) {
			if !bytes.Equal(level.Pix, want[n].Pix) {
				t.Fatalf("%+v: level %d differs", f, n)
			}
		}
	}
}

func TestEdgesHaveNoHalo(t *testing.T) {
	step := paint(240, 8, func(x, _ int) [4]byte { return grey(float64(60 + 140*(x/125))) })
	for _, width := range []int{244, 240, 171, 120, 60, 23} {
		for _, level := range levelsOf(t, Filter{SRGB: true, Wrap: Clamp}, step, width, 4) {
			for x := range level.Width {
				if v := level.Pix[4*x]; v < level.Pix[4*max(x-1, 0)] || v < 60 || v > 200 {
					t.Fatalf("at %d wide the edge is %v", level.Width, level.Pix[:level.Stride])
				}
			}
		}
	}
}

// The mean of two texels keeps 92% of the coarse wave, and 38% of the fine one.
func TestHalvingKeepsDetailAndNotMoire(t *testing.T) {
	for _, c := range []struct{ cycles, least, most float64 }{{1.0 / 8, 0.88, 1}, {3.0 / 8, 0, 0.13}} {
		wave := paint(64, 2, func(x, _ int) [4]byte { return grey(128 + 100*math.Sin(2*math.Pi*c.cycles*float64(x))) })
		for name, half := range map[string]image.Rows{"mip": levelsOf(t, Filter{}, wave, 64, 2)[1], "resize": levelsOf(t, Filter{}, wave, 32, 1)[0]} {
			if kept := math.Hypot(float64(half.Pix[0])-128, float64(half.Pix[4])-128) / 100; kept < c.least || kept > c.most {
				t.Errorf("a %s keeps %.2f of %v cycles a texel", name, kept, c.cycles)
			}
		}
	}
}

func TestBoxUndoesAnEnlargement(t *testing.T) {
	art := noise(rand.New(rand.NewPCG(5, 6)), 11, 7)
	for _, factor := range []int{2, 3, 5, 7, 19} {
		large := paint(11*factor, 7*factor, func(x, y int) [4]byte { return [4]byte(art.Pix[y/factor*art.Stride+x/factor*4:]) })
		if !bytes.Equal(levelsOf(t, Filter{SRGB: true, Box: true}, large, 11, 7)[0].Pix, art.Pix) {
			t.Errorf("the art is changed at %d times its size", factor)
		}
	}
}

func TestBleedingTakesNeighborsAndThenTheNextLevel(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	f := Filter{Threads: 3}
	for _, width := range []int{1, 8, 9, 17, 64, 301} {
		img := paint(width, 150, func(int, int) [4]byte { return [4]byte{7, 7, 7, byte(random.IntN(50) / 49 * 255)} })
		coarse := noise(random, Size(width, 1), 75)
		f.Bleed([]codec.Image{img, coarse})
		for i := range width * 150 {
			x, y := i%width, i/width
			want := [3]byte(coarse.Pix[y/2*coarse.Stride+4*min(x/2, coarse.Width-1):])
			for k := range 9 {
				if img.Pix[Repeat.index(y+k/3-1, 150)*img.Stride+4*Repeat.index(x+k%3-1, width)+3] != 0 {
					want = [3]byte{7, 7, 7}
				}
			}
			if got := [3]byte(img.Pix[4*i:]); got != want {
				t.Fatalf("at %d wide, texel (%d, %d) is %v, want %v", width, x, y, got, want)
			}
		}
	}
}

func BenchmarkChain(b *testing.B) {
	const side = 2048
	src := noise(rand.New(rand.NewPCG(7, 8)), side, side)
	for name, f := range map[string]Filter{"color": {SRGB: true}, "alpha": {SRGB: true, Opacity: true, Box: true}, "normal": {Normal: true}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				levelsOf(b, f, src, side, side)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*side*side), "ns/texel")
		})
	}
}

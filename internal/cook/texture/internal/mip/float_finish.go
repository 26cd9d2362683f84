package mip

import (
	"math"
	"sync"

	"github.com/abuild/abuild/internal/codec"
)

// HalfAlphas counts an image's texels of each alpha from 0 to 1. Any other alpha
// counts as the nearer of those.
type HalfAlphas [codec.HalfOne + 1]int64

func clampAlpha(h uint16) int16 { return min(max(int16(h), 0), codec.HalfOne) }

// Alphas returns the image's counts.
func (h Halves) Alphas(threads int) *HalfAlphas {
	var mu sync.Mutex
	counts := new(HalfAlphas)
	counts[codec.HalfOne] = int64(h.Width) * int64(h.Height)
	h.each(threads, func(_ int, row []uint16) {
		i := 3
		for i < len(row) && row[i] == codec.HalfOne {
			i += 4
		}
		mu.Lock()
		defer mu.Unlock()
		for ; i < len(row); i += 4 {
			counts[codec.HalfOne]--
			counts[clampAlpha(row[i])]++
		}
	})
	return counts
}

// AtLeast returns how many texels have this alpha or more.
func (counts *HalfAlphas) AtLeast(alpha uint16) int64 {
	total := int64(0)
	for _, n := range counts[alpha:] {
		total += n
	}
	return total
}

// WithCoverage stretches alpha so that the share of the texels at or above cutoff
// is as near to the source's as a threshold can make it. Clear stays clear and
// solid stays solid.
func (h Halves) WithCoverage(source *HalfAlphas, cutoff uint16, threads int) Halves {
	counts := h.Alphas(threads)
	want := source.AtLeast(cutoff) * counts.AtLeast(0) / source.AtLeast(0)
	miss := func(passing int64) int64 { return max(passing-want, want-passing) }
	best, least, passing := cutoff, miss(counts.AtLeast(cutoff)), int64(0)
	for threshold := uint16(codec.HalfOne); threshold > 0; threshold-- {
		if passing += counts[threshold]; miss(passing) < least {
			best, least = threshold, miss(passing)
		}
	}
	if best == cutoff {
		return h
	}
	from, to := codec.Float(best), codec.Float(cutoff)
	return h.Map(func(row []uint16) {
		for i := 3; i < len(row); i += 4 {
			switch a := codec.Float(row[i]); {
			case a < from:
				row[i] = min(codec.Half(a*to/from), cutoff-1)
			case a < 1:
				row[i] = codec.Half(to + (a-from)*(1-to)/(1-from))
			}
		}
	})
}

// Premultiplied multiplies color by alpha.
func (h Halves) Premultiplied() Halves {
	return h.Map(func(row []uint16) {
		for i := 0; i < len(row); i += 4 {
			for c := range 3 {
				row[i+c] = codec.Half(codec.Float(row[i+c]) * codec.Float(row[i+3]))
			}
		}
	})
}

// Renormalized makes unit vectors of means of normals, which are stored from 0 to
// 1. Where they cancel, the result points straight out.
func (h Halves) Renormalized() Halves {
	const noise = 4.0 / 255
	return h.Map(func(row []uint16) {
		for i := 0; i < len(row); i += 4 {
			x, y, z := codec.Float(row[i])-0.5, codec.Float(row[i+1])-0.5, codec.Float(row[i+2])-0.5
			length := 2 * float32(math.Sqrt(float64(float32(x*x)+float32(y*y)+float32(z*z))))
			if length < noise {
				x, y, z, length = 0, 0, 0.5, 1
			}
			row[i], row[i+1], row[i+2] = codec.Half(x/length+0.5), codec.Half(y/length+0.5), codec.Half(z/length+0.5)
		}
	})
}

// BleedHalves replaces the color of every texel of alpha 0 in one level, so that
// the GPU's filtering draws no fringe from it. A texel takes the mean of its visible
// neighbors, or failing that the color of the first of the coarser levels that is
// visible at that place.
func (f Filter) BleedHalves(h Halves, coarser []Halves) Halves {
	return Halves{h.Width, h.Height, func() halfReader {
		var readCoarse []halfReader
		for _, level := range coarser {
			readCoarse = append(readCoarse, level.open())
		}
		read, out, coarse := h.open(), make([]uint16, 4*h.Width), make([][]uint16, len(coarser))
		near, next := [3][]uint16{}, -1
		return func(y int) []uint16 {
			first := y - 1
			if y == next {
				first = y + 1
			}
			for at := first; at <= y+1; at++ {
				near = [3][]uint16{near[1], near[2], append(near[0][:0], read(f.Wrap.index(at, h.Height))...)}
			}
			next = y + 1
			for i, level := range coarser {
				coarse[i] = readCoarse[i]((2*y + 1) * level.Height / (2 * h.Height))
			}
			copy(out, near[1])
			for x := range h.Width {
				if int16(out[4*x+3]) <= 0 {
					f.bleedHalf(out[4*x:][:3], x, near, coarse)
				}
			}
			return out
		}
	}}
}

func (f Filter) bleedHalf(color []uint16, x int, near [3][]uint16, coarse [][]uint16) {
	var sum [4]float32
	width := len(near[0]) / 4
	for _, column := range [...]int{f.Wrap.index(x-1, width), x, f.Wrap.index(x+1, width)} {
		for _, row := range near {
			if s := row[4*column:][:4]; int16(s[3]) > 0 {
				a := codec.Float(s[3])
				for c := range color {
					sum[c] += float32(codec.Float(s[c]) * a)
				}
				sum[3] += a
			}
		}
	}
	if sum[3] > 0 {
		for c := range color {
			color[c] = codec.Half(sum[c] / sum[3])
		}
		return
	}
	for _, row := range coarse {
		if s := row[(2*x+1)*(len(row)/4)/(2*width)*4:]; int16(s[3]) > 0 {
			copy(color, s)
			return
		}
	}
}

package mip

import (
	"sync"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/parallel"
)

// Alphas counts an image's texels of each alpha.
type Alphas [256]int64

// CountAlphas returns img's counts.
func CountAlphas(img codec.Image, threads int) *Alphas {
	var mu sync.Mutex
	total := new(Alphas)
	parallel.Rows(threads, img.Height, img.Width, func(from, to int) {
		var band Alphas
		// Opaque texels are counted in a register: most are, and adding to one
		// counter in memory over and over is slow.
		opaque := int64(0)
		pix := img.Pix[from*img.Stride : to*img.Stride]
		for i := 3; i < len(pix); i += 4 {
			if pix[i] == 255 {
				opaque++
			} else {
				band[pix[i]]++
			}
		}
		band[255] = opaque
		mu.Lock()
		defer mu.Unlock()
		for a, n := range band {
			total[a] += n
		}
	})
	return total
}

// AtLeast returns how many texels have this alpha or more.
func (counts *Alphas) AtLeast(alpha int) int64 {
	total := int64(0)
	for _, n := range counts[alpha:] {
		total += n
	}
	return total
}

// KeepCoverage changes img's alpha so that the share of its texels at or above
// cutoff, from 1 to 255, is the source's to within a point or a texel.
func KeepCoverage(img codec.Image, source *Alphas, cutoff, threads int) {
	counts := CountAlphas(img, threads)
	texels, sourceTexels := counts.AtLeast(0), source.AtLeast(0)
	want := (source.AtLeast(cutoff)*texels + sourceTexels/2) / sourceTexels
	miss := func(threshold int) int64 {
		d := counts.AtLeast(threshold) - want
		return max(d, -d)
	}
	best := cutoff
	for threshold := 1; threshold <= 256; threshold++ {
		if miss(threshold) < miss(best) {
			best = threshold
		}
	}

	// Alpha is stretched on either side of the threshold, so that clear stays
	// clear and solid stays solid.
	var table [256]byte
	for a := 1; a < 256; a++ {
		switch {
		case a < best:
			table[a] = byte(a * cutoff / best)
		case a == 255:
			table[a] = 255
		default:
			table[a] = byte(cutoff + (a-best)*(255-cutoff)/(255-best))
		}
	}

	// Fine, even detail averages to one alpha, and then no threshold is near
	// enough. The right number of those texels pass, evenly spread.
	tied := best
	if counts.AtLeast(best) < want {
		for tied--; tied > 0 && counts[tied] == 0; {
			tied--
		}
	} else {
		for tied < 255 && counts[tied] == 0 {
			tied++
		}
	}
	if miss(best)*100 <= texels || tied == 0 {
		parallel.Rows(threads, img.Height, img.Width, func(from, to int) {
			for i := from*img.Stride + 3; i < to*img.Stride; i += 4 {
				img.Pix[i] = table[img.Pix[i]]
			}
		})
		return
	}
	passing, owed := want-counts.AtLeast(tied+1), counts[tied]/2
	for y := range img.Height {
		for x := range img.Width {
			// Starting each row one texel later gives a checker and not stripes.
			alpha := &img.Pix[y*img.Stride+4*((x+y)%img.Width)+3]
			if int(*alpha) != tied {
				*alpha = table[*alpha]
			} else if owed += passing; owed >= counts[tied] {
				*alpha, owed = max(table[tied], byte(cutoff)), owed-counts[tied]
			} else {
				*alpha = min(table[tied], byte(cutoff-1))
			}
		}
	}
}

// Premultiply multiplies color by alpha in linear light, where a GPU blends.
func (f Filter) Premultiply(img codec.Image) {
	t := f.transfer()
	parallel.Rows(f.Threads, img.Height, img.Width, func(from, to int) {
		for i := from * img.Stride; i < to*img.Stride; i += 4 {
			texel := (*[4]byte)(img.Pix[i:])
			for c := range 3 {
				texel[c] = t.narrow[(uint32(t.widen[texel[c]])*uint32(texel[3])+127)/255]
			}
		}
	})
}

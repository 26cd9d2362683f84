package mip

import (
	"encoding/binary"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/parallel"
)

// Bleed replaces the color of every texel of alpha 0 in a whole chain, so that
// the GPU's filtering draws no fringe from it. A texel takes the mean of its
// visible neighbors, or failing that the color of the next level at that place.
func (f Filter) Bleed(levels []codec.Image) {
	for i := len(levels) - 2; i >= 0; i-- {
		img, coarse := levels[i], levels[i+1]
		bleed := func(y int) {
			f.bleedRow(img, y, coarse.Pix[(2*y+1)*coarse.Height/(2*img.Height)*coarse.Stride:][:coarse.Stride])
		}
		// Color is used only from visible texels and changed only in the others, so
		// the order does not matter. Each band's first row waits, which keeps a
		// thread from reading a row that another is writing.
		first := make([]bool, img.Height)
		parallel.Rows(f.Threads, img.Height, img.Width, func(from, to int) {
			first[from] = true
			for y := from + 1; y < to; y++ {
				bleed(y)
			}
		})
		for y, waits := range first {
			if waits {
				bleed(y)
			}
		}
	}
}

// bleedRow takes eight texels at once where all are solid, or none has a visible neighbor.
func (f Filter) bleedRow(img codec.Image, y int, coarse []byte) {
	const run, alphas = 8, 0xff000000ff000000
	le, t := binary.LittleEndian, f.transfer()
	line := func(y int) []byte { return img.Pix[f.Wrap.index(y, img.Height)*img.Stride:][:img.Stride] }
	near := [3][]byte{line(y - 1), line(y), line(y + 1)}
	for x := 0; x < img.Width; x += run {
		if x > 0 && x+run < img.Width {
			own := (*[4 * run]byte)(near[1][4*x:])
			if le.Uint64(own[:])&le.Uint64(own[8:])&le.Uint64(own[16:])&le.Uint64(own[24:])&alphas == alphas {
				continue
			}
			var seen uint64
			for _, row := range near {
				r := (*[4*run + 8]byte)(row[4*x-4:])
				seen |= le.Uint64(r[:]) | le.Uint64(r[8:]) | le.Uint64(r[16:]) | le.Uint64(r[24:]) | le.Uint64(r[32:])
			}
			if seen&alphas == 0 {
				colors := (*[2 * run]byte)(coarse[2*x:])
				for i := range run / 2 {
					le.PutUint64(own[8*i:], uint64(le.Uint32(colors[4*i:])&0xffffff)*(1<<32+1))
				}
				continue
			}
		}
		for i := x; i < min(x+run, img.Width); i++ {
			if near[1][4*i+3] == 0 {
				t.bleedTexel(&near, [3]int{4 * f.Wrap.index(i-1, img.Width), 4 * i, 4 * f.Wrap.index(i+1, img.Width)}, coarse[min(i/2*4, len(coarse)-4):])
			}
		}
	}
}

// bleedTexel colors the middle one of nine texels.
func (t *transfer) bleedTexel(near *[3][]byte, columns [3]int, coarse []byte) {
	var r, g, b, total uint32
	for _, row := range near {
		for _, i := range columns {
			if a := uint32(row[i+3]); a != 0 {
				r += a * uint32(t.widen[row[i]])
				g += a * uint32(t.widen[row[i+1]])
				b += a * uint32(t.widen[row[i+2]])
				total += a
			}
		}
	}
	color := (*[3]byte)(near[1][columns[1]:])
	if total == 0 {
		*color = [3]byte(coarse)
	} else {
		*color = [3]byte{t.narrow[r/total], t.narrow[g/total], t.narrow[b/total]}
	}
}

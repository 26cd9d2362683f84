// Package astc encodes and decodes two-dimensional LDR ASTC.
package astc

import (
	"encoding/binary"
	"fmt"

	"github.com/abuild/abuild/internal/codec"
)

// Options selects the variant of the format and how hard to try.
type Options struct {
	BlockWidth, BlockHeight int
	SRGB                    bool // the blocks will be read as an sRGB format, which rounds differently
	Quality                 codec.Quality
}

// footprint panics on a size that no caller should ask for.
func (o Options) footprint() size {
	s := size{o.BlockWidth, o.BlockHeight}
	switch s {
	case size{4, 4}, size{5, 4}, size{5, 5}, size{6, 5}, size{6, 6}, size{8, 5}, size{8, 6}, size{8, 8}:
		return s
	}
	panic(fmt.Sprintf("astc: no %dx%d footprint; use one from 4x4 to 8x8", s.w, s.h))
}

// Encode writes 16 bytes to dst for each block of src.
func Encode(dst []byte, src codec.Image, opts Options) {
	f := opts.footprint()
	for y := 0; y < src.Height; y += f.h {
		for x := 0; x < src.Width; x += f.w {
			var w word
			lo, hi := colour{255, 255, 255, 255}, colour{}
			var px [16]colour
			for i := range px {
				at := min(y+i/4*(f.h-1)/3, src.Height-1)*src.Stride + 4*min(x+i%4*(f.w-1)/3, src.Width-1)
				for c := range 4 {
					px[i][c] = int(src.Pix[at+c])
					lo[c], hi[c] = min(lo[c], px[i][c]), max(hi[c], px[i][c])
				}
			}
			var weights [20]uint8
			for i, p := range px {
				dot, length := 0, 1
				for c := range 4 {
					dot += (p[c] - lo[c]) * (hi[c] - lo[c])
					length += (hi[c] - lo[c]) * (hi[c] - lo[c])
				}
				weights[i] = uint8((3*dot + length/2) / length)
			}
			quant(2).write(&w, 0, weights[:16])
			w = w.reversed()
			w.put(0, 0x42|int(rgba)<<13)
			for c := range 4 {
				w.put(17+16*c, lo[c]|hi[c]<<8)
			}
			binary.LittleEndian.PutUint64(dst, w.lo)
			binary.LittleEndian.PutUint64(dst[8:], w.hi)
			dst = dst[blockBytes:]
		}
	}
}

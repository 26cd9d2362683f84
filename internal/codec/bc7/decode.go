package bc7

import (
	"encoding/binary"
	"math/bits"

	"github.com/abuild/abuild/internal/codec"
)

// Decode returns the image that blocks hold, which must be Size(width, height)
// bytes. A block of the reserved mode is transparent black, as on a GPU.
func Decode(blocks []byte, width, height int) codec.Image {
	img := codec.NewImage(width, height)
	for y := 0; y < height; y += side {
		for x := 0; x < width; x += side {
			texels := decodeBlock(blocks)
			blocks = blocks[BlockBytes:]
			for row := range min(side, height-y) {
				for column := range min(side, width-x) {
					copy(img.Pix[(y+row)*img.Stride+4*(x+column):], texels[row*side+column][:])
				}
			}
		}
	}
	return img
}

type bitReader struct{ lo, hi uint64 }

func (r *bitReader) take(n uint) uint {
	v := r.lo & (1<<n - 1)
	r.lo, r.hi = r.lo>>n|r.hi<<(64-n), r.hi>>n
	return uint(v)
}

func decodeBlock(block []byte) (texels [texelsPer][4]byte) {
	if block[0] == 0 {
		return texels
	}
	r := bitReader{binary.LittleEndian.Uint64(block), binary.LittleEndian.Uint64(block[8:])}
	mode := bits.TrailingZeros8(block[0])
	l := &layouts[mode]
	r.take(uint(mode) + 1)
	part := &partitions[l.subsets][r.take(l.partition)]
	rotation, selector := r.take(l.rotation), r.take(l.selector)
	ends := r.endpoints(l)

	colour, colourBits := r.indices(l.index, part), l.index
	alpha, alphaBits := colour, colourBits
	if l.secondIndex > 0 {
		alpha, alphaBits = r.indices(l.secondIndex, part), l.secondIndex
	}
	if selector == 1 {
		colour, colourBits, alpha, alphaBits = alpha, alphaBits, colour, colourBits
	}
	for t := range texels {
		subset := part.masks[1]>>t&1 + part.masks[2]>>t&1*2
		a, b, texel := &ends[2*subset], &ends[2*subset+1], &texels[t]
		for c := range 3 {
			texel[c] = interpolate(a[c], b[c], colour[t], colourBits)
		}
		texel[3] = interpolate(a[3], b[3], alpha[t], alphaBits)
		if rotation > 0 {
			texel[rotation-1], texel[3] = texel[3], texel[rotation-1]
		}
	}
	return texels
}

func (r *bitReader) endpoints(l *layout) (ends [6][4]uint) {
	widths := [4]uint{l.colour, l.colour, l.colour, l.alpha}
	for c, width := range widths {
		for e := range 2 * l.subsets {
			ends[e][c] = r.take(width)
		}
	}
	var p uint
	extra := min(l.pBits, 1)
	for e := range 2 * l.subsets {
		if l.pBits == 2 || e%2 == 0 {
			p = r.take(extra)
		}
		for c, width := range widths {
			if width == 0 {
				ends[e][c] = 255
			} else {
				ends[e][c] = widen(ends[e][c]<<extra|p, width+extra)
			}
		}
	}
	return ends
}

func (r *bitReader) indices(width uint, part *partition) (indices [texelsPer]uint) {
	for t := range uint8(texelsPer) {
		if t == 0 || t == part.anchors[1] || t == part.anchors[2] {
			indices[t] = r.take(width - 1)
		} else {
			indices[t] = r.take(width)
		}
	}
	return indices
}

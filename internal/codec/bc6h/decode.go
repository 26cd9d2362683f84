package bc6h

import (
	"encoding/binary"
	"slices"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/internal/bptc"
)

// Decode returns the opaque image in blocks, which must hold Size bytes. A block
// of a reserved mode is black, as it is on a GPU. The minus infinity that a signed
// block can hold becomes the lowest finite value.
func Decode(blocks []byte, width, height int, signed bool) codec.HalfImage {
	img := codec.NewHalf(width, height)
	for y := 0; y < height; y += side {
		for x := 0; x < width; x, blocks = x+side, blocks[BlockBytes:] {
			texels := decodeBlock(blocks, signed)
			for row := range min(side, height-y) {
				copy(img.Pix[(y+row)*img.Stride+4*x:], texels[4*side*row:][:4*min(side, width-x)])
			}
		}
	}
	return img
}

func decodeBlock(block []byte, signed bool) (texels [4 * texelsPer]uint16) {
	for t := range texelsPer {
		texels[4*t+3] = codec.HalfOne
	}
	halves := [2]uint64{binary.LittleEndian.Uint64(block), binary.LittleEndian.Uint64(block[8:])}
	number := modeOf(block[0])
	if number < 0 {
		return texels
	}
	m := &modes[number]
	var ends [16]int32
	for _, p := range piecesOf()[number] {
		ends[p.value] |= int32(uint16(halves[p.at/64]>>(p.at%64))&p.mask) << p.from
	}
	for c, deltaBits := range m.deltas {
		base := ends[c]
		for e := range 2 * int(m.regions) {
			v := ends[4*e+c]
			if e > 0 && m.relative() {
				v = (base + extendSign(v, deltaBits)) & (1<<m.bits - 1)
			}
			ends[4*e+c] = widen(v, m.bits, signed)
		}
	}

	var second shape
	indices, indexBits := halves[1]>>(oneIndicesAt-64), 4
	if m.regions == 2 {
		second = shapes[halves[1]>>(partitionAt-64)%partitions]
		indices, indexBits = halves[1]>>(twoIndicesAt-64), 3
	}
	for t := range int32(texelsPer) {
		n := indexBits
		if t == 0 || t == second.anchor {
			n--
		}
		w := int32(bptc.Weights[indexBits][indices&(1<<n-1)])
		indices >>= n
		line := ends[8*(second.mask>>t&1):]
		for c := range int32(3) {
			texels[4*t+c] = toHalf((line[c]*(64-w)+line[4+c]*w+32)>>6, signed)
		}
	}
	return texels
}

// modeOf returns a block's place in modes from its first byte, or -1.
func modeOf(first byte) int {
	return slices.IndexFunc(modes[:], func(m mode) bool { return int32(first)&(1<<m.codeBits()-1) == m.code })
}

func extendSign(v, bits int32) int32 { return v << (32 - bits) >> (32 - bits) }

// widen gives an endpoint 16 bits. Zero and the extremes stay so, and any other
// value goes to the middle of its step.
func widen(v, bits int32, signed bool) int32 {
	top := int32(0xffff)
	if signed {
		v, top = extendSign(v, bits), 0x7fff
	}
	shift, size := 16-bits, max(v, -v)
	switch {
	case shift == 0 || v == 0:
		return v
	case size >= top>>shift:
		size = top
	default:
		size = size<<shift + 1<<(shift-1)
	}
	if v < 0 {
		return -size
	}
	return size
}

// toHalf scales a value so that its range ends at the largest finite half.
func toHalf(v int32, signed bool) uint16 {
	switch {
	case !signed:
		return uint16(v * 31 >> 6)
	case v < 0:
		return 0x8000 | uint16(min(-v*31>>5, largestHalf))
	}
	return uint16(v * 31 >> 5)
}

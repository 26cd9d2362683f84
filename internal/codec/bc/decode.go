package bc

import (
	"encoding/binary"

	"github.com/abuild/abuild/internal/codec"
)

// DecodeBC1 returns the image that blocks hold, at 8 bytes to a block. The fourth
// colour of a three-colour block is transparent black.
func DecodeBC1(blocks []byte, width, height int) codec.Image {
	return decode(blocks, width, height, partBytes, func(t *texels, b []byte) { t.colour(b, true) })
}

// DecodeBC2 returns the image that blocks hold, at 16 bytes to a block.
func DecodeBC2(blocks []byte, width, height int) codec.Image {
	return decode(blocks, width, height, 2*partBytes, func(t *texels, b []byte) {
		t.colour(b[partBytes:], false)
		for i := range t {
			t[i][3] = 17 * (b[i/2] >> (i % 2 * 4) & 15)
		}
	})
}

// DecodeBC3 returns the image that blocks hold, at 16 bytes to a block.
func DecodeBC3(blocks []byte, width, height int) codec.Image {
	return decode(blocks, width, height, 2*partBytes, func(t *texels, b []byte) {
		t.colour(b[partBytes:], false)
		t.channel(b, 3)
	})
}

// DecodeBC4 returns the opaque red image that blocks hold, at 8 bytes to a block.
func DecodeBC4(blocks []byte, width, height int) codec.Image {
	return decode(blocks, width, height, partBytes, func(t *texels, b []byte) { t.channel(b, 0) })
}

// DecodeBC5 returns the opaque red and green image that blocks hold, at 16 bytes to a block.
func DecodeBC5(blocks []byte, width, height int) codec.Image {
	return decode(blocks, width, height, 2*partBytes, func(t *texels, b []byte) {
		t.channel(b, 0)
		t.channel(b[partBytes:], 1)
	})
}

type texels [texelsPer][4]byte

func decode(blocks []byte, width, height, blockBytes int, block func(*texels, []byte)) codec.Image {
	img := codec.NewImage(width, height)
	var t texels
	for i := range t {
		t[i][3] = 255
	}
	for y := 0; y < height; y += side {
		for x := 0; x < width; x += side {
			block(&t, blocks)
			blocks = blocks[blockBytes:]
			for row := range min(side, height-y) {
				line := img.Pix[(y+row)*img.Stride+4*x:]
				for column := range min(side, width-x) {
					*(*[4]byte)(line[4*column:]) = t[row*side+column]
				}
			}
		}
	}
	return img
}

// widen makes a byte of a 5- or 6-bit number, by repeating its top bits.
func widen(v, bits int) int { return v<<(8-bits) | v>>(2*bits-8) }

// colour reads a colour part. Only in BC1 does the order of its ends choose a mode.
func (t *texels) colour(part []byte, hasModes bool) {
	first, second := int(binary.LittleEndian.Uint16(part)), int(binary.LittleEndian.Uint16(part[2:]))
	palette := [4][4]byte{{3: 255}, {3: 255}, {3: 255}, {3: 255}}
	for c, f := range fields {
		a, b := widen(first>>f.shift&(1<<f.bits-1), f.bits), widen(second>>f.shift&(1<<f.bits-1), f.bits)
		palette[0][c], palette[1][c] = byte(a), byte(b)
		if hasModes && first <= second {
			palette[2][c], palette[3][3] = byte((a+b)/2), 0
		} else {
			palette[2][c], palette[3][c] = byte((2*a+b)/3), byte((a+2*b)/3)
		}
	}
	indices := binary.LittleEndian.Uint32(part[4:])
	for i := range t {
		t[i] = palette[indices>>(2*i)&3]
	}
}

// channel reads a one-channel part into channel c.
func (t *texels) channel(part []byte, c int) {
	a, b := int(part[0]), int(part[1])
	palette, steps := [8]byte{part[0], part[1], 7: 255}, 5
	if a > b {
		steps = 7
	}
	for i := 1; i < steps; i++ {
		palette[i+1] = byte((a*(steps-i) + b*i) / steps)
	}
	indices := binary.LittleEndian.Uint64(part) >> 16
	for i := range t {
		t[i][c] = palette[indices>>(3*i)&7]
	}
}

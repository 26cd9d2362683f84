package etc

import (
	"encoding/binary"

	"github.com/abuild/abuild/internal/codec"
)

// DecodeRGB decodes ETC2 RGB, and so ETC1 too.
func DecodeRGB(blocks []byte, width, height int) codec.Image {
	return decode(blocks, width, height, func(t *tile, b field) { t.colour(b, false) })
}

// DecodeRGBA1 decodes ETC2 RGB with punch-through alpha. Transparent texels are black.
func DecodeRGBA1(blocks []byte, width, height int) codec.Image {
	return decode(blocks, width, height, func(t *tile, b field) { t.colour(b, true) })
}

// DecodeRGBA decodes ETC2 RGB with EAC alpha.
func DecodeRGBA(blocks []byte, width, height int) codec.Image {
	return decode(blocks, width, height, (*tile).alpha, func(t *tile, b field) { t.colour(b, false) })
}

// DecodeR11 decodes unsigned EAC R11 to the nearest 8-bit red.
func DecodeR11(blocks []byte, width, height int) codec.Image {
	return decode(blocks, width, height, eleven(0))
}

// DecodeRG11 decodes unsigned EAC RG11 to the nearest 8-bit red and green.
func DecodeRG11(blocks []byte, width, height int) codec.Image {
	return decode(blocks, width, height, eleven(0), eleven(1))
}

// A tile is a block's decoded texels.
type tile [texelsPer][4]byte

// A field is a block's bits.
type field uint64

// bits returns those from high down to low.
func (b field) bits(high, low int) int { return int(b >> low & (1<<(high-low+1) - 1)) }

// decode reads each tile from as many consecutive blocks as there are parts.
func decode(blocks []byte, width, height int, parts ...func(*tile, field)) codec.Image {
	img := codec.NewImage(width, height)
	var t tile
	for y := 0; y < height; y += side {
		for x := 0; x < width; x += side {
			for i := range t {
				t[i] = [4]byte{3: 255}
			}
			for _, part := range parts {
				part(&t, field(binary.BigEndian.Uint64(blocks)))
				blocks = blocks[blockBytes:]
			}
			for row := range min(side, height-y) {
				for column := range min(side, width-x) {
					copy(img.Pix[(y+row)*img.Stride+4*(x+column):], t[column*side+row][:])
				}
			}
		}
	}
	return img
}

type rgb [3]int

func (c rgb) plus(d int) rgb { return rgb{c[0] + d, c[1] + d, c[2] + d} }

func widen(v, bits int) int { return v<<(8-bits) | v>>(2*bits-8) }

func (c rgb) widened(bits int) rgb {
	return rgb{widen(c[0], bits), widen(c[1], bits), widen(c[2], bits)}
}

func (t *tile) set(i int, c rgb) {
	for channel, v := range c {
		t[i][channel] = byte(min(max(v, 0), 255))
	}
}

// colour decodes any mode. The three that ETC2 added are told by a channel whose
// second colour would be out of range.
func (t *tile) colour(b field, punchThrough bool) {
	differential := b.bits(33, 33) == 1
	holes := punchThrough && !differential
	var first, second rgb
	if !differential && !punchThrough {
		for c := range first {
			first[c], second[c] = b.bits(63-8*c, 60-8*c), b.bits(59-8*c, 56-8*c)
		}
		t.split(b, first.widened(4), second.widened(4), false)
		return
	}
	for c := range first {
		first[c] = b.bits(63-8*c, 59-8*c)
		second[c] = first[c] + (b.bits(58-8*c, 56-8*c) ^ 4) - 4
	}
	switch {
	case uint(second[0]) > 31:
		first = rgb{b.bits(60, 59)<<2 | b.bits(57, 56), b.bits(55, 52), b.bits(51, 48)}.widened(4)
		second = rgb{b.bits(47, 44), b.bits(43, 40), b.bits(39, 36)}.widened(4)
		d := distances[b.bits(35, 34)<<1|b.bits(32, 32)]
		t.paint(b, 0xffff, [4]rgb{first, second.plus(d), second, second.plus(-d)}, holes)
	case uint(second[1]) > 31:
		first = rgb{b.bits(62, 59), b.bits(58, 56)<<1 | b.bits(52, 52), b.bits(51, 51)<<3 | b.bits(49, 47)}.widened(4)
		second = rgb{b.bits(46, 43), b.bits(42, 39), b.bits(38, 35)}.widened(4)
		which := b.bits(34, 34)<<2 | b.bits(32, 32)<<1
		if first[0]<<16|first[1]<<8|first[2] >= second[0]<<16|second[1]<<8|second[2] {
			which++
		}
		d := distances[which]
		t.paint(b, 0xffff, [4]rgb{first.plus(d), first.plus(-d), second.plus(d), second.plus(-d)}, holes)
	case uint(second[2]) > 31:
		t.planar(b)
	default:
		t.split(b, first.widened(5), second.widened(5), holes)
	}
}

func (t *tile) split(b field, first, second rgb, holes bool) {
	members := [2]uint16{0x00ff, 0x3333}[b.bits(32, 32)]
	for half, c := range [2]rgb{first, second} {
		m := modifiers[b.bits(39-3*half, 37-3*half)]
		if holes {
			m[0] = 0
		}
		t.paint(b, members, [4]rgb{c.plus(m[0]), c.plus(m[1]), c.plus(-m[0]), c.plus(-m[1])}, holes)
		members = ^members
	}
}

// paint gives the members their colours. With holes, index 2 is transparent.
func (t *tile) paint(b field, members uint16, palette [4]rgb, holes bool) {
	for i := range t {
		switch index := b.bits(16+i, 16+i)<<1 | b.bits(i, i); {
		case members>>i&1 == 0:
		case holes && index == 2:
			t[i] = [4]byte{}
		default:
			t.set(i, palette[index])
		}
	}
}

func (t *tile) planar(b field) {
	origin := rgb{b.bits(62, 57), b.bits(56, 56)<<6 | b.bits(54, 49), b.bits(48, 48)<<5 | b.bits(44, 43)<<3 | b.bits(41, 39)}
	right := rgb{b.bits(38, 34)<<1 | b.bits(32, 32), b.bits(31, 25), b.bits(24, 19)}
	below := rgb{b.bits(18, 13), b.bits(12, 6), b.bits(5, 0)}
	for c, bits := range [3]int{6, 7, 6} {
		o, h, v := widen(origin[c], bits), widen(right[c], bits), widen(below[c], bits)
		for i := range t {
			t[i][c] = byte(min(max((i/side*(h-o)+i%side*(v-o)+4*o+2)>>2, 0), 255))
		}
	}
}

// step returns a texel's entry in an EAC block's table.
func (b field) step(texel int) int {
	index := b.bits(47-3*texel, 45-3*texel)
	step := int(eacSteps[b.bits(51, 48)][index&3])
	if index < 4 {
		return -step - 1
	}
	return step
}

func (t *tile) alpha(b field) {
	for i := range t {
		t[i][3] = byte(min(max(b.bits(63, 56)+b.step(i)*b.bits(55, 52), 0), 255))
	}
}

func eleven(channel int) func(*tile, field) {
	return func(t *tile, b field) {
		for i := range t {
			v := min(max(8*b.bits(63, 56)+4+b.step(i)*max(8*b.bits(55, 52), 1), 0), 2047)
			t[i][channel] = byte((v*255 + 1023) / 2047)
		}
	}
}

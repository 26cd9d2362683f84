// Package bc encodes BC1, BC3, BC4 and BC5, and decodes BC1 to BC5.
//
// The formats are made of two kinds of part, each of two ends and an index between
// them for every texel: a colour part, and a part for one channel. A flat part comes
// from a table. The others are fitted eight at a time, from each of a list of starts,
// by choosing indices and ends in turn.
//
// Decoders round the values between the ends differently. Ours rounds down, as most
// programs do, and where the encoders have the choice they take ends on which all agree.
package bc

import (
	"github.com/abuild/abuild/internal/codec"
)

const (
	side      = 4
	texelsPer = side * side
	partBytes = 8
)

// fields places red, green and blue in an end of a colour part.
var fields = [3]struct{ shift, bits int }{{11, 5}, {5, 6}, {0, 5}}

// EncodeBC1 writes the blocks of src to dst, at 8 bytes to a block. A texel whose
// alpha is under 128 becomes transparent black, and every other is opaque.
func EncodeBC1(dst []byte, src codec.Image, q codec.Quality) {
	cutOut := part{fit: func(b *batch) { fitCutOut(b, plans[q].cutOut) }}
	encode(dst, &src, &cutOut, colourPart(plans[q].bc1))
}

// EncodeBC3 writes the blocks of src to dst, at 16 bytes to a block. An alpha of 0 or
// 255 is kept exactly.
func EncodeBC3(dst []byte, src codec.Image, q codec.Quality) {
	// Beside the colour's error, a search for alpha gains too little to be the default.
	alpha := q
	if q == codec.Default {
		alpha = codec.Fast
	}
	encode(dst, &src, nil, channelPart(3, alpha), colourPart(plans[q].bc3))
}

// EncodeBC4 writes the red of src to dst, at 8 bytes to a block. A value of 0 or 255
// is kept exactly, and so is a block of two values, or of values no more than 7 apart.
func EncodeBC4(dst []byte, src codec.Image, q codec.Quality) {
	encode(dst, &src, nil, channelPart(0, q))
}

// EncodeBC5 writes the red and the green of src to dst, each as EncodeBC4 would, at
// 16 bytes to a block.
func EncodeBC5(dst []byte, src codec.Image, q codec.Quality) {
	encode(dst, &src, nil, channelPart(0, q), channelPart(1, q))
}

func colourPart(starts []colourStart) part {
	makeFlatEnds()
	return part{bits: 0xffffff, flat: flatColour, fit: func(b *batch) { fitColour(b, starts) }}
}

func channelPart(c int, q codec.Quality) part {
	p := &plans[q]
	return part{
		bits: 0xff << (8 * c),
		flat: func(texel uint32) uint64 { return uint64(texel>>(8*c)&0xff) * 0x101 },
		fit:  func(b *batch) { fitChannel(b, 8*c, p.eight, p.six) },
	}
}

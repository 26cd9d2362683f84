package bc7

import "github.com/abuild/abuild/internal/codec/internal/bptc"

// A block is 128 bits, least significant first: the mode in unary, the partition,
// rotation and index selector, the endpoints channel by channel, their p-bits (a low
// bit shared by an endpoint's channels), and the indices. The index of each subset's
// anchor texel lacks its top bit, which is zero.
const (
	side      = 4
	texelsPer = side * side

	// BlockBytes is the size of an encoded block of 4×4 texels.
	BlockBytes = 16
)

// A layout gives the widths of one mode's fields.
type layout struct {
	subsets                       int
	partition, rotation, selector uint
	colour, alpha                 uint
	pBits                         uint // to a subset: one to each endpoint, one shared, or none
	index, secondIndex            uint
}

var layouts = [8]layout{
	{subsets: 3, partition: 4, colour: 4, pBits: 2, index: 3},
	{subsets: 2, partition: 6, colour: 6, pBits: 1, index: 3},
	{subsets: 3, partition: 6, colour: 5, index: 2},
	{subsets: 2, partition: 6, colour: 7, pBits: 2, index: 2},
	{subsets: 1, rotation: 2, selector: 1, colour: 5, alpha: 6, index: 2, secondIndex: 3},
	{subsets: 1, rotation: 2, colour: 7, alpha: 8, index: 2, secondIndex: 2},
	{subsets: 1, colour: 7, alpha: 7, pBits: 2, index: 4},
	{subsets: 2, partition: 6, colour: 5, alpha: 5, pBits: 2, index: 2},
}

// A partition gives each subset's texels, a bit to each, and its anchor.
type partition struct {
	masks   [3]uint16
	anchors [3]uint8
}

// partitions is indexed by the number of subsets and then by the block's field.
var partitions = func() (all [4][64]partition) {
	all[1][0].masks[0] = 0xffff
	for i := range 64 {
		all[2][i] = partition{[3]uint16{^bptc.SecondOfTwo[i], bptc.SecondOfTwo[i]}, [3]uint8{0, bptc.AnchorOfTwo[i]}}
		all[3][i].anchors = [3]uint8{0, anchorsOfThree[0][i], anchorsOfThree[1][i]}
		for t := range texelsPer {
			all[3][i].masks[subsetsOfThree[i]>>(2*t)&3] |= 1 << t
		}
	}
	return all
}()

// subsetsOfThree has two bits to a texel.
var subsetsOfThree = [64]uint32{
	0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
	0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
	0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
	0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
	0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
	0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
	0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
	0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254,
}

var anchorsOfThree = [2][64]uint8{{
	3, 3, 15, 15, 8, 3, 15, 15, 8, 8, 6, 6, 6, 5, 3, 3,
	3, 3, 8, 15, 3, 3, 6, 10, 5, 8, 8, 6, 8, 5, 15, 15,
	8, 15, 3, 5, 6, 10, 8, 15, 15, 3, 15, 5, 15, 15, 15, 15,
	3, 15, 5, 5, 5, 8, 5, 10, 5, 10, 8, 13, 15, 12, 3, 3,
}, {
	15, 8, 8, 3, 15, 15, 3, 8, 15, 15, 15, 15, 15, 15, 15, 8,
	15, 8, 15, 3, 15, 8, 15, 8, 3, 15, 6, 10, 15, 15, 10, 8,
	15, 3, 15, 10, 10, 8, 9, 10, 6, 15, 8, 15, 3, 6, 6, 8,
	15, 3, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 3, 15, 15, 8,
}}

// widen repeats a value's top bits to make eight.
func widen(v, bits uint) uint { return v<<(8-bits) | v>>(2*bits-8) }

var weights = bptc.Weights

func interpolate(a, b, index, indexBits uint) byte {
	w := uint(weights[indexBits][index])
	return byte((a*(64-w) + b*w + 32) >> 6)
}

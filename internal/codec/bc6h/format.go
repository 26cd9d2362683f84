package bc6h

import (
	"strconv"
	"strings"
	"sync"

	"github.com/abuild/abuild/internal/codec/internal/bptc"
)

// A block is 128 bits, least significant first: the mode, the endpoints in
// scattered pieces, the partition if it has two regions, and the indices. The index
// of each region's anchor texel lacks its top bit, which is zero.
const (
	side       = 4
	texelsPer  = side * side
	partitions = 32

	// BlockBytes is the size of an encoded block of 4×4 texels.
	BlockBytes = 16
)

// A mode gives the widths of a block's fields. Endpoints after the first are
// stored as differences from it, unless they are as wide as it is.
type mode struct {
	code    int32
	regions int32
	bits    int32    // of the first endpoint
	deltas  [3]int32 // the bits of the others, by channel
	// pieces lists the endpoints' bits in stored order. Each is a channel, an
	// endpoint from w to z, and a bit or a run of bits.
	pieces string
}

// modes has those of two regions and then those of one, each from coarse to fine.
var modes = [14]mode{
	{0x1e, 2, 6, [3]int32{6, 6, 6}, "rw0-5 gz4 bz0-1 by4 gw0-5 gy5 by5 bz2 gy4 bw0-5 gz5 bz3 bz5 bz4 rx0-5 gy0-3 gx0-5 gz0-3 bx0-5 by0-3 ry0-5 rz0-5"},
	{0x01, 2, 7, [3]int32{6, 6, 6}, "gy5 gz4-5 rw0-6 bz0-1 by4 gw0-6 by5 bz2 gy4 bw0-6 bz3 bz5 bz4 rx0-5 gy0-3 gx0-5 gz0-3 bx0-5 by0-3 ry0-5 rz0-5"},
	{0x12, 2, 8, [3]int32{6, 5, 5}, "rw0-7 gz4 by4 gw0-7 bz2 gy4 bw0-7 bz3-4 rx0-5 gy0-3 gx0-4 bz0 gz0-3 bx0-4 bz1 by0-3 ry0-5 rz0-5"},
	{0x16, 2, 8, [3]int32{5, 6, 5}, "rw0-7 bz0 by4 gw0-7 gy5 gy4 bw0-7 gz5 bz4 rx0-4 gz4 gy0-3 gx0-5 gz0-3 bx0-4 bz1 by0-3 ry0-4 bz2 rz0-4 bz3"},
	{0x1a, 2, 8, [3]int32{5, 5, 6}, "rw0-7 bz1 by4 gw0-7 by5 gy4 bw0-7 bz5 bz4 rx0-4 gz4 gy0-3 gx0-4 bz0 gz0-3 bx0-5 by0-3 ry0-4 bz2 rz0-4 bz3"},
	{0x0e, 2, 9, [3]int32{5, 5, 5}, "rw0-8 by4 gw0-8 gy4 bw0-8 bz4 rx0-4 gz4 gy0-3 gx0-4 bz0 gz0-3 bx0-4 bz1 by0-3 ry0-4 bz2 rz0-4 bz3"},
	{0x00, 2, 10, [3]int32{5, 5, 5}, "gy4 by4 bz4 rw0-9 gw0-9 bw0-9 rx0-4 gz4 gy0-3 gx0-4 bz0 gz0-3 bx0-4 bz1 by0-3 ry0-4 bz2 rz0-4 bz3"},
	{0x02, 2, 11, [3]int32{5, 4, 4}, "rw0-9 gw0-9 bw0-9 rx0-4 rw10 gy0-3 gx0-3 gw10 bz0 gz0-3 bx0-3 bw10 bz1 by0-3 ry0-4 bz2 rz0-4 bz3"},
	{0x06, 2, 11, [3]int32{4, 5, 4}, "rw0-9 gw0-9 bw0-9 rx0-3 rw10 gz4 gy0-3 gx0-4 gw10 gz0-3 bx0-3 bw10 bz1 by0-3 ry0-3 bz0 bz2 rz0-3 gy4 bz3"},
	{0x0a, 2, 11, [3]int32{4, 4, 5}, "rw0-9 gw0-9 bw0-9 rx0-3 rw10 by4 gy0-3 gx0-3 gw10 bz0 gz0-3 bx0-4 bw10 by0-3 ry0-3 bz1-2 rz0-3 bz4 bz3"},
	{0x03, 1, 10, [3]int32{10, 10, 10}, "rw0-9 gw0-9 bw0-9 rx0-9 gx0-9 bx0-9"},
	{0x07, 1, 11, [3]int32{9, 9, 9}, "rw0-9 gw0-9 bw0-9 rx0-8 rw10 gx0-8 gw10 bx0-8 bw10"},
	{0x0b, 1, 12, [3]int32{8, 8, 8}, "rw0-9 gw0-9 bw0-9 rx0-7 rw11 rw10 gx0-7 gw11 gw10 bx0-7 bw11 bw10"},
	{0x0f, 1, 16, [3]int32{4, 4, 4}, "rw0-9 gw0-9 bw0-9 rx0-3 rw15 rw14 rw13 rw12 rw11 rw10 gx0-3 gw15 gw14 gw13 gw12 gw11 gw10 bx0-3 bw15 bw14 bw13 bw12 bw11 bw10"},
}

func (m *mode) codeBits() uint8 {
	if m.code < 2 {
		return 2
	}
	return 5
}

func (m *mode) relative() bool { return m.deltas[0] != m.bits }

// Where the fields after the endpoints start.
const (
	partitionAt  = 77
	twoIndicesAt = 82
	oneIndicesAt = 65
)

// A piece is a run of bits from one channel of one endpoint. It lies within one
// half of the block.
type piece struct {
	value    uint8 // 4 × the endpoint + the channel
	from, at uint8 // its lowest bit in the value, and in the block
	mask     uint16
}

var piecesOf = sync.OnceValue(func() *[len(modes)][]piece {
	all := new([len(modes)][]piece)
	for i := range modes {
		at := modes[i].codeBits()
		for word := range strings.FieldsSeq(modes[i].pieces) {
			first, last, _ := strings.Cut(word[2:], "-")
			low, _ := strconv.Atoi(first)
			high, _ := strconv.Atoi(last)
			value := 4*(word[1]-'w') + uint8(strings.IndexByte("rgb", word[0]))
			for from, end := uint8(low), uint8(max(low, high)+1); from < end; {
				n := min(end-from, 64-at%64)
				all[i] = append(all[i], piece{value, from, at, 1<<n - 1})
				from, at = from+n, at+n
			}
		}
	}
	return all
})

// A shape is the second region of a partition.
type shape struct {
	mask, anchor int32
	rows         [side]uint8 // the mask, row by row
	shares       [2]float32  // one over the number of texels in each region
}

var shapes = func() (all [partitions]shape) {
	for i := range all {
		s, count := &all[i], float32(0)
		s.mask, s.anchor = int32(bptc.SecondOfTwo[i]), int32(bptc.AnchorOfTwo[i])
		for t := range texelsPer {
			s.rows[t/side] |= uint8(s.mask>>t&1) << (t % side)
			count += float32(s.mask >> t & 1)
		}
		s.shares = [2]float32{1 / (texelsPer - count), 1 / count}
	}
	return all
}()

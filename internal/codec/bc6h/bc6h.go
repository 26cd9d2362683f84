// Package bc6h encodes unsigned BC6H, and decodes both kinds.
//
// BC6H draws lines between the bit patterns of half floats, which are nearly their
// logarithms, so the error is a sum of squares of those: a stop counts the same in
// a shadow as in the sun.
//
// Blocks are searched eight at a time. Each gets one line, and then two for the
// partitions whose moments promise a smaller error. The mode is the finest in which
// the endpoints fit. A block of one colour is exact.
package bc6h

import (
	"encoding/binary"
	"sync"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/lanes"
)

const largestHalf = 0x7bff

// Size returns the number of bytes that an image encodes to.
func Size(width, height int) int {
	return (width + side - 1) / side * ((height + side - 1) / side) * BlockBytes
}

// Encode writes the blocks of src to dst, which must hold Size bytes. Alpha is
// dropped, and a negative value becomes zero.
func Encode(dst []byte, src codec.HalfImage, q codec.Quality) {
	s := searches.Get().(*search)
	defer searches.Put(s)
	pieces, filled := piecesOf(), 0
	flush := func() {
		s.run(&plans[q])
		for lane := range filled {
			s.best.pack(dst[lane*BlockBytes:], lane, pieces)
		}
		dst, filled = dst[filled*BlockBytes:], 0
	}
	for y := 0; y < src.Height; y += side {
		for x := 0; x < src.Width; x += side {
			s.words.read(&src, x, y, filled)
			if filled++; filled == lanes.N {
				flush()
			}
		}
	}
	if filled > 0 {
		flush()
	}
}

var searches = sync.Pool{New: func() any { return new(search) }}

func (w *words) read(src *codec.HalfImage, x, y, lane int) {
	lane &= lanes.N - 1
	for row := range side {
		line := src.Pix[min(y+row, src.Height-1)*src.Stride+4*x:]
		if x+side > src.Width {
			var padded [4 * side]uint16
			for i := copy(padded[:4*(src.Width-x)], line); i < len(padded); i++ {
				padded[i] = padded[i-4]
			}
			line = padded[:]
		}
		from, to := (*[4 * side]uint16)(line), (*[side][2]lanes.I)(w[row*side:])
		pair := func(i int) int32 { return int32(uint32(from[i]) | uint32(from[i+1])<<16) }
		to[0][0][lane], to[0][1][lane], to[1][0][lane], to[1][1][lane] = pair(0), pair(2), pair(4), pair(6)
		to[2][0][lane], to[2][1][lane], to[3][0][lane], to[3][1][lane] = pair(8), pair(10), pair(12), pair(14)
	}
}

func (b *candidate) pack(dst []byte, lane int, pieces *[len(modes)][]piece) {
	lane &= lanes.N - 1
	m := &modes[b.mode[lane]]
	var values [16]int32
	for c := range 3 {
		base := b.ends[0][c][lane]
		values[c] = base
		if !m.relative() {
			base = 0
		}
		values[4+c], values[8+c], values[12+c] = b.ends[1][c][lane]-base, b.ends[2][c][lane]-base, b.ends[3][c][lane]-base
	}
	low, high := uint64(m.code), uint64(0)
	for _, p := range pieces[b.mode[lane]] {
		if run := uint64(uint16(values[p.value%16]>>(p.from%16))&p.mask) << (p.at % 64); p.at < 64 {
			low |= run
		} else {
			high |= run
		}
	}
	first, second := uint64(uint32(b.indices[0][lane])), uint64(uint32(b.indices[1][lane]))
	if m.regions == 1 {
		high |= dropBit(first|second<<32, 3) << (oneIndicesAt - 64)
	} else {
		partition := b.partition[lane]
		indices := dropBit(dropBit(first|second<<24, 3*shapes[partition].anchor+2), 2)
		high |= uint64(partition)<<(partitionAt-64) | indices<<(twoIndicesAt-64)
	}
	binary.LittleEndian.PutUint64(dst, low)
	binary.LittleEndian.PutUint64(dst[8:], high)
}

func dropBit(v uint64, bit int32) uint64 { return v&(1<<bit-1) | v>>(bit+1)<<bit }

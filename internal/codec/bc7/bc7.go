// Package bc7 encodes and decodes BC7.
//
// Blocks are sorted into opaque ones and the rest, and searched eight at a time. Every
// mode is made of lines through colour space, so one kernel fits them all. A block
// gets mode 6, a single line, and then those other modes, partitions and rotations
// whose errors, as predicted from moments, promise to be less.
//
// The error is the plain sum of squares over R, G, B and A. An alpha of 0 or 255
// is kept exactly in every texel, and so is a block of one colour.
package bc7

import (
	"encoding/binary"
	"sync"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/lanes"
)

// Size returns the number of bytes that an image encodes to.
func Size(width, height int) int {
	return (width + side - 1) / side * ((height + side - 1) / side) * BlockBytes
}

// Encode writes the blocks of src to dst, which must hold Size bytes.
func Encode(dst []byte, src codec.Image, q codec.Quality) {
	s := searches.Get().(*search)
	defer searches.Put(s)
	s.plan = &plans[q]
	opaque, translucent := batch{opaque: true}, batch{}
	var b block
	at := 0
	for y := 0; y < src.Height; y += side {
		for x := 0; x < src.Width; x, at = x+side, at+BlockBytes {
			b.read(&src, x, y)
			switch all, some := b.commonBits(); {
			case all == some:
				packFlat(dst[at:], all)
			case all>>24 == 255:
				opaque.add(&b, at, s, dst)
			default:
				translucent.add(&b, at, s, dst)
			}
		}
	}
	opaque.flush(s, dst)
	translucent.flush(s, dst)
}

var searches = sync.Pool{New: func() any { return new(search) }}

// A block is its texels' bytes, in rows.
type block [side][4 * side]byte

func (b *block) read(src *codec.Image, x, y int) {
	for row := range b {
		line := src.Pix[min(y+row, src.Height-1)*src.Stride:]
		if x+side <= src.Width {
			b[row] = [4 * side]byte(line[4*x:])
			continue
		}
		for column := range side {
			copy(b[row][4*column:], line[4*min(x+column, src.Width-1):][:4])
		}
	}
}

// commonBits returns the bits that are set in all of the texels, and in some.
func (b *block) commonBits() (all, some uint32) {
	and, or := ^uint64(0), uint64(0)
	for row := range b {
		left, right := binary.LittleEndian.Uint64(b[row][:]), binary.LittleEndian.Uint64(b[row][8:])
		and, or = and&left&right, or|left|right
	}
	return uint32(and & (and >> 32)), uint32(or | or>>32)
}

// A batch is blocks that wait for the lanes to fill.
type batch struct {
	words  [texelsPer]lanes.I
	at     [lanes.N]int // where each goes in the output
	n      int
	opaque bool
}

func (q *batch) add(b *block, at int, s *search, dst []byte) {
	lane := q.n & (lanes.N - 1)
	for row := range b {
		words, bytes := (*[side]lanes.I)(q.words[row*side:]), &b[row]
		words[0][lane] = int32(binary.LittleEndian.Uint32(bytes[0:]))
		words[1][lane] = int32(binary.LittleEndian.Uint32(bytes[4:]))
		words[2][lane] = int32(binary.LittleEndian.Uint32(bytes[8:]))
		words[3][lane] = int32(binary.LittleEndian.Uint32(bytes[12:]))
	}
	q.at[lane] = at
	if q.n++; q.n == lanes.N {
		q.flush(s, dst)
	}
}

func (q *batch) flush(s *search, dst []byte) {
	if q.n == 0 {
		return
	}
	s.run(q)
	for lane, at := range q.at[:q.n] {
		s.best.pack(dst[at:], lane, q.opaque)
	}
	q.n = 0
}

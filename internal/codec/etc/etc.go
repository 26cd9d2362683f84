// Package etc encodes and decodes ETC2 and EAC.
//
// Blocks are searched eight at a time. Every colour block is fitted as two halves and as
// a plane. Those that are then left with much error in chroma wait for a second search,
// of the T and H modes. A flat block is looked up instead.
//
// The error is the plain sum of squares. In EAC, 0 and 255 are kept exactly in every
// texel, and so is a flat block.
package etc

import (
	"encoding/binary"
	"sync"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/lanes"
)

// EncodeRGB writes 8 bytes of ETC2 RGB for each block of src.
func EncodeRGB(dst []byte, src codec.Image, q codec.Quality) { encode(dst, src, q, colour) }

// EncodeRGBA writes 16 bytes of ETC2 RGBA for each block of src.
func EncodeRGBA(dst []byte, src codec.Image, q codec.Quality) { encode(dst, src, q, alpha, colour) }

// EncodeR11 writes 8 bytes of unsigned EAC for the red of each block of src.
func EncodeR11(dst []byte, src codec.Image, q codec.Quality) { encode(dst, src, q, red) }

// EncodeRG11 writes 16 bytes of unsigned EAC for the red and green of each block of src.
func EncodeRG11(dst []byte, src codec.Image, q codec.Quality) { encode(dst, src, q, red, green) }

// A part is the bits of a texel that one 8-byte block stands for.
type part uint32

const (
	red    part = 0x000000ff
	green  part = 0x0000ff00
	colour part = 0x00ffffff
	alpha  part = 0xff000000
)

// An encoder is the memory of one call.
type encoder struct {
	colourSearch
	eac     eacScratch
	queues  [2]queue // one to a part
	painted queue    // for the T and H modes
	plan    *plan
	dst     []byte
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

func encode(dst []byte, src codec.Image, q codec.Quality, parts ...part) {
	e := encoders.Get().(*encoder)
	e.plan, e.dst = &plans[q], dst
	var b block
	var flats flatColours
	at := 0
	for y := 0; y < src.Height; y += side {
		for x := 0; x < src.Width; x += side {
			rows := b.rows(&src, x, y)
			first, varying := rows.varying()
			for i, p := range parts {
				switch {
				case varying&uint32(p) != 0:
					if e.queues[i].add(&rows, at) {
						e.search(&e.queues[i], p)
					}
				case p == colour:
					binary.BigEndian.PutUint64(dst[at:], flats.block(first&uint32(p)))
				default:
					binary.BigEndian.PutUint64(dst[at:], flatChannel(first, p))
				}
				at += blockBytes
			}
		}
	}
	for i, p := range parts {
		e.search(&e.queues[i], p)
	}
	e.paint()
	e.dst = nil
	encoders.Put(e)
}

// rows points at a block's texels.
type rows [side]*[4 * side]byte

// A block holds the texels of one that hangs over the right edge.
type block [side][4 * side]byte

func (b *block) rows(src *codec.Image, x, y int) (r rows) {
	for row := range r {
		line := src.Pix[min(y+row, src.Height-1)*src.Stride:]
		if x+side <= src.Width {
			r[row] = (*[4 * side]byte)(line[4*x:])
			continue
		}
		for column := range side {
			copy(b[row][4*column:], line[4*min(x+column, src.Width-1):][:4])
		}
		r[row] = &b[row]
	}
	return r
}

// varying returns the first texel, and the bits in which any other differs from it.
func (r *rows) varying() (first, bits uint32) {
	first = binary.LittleEndian.Uint32(r[0][:])
	var differ uint64
	twice := uint64(first)<<32 | uint64(first)
	for _, row := range r {
		differ |= (binary.LittleEndian.Uint64(row[:]) ^ twice) | (binary.LittleEndian.Uint64(row[8:]) ^ twice)
	}
	return first, uint32(differ | differ>>32)
}

// A queue is blocks that wait for the lanes to fill.
type queue struct {
	px   texels
	best candidate
	at   [lanes.N]int // where each goes in the output
	n    int
	_    [3]int // keeps the next vector aligned
}

// add reports whether the queue is now full.
func (q *queue) add(r *rows, at int) bool {
	lane := q.n & (lanes.N - 1)
	for y, row := range r {
		q.px[y][lane] = int32(binary.LittleEndian.Uint32(row[0:]))
		q.px[side+y][lane] = int32(binary.LittleEndian.Uint32(row[4:]))
		q.px[2*side+y][lane] = int32(binary.LittleEndian.Uint32(row[8:]))
		q.px[3*side+y][lane] = int32(binary.LittleEndian.Uint32(row[12:]))
	}
	q.at[lane] = at
	q.n++
	return q.n == lanes.N
}

// take is add for a block of another queue, with its best encoding so far.
func (q *queue) take(from *queue, lane int) bool {
	for t := range q.px {
		q.px[t][q.n] = from.px[t][lane]
	}
	q.best.err[q.n], q.best.high[q.n], q.best.low[q.n] = from.best.err[lane], from.best.high[lane], from.best.low[lane]
	q.at[q.n] = from.at[lane]
	q.n++
	return q.n == lanes.N
}

// drain writes the best encodings and empties the queue.
func (q *queue) drain(dst []byte) {
	for lane, at := range q.at[:q.n] {
		binary.BigEndian.PutUint64(dst[at:], uint64(q.best.high[lane])<<32|uint64(uint32(q.best.low[lane])))
	}
	q.n = 0
}

package bc

import (
	"encoding/binary"
	"sync"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/lanes"
)

// A part is the way to make eight bytes of each block. Texels are little-endian words.
type part struct {
	bits   uint32 // those of a texel that it holds
	flat   func(texel uint32) uint64
	fit    func(*batch)
	cutOut func(*batch) // for blocks with transparent texels; nil if it has no such thing
}

const (
	opaqueBit   = 1 << 31
	transparent = 0xffffffff_00000000
)

// A queue is blocks that wait for the lanes to fill.
type queue struct {
	batch
	at [lanes.N]int // where each goes in the output
	n  int
}

var queues = sync.Pool{New: func() any { return new(queue) }}

type row = [4 * side]byte

// encode writes the part of each block to dst, stride bytes apart.
func (p part) encode(dst []byte, stride int, src *codec.Image) {
	whole, cut := queues.Get().(*queue), queues.Get().(*queue)
	defer queues.Put(whole)
	defer queues.Put(cut)
	whole.n, cut.n = 0, 0
	var needed uint32
	if p.cutOut != nil {
		needed = opaqueBit
	}
	var edge [side]row
	at := 0
	for y := 0; y < src.Height; y += side {
		var lines [side][]byte
		for i := range lines {
			lines[i] = src.Pix[min(y+i, src.Height-1)*src.Stride:][:4*src.Width]
		}
		for x := 0; x < 4*src.Width; x, at = x+4*side, at+stride {
			r0, r1, r2, r3 := &edge[0], &edge[1], &edge[2], &edge[3]
			if x+4*side <= 4*src.Width {
				r0, r1, r2, r3 = (*row)(lines[0][x:]), (*row)(lines[1][x:]), (*row)(lines[2][x:]), (*row)(lines[3][x:])
			} else {
				for i := range edge {
					pad(&edge[i], lines[i][x:])
				}
			}
			and, or := commonBits(r0, ^uint64(0), 0)
			and, or = commonBits(r1, and, or)
			and, or = commonBits(r2, and, or)
			and, or = commonBits(r3, and, or)
			switch all, some := uint32(and&(and>>32)), uint32(or|or>>32); {
			case some&needed != needed:
				binary.LittleEndian.PutUint64(dst[at:], transparent)
			case all&needed != needed:
				if cut.add(at, r0, r1, r2, r3) {
					cut.flush(dst, p.cutOut)
				}
			case (all^some)&p.bits == 0:
				binary.LittleEndian.PutUint64(dst[at:], p.flat(all))
			case whole.add(at, r0, r1, r2, r3):
				whole.flush(dst, p.fit)
			}
		}
	}
	whole.flush(dst, p.fit)
	cut.flush(dst, p.cutOut)
}

// pad fills a row from fewer texels, by repeating the last.
func pad(r *row, texels []byte) {
	for n := copy(r[:], texels); n < len(r); n += 4 {
		copy(r[n:], texels[len(texels)-4:])
	}
}

func commonBits(r *row, and, or uint64) (all, some uint64) {
	left, right := binary.LittleEndian.Uint64(r[:]), binary.LittleEndian.Uint64(r[8:])
	return and & left & right, or | left | right
}

func (q *queue) add(at int, r0, r1, r2, r3 *row) (full bool) {
	lane := q.n & (lanes.N - 1)
	spread((*[side]lanes.I)(q.words[0:]), lane, r0)
	spread((*[side]lanes.I)(q.words[side:]), lane, r1)
	spread((*[side]lanes.I)(q.words[2*side:]), lane, r2)
	spread((*[side]lanes.I)(q.words[3*side:]), lane, r3)
	q.at[lane] = at
	q.n++
	return q.n == lanes.N
}

func spread(words *[side]lanes.I, lane int, r *row) {
	words[0][lane] = int32(binary.LittleEndian.Uint32(r[0:]))
	words[1][lane] = int32(binary.LittleEndian.Uint32(r[4:]))
	words[2][lane] = int32(binary.LittleEndian.Uint32(r[8:]))
	words[3][lane] = int32(binary.LittleEndian.Uint32(r[12:]))
}

func (q *queue) flush(dst []byte, fit func(*batch)) {
	if q.n == 0 {
		return
	}
	fit(&q.batch)
	for lane, at := range q.at[:q.n] {
		binary.LittleEndian.PutUint64(dst[at:], uint64(uint32(q.out[0][lane]))|uint64(q.out[1][lane])<<32)
	}
	q.n = 0
}

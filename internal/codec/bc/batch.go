package bc

import (
	"encoding/binary"
	"sync"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/lanes"
)

// A part is the way to make eight bytes of each block. Texels are little-endian words.
type part struct {
	bits uint32 // those of a texel that it holds
	flat func(texel uint32) uint64
	fit  func(*batch)
	*queue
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

func (p *part) open() {
	p.queue = queues.Get().(*queue)
	p.n = 0
}

func (p *part) close(dst []byte) {
	p.flush(dst)
	queues.Put(p.queue)
}

type row = [4 * side]byte

// encode writes each block's parts to dst. If there is a cutOut, it takes their place in
// blocks with transparent texels.
func encode(dst []byte, src *codec.Image, cutOut *part, parts ...part) {
	for i := range parts {
		parts[i].open()
	}
	if cutOut != nil {
		cutOut.open()
	}
	var edge [side]row
	at := 0
	for y := 0; y < src.Height; y += side {
		var lines [side][]byte
		for i := range lines {
			lines[i] = src.Pix[min(y+i, src.Height-1)*src.Stride:][:4*src.Width]
		}
		for x := 0; x < 4*src.Width; x, at = x+4*side, at+len(parts)*partBytes {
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
			case cutOut == nil || all&opaqueBit != 0:
				for i := range parts {
					if p := &parts[i]; (all^some)&p.bits == 0 {
						binary.LittleEndian.PutUint64(dst[at+i*partBytes:], p.flat(all))
					} else {
						p.add(dst, at+i*partBytes, r0, r1, r2, r3)
					}
				}
			case some&opaqueBit != 0:
				cutOut.add(dst, at, r0, r1, r2, r3)
			default:
				binary.LittleEndian.PutUint64(dst[at:], transparent)
			}
		}
	}
	for i := range parts {
		parts[i].close(dst)
	}
	if cutOut != nil {
		cutOut.close(dst)
	}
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

func (p *part) add(dst []byte, at int, r0, r1, r2, r3 *row) {
	q := p.queue
	lane := q.n & (lanes.N - 1)
	spread((*[side]lanes.I)(q.words[0:]), lane, r0)
	spread((*[side]lanes.I)(q.words[side:]), lane, r1)
	spread((*[side]lanes.I)(q.words[2*side:]), lane, r2)
	spread((*[side]lanes.I)(q.words[3*side:]), lane, r3)
	q.at[lane] = at
	if q.n++; q.n == lanes.N {
		p.flush(dst)
	}
}

func spread(words *[side]lanes.I, lane int, r *row) {
	words[0][lane] = int32(binary.LittleEndian.Uint32(r[0:]))
	words[1][lane] = int32(binary.LittleEndian.Uint32(r[4:]))
	words[2][lane] = int32(binary.LittleEndian.Uint32(r[8:]))
	words[3][lane] = int32(binary.LittleEndian.Uint32(r[12:]))
}

func (p *part) flush(dst []byte) {
	q := p.queue
	if q.n == 0 {
		return
	}
	p.fit(&q.batch)
	for lane, at := range q.at[:q.n] {
		binary.LittleEndian.PutUint64(dst[at:], uint64(uint32(q.out[0][lane]))|uint64(q.out[1][lane])<<32)
	}
	q.n = 0
}

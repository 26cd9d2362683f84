package jpeg

import (
	"errors"
	"io"
)

// block is 8×8 coefficients, row by row.
type block [64]int16

// scan is one pass over the image, and how far it has been read.
type scan struct {
	start int64 // of its data in the file
	parts []part
	// It gives coefficients first to last, less their low shift bits.
	first, last     int
	shift           uint
	restartInterval int
	// block reads one block, and returns false at bits that are no code.
	block func(s *scan, p *part, b *block) bool

	bits                   *bitReader
	sinceRestart, restarts int
	emptyBlocks            int // that are left of an end-of-band run
	err                    error
}

// part is one component of a scan.
type part struct {
	component int
	dc, ac    *huffman
	previous  int16 // the last block's DC
}

// read adds to the coefficients of the MCU rows from and up to to.
func (s *scan) read(f *File, band *[4][]block, from, to int) error {
	// A scan of one component has no MCUs, and none of the blocks that pad them.
	alone := len(s.parts) == 1
	wide, high := f.mcusWide, to-from
	if c := &f.components[s.parts[0].component]; alone {
		wide, high = ceilDiv(c.width, 8), min(to*c.v, ceilDiv(c.height, 8))-from*c.v
	}
	for y := range high {
		for x := range wide {
			if s.sinceRestart == s.restartInterval && s.restartInterval > 0 {
				if err := s.restart(); err != nil {
					return err
				}
			}
			s.sinceRestart++
			for i := range s.parts {
				p := &s.parts[i]
				c := &f.components[p.component]
				h, v, stride := c.h, c.v, f.mcusWide*c.h
				if alone {
					h, v = 1, 1
				}
				if err := s.readBlocks(p, band[p.component][y*v*stride+x*h:], h, v, stride); err != nil {
					return err
				}
			}
		}
	}
	return s.bits.prepare()
}

func (s *scan) readBlocks(p *part, blocks []block, wide, high, stride int) error {
	for y := range high {
		for x := range wide {
			if err := s.bits.prepare(); err != nil {
				return err
			}
			if s.block(s, p, &blocks[y*stride+x]) {
				continue
			}
			if s.bits.at+16 > s.bits.end {
				return io.ErrUnexpectedEOF
			}
			return errors.New("its compressed data is corrupt")
		}
	}
	return nil
}

func (s *scan) restart() error {
	for i := range s.parts {
		s.parts[i].previous = 0
	}
	s.sinceRestart, s.emptyBlocks = 0, 0
	s.restarts++
	return s.bits.restart(s.restarts - 1)
}

// top returns the top n bits, for n from 0 to 63.
func top(bits uint64, n uint) int { return int(bits >> 1 >> (^n & 63)) }

// signed returns the number that the top n bits stand for. Those that start with
// a zero are negative.
func signed(bits uint64, n uint) int16 {
	negative := ^int(int64(bits) >> 63)
	return int16(top(bits, n) + negative&(1-1<<(n&63)))
}

func (s *scan) sequential(p *part, b *block) bool {
	if !s.firstDC(p, b) {
		return false
	}
	r, codes := s.bits, p.ac
	at := r.at
	for k := uint(1); k < 64; k++ {
		bits := r.peek(at)
		entry := codes.decode(bits)
		length, run, size := entry>>8, entry>>4&15, entry&15
		at += length + size
		k += run
		if size != 0 {
			b[zigzag[k&127]&63] = signed(bits<<(length&63), size)
		} else if run != 15 {
			r.at = at
			return entry != 0
		}
	}
	r.at = at
	return true
}

func (s *scan) firstDC(p *part, b *block) bool {
	bits := s.bits.peek(s.bits.at)
	entry := p.dc.decode(bits)
	length, size := entry>>8, entry&255
	if entry == 0 || size > 15 {
		return false
	}
	s.bits.at += length + size
	p.previous += signed(bits<<length, size)
	b[0] = p.previous << s.shift
	return true
}

func (s *scan) refineDC(_ *part, b *block) bool {
	b[0] |= int16(s.bits.peek(s.bits.at)>>63) << s.shift
	s.bits.at++
	return true
}

func (s *scan) firstAC(p *part, b *block) bool {
	if s.emptyBlocks > 0 {
		s.emptyBlocks--
		return true
	}
	r := s.bits
	at := r.at
	for k := s.first; k <= s.last; k++ {
		bits := r.peek(at)
		entry := p.ac.decode(bits)
		length, run, size := entry>>8, entry>>4&15, entry&15
		at += length + size
		bits <<= length & 63
		k += int(run)
		if size != 0 {
			b[zigzag[k&127]&63] = signed(bits, size) << (s.shift & 15)
		} else if run != 15 {
			s.emptyBlocks = 1<<run + top(bits, run) - 1
			r.at = at + run
			return entry != 0
		}
	}
	r.at = at
	return true
}

// refineAC reads one more bit of each coefficient. A run counts only those that
// are still zero, and each other one that it passes takes a bit.
func (s *scan) refineAC(p *part, b *block) bool {
	r, one := s.bits, int16(1)<<s.shift
	at := r.at
	for k := s.first; k <= s.last; k++ {
		run, value := uint(64), int16(0)
		if s.emptyBlocks == 0 {
			bits := r.peek(at)
			entry := p.ac.decode(bits)
			if entry == 0 {
				r.at = at
				return false
			}
			at += entry >> 8
			bits <<= entry >> 8 & 63
			switch run = entry >> 4 & 15; {
			case entry&15 != 0:
				value = signed(bits, 1) * one
				at++
			case run != 15:
				s.emptyBlocks = 1<<run + top(bits, run)
				at, run = at+run, 64
			}
		}
		for ; k <= s.last; k++ {
			c := &b[zigzag[k&127]&63]
			if *c != 0 {
				*c += (*c>>15 | 1) * one & int16(int64(r.peek(at))>>63)
				at++
			} else if run--; int(run) < 0 {
				*c = value
				break
			}
		}
	}
	r.at, s.emptyBlocks = at, max(s.emptyBlocks-1, 0)
	return true
}

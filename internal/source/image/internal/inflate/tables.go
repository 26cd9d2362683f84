package inflate

import (
	"encoding/binary"
	"math/bits"
)

// entry says what a code means. The assembly knows this layout:
//
//	bits 0–7    how many bits it takes, its extra bits included
//	bits 8–13   how many of those are the code; or how many literals it holds; or
//	            how many bits index the second table
//	bits 14–15  special and literal
//	bits 16–31  its value: a base, one or two literals, or where a second table is
type entry uint32

const (
	special entry = 1 << 14
	literal entry = 1 << 15

	// The values of a special entry that is not a second table.
	unused, endOfBlock = 0, 1

	longestCode               = 15
	literalBits, distanceBits = 11, 8 // index the first tables
	literalCodes              = 288
	distanceCodes             = 32
)

func (e entry) total() uint { return uint(e & 63) }
func (e entry) code() uint  { return uint(e >> 8 & 63) }
func (e entry) value() int  { return int(e >> 16) }

func (e entry) plusExtra(bits uint64) int {
	return e.value() + int(bits&(1<<e.total()-1)>>e.code())
}

// tables has room for a second table for every code.
type tables struct {
	literals  [1<<literalBits + literalCodes<<(longestCode-literalBits)]entry
	distances [1<<distanceBits + distanceCodes<<(longestCode-distanceBits)]entry
	lengths   [literalCodes + distanceCodes]uint8
	fixed     bool // they hold the fixed codes
}

func lookup(table []entry, first uint, bits uint64) entry {
	e := table[bits&(1<<first-1)]
	if e&special != 0 && e.value() > endOfBlock {
		return table[e.value()+int(bits>>first&(1<<e.code()-1))]
	}
	return e
}

// A meaning returns a symbol's entry, given the length of its code.
type meaning func(symbol int, length entry) entry

func literalOrLength(symbol int, length entry) entry {
	switch n := symbol - 257; {
	case symbol < 256:
		return entry(symbol)<<16 | literal | 1<<8 | length
	case symbol == 256:
		return endOfBlock<<16 | special | length
	case n < 8:
		return based(3+n, 0, length)
	case n < 28:
		return based(3+(4+n%4)<<(n/4-1), n/4-1, length)
	case n == 28:
		return based(258, 0, length)
	}
	return special | length
}

func distanceOf(symbol int, length entry) entry {
	switch {
	case symbol < 4:
		return based(1+symbol, 0, length)
	case symbol < 30:
		return based(1+(2+symbol%2)<<(symbol/2-1), symbol/2-1, length)
	}
	return special | length
}

func based(base, extra int, length entry) entry {
	return entry(base)<<16 | length<<8 | (length + entry(extra))
}

// build fills a table from the lengths of a canonical code. As in zlib, the only
// codes that may be incomplete have no symbol, or one of one bit.
func build(table []entry, first int, lengths []uint8, mean meaning) bool {
	var counts, next [longestCode + 2]int
	longest := 0
	for _, n := range lengths {
		counts[n]++
		longest = max(longest, int(n))
	}
	for n := 1; n <= longestCode; n++ {
		next[n+1] = (next[n] + counts[n]) << 1
	}
	if spare := 2<<longestCode - next[longestCode+1]; spare < 0 || spare > 0 && longest > 1 {
		return false
	}
	for i := range table[:1<<first] {
		table[i] = special | 1
	}
	free := 1 << first
	for symbol, n := range lengths {
		if n == 0 {
			continue
		}
		code := int(bits.Reverse16(uint16(next[n])) >> (16 - n))
		next[n]++
		part, step := table[:1<<first], 1<<n
		if int(n) > first {
			link, size := &table[code&(1<<first-1)], longest-first
			if link.value() == unused {
				*link = entry(free)<<16 | special | entry(size)<<8
				free += 1 << size
			}
			part, code, step = table[link.value():][:1<<size], code>>first, step>>first
		}
		for e := mean(symbol, entry(n)); code < len(part); code += step {
			part[code] = e
		}
	}
	return true
}

// pairLiterals joins each literal to the next, where one index holds both codes. It
// goes backwards, since the second is found at a lower index and must still be single.
func (t *tables) pairLiterals() {
	for i := 1<<literalBits - 1; i >= 0; i-- {
		e := t.literals[i]
		second := t.literals[i>>e.total()]
		pair := e + second>>16<<24 + 1<<8 + second&63
		if e&second&literal != 0 && pair.total() <= literalBits {
			e = pair
		}
		t.literals[i] = e
	}
}

func (t *tables) set(literals, distances int) error {
	if !build(t.literals[:], literalBits, t.lengths[:literals], literalOrLength) ||
		!build(t.distances[:], distanceBits, t.lengths[literals:][:distances], distanceOf) {
		return ErrCorrupt
	}
	t.pairLiterals()
	return nil
}

func (d *Decoder) blockHeader() error {
	d.refill()
	head, err := d.take(3)
	if err != nil {
		return err
	}
	d.last = head&1 != 0
	switch head >> 1 {
	case 0:
		var size [4]byte
		if err := d.ReadBytes(size[:]); err != nil {
			return err
		}
		if d.stored = int(binary.LittleEndian.Uint16(size[:])); d.stored == int(^binary.LittleEndian.Uint16(size[2:])) {
			return nil
		}
	case 1:
		d.coded = true
		return d.fixedCodes()
	case 2:
		d.coded, d.fixed = true, false
		return d.dynamicCodes()
	}
	return ErrCorrupt
}

func (t *tables) fixedCodes() error {
	if t.fixed {
		return nil
	}
	symbol := 0
	for _, run := range [][2]int{{144, 8}, {256, 9}, {280, 7}, {literalCodes, 8}, {len(t.lengths), 5}} {
		for ; symbol < run[0]; symbol++ {
			t.lengths[symbol] = uint8(run[1])
		}
	}
	t.fixed = true
	return t.set(literalCodes, distanceCodes)
}

func (d *Decoder) dynamicCodes() error {
	head, err := d.take(14)
	if err != nil {
		return err
	}
	literals, distances := 257+head&31, 1+head>>5&31
	var lengths [19]uint8
	for _, symbol := range []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}[:4+head>>10] {
		d.refill()
		n, err := d.take(3)
		if err != nil {
			return err
		}
		lengths[symbol] = uint8(n)
	}
	const longest = 7
	var table [1 << longest]entry
	plain := func(symbol int, length entry) entry { return based(symbol, 0, length) }
	if literals > 286 || distances > 30 || !build(table[:], longest, lengths[:], plain) {
		return ErrCorrupt
	}
	all := d.lengths[:literals+distances]
	for i := 0; i < len(all); {
		d.refill()
		symbol, err := d.number(table[d.bits%uint64(len(table))])
		if err != nil {
			return err
		}
		length, times := uint8(symbol), 1
		if symbol >= 16 {
			extra, err := d.take([]uint{2, 3, 7}[symbol-16])
			if err != nil {
				return err
			}
			length, times = 0, extra+[]int{3, 3, 11}[symbol-16]
		}
		if symbol == 16 && i == 0 || i+times > len(all) {
			return ErrCorrupt
		}
		if symbol == 16 {
			length = all[i-1]
		}
		for range times {
			all[i] = length
			i++
		}
	}
	return d.set(literals, distances)
}

package astc

import (
	"encoding/binary"
	"math/bits"
)

// A word is a block's 128 bits. Bit 0 is the low bit of the first byte.
type word struct{ lo, hi uint64 }

func loadWord(src []byte) word {
	return word{binary.LittleEndian.Uint64(src), binary.LittleEndian.Uint64(src[8:])}
}

func (w word) store(dst []byte) {
	binary.LittleEndian.PutUint64(dst, w.lo)
	binary.LittleEndian.PutUint64(dst[8:], w.hi)
}

// field returns the n bits from pos up, where n is at most 32.
func (w word) field(pos, n int) int {
	v := w.lo>>uint(pos) | w.hi<<uint(64-pos)
	if pos >= 64 {
		v = w.hi >> uint(pos-64)
	}
	return int(v & (1<<uint(n) - 1))
}

// put sets the bits of v from pos up.
func (w *word) put(pos, v int) {
	if pos >= 64 {
		w.hi |= uint64(v) << uint(pos-64)
		return
	}
	w.lo |= uint64(v) << uint(pos)
	w.hi |= uint64(v) >> uint(64-pos)
}

// reversed mirrors the word, since weights grow down from its top.
func (w word) reversed() word { return word{bits.Reverse64(w.hi), bits.Reverse64(w.lo)} }

// A quant is one of the ranges in which a block can store integers, as an index
// into ranges. Weights use the first twelve, and colours those from quant6 up.
type quant uint8

const (
	quant6       quant = 4
	quant256     quant = 20
	weightQuants       = 12
)

// A value in a range is some plain low bits under a digit of base 1, 3 or 5.
var ranges = [quant256 + 1]struct{ base, bits int }{
	{1, 1}, {3, 0}, {1, 2}, {5, 0}, {3, 1}, {1, 3}, {5, 1}, {3, 2}, {1, 4}, {5, 2}, {3, 3},
	{1, 5}, {5, 3}, {3, 4}, {1, 6}, {5, 4}, {3, 5}, {1, 7}, {5, 5}, {3, 6}, {1, 8},
}

func (q quant) levels() int { return ranges[q].base << ranges[q].bits }

// size returns the bits that a sequence of n values takes.
func (q quant) size(n int) int {
	plain := n * ranges[q].bits
	switch ranges[q].base {
	case 3:
		return plain + (8*n+4)/5
	case 5:
		return plain + (7*n+2)/3
	}
	return plain
}

// colourQuant returns the widest range in which n values fit in room bits.
func colourQuant(n, room int) (q quant, ok bool) {
	for q = quant256; q >= quant6; q-- {
		if q.size(n) <= room {
			return q, true
		}
	}
	return 0, false
}

// A digitCode packs a group of digits into one number, whose bits are dealt out
// behind the plain bits of the group's values.
type digitCode struct {
	shares []int // how many of the number's bits follow each value
	digits [256][5]uint8
	number [243]uint8 // by the digits read as one integer, the first lowest
}

var digitCodes = [6]*digitCode{
	1: {shares: []int{0}},
	3: newDigitCode(3, []int{2, 2, 1, 2, 1}, 256, trits),
	5: newDigitCode(5, []int{3, 2, 2}, 128, quints),
}

func newDigitCode(base int, shares []int, numbers int, split func(int) [5]int) *digitCode {
	c := &digitCode{shares: shares}
	// Where numbers are synonyms the lowest wins: a short last group drops the
	// high bits, which must then be zero.
	for n := numbers - 1; n >= 0; n-- {
		digits, whole := split(n), 0
		for i := len(shares) - 1; i >= 0; i-- {
			c.digits[n][i] = uint8(digits[i])
			whole = whole*base + digits[i]
		}
		c.number[whole] = uint8(n)
	}
	return c
}

func trits(n int) (t [5]int) {
	c := n & 31
	switch {
	case n>>2&7 == 7:
		c = n>>5<<2 | n&3
		t[4], t[3] = 2, 2
	case n>>5&3 == 3:
		t[4], t[3] = 2, n>>7
	default:
		t[4], t[3] = n>>7, n>>5&3
	}
	switch {
	case c&3 == 3:
		t[2], t[1], t[0] = 2, c>>4, c>>2&2|c>>2&^(c>>3)&1
	case c>>2&3 == 3:
		t[2], t[1], t[0] = 2, 2, c&3
	default:
		t[2], t[1], t[0] = c>>4, c>>2&3, c&3
	}
	return t
}

func quints(n int) (q [5]int) {
	if n>>1&3 == 3 && n>>5 == 0 {
		if n&1 == 1 {
			return [5]int{4, 4, 4}
		}
		return [5]int{4, 4, n >> 3}
	}
	c := n & 31
	q[2] = n >> 5
	if n>>1&3 == 3 {
		q[2], c = 4, n&0x19|(^n>>5&3)<<1
	}
	if c&7 == 5 {
		q[1], q[0] = 4, c>>3
	} else {
		q[1], q[0] = c>>3, c&7
	}
	return q
}

// read fills values from the integer sequence that starts at pos.
func (q quant) read(values []uint8, w word, pos int) {
	plain, code := ranges[q].bits, digitCodes[ranges[q].base]
	for len(values) > 0 {
		group := values[:min(len(values), len(code.shares))]
		number, have := 0, 0
		for i := range group {
			group[i] = uint8(w.field(pos, plain))
			number |= w.field(pos+plain, code.shares[i]) << have
			have += code.shares[i]
			pos += plain + code.shares[i]
		}
		for i := range group {
			group[i] |= code.digits[number][i] << plain
		}
		values = values[len(group):]
	}
}

// write stores values as an integer sequence that starts at pos. It reads whole
// groups, so the capacity of values must hold four zeros past its length.
func (q quant) write(w *word, pos int, values []uint8) {
	n := uint(ranges[q].bits) & 15
	low := 1<<n - 1
	switch ranges[q].base {
	case 1:
		for i := 0; i < len(values); i += 4 {
			v := values[i : i+4]
			w.put(pos, int(v[0])|int(v[1])<<n|int(v[2])<<(2*n)|int(v[3])<<(3*n))
			pos += int(4 * n)
		}
	case 3:
		for i := 0; i < len(values); i += 5 {
			v := values[i : i+5]
			a, b, c, d, e := int(v[0]), int(v[1]), int(v[2]), int(v[3]), int(v[4])
			t := int(digitCodes[3].number[a>>n+b>>n*3+c>>n*9+d>>n*27+e>>n*81])
			w.put(pos, a&low|(t&3|b&low<<2)<<n|(t>>2&3|c&low<<2)<<(2*n+2)|
				(t>>4&1|d&low<<1)<<(3*n+4)|(t>>5&3|e&low<<2)<<(4*n+5)|t>>7<<(5*n+7))
			pos += int(5*n + 8)
		}
	case 5:
		for i := 0; i < len(values); i += 3 {
			v := values[i : i+3]
			a, b, c := int(v[0]), int(v[1]), int(v[2])
			t := int(digitCodes[5].number[a>>n+b>>n*5+c>>n*25])
			w.put(pos, a&low|(t&7|b&low<<3)<<n|(t>>3&3|c&low<<2)<<(2*n+3)|t>>5<<(3*n+5))
			pos += int(3*n + 7)
		}
	}
}

// A spread is how a range with a digit is stretched over the full scale: the
// digit times step, plus a pattern for each plain bit above the lowest. The
// lowest bit mirrors the result.
type spread struct {
	step     int
	patterns []int
}

var colourSpreads = map[int]spread{
	6: {204, nil}, 12: {93, []int{0x116}}, 24: {44, []int{0x085, 0x10a}},
	48: {22, []int{0x041, 0x082, 0x104}}, 96: {11, []int{0x020, 0x040, 0x081, 0x102}},
	192: {5, []int{0x010, 0x020, 0x040, 0x080, 0x101}},
	10:  {113, nil}, 20: {54, []int{0x10c}}, 40: {26, []int{0x082, 0x105}},
	80: {13, []int{0x040, 0x081, 0x102}}, 160: {6, []int{0x020, 0x040, 0x080, 0x101}},
}

var weightSpreads = map[int]spread{
	6: {50, nil}, 12: {23, []int{0x45}}, 24: {11, []int{0x21, 0x42}},
	10: {28, nil}, 20: {13, []int{0x42}},
}

// stretch widens the stored value v to width bits.
func (q quant) stretch(v, width int, spreads map[int]spread) int {
	plain := ranges[q].bits
	if ranges[q].base == 1 {
		v <<= width - plain
		for have := plain; have < width; have *= 2 {
			v |= v >> have
		}
		return v
	}
	s := spreads[q.levels()]
	t := v >> plain * s.step
	for i, pattern := range s.patterns {
		t += v >> (i + 1) & 1 * pattern
	}
	mirror := v & 1 * (2<<width - 1)
	return mirror&(1<<(width-1)) | (t^mirror)>>2
}

// colourValue gives each stored colour value on the scale 0 to 255.
var colourValue = func() (table [quant256 + 1][256]uint8) {
	for q := quant6; q <= quant256; q++ {
		for v := range q.levels() {
			table[q][v] = uint8(q.stretch(v, 8, colourSpreads))
		}
	}
	return table
}()

// weightValue gives each stored weight on the scale 0 to 64.
var weightValue = func() (table [weightQuants][32]uint8) {
	for q := range quant(weightQuants) {
		for v := range q.levels() {
			if ranges[q].bits == 0 {
				table[q][v] = uint8(v * 64 / (q.levels() - 1))
				continue
			}
			w := q.stretch(v, 6, weightSpreads)
			if w > 32 {
				w++
			}
			table[q][v] = uint8(w)
		}
	}
	return table
}()

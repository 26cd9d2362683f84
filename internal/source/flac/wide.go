package flac

import (
	"bufio"
	"cmp"
	"errors"
	"math/bits"
)

// Blocks of more than 24 bits, by RFC 9639. The difference of two channels may
// need 33, so samples are 64 bits wide until the channels are restored.

var errBlock = errors.New("not a valid block")

// bitReader gives zeros after its first failure.
type bitReader struct {
	r    *bufio.Reader
	held uint64
	n    int
	crc  uint16 // of the bytes taken
	err  error
}

func (b *bitReader) unsigned(n int) int64 {
	for b.n < n {
		next, err := b.r.ReadByte()
		b.err = cmp.Or(b.err, err)
		b.held, b.n, b.crc = b.held<<8|uint64(next), b.n+8, b.crc^uint16(next)<<8
		for range 8 {
			b.crc = b.crc<<1 ^ 0x8005*(b.crc>>15)
		}
	}
	b.n -= n
	return int64(b.held >> b.n & (1<<n - 1))
}

func (b *bitReader) signed(n int) int64 { return b.unsigned(n) << (64 - n) >> (64 - n) }

func (b *bitReader) unary() (zeros int64) {
	for b.unsigned(1) == 0 && b.err == nil {
		zeros++
	}
	return zeros
}

// The ways to store two channels as one and a difference.
const (
	leftSide = 8 + iota
	sideRight
	midSide
)

func decodeWide(r *bufio.Reader, depth int) ([][]int32, error) {
	b := &bitReader{r: r}
	size, layout := b.header()
	if size == 0 {
		return nil, cmp.Or(b.err, errBlock)
	}
	wide := make([][]int64, layout+1)
	if layout >= leftSide {
		wide = wide[:2]
	}
	for c := range wide {
		width := depth
		if layout == sideRight && c == 0 || (layout == leftSide || layout == midSide) && c == 1 {
			width++
		}
		if wide[c] = make([]int64, size); !b.channel(wide[c], width) {
			return nil, cmp.Or(b.err, errBlock)
		}
	}
	b.n = 0
	if b.unsigned(16); b.err != nil || b.crc != 0 {
		return nil, cmp.Or(b.err, errBlock)
	}
	for i := 0; i < size && layout >= leftSide; i++ {
		switch x, y := wide[0][i], wide[1][i]; layout {
		case leftSide:
			wide[1][i] = x - y
		case sideRight:
			wide[0][i] = x + y
		default:
			sum := x<<1 | y&1
			wide[0][i], wide[1][i] = (sum+y)>>1, (sum-y)>>1
		}
	}
	block := make([][]int32, len(wide))
	for c := range block {
		block[c] = make([]int32, size)
		for i, s := range wide[c] {
			block[c][i] = int32(s)
		}
	}
	return block, nil
}

// header returns a size of 0 for a bad one. The block's checksum covers it.
func (b *bitReader) header() (size, layout int) {
	sync, sizeCode, rateCode := b.unsigned(16), int(b.unsigned(4)), b.unsigned(4)
	layout = int(b.unsigned(8) >> 4)
	for range bits.LeadingZeros8(^uint8(b.unsigned(8))) - 1 { // the block's number
		b.unsigned(8)
	}
	switch {
	case sync>>1 != 0x7ffc || layout > midSide || sizeCode == 0:
		return 0, 0
	case sizeCode == 1:
		size = 192
	case sizeCode <= 5:
		size = 144 << sizeCode
	case sizeCode <= 7:
		size = int(b.unsigned(8*(sizeCode-5))) + 1
	default:
		size = 1 << sizeCode
	}
	b.unsigned([16]int{12: 8, 13: 16, 14: 16}[rateCode] + 8) // and the header's checksum
	return size, layout
}

var fixedPredictors = [][]int64{{}, {1}, {2, -1}, {3, -3, 1}, {4, -6, 4, -1}}

func (b *bitReader) channel(s []int64, width int) bool {
	const constant, verbatim, fixed, linear = 0, 1, 8, 32
	kind, wasted := int(b.unsigned(7)), 0
	if b.unsigned(1) == 1 {
		wasted = int(min(b.unary(), 64)) + 1
	}
	var order int // how many samples are stored as they are
	switch width -= wasted; {
	case kind == constant:
		order = 1
	case kind == verbatim:
		order = len(s)
	case kind >= fixed && kind < fixed+len(fixedPredictors):
		order = kind - fixed
	case kind >= linear && kind < 2*linear:
		order = kind - linear + 1
	default:
		return false
	}
	if width < 1 || order > len(s) {
		return false
	}
	for i := range order {
		s[i] = b.signed(width)
	}
	var weights []int64
	var shift int64
	switch {
	case kind == constant:
		weights = fixedPredictors[1]
	case kind >= linear:
		precision := int(b.unsigned(4)) + 1
		shift = b.signed(5)
		for range order {
			weights = append(weights, b.signed(precision))
		}
	case kind >= fixed:
		weights = fixedPredictors[order]
	}
	if shift < 0 || kind >= fixed && !b.residuals(s, order) {
		return false
	}
	for i := order; i < len(s); i++ {
		var sum int64
		for j, w := range weights {
			sum += w * s[i-1-j]
		}
		s[i] += sum >> shift
	}
	for i := range s {
		s[i] <<= wasted
	}
	return b.err == nil
}

func (b *bitReader) residuals(s []int64, order int) bool {
	parameterBits, parts := 4+int(b.unsigned(2)), 1<<b.unsigned(4)
	each := len(s) / parts
	if parameterBits > 5 || each*parts != len(s) || each < order {
		return false
	}
	for start := 0; start < len(s); start += each {
		part, k := s[max(start, order):start+each], int(b.unsigned(parameterBits))
		if k == 1<<parameterBits-1 { // stored plainly
			width := int(b.unsigned(5))
			for i := range part {
				part[i] = b.signed(width)
			}
			continue
		}
		for i := range part {
			v := b.unary()<<k | b.unsigned(k)
			part[i] = v>>1 ^ -(v & 1)
		}
	}
	return true
}

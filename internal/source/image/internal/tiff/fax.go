package tiff

import (
	"bufio"
	"cmp"
	"errors"
	"strconv"
	"strings"
	"sync"
)

// faxReader decodes ITU-T T.4 and T.6, giving a whole row at each Read, with 1
// for black. golang.org/x/image/ccitt lacks three of the five kinds: bare runs,
// and Group 3 with fill bits (ImageMagick's) or with two dimensions.
type faxReader struct {
	source         *bufio.Reader
	scheme         int
	twoDimensional bool // in Group 3
	width          int
	// Where the color changes in this row and the one above. Rows start white.
	changes, above []int

	current, left byte // the byte being read, and how many bits it has left
	err           error
}

var errFax = errors.New("its fax data is corrupt")

func newFaxReader(source *bufio.Reader, f *File) *faxReader {
	return &faxReader{source: source, scheme: f.compression.scheme, twoDimensional: f.group3Options&1 != 0, width: f.chunkWidth}
}

func (r *faxReader) Read(row []byte) (int, error) {
	r.above, r.changes = append(r.changes, r.width, r.width, r.width), r.above[:0]
	relative := r.scheme == faxGroup4
	switch r.scheme {
	case faxRuns:
		r.left = 0
	case faxGroup3:
		r.skipEndOfLine()
		relative = r.twoDimensional && r.bit() == 0
	}
	if relative {
		r.relativeRow()
	} else {
		for x := 0; x < r.width && r.err == nil; {
			x = r.run(x)
		}
	}
	if r.err != nil {
		return 0, r.err
	}
	clear(row)
	for i := 1; i < len(r.changes); i += 2 {
		for x := r.changes[i-1]; x < r.changes[i]; x++ {
			row[x>>3] |= 0x80 >> (x & 7)
		}
	}
	return len(row), nil
}

func (r *faxReader) bit() int {
	if r.left == 0 {
		var err error
		r.current, err = r.source.ReadByte()
		r.left, r.err = 8, cmp.Or(r.err, err)
	}
	r.left--
	return int(r.current >> r.left & 1)
}

// skipEndOfLine passes the next one that follows at least eleven zeros.
func (r *faxReader) skipEndOfLine() {
	for zeros := 0; r.err == nil; zeros++ {
		if r.bit() == 1 {
			if zeros >= 11 {
				return
			}
			zeros = -1
		}
	}
}

func (r *faxReader) fail() { r.err = cmp.Or(r.err, errFax) }

// change records a change of color, and returns where it is.
func (r *faxReader) change(x int) int {
	// Runs of no length would otherwise let a row's list grow without end.
	if n := len(r.changes); x < 0 || n > 0 && x < r.changes[n-1] || n > 2*r.width+2 {
		r.fail()
	}
	r.changes = append(r.changes, min(x, r.width))
	return min(x, r.width)
}

// run reads a run of the current color from x, and returns its end.
func (r *faxReader) run(x int) int {
	lengths := &runLengths()[len(r.changes)&1]
	for code := 1; r.err == nil; {
		if code = code<<1 | r.bit(); code >= len(lengths) {
			r.fail()
		} else if length := int(lengths[code]) - 1; length >= 64 {
			x, code = x+length, 1
		} else if length >= 0 {
			return r.change(x + length)
		}
	}
	return x
}

// relativeRow reads a row that is coded against the one above.
func (r *faxReader) relativeRow() {
	// next indexes the first change above that is right of x, to the other color.
	for x, next := -1, 0; x < r.width && r.err == nil; {
		for next > 0 && r.above[next-1] > x {
			next--
		}
		for r.above[next] <= x || next&1 != len(r.changes)&1 {
			next++
		}
		zeros := 0
		for zeros < 6 && r.bit() == 0 {
			zeros++
		}
		switch zeros {
		case 0:
			x = r.change(r.above[next])
		case 1, 4, 5: // one, two or three to either side
			x = r.change(r.above[next] + max(zeros-2, 1)*(2*r.bit()-1))
		case 2:
			x = r.run(r.run(max(x, 0)))
		case 3:
			x = r.above[next+1]
		default:
			r.fail()
		}
	}
	r.changes = append(r.changes, r.width)
}

// runLengths has, for white and for black, one more than the length of each code
// that is written after a leading one.
var runLengths = sync.OnceValue(func() *[2][1 << 14]uint16 {
	tables := new([2][1 << 14]uint16)
	for color, codes := range []string{whiteCodes, blackCodes} {
		for i, code := range strings.Fields(codes + longCodes) {
			index, _ := strconv.ParseUint("1"+code, 2, 14)
			tables[color][index] = uint16(max(i, (i-63)*64) + 1)
		}
	}
	return tables
})

// T.4's codes for runs of 0 to 63, and then of each multiple of 64.
const (
	whiteCodes = `
		00110101 000111 0111 1000 1011 1100 1110 1111 10011 10100 00111 01000 001000 000011 110100 110101 101010
		101011 0100111 0001100 0001000 0010111 0000011 0000100 0101000 0101011 0010011 0100100 0011000 00000010
		00000011 00011010 00011011 00010010 00010011 00010100 00010101 00010110 00010111 00101000 00101001
		00101010 00101011 00101100 00101101 00000100 00000101 00001010 00001011 01010010 01010011 01010100
		01010101 00100100 00100101 01011000 01011001 01011010 01011011 01001010 01001011 00110010 00110011
		00110100 11011 10010 010111 0110111 00110110 00110111 01100100 01100101 01101000 01100111 011001100
		011001101 011010010 011010011 011010100 011010101 011010110 011010111 011011000 011011001 011011010
		011011011 010011000 010011001 010011010 011000 010011011`
	blackCodes = `
		0000110111 010 11 10 011 0011 0010 00011 000101 000100 0000100 0000101 0000111 00000100 00000111
		000011000 0000010111 0000011000 0000001000 00001100111 00001101000 00001101100 00000110111 00000101000
		00000010111 00000011000 000011001010 000011001011 000011001100 000011001101 000001101000 000001101001
		000001101010 000001101011 000011010010 000011010011 000011010100 000011010101 000011010110 000011010111
		000001101100 000001101101 000011011010 000011011011 000001010100 000001010101 000001010110 000001010111
		000001100100 000001100101 000001010010 000001010011 000000100100 000000110111 000000111000 000000100111
		000000101000 000001011000 000001011001 000000101011 000000101100 000001011010 000001100110 000001100111
		0000001111 000011001000 000011001001 000001011011 000000110011 000000110100 000000110101 0000001101100
		0000001101101 0000001001010 0000001001011 0000001001100 0000001001101 0000001110010 0000001110011
		0000001110100 0000001110101 0000001110110 0000001110111 0000001010010 0000001010011 0000001010100
		0000001010101 0000001011010 0000001011011 0000001100100 0000001100101`
	longCodes = `
		00000001000 00000001100 00000001101 000000010010 000000010011 000000010100 000000010101 000000010110
		000000010111 000000011100 000000011101 000000011110 000000011111`
)

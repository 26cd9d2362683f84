package psd

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/zlib"
)

// Kinds of compression.
const (
	raw = iota
	runLength
	zip
	zipPredicted
)

// plane is where a channel's rows are stored.
type plane struct {
	file               io.ReaderAt
	at, end            int64
	compression, depth int
	width, height      int
	countSize          int // of each entry in the table of packed rows' lengths
}

func (d *Document) planeAt(c cursor, width, height int) plane {
	p := plane{file: d.file, compression: c.u16(), depth: d.depth, width: width, height: height, countSize: 2}
	p.at, p.end = c.at, c.end
	if d.wide {
		p.countSize = 4
	}
	if p.compression > zipPredicted {
		*c.err = unsupported(fmt.Sprintf("compression %d", p.compression))
	}
	return p
}

func (p plane) rowSize() int64 { return (int64(p.width)*int64(p.depth) + 7) / 8 }

// zipped planes can only be read from their start.
func (p plane) zipped() bool { return p.compression >= zip }

func (p plane) leastSize() int64 {
	switch p.compression {
	case raw:
		return p.rowSize() * int64(p.height)
	case runLength:
		return (int64(p.countSize) + (p.rowSize()+127)/128*2) * int64(p.height)
	}
	return p.rowSize() * int64(p.height) / 1032 // the most that deflate packs into a byte
}

// rowReader reads a plane's rows in order.
type rowReader struct {
	plane
	data, counts io.Reader
}

// open starts reading at a row, in pieces of the given size.
func (p plane) open(row int, piece int64) (*rowReader, error) {
	from := func(at, piece int64) *bufio.Reader {
		size := max(p.end-at, 0)
		return bufio.NewReaderSize(io.NewSectionReader(p.file, at, size), int(min(piece, size)))
	}
	r := &rowReader{plane: p}
	var err error
	switch p.compression {
	case raw:
		r.data = from(p.at+int64(row)*p.rowSize(), piece)
	case runLength:
		r.counts = from(p.at, 4096)
		at := p.at + int64(p.height)*int64(p.countSize)
		count := make([]byte, p.countSize)
		for i := 0; i < row && err == nil; i++ {
			_, err = io.ReadFull(r.counts, count)
			at += bigEndian(count)
		}
		r.data = from(at, piece)
	default:
		if r.data, err = zlib.NewReader(from(p.at, piece)); err == nil {
			_, err = io.CopyN(io.Discard, r.data, int64(row)*p.rowSize())
		}
	}
	return r, err
}

// scratch is room for one row, which the readers of a thread share.
type scratch struct{ row, packed []byte }

// grow returns n bytes of a buffer, with slack after them for whole words.
func grow(buffer *[]byte, n int) []byte {
	if len(*buffer) < n+8 {
		*buffer = make([]byte, n+n/4+8)
	}
	return (*buffer)[:n]
}

// next returns a row of big-endian samples, which lasts until s is used again.
func (r *rowReader) next(s *scratch) ([]byte, error) {
	row := grow(&s.row, int(r.rowSize()))
	if r.compression != runLength {
		_, err := io.ReadFull(r.data, row)
		if r.compression == zipPredicted {
			row = r.unpredict(row, s)
		}
		return row, err
	}
	count := grow(&s.packed, r.countSize)
	if _, err := io.ReadFull(r.counts, count); err != nil {
		return nil, err
	}
	size := bigEndian(count)
	if size > 3*int64(len(row))+256 {
		return nil, errors.New("a packed row is far longer than its texels")
	}
	packed := grow(&s.packed, int(size))
	if _, err := io.ReadFull(r.data, packed); err != nil {
		return nil, err
	}
	return row, unpackBits(row, packed)
}

// unpackBits fills dst, and may write up to eight bytes past it.
func unpackBits(dst, src []byte) error {
	for len(dst) > 0 {
		if len(src) < 2 {
			return errors.New("a packed row ends before its texels do")
		}
		switch n := int(int8(src[0])); {
		case n >= 0:
			n = copy(dst, src[1:min(n+2, len(src))])
			dst, src = dst[n:], src[1+n:]
		case n == -128:
			src = src[1:]
		default:
			n = min(1-n, len(dst))
			for i, word := 0, uint64(src[1])*0x0101010101010101; i < n; i += 8 {
				binary.LittleEndian.PutUint64(dst[i:i+8], word)
			}
			dst, src = dst[n:], src[2:]
		}
	}
	return nil
}

// unpredict sums differences. A row of floats is stored as all its first bytes,
// then all its second bytes and so on, and the differences are between bytes.
func (p plane) unpredict(row []byte, s *scratch) []byte {
	if p.depth == 16 {
		var sum uint16
		for rest := row; len(rest) >= 2; rest = rest[2:] {
			sum += binary.BigEndian.Uint16(rest)
			binary.BigEndian.PutUint16(rest, sum)
		}
		return row
	}
	var sum byte
	for i, step := range row {
		sum += step
		row[i] = sum
	}
	if p.depth != 32 {
		return row
	}
	floats := grow(&s.packed, len(row))
	for i := range 4 {
		for x, b := range row[i*p.width:][:p.width] {
			floats[4*x+i] = b
		}
	}
	return floats
}

// nextFloats reads a row's samples from column x on, as 0 to 1 or as HDR values.
func (r *rowReader) nextFloats(dst []float32, x int, s *scratch) error {
	row, err := r.next(s)
	if err != nil {
		return err
	}
	switch r.depth {
	case 1:
		for i := range dst {
			dst[i] = float32(^row[(x+i)/8] >> (7 - (x+i)%8) & 1) // A set bit is black.
		}
	case 8:
		for i, v := range row[x:][:len(dst)] {
			dst[i] = float32(v) / 255
		}
	case 16:
		for i := range dst {
			dst[i] = float32(binary.BigEndian.Uint16(row[2*(x+i):])) / 65535
		}
	default:
		for i := range dst {
			const largest = 65504 // of half floats
			dst[i] = 0
			if v := math.Float32frombits(binary.BigEndian.Uint32(row[4*(x+i):])); !math.IsNaN(float64(v)) {
				dst[i] = min(max(v, -largest), largest)
			}
		}
	}
	return nil
}

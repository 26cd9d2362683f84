// Package inflate decodes DEFLATE (RFC 1951) straight into the caller's buffers.
//
// Inflating a PNG cannot be shared between threads, so it bounds the speed of a
// cook. This decoder is there because it is much faster than compress/flate and
// klauspost's: it has no window to copy out of, takes two literals in one lookup,
// and has its inner loop in assembly.
package inflate

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
)

// Window is how far back a match can reach.
const Window = 32 << 10

// ErrCorrupt reports data that is not DEFLATE.
var ErrCorrupt = errors.New("its compressed data is corrupt")

// Decoder reads one stream, and the bytes after it.
type Decoder struct {
	tables // first, where the assembly expects it
	src    io.Reader
	err    error  // what src returned last
	in     []byte // read from src; what lies before at is spent
	at     int

	// The low count bits of bits are the next in the stream. Those above are zero,
	// or else the ones that follow.
	bits  uint64
	count uint

	coded, last bool // in a block of codes; in or past the last block
	stored      int  // bytes left in a stored block
	// A match that did not fit the buffer has length bytes left.
	length, distance int
}

// NewDecoder returns a decoder that reads src in pieces of this size.
func NewDecoder(src io.Reader, piece int) *Decoder {
	return &Decoder{src: src, in: make([]byte, 0, max(piece, 64))}
}

// Fill decodes into buf from at on, and returns where it stopped, which is short of
// the end only if the stream has ended. Before at must lie the output so far, or at
// least the last Window bytes of it.
func (d *Decoder) Fill(buf []byte, at int) (int, error) {
	var err error
	for at < len(buf) && err == nil {
		switch {
		case d.length > 0:
			n := min(d.length, len(buf)-at)
			repeat(buf[at-d.distance:at+n], d.distance)
			at, d.length = at+n, d.length-n
		case d.stored > 0:
			n := min(d.stored, len(buf)-at)
			err = d.ReadBytes(buf[at : at+n])
			at, d.stored = at+n, d.stored-n
		case d.coded:
			at, err = d.symbol(buf, d.hurry(buf, at))
		case d.last:
			return at, nil
		default:
			err = d.blockHeader()
		}
	}
	return at, err
}

// repeat fills b with copies of its first n bytes.
func repeat(b []byte, n int) {
	for n < len(b) {
		n += copy(b[n:], b[:n])
	}
}

// ReadBytes skips to a whole byte, and reads bytes that are not compressed.
func (d *Decoder) ReadBytes(p []byte) error {
	d.bits, d.count = d.bits>>(d.count%8), d.count&^7
	for ; d.count > 0 && len(p) > 0; p = p[1:] {
		p[0], d.bits, d.count = byte(d.bits), d.bits>>8, d.count-8
	}
	for len(p) > 0 {
		if !d.more() {
			return d.cutShort()
		}
		n := copy(p, d.in[d.at:])
		p, d.at, d.bits = p[n:], d.at+n, 0
	}
	return nil
}

// more reports whether there is input, and reads some if need be.
func (d *Decoder) more() bool {
	for d.at == len(d.in) && d.err == nil {
		var n int
		n, d.err = d.src.Read(d.in[:cap(d.in)])
		d.in, d.at = d.in[:n], 0
	}
	return d.at < len(d.in)
}

// InputErr returns the error that reading has met, if not the plain end.
func (d *Decoder) InputErr() error {
	if errors.Is(d.err, io.EOF) {
		return nil
	}
	return d.err
}

func (d *Decoder) cutShort() error { return cmp.Or(d.InputErr(), io.ErrUnexpectedEOF) }

// refill leaves enough bits for any one match, unless the input ends.
func (d *Decoder) refill() {
	for d.count < 56 && d.more() {
		d.bits |= uint64(d.in[d.at]) << d.count
		d.at, d.count = d.at+1, d.count+8
	}
}

// take returns the next n bits, which refill has loaded if the input has them.
func (d *Decoder) take(n uint) (int, error) {
	if n > d.count {
		return 0, d.cutShort()
	}
	v := d.bits & (1<<n - 1)
	d.bits, d.count = d.bits>>n, d.count-n
	return int(v), nil
}

// number takes a code and its extra bits.
func (d *Decoder) number(e entry) (int, error) {
	v, err := d.take(e.total())
	if err == nil && e&special != 0 && e.value() == unused {
		err = ErrCorrupt
	}
	return e.value() + v>>e.code(), err
}

// symbol decodes one literal, match or end of block, with every check.
func (d *Decoder) symbol(buf []byte, at int) (int, error) {
	if at == len(buf) {
		return at, nil
	}
	d.refill()
	e := lookup(d.literals[:], literalBits, d.bits)
	if e&literal != 0 {
		buf[at] = byte(e.value())
		_, err := d.take(uint(d.lengths[buf[at]]))
		return at + 1, err
	}
	length, err := d.number(e)
	if err != nil || e&special != 0 {
		d.coded = false
		return at, err
	}
	distance, err := d.number(lookup(d.distances[:], distanceBits, d.bits))
	if err == nil && distance > at {
		err = ErrCorrupt
	}
	d.length, d.distance = length, distance
	return at, err
}

// The fast loops stop this far from the ends of their buffers, so that they can
// read and write whole words without looking.
const inMargin, outMargin = 16, 320

// hurryGo decodes what needs no special care, and leaves the rest to symbol.
func (d *Decoder) hurryGo(buf []byte, at int) int {
	in, next, bits, count := d.in, d.at, d.bits, d.count
	for next+inMargin < len(in) && at+outMargin < len(buf) {
		bits |= binary.LittleEndian.Uint64(in[next:]) << (count & 63)
		next, count = next+int(63-count)>>3, count|56
		e := lookup(d.literals[:], literalBits, bits)
		if e&literal != 0 {
			binary.LittleEndian.PutUint16(buf[at:], uint16(e.value()))
			at, bits, count = at+int(e.code()), bits>>e.total(), count-e.total()
			continue
		}
		rest := bits >> e.total()
		far := lookup(d.distances[:], distanceBits, rest)
		length, distance := e.plusExtra(bits), far.plusExtra(rest)
		if (e|far)&special != 0 || distance > at {
			break
		}
		bits, count = rest>>far.total(), count-e.total()-far.total()
		if length <= 16 && length <= distance {
			*(*[16]byte)(buf[at:]) = [16]byte(buf[at-distance:])
		} else {
			repeat(buf[at-distance:at+length], distance)
		}
		at += length
	}
	d.at, d.bits, d.count = next, bits, count
	return at
}

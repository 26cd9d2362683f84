// Package meshopt decodes the streams of glTF's EXT_meshopt_compression and
// KHR_meshopt_compression.
package meshopt

import (
	"errors"
	"fmt"
)

// The modes of a stream.
const (
	Attributes = "ATTRIBUTES"
	Triangles  = "TRIANGLES"
	Indices    = "INDICES"
)

var (
	errShort   = errors.New("it is cut short")
	errDamaged = errors.New("it is damaged")
)

// Stream describes compressed data, in glTF's terms.
type Stream struct {
	Mode   string
	Filter string // may be empty
	Count  int    // elements
	Stride int    // bytes in each
}

// Check refuses a stream that the format does not allow, or that size bytes are
// too few for. What passes decodes to at most 1,024 times its size.
func (s Stream) Check(size int) error {
	var least int
	switch {
	case s.Count < 0:
		return fmt.Errorf("it cannot have %d elements", s.Count)
	case s.Mode == Attributes && s.Stride > 0 && s.Stride <= 256 && s.Stride%4 == 0:
		least = s.Count / blockElements(s.Stride) * (s.Stride / 4)
	case s.Mode == Triangles && (s.Stride == 2 || s.Stride == 4) && s.Count%3 == 0:
		least = 1 + s.Count/3 + tableSize
	case s.Mode == Indices && (s.Stride == 2 || s.Stride == 4):
		least = 1 + s.Count + sequenceTail
	default:
		return fmt.Errorf("the mode %.20q cannot have %d elements of %d bytes", s.Mode, s.Count, s.Stride)
	}
	if s.Filter != "" && s.Filter != "NONE" && (s.Mode != Attributes || s.filter() == nil) {
		return fmt.Errorf("the filter %.20q cannot apply to %s of %d bytes", s.Filter, s.Mode, s.Stride)
	}
	if size <= 0 || size < least {
		return fmt.Errorf("%d bytes cannot hold %d elements", size, s.Count)
	}
	return nil
}

// Decode returns Count * Stride bytes.
func (s Stream) Decode(data []byte) ([]byte, error) {
	if err := s.Check(len(data)); err != nil {
		return nil, err
	}
	decode, magic := decodeAttributes, byte(0xA0)
	switch s.Mode {
	case Triangles:
		decode, magic = decodeTriangles, 0xE0
	case Indices:
		decode, magic = decodeSequence, 0xD0
	}
	if data[0]&^1 != magic {
		return nil, fmt.Errorf("it starts with the unknown byte 0x%02X", data[0])
	}
	out := make([]byte, s.Count*s.Stride)
	if err := decode(out, s.Stride, int(data[0]&1), data[1:]); err != nil {
		return nil, err
	}
	if filter := s.filter(); filter != nil {
		for at := 0; at < len(out); at += s.Stride {
			filter(out[at:][:s.Stride])
		}
	}
	return out, nil
}

// reader gives zeros past its end, so that loops need not check each read.
type reader struct {
	data  []byte
	short bool
}

var zeros [maxBlock]byte

// take returns the next n bytes, where n is at most maxBlock.
func (r *reader) take(n int) []byte {
	if n > len(r.data) {
		r.short = true
		return zeros[:n]
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) byte() byte { return r.take(1)[0] }

func (r *reader) varint() (v uint32) {
	for shift := 0; shift < 32; shift += 7 {
		b := r.byte()
		if v |= uint32(b&0x7F) << shift; b < 0x80 {
			break
		}
	}
	return v
}

// end checks that all was read, and no more.
func (r *reader) end() error {
	switch {
	case r.short:
		return errShort
	case len(r.data) > 0:
		return errDamaged
	}
	return nil
}

func unzigzag[T uint8 | uint16 | uint32](v T) T { return v>>1 ^ -(v & 1) }

package wav

import (
	"encoding/binary"
	"math"
	"slices"
)

// ReadPCM16 fills dst with whole frames from this one on, each sample rounded to
// the nearest 16-bit value with no dither. It returns how many samples were
// beyond full scale or not numbers. Calls may run at the same time.
func (f *File) ReadPCM16(dst []int16, frame int64) (clipped int64, err error) {
	src := make([]byte, len(dst)*f.width)
	if n, err := f.r.ReadAt(src, f.dataAt+frame*int64(f.Channels*f.width)); n < len(src) {
		return 0, err
	}
	switch {
	case f.encoding == float:
		return f.fromFloats(dst, src), nil
	case f.width == 1:
		expand := map[encoding]func(byte) int16{integer: fromUnsigned, aLaw: fromALaw, muLaw: fromMuLaw}[f.encoding]
		for i, b := range src {
			dst[i] = expand(b)
		}
	default:
		f.fromIntegers(dst, src)
	}
	return 0, nil
}

// checkAlignment refuses samples that lie at the bottom of a wider slot, against
// the format's rule: read from the top, they would be noise or near silence. The
// signs are that the bottom byte is used and that the top one never is.
func (f *File) checkAlignment() error {
	if f.encoding != integer || f.valid == 0 || f.valid >= f.width {
		return nil
	}
	top, bottom := f.width-1, 0
	if f.order == binary.BigEndian {
		top, bottom = bottom, top
	}
	bottomUsed := false
	piece, size := int64(f.width)<<18, f.Frames*int64(f.Channels*f.width)
	for at := int64(0); at < size; at += piece {
		b, err := f.read(f.dataAt+at, min(piece, size-at))
		if err != nil {
			return err
		}
		for sample := range slices.Chunk(b, f.width) {
			if sample[top] != 0 && sample[top] != 0xff {
				return nil
			}
			bottomUsed = bottomUsed || sample[bottom] != 0
		}
	}
	if bottomUsed {
		return damaged("its %d-byte samples lie at the wrong end of their %d-byte slots", f.valid, f.width)
	}
	return nil
}

// fromIntegers needs only a sample's top three bytes, since one that is narrower
// than its slot lies at the top.
func (f *File) fromIntegers(dst []int16, src []byte) {
	top, lower := f.width-1, -1
	if f.order == binary.BigEndian {
		top, lower = 0, 1
	}
	for i := range dst {
		at := i*f.width + top
		v := int32(int8(src[at]))<<8 | int32(src[at+lower])
		if f.width > 2 {
			v = min(v+int32(src[at+2*lower]>>7), math.MaxInt16)
		}
		dst[i] = int16(v)
	}
}

func (f *File) fromFloats(dst []int16, src []byte) (clipped int64) {
	for i := range dst {
		var v float64
		if f.width == 4 {
			v = float64(math.Float32frombits(f.order.Uint32(src[4*i:])))
		} else {
			v = math.Float64frombits(f.order.Uint64(src[8*i:]))
		}
		if !(v >= -1 && v <= 1) {
			clipped++
			if math.IsNaN(v) {
				v = 0
			}
		}
		dst[i] = int16(min(max(math.Floor(float64(v*32768)+0.5), math.MinInt16), math.MaxInt16))
	}
	return clipped
}

func fromUnsigned(b byte) int16 { return (int16(b) - 128) << 8 }

// The two laws of ITU-T G.711: a sign, a 3-bit exponent and a 4-bit mantissa.

func fromALaw(b byte) int16 {
	b ^= 0x55
	v := int16(b&15)<<4 + 8
	if exponent := b >> 4 & 7; exponent > 0 {
		v = (v + 256) << (exponent - 1)
	}
	if b&0x80 == 0 {
		return -v
	}
	return v
}

func fromMuLaw(b byte) int16 {
	const bias = 132
	b = ^b
	v := (int16(b&15)<<3+bias)<<(b>>4&7) - bias
	if b&0x80 != 0 {
		return -v
	}
	return v
}

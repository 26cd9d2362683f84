package wav

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sync"
)

// ReadPCM16 fills dst with whole frames from this one on, each sample rounded to
// the nearest 16-bit value with no dither. It returns how many samples were
// beyond full scale or not numbers. Calls may run at the same time.
func (f *File) ReadPCM16(dst []int16, frame int64) (clipped int64, err error) {
	if f.blockBytes > 0 {
		return 0, f.readADPCM(dst, frame)
	}
	held := buffers.Get().(*[]byte)
	defer buffers.Put(held)
	src, err := f.stored(held, len(dst), frame)
	if err != nil {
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

// Drop removes frames from the start of a sound that is not ADPCM.
func (f *File) Drop(frames int64) {
	f.dataAt, f.Frames = f.dataAt+frames*int64(f.Channels*f.width), f.Frames-frames
}

// ReadFloats is ReadPCM16 with full scale at 1, and with no rounding or clipping.
// Every sample is finite.
func (f *File) ReadFloats(dst []float32, frame int64) error {
	if f.width < 2 {
		whole := make([]int16, len(dst))
		_, err := f.ReadPCM16(whole, frame)
		for i, s := range whole {
			dst[i] = float32(s) / (1 << 15)
		}
		return err
	}
	held := buffers.Get().(*[]byte)
	defer buffers.Put(held)
	src, err := f.stored(held, len(dst), frame)
	if err != nil {
		return err
	}
	if f.encoding == float {
		const loudest = 1 << 24 // which leaves room for any sum of squares
		for i := range dst {
			dst[i] = 0
			if v := f.floatAt(src, i); !math.IsNaN(v) {
				dst[i] = float32(min(max(v, -loudest), loudest))
			}
		}
		return nil
	}
	top, lower := f.significance()
	if f.width == 2 {
		for i := range dst {
			v := binary.LittleEndian.Uint16(src[2*i:])
			if top == 0 {
				v = bits.ReverseBytes16(v)
			}
			dst[i] = float32(int16(v)) / (1 << 15)
		}
		return nil
	}
	for i := range dst {
		at := i*f.width + top
		dst[i] = float32(int32(int8(src[at]))<<16|int32(src[at+lower])<<8|int32(src[at+2*lower])) / (1 << 23)
	}
	return nil
}

// buffers hold samples as they are stored. New ones would cost a resample more
// than its filter does.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// stored returns the bytes of so many samples, in a buffer that it may grow.
func (f *File) stored(buffer *[]byte, samples int, frame int64) ([]byte, error) {
	*buffer = slices.Grow(*buffer, samples*f.width)
	src := (*buffer)[:samples*f.width]
	if n, err := f.r.ReadAt(src, f.dataAt+frame*int64(f.Channels*f.width)); n < len(src) {
		return nil, err
	}
	for at := 0; f.sunken && at < len(src); at += f.width {
		slot, spare := src[at:at+f.width], f.width-f.valid
		if f.order == binary.BigEndian {
			clear(slot[copy(slot, slot[spare:]):])
		} else {
			copy(slot[spare:], slot)
			clear(slot[:spare])
		}
	}
	return src, nil
}

// significance returns the place of a sample's top byte, and the step to the next.
func (f *File) significance() (top, lower int) {
	if f.order == binary.BigEndian {
		return 0, 1
	}
	return f.width - 1, -1
}

func (f *File) floatAt(src []byte, i int) float64 {
	if f.width == 4 {
		return float64(math.Float32frombits(f.order.Uint32(src[4*i:])))
	}
	return math.Float64frombits(f.order.Uint64(src[8*i:]))
}

// checkAlignment notices samples that lie at the bottom of a wider slot, against
// the format's rule: read from the top, they would be noise or near silence. The
// signs are that the bottom byte is used and that the spare ones at the top never are.
func (f *File) checkAlignment() error {
	if f.encoding != integer || f.valid == 0 || f.valid >= f.width {
		return nil
	}
	top, lower := f.significance()
	bottom := f.width - 1 - top
	bottomUsed := false
	piece, size := int64(f.width)<<18, f.Frames*int64(f.Channels*f.width)
	for at := int64(0); at < size; at += piece {
		b, err := f.read(f.dataAt+at, min(piece, size-at))
		if err != nil {
			return err
		}
		for sample := range slices.Chunk(b, f.width) {
			for i := range f.width - f.valid {
				if b := sample[top+i*lower]; b != 0 && b != 0xff {
					return nil
				}
			}
			bottomUsed = bottomUsed || sample[bottom] != 0
		}
	}
	if f.sunken = bottomUsed; f.sunken {
		f.Warn("listen to it, or export it again", "has its %d-byte samples at the wrong end of their %d-byte slots, and they are read from there", f.valid, f.width)
	}
	return nil
}

// fromIntegers needs only a sample's top three bytes, since one that is narrower
// than its slot lies at the top.
func (f *File) fromIntegers(dst []int16, src []byte) {
	top, lower := f.significance()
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
		v := f.floatAt(src, i)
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

package codec

import "math"

// HalfImage is RGBA in IEEE half floats: linear light, straight alpha, top row
// first. Every value is finite.
type HalfImage struct {
	Pix           []uint16
	Width, Height int
	Stride        int // values from one row to the next
}

// NewHalf returns a transparent black image with tightly packed rows.
func NewHalf(width, height int) HalfImage {
	return HalfImage{make([]uint16, 4*width*height), width, height, 4 * width}
}

// HalfOne is 1 as a half float.
const HalfOne = 0x3c00

// Half returns the nearest finite half float, with ties to even. NaN gives 0,
// since one NaN in a texture spreads through every filter that meets it.
func Half(f float32) uint16 {
	const (
		infinity    = 0x7f800000
		largest     = 0x477fe000 // 65504
		leastNormal = 0x38800000
		rebias      = (127 - 15) << 23
	)
	bits := math.Float32bits(f)
	sign, size := uint16(bits>>16)&0x8000, bits&0x7fffffff
	switch {
	case size > infinity:
		return 0
	case size >= largest:
		return sign | 0x7bff
	case size < leastNormal:
		// The last place of a float from 0.5 to 1 is a subnormal half's.
		return sign | uint16(math.Float32bits(math.Float32frombits(size)+0.5))
	}
	return sign | uint16((size-rebias+0xfff+size>>13&1)>>13)
}

// Float returns a half float's value. Infinity and NaN give large finite numbers.
func Float(h uint16) float32 {
	size := math.Float32frombits(uint32(h&0x7fff)<<13) * 0x1p112
	return math.Float32frombits(math.Float32bits(size) | uint32(h&0x8000)<<16)
}

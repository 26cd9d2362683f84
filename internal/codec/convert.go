package codec

import "sync"

// SRGBToLinear decodes a value that is not negative. It avoids math.Pow, which
// differs between CPUs: x to the power 2.4 is x² times the fifth root of x², and
// Newton's method finds that root.
func SRGBToLinear(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	x := (v + 0.055) / 1.055
	square, root := float64(x*x), 1.0
	for range 12 {
		root = (float64(4*root) + square/float64(root*root*root*root)) / 5
	}
	return float64(square * root)
}

// A curve converts between bytes and the half floats from 0 to 1. Every byte
// survives the round trip.
type curve struct {
	half [256]uint16
	code [HalfOne + 1]byte
}

var (
	plainCurve = sync.OnceValue(func() *curve { return newCurve(func(v float64) float64 { return v }) })
	srgbCurve  = sync.OnceValue(func() *curve { return newCurve(SRGBToLinear) })
)

func newCurve(decode func(float64) float64) *curve {
	c, next := new(curve), uint16(0)
	for code := range 256 {
		c.half[code] = Half(float32(decode(float64(code) / 255)))
		for limit := decode((float64(code) + 0.5) / 255); next <= HalfOne && float64(Float(next)) < limit; next++ {
			c.code[next] = byte(code)
		}
	}
	return c
}

func curves(srgb bool) (colour, alpha *curve) {
	if srgb {
		return srgbCurve(), plainCurve()
	}
	return plainCurve(), plainCurve()
}

// ToHalf converts 8-bit RGBA texels to linear half floats. srgb says that their
// colour is sRGB-encoded, which alpha never is.
func ToHalf(dst []uint16, src []byte, srgb bool) {
	colour, alpha := curves(srgb)
	for i := 0; i+4 <= len(src); i += 4 {
		s, d := src[i:i+4:i+4], dst[i:i+4:i+4]
		d[0], d[1], d[2], d[3] = colour.half[s[0]], colour.half[s[1]], colour.half[s[2]], alpha.half[s[3]]
	}
}

// ToBytes is the inverse of ToHalf. It clamps to the range from 0 to 1, and returns
// how many texels had a colour that lay outside it by more than rounding. dst may
// start where src does in memory.
func ToBytes(dst []byte, src []uint16, srgb bool) (clipped int) {
	const (
		high = HalfOne + 2     // 1 + 1/512
		low  = 0x8000 | 0x1800 // -1/512
	)
	colour, alpha := curves(srgb)
	clamp := func(h uint16) int16 { return min(max(int16(h), 0), HalfOne) }
	for i := 0; i+4 <= len(src); i += 4 {
		r, g, b, a := src[i], src[i+1], src[i+2], src[i+3]
		if max(int16(r), int16(g), int16(b)) > high || max(r, g, b) > low {
			clipped++
		}
		d := dst[i : i+4 : i+4]
		d[0], d[1], d[2], d[3] = colour.code[clamp(r)], colour.code[clamp(g)], colour.code[clamp(b)], alpha.code[clamp(a)]
	}
	return clipped
}

package mip

import (
	"encoding/binary"
	"math"
	"unsafe"
)

// These kernels have twins in assembly, which do the same operations in the same
// order. A twin may go on to the end of a group of texels, where a line has room.
// The loads are told how many bytes on the next row is, so that a twin can fetch it.

func loadBytesGo(dst []texel, src []byte, color, alpha *[256]float32, opacity bool) {
	for i := range dst {
		s, d := (*[4]byte)(src[4*i:]), &dst[i]
		a, weight := alpha[s[3]], float32(1)
		if opacity {
			weight = a
		}
		d[0], d[1], d[2], d[3] = color[s[0]]*weight, color[s[1]]*weight, color[s[2]]*weight, a
	}
}

func loadWideGo(dst []texel, src []uint16, opacity bool) {
	for i := range dst {
		s, d := (*[4]uint16)(src[4*i:]), &dst[i]
		a, weight := float32(s[3]), float32(1)
		if opacity {
			weight = a
		}
		d[0], d[1], d[2], d[3] = float32(s[0])*weight, float32(s[1])*weight, float32(s[2])*weight, a
	}
}

// filterDownGo combines the first n texels of the lines that the taps name.
func filterDownGo(dst *line, ring *[mostTaps]line, taps []tap, bounding, n int) {
	lines := unsafe.Slice(&ring[0][0], mostTaps*lineTexels)
	for x := range n {
		combine(&dst[x], lines, x, lineTexels, taps, bounding)
	}
}

// filterAcrossGo makes a texel of each count taps, in lines that start at left.
func filterAcrossGo(dst, src *[together]line, taps []tap, count, bounding, left int) {
	for row := range dst {
		for x, rest := 0, taps; len(rest) > 0; x, rest = x+1, rest[count:] {
			combine(&dst[row][x], src[row][:], -left, 1, rest[:count], bounding)
		}
	}
}

// combine finds each tap's texel at origin plus so many steps. No bound is negative,
// so floats can be compared as integers, which is faster.
func combine(dst *texel, src []texel, origin, step int, taps []tap, bounding int) {
	at := func(t tap) *texel { return &src[origin+int(t.at)*step] }
	bits := func(v float32) int32 { return int32(math.Float32bits(v)) }
	if len(taps) == 6 && bounding == 4 { // a mip of an even side
		v0, v1, v2, v3, v4, v5 := at(taps[0]), at(taps[1]), at(taps[2]), at(taps[3]), at(taps[4]), at(taps[5])
		w0, w1, w2, w3, w4, w5 := taps[0].weight, taps[1].weight, taps[2].weight, taps[3].weight, taps[4].weight, taps[5].weight
		for c := range dst {
			sum := float32(v0[c]*w0) + float32(v1[c]*w1) + float32(v2[c]*w2) + float32(v3[c]*w3) + float32(v4[c]*w4) + float32(v5[c]*w5)
			b0, b1, b2, b3 := bits(v0[c]), bits(v1[c]), bits(v2[c]), bits(v3[c])
			dst[c] = math.Float32frombits(uint32(min(max(bits(sum), min(b0, b1, b2, b3)), max(b0, b1, b2, b3))))
		}
		return
	}
	var r, g, b, a float32
	for _, t := range taps {
		v := at(t)
		r, g, b, a = r+float32(v[0]*t.weight), g+float32(v[1]*t.weight), b+float32(v[2]*t.weight), a+float32(v[3]*t.weight)
	}
	dst[0], dst[1], dst[2], dst[3] = r, g, b, a
	for c := 0; c < len(dst) && bounding > 0; c++ {
		low, high := int32(math.MaxInt32), int32(0)
		for _, t := range taps[:bounding] {
			low, high = min(low, bits(at(t)[c])), max(high, bits(at(t)[c]))
		}
		dst[c] = math.Float32frombits(uint32(min(max(bits(dst[c]), low), high)))
	}
}

// leastOpacity is above the noise of a sum whose weights cancel.
const leastOpacity = 1.0 / 1024

// storeWideGo undoes a load. A texel with any opacity at all keeps some, so that its
// color reaches the smallest level however sparse the picture is.
func storeWideGo(dst *[4 * lineTexels]uint16, src *line, n int, opacity bool) {
	round := func(v float32) uint16 {
		if v > 0xffff {
			return 0xffff
		}
		return uint16(v + 0.5)
	}
	for i, s := range src[:n] {
		switch {
		case opacity && s[3] < leastOpacity:
			s = texel{}
		case opacity:
			s = texel{s[0] / s[3], s[1] / s[3], s[2] / s[3], max(s[3], 1)}
		}
		d := (*[4]uint16)(dst[4*i:])
		d[0], d[1], d[2], d[3] = round(s[0]), round(s[1]), round(s[2]), round(s[3])
	}
}

// storeNormalsGo renormalizes means of normals. Where they cancel, all that is left
// is the source's rounding, and the result points straight out.
func storeNormalsGo(dst []byte, src []uint16) {
	const middle, noise = 0xffff / 2.0, 2 * 257
	for i := 0; i+4 <= len(src); i += 4 {
		s := src[i : i+4 : i+4]
		x, y, z := float32(s[0])-middle, float32(s[1])-middle, float32(s[2])-middle
		squared := float32(x*x) + float32(y*y) + float32(z*z)
		if squared < noise*noise {
			x, y, z, squared = 0, 0, 1, 1
		}
		scale := 127.5 / float32(math.Sqrt(float64(squared)))
		encode := func(v float32) uint32 { return uint32(int32(float32(v*scale) + 128)) }
		binary.LittleEndian.PutUint32(dst[i:i+4:i+4], encode(x)|encode(y)<<8|encode(z)<<16|narrowAlpha(s[3])<<24)
	}
}

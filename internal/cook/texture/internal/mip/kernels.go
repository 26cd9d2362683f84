package mip

import (
	"encoding/binary"
	"math"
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
	for x := range n {
		combine(&dst[x], taps, bounding, func(at int32) *texel { return &ring[at][x] })
	}
}

// filterAcrossGo makes a texel of each count taps, in lines that start at left.
func filterAcrossGo(dst, src *[together]line, taps []tap, count, bounding, left int) {
	for x := range len(taps) / count {
		for row := range dst {
			combine(&dst[row][x], taps[x*count:][:count], bounding, func(at int32) *texel { return &src[row][int(at)-left] })
		}
	}
}

func combine(dst *texel, taps []tap, bounding int, get func(at int32) *texel) {
	var r, g, b, a float32
	low := *get(taps[0].at)
	high := low
	for k, t := range taps {
		v := get(t.at)
		r, g, b, a = r+float32(v[0]*t.weight), g+float32(v[1]*t.weight), b+float32(v[2]*t.weight), a+float32(v[3]*t.weight)
		if k < bounding {
			low[0], low[1], low[2], low[3] = min(low[0], v[0]), min(low[1], v[1]), min(low[2], v[2]), min(low[3], v[3])
			high[0], high[1], high[2], high[3] = max(high[0], v[0]), max(high[1], v[1]), max(high[2], v[2]), max(high[3], v[3])
		}
	}
	if bounding > 0 {
		r, g = min(max(r, low[0]), high[0]), min(max(g, low[1]), high[1])
		b, a = min(max(b, low[2]), high[2]), min(max(a, low[3]), high[3])
	}
	dst[0], dst[1], dst[2], dst[3] = r, g, b, a
}

// leastOpacity is above the noise of a sum whose weights cancel.
const leastOpacity = 1.0 / 1024

// storeWideGo undoes a load. A texel with any opacity at all keeps some, so that its
// color reaches the smallest level however sparse the picture is.
func storeWideGo(dst *[4 * lineTexels]uint16, src *line, n int, opacity bool) {
	round := func(v float32) uint16 { return uint16(min(v, 0xffff) + 0.5) }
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

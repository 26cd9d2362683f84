package tiff

import (
	"math"

	"github.com/abuild/abuild/internal/codec"
)

const full = 0xffff

// bytes converts the row that was last read to 8-bit RGBA.
func (w *worker) bytes(dst []byte) {
	n := len(dst) / 4
	if w.bits == 8 && !w.planar && !w.premultiplied && (w.photometric == rgb || w.jpegConverts()) {
		for x := range n {
			src, texel := w.rows[0][x*w.samples:], (*[4]byte)(dst[4*x:])
			if texel[0], texel[1], texel[2], texel[3] = src[0], src[1], src[2], 255; w.alpha != 0 {
				texel[3] = src[w.alpha]
			}
		}
		return
	}
	w.unpackWide(n)
	for x := range n {
		r, g, b := w.color(x)
		texel := (*[4]byte)(dst[4*x:])
		if texel[0], texel[1], texel[2], texel[3] = narrow(r), narrow(g), narrow(b), 255; w.alpha != 0 {
			texel[3] = narrow(w.values[w.colors][x])
		}
	}
}

// unpackWide is unpack for whole numbers, which it leaves in 16 bits with straight alpha.
func (w *worker) unpackWide(n int) {
	w.unpack(n)
	for i := range w.wanted {
		if i > 0 || w.photometric != paletted {
			widen(w.values[i][:n], w.bits)
		}
	}
	if w.premultiplied && w.photometric != paletted {
		for _, values := range w.values[:w.colors] {
			for x, alpha := range w.values[w.colors][:n] {
				values[x] = min((values[x]*full+alpha/2)/max(alpha, 1), full)
			}
		}
	}
}

// widen scales values to 16 bits.
func widen(values []uint32, bits int) {
	switch largest := uint32(1)<<min(bits, 16) - 1; {
	case largest == full:
	case full%largest == 0:
		factor := full / largest
		for x := range values {
			values[x] *= factor
		}
	default:
		for x, v := range values {
			values[x] = (v*full + largest/2) / largest
		}
	}
}

func narrow(v uint32) byte { return byte((v + 128) / 257) }

func (w *worker) color(x int) (r, g, b uint32) {
	v := &w.values
	first := v[0][x]
	switch w.photometric {
	case blackIsZero:
		return first, first, first
	case whiteIsZero:
		return full - first, full - first, full - first
	case paletted:
		return uint32(w.palette[first]), uint32(w.palette[1<<w.bits+first]), uint32(w.palette[2<<w.bits+first])
	case inks:
		white := full - v[3][x]
		return (full - first) * white / full, (full - v[1][x]) * white / full, (full - v[2][x]) * white / full
	case yCbCr:
		const middle = 128 * 257
		y, cb, cr := int64(first)<<16, int64(v[1][x])-middle, int64(v[2][x])-middle
		clamp := func(sum int64) uint32 { return uint32(min(max(sum>>16, 0), full)) }
		return clamp(y + 91881*cr), clamp(y - 22554*cb - 46802*cr), clamp(y + 116130*cb)
	}
	return first, v[1][x], v[2][x]
}

// fractions converts the row of whole numbers that was last read to half floats
// from 0 to 1.
func (w *worker) fractions(dst []uint16) {
	w.unpackWide(len(dst) / 4)
	for x := range len(dst) / 4 {
		texel := [4]uint32{3: full}
		if texel[0], texel[1], texel[2] = w.color(x); w.alpha != 0 {
			texel[3] = w.values[w.colors][x]
		}
		for c, v := range texel {
			dst[4*x+c] = codec.Half(float32(v) / full)
		}
	}
}

// halves converts the row of floats that was last read to RGBA in half floats.
func (w *worker) halves(dst []uint16) {
	w.unpack(len(dst) / 4)
	for x := range len(dst) / 4 {
		alpha := float32(1)
		if w.alpha != 0 {
			alpha = min(max(math.Float32frombits(w.values[w.colors][x]), 0), 1)
		}
		for c := range 3 {
			v := math.Float32frombits(w.values[min(c, w.colors-1)][x])
			if w.premultiplied && alpha > 0 {
				v /= alpha
			}
			if w.photometric == whiteIsZero {
				v = 1 - v
			}
			dst[4*x+c] = codec.Half(v)
		}
		dst[4*x+3] = codec.Half(alpha)
	}
}

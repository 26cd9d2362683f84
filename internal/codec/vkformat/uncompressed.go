package vkformat

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/abuild/abuild/internal/codec"
)

var (
	le    = binary.LittleEndian
	rgba8 = [4]uint64{0xff, 0xff00, 0xff0000, 0xff000000}
)

func uncompressed(number uint32) Format {
	type masks = [4]uint64
	switch number {
	case RGBA4:
		return Masked(2, masks{0xf000, 0xf00, 0xf0, 0xf}, false)
	case BGRA4:
		return Masked(2, masks{0xf0, 0xf00, 0xf000, 0xf}, false)
	case ARGB4:
		return Masked(2, masks{0xf00, 0xf0, 0xf, 0xf000}, false)
	case R5G6B5:
		return Masked(2, masks{0xf800, 0x7e0, 0x1f}, false)
	case B5G6R5:
		return Masked(2, masks{0x1f, 0x7e0, 0xf800}, false)
	case RGB5A1:
		return Masked(2, masks{0xf800, 0x7c0, 0x3e, 1}, false)
	case BGR5A1:
		return Masked(2, masks{0x3e, 0x7c0, 0xf800, 1}, false)
	case A1RGB5:
		return Masked(2, masks{0x7c00, 0x3e0, 0x1f, 0x8000}, false)
	case A8:
		return Masked(1, masks{3: 0xff}, false)
	case R8:
		return Masked(1, masks{0xff}, false)
	case RG8, RG8Signed:
		return Masked(2, masks{0xff, 0xff00}, number == RG8Signed)
	case RGB8:
		return Masked(3, masks{0xff, 0xff00, 0xff0000}, false)
	case BGR8:
		return Masked(3, masks{0xff0000, 0xff00, 0xff}, false)
	case RGBA8, RGBA8Signed, ABGR8:
		return Masked(4, rgba8, number == RGBA8Signed)
	case BGRA8:
		return Masked(4, masks{0xff0000, 0xff00, 0xff, 0xff000000}, false)
	case A2RGB10:
		return Masked(4, masks{0x3ff << 20, 0x3ff << 10, 0x3ff, 3 << 30}, false)
	case A2BGR10:
		return Masked(4, masks{0x3ff, 0x3ff << 10, 0x3ff << 20, 3 << 30}, false)
	case R16:
		return Masked(2, masks{0xffff}, false)
	case RG16, RG16Signed:
		return Masked(4, masks{0xffff, 0xffff << 16}, number == RG16Signed)
	case RGB16:
		return Masked(6, masks{0xffff, 0xffff << 16, 0xffff << 32}, false)
	case RGBA16:
		return Masked(8, masks{0xffff, 0xffff << 16, 0xffff << 32, 0xffff << 48}, false)
	case R16F, RG16F, RGB16F, RGBA16F:
		channels := 1 + int(number-R16F)/(RG16F-R16F)
		return floats(2*channels, channels, func(texel []byte, c int) uint16 { return finite(le.Uint16(texel[2*c:])) })
	case R32F, RG32F, RGB32F, RGBA32F:
		channels := 1 + int(number-R32F)/(RG32F-R32F)
		return floats(4*channels, channels, func(texel []byte, c int) uint16 {
			return codec.Half(math.Float32frombits(le.Uint32(texel[4*c:])))
		})
	case B10G11R11F:
		// These floats are halves without the sign and the lowest bits.
		return floats(4, 3, func(texel []byte, c int) uint16 {
			return finite(uint16(le.Uint32(texel)>>(11*c)&0x7ff) << (4 + c/2))
		})
	case E5BGR9:
		return floats(4, 3, func(texel []byte, c int) uint16 {
			v := le.Uint32(texel)
			return codec.Half(float32(uint64(v>>(9*c)&0x1ff)<<(v>>27)) * 0x1p-24)
		})
	}
	return Format{}
}

// Masked returns the format whose texel is a little-endian integer of up to eight
// bytes, with red, green, blue and alpha in these runs of up to 32 bits.
func Masked(bytes int, masks [4]uint64, signed bool) Format {
	f := Format{Width: 1, Height: 1, Bytes: bytes}
	for c, mask := range masks {
		if mask != 0 {
			f.Channels = c + 1
		}
	}
	f.Decode = func(data []byte, width, height int) codec.Image {
		pix := make([]byte, 4*width*height)
		if bytes == 4 && masks == rgba8 && !signed {
			copy(pix, data)
		} else {
			for c, mask := range masks {
				unmask(pix[c:], data, bytes, mask, signed, byte(c/3*255))
			}
		}
		return codec.Image{Pix: pix, Width: width, Height: height, Stride: 4 * width}
	}
	return f
}

// unmask fills every fourth byte of dst with one channel.
func unmask(dst, data []byte, bytes int, mask uint64, signed bool, absent byte) {
	shift := bits.TrailingZeros64(mask)
	most, sign := mask>>shift, uint64(0)
	if signed {
		sign = (most + 1) / 2
	}
	for i, at := 0, 0; i < len(dst); i, at = i+4, at+bytes {
		switch {
		case mask == 0:
			dst[i] = absent
		case most == 0xff && shift%8 == 0:
			dst[i] = data[at+shift/8] ^ byte(sign)
		default:
			var texel [8]byte
			copy(texel[:], data[at:at+bytes])
			dst[i] = byte(((le.Uint64(texel[:])>>shift&most^sign)*255 + most/2) / most)
		}
	}
}

func floats(bytes, channels int, read func(texel []byte, c int) uint16) Format {
	return Format{
		Width: 1, Height: 1, Bytes: bytes, Channels: channels,
		DecodeHalf: func(data []byte, width, height int) codec.HalfImage {
			img := codec.NewHalf(width, height)
			for texel := range slices.Chunk(img.Pix, 4) {
				texel[3] = codec.HalfOne
				for c := range channels {
					texel[c] = read(data, c)
				}
				data = data[bytes:]
			}
			return img
		},
	}
}

// finite treats infinity and NaN as codec.Half does.
func finite(h uint16) uint16 {
	const infinity = 0x7c00
	switch size := h & 0x7fff; {
	case size > infinity:
		return 0
	case size == infinity:
		return h - 1
	}
	return h
}

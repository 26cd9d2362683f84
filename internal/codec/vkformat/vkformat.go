// Package vkformat decodes texels by their VkFormat number, for sources that are
// already in a GPU's format and for exports.
package vkformat

import (
	"slices"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/astc"
	"github.com/abuild/abuild/internal/codec/bc"
	"github.com/abuild/abuild/internal/codec/bc6h"
	"github.com/abuild/abuild/internal/codec/bc7"
	"github.com/abuild/abuild/internal/codec/etc"
)

// Format says how texels are stored, and reads them as a GPU does: an absent color
// is 0, an absent alpha is 1, and sRGB stays sRGB. Signed integers, which no image
// here can hold, are moved up by half their range.
type Format struct {
	// Number is the VkFormat, or its twin's if this one is sRGB. It is 0 for a
	// layout that was given by its masks.
	Number               uint32
	SRGB                 bool
	Width, Height, Bytes int // of a block
	Channels             int // 4 where there is alpha

	// One of these is set: DecodeHalf for floats. They take Size bytes.
	Decode     func(data []byte, width, height int) codec.Image
	DecodeHalf func(data []byte, width, height int) codec.HalfImage
}

// Size returns the bytes in an image of this many texels.
func (f Format) Size(width, height int) int64 {
	return int64((width+f.Width-1)/f.Width) * int64((height+f.Height-1)/f.Height) * int64(f.Bytes)
}

// VkFormat numbers. An sRGB twin is one higher, or six for 8-bit channels.
const (
	RGBA4        = 2
	BGRA4        = 3
	R5G6B5       = 4
	B5G6R5       = 5
	RGB5A1       = 6
	BGR5A1       = 7
	A1RGB5       = 8
	R8           = 9
	RG8          = 16
	RG8Signed    = 17
	RGB8         = 23
	BGR8         = 30
	RGBA8        = 37
	RGBA8Signed  = 38
	BGRA8        = 44
	ABGR8        = 51
	A2RGB10      = 58
	A2BGR10      = 64
	R16          = 70
	R16F         = 76
	RG16         = 77
	RG16Signed   = 78
	RG16F        = 83
	RGB16        = 84
	RGB16F       = 90
	RGBA16       = 91
	RGBA16F      = 97
	R32F         = 100
	RG32F        = 103
	RGB32F       = 106
	RGBA32F      = 109
	B10G11R11F   = 122
	E5BGR9       = 123
	BC1Opaque    = 131
	BC1          = 133
	BC2          = 135
	BC3          = 137
	BC4          = 139
	BC4Signed    = 140
	BC5          = 141
	BC5Signed    = 142
	BC6H         = 143
	BC6HSigned   = 144
	BC7          = 145
	ETC2         = 147
	ETC2A1       = 149
	ETC2A        = 151
	EACR         = 153
	EACRG        = 155
	ASTC         = 157 // 4×4; the other footprints follow, each after the last one's twin
	ASTCVariants = 28
	ARGB4        = 1000340000
	A8           = 1000470001
)

// Lookup reports false for a format that has no decoder.
func Lookup(number uint32) (f Format, ok bool) {
	srgb := true
	switch {
	case slices.Contains([]uint32{R8, RG8, RGB8, BGR8, RGBA8, BGRA8, ABGR8}, number-6):
		number -= 6
	case slices.Contains([]uint32{BC1Opaque, BC1, BC2, BC3, BC7, ETC2, ETC2A1, ETC2A}, number-1),
		number-ASTC < ASTCVariants && (number-ASTC)%2 == 1:
		number--
	default:
		srgb = false
	}
	if f = uncompressed(number); f.Bytes == 0 {
		f = compressed(number, srgb)
	}
	f.Number, f.SRGB = number, srgb
	return f, f.Bytes > 0
}

type decoder = func(data []byte, width, height int) codec.Image

func compressed(number uint32, srgb bool) Format {
	blocks := func(bytes, channels int, decode decoder) Format {
		return Format{Width: 4, Height: 4, Bytes: bytes, Channels: channels, Decode: decode}
	}
	switch number {
	case BC1Opaque:
		return blocks(8, 3, decodeOpaqueBC1)
	case BC1:
		return blocks(8, 4, bc.DecodeBC1)
	case BC2:
		return blocks(16, 4, bc.DecodeBC2)
	case BC3:
		return blocks(16, 4, bc.DecodeBC3)
	case BC4:
		return blocks(8, 1, bc.DecodeBC4)
	case BC4Signed:
		return blocks(8, 1, withSignedEnds(bc.DecodeBC4))
	case BC5:
		return blocks(16, 2, bc.DecodeBC5)
	case BC5Signed:
		return blocks(16, 2, withSignedEnds(bc.DecodeBC5))
	case BC6H, BC6HSigned:
		f := blocks(16, 3, nil)
		f.DecodeHalf = func(data []byte, width, height int) codec.HalfImage {
			return bc6h.Decode(data, width, height, number == BC6HSigned)
		}
		return f
	case BC7:
		return blocks(16, 4, bc7.Decode)
	case ETC2:
		return blocks(8, 3, etc.DecodeRGB)
	case ETC2A1:
		return blocks(8, 4, etc.DecodeRGBA1)
	case ETC2A:
		return blocks(16, 4, etc.DecodeRGBA)
	case EACR:
		return blocks(8, 1, etc.DecodeR11)
	case EACRG:
		return blocks(16, 2, etc.DecodeRG11)
	}
	if number-ASTC >= ASTCVariants {
		return Format{}
	}
	footprint := [ASTCVariants / 2][2]int{
		{4, 4}, {5, 4}, {5, 5}, {6, 5}, {6, 6}, {8, 5}, {8, 6}, {8, 8}, {10, 5}, {10, 6}, {10, 8}, {10, 10}, {12, 10}, {12, 12},
	}[(number-ASTC)/2]
	f := blocks(16, 4, func(data []byte, width, height int) codec.Image {
		return astc.Decode(data, width, height, astc.Options{BlockWidth: footprint[0], BlockHeight: footprint[1], SRGB: srgb})
	})
	f.Width, f.Height = footprint[0], footprint[1]
	return f
}

func decodeOpaqueBC1(data []byte, width, height int) codec.Image {
	img := bc.DecodeBC1(data, width, height)
	for i := 3; i < len(img.Pix); i += 4 {
		img.Pix[i] = 255
	}
	return img
}

// withSignedEnds moves both ends of each part up by 128. That keeps their order,
// and so the part's mode.
func withSignedEnds(decode decoder) decoder {
	return func(data []byte, width, height int) codec.Image {
		data = slices.Clone(data)
		for part := range slices.Chunk(data, 8) {
			part[0], part[1] = part[0]^0x80, part[1]^0x80
		}
		return decode(data, width, height)
	}
}

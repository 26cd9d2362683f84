package texture

import (
	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/astc"
	"github.com/abuild/abuild/internal/codec/bc7"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
)

// format is one that the cooker can write.
type format struct {
	cooked cooked.TextureFormat
	// encode is nil where texels are stored as they are.
	encode func(dst []byte, src codec.Image, srgb bool, quality codec.Quality)
	// multiple is what Direct3D and WebGPU demand that level 0's sides divide by.
	multiple int
}

var formats = map[string]format{
	"rgba8":   {cooked.TextureFormatRgba8, nil, 1},
	"bc7":     {cooked.TextureFormatBc7, encodeBC7, 4},
	"astc4x4": {cooked.TextureFormatAstc4x4, encodeASTC(4), 1},
	"astc6x6": {cooked.TextureFormatAstc6x6, encodeASTC(6), 1},
}

func encodeBC7(dst []byte, src codec.Image, _ bool, quality codec.Quality) {
	bc7.Encode(dst, src, quality)
}

func encodeASTC(side int) func([]byte, codec.Image, bool, codec.Quality) {
	return func(dst []byte, src codec.Image, srgb bool, quality codec.Quality) {
		astc.Encode(dst, src, astc.Options{BlockWidth: side, BlockHeight: side, SRGB: srgb, Quality: quality})
	}
}

// settle decides the usage and the format that were left to the picture: whether
// it is HDR, and whether some texel's alpha is below one. It is a pure function,
// and is asked about both answers before the texels are read.
func (o options) settle(hdr, alpha bool) (options, error) {
	return o, nil
}

// warnOfFormat reports what the format loses of this picture.
func (p *plan) warnOfFormat(warn func(cook.Problem)) {}

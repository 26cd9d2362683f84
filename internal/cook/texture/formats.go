package texture

import (
	"fmt"
	"slices"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/astc"
	"github.com/abuild/abuild/internal/codec/bc"
	"github.com/abuild/abuild/internal/codec/bc7"
	"github.com/abuild/abuild/internal/codec/etc"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
)

type encoder = func(dst []byte, src codec.Image, srgb bool, quality codec.Quality)

// format is one that the cooker can write.
type format struct {
	cooked cooked.TextureFormat
	// encode is nil where texels are stored as they are, and for floats.
	encode encoder
	// multiple is what Direct3D and WebGPU demand that level 0's sides divide by.
	multiple int
	channels int    // 4 where there is alpha
	family   string // of the platforms that read it; "" is all
}

var formats = map[string]format{
	"rgba8":   {cooked.TextureFormatRgba8, nil, 1, 4, ""},
	"r8":      {cooked.TextureFormatR8, keepChannels(1), 1, 1, ""},
	"rg8":     {cooked.TextureFormatRg8, keepChannels(2), 1, 2, ""},
	"rgba16f": {cooked.TextureFormatRgba16f, nil, 1, 4, ""},
	"bc1":     {cooked.TextureFormatBc1, inAnySpace(bc.EncodeBC1), 4, 4, "bc"},
	"bc3":     {cooked.TextureFormatBc3, inAnySpace(bc.EncodeBC3), 4, 4, "bc"},
	"bc4":     {cooked.TextureFormatBc4, inAnySpace(bc.EncodeBC4), 4, 1, "bc"},
	"bc5":     {cooked.TextureFormatBc5, inAnySpace(bc.EncodeBC5), 4, 2, "bc"},
	"bc6h":    {cooked.TextureFormatBc6h, nil, 4, 3, "bc"},
	"bc7":     {cooked.TextureFormatBc7, inAnySpace(bc7.Encode), 4, 4, "bc"},
	"etc2":    {cooked.TextureFormatEtc2, inAnySpace(etc.EncodeRGB), 1, 3, "etc2"},
	"etc2a":   {cooked.TextureFormatEtc2a, inAnySpace(etc.EncodeRGBA), 1, 4, "etc2"},
	"eac_r":   {cooked.TextureFormatEacR, inAnySpace(etc.EncodeR11), 1, 1, "etc2"},
	"eac_rg":  {cooked.TextureFormatEacRg, inAnySpace(etc.EncodeRG11), 1, 2, "etc2"},
	"astc4x4": {cooked.TextureFormatAstc4x4, encodeASTC(4), 1, 4, "astc"},
	"astc6x6": {cooked.TextureFormatAstc6x6, encodeASTC(6), 1, 4, "astc"},
	"astc8x8": {cooked.TextureFormatAstc8x8, encodeASTC(8), 1, 4, "astc"},
}

func (f format) hasAlpha() bool { return f.channels == 4 }
func (f format) hasSRGB() bool  { return f.cooked.VkFormat(true) != 0 }
func (f format) isFloat() bool {
	return f.cooked == cooked.TextureFormatRgba16f || f.cooked == cooked.TextureFormatBc6h
}

// isNarrow reports whether the format has one or two channels, which a GPU reads
// only as linear.
func (f format) isNarrow() bool { return f.channels == 1 || f.channels == 2 }

func inAnySpace(encode func([]byte, codec.Image, codec.Quality)) encoder {
	return func(dst []byte, src codec.Image, _ bool, quality codec.Quality) { encode(dst, src, quality) }
}

func encodeASTC(side int) encoder {
	return func(dst []byte, src codec.Image, srgb bool, quality codec.Quality) {
		astc.Encode(dst, src, astc.Options{BlockWidth: side, BlockHeight: side, SRGB: srgb, Quality: quality})
	}
}

func keepChannels(n int) encoder {
	return func(dst []byte, src codec.Image, _ bool, _ codec.Quality) {
		for y := range src.Height {
			for texel := range slices.Chunk(src.Pix[y*src.Stride:][:4*src.Width], 4) {
				dst[0], dst[n-1] = texel[0], texel[n-1]
				dst = dst[n:]
			}
		}
	}
}

// choice is what "auto" means for one usage and one family of platforms.
type choice struct{ opaque, withAlpha string }

var autoFormats = map[string]map[string]choice{
	"color":  {"bc": {"bc7", "bc7"}, "astc": {"astc6x6", "astc4x4"}, "etc2": {"etc2", "etc2a"}},
	"normal": {"bc": {"bc5", "bc7"}, "astc": {"astc4x4", "astc4x4"}, "etc2": {"eac_rg", "etc2a"}},
	"data":   {"bc": {"bc7", "bc7"}, "astc": {"astc4x4", "astc4x4"}, "etc2": {"etc2", "etc2a"}},
	"ui":     {"bc": {"rgba8", "rgba8"}, "astc": {"rgba8", "rgba8"}, "etc2": {"rgba8", "rgba8"}},
	"hdr":    {"bc": {"bc6h", "rgba16f"}, "astc": {"rgba16f", "rgba16f"}, "etc2": {"rgba16f", "rgba16f"}},
}

// settle decides what was left to the picture and to whether some texel's alpha is
// below one. It is asked about both answers before the texels are read.
func (o options) settle(pic *picture, alpha bool) options {
	if o.Usage == "" {
		switch {
		case pic.hdr && o.Format == "auto":
			o.Usage = "hdr"
		case !pic.hdr && pic.stored != nil && pic.stored.Linear:
			o.Usage, o.Opacity = "data", o.OpacityIsSet
		default:
			o.Usage = "color"
		}
	}
	if pic.stored != nil && pic.stored.Premultiplied {
		// Such texels are filtered as they are, and hide no color.
		o.premultiplied, o.Premultiply, o.Opacity = true, false, false
	}
	if o.Format == "auto" {
		auto := autoFormats[o.Usage][o.Family]
		if o.Format = auto.opaque; alpha {
			o.Format = auto.withAlpha
		}
		o.Format = o.preferStored(pic.stored)
	}
	_, o.passing = o.firstPassing(pic.stored)
	return o
}

// meaning returns the settled usage. The values of a narrow format are filtered as
// they will be sampled, which is as linear.
func (o options) meaning() usage {
	u := usages[o.Usage]
	u.color = u.color && !formats[o.Format].isNarrow()
	return u
}

// tested returns texels as the encoder is to get them. BC1's one bit of alpha is the
// result of the shader's test, where that is known.
func (p *plan) tested(src codec.Image) codec.Image {
	if p.format.cooked != cooked.TextureFormatBc1 || p.Cutoff <= 0 {
		return src
	}
	src.Pix = slices.Clone(src.Pix) // smaller mips may still be reading it
	for i := 3; i < len(src.Pix); i += 4 {
		if int(src.Pix[i]) >= p.Cutoff {
			src.Pix[i] = 255
		} else {
			src.Pix[i] = 0
		}
	}
	return src
}

// warnOfFormat reports what the format loses of this picture.
func (p *plan) warnOfFormat(warn func(cook.Problem)) {
	if p.alpha && p.format.cooked == cooked.TextureFormatBc1 && !p.Opacity && p.Cutoff == 0 && !p.passing && !p.premultiplied {
		warn(cook.Problem{
			Text: "is cooked as bc1, which keeps one bit of alpha and no color where that is 0",
			Fix:  "set format to bc3, bc7 or auto for an alpha that is not opacity",
		})
	}
	if p.alpha && !p.format.hasAlpha() {
		other := autoFormats["data"][p.format.family].withAlpha
		switch {
		case p.format.isFloat():
			other = "rgba16f"
		case other == "":
			other = "rgba8"
		}
		warn(cook.Problem{
			Text: fmt.Sprintf("is cooked as %s, which drops the alpha that it uses", p.Format),
			Fix:  fmt.Sprintf("set format to %s or auto to keep it, or save the image without alpha", other),
		})
	}
}

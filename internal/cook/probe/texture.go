package probe

import (
	"math"
	"slices"
	"sync"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/vkformat"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
)

// Texture describes a cooked texture.
type Texture struct {
	Format       string `json:"format"` // such as bc7
	Usage        string `json:"usage"`  // color, normal, data, ui or hdr
	Width        int    `json:"width"`
	Height       int    `json:"height"`
	SourceWidth  int    `json:"source_width"`
	SourceHeight int    `json:"source_height"`
	Mips         int    `json:"mips"`
	Layers       int    `json:"layers"`
	Faces        int    `json:"faces"` // 6 for a cube map, else 1
	SRGB         bool   `json:"srgb"`
	Alpha        bool   `json:"alpha"`
	// PSNR compares level 0 with what the encoder was given, in dB. It is 0 if the
	// texture is Lossless, or if no built-in cooker made it.
	PSNR     float64 `json:"psnr,omitempty"`
	Lossless bool    `json:"lossless"`
	// Thumbnail is for a report to set: 1 more than an index into its own, or 0 for none.
	Thumbnail int `json:"-"`
}

func (a *Answer) addTexture(job *cook.Job, o options, data []byte) (err error) {
	t, ok := readTexels(data)
	if !ok {
		return nil
	}
	a.Texture = &Texture{
		Format: t.Format.String(), Usage: t.Usage.String(), Width: int(t.Width), Height: int(t.Height),
		SourceWidth: int(t.SourceWidth), SourceHeight: int(t.SourceHeight), Mips: len(t.Mips), Layers: int(t.Layers), Faces: int(t.Faces),
		SRGB: t.has(cooked.TextureFlagsSrgb), Alpha: t.has(cooked.TextureFlagsAlpha),
	}
	if a.Thumbnail, err = t.thumbnail(o.Side); err != nil {
		return err
	}
	if a.Texture.Lossless = t.format.Width == 1; !a.Texture.Lossless && o.Maker.Cooker != "" {
		a.Texture.PSNR, a.Texture.Lossless, err = t.measure(job, o.Maker)
	}
	return err
}

// texels is a texture whose fields agree.
type texels struct {
	*cooked.Texture
	format    vkformat.Format
	bigEndian bool
}

func readTexels(data []byte) (t texels, ok bool) {
	var err error
	if t.Texture, err = cooked.ReadTexture(data); err != nil || t.Check() != nil {
		return t, false
	}
	t.format, ok = vkformat.Lookup(t.VkFormat)
	t.bigEndian = t.Format == cooked.TextureFormatRgba16f && cooked.OrderOf(data) == cooked.Big
	return t, ok
}

func (t texels) has(flag cooked.TextureFlags) bool { return t.Flags&flag != 0 }

// blocks returns the block rows of one image that hold height texel rows from top on,
// which is the first of a block row.
func (t texels) blocks(mip, image, top, height int) []byte {
	level := &t.Mips[mip]
	width := int(level.Width)
	start := int64(image)*t.format.Size(width, int(level.Height)) + t.format.Size(width, top)
	blocks := level.Texels.Items[start:][:t.format.Size(width, height)]
	if t.bigEndian {
		blocks = slices.Clone(blocks)
		for half := range slices.Chunk(blocks, 2) {
			slices.Reverse(half)
		}
	}
	return blocks
}

// toneCurve gives each half float a place from 0 to 1 on a screen: x/(1+x), with a
// gamma of 2. Unlike clamping, it leaves an error in the sun or the sky some weight.
var toneCurve = sync.OnceValue(func() *[1 << 16]float32 {
	curve := new([1 << 16]float32)
	const infinity = 0x7c00
	for h := range uint16(infinity) {
		x := float64(codec.Float(h))
		curve[h] = float32(math.Sqrt(x / (1 + x)))
	}
	curve[infinity] = 1
	return curve
})

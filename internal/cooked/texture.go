package cooked

import (
	"errors"
	"fmt"
)

// TextureBlock is the unit in which a format stores texels.
type TextureBlock struct{ Width, Height, Bytes int }

// Size returns the bytes in one image of this many texels.
func (b TextureBlock) Size(width, height int) int64 {
	return int64((width+b.Width-1)/b.Width) * int64((height+b.Height-1)/b.Height) * int64(b.Bytes)
}

var textureFormats = map[TextureFormat]struct {
	block        TextureBlock
	linear, srgb uint32 // VkFormat numbers; srgb is 0 where not every GPU has one
}{
	TextureFormatRgba8:   {TextureBlock{1, 1, 4}, 37, 43},
	TextureFormatR8:      {TextureBlock{1, 1, 1}, 9, 0},
	TextureFormatRg8:     {TextureBlock{1, 1, 2}, 16, 0},
	TextureFormatRgba16f: {TextureBlock{1, 1, 8}, 97, 0},
	TextureFormatBc1:     {TextureBlock{4, 4, 8}, 133, 134},
	TextureFormatBc3:     {TextureBlock{4, 4, 16}, 137, 138},
	TextureFormatBc4:     {TextureBlock{4, 4, 8}, 139, 0},
	TextureFormatBc5:     {TextureBlock{4, 4, 16}, 141, 0},
	TextureFormatBc6h:    {TextureBlock{4, 4, 16}, 143, 0},
	TextureFormatBc7:     {TextureBlock{4, 4, 16}, 145, 146},
	TextureFormatEtc2:    {TextureBlock{4, 4, 8}, 147, 148},
	TextureFormatEtc2a:   {TextureBlock{4, 4, 16}, 151, 152},
	TextureFormatEacR:    {TextureBlock{4, 4, 8}, 153, 0},
	TextureFormatEacRg:   {TextureBlock{4, 4, 16}, 155, 0},
	TextureFormatAstc4x4: {TextureBlock{4, 4, 16}, 157, 158},
	TextureFormatAstc6x6: {TextureBlock{6, 6, 16}, 165, 166},
	TextureFormatAstc8x8: {TextureBlock{8, 8, 16}, 171, 172},
}

// Block returns the format's block.
func (f TextureFormat) Block() TextureBlock { return textureFormats[f].block }

// VkFormat returns Vulkan's number for the format, or 0 if it has no sRGB form
// and one is asked for.
func (f TextureFormat) VkFormat(srgb bool) uint32 {
	if srgb {
		return textureFormats[f].srgb
	}
	return textureFormats[f].linear
}

// IsColor reports whether texels of this usage are light, and not other data.
func (u TextureUsage) IsColor() bool { return u != TextureUsageNormal && u != TextureUsageData }

// Check finds what the schema cannot: fields that do not agree.
func (t *Texture) Check() error {
	if len(t.Mips) == 0 || t.VkFormat == 0 || t.VkFormat != t.Format.VkFormat(t.Flags&TextureFlagsSrgb != 0) {
		return errors.New("the texture is damaged: it has no mips, or names two formats")
	}
	for i, level := range t.Mips {
		size := t.Format.Block().Size(int(level.Width), int(level.Height)) * int64(t.Layers) * int64(t.Faces)
		if level.Width != max(t.Width>>i, 1) || level.Height != max(t.Height>>i, 1) || level.Texels.Len() != size {
			return fmt.Errorf("the texture is damaged: mip %d has the wrong size", i)
		}
	}
	return nil
}

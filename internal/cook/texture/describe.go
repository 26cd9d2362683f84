package texture

import (
	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
	"github.com/abuild/abuild/internal/cooked"
)

// describe returns the texture, with room reserved for its texels.
func (p *plan) describe() *cooked.Texture {
	block, srgb := p.format.cooked.Block(), p.usage.color && p.format.hasSRGB()
	t := &cooked.Texture{
		Format:        p.format.cooked,
		VkFormat:      p.format.cooked.VkFormat(srgb),
		Width:         uint32(p.width),
		Height:        uint32(p.height),
		ContentWidth:  uint32(p.contentWidth),
		ContentHeight: uint32(p.contentHeight),
		SourceWidth:   uint32(p.sourceWidth),
		SourceHeight:  uint32(p.sourceHeight),
		Layers:        uint32(p.layers),
		Faces:         uint8(p.faces),
		Usage:         p.usage.cooked,
		Wrap:          wraps[p.Wrap].cooked,
		BlockWidth:    uint8(block.Width),
		BlockHeight:   uint8(block.Height),
		BlockBytes:    uint8(block.Bytes),
	}
	if srgb {
		t.Flags |= cooked.TextureFlagsSrgb
	}
	if p.alpha && p.format.hasAlpha() {
		t.Flags |= cooked.TextureFlagsAlpha
	}
	if p.Premultiply || p.premultiplied {
		t.Flags |= cooked.TextureFlagsPremultiplied
	}
	for level := range p.levels {
		width, height := mip.Size(p.width, level), mip.Size(p.height, level)
		t.Mips = append(t.Mips, cooked.TextureMip{
			Width:  uint32(width),
			Height: uint32(height),
			Texels: cooked.Reserve[byte](block.Size(width, height) * int64(p.layers*p.faces)),
		})
	}
	return t
}

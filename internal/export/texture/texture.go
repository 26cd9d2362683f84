// Package texture gives a cooked texture back in formats that other tools open.
package texture

import (
	"bytes"
	"image"
	"image/png"
	"iter"
	"slices"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/vkformat"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/export/ktx2"
)

// KTX2 returns a mip and all smaller ones, with their blocks untouched.
func KTX2(asset []byte, mip int) ([]byte, error) {
	t, err := read(asset, mip)
	if err != nil {
		return nil, err
	}
	return ktx2.Encode(t.Texture, mip)
}

// PNG returns one mip as a GPU would decode it.
func PNG(asset []byte, mip int) ([]byte, error) {
	img, err := Decode(asset, mip)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	err = encoder.Encode(&file, &image.NRGBA{Pix: img.Pix, Stride: img.Stride, Rect: image.Rect(0, 0, img.Width, img.Height)})
	return file.Bytes(), err
}

// Decode returns one mip's texels, with the faces and layers below one another.
// Floats are clamped, and sRGB-encoded if they are color. A normal map of two
// channels gets its z back.
func Decode(asset []byte, mip int) (codec.Image, error) {
	t, err := read(asset, mip)
	if err != nil {
		return codec.Image{}, err
	}
	width, height := int(t.Mips[mip].Width), int(t.Mips[mip].Height)
	all := codec.Image{Width: width, Stride: 4 * width}
	for blocks := range t.images(mip) {
		if pix := t.decode(blocks, width, height); all.Pix == nil {
			all.Pix = pix
		} else {
			all.Pix = append(all.Pix, pix...)
		}
		all.Height += height
	}
	return all, nil
}

// checked is a texture whose fields agree.
type checked struct {
	*cooked.Texture
	format vkformat.Format
}

func (t checked) images(mip int) iter.Seq[[]byte] {
	level := t.Mips[mip]
	return slices.Chunk(level.Texels.Items, int(t.format.Size(int(level.Width), int(level.Height))))
}

func (t checked) decode(blocks []byte, width, height int) []byte {
	if t.format.DecodeHalf != nil {
		pix := make([]byte, 4*width*height)
		codec.ToBytes(pix, t.format.DecodeHalf(blocks, width, height).Pix, t.Usage.IsColor())
		return pix
	}
	img := t.format.Decode(blocks, width, height)
	if t.Usage == cooked.TextureUsageNormal && t.format.Channels == 2 {
		img.RebuildZ()
	}
	return img.Pix
}

// read returns a texture that has this mip, with its texels little-endian.
func read(asset []byte, mip int) (t checked, err error) {
	if t.Texture, err = cooked.ReadTexture(asset); err != nil {
		return t, err
	}
	if err := t.Check(); err != nil {
		return t, err
	}
	t.format, _ = vkformat.Lookup(t.VkFormat)
	if mip < 0 || mip >= len(t.Mips) {
		return t, diag.Errorf("", "the texture has no mip %d", mip).WithFix("its mips are 0 to %d", len(t.Mips)-1)
	}
	if t.Format == cooked.TextureFormatRgba16f && cooked.OrderOf(asset) == cooked.Big {
		for i := mip; i < len(t.Mips); i++ {
			halves := slices.Clone(t.Mips[i].Texels.Items)
			for half := range slices.Chunk(halves, 2) {
				slices.Reverse(half)
			}
			t.Mips[i].Texels.Items = halves
		}
	}
	return t, nil
}

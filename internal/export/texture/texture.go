// Package texture gives a cooked texture back in formats that other tools open.
package texture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"slices"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/astc"
	"github.com/abuild/abuild/internal/codec/bc7"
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
	return ktx2.Encode(t, mip)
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
func Decode(asset []byte, mip int) (codec.Image, error) {
	t, err := read(asset, mip)
	if err != nil {
		return codec.Image{}, err
	}
	level, block := t.Mips[mip], t.Format.Block()
	width, height := int(level.Width), int(level.Height)
	all := codec.Image{Width: width, Stride: 4 * width}
	for src := range slices.Chunk(level.Texels.Items, int(block.Size(width, height))) {
		switch t.Format {
		case cooked.TextureFormatRgba8:
		case cooked.TextureFormatBc7:
			src = bc7.Decode(src, width, height).Pix
		case cooked.TextureFormatAstc4x4, cooked.TextureFormatAstc6x6:
			srgb := t.Flags&cooked.TextureFlagsSrgb != 0
			src = astc.Decode(src, width, height, astc.Options{BlockWidth: block.Width, BlockHeight: block.Height, SRGB: srgb}).Pix
		default:
			return codec.Image{}, fmt.Errorf("abuild cannot decode a texture of format %s", t.Format)
		}
		all.Pix, all.Height = append(all.Pix, src...), all.Height+height
	}
	return all, nil
}

// read checks what the schema cannot: that the texture's fields agree.
func read(asset []byte, mip int) (*cooked.Texture, error) {
	t, err := cooked.ReadTexture(asset)
	if err != nil {
		return nil, err
	}
	if len(t.Mips) == 0 || t.VkFormat != t.Format.VkFormat(t.Flags&cooked.TextureFlagsSrgb != 0) {
		return nil, errors.New("the texture is damaged: it has no mips, or names two formats")
	}
	for i, level := range t.Mips {
		size := t.Format.Block().Size(int(level.Width), int(level.Height)) * int64(t.Layers) * int64(t.Faces)
		if level.Width != max(t.Width>>i, 1) || level.Height != max(t.Height>>i, 1) || level.Texels.Len() != size {
			return nil, fmt.Errorf("the texture is damaged: mip %d has the wrong size", i)
		}
	}
	if mip < 0 || mip >= len(t.Mips) {
		return nil, diag.Errorf("", "the texture has no mip %d", mip).WithFix("its mips are 0 to %d", len(t.Mips)-1)
	}
	return t, nil
}

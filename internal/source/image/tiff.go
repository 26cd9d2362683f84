package image

import (
	"io"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/source/image/internal/tiff"
)

var tiffFormat = format{name: "TIFF", magic: startsWith(`II[*+]\x00|MM\x00[*+]`), header: tiffHeader, decode: decodeTIFF, decodeHalf: decodeHalfTIFF}

func tiffHeader(file *io.SectionReader) (Header, error) {
	f, err := tiff.Open(file)
	if err != nil {
		return Header{}, err
	}
	result := 4 * int64(f.Width) * int64(f.Height)
	if f.Float {
		result *= 2
	}
	return Header{
		Width: f.Width, Height: f.Height, Orientation: Orientation(f.Orientation), HDR: f.Float, Deep: f.Deep(),
		Opaque: f.Opaque(), Memory: result + f.Memory(), leastSize: f.LeastSize(),
	}, nil
}

func decodeTIFF(file *io.SectionReader, threads int) (codec.Image, error) {
	f, err := tiff.Open(file)
	if err != nil {
		return codec.Image{}, err
	}
	img := codec.NewImage(f.Width, f.Height)
	return img, f.Decode(img, threads)
}

func decodeHalfTIFF(file *io.SectionReader, threads int) (codec.HalfImage, error) {
	f, err := tiff.Open(file)
	if err != nil {
		return codec.HalfImage{}, err
	}
	img := codec.NewHalf(f.Width, f.Height)
	return img, f.DecodeHalf(img, threads)
}

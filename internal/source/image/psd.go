package image

import (
	"errors"
	"io"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/source/image/internal/psd"
)

var psdFormat = format{name: "Photoshop file", magic: startsWith(`8BPS`), header: psdHeader, decode: decodePSD, decodeHalf: decodePSDHalf}

func psdHeader(file *io.SectionReader) (Header, error) {
	d, err := psd.Open(file, file.Size())
	if err != nil {
		return Header{}, err
	}
	result := 4 * int64(d.Width) * int64(d.Height)
	if d.HDR() {
		result *= 2
	}
	return Header{
		Width: d.Width, Height: d.Height, Orientation: Upright, HDR: d.HDR(), Deep: d.Deep(), Opaque: d.Opaque(),
		Memory: result + d.Overhead(), leastSize: d.LeastSize(),
	}, nil
}

func decodePSD(file *io.SectionReader, threads int) (codec.Image, error) {
	d, err := psd.Open(file, file.Size())
	if err != nil {
		return codec.Image{}, err
	}
	img := codec.NewImage(d.Width, d.Height)
	return img, psdError(d.Decode(img.Pix, threads))
}

func decodePSDHalf(file *io.SectionReader, threads int) (codec.HalfImage, error) {
	d, err := psd.Open(file, file.Size())
	if err != nil {
		return codec.HalfImage{}, err
	}
	img := codec.NewHalf(d.Width, d.Height)
	return img, psdError(d.DecodeHalf(img.Pix, threads))
}

func psdError(err error) error {
	if reason, ok := errors.AsType[psd.NeedsMerged](err); ok {
		return &cook.Problem{
			Text: "was saved without Maximize Compatibility, and only Photoshop can flatten it: " + string(reason),
			Fix:  "set Preferences > File Handling > Maximize PSD and PSB File Compatibility to Always, and save it again",
		}
	}
	return err
}

package image

import (
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/gif"
	"io"
	"strings"

	"github.com/abuild/abuild/internal/codec"
)

var gifFormat = format{name: "GIF", magic: startsWith(`GIF8[79]a`), header: gifHeader, decode: decodeGIF}

func gifHeader(file *io.SectionReader) (Header, error) {
	head, err := firstBytes(file, 10)
	h := Header{Width: int(binary.LittleEndian.Uint16(head[6:])), Height: int(binary.LittleEndian.Uint16(head[8:]))}
	texels := int64(h.Width) * int64(h.Height)
	h.Memory = (4+2)*texels + 1<<18 // the indices are held twice if interlaced
	h.leastSize = leastForCanvas(h.Width, h.Height)
	return h, err
}

// lastError keeps a reader's error, of which the GIF decoder passes on only the text.
type lastError struct {
	io.Reader
	err error
}

func (r *lastError) Read(p []byte) (n int, err error) {
	if n, err = r.Reader.Read(p); n == 0 {
		r.err = err
	}
	return n, err
}

// decodeGIF returns the first frame, on a transparent canvas.
func decodeGIF(file *io.SectionReader, _ int) (codec.Image, error) {
	h, err := gifHeader(file)
	if err != nil {
		return codec.Image{}, err
	}
	r := &lastError{Reader: io.NewSectionReader(file, 0, file.Size())}
	decoded, err := gif.Decode(r)
	if err != nil {
		if r.err != nil {
			return codec.Image{}, r.err
		}
		return codec.Image{}, errors.New(strings.TrimPrefix(err.Error(), "gif: "))
	}
	frame := decoded.(*image.Paletted)
	var palette [256][4]byte
	for i, entry := range frame.Palette {
		c := entry.(color.RGBA) // opaque, or all zero
		palette[i] = [4]byte{c.R, c.G, c.B, c.A}
	}
	img := codec.NewImage(h.Width, h.Height)
	for y := frame.Rect.Min.Y; y < frame.Rect.Max.Y; y++ {
		for x := frame.Rect.Min.X; x < frame.Rect.Max.X; x++ {
			*(*[4]byte)(img.Pix[y*img.Stride+4*x:]) = palette[frame.ColorIndexAt(x, y)]
		}
	}
	return img, nil
}

package image

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"

	"golang.org/x/image/vp8l"

	"github.com/abuild/abuild/internal/codec"
)

var webpFormat = format{name: "WebP", magic: startsWith(`RIFF....WEBP`), header: webpHeader, decode: decodeWebP}

// webpFile is where a WebP's first frame lies. golang.org/x/image decodes its
// streams; that module's reader of the container knows no frames and no EXIF,
// and holds alpha twice.
type webpFile struct {
	canvas, frame          image.Rectangle
	lossy, alpha, lossless *io.SectionReader
	orientation            Orientation
	animated               bool
}

func openWebP(file *io.SectionReader) (*webpFile, error) {
	const riffHeader = 12
	head, err := firstBytes(file, riffHeader)
	if err != nil {
		return nil, err
	}
	size := min(int64(binary.LittleEndian.Uint32(head[4:]))+8, file.Size())
	w := new(webpFile)
	// Once the frame is whole, damage to what follows costs at most the EXIF.
	if err := w.readChunks(io.NewSectionReader(file, riffHeader, max(size-riffHeader, 0)), true); !w.hasFrame() {
		return nil, err
	}
	if w.lossy != nil {
		w.frame.Max, err = vp8Size(w.lossy)
	} else {
		var config image.Config
		config, err = vp8l.DecodeConfig(stream(w.lossless, 16))
		w.frame.Max = image.Pt(config.Width, config.Height)
	}
	w.frame.Max = w.frame.Max.Add(w.frame.Min)
	if w.canvas.Empty() {
		w.canvas = w.frame
	}
	fits := w.frame == w.canvas || w.animated && w.frame.In(w.canvas)
	// A canvas past the limit is better refused as that.
	fits = fits || max(w.canvas.Dx(), w.canvas.Dy()) > MaxSide
	if err == nil && (w.frame.Empty() || !fits || w.canvas.Min != image.Point{}) {
		err = errors.New("its frame does not fit its canvas")
	}
	return w, err
}

func (w *webpFile) hasFrame() bool { return w.lossy != nil || w.lossless != nil }

// readChunks always returns an error: io.EOF at the end of the list.
func (w *webpFile) readChunks(list *io.SectionReader, outermost bool) error {
	const chunkHeader = 8
	for at := int64(0); ; {
		head, err := firstBytes(io.NewSectionReader(list, at, chunkHeader), chunkHeader)
		if err != nil {
			return err
		}
		size := int64(binary.LittleEndian.Uint32(head[4:]))
		if at+chunkHeader+size > list.Size() {
			return io.ErrUnexpectedEOF
		}
		if err := w.readChunk(string(head[:4]), io.NewSectionReader(list, at+chunkHeader, size), outermost); err != nil {
			return err
		}
		at += chunkHeader + size + size&1
	}
}

func (w *webpFile) readChunk(name string, body *io.SectionReader, outermost bool) error {
	const canvasHeader, frameHeader, mostExif = 10, 16, 1 << 16
	uint24 := func(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }
	switch {
	case name == "EXIF" && w.orientation == 0:
		exif, err := firstBytes(body, min(body.Size(), mostExif))
		w.orientation = exifOrientation(bytes.TrimPrefix(exif, []byte("Exif\x00\x00")))
		return err
	case w.hasFrame():
	case name == "VP8X":
		head, err := firstBytes(body, canvasHeader)
		w.canvas = image.Rect(0, 0, uint24(head[4:])+1, uint24(head[7:])+1)
		return err
	case name == "ANMF" && outermost:
		head, err := firstBytes(body, frameHeader)
		if err != nil {
			return err
		}
		w.animated = true
		w.frame.Min = image.Pt(2*uint24(head), 2*uint24(head[3:]))
		if err := w.readChunks(io.NewSectionReader(body, frameHeader, body.Size()-frameHeader), false); !w.hasFrame() {
			return err
		}
	case name == "ALPH":
		w.alpha = body
	case name == "VP8 ":
		w.lossy = body
	case name == "VP8L":
		w.lossless = body
	}
	return nil
}

// firstBytes returns n bytes, which are zeros past any failure.
func firstBytes(file *io.SectionReader, n int64) ([]byte, error) {
	data := make([]byte, n)
	_, err := io.ReadFull(io.NewSectionReader(file, 0, n), data)
	return data, err
}

func webpHeader(file *io.SectionReader) (Header, error) {
	w, err := openWebP(file)
	if err != nil {
		return Header{}, err
	}
	h := Header{Width: w.canvas.Dx(), Height: w.canvas.Dy(), Orientation: w.orientation}
	h.Opaque = w.lossy != nil && w.alpha == nil && w.frame == w.canvas
	texels := int64(w.frame.Dx()+15) * int64(w.frame.Dy()+15)
	h.Memory = 4*texels + 1<<20
	if w.lossy != nil {
		h.Memory += 2*texels + w.lossy.Size()
		h.leastSize = texels / (16 * 16) / 64 // a macroblock takes over an eighth of a bit
	}
	if w.lossless != nil || w.alpha != nil {
		h.Memory += 3 * texels // packed palette indices, and the transforms' own images
	}
	if w.frame != w.canvas {
		h.Memory += 4 * int64(h.Width) * int64(h.Height)
		h.leastSize = max(h.leastSize, leastForCanvas(h.Width, h.Height))
	}
	return h, nil
}

func decodeWebP(file *io.SectionReader, threads int) (img codec.Image, err error) {
	w, err := openWebP(file)
	if err != nil {
		return codec.Image{}, err
	}
	if w.lossy != nil {
		img, err = decodeLossyWebP(w, threads)
	} else {
		img, err = decodeVP8L(stream(w.lossless, 1<<16))
	}
	if err != nil {
		return codec.Image{}, err
	}
	return onCanvas(img, w.frame.Min, w.canvas.Max), nil
}

func decodeVP8L(r io.Reader) (codec.Image, error) {
	decoded, err := vp8l.Decode(r)
	if err != nil {
		return codec.Image{}, err
	}
	img := decoded.(*image.NRGBA)
	return codec.Image{Pix: img.Pix, Width: img.Rect.Dx(), Height: img.Rect.Dy(), Stride: img.Stride}, nil
}

// leastForCanvas is the length that an animation needs for its size to be believed.
// A frame may leave any part of the canvas blank at no cost, so past a modest size
// we ask for a byte to 4,096 texels, which is less than LZW takes for a flat color.
func leastForCanvas(width, height int) int64 {
	const modest = 4096 * 4096
	return max(int64(width)*int64(height)-modest, 0) / 4096
}

// onCanvas puts an animation's frame at its place on a transparent canvas, which
// must hold it.
func onCanvas(frame codec.Image, at, size image.Point) codec.Image {
	if size == image.Pt(frame.Width, frame.Height) {
		return frame
	}
	canvas := codec.NewImage(size.X, size.Y)
	for y := range frame.Height {
		copy(canvas.Pix[(at.Y+y)*canvas.Stride+4*at.X:], frame.Pix[y*frame.Stride:][:4*frame.Width])
	}
	return canvas
}

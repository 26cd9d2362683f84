package image

import (
	"bufio"
	"encoding/binary"
	"errors"
	"image"
	"image/png"
	"io"

	"github.com/abuild/abuild/internal/codec"
)

var pngFormat = format{name: "PNG", magic: `\x89PNG\r\n\x1a\n`, header: pngHeader, decode: decodePNG}

func pngHeader(file *io.SectionReader) (Header, error) {
	var ihdr struct {
		_                  [12]byte
		Type               [4]byte
		Width, Height      uint32
		Depth, Color, _, _ uint8
		Interlaced         bool
	}
	if err := binary.Read(stream(file, 64), binary.BigEndian, &ihdr); err != nil {
		return Header{}, err
	}
	switch string(ihdr.Type[:]) {
	case "IHDR":
	case "CgBI":
		return Header{}, unsupported("Xcode's optimized form")
	default:
		return Header{}, errors.New("it does not start with an IHDR chunk")
	}
	texels := int64(ihdr.Width) * int64(ihdr.Height)
	h := Header{Width: int(ihdr.Width), Height: int(ihdr.Height), Orientation: Upright}

	// Deflate packs at most 1,032 bytes into one.
	channels := map[uint8]int64{0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[ihdr.Color]
	h.leastSize = texels * channels * int64(min(ihdr.Depth, 16)) / 8 / 1032

	decoded, converted := 4*texels, int64(0)
	switch {
	case ihdr.Depth == 16:
		decoded, converted = 8*texels, 4*texels
	case channels == 1:
		decoded, converted = texels, 4*texels
	}
	if ihdr.Interlaced {
		decoded *= 2
	}
	h.Memory = decoded + converted
	return h, nil
}

// texelChunks passes on a PNG without the chunks that cannot change its texels.
// Tools that edit metadata leave wrong checksums and needless transparency
// chunks, which viewers forgive and the standard decoder does not.
type texelChunks struct {
	file     *bufio.Reader
	left     int64 // bytes to pass on before the next chunk
	hasAlpha bool
}

func (r *texelChunks) Read(p []byte) (int, error) {
	const framing, colorAt, alphaBit, ancillaryBit = 12, 17, 4, 0x20
	for r.left == 0 {
		head, err := r.file.Peek(8)
		if err != nil {
			return 0, err
		}
		size, name := int64(binary.BigEndian.Uint32(head))+framing, string(head[4:])
		if name == "IHDR" {
			ihdr, _ := r.file.Peek(colorAt + 1)
			r.hasAlpha = len(ihdr) > colorAt && ihdr[colorAt]&alphaBit != 0
		}
		if name[0]&ancillaryBit == 0 || name == "tRNS" && !r.hasAlpha {
			r.left = size
		} else if _, err := io.CopyN(io.Discard, r.file, size); err != nil {
			return 0, err
		}
	}
	n, err := r.file.Read(p[:min(int64(len(p)), r.left)])
	r.left -= int64(n)
	return n, err
}

func decodePNG(whole *io.SectionReader, threads int) (codec.Image, error) {
	file := stream(whole, 1<<20)
	const signature = 8
	img, err := png.Decode(&texelChunks{file: file, left: signature})
	if feature, ok := errors.AsType[png.UnsupportedError](err); ok {
		err = unsupported(feature)
	} else if fault, ok := errors.AsType[png.FormatError](err); ok {
		err = errors.New(string(fault))
		if fault == "not enough pixel data" || fault == "unexpected EOF" {
			err = io.ErrUnexpectedEOF
		}
	}
	if err != nil {
		return codec.Image{}, err
	}
	if opaque, ok := img.(*image.RGBA); ok {
		img = (*image.NRGBA)(opaque)
	}
	return toRGBA(img, threads)
}

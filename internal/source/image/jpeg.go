package image

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"image/jpeg"
	"io"

	"github.com/abuild/abuild/internal/codec"
)

var jpegFormat = format{name: "JPEG", magic: `\xff\xd8\xff`, header: jpegHeader, decode: decodeJPEG}

// JPEG's markers.
const (
	baselineFrame    = 0xc0
	progressiveFrame = 0xc2
	huffmanTables    = 0xc4
	arithmeticTables = 0xcc
	lastFrame        = 0xcf
	firstRestart     = 0xd0
	startOfImage     = 0xd8
	endOfImage       = 0xd9
	startOfScan      = 0xda
	exifSegment      = 0xe1
)

// jpegHeader walks the segments before the first scan.
func jpegHeader(file *io.SectionReader) (Header, error) {
	r := stream(file, 1<<16)
	var h Header
	framed := false
	for {
		marker, body, err := nextSegment(r)
		if err != nil {
			return Header{}, err
		}
		switch {
		case marker == startOfScan && framed:
			h.Orientation = max(h.Orientation, Upright)
			return h, nil
		case marker == startOfScan || marker == endOfImage:
			return Header{}, errors.New("it holds no image")
		case marker == exifSegment && h.Orientation == 0:
			if tiff, ok := bytes.CutPrefix(body, []byte("Exif\x00\x00")); ok {
				h.Orientation = exifOrientation(tiff)
			}
		case marker >= baselineFrame && marker <= lastFrame && marker != huffmanTables && marker != arithmeticTables:
			if err := h.readFrame(marker, body); err != nil {
				return Header{}, err
			}
			framed = true
		}
	}
}

// nextSegment returns a marker and its body, which lasts until the next read.
// As other readers do, it passes over stray bytes between segments.
func nextSegment(r *bufio.Reader) (marker byte, body []byte, err error) {
	for previous := byte(0); ; previous = marker {
		if marker, err = r.ReadByte(); err != nil {
			return 0, nil, err
		}
		if previous == 0xff && marker != 0 && marker != 0xff && (marker < firstRestart || marker > startOfImage) {
			break
		}
	}
	if marker == endOfImage {
		return marker, nil, nil
	}
	var length uint16
	if err := binary.Read(r, binary.BigEndian, &length); err != nil {
		return 0, nil, err
	}
	if length < 2 {
		return 0, nil, errors.New("a segment's length is wrong")
	}
	body, err = r.Peek(int(length) - 2)
	if errors.Is(err, bufio.ErrBufferFull) {
		// The buffer is as large as any segment, unless the file is smaller.
		err = io.ErrUnexpectedEOF
	}
	if err == nil {
		_, err = r.Discard(len(body))
	}
	return marker, body, err
}

func (h *Header) readFrame(marker byte, body []byte) error {
	switch {
	case len(body) < 6:
		return errors.New("its frame header is too short")
	case marker > progressiveFrame:
		return unsupported("lossless, hierarchical or arithmetic coding")
	case body[0] != 8:
		return unsupported("samples that are not 8 bits")
	}
	h.Height = int(binary.BigEndian.Uint16(body[1:]))
	h.Width = int(binary.BigEndian.Uint16(body[3:]))
	texels, channels := int64(h.Width)*int64(h.Height), int64(body[5])
	h.leastSize = texels / 64 / 8 // a bit for each block
	h.Memory = texels * (channels + 4)
	if channels == 4 {
		h.Memory += texels * 4 // the planes are interleaved before they are converted
	}
	if marker == progressiveFrame {
		h.Memory += texels * channels * 4 // the coefficients
	}
	return nil
}

func decodeJPEG(whole *io.SectionReader, threads int) (codec.Image, error) {
	file := stream(whole, 1<<20)
	img, err := jpeg.Decode(file)
	if feature, ok := errors.AsType[jpeg.UnsupportedError](err); ok {
		err = unsupported(feature)
	} else if fault, ok := errors.AsType[jpeg.FormatError](err); ok {
		err = errors.New(string(fault))
		if fault == "short Huffman data" {
			err = io.ErrUnexpectedEOF
		}
	}
	if err != nil {
		return codec.Image{}, err
	}
	return toRGBA(img, threads)
}

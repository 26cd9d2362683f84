package image

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"strings"

	"golang.org/x/image/vp8"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/parallel"
)

func vp8Size(data *io.SectionReader) (image.Point, error) {
	const keyFrameHeader = 10
	head, err := firstBytes(data, keyFrameHeader)
	if err == nil && (head[0]&1 != 0 || string(head[3:6]) != "\x9d\x01\x2a") {
		err = errors.New("its frame is not a key frame")
	}
	return image.Pt(int(binary.LittleEndian.Uint16(head[6:])&0x3fff), int(binary.LittleEndian.Uint16(head[8:])&0x3fff)), err
}

func decodeLossyWebP(w *webpFile, threads int) (codec.Image, error) {
	var planes *image.YCbCr
	var img codec.Image
	var failures [2]error
	parallel.For(threads, 2, func(i int) {
		switch {
		case i == 0:
			planes, failures[i] = decodeVP8(w.lossy)
		case w.alpha != nil:
			img, failures[i] = decodeWebPAlpha(w.alpha, w.frame.Dx(), w.frame.Dy())
		}
	})
	for _, err := range failures {
		if err != nil {
			return codec.Image{}, err
		}
	}
	if w.alpha == nil {
		img = codec.NewImage(w.frame.Dx(), w.frame.Dy())
	}
	parallel.Rows(threads, img.Height, img.Width, func(from, to int) {
		for y := from; y < to; y++ {
			vp8Row(img.Pix[y*img.Stride:][:img.Stride], planes, y, w.alpha == nil)
		}
	})
	return img, nil
}

func decodeVP8(data *io.SectionReader) (*image.YCbCr, error) {
	d := vp8.NewDecoder()
	d.Init(stream(data, 1<<16), int(data.Size()))
	if _, err := d.DecodeFrameHeader(); err != nil {
		return nil, err
	}
	planes, err := d.DecodeFrame()
	if err != nil && strings.Contains(err.Error(), "too much data") {
		err = unsupported("lossy data of over 16 MiB in one partition")
	}
	return planes, err
}

// vp8Row converts BT.601 of limited range, with chroma interpolated, as libwebp
// does. The standard library takes it for JPEG's full range, and repeats chroma.
func vp8Row(dst []byte, src *image.YCbCr, y int, opaque bool) {
	// neighbor is the chroma sample that weighs 1 where the nearest weighs 3.
	neighbor := func(i, n int) int { return min(max(i>>1-1+2*(i&1), 0), (n-1)>>1) }
	width := len(dst) / 4
	nearRow, farRow := y>>1*src.CStride, neighbor(y, src.Rect.Dy())*src.CStride
	for x, luma := range src.Y[y*src.YStride:][:width] {
		near, far := x>>1, neighbor(x, width)
		chroma := func(p []byte) int {
			return (9*int(p[nearRow+near]) + 3*(int(p[nearRow+far])+int(p[farRow+near])) + int(p[farRow+far]) + 8) >> 4
		}
		l, cb, cr := 19077*int(luma)>>8, chroma(src.Cb), chroma(src.Cr)
		texel := (*[4]byte)(dst[4*x:])
		texel[0] = byte(min(max((l+26149*cr>>8-14234)>>6, 0), 255))
		texel[1] = byte(min(max((l-6419*cb>>8-13320*cr>>8+8708)>>6, 0), 255))
		texel[2] = byte(min(max((l+33050*cb>>8-17685)>>6, 0), 255))
		if opaque {
			texel[3] = 255
		}
	}
}

// decodeWebPAlpha returns an image whose alpha is final.
func decodeWebPAlpha(data *io.SectionReader, width, height int) (img codec.Image, err error) {
	const raw, lossless = 0, 1
	r := stream(data, 1<<16)
	method, err := r.ReadByte()
	if err != nil {
		return codec.Image{}, err
	}
	// Either way, the differences from a prediction go into green.
	switch method & 3 {
	case raw:
		if data.Size() <= int64(width)*int64(height) {
			return codec.Image{}, io.ErrUnexpectedEOF
		}
		img = codec.NewImage(width, height)
		for i := 1; i < len(img.Pix) && err == nil; i += 4 {
			img.Pix[i], err = r.ReadByte()
		}
	case lossless:
		header := binary.LittleEndian.AppendUint32([]byte{0x2f}, uint32(width-1|(height-1)<<14))
		img, err = decodeVP8L(io.MultiReader(bytes.NewReader(header), r))
	default:
		err = errors.New("its alpha has an unknown compression")
	}
	if err != nil {
		return codec.Image{}, err
	}
	const none, horizontal, vertical = 0, 1, 2
	filter, pix := method>>2&3, img.Pix
	for y := range height {
		for x := range width {
			at := y*img.Stride + 4*x + 3
			var predicted byte
			switch {
			case filter == none || x == 0 && y == 0:
			case y == 0 || x > 0 && filter == horizontal:
				predicted = pix[at-4]
			case x == 0 || filter == vertical:
				predicted = pix[at-img.Stride]
			default:
				predicted = byte(min(max(int(pix[at-4])+int(pix[at-img.Stride])-int(pix[at-img.Stride-4]), 0), 255))
			}
			pix[at] = pix[at-2] + predicted
		}
	}
	return img, nil
}

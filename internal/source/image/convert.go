package image

import (
	"fmt"
	"image"
	"image/color"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/parallel"
)

// New returns a transparent black image with tightly packed rows.
func New(width, height int) codec.Image {
	return codec.Image{Pix: make([]byte, 4*width*height), Width: width, Height: height, Stride: 4 * width}
}

// toRGBA converts what a standard decoder returns. It never goes through
// color.Color's RGBA method, whose premultiplying ruins faint texels. The
// premultiplied image types come only from opaque files.
func toRGBA(img image.Image, threads int) (codec.Image, error) {
	width, height := img.Bounds().Dx(), img.Bounds().Dy()
	var convert func(dst []byte, y int)
	switch src := img.(type) {
	case *image.NRGBA:
		return codec.Image{Pix: src.Pix, Width: width, Height: height, Stride: src.Stride}, nil
	case *image.RGBA:
		convert = func(dst []byte, y int) { copy(dst, src.Pix[y*src.Stride:]) }
	case *image.NRGBA64:
		convert = func(dst []byte, y int) { narrowRow(dst, src.Pix[y*src.Stride:]) }
	case *image.RGBA64:
		convert = func(dst []byte, y int) { narrowRow(dst, src.Pix[y*src.Stride:]) }
	case *image.Gray:
		convert = func(dst []byte, y int) {
			for x, v := range src.Pix[y*src.Stride:][:width] {
				*(*[4]byte)(dst[4*x:]) = [4]byte{v, v, v, 255}
			}
		}
	case *image.Gray16:
		convert = func(dst []byte, y int) {
			for x := range width {
				v := narrow(src.Pix[y*src.Stride+2*x:])
				*(*[4]byte)(dst[4*x:]) = [4]byte{v, v, v, 255}
			}
		}
	case *image.Paletted:
		var palette [256][4]byte
		for i, entry := range src.Palette {
			c := color.NRGBAModel.Convert(entry).(color.NRGBA)
			palette[i] = [4]byte{c.R, c.G, c.B, c.A}
		}
		convert = func(dst []byte, y int) {
			for x, i := range src.Pix[y*src.Stride:][:width] {
				*(*[4]byte)(dst[4*x:]) = palette[i]
			}
		}
	case *image.CMYK:
		convert = func(dst []byte, y int) { cmykRow(dst, src.Pix[y*src.Stride:]) }
	case *image.YCbCr:
		convert = func(dst []byte, y int) { ycbcrRow(dst, src, y) }
	default:
		return codec.Image{}, unsupported(fmt.Sprintf("texels of type %T", img))
	}
	dst := New(width, height)
	parallel.Rows(threads, height, width, func(from, to int) {
		for y := from; y < to; y++ {
			convert(dst.Pix[y*dst.Stride:][:dst.Stride], y)
		}
	})
	return dst, nil
}

// narrow rounds a big-endian 16-bit sample to 8 bits.
func narrow(sample []byte) byte {
	return byte((uint32(sample[0])<<8 + uint32(sample[1]) + 128) / 257)
}

func narrowRow(dst, src []byte) {
	for i := range dst {
		dst[i] = narrow(src[2*i:])
	}
}

func cmykRow(dst, src []byte) {
	for i := 0; i < len(dst); i += 4 {
		white := 255 - uint32(src[i+3])
		for c := range 3 {
			dst[i+c] = byte(((255-uint32(src[i+c]))*white + 127) / 255)
		}
		dst[i+3] = 255
	}
}

// ycbcrRow converts full-range BT.601. Chroma of half the resolution is
// interpolated, as libjpeg does it; the standard library repeats it, which shows
// as steps along colored edges.
func ycbcrRow(dst []byte, src *image.YCbCr, y int) {
	var shiftX, shiftY int
	switch src.SubsampleRatio {
	case image.YCbCrSubsampleRatio422:
		shiftX = 1
	case image.YCbCrSubsampleRatio420:
		shiftX, shiftY = 1, 1
	case image.YCbCrSubsampleRatio440:
		shiftY = 1
	case image.YCbCrSubsampleRatio411:
		shiftX = 2
	case image.YCbCrSubsampleRatio410:
		shiftX, shiftY = 2, 1
	}
	width, height := src.Rect.Dx(), src.Rect.Dy()
	nearY, farY := chromaSamples(y, height, shiftY)
	if shiftX == 2 {
		farY = nearY
	}
	nearCb, farCb := src.Cb[nearY*src.CStride:], src.Cb[farY*src.CStride:]
	nearCr, farCr := src.Cr[nearY*src.CStride:], src.Cr[farY*src.CStride:]
	for x, luma := range src.Y[y*src.YStride:][:width] {
		near, far := chromaSamples(x, width, shiftX)
		// Chroma is in sixteenths, and the sums have 16 bits of fraction.
		cb := 9*int32(nearCb[near]) + 3*(int32(nearCb[far])+int32(farCb[near])) + int32(farCb[far]) - 128*16
		cr := 9*int32(nearCr[near]) + 3*(int32(nearCr[far])+int32(farCr[near])) + int32(farCr[far]) - 128*16
		l := int32(luma)<<16 + 1<<15
		texel := (*[4]byte)(dst[4*x:])
		texel[0] = byte(min(max((l+5743*cr)>>16, 0), 255))
		texel[1] = byte(min(max((l-1410*cb-2925*cr)>>16, 0), 255))
		texel[2] = byte(min(max((l+7258*cb)>>16, 0), 255))
		texel[3] = 255
	}
}

// chromaSamples returns the samples that weigh 3 and 1 at position i of n.
func chromaSamples(i, n, shift int) (near, far int) {
	near = i >> shift
	if shift != 1 {
		return near, near
	}
	return near, min(max(near-1+2*(i&1), 0), (n-1)>>1)
}

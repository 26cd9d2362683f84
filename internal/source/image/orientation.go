package image

import (
	"bytes"
	"encoding/binary"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/parallel"
)

// Orientation is EXIF's number, from 1 to 8, for how stored texels must be
// turned or mirrored to be seen.
type Orientation int

// Upright needs neither.
const Upright Orientation = 1

// exifOrientation reads the tag from EXIF's first directory. As in any viewer,
// damaged metadata leaves the image as it is. rules/texture.star makes the same
// reading, and the two must agree.
func exifOrientation(tiff []byte) Orientation {
	const orientationTag, entrySize, typeLong = 0x112, 12, 4
	var order binary.ByteOrder = binary.LittleEndian
	if bytes.HasPrefix(tiff, []byte("MM")) {
		order = binary.BigEndian
	}
	if len(tiff) < 8 || int64(order.Uint32(tiff[4:]))+2 > int64(len(tiff)) {
		return Upright
	}
	directory := tiff[order.Uint32(tiff[4:]):]
	entries := directory[2:]
	for range min(int(order.Uint16(directory)), len(entries)/entrySize) {
		if order.Uint16(entries) == orientationTag {
			value := uint32(order.Uint16(entries[8:]))
			if order.Uint16(entries[2:]) == typeLong {
				value = order.Uint32(entries[8:])
			}
			if value >= 1 && value <= 8 {
				return Orientation(value)
			}
		}
		entries = entries[entrySize:]
	}
	return Upright
}

// Size returns the size of a stored image once it is upright.
func (o Orientation) Size(width, height int) (int, int) {
	if o >= 5 {
		return height, width
	}
	return width, height
}

// Apply returns the image upright: src itself, or a copy.
func (o Orientation) Apply(src codec.Image, threads int) codec.Image {
	if o == Upright {
		return src
	}
	dst := codec.NewImage(o.Size(src.Width, src.Height))
	turn(o, dst.Pix, src.Pix, src.Width, src.Height, src.Stride, threads)
	return dst
}

// ApplyHalf is Apply for half floats.
func (o Orientation) ApplyHalf(src codec.HalfImage, threads int) codec.HalfImage {
	if o == Upright {
		return src
	}
	dst := codec.NewHalf(o.Size(src.Width, src.Height))
	turn(o, dst.Pix, src.Pix, src.Width, src.Height, src.Stride, threads)
	return dst
}

func turn[T byte | uint16](o Orientation, dst, src []T, width, height, stride, threads int) {
	// The steps through src for one texel right and one down in the result.
	right, down, origin := 4, stride, 0
	if o == 2 || o == 3 || o == 7 || o == 8 {
		right, origin = -right, (width-1)*4
	}
	if o == 3 || o == 4 || o == 6 || o == 7 {
		down, origin = -down, origin+(height-1)*stride
	}
	if o >= 5 {
		right, down = down, right
	}
	width, height = o.Size(width, height)
	parallel.Rows(threads, height, width, func(from, to int) {
		for y := from; y < to; y++ {
			row := dst[4*y*width:]
			for x := range width {
				*(*[4]T)(row[4*x:]) = [4]T(src[origin+y*down+x*right:])
			}
		}
	})
}

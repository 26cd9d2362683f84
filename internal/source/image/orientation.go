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
	// The steps through src for one texel right and one down in the result.
	right, down, origin := 4, src.Stride, 0
	if o == 2 || o == 3 || o == 7 || o == 8 {
		right, origin = -right, (src.Width-1)*4
	}
	if o == 3 || o == 4 || o == 6 || o == 7 {
		down, origin = -down, origin+(src.Height-1)*src.Stride
	}
	if o >= 5 {
		right, down = down, right
	}
	dst := New(o.Size(src.Width, src.Height))
	parallel.Rows(threads, dst.Height, dst.Width, func(from, to int) {
		for y := from; y < to; y++ {
			row := dst.Pix[y*dst.Stride:]
			for x := range dst.Width {
				*(*[4]byte)(row[4*x:]) = [4]byte(src.Pix[origin+y*down+x*right:])
			}
		}
	})
	return dst
}

package image

import "github.com/abuild/abuild/internal/codec"

// New returns a transparent black image with tightly packed rows.
func New(width, height int) codec.Image {
	return codec.Image{Pix: make([]byte, 4*width*height), Width: width, Height: height, Stride: 4 * width}
}

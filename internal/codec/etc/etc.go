// Package etc encodes and decodes ETC2 and EAC.
package etc

import "github.com/abuild/abuild/internal/codec"

// EncodeRGB writes 8 bytes of ETC2 RGB for each block of src.
func EncodeRGB(dst []byte, src codec.Image, _ codec.Quality) { encode(dst, src, -1) }

// EncodeRGBA writes 16 bytes of ETC2 RGBA for each block of src.
func EncodeRGBA(dst []byte, src codec.Image, _ codec.Quality) { encode(dst, src, 3, -1) }

// EncodeR11 writes 8 bytes of unsigned EAC for the red of each block of src.
func EncodeR11(dst []byte, src codec.Image, _ codec.Quality) { encode(dst, src, 0) }

// EncodeRG11 writes 16 bytes of unsigned EAC for the red and green of each block of src.
func EncodeRG11(dst []byte, src codec.Image, _ codec.Quality) { encode(dst, src, 0, 1) }

// encode paints each block with its first texel.
func encode(dst []byte, src codec.Image, channels ...int) {
	for y := 0; y < src.Height; y += side {
		for x := 0; x < src.Width; x += side {
			p := src.Pix[y*src.Stride+4*x:]
			for _, c := range channels {
				b := [blockBytes]byte{p[0] &^ 7, p[1] &^ 7, p[2] &^ 7, 2}
				if c >= 0 {
					b = [blockBytes]byte{p[c], 0x1d, 0x92, 0x49, 0x24, 0x92, 0x49, 0x24}
				}
				dst = dst[copy(dst, b[:]):]
			}
		}
	}
}

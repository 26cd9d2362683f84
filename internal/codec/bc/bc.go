// Package bc encodes BC1, BC3, BC4 and BC5, and decodes BC1 to BC5.
package bc

import (
	"encoding/binary"

	"github.com/abuild/abuild/internal/codec"
)

const (
	side      = 4
	texelsPer = side * side
	partBytes = 8
)

// fields places red, green and blue in an end of a colour part.
var fields = [3]struct{ shift, bits int }{{11, 5}, {5, 6}, {0, 5}}

// EncodeBC1 writes the blocks of src to dst, at 8 bytes to a block.
func EncodeBC1(dst []byte, src codec.Image, _ codec.Quality) { encode(dst, src, -2) }

// EncodeBC3 writes the blocks of src to dst, at 16 bytes to a block.
func EncodeBC3(dst []byte, src codec.Image, _ codec.Quality) { encode(dst, src, 3, -1) }

// EncodeBC4 writes the red of src to dst, at 8 bytes to a block.
func EncodeBC4(dst []byte, src codec.Image, _ codec.Quality) { encode(dst, src, 0) }

// EncodeBC5 writes the red and green of src to dst, at 16 bytes to a block.
func EncodeBC5(dst []byte, src codec.Image, _ codec.Quality) { encode(dst, src, 0, 1) }

// encode takes ends from the extreme texels. A part is a channel, or negative for colour.
func encode(dst []byte, src codec.Image, parts ...int) {
	for y := 0; y < src.Height; y += side {
		for x := 0; x < src.Width; x += side {
			var t texels
			for i := range t {
				copy(t[i][:], src.Pix[min(y+i/side, src.Height-1)*src.Stride+4*min(x+i%side, src.Width-1):])
			}
			for _, c := range parts {
				var bits uint64
				if c >= 0 {
					lo, hi := 255, 0
					for _, v := range t {
						lo, hi = min(lo, int(v[c])), max(hi, int(v[c]))
					}
					bits = uint64(hi | lo<<8)
					for i, v := range t {
						if hi > lo {
							bits |= uint64("\x01\x07\x06\x05\x04\x03\x02\x00"[(14*(int(v[c])-lo)+hi-lo)/(2*(hi-lo))]) << (16 + 3*i)
						}
					}
				} else {
					pack := func(v [4]byte) int { return int(v[0])>>3<<11 | int(v[1])>>2<<5 | int(v[2])>>3 }
					lo, hi := 0xffff, 0
					for _, v := range t {
						lo, hi = min(lo, pack(v)), max(hi, pack(v))
					}
					bits = uint64(lo | hi<<16)
					for i, v := range t {
						if c == -2 && v[3] < 128 {
							bits |= 3 << (32 + 2*i)
						} else if 2*pack(v) > lo+hi {
							bits |= 1 << (32 + 2*i)
						}
					}
				}
				binary.LittleEndian.PutUint64(dst, bits)
				dst = dst[partBytes:]
			}
		}
	}
}

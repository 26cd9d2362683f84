package image

import (
	"encoding/binary"
	"errors"
	"io"
	"math/bits"

	"github.com/abuild/abuild/internal/parallel"
)

// This file has what TGA and BMP share: rows of little-endian texels, blue first.

// packedPiece is how much of a file one thread reads at a time.
const packedPiece = 256 << 10

// packedMemory allows for the pieces and tables of many threads.
const packedMemory = 16 << 20

// readPackedRows hands use each row of size bytes, which lie stride apart. The
// padding after the last one need not be there.
func readPackedRows(file *io.SectionReader, offset int64, size, stride, height, threads int, use func(y int, src []byte)) error {
	return parallel.TryRows(threads, height, stride, func(from, to int) error {
		step := min(max(packedPiece/stride, 1), to-from)
		piece := make([]byte, step*stride)
		for top := from; top < to; top += step {
			rows := min(step, to-top)
			if err := readStored(file, piece[:(rows-1)*stride+size], offset+int64(top)*int64(stride)); err != nil {
				return err
			}
			for i := range rows {
				use(top+i, piece[i*stride:][:size])
			}
		}
		return nil
	})
}

// unpacker fills a row of RGBA texels from a row as stored.
type unpacker func(dst, src []byte)

func unpackBGR(dst, src []byte) {
	for ; len(dst) >= 8 && len(src) >= 6; dst, src = dst[8:], src[6:] {
		first, second := binary.BigEndian.Uint32(src)>>8, binary.BigEndian.Uint32(src[2:])
		binary.LittleEndian.PutUint64(dst, uint64(first)|uint64(second)<<32|0xff000000ff000000)
	}
	if len(dst) > 0 {
		*(*[4]byte)(dst) = [4]byte{src[2], src[1], src[0], 255}
	}
}

func unpackBGRA(dst, src []byte) {
	for ; len(dst) >= 4 && len(src) >= 4; dst, src = dst[4:], src[4:] {
		binary.LittleEndian.PutUint32(dst, bits.RotateLeft32(binary.BigEndian.Uint32(src), -8))
	}
}

// unpackIndices reads indices of 1, 2, 4, 8 or 16 bits. The palette holds RGBA
// for every index there could be.
func unpackIndices(depth int, palette []byte) unpacker {
	return func(dst, src []byte) {
		switch depth {
		case 8:
			colors := (*[4 * 256]byte)(palette)
			for x, i := range src[:len(dst)/4] {
				*(*[4]byte)(dst[4*x:]) = [4]byte(colors[4*int(i):])
			}
		case 16:
			for x := range len(dst) / 4 {
				*(*[4]byte)(dst[4*x:]) = [4]byte(palette[4*int(binary.LittleEndian.Uint16(src[2*x:])):])
			}
		default:
			for x := range len(dst) / 4 {
				i := int(src[x*depth>>3]) >> (8 - depth - x*depth&7) & (1<<depth - 1)
				*(*[4]byte)(dst[4*x:]) = [4]byte(palette[4*i:])
			}
		}
	}
}

// bitFields are the masks of red, green, blue and alpha. An empty mask reads as
// 0, or as 255 for alpha.
type bitFields [4]uint32

var (
	fields555  = bitFields{0x7c00, 0x3e0, 0x1f}
	fieldsBGR  = bitFields{0xff0000, 0xff00, 0xff}
	fieldsBGRA = bitFields{0xff0000, 0xff00, 0xff, 0xff000000}
)

// unpacker returns the reader of texels that are size bytes long.
func (masks bitFields) unpacker(size int) (unpacker, error) {
	switch {
	case size == 3 && masks == fieldsBGR:
		return unpackBGR, nil
	case size == 4 && masks == fieldsBGRA:
		return unpackBGRA, nil
	}
	var shifts [4]int
	var scales [4][]byte
	for c, mask := range masks {
		if run := mask >> bits.TrailingZeros32(mask); run&(run+1) != 0 {
			return nil, errors.New("a channel's bit mask has a gap")
		}
		// Bits past the highest 16 are too slight to count.
		width := min(bits.OnesCount32(mask), 16)
		shifts[c], scales[c] = bits.Len32(mask)-width, make([]byte, 1<<width)
		most := 1<<width - 1
		for v := 1; v <= most; v++ {
			scales[c][v] = byte((v*255 + most/2) / most)
		}
	}
	if masks[3] == 0 {
		scales[3][0] = 255
	}
	field := func(v uint32, c int) byte { return scales[c][int(v>>(shifts[c]&31))&(len(scales[c])-1)] }
	return func(dst, src []byte) {
		for ; len(dst) >= 4; dst, src = dst[4:], src[size:] {
			v := uint32(binary.LittleEndian.Uint16(src))
			if size > 2 {
				v |= uint32(binary.LittleEndian.Uint16(src[size-2:])) << (8 * (size - 2) & 31)
			}
			*(*[4]byte)(dst) = [4]byte{field(v, 0), field(v, 1), field(v, 2), field(v, 3)}
		}
	}, nil
}

// mendBlankAlpha makes an image opaque if no texel of it would show. Many tools
// write a fourth byte of zero, and nobody paints an invisible texture.
func mendBlankAlpha(pix []byte) {
	for i := 3; i < len(pix); i += 4 {
		if pix[i] != 0 {
			return
		}
	}
	dropAlpha(pix)
}

func dropAlpha(pix []byte) {
	for i := 3; i < len(pix); i += 4 {
		pix[i] = 255
	}
}

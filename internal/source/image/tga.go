package image

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/abuild/abuild/internal/codec"
)

var tgaFormat = format{
	name: "TGA", magic: startsWith(`.[\x00\x01][\x01-\x03\x09-\x0b].{13}[\x08\x0f\x10\x18\x20]`),
	header: tgaHeader, decode: decodeTGA,
}

// tgaFile is the header that starts a TGA. An ID, a color map and the texels follow.
type tgaFile struct {
	IDSize, HasMap, Type uint8
	MapFirst, MapLength  uint16
	MapDepth             uint8
	_, _, Width, Height  uint16
	Depth, Descriptor    uint8
}

const (
	tgaHeaderSize = 18

	// Values of Type.
	tgaMapped, tgaGrey, tgaRunLength = 1, 3, 8
	// Bits of Descriptor.
	tgaAlphaBits, tgaFromRight, tgaFromTop, tgaInterleaved = 0x0f, 0x10, 0x20, 0xc0
	// What the extension area says of alpha. Its "no alpha", zero, proves nothing:
	// tools that do write alpha leave the field at that.
	tgaAlphaUnused, tgaAlphaStraight, tgaAlphaPremultiplied = 1, 3, 4
)

func openTGA(file *io.SectionReader) (t tgaFile, err error) {
	if err := binary.Read(stream(file, 64), binary.LittleEndian, &t); err != nil {
		return t, err
	}
	switch {
	case t.Descriptor&tgaInterleaved != 0:
		return t, unsupported("interleaved rows")
	case t.is(tgaMapped) && (t.HasMap == 0 || t.MapLength == 0):
		return t, errors.New("its color map is missing")
	case t.is(tgaMapped) && !slices.Contains([]uint8{8, 15, 16, 24, 32}, t.MapDepth):
		return t, fmt.Errorf("its color map has entries of %d bits", t.MapDepth)
	case (t.is(tgaMapped) || t.is(tgaGrey)) && t.Depth != 8 && t.Depth != 16:
		return t, unsupported(fmt.Sprintf("grey or color-mapped texels of %d bits", t.Depth))
	}
	return t, nil
}

func (t tgaFile) is(kind uint8) bool { return t.Type&^tgaRunLength == kind }
func (t tgaFile) texelSize() int     { return (int(t.Depth) + 7) / 8 }
func (t tgaFile) mapAt() int64       { return tgaHeaderSize + int64(t.IDSize) }

func (t tgaFile) texelsAt() int64 {
	return t.mapAt() + int64(t.HasMap)*int64(t.MapLength)*((int64(t.MapDepth)+7)/8)
}

// colors returns the reader of texels or map entries, and whether it can give an
// alpha. Tools disagree on declaring alpha bits, so a whole byte is read whatever
// they say; the spare bit of 16 is read only if declared.
func (t tgaFile) colors() (unpack unpacker, alpha bool) {
	depth := t.Depth
	if t.is(tgaMapped) {
		depth = t.MapDepth
	}
	switch {
	case depth == 32:
		return unpackBGRA, true
	case depth == 24:
		return unpackBGR, false
	case depth == 8:
		return func(dst, src []byte) {
			for x, v := range src {
				binary.LittleEndian.PutUint32(dst[4*x:], uint32(v)*0x010101|0xff000000)
			}
		}, false
	case t.is(tgaGrey):
		return func(dst, src []byte) {
			for x := range len(src) / 2 {
				binary.LittleEndian.PutUint32(dst[4*x:], uint32(src[2*x])*0x010101|uint32(src[2*x+1])<<24)
			}
		}, true
	}
	masks := fields555
	if depth == 16 && t.Descriptor&tgaAlphaBits != 0 {
		masks[3] = 0x8000
	}
	unpack, _ = masks.unpacker(2) // These masks have no gaps.
	return unpack, masks[3] != 0
}

func tgaHeader(file *io.SectionReader) (Header, error) {
	t, err := openTGA(file)
	if err != nil {
		return Header{}, err
	}
	texels, size := int64(t.Width)*int64(t.Height), int64(t.texelSize())
	stored := texels * size
	if t.Type&tgaRunLength != 0 {
		stored = (texels + 127) / 128 * (1 + size)
	}
	_, alpha := t.colors()
	return Header{
		Width: int(t.Width), Height: int(t.Height), Orientation: Upright, Opaque: !alpha,
		Memory: 4*texels + packedMemory, leastSize: t.texelsAt() + stored,
	}, nil
}

func decodeTGA(file *io.SectionReader, threads int) (codec.Image, error) {
	t, err := openTGA(file)
	if err != nil {
		return codec.Image{}, err
	}
	unpack, alpha := t.colors()
	var stray atomic.Bool
	if t.is(tgaMapped) {
		if unpack, err = t.readMap(file, unpack, &stray); err != nil {
			return codec.Image{}, err
		}
	}
	img := codec.NewImage(int(t.Width), int(t.Height))
	store := func(y int, src []byte) {
		if t.Descriptor&tgaFromTop == 0 {
			y = img.Height - 1 - y
		}
		row := img.Pix[y*img.Stride:][:img.Stride]
		unpack(row, src)
		for l, r := 0, len(row)-4; t.Descriptor&tgaFromRight != 0 && l < r; l, r = l+4, r-4 {
			left, right := (*[4]byte)(row[l:]), (*[4]byte)(row[r:])
			*left, *right = *right, *left
		}
	}
	if size := img.Width * t.texelSize(); t.Type&tgaRunLength == 0 {
		err = readPackedRows(file, t.texelsAt(), size, size, img.Height, threads, store)
	} else {
		err = t.readRuns(stream(io.NewSectionReader(file, t.texelsAt(), file.Size()-t.texelsAt()), packedPiece), store)
	}
	if err == nil && stray.Load() {
		err = errors.New("a texel is outside its color map")
	}
	if err == nil && alpha {
		err = settleTGAAlpha(file, img.Pix)
	}
	return img, err
}

// readMap returns a reader of indices, which sets stray if the map lacks one.
func (t tgaFile) readMap(file *io.SectionReader, colors unpacker, stray *atomic.Bool) (unpacker, error) {
	entries := make([]byte, t.texelsAt()-t.mapAt())
	if err := readStored(file, entries, t.mapAt()); err != nil {
		return nil, err
	}
	first, end, size := int(t.MapFirst), int(t.MapFirst)+int(t.MapLength), t.texelSize()
	palette := make([]byte, 4*max(end, 1<<t.Depth))
	colors(palette[4*first:4*end], entries)
	lookUp := unpackIndices(int(t.Depth), palette)
	if first == 0 && end >= 1<<t.Depth {
		return lookUp, nil
	}
	return func(dst, src []byte) {
		lookUp(dst, src)
		for i := 0; i < len(src); i += size {
			if index := int(src[i]) | int(src[i+size-1])<<(8*size-8); index < first || index >= end {
				stray.Store(true)
			}
		}
	}, nil
}

// readRuns expands run-length packets, which may carry on into the next row.
func (t tgaFile) readRuns(r *bufio.Reader, use func(y int, src []byte)) error {
	const longest, repeats = 128 * 4, 0x80
	size := t.texelSize()
	rowSize := int(t.Width) * size
	row := make([]byte, rowSize+longest+4)
	var src []byte // the unread part of r's buffer
	filled := 0
	for y := range int(t.Height) {
		for filled < rowSize {
			if len(src) <= longest {
				var err error
				if src, err = refill(r, src); err != nil {
					return err
				}
			}
			length := (int(src[0])%repeats + 1) * size
			stored := length
			if src[0] >= repeats {
				stored = size
			}
			if len(src) <= stored {
				return io.ErrUnexpectedEOF
			}
			copy(row[filled:], src[1:1+stored])
			texel := [4]byte(row[filled:])
			for i := stored; i < length; i += size {
				*(*[4]byte)(row[filled+i:]) = texel
			}
			src, filled = src[1+stored:], filled+length
		}
		use(y, row[:rowSize])
		filled = copy(row, row[rowSize:filled])
	}
	return nil
}

// refill returns as many bytes as r holds, starting with those left unread from
// the last call. It returns at least one, or an error.
func refill(r *bufio.Reader, unread []byte) ([]byte, error) {
	_, _ = r.Discard(r.Buffered() - len(unread)) // Buffered bytes need no reading.
	src, err := r.Peek(r.Size())
	if len(src) > 0 && errors.Is(err, io.EOF) {
		err = nil
	}
	return src, err
}

func settleTGAAlpha(file *io.SectionReader, pix []byte) error {
	kind, err := tgaAlphaKind(file)
	switch kind {
	case tgaAlphaStraight:
	case tgaAlphaUnused:
		dropAlpha(pix)
	case tgaAlphaPremultiplied:
		for ; len(pix) > 0; pix = pix[4:] {
			for c, a := 0, uint32(pix[3]); c < 3 && a != 0 && a != 255; c++ {
				pix[c] = byte(min((uint32(pix[c])*255+a/2)/a, 255))
			}
		}
	default:
		mendBlankAlpha(pix)
	}
	return err
}

// tgaAlphaKind returns the last field of the extension area, or 0 without one.
func tgaAlphaKind(file *io.SectionReader) (byte, error) {
	var footer [26]byte
	var area [495]byte
	if file.Size() < int64(len(footer)+len(area)) {
		return 0, nil
	}
	if err := readStored(file, footer[:], file.Size()-int64(len(footer))); err != nil {
		return 0, err
	}
	at := int64(binary.LittleEndian.Uint32(footer[:]))
	if string(footer[8:]) != "TRUEVISION-XFILE.\x00" || at == 0 || at+int64(len(area)) > file.Size() {
		return 0, nil
	}
	if err := readStored(file, area[:], at); err != nil || int(binary.LittleEndian.Uint16(area[:])) < len(area) {
		return 0, err
	}
	return area[len(area)-1], nil
}

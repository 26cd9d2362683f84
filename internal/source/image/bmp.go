package image

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/abuild/abuild/internal/codec"
)

var bmpFormat = format{name: "BMP", magic: startsWith(`BM.{12}.\x00\x00\x00`), header: bmpHeader, decode: decodeBMP}

// Values of a BMP's compression field. OS/2 has its own meanings for two of them.
const (
	bmpPlain = iota
	bmpRLE8
	bmpRLE4
	bmpFields
	bmpJPEG
	bmpPNG
	bmpAlphaFields

	bmpOS2Huffman, bmpOS2RLE24 = bmpFields, bmpJPEG
)

// bmpFile is what any of a BMP's kinds of header says.
type bmpFile struct {
	width, height, depth int
	fromTop, runLength   bool
	masks                bitFields
	paletteAt, texelsAt  int64
	entrySize, entries   int64
	embedded             *format // of a whole file that stands for the texels
}

func openBMP(file *io.SectionReader) (bmpFile, error) {
	const fileHeader, core, info, withAlphaMask = 14, 12, 40, 56
	var head [fileHeader + withAlphaMask]byte
	if err := readStored(file, head[:min(int64(len(head)), file.Size())], 0); err != nil {
		return bmpFile{}, err
	}
	u16 := func(at int) int { return int(binary.LittleEndian.Uint16(head[at:])) }
	u32 := func(at int) uint32 { return binary.LittleEndian.Uint32(head[at:]) }
	size := int(head[fileHeader])
	b := bmpFile{texelsAt: int64(u32(10)), paletteAt: int64(fileHeader + size), entrySize: 4}
	switch {
	case size != core && size < 16:
		return b, fmt.Errorf("its header is %d bytes long", size)
	case file.Size() < b.paletteAt:
		return b, io.ErrUnexpectedEOF
	case size < info: // OS/2 may leave out any trailing fields.
		clear(head[b.paletteAt:])
	}
	b.width, b.height, b.depth = int(int32(u32(18))), int(int32(u32(22))), u16(28)
	if size == core {
		b.width, b.height, b.depth, b.entrySize = u16(18), u16(20), u16(24), 3
	}
	b.fromTop, b.height = b.height < 0, max(b.height, -b.height)
	if b.width < 0 || b.height < 0 {
		return b, errors.New("its size is negative")
	}

	os2 := size < info || size == 64
	switch compression := u32(30); {
	case compression == bmpPlain:
		b.masks = map[int]bitFields{16: fields555, 24: fieldsBGR, 32: fieldsBGRA}[b.depth]
	case compression == bmpRLE8 && b.depth == 8, compression == bmpRLE4 && b.depth == 4:
		b.runLength = true
	case compression == bmpOS2RLE24 && b.depth == 24 && os2:
		b.runLength, b.masks = true, fieldsBGR
	case compression == bmpOS2Huffman && b.depth == 1:
		return b, unsupported("Huffman coding")
	case (compression == bmpFields || compression == bmpAlphaFields) && b.depth >= 16:
		// The masks lie in one place, whether as part of the header or after it.
		b.masks = bitFields{u32(54), u32(58), u32(62)}
		if size >= withAlphaMask || compression == bmpAlphaFields {
			b.masks[3] = u32(66)
		}
		if b.masks == (bitFields{}) {
			return b, errors.New("its bit masks are empty")
		}
	case compression == bmpJPEG:
		b.embedded = &jpegFormat
	case compression == bmpPNG:
		b.embedded = &pngFormat
	default:
		return b, unsupported(fmt.Sprintf("compression %d at %d bits a texel", compression, b.depth))
	}
	if b.embedded == nil && !slices.Contains([]int{1, 2, 4, 8, 16, 24, 32}, b.depth) {
		return b, unsupported(fmt.Sprintf("%d bits a texel", b.depth))
	}
	return b, b.locate(file.Size(), int64(u32(46)))
}

// locate settles how long the palette is. Writers leave its length at zero when
// it is not full, and some leave the texels' offset out.
func (b *bmpFile) locate(fileSize, declared int64) error {
	if b.depth <= 8 && b.embedded == nil {
		b.entries = 1 << b.depth
		if declared != 0 {
			b.entries = min(b.entries, declared)
		}
	}
	if b.texelsAt == 0 {
		b.texelsAt = b.paletteAt + b.entries*b.entrySize
	}
	switch room := (b.texelsAt - b.paletteAt) / b.entrySize; {
	case b.texelsAt > fileSize:
		return io.ErrUnexpectedEOF
	case b.texelsAt < b.paletteAt:
		return errors.New("its texels start inside its header")
	case b.entries > 0 && room == 0:
		return errors.New("its palette is missing")
	default:
		b.entries = min(b.entries, room)
		return nil
	}
}

func (b bmpFile) texels(file *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(file, b.texelsAt, file.Size()-b.texelsAt)
}

// rowSize returns a row's bytes, without and with its padding.
func (b bmpFile) rowSize() (size, stride int64) {
	size = (int64(b.width)*int64(b.depth) + 7) / 8
	return size, (size + 3) &^ 3
}

func bmpHeader(file *io.SectionReader) (Header, error) {
	b, err := openBMP(file)
	if err != nil {
		return Header{}, err
	}
	if b.embedded != nil {
		h, err := b.embedded.header(b.texels(file))
		h.Deep = false // A BMP has no decodeHalf.
		return h, err
	}
	texels := int64(b.width) * int64(b.height)
	size, stride := b.rowSize()
	stored := stride*int64(b.height-1) + size
	if b.runLength {
		// A run covers at most 255 texels in two bytes. A file may also skip texels
		// at no cost, which is believed up to a modest size.
		const skipped = 2048 * 2048
		stored = max(texels-skipped, 0) / 255 * 2
	}
	return Header{
		Width: b.width, Height: b.height, Orientation: Upright, Opaque: b.masks[3] == 0,
		Memory: 4*texels + packedMemory, leastSize: b.texelsAt + stored,
	}, nil
}

func decodeBMP(file *io.SectionReader, threads int) (codec.Image, error) {
	b, err := openBMP(file)
	if err != nil {
		return codec.Image{}, err
	}
	if b.embedded != nil {
		return b.embedded.decode(b.texels(file), threads)
	}
	unpack, err := b.unpacker(file)
	if err != nil {
		return codec.Image{}, err
	}
	img := codec.NewImage(b.width, b.height)
	store := func(y int, src []byte) {
		if !b.fromTop {
			y = b.height - 1 - y
		}
		unpack(img.Pix[y*img.Stride:][:img.Stride], src)
	}
	if b.runLength {
		return img, b.readRuns(stream(b.texels(file), packedPiece), store)
	}
	size, stride := b.rowSize()
	err = readPackedRows(file, b.texelsAt, int(size), int(stride), b.height, threads, store)
	if b.masks[3] != 0 {
		mendBlankAlpha(img.Pix)
	}
	return img, err
}

func (b bmpFile) unpacker(file *io.SectionReader) (unpacker, error) {
	if b.depth > 8 {
		return b.masks.unpacker(b.depth / 8)
	}
	stored := make([]byte, b.entries*b.entrySize)
	if err := readStored(file, stored, b.paletteAt); err != nil {
		return nil, err
	}
	// An index past the palette is black, as in browsers.
	palette := make([]byte, 4*256)
	dropAlpha(palette)
	for i := range b.entries {
		unpackBGR(palette[4*i:][:4], stored[i*b.entrySize:])
	}
	if b.runLength {
		return unpackIndices(8, palette), nil
	}
	return unpackIndices(b.depth, palette), nil
}

// readRuns hands use each row, with a byte to an index or three to a color.
// Skipped texels are zero, and those past a row's end are dropped.
func (b bmpFile) readRuns(r *bufio.Reader, use func(y int, src []byte)) error {
	const endOfRow, endOfImage, skip, longest = 0, 1, 2, 255*3 + 1
	size := max(b.depth/8, 1)
	row := make([]byte, b.width*size+longest)
	x, y := 0, 0
	moveDown := func(rows int) {
		for end := min(y+rows, b.height); y < end; y++ {
			use(y, row[:b.width*size])
			clear(row)
		}
	}
	for src := []byte(nil); y < b.height; {
		var err error
		if len(src) < 2+longest {
			src, err = refill(r, src)
		}
		if errors.Is(err, io.EOF) && y == b.height-1 && x == b.width {
			src = []byte{0, endOfImage} // Only the end's mark is missing.
		} else if err != nil {
			return err
		}
		if len(src) < 2 {
			return io.ErrUnexpectedEOF
		}
		// A packet's body holds count texels, or repeats until there are as many.
		count, start, stored := int(src[0]), 1, size
		switch code := int(src[1]); {
		case count > 0:
		case code > skip:
			count, start, stored = code, 2, (code*b.depth+15)/16*2
		default:
			start, stored = 2, code&skip
		}
		if len(src) < start+stored {
			return io.ErrUnexpectedEOF
		}
		switch body := src[start : start+stored]; {
		case count > 0:
			b.expand(row[x*size:][:count*size], body)
			x = min(x+count, b.width)
		case src[1] == endOfRow:
			moveDown(1)
			x = 0
		case src[1] == endOfImage:
			moveDown(b.height)
		default:
			moveDown(int(body[1]))
			x = min(x+int(body[0]), b.width)
		}
		src = src[start+stored:]
	}
	return nil
}

func (b bmpFile) expand(dst, body []byte) {
	n := 0
	if b.depth == 4 {
		for ; n < min(len(dst), 2*len(body)); n++ {
			dst[n] = body[n/2] >> (4 - n%2*4) & 15
		}
	} else {
		n = copy(dst, body)
	}
	for ; n < len(dst); n *= 2 {
		copy(dst[n:], dst[:n])
	}
}

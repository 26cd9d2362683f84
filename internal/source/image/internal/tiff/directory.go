package tiff

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Tags.
const (
	tagSubfileType     = 254
	tagWidth           = 256
	tagHeight          = 257
	tagBitsPerSample   = 258
	tagCompression     = 259
	tagPhotometric     = 262
	tagFillOrder       = 266
	tagStripOffsets    = 273
	tagOrientation     = 274
	tagSamplesPerTexel = 277
	tagRowsPerStrip    = 278
	tagStripSizes      = 279
	tagPlanar          = 284
	tagGroup3Options   = 292
	tagPredictor       = 317
	tagColorMap        = 320
	tagTileWidth       = 322
	tagTileHeight      = 323
	tagTileOffsets     = 324
	tagTileSizes       = 325
	tagSubdirectories  = 330
	tagInkSet          = 332
	tagExtraSamples    = 338
	tagSampleFormat    = 339
	tagJPEGTables      = 347
	tagSubsampling     = 530
)

// directory is the fields of a file's first image. The first failure to read
// one is kept in err, and reads after it give defaults.
type directory struct {
	file   *io.SectionReader
	order  binary.ByteOrder
	fields map[uint16]field
	err    error
}

// field is where a list of whole numbers lies.
type field struct {
	at, count int64
	size      int // of one number
}

// integerSizes is indexed by a field's type, and has 0 for those that are not
// whole numbers.
var integerSizes = [...]int{1: 1, 3: 2, 4: 4, 6: 1, 7: 1, 8: 2, 9: 4, 13: 4, 16: 8, 17: 8, 18: 8}

func readDirectory(file *io.SectionReader) (*directory, error) {
	d := &directory{file: file, order: binary.LittleEndian, fields: map[uint16]field{}}
	head := d.bytes(0, 8)
	if d.err != nil {
		return nil, d.err
	}
	if head[0] == 'M' {
		d.order = binary.BigEndian
	}
	const bigTIFF = 43
	word, countSize := int64(4), int64(2)
	if d.order.Uint16(head[2:]) == bigTIFF {
		word, countSize = 8, 8
	}
	at := d.number(d.bytes(word, word))
	count, entrySize := d.number(d.bytes(at, countSize)), 4+2*word
	if d.err == nil && (at == 0 || count > 1<<16) {
		return nil, errors.New("it has no directory of images")
	}
	at += countSize
	for entries := d.bytes(at, count*entrySize); len(entries) > 0; entries, at = entries[entrySize:], at+entrySize {
		tag, kind := d.order.Uint16(entries), int(d.order.Uint16(entries[2:]))
		if _, seen := d.fields[tag]; seen || kind >= len(integerSizes) || integerSizes[kind] == 0 {
			continue
		}
		f := field{at: at + 4 + word, count: d.number(entries[4:][:word]), size: integerSizes[kind]}
		if f.count*int64(f.size) > word {
			f.at = d.number(entries[4+word:][:word])
		}
		if f.count > 0 {
			d.fields[tag] = f
		}
	}
	return d, d.err
}

func (d *directory) bytes(at, n int64) []byte {
	if d.err == nil && at+n > d.file.Size() {
		d.err = io.ErrUnexpectedEOF
	}
	if d.err != nil {
		return nil
	}
	data := make([]byte, n)
	if got, err := d.file.ReadAt(data, at); got < len(data) {
		d.err = err
		return nil
	}
	return data
}

// number stops at a value past any file's size, so that sums cannot overflow.
func (d *directory) number(b []byte) int64 {
	switch len(b) {
	case 1:
		return int64(b[0])
	case 2:
		return int64(d.order.Uint16(b))
	case 4:
		return int64(d.order.Uint32(b))
	case 8:
		return int64(min(d.order.Uint64(b), 1<<48))
	}
	return 0
}

func (d *directory) has(tag uint16) bool { return d.fields[tag].count > 0 }

// list returns at most the first n numbers of a field.
func (d *directory) list(tag uint16, n int) []int64 {
	f := d.fields[tag]
	data := d.bytes(f.at, min(f.count, int64(n))*int64(f.size))
	numbers := make([]int64, len(data)/max(f.size, 1))
	for i := range numbers {
		numbers[i] = d.number(data[i*f.size:][:f.size])
	}
	return numbers
}

// one returns a field's first number.
func (d *directory) one(tag uint16, otherwise int) int {
	if numbers := d.list(tag, 1); len(numbers) > 0 {
		return int(numbers[0])
	}
	return otherwise
}

// exactly returns the first n numbers of a field that must have them.
func (d *directory) exactly(tag uint16, n int, what string) []int64 {
	numbers := d.list(tag, n)
	if d.err == nil && len(numbers) < n {
		d.err = fmt.Errorf("it has %d %s, and needs %d", len(numbers), what, n)
	}
	return numbers
}

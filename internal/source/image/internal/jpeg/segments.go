package jpeg

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// Markers.
const (
	temporary        = 0x01
	baselineFrame    = 0xc0
	progressiveFrame = 0xc2
	huffmanTables    = 0xc4
	arithmeticTables = 0xcc
	lastFrame        = 0xcf
	firstRestart     = 0xd0
	startOfImage     = 0xd8
	endOfImage       = 0xd9
	startOfScan      = 0xda
	quantizerTables  = 0xdb
	restartInterval  = 0xdd
	jfifSegment      = 0xe0
	exifSegment      = 0xe1
	adobeSegment     = 0xee
)

// maxScans bounds the passes over the image. libjpeg's tools write up to 100.
const maxScans = 128

// zigzag is where each coefficient, in the file's order, lies in its block. The
// spare entries take runs that overshoot, which libjpeg forgives.
var zigzag = [128]uint8{
	0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 32, 25, 18, 11, 4, 5,
	12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6, 7, 14, 21, 28,
	35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51,
	58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
	63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63,
}

// nextScan reads segments up to the next scan's data, or to the end marker. It
// passes over whatever lies between segments, an earlier scan's data included.
func (f *File) nextScan() (found bool, err error) {
	for {
		marker, err := f.segments.marker()
		if err != nil || marker == endOfImage {
			return false, err
		}
		if marker == temporary || marker >= firstRestart && marker <= startOfImage {
			continue
		}
		body, err := f.segments.take(2)
		if err != nil {
			return false, err
		}
		if body, err = f.segments.take(max(int(binary.BigEndian.Uint16(body))-2, 0)); err != nil {
			return false, err
		}
		if marker == startOfScan {
			return true, f.readScan(body)
		}
		if err := f.readSegment(marker, body); err != nil {
			return false, err
		}
	}
}

func (f *File) readSegment(marker byte, body []byte) error {
	switch {
	case marker == huffmanTables:
		return f.readHuffman(body)
	case marker == quantizerTables:
		return f.readQuantizers(body)
	case marker >= baselineFrame && marker <= lastFrame && marker != arithmeticTables:
		return f.readFrame(marker, body)
	case marker == restartInterval && len(body) >= 2:
		f.restartInterval = int(binary.BigEndian.Uint16(body))
	case marker == jfifSegment && bytes.HasPrefix(body, []byte("JFIF\x00")):
		f.jfif = true
	case marker == exifSegment && f.Exif == nil && bytes.HasPrefix(body, []byte("Exif\x00\x00")):
		f.Exif = bytes.Clone(body[6:])
	case marker == adobeSegment && len(body) >= 12 && bytes.HasPrefix(body, []byte("Adobe")):
		f.adobe, f.adobeTransform = true, body[11]
	}
	return nil
}

func (f *File) readFrame(marker byte, body []byte) error {
	switch {
	case marker > progressiveFrame:
		return unsupported("lossless, hierarchical or arithmetic coding")
	case f.components != nil:
		return errors.New("it has two frame headers")
	case len(body) < 6 || body[5] == 0 || len(body) < 6+3*int(body[5]):
		return errors.New("its frame header is too short")
	case body[0] != 8:
		return unsupported(fmt.Sprintf("samples of %d bits", body[0]))
	case body[5] > 4:
		return unsupported(fmt.Sprintf("%d components", body[5]))
	}
	f.progressive = marker == progressiveFrame
	f.Height, f.Width = int(binary.BigEndian.Uint16(body[1:])), int(binary.BigEndian.Uint16(body[3:]))
	f.Components = int(body[5])
	for i := range f.Components {
		entry := body[6+3*i:]
		c := component{id: entry[0], h: int(entry[1] >> 4), v: int(entry[1] & 15), quantizerID: entry[2]}
		if c.h < 1 || c.h > 4 || c.v < 1 || c.v > 4 || c.quantizerID > 3 {
			return errors.New("a component's sampling or table is out of range")
		}
		f.maxH, f.maxV = max(f.maxH, c.h), max(f.maxV, c.v)
		f.components = append(f.components, c)
	}
	f.mcusWide, f.mcusHigh = ceilDiv(f.Width, 8*f.maxH), ceilDiv(f.Height, 8*f.maxV)
	for i := range f.components {
		c := &f.components[i]
		c.width, c.height = ceilDiv(f.Width*c.h, f.maxH), ceilDiv(f.Height*c.v, f.maxV)
	}
	return nil
}

func (f *File) readQuantizers(body []byte) error {
	for len(body) > 0 {
		size, id := 1+int(body[0]>>4), body[0]&15
		if size > 2 || id > 3 || len(body) < 1+64*size {
			return errors.New("a quantization table is malformed")
		}
		table := new([64]int32)
		for i, b := range body[1:][:64*size] {
			step := &table[zigzag[i/size]]
			*step = *step<<8 | int32(b)
		}
		f.quantizers[id], body = table, body[1+64*size:]
	}
	return nil
}

func (f *File) readHuffman(body []byte) (err error) {
	for len(body) > 16 {
		class, id := body[0]>>4, body[0]&15
		if class > 1 || id > 3 {
			return errHuffmanTable
		}
		slot := &f.dcCodes[id]
		if class == 1 {
			slot = &f.acCodes[id]
		}
		if *slot, body, err = newHuffman(body[1:]); err != nil {
			return err
		}
	}
	return nil
}

var errScanHeader = errors.New("a scan's header is malformed")

func (f *File) readScan(body []byte) error {
	switch {
	case f.components == nil:
		return errors.New("it holds no image")
	case len(f.scans) == maxScans:
		return unsupported(fmt.Sprintf("more than %d scans", maxScans))
	case len(body) < 6 || body[0] == 0 || len(body) < 4+2*int(body[0]):
		return errScanHeader
	}
	count := int(body[0])
	s := &scan{start: f.segments.position(), restartInterval: f.restartInterval, last: 63}
	s.block = (*scan).sequential
	refines := false
	if tail := body[1+2*count:]; f.progressive {
		s.first, s.last, s.shift, refines = int(tail[0]), int(tail[1]), uint(tail[2]&15), tail[2]>>4 != 0
		switch {
		case s.first > s.last || s.last > 63 || s.shift > 13 || s.first == 0 && s.last != 0 || s.first != 0 && count != 1:
			return errScanHeader
		case s.first == 0 && refines:
			s.block = (*scan).refineDC
		case s.first == 0:
			s.block = (*scan).firstDC
		case refines:
			s.block = (*scan).refineAC
		default:
			s.block = (*scan).firstAC
		}
	}
	var taken [4]bool // some writers give every component one ID
	for i := range count {
		id, tables := body[1+2*i], body[2+2*i]
		p := part{}
		for taken[p.component] || f.components[p.component].id != id {
			if p.component++; p.component == len(f.components) {
				return errScanHeader
			}
		}
		taken[p.component] = true
		c := &f.components[p.component]
		if c.quantizer == nil {
			c.quantizer = f.quantizers[c.quantizerID]
		}
		p.dc, p.ac = tableOrUsual(&f.dcCodes, tables>>4, usualDC), tableOrUsual(&f.acCodes, tables&15, usualAC)
		if c.quantizer == nil || p.dc == nil && s.first == 0 && !refines || p.ac == nil && s.last > 0 {
			return errors.New("a scan uses a table that is not there")
		}
		if s.shift == 0 {
			c.whole |= ^uint64(0) >> (63 - s.last + s.first) << s.first
		}
		s.parts = append(s.parts, p)
	}
	f.scans = append(f.scans, s)
	return nil
}

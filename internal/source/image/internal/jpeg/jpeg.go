// Package jpeg decodes Huffman-coded 8-bit JPEG, sequential or progressive.
//
// The standard library's decoder refuses sampling factors and endings that
// libjpeg accepts, uses one thread, and holds every coefficient of a progressive
// file: four times the size of the result. This one keeps a place in each scan
// and takes them all through one band of the image at a time, so it holds only a
// few bands.
package jpeg

import (
	"errors"
	"io"
)

// Color is what a file's components mean.
type Color int

const (
	// Gray has one component.
	Gray Color = iota
	// YCbCr is full-range BT.601.
	YCbCr
	// Plain components go to red, green, blue and alpha as they are.
	Plain
	// CMYK is inverted, as Photoshop writes it and every reader assumes.
	CMYK
	// YCCK is CMYK with its first three components coded as YCbCr.
	YCCK
)

// File is a JPEG that has been read as far as its first scan.
type File struct {
	Width, Height int
	Components    int
	// Color may be changed by a container that knows better.
	Color Color
	// Exif is the first EXIF segment, from its TIFF header on.
	Exif []byte

	source      *io.SectionReader
	segments    window
	progressive bool
	components  []component
	// A minimum coded unit (MCU) is maxH by maxV blocks of the densest component.
	maxH, maxV         int
	mcusWide, mcusHigh int
	scans              []*scan

	// What the segments so far have defined.
	quantizers      [4]*[64]int32
	dcCodes         [4]*huffman
	acCodes         [4]*huffman
	restartInterval int
	jfif, adobe     bool
	adobeTransform  byte
}

type component struct {
	id, quantizerID byte
	h, v            int        // blocks in an MCU
	width, height   int        // in samples
	quantizer       *[64]int32 // as it stood at the component's first scan
	// whole has a bit for each coefficient that the scans so far give in full.
	whole uint64
}

// Open reads a file's header. tables, if not nil, is a JPEG with no image that
// holds tables which the file leaves out, as in a TIFF.
func Open(file, tables *io.SectionReader) (*File, error) {
	f := &File{source: file}
	if tables != nil {
		f.segments = window{file: tables}
		if found, err := f.nextScan(); err != nil {
			return nil, err
		} else if found {
			return nil, errors.New("its shared tables hold an image")
		}
	}
	f.segments = window{file: file}
	found, err := f.nextScan()
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, errors.New("it holds no image")
	}
	f.Color = f.guessColor()
	return f, nil
}

// guessColor follows libjpeg, since the standard does not say.
func (f *File) guessColor() Color {
	c := f.components
	switch len(c) {
	case 1:
		return Gray
	case 3:
		named := c[0].id == 'R' && c[1].id == 'G' && c[2].id == 'B'
		if f.jfif || f.adobe && f.adobeTransform != 0 || !f.adobe && !named {
			return YCbCr
		}
	case 4:
		if f.adobeTransform != 0 {
			return YCCK
		}
		return CMYK
	}
	return Plain
}

// LeastSize is a length that no whole file with this header can be under: a bit
// for each block.
func (f *File) LeastSize() int64 {
	var blocks int64
	for _, c := range f.components {
		blocks += int64(c.width) * int64(c.height) / 64
	}
	return blocks / 8
}

// findScans reads on to the last scan. A file needs no end marker once all of
// its coefficients are there, and what follows them is never looked at.
func (f *File) findScans() error {
	for !f.complete() {
		found, err := f.nextScan()
		if err != nil {
			return err
		}
		if !found {
			break
		}
	}
	for _, c := range f.components {
		if c.quantizer == nil {
			return io.ErrUnexpectedEOF
		}
	}
	return nil
}

func (f *File) complete() bool {
	for _, c := range f.components {
		if ^c.whole != 0 {
			return false
		}
	}
	return true
}

// unsupported names a valid feature that the decoder lacks.
type unsupported string

func (u unsupported) Error() string        { return string(u) }
func (u unsupported) Is(target error) bool { return target == errors.ErrUnsupported }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

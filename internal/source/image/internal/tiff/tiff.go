// Package tiff decodes the first image of a TIFF or BigTIFF file.
//
// golang.org/x/image/tiff reads no planes, floats, JPEG, CMYK or BigTIFF, and
// holds a whole strip, which may be the whole image, beside a result of 16 bits.
// This reader takes a row at a time from each strip or tile, in parallel.
package tiff

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Photometric interpretations.
const (
	whiteIsZero = 0
	blackIsZero = 1
	rgb         = 2
	paletted    = 3
	inks        = 5
	yCbCr       = 6
)

// What an extra sample holds.
const (
	associatedAlpha   = 1
	unassociatedAlpha = 2
)

const (
	// maxSamples is past Photoshop's limit of 56 channels.
	maxSamples = 64
	// maxTileSide lets one tile cover the largest image.
	maxTileSide = 1 << 15
)

// File is a TIFF whose directory has been read.
type File struct {
	Width, Height int
	Orientation   int // as in EXIF
	// Float says that the samples are floating point.
	Float bool

	*directory
	photometric     int
	samples, colors int // in a texel, and how many of those are its color
	bits            int // in a sample
	alpha           int // which sample it is, or 0
	premultiplied   bool
	palette         []int64

	// A chunk is a strip or a tile, and holds all samples or, if planar, one.
	chunkWidth, chunkHeight int
	tiled, planar           bool
	compression             compression
	usesJPEG                bool
	predictor               int
	reversedBits            bool
	group3Options           int
}

// Open reads a file's directory.
func Open(file *io.SectionReader) (*File, error) {
	d, err := readDirectory(file)
	if err != nil {
		return nil, err
	}
	f := &File{directory: d, Width: d.one(tagWidth, 0), Height: d.one(tagHeight, 0), Orientation: d.one(tagOrientation, 1)}
	if f.Orientation < 1 || f.Orientation > 8 {
		f.Orientation = 1
	}
	if d.one(tagSubfileType, 0)&1 != 0 && d.has(tagSubdirectories) {
		return nil, unsupported("a camera's raw file")
	}
	for _, read := range []func() error{f.readChunking, f.readSampling, f.readColor} {
		// A field that could not be read explains whatever follows from its default.
		if err := read(); err != nil || d.err != nil {
			return nil, cmp.Or(d.err, err)
		}
	}
	return f, nil
}

func (f *File) readChunking() error {
	f.chunkWidth, f.chunkHeight = f.Width, min(cmp.Or(f.one(tagRowsPerStrip, 0), f.Height), f.Height)
	if f.tiled = f.has(tagTileWidth); f.tiled {
		f.chunkWidth, f.chunkHeight = f.one(tagTileWidth, 0), f.one(tagTileHeight, 0)
		if min(f.chunkWidth, f.chunkHeight) < 1 || max(f.chunkWidth, f.chunkHeight) > maxTileSide {
			return fmt.Errorf("its tiles are %d×%d", f.chunkWidth, f.chunkHeight)
		}
	}
	f.planar = f.one(tagPlanar, 1) == 2
	f.reversedBits = f.one(tagFillOrder, 1) == 2
	f.group3Options = f.one(tagGroup3Options, 0)
	scheme := f.one(tagCompression, uncompressed)
	f.usesJPEG = scheme == jpegCompression
	if f.compression = compressionOf(scheme); f.compression.ratio == 0 {
		return unsupported(f.compression.name + " compression")
	}
	if f.predictor = noPredictor; f.compression.predicts {
		f.predictor = f.one(tagPredictor, noPredictor)
	}
	return nil
}

func (f *File) readSampling() error {
	const unsigned, float, undefined = 1, 3, 4
	f.samples, f.bits = f.one(tagSamplesPerTexel, 1), f.one(tagBitsPerSample, 1)
	kind := f.one(tagSampleFormat, unsigned)
	f.Float = kind == float
	switch {
	case f.samples < 1 || f.samples > maxSamples:
		return unsupported(fmt.Sprintf("%d channels", f.samples))
	case slices.ContainsFunc(f.list(tagBitsPerSample, f.samples), func(bits int64) bool { return bits != int64(f.bits) }):
		return unsupported("channels of different depths")
	case kind != unsigned && kind != float && kind != undefined:
		return unsupported("signed or complex samples")
	case f.Float && !slices.Contains([]int{16, 24, 32, 64}, f.bits), !f.Float && (f.bits < 1 || f.bits > 16 && f.bits != 32):
		return unsupported(fmt.Sprintf("samples of %d bits", f.bits))
	case f.usesJPEG && (f.bits != 8 || f.chunkSamples() > 4):
		return unsupported(fmt.Sprintf("JPEG with %d channels of %d bits", f.samples, f.bits))
	case f.compression.fax && f.bits*f.chunkSamples() != 1:
		return errors.New("it has fax compression, and is not black and white")
	case f.predictor > floatPredictor || f.predictor == floatPredictor && !f.Float, f.predictor == differencePredictor && f.bits%8 != 0:
		return unsupported(fmt.Sprintf("predictor %d on samples of %d bits", f.predictor, f.bits))
	}
	return nil
}

func (f *File) readColor() error {
	guess := blackIsZero
	if f.samples >= 3 {
		guess = rgb
	} else if f.compression.fax {
		guess = whiteIsZero
	}
	switch f.photometric = f.one(tagPhotometric, guess); f.photometric {
	case whiteIsZero, blackIsZero:
		f.colors = 1
	case rgb:
		f.colors = 3
	case paletted:
		if f.colors = 1; f.bits > 16 || f.Float {
			return errors.New("its palette's indices are not of 1 to 16 bits")
		}
		f.readPalette()
	case inks:
		if f.colors = 4; f.one(tagInkSet, 1) != 1 || f.Float {
			return unsupported("inks other than CMYK in whole numbers")
		}
	case yCbCr:
		if f.colors = 3; f.usesJPEG && !f.planar && f.samples == 3 {
			break
		}
		if f.Float || !f.has(tagSubsampling) || slices.ContainsFunc(f.list(tagSubsampling, 2), func(n int64) bool { return n != 1 }) {
			return unsupported("subsampled YCbCr outside JPEG")
		}
	case 8, 9, 10:
		return unsupported("Lab color")
	case 32803, 34892:
		return unsupported("a camera's raw file")
	default:
		return unsupported(fmt.Sprintf("photometric interpretation %d", f.photometric))
	}
	if f.samples < f.colors {
		return fmt.Errorf("it has %d channels for a color of %d", f.samples, f.colors)
	}
	// Photoshop gives a saved selection ("Alpha 1") no meaning, and that is where
	// artists paint alpha. It serves unless another channel is declared to be alpha.
	if extras := f.list(tagExtraSamples, f.samples-f.colors); f.samples > f.colors {
		i := slices.IndexFunc(extras, func(e int64) bool { return e == associatedAlpha || e == unassociatedAlpha })
		f.alpha, f.premultiplied = f.colors+max(i, 0), i >= 0 && extras[i] == associatedAlpha
	}
	return nil
}

func (f *File) readPalette() {
	f.palette = f.exactly(tagColorMap, 3<<f.bits, "palette values")
	// Old writers store 8 bits in the 16.
	if f.err == nil && slices.Max(f.palette) < 256 {
		for i := range f.palette {
			f.palette[i] *= 257
		}
	}
}

// Deep says that the samples are whole numbers of more than 8 bits.
func (f *File) Deep() bool { return !f.Float && f.bits > 8 }

// Opaque says that the file has no alpha.
func (f *File) Opaque() bool { return f.alpha == 0 }

func (f *File) chunkSamples() int {
	if f.planar {
		return 1
	}
	return f.samples
}

func (f *File) rowBytes() int { return ceilDiv(f.chunkWidth*f.chunkSamples()*f.bits, 8) }

func (f *File) chunksWide() int { return ceilDiv(f.Width, max(f.chunkWidth, 1)) }

func (f *File) chunksHigh() int { return ceilDiv(f.Height, max(f.chunkHeight, 1)) }

// LeastSize is a length that no whole file with this directory can be under.
func (f *File) LeastSize() int64 {
	planes := f.samples / f.chunkSamples()
	return int64(f.rowBytes()) * int64(f.chunksWide()*planes) * int64(f.Height) / f.compression.ratio
}

// Memory is the most bytes that decoding holds beside its result.
func (f *File) Memory() int64 {
	const perReader = 256 << 10
	chunks, planes := int64(f.chunksWide())*int64(f.chunksHigh()), int64(1)
	if f.planar {
		planes = int64(f.colors + 1)
	}
	perThread := planes*(perReader+2*int64(f.rowBytes())) + 24*int64(f.chunkWidth)
	if f.compression.scheme == lzwCompression {
		perThread += planes * 3 * min(int64(f.rowBytes())*int64(f.chunkHeight), mostHistory)
	}
	if f.compression.scheme == zstandard {
		perThread += planes * min(int64(f.rowBytes())*int64(f.chunkHeight), 2*mostZstdWindow)
	}
	if f.usesJPEG {
		perThread += planes * int64(f.chunkWidth) * int64(4*f.chunkHeight+1024)
	}
	return 32*chunks*int64(f.samples/f.chunkSamples()) + min(chunks, maxThreads)*perThread
}

// unsupported names a valid feature that the reader lacks.
type unsupported string

func (u unsupported) Error() string        { return string(u) }
func (u unsupported) Is(target error) bool { return target == errors.ErrUnsupported }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

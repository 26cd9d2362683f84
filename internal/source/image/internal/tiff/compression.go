package tiff

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/bits"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/source/image/internal/jpeg"
)

// Compression schemes.
const (
	uncompressed    = 1
	faxRuns         = 2
	faxGroup3       = 3
	faxGroup4       = 4
	lzwCompression  = 5
	jpegCompression = 7
	deflate         = 8
	packBits        = 32773
	oldDeflate      = 32946
	zstandard       = 50000
)

// mostZstdWindow is the history that Zstandard uses at level 20. The default is 9.
const mostZstdWindow = 32 << 20

type compression struct {
	scheme int
	name   string
	// ratio is the most bytes that one can stand for, or 0 if there is no reader.
	ratio         int64
	predicts, fax bool
}

func compressionOf(scheme int) compression {
	c := compression{scheme: scheme}
	switch scheme {
	case uncompressed:
		c.ratio = 1
	case packBits:
		c.ratio = 64
	case deflate, oldDeflate:
		c.ratio, c.predicts = 1032, true
	case lzwCompression:
		c.ratio, c.predicts = 4096, true
	case zstandard:
		c.ratio, c.predicts = 1<<15, true // four bytes for a flat block of 128 KiB
	case jpegCompression:
		c.ratio = 4 * 64 * 8 // a bit for a block of each of four components
	case faxRuns, faxGroup3, faxGroup4:
		c.ratio, c.fax = 1<<15, true // a bit for the longest row
	}
	if c.name = map[int]string{6: "old-style JPEG", 34712: "JPEG 2000", 34925: "LZMA", 50001: "WebP"}[scheme]; c.name == "" {
		c.name = fmt.Sprintf("type %d", scheme)
	}
	return c
}

// chunkReader gives the bytes of one chunk after another, and reuses its buffers.
type chunkReader struct {
	io.Reader
	buffered *bufio.Reader
	inflater io.ReadCloser
	zstd     *zstd.Decoder
	lzw      lzwReader
	texels   []byte // of a JPEG
}

// open starts on a chunk, of which this many rows will be read.
func (r *chunkReader) open(f *File, data *io.SectionReader, rows, threads int) (err error) {
	if f.usesJPEG {
		return r.openJPEG(f, data, rows, threads)
	}
	if r.buffered == nil {
		r.buffered = bufio.NewReaderSize(nil, 1<<16)
	}
	if r.buffered.Reset(data); f.reversedBits {
		r.buffered.Reset(bitReverser{data})
	}
	switch f.compression.scheme {
	case uncompressed:
		r.Reader = r.buffered
	case packBits:
		r.Reader = &unpacker{source: r.buffered}
	case lzwCompression:
		r.lzw.reset(r.buffered)
		r.Reader = &r.lzw
	case deflate, oldDeflate:
		if used, ok := r.inflater.(zlib.Resetter); ok {
			err = used.Reset(r.buffered, nil)
		} else {
			r.inflater, err = zlib.NewReader(r.buffered)
		}
		r.Reader = r.inflater
	case zstandard:
		if r.zstd != nil {
			err = r.zstd.Reset(r.buffered)
		} else { // With one thread it starts no goroutine, and needs no closing.
			r.zstd, err = zstd.NewReader(r.buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(mostZstdWindow))
		}
		r.Reader = r.zstd
	default:
		r.Reader = newFaxReader(r.buffered, f)
	}
	return err
}

// finish checks the sum of a Deflate chunk that has been read to its end.
func (r *chunkReader) finish() error {
	if r.inflater != nil {
		if _, err := r.inflater.Read(make([]byte, 1)); errors.Is(err, zlib.ErrChecksum) {
			return err
		}
	}
	return nil
}

func (r *chunkReader) openJPEG(f *File, data *io.SectionReader, rows, threads int) error {
	const mostTables = 1 << 12 // more than every table that a JPEG can have
	var tables *io.SectionReader
	if field := f.fields[tagJPEGTables]; field.count > 0 {
		tables = io.NewSectionReader(f.file, field.at, min(field.count, mostTables))
	}
	j, err := jpeg.Open(data, tables)
	switch {
	case err != nil:
		return err
	case j.Width != f.chunkWidth || j.Height < rows || j.Height > f.chunkHeight || j.Components != f.chunkSamples():
		return errors.New("a JPEG in it does not fit its strip or tile")
	case data.Size() < j.LeastSize():
		return io.ErrUnexpectedEOF
	}
	if j.Color = jpeg.Plain; f.jpegConverts() {
		j.Color = jpeg.YCbCr
	}
	size := 4 * j.Width * j.Height
	if len(r.texels) < size {
		r.texels = make([]byte, size)
	}
	r.Reader = &componentReader{r.texels[:size], j.Components}
	return j.Decode(codec.Image{Pix: r.texels[:size], Width: j.Width, Height: j.Height, Stride: 4 * j.Width}, threads)
}

// jpegConverts says that YCbCr has become RGB by the time that a chunk is read.
func (f *File) jpegConverts() bool {
	return f.usesJPEG && f.photometric == yCbCr && f.chunkSamples() == 3
}

// componentReader gives the first components of whole RGBA texels.
type componentReader struct {
	texels     []byte
	components int
}

func (r *componentReader) Read(p []byte) (n int, err error) {
	if len(r.texels) == 0 {
		return 0, io.EOF
	}
	for ; n+r.components <= len(p) && len(r.texels) > 0; r.texels = r.texels[4:] {
		n += copy(p[n:], r.texels[:r.components])
	}
	return n, nil
}

type bitReverser struct{ io.Reader }

func (r bitReverser) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, b := range p[:n] {
		p[i] = bits.Reverse8(b)
	}
	return n, err
}

// unpacker undoes PackBits. A run may cross from one row to the next.
type unpacker struct {
	source *bufio.Reader
	buffer [128]byte
	run    []byte
}

func (u *unpacker) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		copied := copy(p[n:], u.run)
		if n, u.run = n+copied, u.run[copied:]; n < len(p) {
			err = u.nextRun()
		}
	}
	return n, err
}

func (u *unpacker) nextRun() error {
	control, err := u.source.ReadByte()
	if err != nil || control == 128 {
		return err
	}
	if control < 128 {
		u.run = u.buffer[:control+1]
		_, err = io.ReadFull(u.source, u.run)
		return err
	}
	value, err := u.source.ReadByte()
	u.run = u.buffer[:257-int(control)]
	for i := range u.run {
		u.run[i] = value
	}
	return err
}

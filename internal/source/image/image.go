// Package image reads source images as RGBA of 8 bits or of half floats. A file's
// content picks its reader, and bad input is reported as a *cook.Problem about
// input 0.
package image

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/lazy"
)

// MaxSide is the most texels that a source may have on a side.
const MaxSide = 32768

// Header is what is known of an image before its texels are read.
type Header struct {
	Width, Height int // as stored
	Orientation   Orientation
	// HDR says that the texels are linear floats, to be read with DecodeHalf.
	HDR bool
	// Deep says that the samples are whole numbers of more than 8 bits. DecodeHalf
	// then gives them as stored, scaled from 0 to 1, and Decode works too.
	Deep bool
	// Opaque says that no texel can have an alpha below one.
	Opaque bool
	// Memory is the most bytes that Decode holds, its result included.
	Memory int64

	// leastSize is a length that no whole file with this header can be under.
	leastSize int64
	format    *format
}

// format is a kind of file. One with no reader is known only to be named in an
// error.
type format struct {
	name   string
	magic  func() *regexp.Regexp
	header func(file *io.SectionReader) (Header, error)
	// A format has decode for images of ordinary range, and decodeHalf for those
	// whose header says HDR.
	decode     func(file *io.SectionReader, threads int) (codec.Image, error)
	decodeHalf func(file *io.SectionReader, threads int) (codec.HalfImage, error)
	// rows, if set, is decode as tasks, so that rows can be used as they come.
	rows func(file *io.SectionReader, add addTask) (Rows, error)
}

// startsWith takes a pattern for a file's first bytes, each as one rune.
func startsWith(pattern string) func() *regexp.Regexp { return lazy.Regexp(`(?s)^(?:` + pattern + `)`) }

var damagedPNG = startsWith(`.PNG|\x89...\r?\n`)

var formats = []*format{
	&pngFormat, &jpegFormat, &psdFormat, &bmpFormat, &webpFormat, &tiffFormat, &gifFormat, &radianceFormat, &ddsFormat, &ktx2Format,
	{name: "OpenEXR", magic: startsWith(`v/1\x01`)},
	{name: "KTX 1", magic: startsWith(`\xabKTX 11`)},
	{name: "AVIF or HEIF", magic: startsWith(`....ftyp(avi[fs]|hei[cx]|mif1)`)},
	{name: "JPEG XL", magic: startsWith(`\xff\x0a|\x00\x00\x00\x0cJXL `)},
	{name: "JPEG 2000", magic: startsWith(`\xff\x4f\xff\x51|\x00\x00\x00\x0cjP  `)},
	{name: "GIMP's XCF", magic: startsWith(`gimp xcf`)},
	&tgaFormat, // has no magic number, so it comes last
}

// saveAsRead is the fix for a file of no format that has a reader.
func saveAsRead() string {
	var names []string
	for _, f := range formats {
		if f.header != nil {
			names = append(names, f.name)
		}
	}
	last := len(names) - 1
	return "save it as " + strings.Join(names[:last], ", ") + " or " + names[last]
}

// ReadHeader identifies a file, and refuses one that is past the limit or too
// short for the size that it claims.
func ReadHeader(file *io.SectionReader) (Header, error) {
	f, err := identify(file)
	if err != nil {
		return Header{}, err
	}
	h, err := f.header(marked(file))
	switch {
	case err != nil:
		return Header{}, f.explain(err)
	case h.Width > MaxSide || h.Height > MaxSide:
		return Header{}, &cook.Problem{
			Text: fmt.Sprintf("is %d×%d, past the limit of %d texels a side", h.Width, h.Height, MaxSide),
			Fix:  "scale it down, or cut it into tiles",
		}
	case h.Width <= 0 || h.Height <= 0:
		return Header{}, f.explain(fmt.Errorf("its size is %d×%d", h.Width, h.Height))
	case file.Size() < h.leastSize:
		return Header{}, f.explain(io.ErrUnexpectedEOF)
	}
	h.format, h.Orientation = f, max(h.Orientation, Upright)
	return h, nil
}

// Decode returns the texels of the file that h came from, as stored, with tightly
// packed rows.
func (h Header) Decode(file *io.SectionReader, threads int) (codec.Image, error) {
	img, err := h.format.decode(marked(file), threads)
	if err == nil && (img.Width != h.Width || img.Height != h.Height) {
		err = errors.New("it gives two different sizes")
	}
	if err != nil {
		return codec.Image{}, h.format.explain(err)
	}
	return img, nil
}

// DecodeHalf is Decode for an HDR image.
func (h Header) DecodeHalf(file *io.SectionReader, threads int) (codec.HalfImage, error) {
	img, err := h.format.decodeHalf(marked(file), threads)
	if err != nil {
		return codec.HalfImage{}, h.format.explain(err)
	}
	return img, nil
}

func identify(file *io.SectionReader) (*format, error) {
	head := make([]byte, 32)
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var text strings.Builder
	for _, b := range head[:n] {
		text.WriteRune(rune(b))
	}
	for _, f := range formats {
		if !f.magic().MatchString(text.String()) {
			continue
		}
		if f.header == nil {
			return nil, &cook.Problem{Text: "is an image in " + f.name + " format, which abuild does not read", Fix: saveAsRead()}
		}
		return f, nil
	}
	if damagedPNG().MatchString(text.String()) {
		return nil, &cook.Problem{
			Text: "is a PNG whose signature is damaged or cut short",
			Fix:  "restore it; if Git changed its line endings, add `*.png binary` to .gitattributes",
		}
	}
	verdict := "is not an image that abuild reads"
	if n < tgaHeaderSize { // the most bytes that it takes to tell a format
		verdict = "is cut short, or " + verdict
	}
	return nil, &cook.Problem{Text: fmt.Sprintf("%s: it starts with %+q", verdict, head[:min(n, 12)]), Fix: saveAsRead()}
}

// unsupported names a valid feature that a reader lacks.
type unsupported string

func (u unsupported) Error() string        { return string(u) }
func (u unsupported) Is(target error) bool { return target == errors.ErrUnsupported }

// explain turns a reader's error into words for the artist.
func (f *format) explain(err error) error {
	if failure, ok := errors.AsType[readFailure](err); ok {
		return failure.error
	}
	if problem, ok := errors.AsType[*cook.Problem](err); ok {
		return problem
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return &cook.Problem{Text: "is cut short: the " + f.name + " ends before its image does", Fix: "copy or export it again"}
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return &cook.Problem{
			Text: fmt.Sprintf("is a kind of %s that abuild does not read (%v)", f.name, err),
			Fix:  "save it again with ordinary settings, or as a PNG",
		}
	}
	return &cook.Problem{Text: fmt.Sprintf("is a damaged %s (%v)", f.name, err), Fix: "restore it, or export it again"}
}

// readFailure is the system's fault and not the file's.
type readFailure struct{ error }

type markingReader struct{ io.Reader }

func (r markingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	return n, mark(err)
}

type markingFile struct{ io.ReaderAt }

func (f markingFile) ReadAt(p []byte, at int64) (int, error) {
	n, err := f.ReaderAt.ReadAt(p, at)
	return n, mark(err)
}

// marked returns a view of a file whose errors, but for its end, are readFailures.
func marked(file *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(markingFile{file}, 0, file.Size())
}

func mark(err error) error {
	if _, already := errors.AsType[readFailure](err); already || err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return readFailure{err}
}

// stream reads a file from its start in pieces of this size, and leaves the
// file's own position alone.
func stream(file *io.SectionReader, piece int64) *bufio.Reader {
	return bufio.NewReaderSize(marked(file), int(min(piece, file.Size())))
}

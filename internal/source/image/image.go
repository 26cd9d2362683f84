// Package image reads source images as 8-bit RGBA. A file's content picks its
// reader, and bad input is reported as a *cook.Problem about input 0.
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
)

// MaxSide is the most texels that a source may have on a side.
const MaxSide = 32768

// Header is what is known of an image before its texels are read.
type Header struct {
	Width, Height int // as stored
	Orientation   Orientation
	// HDR says that the texels are linear floats, to be read with DecodeHalf.
	HDR bool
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
	name string
	// magic is a pattern for the file's first bytes, each taken as one rune. It is
	// compiled when needed, so that it costs nothing when abuild starts.
	magic  string
	header func(file *io.SectionReader) (Header, error)
	// A format has decode for images of ordinary range, and decodeHalf for those
	// whose header says HDR.
	decode     func(file *io.SectionReader, threads int) (codec.Image, error)
	decodeHalf func(file *io.SectionReader, threads int) (codec.HalfImage, error)
}

var formats = []*format{
	&pngFormat, &jpegFormat, &psdFormat, &bmpFormat, &webpFormat, &tiffFormat, &radianceFormat, &ddsFormat, &ktx2Format,
	{name: "GIF", magic: `GIF8[79]a`},
	{name: "OpenEXR", magic: `v/1\x01`},
	{name: "KTX 1", magic: `\xabKTX 11`},
	{name: "AVIF or HEIF", magic: `....ftyp(avi[fs]|hei[cx]|mif1)`},
	&tgaFormat, // has no magic number, so it comes last
}

const saveAgain = "save it again as an ordinary PNG or JPEG"

// ReadHeader identifies a file, and refuses one that is past the limit or too
// short for the size that it claims.
func ReadHeader(file *io.SectionReader) (Header, error) {
	f, err := identify(file)
	if err != nil {
		return Header{}, err
	}
	h, err := f.header(file)
	switch {
	case err != nil:
		return Header{}, f.explain(err)
	case h.Width > MaxSide || h.Height > MaxSide:
		return Header{}, &cook.Problem{
			Text: fmt.Sprintf("is %d×%d, past the limit of %d texels a side", h.Width, h.Height, MaxSide),
			Fix:  "scale it down, or cut it into tiles",
		}
	case h.Width == 0 || h.Height == 0:
		return Header{}, f.explain(fmt.Errorf("its size is %d×%d", h.Width, h.Height))
	case file.Size() < h.leastSize:
		return Header{}, f.explain(io.ErrUnexpectedEOF)
	}
	h.format = f
	return h, nil
}

// Decode returns the texels of the file that h came from, as stored, with tightly
// packed rows.
func (h Header) Decode(file *io.SectionReader, threads int) (codec.Image, error) {
	img, err := h.format.decode(file, threads)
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
	img, err := h.format.decodeHalf(file, threads)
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
		if !regexp.MustCompile(`(?s)^(?:` + f.magic + `)`).MatchString(text.String()) {
			continue
		}
		if f.header == nil {
			return nil, &cook.Problem{Text: "is an image in " + f.name + " format, which abuild does not read", Fix: saveAgain}
		}
		return f, nil
	}
	if strings.HasPrefix(text.String(), "\u0089PNG") {
		return nil, &cook.Problem{
			Text: "is a PNG whose signature is damaged or cut short",
			Fix:  "restore it; if Git changed its line endings, add `*.png binary` to .gitattributes",
		}
	}
	return nil, &cook.Problem{
		Text: fmt.Sprintf("is not a PNG or JPEG image: it starts with %+q", head[:min(n, 12)]),
		Fix:  saveAgain,
	}
}

// unsupported names a valid feature that a reader lacks.
type unsupported string

func (u unsupported) Error() string { return string(u) }

// explain turns a reader's error into words for the artist.
func (f *format) explain(err error) error {
	if failure, ok := errors.AsType[readFailure](err); ok {
		return failure.error
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return &cook.Problem{Text: "is cut short: the " + f.name + " ends before its image does", Fix: "copy or export it again"}
	}
	if feature, ok := errors.AsType[unsupported](err); ok {
		return &cook.Problem{Text: fmt.Sprintf("is a kind of %s that abuild does not read (%s)", f.name, feature), Fix: saveAgain}
	}
	return &cook.Problem{Text: fmt.Sprintf("is a damaged %s (%v)", f.name, err), Fix: "restore it, or export it again"}
}

// readFailure is the system's fault and not the file's.
type readFailure struct{ error }

type markingReader struct{ io.Reader }

func (r markingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = readFailure{err}
	}
	return n, err
}

// stream reads a file from its start in pieces of this size, and leaves the
// file's own position alone.
func stream(file *io.SectionReader, piece int64) *bufio.Reader {
	return bufio.NewReaderSize(markingReader{io.NewSectionReader(file, 0, file.Size())}, int(min(piece, file.Size())))
}

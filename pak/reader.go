package pak

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/abuild/abuild/internal/chunked"
)

// ErrNotFound is the error for an ID or GUID that a pak does not hold.
var ErrNotFound = errors.New("no such entry")

// ErrDamaged is wrapped by the errors for a pak whose bytes have changed since
// it was written.
var ErrDamaged = errors.New("damaged")

// copySize is how much of an entry is read at once.
const copySize = 256 << 10

// Reader reads a pak. It is safe for concurrent use. Any of its methods may be
// the first to meet damage; errors say what is wrong and leave the file's name
// to the caller. Only where several opened files are read together is a method's
// error an [fs.PathError] that names one.
type Reader struct {
	index  *index
	key    ed25519.PublicKey // from the signature block, if there is one
	path   string            // if Open opened it
	closer io.Closer
	chain  *chain // if Apply made it; index is then the top patch's
}

// Open opens a pak file. It reads the header alone. An error is an [fs.PathError].
func Open(path string) (*Reader, error) {
	// Asked before opening, since opening a pipe waits for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("not a pak: it is not a regular file")}
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var r *Reader
	info, err := f.Stat()
	if err == nil {
		r, err = NewReader(f, info.Size())
	}
	if err != nil {
		_ = f.Close()
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	r.path, r.closer = path, f
	return r, nil
}

// NewReader reads the header of a pak of size bytes. To list and find entries,
// file need hold no more than the [Layout]'s Head.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	b := make([]byte, min(max(size, 0), headerSize))
	if err := readFull(file, b, 0); err != nil {
		return nil, err
	}
	h, err := parseHeader(b, size)
	if err != nil {
		return nil, err
	}
	r := &Reader{index: &index{header: h, sections: h.sections(), file: file, pages: map[int64][]byte{}}}
	if r.key, err = r.index.findSignature(size); err != nil {
		return nil, err
	}
	return r, nil
}

// Close closes the file, if [Open] opened it.
func (r *Reader) Close() error {
	if r.closer == nil {
		return nil
	}
	return r.closer.Close()
}

// Len returns the number of entries.
func (r *Reader) Len() int {
	if r.chain != nil {
		return r.chain.count
	}
	return int(r.index.Entries)
}

// Info is what a file says of itself. Only [Reader.Verify] proves it.
type Info struct {
	Checksum [16]byte          // of its header; it identifies a pak, signed or not
	Key      ed25519.PublicKey // that signed it, or nil
	Patch    *Patch            // nil for a whole pak
}

// Info describes the file. A pak with patches has the checksum of the pak that
// it reads as, and nothing else.
func (r *Reader) Info() (Info, error) {
	if r.chain != nil {
		return Info{Checksum: r.index.NewChecksum}, nil
	}
	patch, err := r.index.patch()
	return Info{r.index.Checksum, slices.Clone(r.key), patch}, err
}

// Options returns those that the pak was written with.
func (r *Reader) Options() (Options, error) {
	c := r.index.cursor()
	o := Options{
		Platform:   c.label(0),
		BigEndian:  c.BigEndian != 0,
		Alignment:  int(c.Alignment),
		PageSize:   int(c.PageSize),
		StripNames: c.stripped(),
	}
	for i := int64(0); i < int64(c.Bases) && c.err == nil; i++ {
		o.Bases = append(o.Bases, c.label(1+i))
	}
	if r.chain != nil {
		return o, r.chain.files[0].named(c.err)
	}
	return o, c.err
}

// Entries returns all the entries, in order of name.
func (r *Reader) Entries() ([]Entry, error) {
	if r.chain != nil {
		return r.chain.entries()
	}
	d := newDecoder(r.index.cursor())
	// The count is believed once the last row has passed its checksum.
	if d.read(d.rows, max(d.rows.size-1, 0), min(d.rows.size, 1)); d.err != nil {
		return nil, d.err
	}
	entries := make([]Entry, r.Len())
	for i := range entries {
		if entries[i] = d.entry(int64(i)); d.err != nil {
			return nil, d.err
		}
	}
	return entries, nil
}

// Find returns the entry with an ID, or [ErrNotFound], in constant time.
func (r *Reader) Find(id ID) (Entry, error) {
	if r.chain != nil {
		return r.chain.find(id)
	}
	c := r.index.cursor()
	return c.found(c.findID(id))
}

// FindGUID returns the entry with a GUID, or [ErrNotFound], in constant time.
func (r *Reader) FindGUID(g GUID) (Entry, error) {
	if r.chain != nil {
		return r.chain.findGUID(g)
	}
	c := r.index.cursor()
	return c.found(c.findGUID(g))
}

// Copy writes an entry's bytes to w, decompressed. It checks them first, so
// that w gets nothing of a damaged entry.
func (r *Reader) Copy(ctx context.Context, w io.Writer, e Entry) error {
	if r.chain != nil {
		return r.chain.copy(ctx, w, e)
	}
	if err := r.checkStored(ctx, e); err != nil {
		return err
	}
	var err error
	if e.Compression == None {
		err = r.copyStored(ctx, w, e)
	} else {
		err = chunked.Decode(w, r.stored(ctx, e), chunked.Method(e.Compression), e.Size)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", e, err)
	}
	return nil
}

func (r *Reader) checkStored(ctx context.Context, e Entry) error {
	h := xxh3.New()
	if err := r.copyStored(ctx, h, e); err != nil {
		return fmt.Errorf("%s: %w", e, err)
	}
	if h.Sum128().Bytes() != e.Checksum {
		return damaged("%s does not match its checksum", e)
	}
	return nil
}

func (r *Reader) copyStored(ctx context.Context, w io.Writer, e Entry) error {
	stored, buffer := r.stored(ctx, e), make([]byte, min(e.StoredSize, copySize))
	for at := int64(0); at < e.StoredSize; at += copySize {
		piece := buffer[:min(e.StoredSize-at, copySize)]
		if err := readFull(stored, piece, at); err != nil {
			return err
		}
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) stored(ctx context.Context, e Entry) *io.SectionReader {
	return io.NewSectionReader(interruptible{ctx, r.index.file}, e.Offset, e.StoredSize)
}

// interruptible lets Ctrl-C stop the reading of an entry of many gigabytes.
type interruptible struct {
	ctx  context.Context
	file io.ReaderAt
}

func (i interruptible) ReadAt(p []byte, offset int64) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	return i.file.ReadAt(p, offset)
}

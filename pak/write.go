package pak

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/abuild/abuild/internal/chunked"
)

// Write writes a whole pak from memory, where payloads[i] is the plain bytes of
// entries[i]. It works out sizes and checksums, derives a GUID that is zero
// from the name, and compresses as an entry asks where that saves 5%. If the
// pak has bases, a reference that it does not hold is taken to be in one.
func Write(w io.Writer, o Options, entries []Entry, payloads [][]byte) error {
	if len(entries) != len(payloads) {
		return fmt.Errorf("%d entries were given with %d payloads", len(entries), len(payloads))
	}
	entries, stored := slices.Clone(entries), slices.Clone(payloads)
	for i := range entries {
		var err error
		if stored[i], err = store(&entries[i], payloads[i]); err != nil {
			return err
		}
	}
	l, err := lay(o, entries, nil, len(o.Bases) == 0)
	if err != nil {
		return err
	}
	return l.write(w, entries, func(i int) error {
		_, err := w.Write(stored[i])
		return err
	})
}

// write writes the pak that l plans for entries, where put writes the stored bytes of one.
func (l *Layout) write(w io.Writer, entries []Entry, put func(i int) error) error {
	if _, err := w.Write(l.Head); err != nil {
		return err
	}
	end := int64(len(l.Head))
	for _, i := range l.Stored {
		if _, err := w.Write(make([]byte, l.Offsets[i]-end)); err != nil {
			return err
		}
		if err := put(i); err != nil {
			return err
		}
		end = l.Offsets[i] + entries[i].StoredSize
	}
	return nil
}

// store completes e, and returns its stored bytes.
func store(e *Entry, plain []byte) ([]byte, error) {
	if e.GUID == (GUID{}) {
		e.GUID = GUIDOf(e.Name)
	}
	stored := plain
	if e.Compression == LZ4 || e.Compression == Zstd {
		packed := make(sliceWriter, len(plain))
		src := io.NewSectionReader(bytes.NewReader(plain), 0, int64(len(plain)))
		n, err := chunked.Write(packed, src, chunked.Method(e.Compression), runtime.GOMAXPROCS(0))
		if err != nil {
			return nil, err
		}
		if n == 0 {
			e.Compression = None
		} else {
			stored = packed[:n]
		}
	}
	e.Size, e.StoredSize, e.Checksum = int64(len(plain)), int64(len(stored)), checksum(stored)
	return stored, nil
}

// sliceWriter takes writes that are known to fit.
type sliceWriter []byte

func (s sliceWriter) WriteAt(p []byte, offset int64) (int, error) { return copy(s[offset:], p), nil }

// Package wire is the compact encoding of what the engine keeps between builds
// and sends to its workers. Equal data gives equal bytes, so encoded values can
// be compared and hashed. It has no versions: only the binary that wrote a value
// reads it, or else the container names a version.
package wire

import (
	"encoding/binary"

	"github.com/abuild/abuild/internal/digest"
)

// Writer appends values to itself.
type Writer []byte

// Byte appends one byte.
func (w *Writer) Byte(b byte) { *w = append(*w, b) }

// Bool appends a truth value.
func (w *Writer) Bool(b bool) {
	if b {
		w.Byte(1)
	} else {
		w.Byte(0)
	}
}

// Int appends a number.
func (w *Writer) Int(n int) { w.Int64(int64(n)) }

// Int64 appends a number.
func (w *Writer) Int64(n int64) { *w = binary.AppendVarint(*w, n) }

// Text appends a string.
func (w *Writer) Text(s string) {
	w.Int(len(s))
	*w = append(*w, s...)
}

// Bytes appends a byte string.
func (w *Writer) Bytes(b []byte) {
	w.Int(len(b))
	*w = append(*w, b...)
}

// Digest appends a digest.
func (w *Writer) Digest(d digest.Digest) { *w = append(*w, d[:]...) }

// Texts appends a list of strings.
func (w *Writer) Texts(list []string) {
	w.Int(len(list))
	for _, s := range list {
		w.Text(s)
	}
}

// Put appends a list whose items encode themselves.
func Put[T any](w *Writer, list []T, put func(*T, *Writer)) {
	w.Int(len(list))
	for i := range list {
		put(&list[i], w)
	}
}

// Reader reads what a Writer wrote. Past a malformed value it gives zeros.
type Reader struct {
	data []byte
	bad  bool
}

// NewReader returns a reader of data.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Done reports whether all was read, and read well.
func (r *Reader) Done() bool { return !r.bad && len(r.data) == 0 }

// Rest returns what has not been read.
func (r *Reader) Rest() []byte { return r.data }

func (r *Reader) take(n int) []byte {
	if n > len(r.data) {
		r.data, r.bad = nil, true
		return make([]byte, n)
	}
	b := r.data[:n:n]
	r.data = r.data[n:]
	return b
}

// Byte reads one byte.
func (r *Reader) Byte() byte { return r.take(1)[0] }

// Bool reads a truth value.
func (r *Reader) Bool() bool { return r.Byte() != 0 }

// Int reads a number.
func (r *Reader) Int() int { return int(r.Int64()) }

// Int64 reads a number.
func (r *Reader) Int64() int64 {
	v, n := binary.Varint(r.data)
	if n <= 0 {
		r.data, r.bad = nil, true
		return 0
	}
	r.data = r.data[n:]
	return v
}

// Count reads the length of a list whose items take at least a byte each.
func (r *Reader) Count() int {
	n := r.Int64()
	if n < 0 || n > int64(len(r.data)) {
		r.data, r.bad = nil, true
		return 0
	}
	return int(n)
}

// Bytes reads a byte string, which shares the reader's memory.
func (r *Reader) Bytes() []byte { return r.take(r.Count()) }

// Text reads a string.
func (r *Reader) Text() string { return string(r.Bytes()) }

// Digest reads a digest.
func (r *Reader) Digest() digest.Digest { return digest.Digest(r.take(len(digest.Digest{}))) }

// Texts reads a list of strings.
func (r *Reader) Texts() []string {
	return Get(r, func(s *string, r *Reader) { *s = r.Text() })
}

// Get reads a list that Put wrote.
func Get[T any](r *Reader, get func(*T, *Reader)) []T {
	n := r.Count()
	if n == 0 {
		return nil
	}
	list := make([]T, n)
	for i := range list {
		get(&list[i], r)
	}
	return list
}

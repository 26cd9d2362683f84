package jpeg

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

// window reads forward through a file, a piece at a time.
type window struct {
	file   *io.SectionReader
	buffer []byte
	unread []byte
	next   int64 // the offset that follows unread
}

func (w *window) position() int64 { return w.next - int64(len(w.unread)) }

// need makes at least n bytes unread.
func (w *window) need(n int) error {
	const piece = 1 << 15
	if len(w.unread) >= n {
		return nil
	}
	at := w.position()
	size := int(min(int64(max(n, piece)), w.file.Size()-at))
	if size < n {
		return io.ErrUnexpectedEOF
	}
	if len(w.buffer) < size {
		w.buffer = make([]byte, size)
	}
	if got, err := w.file.ReadAt(w.buffer[:size], at); got < size {
		return err
	}
	w.unread, w.next = w.buffer[:size], at+int64(size)
	return nil
}

// take returns n bytes, which last until the next read.
func (w *window) take(n int) ([]byte, error) {
	if err := w.need(n); err != nil {
		return nil, err
	}
	taken := w.unread[:n]
	w.unread = w.unread[n:]
	return taken, nil
}

// marker moves past the next marker, and returns it.
func (w *window) marker() (byte, error) {
	for {
		if err := w.need(2); err != nil {
			return 0, err
		}
		last := len(w.unread) - 1
		i := bytes.IndexByte(w.unread[:last], 0xff)
		if i < 0 {
			w.unread = w.unread[last:]
			continue
		}
		w.unread = w.unread[i+1:]
		if marker := w.unread[0]; marker != 0 && marker != 0xff {
			w.unread = w.unread[1:]
			return marker, nil
		}
	}
}

const (
	cleanSize = 1 << 13
	// blockBytes is more than any block's codes can take.
	blockBytes = 512
)

// bitReader holds a piece of a scan with its byte stuffing removed, so that
// reading bits takes one load and no test. Past the end it gives stale bits, and
// the next call of prepare finds that out.
type bitReader struct {
	raw      window
	clean    [cleanSize + 8]byte
	at, end  uint // in bits
	atMarker bool // or at the end of the file
}

// peek returns at least 57 bits from a position, the first in the top place.
func (r *bitReader) peek(at uint) uint64 {
	return binary.BigEndian.Uint64(r.clean[at>>3%cleanSize:]) << (at & 7)
}

// prepare readies the bits of one block.
func (r *bitReader) prepare() error {
	if r.at+8*blockBytes <= r.end {
		return nil
	}
	return r.refill()
}

func (r *bitReader) refill() error {
	if r.at > r.end {
		return io.ErrUnexpectedEOF
	}
	if r.atMarker {
		return nil
	}
	const room = cleanSize - blockBytes
	n := copy(r.clean[:], r.clean[r.at>>3:r.end>>3])
	for w := &r.raw; n < room && !r.atMarker; {
		// A file's last byte may be data, where there is no end marker.
		if err := w.need(2); err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		} else if err != nil && w.need(1) != nil {
			r.atMarker = true
			break
		}
		plain := w.unread[:min(len(w.unread), room-n)]
		if i := bytes.IndexByte(plain, 0xff); i >= 0 {
			plain = plain[:i]
		}
		switch {
		case len(plain) > 0:
			n += copy(r.clean[n:], plain)
			w.unread = w.unread[len(plain):]
		case len(w.unread) > 1 && w.unread[1] == 0:
			r.clean[n], w.unread = 0xff, w.unread[2:]
			n++
		default:
			r.atMarker = true
		}
	}
	r.at, r.end = r.at&7, 8*uint(n)
	return nil
}

// restart moves past the restart marker of this number.
func (r *bitReader) restart(number int) error {
	if r.at > r.end {
		return io.ErrUnexpectedEOF
	}
	marker, err := r.raw.marker()
	switch {
	case err != nil:
		return err
	case marker == endOfImage:
		return io.ErrUnexpectedEOF
	case marker != firstRestart+byte(number%8):
		return errors.New("a restart marker is missing")
	}
	r.at, r.end, r.atMarker = 0, 0, false
	return nil
}

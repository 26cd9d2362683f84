package tiff

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
)

const (
	clearCode, endCode, firstCode = 256, 257, 258
	// mostCodes may come between clear codes. Like libtiff, it forgives a late one.
	mostCodes = 4096 + 1024
	// mostHistory is what those codes can stand for.
	mostHistory = mostCodes * mostCodes / 2
)

// lzwReader decodes TIFF's LZW. A code stands for bytes that have already been
// written, so it copies them from there; golang.org/x/image's reader follows a
// chain for each byte, which makes the commonest kind of TIFF slow to read.
type lzwReader struct {
	source *bufio.Reader
	bits   uint64 // from the top
	count  uint   // of bits

	// history is each byte value once, and then the output since the last clear code.
	history     []byte
	unread, end int
	strings     [mostCodes]struct{ at, size int32 }
	next        int // the code that the last string and the next byte will get
	cleared     bool
}

var errLZW = errors.New("its LZW data is corrupt")

func (r *lzwReader) reset(source *bufio.Reader) {
	if r.history == nil {
		r.history = make([]byte, 1<<15)
		for i := range 256 {
			r.history[i], r.strings[i].at, r.strings[i].size = byte(i), int32(i), 1
		}
	}
	r.source, r.bits, r.count, r.unread, r.cleared = source, 0, 0, r.end, true
}

func (r *lzwReader) Read(p []byte) (n int, err error) {
	for r.unread == r.end && err == nil {
		if r.cleared {
			r.unread, r.end, r.next, r.cleared = 256, 256, firstCode, false
		}
		err = r.decode(r.end + len(p))
	}
	n = copy(p, r.history[r.unread:r.end])
	r.unread += n
	return n, err
}

// decode reads codes until history reaches enough, or a clear code comes.
func (r *lzwReader) decode(enough int) error {
	const stride = 16 // bytes that are copied whatever the string's size
	for r.end < enough {
		// Codes widen one sooner than they must.
		width := uint(min(bits.Len(uint(r.next)), 12))
		if r.count < width {
			if err := r.refill(width); err != nil {
				return err
			}
		}
		code := int(r.bits >> ((64 - width) & 63))
		r.bits, r.count = r.bits<<(width&63), r.count-width
		switch {
		case code == clearCode:
			r.cleared = true
			return nil
		case code == endCode:
			return io.EOF
		case code >= r.next || r.next == mostCodes:
			return errLZW
		}
		at, size, end := int(r.strings[code].at), int(r.strings[code].size), r.end
		if end+size+stride > len(r.history) {
			grown := make([]byte, 2*len(r.history))
			copy(grown, r.history)
			r.history = grown
		}
		if h := r.history; size <= stride {
			*(*[stride]byte)(h[end:]) = [stride]byte(h[at:])
		} else {
			copy(h[end:], h[at:at+size])
		}
		// The newest code's last byte is the first that this step wrote.
		r.history[end+size-1] = r.history[at+size-1]
		r.strings[r.next].at, r.strings[r.next].size = int32(end), int32(size+1)
		r.end += size
		r.next++
	}
	return nil
}

func (r *lzwReader) refill(width uint) error {
	data, err := r.source.Peek(4)
	var word [4]byte
	n := copy(word[:], data)
	r.bits |= uint64(binary.BigEndian.Uint32(word[:])) << (32 - r.count)
	if r.count += 8 * uint(n); r.count < width {
		return err
	}
	_, err = r.source.Discard(n)
	return err
}

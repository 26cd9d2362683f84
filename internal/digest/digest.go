// Package digest names content by its XXH3-128 hash.
package digest

import (
	"encoding/hex"
	"errors"
	"io"
	"sync"

	"github.com/zeebo/xxh3"
)

// Digest is an XXH3-128 hash, in the canonical byte order that xxhsum prints.
type Digest [16]byte

// Of returns the digest of data.
func Of(data []byte) Digest { return xxh3.Hash128(data).Bytes() }

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// Parse reads what String wrote.
func Parse(s string) (d Digest, ok bool) {
	if len(s) != 2*len(d) {
		return d, false
	}
	_, err := hex.Decode(d[:], []byte(s))
	return d, err == nil
}

// Hasher digests what is written to it. The zero value is ready for use.
type Hasher struct{ xxh3.Hasher }

// Digest returns the digest of all that was written.
func (h *Hasher) Digest() Digest { return h.Sum128().Bytes() }

// The buffer fits a core's second-level cache, so bytes are hashed while hot.
var buffers = sync.Pool{New: func() any { return new([256 << 10]byte) }}

// Copy copies r to w, and returns the digest and size of what it read.
func Copy(w io.Writer, r io.Reader) (Digest, int64, error) {
	buffer := buffers.Get().(*[256 << 10]byte)
	defer buffers.Put(buffer)
	var h *Hasher
	for size := int64(0); ; {
		n, err := io.ReadFull(r, buffer[:])
		last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !last {
			return Digest{}, size, err
		}
		if _, err := w.Write(buffer[:n]); err != nil {
			return Digest{}, size, err
		}
		size += int64(n)
		if h == nil {
			if last {
				return Of(buffer[:n]), size, nil
			}
			h = new(Hasher)
		}
		_, _ = h.Write(buffer[:n])
		if last {
			return h.Digest(), size, nil
		}
	}
}

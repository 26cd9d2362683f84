package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/zeebo/xxh3"
)

// blockSize is the unit of the content hash, which is the XXH3-64 of each
// block's XXH3-64. One plain hash would need the payload in order, but mips are
// made from the largest down, on many threads, and lie from the smallest up.
const blockSize = 64 << 10

// blockWriter writes and hashes a payload that arrives in any order. Whole
// blocks go straight through, and the ends of a write wait for the rest of
// their block, which also spares the output many small writes.
type blockWriter struct {
	out        io.WriterAt
	base, size int64
	hashes     []byte

	mu      sync.Mutex
	filled  []int64 // bytes that have arrived, for each block
	partial map[int64][]byte
}

func newBlockWriter(out io.WriterAt, base, size int64) *blockWriter {
	blocks := (size + blockSize - 1) / blockSize
	return &blockWriter{out: out, base: base, size: size,
		hashes: make([]byte, 8*blocks), filled: make([]int64, blocks), partial: map[int64][]byte{}}
}

func (w *blockWriter) length(block int64) int64 { return min(blockSize, w.size-block*blockSize) }

func (w *blockWriter) write(b []byte, offset int64) error {
	for len(b) > 0 {
		n := min(int64(len(b)), blockSize-offset%blockSize)
		if n == blockSize {
			n = int64(len(b)) / blockSize * blockSize
		}
		whole, err := w.gather(b[:n], offset)
		if err == nil && whole != nil {
			err = w.flush(whole, offset/blockSize)
		}
		if err != nil {
			return err
		}
		b, offset = b[n:], offset+n
	}
	return nil
}

// gather takes whole blocks or a part of one, and returns what is now whole.
func (w *blockWriter) gather(b []byte, offset int64) ([]byte, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	first := offset / blockSize
	for block, left := first, int64(len(b)); left > 0; block, left = block+1, left-blockSize {
		if w.filled[block] += min(left, blockSize); w.filled[block] > w.length(block) {
			return nil, errors.New("bulk data was written twice")
		}
	}
	if int64(len(b)) >= w.length(first) {
		return b, nil
	}
	if w.partial[first] == nil {
		w.partial[first] = make([]byte, w.length(first))
	}
	held := w.partial[first]
	if copy(held[offset%blockSize:], b); w.filled[first] < w.length(first) {
		return nil, nil
	}
	delete(w.partial, first)
	return held, nil
}

func (w *blockWriter) flush(b []byte, first int64) error {
	for block, rest := first, b; len(rest) > 0; block++ {
		n := min(len(rest), blockSize)
		binary.LittleEndian.PutUint64(w.hashes[8*block:], xxh3.Hash(rest[:n]))
		rest = rest[n:]
	}
	_, err := w.out.WriteAt(b, w.base+first*blockSize)
	return err
}

func (w *blockWriter) sum() (uint64, error) {
	missing := w.size
	for _, n := range w.filled {
		missing -= n
	}
	if missing != 0 {
		return 0, fmt.Errorf("%d reserved bytes were never written", missing)
	}
	return xxh3.Hash(w.hashes), nil
}

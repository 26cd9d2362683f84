package gltf

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"unsafe"
)

const (
	// jsonRoom is left spare beside large geometry, so that GLB can finish in place.
	jsonRoom = 64 << 10
	// leastBorrowed is the count of numbers that is worth a write of its own.
	leastBorrowed = 1 << 14
)

// size is that of the buffer so far.
func (b *Builder) size() int { return b.filled + len(b.data) }

// borrow adds values to the buffer as they lie in memory, if it may.
func borrow[T float32 | uint32](b *Builder, values []T) bool {
	if !b.Borrow || len(values) < leastBorrowed || binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return false
	}
	b.filled += len(b.data) + 4*len(values)
	b.pieces = append(b.pieces, b.data, unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 4*len(values)))
	b.data = b.data[len(b.data):]
	return true
}

// GLB returns the finished file, and leaves the builder empty.
func (b *Builder) GLB() ([]byte, error) {
	pieces, err := b.Pieces()
	if len(pieces) == 2 {
		return slices.Insert(pieces[1], 0, pieces[0]...), nil
	}
	return slices.Concat(pieces...), err
}

// Pieces is like GLB, but leaves the file in pieces to write one after another.
func (b *Builder) Pieces() ([][]byte, error) {
	b.Asset = Asset{Version: "2.0", Generator: "abuild"}
	if b.size() > 0 {
		b.Buffers = []Buffer{{ByteLength: Int(b.size())}}
	}
	text, err := json.Marshal(&b.Document)
	if err != nil {
		return nil, err
	}
	text = append(text, "   "[:-len(text)&3]...)
	headSize := 12 + 8 + len(text) + 8
	if headSize+b.size() > math.MaxUint32 {
		return nil, errors.New("a GLB cannot hold 4 GiB or more")
	}
	le := binary.LittleEndian
	head := append(make([]byte, 0, headSize), glbMagic+"\x02\x00\x00\x00size"...)
	head = append(append(le.AppendUint32(head, uint32(len(text))), jsonChunk...), text...)
	if b.size() > 0 {
		head = append(le.AppendUint32(head, uint32(b.size())), binaryChunk...)
	}
	le.PutUint32(head[8:], uint32(len(head)+b.size()))
	pieces := slices.Concat([][]byte{head}, b.pieces, [][]byte{b.data})
	*b = Builder{}
	return pieces, nil
}

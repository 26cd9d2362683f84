// Package chunked writes and reads the stored bytes of a compressed pak entry.
//
// A range must be readable alone, so one long stream will not do. The bytes are
// a table of where each chunk ends, then one zstd or LZ4 frame to a chunk. The
// table is a skippable frame, so the stock programs read the whole. It is
// little-endian everywhere, so that all platforms share one compression.
// docs/pak-format.md gives the fields.
package chunked

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Method is a kind of compression, numbered as in a pak's rows.
type Method uint8

// The methods.
const (
	LZ4  Method = 1
	Zstd Method = 2
)

const (
	// ChunkSize is how many plain bytes Write puts in a chunk.
	ChunkSize = 256 << 10

	minChunkSize = 4 << 10
	maxChunkSize = 4 << 20
	maxGrowth    = 64 // what a chunk may take beyond what it holds

	tableMagic = 0x184d2a50
	tableStart = 16

	// lz4Header starts a frame of independent blocks of up to 256 KiB.
	lz4Header = "\x04\x22\x4d\x18\x60\x50\xfb"
	lz4Block  = len(lz4Header) + 4
	lz4AsIs   = 1 << 31
	// lz4Depth bounds the matches tried at each byte. With no bound, data of few
	// distinct values takes many times as long.
	lz4Depth = 64
)

var le = binary.LittleEndian

// encoder compresses one chunk at a time, and carries nothing from one to the
// next.
type encoder struct {
	zstd *zstd.Encoder
	lz4  lz4.CompressorHC
}

// An encoder's tables take longer to make than a small asset takes to compress.
var encoders = sync.Pool{New: func() any { return &encoder{lz4: lz4.CompressorHC{Level: lz4Depth}} }}

func (e *encoder) encode(m Method, plain, buffer []byte) ([]byte, error) {
	if m == LZ4 {
		return e.encodeLZ4(plain, buffer)
	}
	if e.zstd == nil {
		var err error
		e.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression),
			zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithWindowSize(ChunkSize))
		if err != nil {
			return nil, err
		}
	}
	return e.zstd.EncodeAll(plain, buffer[:0]), nil
}

func (e *encoder) encodeLZ4(plain, buffer []byte) ([]byte, error) {
	bound := lz4Block + lz4.CompressBlockBound(len(plain)) + 4
	if cap(buffer) < bound {
		buffer = make([]byte, bound)
	}
	frame := buffer[:bound]
	n, err := e.lz4.CompressBlock(plain, frame[lz4Block:])
	if err != nil {
		return nil, err
	}
	word := uint32(n)
	if n == 0 || n >= len(plain) {
		n = copy(frame[lz4Block:], plain)
		word = uint32(n) | lz4AsIs
	}
	copy(frame, lz4Header)
	le.PutUint32(frame[len(lz4Header):], word)
	return le.AppendUint32(frame[:lz4Block+n], 0), nil
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(maxChunkSize))
})

// decode fills plain, exactly, from one chunk.
func decode(m Method, chunk, plain []byte) error {
	var n int
	var err error
	if m == LZ4 {
		n, err = decodeLZ4(chunk, plain)
	} else {
		n, err = decodeZstd(chunk, plain)
	}
	if err == nil && n != len(plain) {
		return fmt.Errorf("it holds %d bytes, not %d", n, len(plain))
	}
	return err
}

func decodeZstd(chunk, plain []byte) (int, error) {
	d, err := zstdDecoder()
	if err != nil {
		return 0, err
	}
	out, err := d.DecodeAll(chunk, plain[:0:len(plain)])
	copy(plain, out)
	return len(out), err
}

func decodeLZ4(chunk, plain []byte) (int, error) {
	if len(chunk) < lz4Block+4 || string(chunk[:4]) != lz4Header[:4] {
		return 0, errors.New("it is not an LZ4 frame")
	}
	word, block := le.Uint32(chunk[len(lz4Header):]), chunk[lz4Block:len(chunk)-4]
	if int(word&^lz4AsIs) != len(block) || le.Uint32(chunk[len(chunk)-4:]) != 0 {
		return 0, errors.New("it is not an LZ4 frame of one block")
	}
	if word&lz4AsIs != 0 {
		copy(plain, block)
		return len(block), nil
	}
	return lz4.UncompressBlock(block, plain)
}

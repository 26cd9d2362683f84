package chunked

import (
	"errors"
	"fmt"
	"io"
)

// Decode writes the size plain bytes that stored holds to w. It keeps one chunk
// in memory, whatever stored claims.
func Decode(w io.Writer, stored *io.SectionReader, m Method, size int64) error {
	var head [tableStart]byte
	if err := readAt(stored, head[:], 0); err != nil {
		return fmt.Errorf("the table of chunks: %w", err)
	}
	chunkSize, count := int64(le.Uint32(head[8:])), int64(le.Uint32(head[12:]))
	start := tableStart + 8*count
	if le.Uint32(head[:]) != tableMagic || int64(le.Uint32(head[4:])) != start-8 || start > stored.Size() ||
		chunkSize < minChunkSize || chunkSize > maxChunkSize || chunkSize&(chunkSize-1) != 0 ||
		size > count*chunkSize || size <= (count-1)*chunkSize {
		return errors.New("the table of chunks does not fit the entry")
	}
	plainBuffer := make([]byte, min(chunkSize, size))
	chunkBuffer := make([]byte, len(plainBuffer)+maxGrowth)
	for i := range count {
		if err := readAt(stored, head[:8], tableStart+8*i); err != nil {
			return err
		}
		plain := plainBuffer[:min(chunkSize, size-i*chunkSize)]
		end := int64(le.Uint64(head[:]))
		if end <= start || end > stored.Size() || end-start > int64(len(plain)+maxGrowth) {
			return fmt.Errorf("chunk %d has an impossible end", i)
		}
		chunk := chunkBuffer[:end-start]
		if err := readAt(stored, chunk, start); err != nil {
			return err
		}
		if err := decode(m, chunk, plain); err != nil {
			return fmt.Errorf("chunk %d: %w", i, err)
		}
		if _, err := w.Write(plain); err != nil {
			return err
		}
		start = end
	}
	if start != stored.Size() {
		return errors.New("bytes follow the last chunk")
	}
	return nil
}

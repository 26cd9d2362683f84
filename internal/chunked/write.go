package chunked

import (
	"io"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const (
	// holdLimit bounds the compressed bytes kept while it is still open whether
	// compressing is worth it.
	holdLimit = 32 << 20
	// chunksPerThread sizes a batch: enough to keep the threads evenly busy.
	chunksPerThread = 8
	encoderMemory   = 8 << 20
)

// Memory returns the most bytes that Write holds.
func Memory(size int64, threads int) int64 {
	chunks := (size + ChunkSize - 1) / ChunkSize
	busy := min(int64(threads), chunks)
	batch := min(size, busy*chunksPerThread*ChunkSize)
	return busy*encoderMemory + 3*batch + 2*min(size, holdLimit) + 8*chunks
}

// Write compresses src into dst and returns the stored size. Where that would
// save under 5% it returns 0, and has not touched dst. The bytes do not depend
// on threads.
func Write(dst io.WriterAt, src *io.SectionReader, m Method, threads int) (int64, error) {
	return write(dst, src, m, max(threads, 1), holdLimit)
}

// write cannot take back what it has written, so it holds chunks until the
// saving is certain. If it has to drop some first, it compresses those again.
func write(dst io.WriterAt, src *io.SectionReader, m Method, threads, limit int) (int64, error) {
	size := src.Size()
	count := (size + ChunkSize - 1) / ChunkSize
	table := make([]byte, tableStart+8*count)
	le.PutUint32(table, tableMagic)
	le.PutUint32(table[4:], uint32(len(table)-8))
	le.PutUint32(table[8:], ChunkSize)
	le.PutUint32(table[12:], uint32(count))

	b := batcher{src: src, method: m, threads: threads}
	var (
		held     []byte // the chunks up to end that are not yet written
		certain  bool
		dropped  bool
		next     int64
		end      = int64(len(table))
		mostKept = size - (size+19)/20
	)
	for next < count {
		chunks, err := b.compress(next)
		if err != nil {
			return 0, err
		}
		for _, c := range chunks {
			end += int64(len(c))
			le.PutUint64(table[tableStart+8*next:], uint64(end))
			next++
			if !dropped {
				held = append(held, c...)
			}
		}
		if end > mostKept {
			return 0, nil
		}
		worstRest := max(size-next*ChunkSize, 0) + (count-next)*maxGrowth
		certain = certain || end+worstRest <= mostKept
		switch {
		case certain && dropped:
			dropped, next, end = false, 0, int64(len(table))
		case certain:
			if _, err := dst.WriteAt(held, end-int64(len(held))); err != nil {
				return 0, err
			}
			held = held[:0]
		case len(held) > limit:
			dropped, held = true, nil
		}
	}
	if !certain {
		return 0, nil
	}
	_, err := dst.WriteAt(table, 0)
	return end, err
}

// batcher compresses runs of chunks in parallel, reusing its buffers.
type batcher struct {
	src     *io.SectionReader
	method  Method
	threads int
	plain   []byte
	chunks  [][]byte
}

// compress returns some chunks from first on, which last until the next call.
func (b *batcher) compress(first int64) ([][]byte, error) {
	if b.plain == nil {
		b.plain = make([]byte, min(b.src.Size(), int64(b.threads)*chunksPerThread*ChunkSize))
		b.chunks = make([][]byte, (len(b.plain)+ChunkSize-1)/ChunkSize)
	}
	plain := b.plain[:min(int64(len(b.plain)), b.src.Size()-first*ChunkSize)]
	if err := readAt(b.src, plain, first*ChunkSize); err != nil {
		return nil, err
	}
	chunks := b.chunks[:(len(plain)+ChunkSize-1)/ChunkSize]
	var group errgroup.Group
	var taken atomic.Int32
	for range min(b.threads, len(chunks)) {
		group.Go(func() (err error) {
			e := encoders.Get().(*encoder)
			defer encoders.Put(e)
			for err == nil {
				i := int(taken.Add(1)) - 1
				if i >= len(chunks) {
					break
				}
				chunks[i], err = e.encode(b.method, plain[i*ChunkSize:min((i+1)*ChunkSize, len(plain))], chunks[i])
			}
			return err
		})
	}
	return chunks, group.Wait()
}

func readAt(r *io.SectionReader, p []byte, offset int64) error {
	n, err := r.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case err == io.EOF:
		return io.ErrUnexpectedEOF
	}
	return err
}

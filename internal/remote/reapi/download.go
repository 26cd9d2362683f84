package reapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
	bspb "google.golang.org/genproto/googleapis/bytestream"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"github.com/abuild/abuild/internal/remote"
)

const (
	// chunkBytes is the size of a message that is sent, and of a write to disk.
	chunkBytes = 512 << 10
	// maxResumes bounds how often one transfer goes on after a break. Each needs progress.
	maxResumes = 8
)

var (
	chunks     = sync.Pool{New: func() any { return new([chunkBytes]byte) }}
	errTooLong = errors.New("more bytes than the blob has")
)

// Download implements [remote.Cache].
func (c *Client) Download(ctx context.Context, blob remote.Digest, w io.WriterAt) error {
	if blob.Size == 0 {
		return nil
	}
	data := c.inlined.take(blob)
	if data == nil {
		o, err := c.ready(ctx)
		if err != nil {
			return err
		}
		defer c.showProgress(ctx)()
		if !o.batched(blob) || c.noBatchRead.Load() {
			return c.read(ctx, o, blob, w)
		}
		it := c.reads.add(ctx, o, remote.Blob{Digest: blob})[0]
		if err := it.wait(); errors.Is(err, errNoBatches) {
			return c.read(ctx, o, blob, w)
		} else if err != nil {
			return err
		}
		data = it.data
	}
	_, err := w.WriteAt(data, 0)
	return err
}

// stream waits until a blob may be streamed, and returns the connections for it.
func (c *Client) stream(ctx context.Context, blob remote.Digest) (_ *pool, release func(), _ error) {
	weight := min(blob.Size, window)
	if err := c.streaming.Acquire(ctx, weight); err != nil {
		return nil, nil, err
	}
	remote.Moved(ctx)
	release = func() { c.streaming.Release(weight) }
	if blob.Size <= maxBatched {
		return c.quick, release, nil
	}
	return c.bulk, release, nil
}

func blobName(d remote.Digest, compressed bool) string {
	if compressed {
		return fmt.Sprintf("compressed-blobs/zstd/%s/%d", d.Hex(), d.Size)
	}
	return fmt.Sprintf("blobs/%s/%d", d.Hex(), d.Size)
}

// read fetches a blob by ByteStream, and after a break goes on from where it was.
func (c *Client) read(ctx context.Context, o *offers, blob remote.Digest, w io.WriterAt) error {
	from, release, err := c.stream(ctx, blob)
	if err != nil {
		return err
	}
	defer release()
	for offset, resumes := int64(0), 0; ; resumes++ {
		start := offset
		err := c.call(ctx, from, func(ctx context.Context, conn *grpc.ClientConn) error {
			stream, err := bspb.NewByteStreamClient(conn).Read(ctx, &bspb.ReadRequest{ResourceName: c.resource(blobName(blob, o.zstd)), ReadOffset: offset})
			if err != nil {
				return err
			}
			return receive(&streamReader{stream: stream}, o.zstd, blob, w, &offset)
		})
		switch fault := c.faultOrMissing(ctx, err); {
		case offset == blob.Size && remote.KindOf(fault) == remote.Unavailable:
			return nil // Only the stream's end was lost, and a read from there may be out of range.
		case start > 0 && (errors.Is(err, errTooLong) || codeOf(err) == codes.Unimplemented || codeOf(err) == codes.InvalidArgument):
			// Bazel's server sends the whole blob, whatever the offset.
			c.noReadOffset.Store(true)
			offset = 0
		case errors.Is(err, errTooLong):
			return corrupt("blob %s has more than its %d bytes", blob.Hex(), blob.Size)
		case err == nil || remote.KindOf(fault) != remote.Unavailable || offset == start || resumes >= maxResumes || c.noReadOffset.Load():
			return fault
		}
	}
}

// receive writes the rest of a blob, and moves offset past what it has written.
func receive(stream *streamReader, compressed bool, blob remote.Digest, w io.WriterAt, offset *int64) error {
	var r io.Reader = stream
	if compressed {
		d := decoders.Get().(*zstd.Decoder)
		defer func() {
			_ = d.Reset(nil)
			decoders.Put(d)
		}()
		if err := d.Reset(stream); err != nil {
			return err
		}
		r = d
	}
	// One byte more than is due shows a stream that is too long.
	var buffer []byte
	if blob.Size < 32<<10 {
		buffer = make([]byte, blob.Size+1)
	} else {
		chunk := chunks.Get().(*[chunkBytes]byte)
		defer chunks.Put(chunk)
		buffer = chunk[:]
	}
	for {
		var n int
		var err error
		for n < len(buffer) && err == nil {
			var more int
			more, err = r.Read(buffer[n:])
			n += more
		}
		if int64(n) > blob.Size-*offset {
			return errTooLong
		}
		if n > 0 {
			if _, err := w.WriteAt(buffer[:n], *offset); err != nil {
				return err
			}
			*offset += int64(n)
		}
		switch {
		case err == nil:
		case stream.err != nil && !errors.Is(stream.err, io.EOF):
			return stream.err
		case !errors.Is(err, io.EOF):
			return corrupt("blob %s does not decompress: %w", blob.Hex(), err)
		case *offset < blob.Size:
			return corrupt("blob %s has %d bytes and not %d", blob.Hex(), *offset, blob.Size)
		default:
			return nil
		}
	}
}

// streamReader is the data of a ByteStream's messages.
type streamReader struct {
	stream interface {
		Recv() (*bspb.ReadResponse, error)
	}
	rest []byte
	err  error
}

func (s *streamReader) Read(p []byte) (int, error) {
	for len(s.rest) == 0 {
		if s.err != nil {
			return 0, s.err
		}
		var message *bspb.ReadResponse
		message, s.err = s.stream.Recv()
		s.rest = message.GetData()
	}
	n := copy(p, s.rest)
	s.rest = s.rest[n:]
	return n, nil
}

package reapi

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	bspb "google.golang.org/genproto/googleapis/bytestream"
	"google.golang.org/grpc"

	"github.com/abuild/abuild/internal/remote"
)

// errAnswered says that the server has ended a write, with a failure or because it has the blob.
var errAnswered = errors.New("the server answered early")

// write sends a blob by ByteStream. After a break it goes on from what the server says it has kept.
// If that is nothing, or the server cannot say, the guard's retry starts again under a new name.
func (c *Client) write(ctx context.Context, o *offers, b remote.Blob) error {
	from, release, err := c.stream(ctx, b.Digest)
	if err != nil {
		return err
	}
	defer release()
	name := c.resource("uploads/" + newUUID() + "/" + blobName(b.Digest, o.zstd))
	for offset, resumes := int64(0), 0; ; resumes++ {
		fault := c.faultOfUpload(ctx, c.call(ctx, from, func(ctx context.Context, conn *grpc.ClientConn) error {
			stream, err := bspb.NewByteStreamClient(conn).Write(ctx)
			if err != nil {
				return err
			}
			return send(&streamWriter{stream: stream, name: name, offset: offset}, o.zstd, b)
		}))
		if fault == nil || remote.KindOf(fault) != remote.Unavailable || resumes == maxResumes {
			return fault
		}
		var kept *bspb.QueryWriteStatusResponse
		_ = c.call(ctx, from, func(ctx context.Context, conn *grpc.ClientConn) (err error) {
			kept, err = bspb.NewByteStreamClient(conn).QueryWriteStatus(ctx, &bspb.QueryWriteStatusRequest{ResourceName: name})
			return err
		})
		if kept.GetComplete() {
			return nil
		}
		// The spec does not say in which bytes a compressed write's progress is counted.
		if o.zstd || kept.GetCommittedSize() <= offset || kept.GetCommittedSize() > b.Digest.Size {
			return fault
		}
		offset = kept.GetCommittedSize()
	}
}

func send(w *streamWriter, compressed bool, b remote.Blob) error {
	r, err := b.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	// What the server has is read and not skipped, since the reader checks the digest.
	if _, err := io.CopyN(io.Discard, r, w.offset); err != nil {
		return err
	}
	if left := b.Digest.Size - w.offset; compressed {
		err = w.sendCompressed(r, left)
	} else {
		err = w.sendPlain(r, left)
	}
	if err != nil && !errors.Is(err, errAnswered) {
		return err
	}
	reply, err := w.stream.CloseAndRecv()
	if err != nil {
		return err
	}
	// A blob that the server already had is -1 if compressed, though some servers give its size.
	if n := reply.CommittedSize; n != b.Digest.Size && (!compressed || n != -1 && (n != w.offset || !w.finished)) {
		return &remote.Fault{Kind: remote.Unavailable, Err: fmt.Errorf("it kept %d bytes of blob %s, which has %d", n, b.Digest.Hex(), b.Digest.Size)}
	}
	return nil
}

// streamWriter makes a message of each write.
type streamWriter struct {
	stream   bspb.ByteStream_WriteClient
	name     string // until the first message has carried it
	offset   int64
	finished bool
}

func (w *streamWriter) Write(p []byte) (int, error) { return len(p), w.message(p, false) }

// message has copied data by the time that it returns.
func (w *streamWriter) message(data []byte, last bool) error {
	err := w.stream.Send(&bspb.WriteRequest{ResourceName: w.name, WriteOffset: w.offset, Data: data, FinishWrite: last})
	if errors.Is(err, io.EOF) {
		return errAnswered
	}
	w.name, w.offset, w.finished = "", w.offset+int64(len(data)), last
	return err
}

// sendPlain finishes with the message that has the last byte, as Bazel's server demands.
func (w *streamWriter) sendPlain(r io.Reader, left int64) error {
	chunk := chunks.Get().(*[chunkBytes]byte)
	defer chunks.Put(chunk)
	for !w.finished {
		data := chunk[:min(left, chunkBytes)]
		if _, err := io.ReadFull(r, data); err != nil {
			return err
		}
		left -= int64(len(data))
		if err := w.message(data, left == 0); err != nil {
			return err
		}
	}
	return nil
}

func (w *streamWriter) sendCompressed(r io.Reader, size int64) error {
	e := encoders.Get().(*zstd.Encoder)
	defer func() {
		e.Reset(nil)
		encoders.Put(e)
	}()
	gathered := bufio.NewWriterSize(w, 128<<10)
	e.Reset(gathered)
	if _, err := io.CopyN(e, r, size); err != nil {
		return err
	}
	if err := errors.Join(e.Close(), gathered.Flush()); err != nil {
		return err
	}
	return w.message(nil, true)
}

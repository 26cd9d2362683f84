package remote

import (
	"context"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"
)

var buffers = sync.Pool{New: func() any { return new([512 << 10]byte) }}

// Copy is io.Copy with a buffer that suits a blob of this size.
func Copy(w io.Writer, r io.Reader, size int64) error {
	var buffer []byte
	if size < 32<<10 {
		buffer = make([]byte, size+1) // one more, to meet the end in the same read
	} else {
		pooled := buffers.Get().(*[512 << 10]byte)
		defer buffers.Put(pooled)
		buffer = pooled[:]
	}
	// The wrappers hide WriteTo and ReadFrom, which would use small buffers of their own.
	_, err := io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, buffer)
	return err
}

// Slots bound how many requests a transport has under way. They are given out in order.
type Slots chan struct{}

// Take waits for one, at no cost to the call's patience.
func (s Slots) Take(ctx context.Context) error {
	defer Waiting(ctx)()
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Release gives one back.
func (s Slots) Release() { <-s }

// EachBlob calls send for the blobs that are not empty, several at once, until one fails.
func EachBlob(ctx context.Context, blobs []Blob, send func(context.Context, Blob) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for _, b := range blobs {
		if b.Digest.Size > 0 {
			group.Go(func() error {
				defer strand(ctx)()
				defer Moved(ctx)
				return send(ctx, b)
			})
		}
	}
	return group.Wait()
}

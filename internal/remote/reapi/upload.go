package reapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/abuild/abuild/internal/remote"
)

const (
	streamsPerUpload = 16
	maxRemembered    = 1 << 18
)

// uploads keeps a blob from being sent twice at once, as a tool would be by a farm's first
// hundred actions.
type uploads struct {
	mu      sync.Mutex
	flights map[remote.Digest]*flight
	present map[remote.Digest]bool // at some time: the server may have evicted them since
}

// flight is one caller's claim to see that the server has a blob.
type flight struct {
	blob remote.Blob
	done chan struct{}
	err  error
}

// claim returns the flights that the caller must land, and the blobs that others have claimed.
func (u *uploads) claim(blobs []remote.Blob, trustMemory bool) (own []*flight, others map[*flight]remote.Blob) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.flights == nil {
		u.flights, u.present = map[remote.Digest]*flight{}, map[remote.Digest]bool{}
	}
	others = map[*flight]remote.Blob{}
	for _, b := range blobs {
		switch f := u.flights[b.Digest]; {
		case b.Digest.Size == 0, trustMemory && !b.Replace && u.present[b.Digest]:
		case f != nil:
			others[f] = b
		default:
			f = &flight{blob: b, done: make(chan struct{})}
			u.flights[b.Digest], own = f, append(own, f)
		}
	}
	return own, others
}

func (u *uploads) land(f *flight, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.present) >= maxRemembered {
		clear(u.present)
	}
	u.present[f.blob.Digest] = err == nil
	delete(u.flights, f.blob.Digest)
	f.err = err
	close(f.done)
}

// Upload implements [remote.Cache].
func (c *Client) Upload(ctx context.Context, blobs []remote.Blob) error {
	o, err := c.ready(ctx)
	if err != nil {
		return err
	} else if o.readOnly != nil {
		return o.readOnly
	}
	// The server is always asked: nothing would tell us later that it had evicted a blob.
	return c.upload(ctx, o, blobs, false)
}

func (c *Client) upload(ctx context.Context, o *offers, blobs []remote.Blob, trustMemory bool) error {
	for _, b := range blobs {
		if o.blobBytes > 0 && b.Digest.Size > o.blobBytes {
			return &remote.Fault{
				Kind: remote.TooLarge, Fix: "Raise the server's limit on the size of a blob",
				Err: fmt.Errorf("a file has %d bytes, and it takes at most %d", b.Digest.Size, o.blobBytes),
			}
		}
	}
	defer c.showProgress(ctx)()
	for len(blobs) > 0 {
		// Its own flights land before a caller waits for any other, so none can wait in a ring.
		own, others := c.uploads.claim(blobs, trustMemory)
		err := c.fly(ctx, o, own)
		if err == nil {
			blobs, err = await(ctx, others)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// await returns the blobs that are still to be sent, because their sender gave up, could not read
// its own copy, or only asked about one that is damaged.
func await(ctx context.Context, others map[*flight]remote.Blob) (left []remote.Blob, _ error) {
	defer remote.Waiting(ctx)()
	for f, b := range others {
		select {
		case <-f.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if _, servers := errors.AsType[*remote.Fault](f.err); servers {
			return nil, f.err
		} else if f.err != nil || b.Replace && !f.blob.Replace {
			left = append(left, b)
		}
	}
	return left, nil
}

// fly sends what the server lacks. It lands each flight, as soon as it can.
func (c *Client) fly(ctx context.Context, o *offers, flights []*flight) error {
	var ask, lacking, small, large []*flight
	for _, f := range flights {
		if f.blob.Replace {
			lacking = append(lacking, f)
		} else {
			ask = append(ask, f)
		}
	}
	var failure error
	for i, it := range c.finds.add(ctx, o, blobsOf(ask)...) {
		if err := it.wait(); errors.Is(err, remote.ErrMissing) {
			lacking = append(lacking, ask[i])
		} else {
			c.uploads.land(ask[i], err)
			failure = cmp.Or(failure, err)
		}
	}
	for _, f := range lacking {
		switch {
		case failure != nil:
			c.uploads.land(f, failure)
		case o.batched(f.blob.Digest):
			small = append(small, f)
		default:
			large = append(large, f)
		}
	}

	batched := c.writes.add(ctx, o, blobsOf(small)...)
	streams, streaming := errgroup.WithContext(ctx)
	streams.SetLimit(streamsPerUpload)
	stream := func(f *flight) {
		streams.Go(func() error {
			err := c.write(streaming, o, f.blob)
			c.uploads.land(f, err)
			return err
		})
	}
	for _, f := range large {
		stream(f)
	}
	for i, it := range batched {
		if err := it.wait(); errors.Is(err, errNoBatches) {
			stream(small[i])
		} else {
			c.uploads.land(small[i], err)
			failure = cmp.Or(failure, err)
		}
	}
	return cmp.Or(failure, streams.Wait())
}

func blobsOf(flights []*flight) []remote.Blob {
	blobs := make([]remote.Blob, len(flights))
	for i, f := range flights {
		blobs[i] = f.blob
	}
	return blobs
}

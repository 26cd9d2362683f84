package reapi

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/abuild/abuild/internal/remote"
)

const (
	// batchesInFlight keeps the wait for a turn to a small part of a round trip.
	batchesInFlight = 16
	// itemBytes is more than a digest, a status and their framing take in a message.
	itemBytes = 160
	// maxItems keeps a server that takes a batch's items in turn from being silent for long.
	maxItems = 1000
)

// item is one blob's place in a batch. The batch sets data and err, and then closes done.
type item struct {
	ctx  context.Context
	blob remote.Blob
	data []byte
	err  error
	done chan struct{}
}

func (it *item) wait() error {
	select {
	case <-it.done:
		remote.Moved(it.ctx)
		return it.err
	case <-it.ctx.Done():
		return it.ctx.Err()
	}
}

// batcher gathers the requests of many goroutines. It has no timer: a request goes at once
// unless enough batches are in flight, so batches grow with the load and delay nothing without it.
type batcher struct {
	// send's error goes to each item that has none of its own.
	send    func(context.Context, *offers, []*item) error
	carries bool // the blobs' bytes count towards the limit

	mu      sync.Mutex
	queue   []*item
	senders int
}

func (b *batcher) add(ctx context.Context, o *offers, blobs ...remote.Blob) []*item {
	items := make([]*item, len(blobs))
	for i, blob := range blobs {
		items[i] = &item{ctx: ctx, blob: blob, done: make(chan struct{})}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queue = append(b.queue, items...)
	for range min(len(items), batchesInFlight-b.senders) {
		b.senders++
		go func() {
			for batch := b.next(o); batch != nil; batch = b.next(o) {
				b.deliver(o, batch)
			}
		}()
	}
	return items
}

// next returns a batch, or retires its sender.
func (b *batcher) next(o *offers) (batch []*item) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for room := o.batchBytes; len(b.queue) > 0 && len(batch) < maxItems; {
		if it := b.queue[0]; it.ctx.Err() == nil {
			if room -= itemBytes; b.carries {
				room -= it.blob.Digest.Size
			}
			if room < 0 && batch != nil {
				break
			}
			batch = append(batch, it)
		}
		b.queue[0], b.queue = nil, b.queue[1:]
	}
	if batch == nil {
		b.senders--
	}
	return batch
}

// deliver sends a batch, which ends early only if all who wait for it give up.
func (b *batcher) deliver(o *offers, batch []*item) {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	var waiting atomic.Int64
	waiting.Store(int64(len(batch)))
	for _, it := range batch {
		remote.Moved(it.ctx)
		defer context.AfterFunc(it.ctx, func() {
			if waiting.Add(-1) == 0 {
				cancel(context.Cause(it.ctx))
			}
		})()
	}
	err := b.send(ctx, o, batch)
	for _, it := range batch {
		if it.err == nil {
			it.err = err
		}
		close(it.done)
	}
}

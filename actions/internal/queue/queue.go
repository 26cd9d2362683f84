// Package queue runs work in the background, in order, within a budget of memory.
package queue

import (
	"context"
	"sync"
)

// Queue is safe for concurrent use. It has goroutines only while it has work.
type Queue struct {
	mu      sync.Mutex
	changed sync.Cond
	waiting []item
	free    int // goroutines that may still be started
	room    int
	pending int
	ctx     context.Context
	cancel  func()
}

type item struct {
	size int
	work func(context.Context)
}

// New returns a queue that runs up to atOnce items, and takes more while their sizes are within room.
func New(atOnce, room int) *Queue {
	q := &Queue{free: atOnce, room: room}
	q.changed.L = &q.mu
	q.ctx, q.cancel = context.WithCancel(context.Background())
	return q
}

// Add never waits, and reports whether there was room. Work that was added is always
// called, if only with a context that has ended.
func (q *Queue) Add(size int, work func(context.Context)) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.room <= 0 {
		return false
	}
	q.add(item{size, work})
	return true
}

// AddWhenFree waits for room. If ctx ends first, it gives up the work that is in the way.
func (q *Queue) AddWhenFree(ctx context.Context, size int, work func(context.Context)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.await(ctx, func() bool { return q.room > 0 })
	q.add(item{size, work})
}

func (q *Queue) add(it item) {
	q.waiting, q.room = append(q.waiting, it), q.room-it.size
	if q.pending++; q.free > 0 {
		q.free--
		go q.serve()
	}
}

func (q *Queue) serve() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) > 0 {
		it, ctx := q.waiting[0], q.ctx
		q.waiting[0], q.waiting = item{}, q.waiting[1:]
		q.mu.Unlock()
		it.work(ctx)
		q.mu.Lock()
		q.room += it.size
		q.pending--
		q.changed.Broadcast()
	}
	q.free++
}

// Wait returns when no work is left. If ctx ends first, so does the context of that work.
func (q *Queue) Wait(ctx context.Context) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.await(ctx, func() bool { return q.pending == 0 })
	if ctx.Err() != nil {
		q.cancel()
		q.ctx, q.cancel = context.WithCancel(context.Background())
	}
}

// await is called with the lock held.
func (q *Queue) await(ctx context.Context, reached func() bool) {
	if reached() {
		return
	}
	defer context.AfterFunc(ctx, q.cancel)()
	for !reached() {
		q.changed.Wait()
	}
}

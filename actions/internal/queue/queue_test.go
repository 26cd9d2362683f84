package queue

import (
	"context"
	"sync/atomic"
	"testing"
)

func TestAFullQueueRefusesOrWaits(t *testing.T) {
	q, gate := New(1, 10), make(chan struct{})
	var done atomic.Int32
	work := func(context.Context) {
		<-gate
		done.Add(1)
	}
	if !q.Add(6, work) || !q.Add(100, work) || q.Add(1, work) {
		t.Error("it must take work of any size while it has room, and none after")
	}
	go close(gate)
	if q.AddWhenFree(t.Context(), 1, work); done.Load() < 2 {
		t.Error("it did not wait for room")
	}
	if q.Wait(t.Context()); done.Load() != 3 {
		t.Errorf("%d were done", done.Load())
	}
}

func TestGivingUpEndsTheWorkAndNotTheQueue(t *testing.T) {
	q := New(1, 10)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	q.Add(1, func(ctx context.Context) { <-ctx.Done() })
	q.Wait(ended)
	q.Add(1, func(ctx context.Context) {
		if ctx.Err() != nil {
			t.Error("later work was given up too")
		}
	})
	q.Wait(t.Context())
}

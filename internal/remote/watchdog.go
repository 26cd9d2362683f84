package remote

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const (
	ticksOfPatience = 8
	// bytesPerTick is the slowest healthy transfer: 16 KiB/s with the usual patience.
	bytesPerTick = 8 << 10
	// A call that shares a busy line, or whose bytes lie in the system's buffers on their way
	// out, seems still for longer than it is.
	busyLineFactor = 8
	sendingFactor  = 3
)

// watchdog ends a call that stalls or trickles. The call starts with some ticks of credit,
// spends one at each tick and earns more by moving bytes, so no transfer is too large.
// Ticks are counted, and the clock is not read, so that a laptop's sleep is no stall.
type watchdog struct {
	moved   atomic.Int64
	waiting atomic.Int32
	strands atomic.Int32  // transfers side by side, all of which must wait for the call to be waiting
	line    *atomic.Int64 // bytes moved by all calls to this server

	mu       sync.Mutex
	timer    *time.Timer
	spent    float64 // in ticks
	credit   float64
	lineSeen int64
	stopped  bool
}

type watchdogKey struct{}

// Waiting tells the [Guard] of a call that the server owes it nothing until resume is called:
// the call is in a queue of the transport's, or a farm has taken its action.
func Waiting(ctx context.Context) (resume func()) {
	w, ok := ctx.Value(watchdogKey{}).(*watchdog)
	if !ok {
		return func() {}
	}
	w.waiting.Add(1)
	return sync.OnceFunc(func() { w.waiting.Add(-1) })
}

// strand keeps a transfer that is queued from excusing another of its call that has stalled,
// and holds the very slot that it waits for.
func strand(ctx context.Context) (end func()) {
	w, ok := ctx.Value(watchdogKey{}).(*watchdog)
	if !ok {
		return func() {}
	}
	w.strands.Add(1)
	return func() { w.strands.Add(-1) }
}

// Moved tells the [Guard] of a call about progress that it cannot see, such as an answer to
// one of several requests. It sees for itself what is read from a Blob or written by Download.
func Moved(ctx context.Context) { moved(ctx, ticksOfPatience*bytesPerTick, false) }

func moved(ctx context.Context, n int, onLine bool) {
	if w, ok := ctx.Value(watchdogKey{}).(*watchdog); ok {
		w.moved.Add(int64(n))
		if onLine {
			w.line.Add(int64(n))
		}
	}
}

// watch returns a context that ends, with a Stalled fault as its cause, when credit runs
// out. stop reports whether the server took half of the patience or more.
func watch(ctx context.Context, patience time.Duration, sending bool, line *atomic.Int64) (_ context.Context, stop func() (slow bool)) {
	ctx, cancel := context.WithCancelCause(ctx)
	w := &watchdog{line: line, lineSeen: line.Load(), credit: ticksOfPatience}
	limit := float64(ticksOfPatience)
	if sending {
		limit *= sendingFactor
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(patience/ticksOfPatience, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		switch {
		case w.stopped:
		case w.tick(limit):
			w.timer.Reset(patience / ticksOfPatience)
		default:
			cancel(&Fault{Kind: Stalled, Err: fmt.Errorf("it sent or took next to nothing for %v", patience)})
		}
	})
	return context.WithValue(ctx, watchdogKey{}, w), func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.stopped = true
		w.timer.Stop()
		cancel(nil)
		return w.spent >= ticksOfPatience/2
	}
}

func (w *watchdog) tick(limit float64) (alive bool) {
	own, line := w.moved.Swap(0), w.line.Load()
	busy := line-w.lineSeen >= bytesPerTick
	w.lineSeen = line
	if w.waiting.Load() >= max(w.strands.Load(), 1) {
		w.credit = max(w.credit, ticksOfPatience)
		return true
	}
	cost := 1.0
	switch {
	case busy && own > 0: // its share of a thin line
		cost = 0
	case busy:
		cost /= busyLineFactor
	}
	w.spent += cost
	w.credit = min(w.credit-cost+float64(own)/bytesPerTick, limit)
	return w.credit > 0
}

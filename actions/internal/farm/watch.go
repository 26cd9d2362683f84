package farm

import (
	"context"
	"sync"
	"time"
)

// Watch keeps what has been learnt of a farm: since when it has finished nothing, and
// what it has failed at. The zero value is ready for use, by any goroutine.
type Watch struct {
	mu      sync.Mutex
	asked   int
	quiet   time.Time // since when work has been asked and none finished
	beaten  time.Time // when this machine last finished first, if the farm has not since
	strikes map[string]int
	shunned map[string]time.Time
}

// pardon is how long it is until a farm gets another chance.
const pardon = 5 * time.Minute

// Ask counts a piece of work as waiting for the farm, until done is called.
func (w *Watch) Ask() (done func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.asked == 0 && time.Since(w.beaten) > pardon {
		w.quiet = time.Now()
	}
	w.asked++
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.asked--
	}
}

// Answered says that the farm has given a result.
func (w *Watch) Answered() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.quiet, w.beaten = time.Now(), time.Time{}
}

// Beaten says that this machine finished first. The next work then does not wait anew.
func (w *Watch) Beaten() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.beaten = time.Now()
}

// AwaitStall waits until the farm has finished nothing for so long, or else ctx ends.
func (w *Watch) AwaitStall(ctx context.Context, patience time.Duration) {
	for ctx.Err() == nil {
		w.mu.Lock()
		left := patience - time.Since(w.quiet)
		w.mu.Unlock()
		if left <= 0 {
			return
		}
		select {
		case <-ctx.Done():
		case <-time.After(left):
		}
	}
}

// Strike counts a failure at something, which is shunned once it has limit in a row.
// It reports whether that is news.
func (w *Watch) Strike(what string, limit int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.strikes == nil {
		w.strikes, w.shunned = map[string]int{}, map[string]time.Time{}
	}
	if w.strikes[what]++; w.strikes[what] < limit || time.Since(w.shunned[what]) < pardon {
		return false
	}
	w.shunned[what] = time.Now()
	return true
}

// Clear ends a row of failures.
func (w *Watch) Clear(what string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.strikes, what)
}

// Shuns reports whether the farm is not worth asking for something.
func (w *Watch) Shuns(what string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return time.Since(w.shunned[what]) < pardon
}

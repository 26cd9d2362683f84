package slots

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
)

func (s *Slots) awaitWaiters(count int) {
	for waiting := -1; waiting != count; runtime.Gosched() {
		s.mu.Lock()
		waiting = len(s.waiting)
		s.mu.Unlock()
	}
}

func TestLongWorkGoesFirst(t *testing.T) {
	s := New(1)
	held, _ := s.Acquire(t.Context(), 0)
	var order []int
	var all sync.WaitGroup
	for i, cost := range []int64{5, 900, 5, 70, 1} {
		all.Go(func() {
			slot, _ := s.Acquire(t.Context(), cost)
			order = append(order, i)
			s.Release(slot)
		})
		s.awaitWaiters(i + 1)
	}
	s.Release(held)
	if all.Wait(); !slices.Equal(order, []int{1, 3, 0, 2, 4}) {
		t.Errorf("the order is %v", order)
	}
}

func TestAWaiterThatGivesUpLosesNoSlot(t *testing.T) {
	s := New(1)
	for range 500 {
		held, _ := s.Acquire(t.Context(), 0)
		ctx, cancel := context.WithCancel(t.Context())
		var waiter sync.WaitGroup
		waiter.Go(func() {
			if slot, err := s.Acquire(ctx, 0); err == nil {
				s.Release(slot)
			} else if !errors.Is(err, context.Canceled) {
				t.Error(err)
			}
		})
		s.awaitWaiters(1)
		cancel()
		s.Release(held)
		if waiter.Wait(); len(s.free) != 1 || len(s.waiting) != 0 {
			t.Fatalf("%d free and %d waiting", len(s.free), len(s.waiting))
		}
	}
}

func TestThreadsAreSharedAmongTheBusy(t *testing.T) {
	s := New(4)
	for _, want := range []int{4, 2, 1, 1} {
		if _, err := s.Acquire(t.Context(), 0); err != nil || s.Share() != want {
			t.Errorf("a share of %d, want %d (%v)", s.Share(), want, err)
		}
	}
}

// Package slots decides which actions run now: no more than there are job slots,
// the costliest first, and within a budget of memory.
package slots

import (
	"container/heap"
	"context"
	"sync"
)

// Slots hands out numbered job slots. It is safe for concurrent use.
type Slots struct {
	mu      sync.Mutex
	free    []int
	count   int
	waiting queue
	arrived uint64
}

type waiter struct {
	cost    int64
	arrival uint64
	grant   chan int
	index   int // in the queue, or -1 once granted
}

// New returns slots numbered from 0.
func New(count int) *Slots {
	s := &Slots{count: count}
	for slot := range count {
		s.free = append(s.free, count-1-slot)
	}
	return s
}

// Acquire waits for a slot. Starting long work first keeps it from being the only
// thing left at the end.
func (s *Slots) Acquire(ctx context.Context, cost int64) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	s.mu.Lock()
	if last := len(s.free) - 1; last >= 0 {
		defer s.mu.Unlock()
		slot := s.free[last]
		s.free = s.free[:last]
		return slot, nil
	}
	s.arrived++
	w := &waiter{cost: cost, arrival: s.arrived, grant: make(chan int, 1)}
	heap.Push(&s.waiting, w)
	s.mu.Unlock()
	select {
	case slot := <-w.grant:
		return slot, nil
	case <-ctx.Done():
	}
	s.mu.Lock()
	granted := w.index < 0
	if !granted {
		heap.Remove(&s.waiting, w.index)
	}
	s.mu.Unlock()
	if granted {
		s.Release(<-w.grant)
	}
	return 0, ctx.Err()
}

// Release gives a slot back.
func (s *Slots) Release(slot int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) == 0 {
		s.free = append(s.free, slot)
		return
	}
	heap.Pop(&s.waiting).(*waiter).grant <- slot
}

// Share returns how many threads fall to each action that holds a slot or waits
// for one.
func (s *Slots) Share() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return max(1, s.count/max(1, s.count-len(s.free)+len(s.waiting)))
}

type queue []*waiter

func (q queue) Len() int { return len(q) }

func (q queue) Less(i, j int) bool {
	return q[i].cost > q[j].cost || q[i].cost == q[j].cost && q[i].arrival < q[j].arrival
}

func (q queue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].index, q[j].index = i, j
}

func (q *queue) Push(w any) {
	w.(*waiter).index = len(*q)
	*q = append(*q, w.(*waiter))
}

func (q *queue) Pop() any {
	w := (*q)[len(*q)-1]
	w.index, *q = -1, (*q)[:len(*q)-1]
	return w
}

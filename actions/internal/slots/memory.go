package slots

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// Memory is a budget of bytes, granted in the order of asking.
type Memory struct {
	budget int64
	bytes  *semaphore.Weighted
}

// NewMemory returns a budget. Zero means half of what the machine has.
func NewMemory(budget int64) *Memory {
	if budget <= 0 {
		const unknown = 8 << 30
		if budget = machineMemory() / 2; budget <= 0 {
			budget = unknown / 2
		}
	}
	return &Memory{budget, semaphore.NewWeighted(budget)}
}

// Acquire waits for bytes. Work that needs more than the whole budget runs alone.
func (m *Memory) Acquire(ctx context.Context, bytes int64) (release func(), err error) {
	bytes = min(bytes, m.budget)
	if err := m.bytes.Acquire(ctx, bytes); err != nil {
		return nil, err
	}
	return func() { m.bytes.Release(bytes) }, nil
}

package parallel

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
)

func TestTasksRunOnceAndInTurn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var g Graph
	var tasks []*Task
	var finished atomic.Int64
	runs := make([]int, 2000)
	for i := range runs {
		var earlier []int
		after := []*Task{nil}
		for range min(i, random.IntN(4)) {
			k := i - 1 - random.IntN(min(i, 20))
			earlier, after = append(earlier, k), append(after, tasks[k])
		}
		tasks = append(tasks, g.Add(random.IntN(3), func() error {
			runs[i]++
			finished.Add(1)
			if slices.ContainsFunc(earlier, func(k int) bool { return runs[k] == 0 }) {
				return errors.New("a task started early")
			}
			return nil
		}, after...))
	}
	if err := g.RunUntil(5, func() bool { return finished.Load() >= 700 }); err != nil || finished.Load() > 705 {
		t.Fatalf("stopped after %d: %v", finished.Load(), err)
	}
	if err := g.Run(5); err != nil || slices.Min(runs) != 1 || slices.Max(runs) != 1 {
		t.Errorf("tasks ran %d to %d times: %v", slices.Min(runs), slices.Max(runs), err)
	}
}

// Each of the two ends only if the other is running too.
func TestAFreedTaskGetsAnIdleThread(t *testing.T) {
	var g Graph
	meet := make(chan struct{})
	first := g.Add(0, func() error { return nil })
	g.Add(0, func() error { meet <- struct{}{}; return nil }, first)
	g.Add(0, func() error { <-meet; return nil }, first)
	if err := g.Run(2); err != nil {
		t.Error(err)
	}
}

func TestRanksErrorsAndTruncate(t *testing.T) {
	var g Graph
	order, fault := "", errors.New("fault")
	note := func(name string, err error) func() error {
		return func() error { order += name; return err }
	}
	b := g.Add(1, note("b", nil))
	g.Add(1, note("d", fault))
	g.Add(0, note("a", nil))
	g.Add(0, note("c", nil), b)
	g.Add(2, note("too late", nil))
	kept := g.Len()
	g.Add(0, note("forgotten", nil), b)
	g.Truncate(kept)
	if err := g.Run(1); !errors.Is(err, fault) || order != "abcd" {
		t.Errorf("ran %q: %v", order, err)
	}
}

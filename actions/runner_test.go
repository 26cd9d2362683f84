package actions

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/sandbox"
)

func TestAFaultyCookerFailsOneAction(t *testing.T) {
	for _, c := range []struct {
		fault, want string
		alsoOff     bool // it can be survived with no worker
	}{
		{"panic", "the cooker crashed: boom", true},
		{"panic elsewhere", "the cooker crashed: boom", false},
		{"panic while writing", "the cooker crashed: boom", false},
		{"follow nil", "nil pointer dereference", true},
		{"exit", "the cooker crashed: exit status 7", false},
		{"hang", "stopped after running for 200ms", true},
		{"allocate", "MiB of memory after asking for 0", false},
		{"refuse", "image 2: is torn", true},
	} {
		for _, mode := range []sandbox.Mode{sandbox.Default, sandbox.Off} {
			if mode == sandbox.Off && !c.alsoOff {
				continue
			}
			t.Run(fmt.Sprint(c.fault, "/", mode), func(t *testing.T) {
				f := newFixture(t, Options{Jobs: 1, Sandbox: mode})
				faulty := f.job(c.fault, "x")
				if c.fault == "hang" {
					faulty.Timeout = 200 * time.Millisecond
				}
				for i := range 2 { // The failure is not cached.
					_, err := f.try(t.Context(), faulty)
					if text := fmt.Sprint(err); !strings.Contains(text, c.want) || strings.Contains(text, "goroutine") || strings.Contains(text, "0x") {
						t.Errorf("the error is %q, want %q and no stack", text, c.want)
					}
					if _, got := f.cook(f.job("slow", fmt.Sprint(i))); got != fmt.Sprint(i) {
						t.Errorf("the next cook gave %q", got)
					}
				}
			})
		}
	}
}

func TestCancellingEndsACook(t *testing.T) {
	for _, mode := range []sandbox.Mode{sandbox.Default, sandbox.Off} {
		f := newFixture(t, Options{Jobs: 1, Sandbox: mode})
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		if _, err := f.try(ctx, f.job("hang", "x")); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("mode %v: %v", mode, err)
		}
		cancel()
		f.cook(f.job("", "x"))
	}
}

func TestBytesOfAnySizePassThroughAWorker(t *testing.T) {
	f := newFixture(t, Options{})
	for _, size := range []int{0, 1, 1 << 20, 1<<20 + 1, 3<<20 + 5} {
		input := strings.Repeat("0123456", size/7+1)[:size]
		if _, got := f.cook(f.job("", input)); got != input {
			t.Errorf("%d bytes came back as %d others", size, len(got))
		}
	}
}

func TestWarningsAreCachedWithTheResult(t *testing.T) {
	f := newFixture(t, Options{})
	want := []cook.Problem{{Where: "image 2", Text: "is dull", Fix: "paint it"}}
	for _, runs := range []bool{true, false} {
		if result, _ := f.cook(f.job("warn", "x")); result.Ran != runs || !reflect.DeepEqual(result.Warnings, want) {
			t.Errorf("got %+v, want Ran to be %v", result, runs)
		}
	}
}

func TestAResultWhoseInputMovedIsNotCached(t *testing.T) {
	f := newFixture(t, Options{})
	moved := errors.New("moved")
	before, after := f.job("", "x"), f.job("", "x")
	before.Ready = func() error { return moved }
	after.Confirm = func(bool) error { return moved }
	for _, j := range []*job{before, after} {
		if _, err := f.try(t.Context(), j); !errors.Is(err, moved) {
			t.Errorf("the error is %v", err)
		}
	}
	if result, _ := f.cook(f.job("", "x")); !result.Ran {
		t.Error("a void result was cached")
	}
}

func TestEqualKeysInFlightRunOnce(t *testing.T) {
	f := newFixture(t, Options{Jobs: 4})
	j := f.job("slow", "x")
	var runs atomic.Int32
	j.Started = func(int) func() { runs.Add(1); return func() {} }
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() { f.cook(j) })
	}
	if all.Wait(); runs.Load() != 1 {
		t.Errorf("it ran %d times", runs.Load())
	}
}

// A cook that leaves its input as it is has the key of the cook that made that input.
func TestALostInputIsRemadeByAnActionWithTheSameKey(t *testing.T) {
	f := newFixture(t, Options{Jobs: 1})
	maker, user := f.job("", "x"), f.job("", "x")
	maker.Again = true
	user.Fetch = func() ([]string, error) {
		result, err := f.try(t.Context(), maker)
		if err != nil {
			return nil, err
		}
		return []string{f.Cache.BlobPath(result.Outputs[0].Digest)}, nil
	}
	if _, got := f.cook(user); got != "x" {
		t.Errorf("got %q", got)
	}
}

func TestTheMemoryBudgetHoldsParallelCooks(t *testing.T) {
	for budget, most := range map[int64]int{2*largeEstimate + 1: 2, largeEstimate / 2: 1} {
		f := newFixture(t, Options{Jobs: 6, Memory: budget})
		spans := make([][2]int64, 6)
		var all sync.WaitGroup
		for i := range spans {
			j := f.job("large", fmt.Sprint(i))
			all.Go(func() {
				_, text := f.cook(j)
				if _, err := fmt.Sscan(text, &spans[i][0], &spans[i][1]); err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
		for _, span := range spans {
			others := slices.DeleteFunc(slices.Clone(spans), func(s [2]int64) bool { return s[0] > span[0] || s[1] <= span[0] })
			if len(others) > most {
				t.Errorf("%d cooks ran at once in a budget for %d", len(others), most)
			}
		}
	}
}

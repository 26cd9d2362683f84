package actions

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/abuild/abuild/internal/work"
)

// An executor runs an action, and leaves its result in e and its outputs in the cache.
type executor interface {
	// check fails if it is set up wrongly. A cache's hits are not to hide that.
	check() error
	execute(ctx context.Context, e *execution, h work.Hooks) error
}

func (r *Runner) newExecutor() executor {
	if r.Remote.Executor == nil {
		return localExecutor{}
	}
	return &fallback{newFarmExecutor(&r.Remote, r.courier), localExecutor{}, cmp.Or(r.Remote.Stall, defaultStall)}
}

// localExecutor runs actions in this machine's job slots.
type localExecutor struct{}

func (localExecutor) check() error { return nil }

func (localExecutor) execute(ctx context.Context, e *execution, h work.Hooks) error {
	return e.run(ctx, h)
}

const defaultStall = 20 * time.Second

// fallback has the farm run what it can, and this machine the rest.
//
// A client cannot tell a queue that never moves from long work, so it gives up on neither:
// once the farm has finished nothing for stall, this machine runs the action as well, and
// the first result counts.
type fallback struct {
	farm  *farmExecutor
	local executor
	stall time.Duration
}

// attempt is an action's run by one executor.
type attempt struct {
	execution
	err error
}

func (f *fallback) check() error {
	if refusal, ok := f.farm.farm.Refusal(); ok {
		return f.farm.refuse(refusal)
	}
	return nil
}

func (f *fallback) execute(ctx context.Context, e *execution, h work.Hooks) error {
	if !f.farm.takes(e) {
		return f.local.execute(ctx, e, h)
	}
	h.Started = oneAtATime(h.Started)
	there, here := &attempt{execution: *e}, &attempt{execution: *e}
	winner := f.race(ctx, there, here, h)
	*e = winner.execution
	refused, wasDeclined := errors.AsType[declined](there.err)
	switch {
	case ctx.Err() != nil || winner == there:
	case !wasDeclined:
		f.farm.watch.Beaten()
		f.farm.warn("stalled", "the farm finished nothing for %v, so work is done here as well, and this machine was faster. "+
			"Check that the farm has idle workers with the properties that are asked for", f.stall)
	case refused.failure != "" && here.err == nil:
		f.farm.warn("failed", "an action that succeeded here failed on the farm: %s. "+
			"Its workers may lack something that is not declared as an input or among a tool's dirs", refused.failure)
	}
	return winner.err
}

// race returns the attempt that counts, once both have ended.
func (f *fallback) race(ctx context.Context, there, here *attempt, h work.Hooks) *attempt {
	farmCtx, stopFarm := context.WithCancel(ctx)
	defer stopFarm()
	localCtx, stopLocal := context.WithCancel(ctx)
	defer stopLocal()
	waiting, farmEnded := context.WithCancel(ctx)
	defer farmEnded()

	done := f.farm.watch.Ask()
	var wg sync.WaitGroup
	var farmWon bool
	wg.Go(func() {
		defer farmEnded()
		defer done()
		there.err = f.farm.execute(farmCtx, &there.execution, h)
		if _, wasDeclined := errors.AsType[declined](there.err); !wasDeclined && farmCtx.Err() == nil {
			farmWon = true
			stopLocal()
		}
	})
	f.farm.watch.AwaitStall(waiting, f.stall)
	if here.err = localCtx.Err(); here.err == nil {
		here.err = f.local.execute(localCtx, &here.execution, h)
	}
	stopFarm()
	if wg.Wait(); farmWon {
		return there
	}
	return here
}

// oneAtATime keeps two attempts from being in a hook at once.
func oneAtATime(started func(int) func()) func(int) func() {
	var mu sync.Mutex
	return func(slot int) func() {
		mu.Lock()
		defer mu.Unlock()
		return started(slot)
	}
}

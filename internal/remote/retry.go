package remote

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

type operation int

const (
	lookup operation = iota
	download
	upload
	execute
)

const (
	maxAttempts = 4
	maxStalls   = 2
	// firstPause triples with each retry, so that a call rides out about a second's outage.
	firstPause = 100 * time.Millisecond
	// answerBytes is what an answer counts for as traffic on the line.
	answerBytes = 512
)

// attempt is one try at a call.
type attempt struct {
	ctx context.Context
	// ours is a failure on this machine, such as a full disk. It is kept here since a
	// transport may pass it on as a broken stream.
	ours atomic.Pointer[error]
}

func (a *attempt) failHere(err error) error {
	a.ours.CompareAndSwap(nil, &err)
	return err
}

// call makes attempts until one is answered, it is not worth another, or the breaker trips.
func (g *Guarded) call(caller context.Context, op operation, try func(*attempt) error) error {
	ctx, release, err := g.admit(caller, op)
	if err != nil {
		return err
	}
	defer release()
	answers := g.answers.Load()
	for n, stalls, pause := 1, 0, firstPause; ; n, pause = n+1, 3*pause {
		began := time.Now()
		watched, stop := watch(ctx, g.options.Patience, op == upload || op == execute, &g.line)
		a := &attempt{ctx: watched}
		err := try(a)
		cutShort := context.Cause(watched)
		slow := stop()
		switch ours := a.ours.Load(); {
		case err == nil, errors.Is(err, ErrMissing) && (op == lookup || op == download):
			g.answered(op, began, slow && op == lookup)
			return err
		case ctx.Err() != nil:
			return whyEnded(caller)
		case ours != nil:
			return *ours
		case cutShort != nil:
			err = cutShort
		}
		fault := faultIn(err)
		if fault.Kind == Stalled {
			stalls++
		}
		if fault.Kind == Stalled || slow && op == lookup {
			g.dragged(op, began, err, g.answers.Load() == answers)
		}
		worthAnother := fault.Kind == Unavailable || fault.Kind == Stalled && stalls < maxStalls
		if !worthAnother || n == maxAttempts || fault.After > g.options.Patience {
			g.failed(op, err, g.answers.Load() == answers)
			return err
		}
		// The jitter keeps a studio's machines from coming back all at once.
		select {
		case <-time.After(fault.After + pause/2 + rand.N(pause)):
			g.count(func(s *Stats) { s.Retries++ })
		case <-ctx.Done():
			return whyEnded(caller)
		}
	}
}

func whyEnded(caller context.Context) error {
	if err := caller.Err(); err != nil {
		return err
	}
	return ErrStopped
}

// ping asks a question whose answer does not matter.
func (g *Guarded) ping(ctx context.Context) error {
	_, err := g.server.Result(ctx, DigestOf([]byte("ping")))
	if errors.Is(err, ErrMissing) {
		return nil
	}
	return err
}

// pingWhileSilent tells a long action from a dead farm, at which the breaker trips.
func (g *Guarded) pingWhileSilent(ctx context.Context) {
	for {
		answers := g.answers.Load()
		select {
		case <-ctx.Done():
			return
		case <-time.After(g.options.Patience):
		}
		if g.answers.Load() == answers && g.pinging.CompareAndSwap(false, true) {
			_ = g.call(ctx, lookup, func(a *attempt) error {
				if err := g.ping(a.ctx); err != nil && (a.ctx.Err() != nil || KindOf(err) == Unavailable) {
					return err
				}
				return nil // even a refusal is a sign of life
			})
			g.pinging.Store(false)
		}
	}
}

package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	// A failure adds to a breaker's strikes, and it trips at 1. An answer takes a little
	// away, so that a server that fails one call in four is given up on, and one that fails
	// one in a hundred is not.
	forgiven = 1.0 / 64
	// A server that was given up on is tried again after a rest, which doubles each time.
	firstRest, longestRest = time.Minute, 16 * time.Minute
)

var errReadOnly = errors.New("the cache is set to be only read")

// breaker is guarded by its Guarded's mutex.
type breaker struct {
	ctx      context.Context // ends when it trips
	cut      context.CancelFunc
	strikes  float64
	lastDrag time.Time
	rest     time.Duration
	restEnds time.Time
}

func (b *breaker) start() {
	b.ctx, b.cut = context.WithCancel(context.Background())
	b.strikes = 0
}

func (b *breaker) tripped() bool { return b.ctx.Err() != nil }

func (b *breaker) strike(weight float64) {
	if b.strikes += weight; b.strikes >= 1 && !b.tripped() {
		b.cut()
		b.beginRest()
	}
}

func (b *breaker) beginRest() {
	b.rest = min(max(2*b.rest, firstRest), longestRest)
	b.restEnds = time.Now().Add(b.rest)
}

func (g *Guarded) breakerOf(op operation) *breaker {
	if op == upload {
		return &g.writes
	}
	return &g.reads
}

// Reading reports whether the server is still asked.
func (g *Guarded) Reading() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.refusal(lookup) == nil
}

// Writing reports whether results are still sent to it.
func (g *Guarded) Writing() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.refusal(upload) == nil
}

// refusal also ends a rest that is over. Only use does that, so an idle guard makes no calls.
func (g *Guarded) refusal(op operation) error {
	switch {
	case g.closed:
		return ErrStopped
	case op == upload && g.options.ReadOnly:
		return errReadOnly
	case g.reads.tripped():
		if time.Now().After(g.reads.restEnds) {
			g.reads.beginRest()
			go g.revive()
		}
		return ErrStopped
	case op == upload && g.writes.tripped():
		if !time.Now().After(g.writes.restEnds) {
			return ErrStopped
		}
		g.writes.start()
	}
	return nil
}

// revive runs beside the build, so that a server that is still dead costs it nothing.
func (g *Guarded) revive() {
	ctx, stop := watch(context.Background(), g.options.Patience, false, &g.line)
	err := g.ping(ctx)
	slow := stop()
	g.mu.Lock()
	defer g.mu.Unlock()
	if err == nil && !slow && !g.closed && g.reads.tripped() {
		g.reads.start()
		clear(g.warned)
	}
}

// admit returns a context that also ends when the guard gives up.
func (g *Guarded) admit(ctx context.Context, op operation) (_ context.Context, release func(), err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := cmp.Or(ctx.Err(), g.refusal(op)); err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	stopReads, stopOwn := context.AfterFunc(g.reads.ctx, cancel), func() bool { return false }
	if op == upload {
		stopOwn = context.AfterFunc(g.writes.ctx, cancel)
	}
	return ctx, func() { stopReads(); stopOwn(); cancel() }, nil
}

func (g *Guarded) answered(op operation, began time.Time, slow bool) {
	g.answers.Add(1)
	g.line.Add(answerBytes)
	if slow {
		g.dragged(op, began, &Fault{Kind: Stalled, Err: fmt.Errorf("it keeps taking %v or more to answer", g.options.Patience/2)}, false)
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	b := g.breakerOf(op)
	b.strikes = max(b.strikes-forgiven, 0)
}

// dragged counts an attempt that cost seconds, whatever came of the call. Attempts that
// waited side by side cost the build those seconds once, and count once. silent says
// that the server answered no other call meanwhile.
func (g *Guarded) dragged(op operation, began time.Time, err error, silent bool) {
	weight := 0.25
	if silent {
		weight = 0.5
	}
	g.mu.Lock()
	b := g.breakerOf(op)
	before := b.tripped()
	if !began.Before(b.lastDrag) {
		b.lastDrag = time.Now()
		b.strike(weight)
	}
	gaveUp := !before && b.tripped()
	g.mu.Unlock()
	if gaveUp {
		g.warnOf(op, err)
	}
}

// failed counts a call that has run out of attempts.
func (g *Guarded) failed(op operation, err error, silent bool) {
	g.warnOf(op, err)
	weight := 0.125
	switch kind := KindOf(err); {
	case kind == Corrupt, kind == TooLarge:
		weight = 0 // they are about one blob, and uploads are what mends damage
	case op == upload && (kind == Denied || kind == Full), kind == Stalled && silent:
		weight = 1
	case kind == Unavailable && silent:
		weight = 0.5
	case kind == Stalled, kind == Denied:
		weight = 0.25
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stats.Failures++
	g.breakerOf(op).strike(weight)
}

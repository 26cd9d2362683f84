package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
)

// Options are those of [Guard].
type Options struct {
	// Name begins each warning, as in "the shared cache at URL". It must hold no secret.
	Name string
	// Warn is told of the first fault of each kind, from any goroutine.
	Warn func(string)
	// Patience is how long a call may move next to nothing: 4 seconds if zero.
	Patience time.Duration
	// ReadOnly refuses Upload and PutResult.
	ReadOnly bool
}

// Stats count what went through a guard.
type Stats struct {
	Hits, Misses               int64 // of results
	Downloads, DownloadedBytes int64
	Uploads, UploadedBytes     int64 // of blobs that were read to be sent
	Stored                     int64 // results
	Executions                 int64
	Retries, Failures          int64
}

// Guarded is a server that cannot hang a build or hand it wrong bytes. It does the warning:
// on any error a caller need only do the work itself.
type Guarded struct {
	server  Cache
	options Options
	line    atomic.Int64 // bytes moved
	answers atomic.Int64
	pinging atomic.Bool
	damage  damage

	mu            sync.Mutex
	reads, writes breaker // writes stop with reads, but not the other way round
	warned        map[string]bool
	stats         Stats
	closed        bool
}

// Guard wraps a transport. Execute works if that is an [Executor].
func Guard(server Cache, o Options) *Guarded {
	o.Patience = cmp.Or(max(o.Patience, 0), 4*time.Second)
	o.Name = cmp.Or(o.Name, "the server")
	g := &Guarded{server: server, options: o, warned: map[string]bool{}}
	g.reads.start()
	g.writes.start()
	return g
}

// Stats returns the counts so far.
func (g *Guarded) Stats() Stats {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.stats
}

func (g *Guarded) count(add func(*Stats)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	add(&g.stats)
}

// Result implements [Cache].
func (g *Guarded) Result(ctx context.Context, action Digest) (result *repb.ActionResult, err error) {
	if g.damage.shunned() {
		return nil, ErrStopped
	}
	err = g.call(ctx, lookup, func(a *attempt) (err error) {
		result, err = g.server.Result(a.ctx, action)
		return err
	})
	if err == nil {
		g.count(func(s *Stats) { s.Hits++ })
		return result, nil
	}
	if errors.Is(err, ErrMissing) {
		g.count(func(s *Stats) { s.Misses++ })
	}
	return nil, err
}

// PutResult implements [Cache].
func (g *Guarded) PutResult(ctx context.Context, action Digest, result *repb.ActionResult) error {
	err := g.call(ctx, upload, func(a *attempt) error { return g.server.PutResult(a.ctx, action, result) })
	if err == nil {
		g.count(func(s *Stats) { s.Stored++ })
	}
	return err
}

// Download implements [Cache]. It succeeds only if w got the blob's very bytes. Nothing is
// written past the blob's size, nor after it returns.
func (g *Guarded) Download(ctx context.Context, blob Digest, w io.WriterAt) error {
	if blob.Size == 0 {
		if blob != emptyBlob {
			return g.Reject(fmt.Errorf("it names an empty blob as %s", blob.Hex()))
		}
		return nil
	}
	err := g.call(ctx, download, func(a *attempt) error {
		checked := newCheckedWriter(a, blob, w)
		return checked.finish(g.server.Download(a.ctx, blob, checked))
	})
	switch {
	case err == nil:
		g.damage.sound()
		g.count(func(s *Stats) { s.Downloads++; s.DownloadedBytes += blob.Size })
	case errors.Is(err, ErrMissing):
		g.warn("evicted", "has a result whose files are gone. That work is done here instead. "+
			"If this is frequent, give the server more space")
	case KindOf(err) == Corrupt:
		g.damage.found(blob)
	}
	return err
}

// Upload implements [Cache]. A blob whose bytes are not those of its digest is never sent whole.
func (g *Guarded) Upload(ctx context.Context, blobs []Blob) error {
	replace := g.damage.suspects(blobs)
	err := g.call(ctx, upload, func(a *attempt) error { return g.server.Upload(a.ctx, g.checked(a, blobs, replace)) })
	if err == nil && replace {
		g.damage.mended(blobs)
	}
	return err
}

// Execute implements [Executor]. It sets no limit on the time that a farm takes once it has
// the action, so long as the farm still answers.
func (g *Guarded) Execute(ctx context.Context, action Digest, blobs []Blob, skipCache bool) (response *repb.ExecuteResponse, err error) {
	farm, ok := g.server.(Executor)
	if !ok {
		return nil, fmt.Errorf("%s does not run actions", g.options.Name)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go g.pingWhileSilent(ctx)
	err = g.call(ctx, execute, func(a *attempt) (err error) {
		response, err = farm.Execute(a.ctx, action, g.checked(a, blobs, false), skipCache)
		return err
	})
	if err != nil {
		return nil, err
	}
	g.count(func(s *Stats) { s.Executions++ })
	return response, nil
}

// Reject warns, once, of a result that the caller found unfit. It returns a Corrupt fault.
func (g *Guarded) Reject(why error) error {
	g.count(func(s *Stats) { s.Failures++ })
	g.warn("rejected", fmt.Sprintf("has a result that was refused: %v. That work is done here instead. "+
		"Check who may write to the server", why))
	return &Fault{Kind: Corrupt, Err: why}
}

// Close cuts short the calls in flight.
func (g *Guarded) Close() error {
	g.mu.Lock()
	g.closed = true
	g.reads.cut()
	g.writes.cut()
	g.mu.Unlock()
	return g.server.Close()
}

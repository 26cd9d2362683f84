package actions

import (
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/abuild/abuild/actions/internal/cache"
	"github.com/abuild/abuild/actions/internal/courier"
	"github.com/abuild/abuild/actions/internal/queue"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/work"
)

const (
	uploadsAtOnce = 128
	// maxQueued bounds the memory of waiting uploads. One that finds no room is owed.
	maxQueued = 64 << 20
)

// sharing is a runner's dealings with the shared cache.
type sharing struct {
	courier *courier.Courier
	cacheID digest.Digest
	uploads *queue.Queue

	smallListings, largeListings chan struct{}

	asked   atomic.Bool // the server has been, or is about to be, called
	owed    atomic.Bool // a result may be missing from it
	settled sync.Map    // the local keys whose results need no upload, or are queued for one

	opening  sync.Once
	opened   atomic.Bool
	complete []digest.Digest // the requests that had nothing owed before this runner began
}

func newSharing(team *remote.Team, c *cache.Cache) *sharing {
	return &sharing{
		courier: courier.New(c), cacheID: digest.Of([]byte(team.CacheID)), uploads: queue.New(uploadsAtOnce, maxQueued),
		smallListings: make(chan struct{}, 256), largeListings: make(chan struct{}, 2),
	}
}

func isShared(a *work.Action) bool { return !a.NoCache && !a.NoRemoteCache }

func (s *sharing) owe(key cache.Key) {
	s.settled.Delete(key)
	s.owed.Store(true)
}

// wants reports whether a result is to be uploaded now, and keeps account of one that is not.
func (r *Runner) wants(key cache.Key, result *result) bool {
	switch server := r.Remote.Cache; {
	case server == nil:
	case result.sharedWith == r.cacheID || !result.trusted && !r.Remote.ShareWeak:
		r.settled.Store(key, nil)
	case server.Writing():
		return true
	default:
		r.owe(key)
	}
	return false
}

// uploadOf returns nil if an input has moved, since the result is then of no more use.
func (r *Runner) uploadOf(a *work.Action, key cache.Key, result *result, paths []string) *upload {
	contents, err := r.contents(a, paths)
	if err != nil {
		return nil
	}
	r.asked.Store(true)
	u := &upload{key, r.sharedKey(a, contents, result.mode), a.Outputs, *result}
	u.result.Outputs, u.result.Printed = slices.Clone(result.Outputs), "" // The caller may change its own.
	return u
}

// offer queues the upload of a result that the local cache has.
func (r *Runner) offer(a *work.Action, key cache.Key, result *result, paths func() []string, h work.Hooks) {
	if !isShared(a) || !r.wants(key, result) {
		return
	}
	if _, queued := r.settled.LoadOrStore(key, nil); queued && !result.Ran {
		return
	}
	var u *upload
	if h.Idle(func() { u = r.uploadOf(a, key, result, paths()) }); u == nil {
		return
	}
	ended := h.Transfer(true)
	queued := r.uploads.Add(u.size(), func(ctx context.Context) {
		defer ended()
		r.send(ctx, u)
	})
	if !queued {
		ended()
		r.owe(key)
	}
}

// Flush waits for the uploads, or gives them up when ctx ends. No action may be running.
func (r *Runner) Flush(ctx context.Context) {
	r.uploads.Wait(ctx)
	r.closeAccount()
}

// CatchUp ends a request that succeeded. It uploads what that rests on and the shared
// cache may lack: results from before it was set, and those whose upload failed. It goes
// through held only if there can be any, and does nothing unless the server was called anyway.
func (r *Runner) CatchUp(ctx context.Context, request []byte, held iter.Seq2[Fingerprint, work.Describe]) {
	if r.uploads.Wait(ctx); r.Remote.Cache == nil || !r.opened.Load() {
		return
	}
	if r.owed.Swap(false) {
		r.complete = nil
	}
	if id := digest.Of(request); !slices.Contains(r.complete, id) && r.asked.Load() && r.Remote.Cache.Writing() {
		for f, describe := range held {
			if _, settled := r.settled.LoadOrStore(f.key(), nil); !settled {
				r.uploads.AddWhenFree(ctx, 1024, func(ctx context.Context) { r.sendHeld(ctx, f, describe) })
			}
		}
		if r.uploads.Wait(ctx); !r.owed.Load() && ctx.Err() == nil {
			r.complete = append(r.complete, id)
		}
	}
	r.closeAccount()
}

func (r *Runner) sendHeld(ctx context.Context, f Fingerprint, describe work.Describe) {
	key := f.key()
	data, ok := r.Cache.Result(key)
	if !ok {
		return
	}
	result := decodeResult(data)
	if ctx.Err() != nil || !r.wants(key, result) {
		return
	}
	a, h, err := describe()
	if err != nil || !isShared(a) || !r.Fingerprint(a).SameKey(f) {
		return
	}
	defer h.Transfer(true)()
	if u := r.uploadOf(a, key, result, h.Locate()); u != nil {
		r.send(ctx, u)
	}
}

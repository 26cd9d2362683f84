package actions

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/abuild/abuild/actions/internal/cache"
	"github.com/abuild/abuild/actions/internal/courier"
	"github.com/abuild/abuild/actions/internal/queue"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/sandbox"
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

// origin is how a result came to be, which the local cache keeps with it.
type origin struct {
	// mode is the sandbox that a command's result is filed under in the shared cache.
	mode sandbox.Mode
	// trusted says that it may be shared without Team.ShareWeak.
	trusted bool
	// sharedWith is the digest of the ID of a cache that has it.
	sharedWith digest.Digest
}

// origin is that of what has just run.
func (e *execution) origin() origin {
	switch {
	case e.Command == nil:
		return origin{mode: sandbox.Strict, trusted: true}
	case !e.farmed:
		mode := e.modeInForce()
		return origin{mode: mode, trusted: mode == sandbox.Strict}
	case e.Sandbox == sandbox.Strict && e.weakness != "":
		return origin{mode: sandbox.Default, trusted: true}
	}
	return origin{mode: e.Sandbox, trusted: true}
}

// modeInForce is the sandbox that was asked for, unless it is strict and this machine cannot hide files.
func (e *execution) modeInForce() sandbox.Mode {
	if e.Sandbox != sandbox.Strict {
		return e.Sandbox
	}
	if box, err := e.sandbox(); err != nil || !box.Confines() {
		return sandbox.Default
	}
	return sandbox.Strict
}

func (a *Action) isShared() bool { return !a.NoCache && !a.NoRemoteCache }

func (s *sharing) owe(key cache.Key) {
	s.settled.Delete(key)
	s.owed.Store(true)
}

// wants reports whether a result is to be uploaded now, and keeps account of one that is not.
func (r *Runner) wants(key cache.Key, result *Result) bool {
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
func (r *Runner) uploadOf(a *Action, key cache.Key, result *Result, paths []string) *upload {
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
func (r *Runner) offer(a *Action, key cache.Key, result *Result, paths func() []string, h Hooks) {
	if !a.isShared() || !r.wants(key, result) {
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

// Held is a result that a build rests on.
type Held struct {
	Fingerprint Fingerprint
	// Describe returns its action, with Locate and Transfer among the hooks.
	Describe func() (*Action, Hooks, error)
}

// CatchUp ends a request that succeeded. It uploads what that rests on and the shared
// cache may lack: results from before it was set, and those whose upload failed. It calls
// list only if there can be any, and does nothing unless the server was called anyway.
func (r *Runner) CatchUp(ctx context.Context, request []byte, list func() []Held) {
	if r.uploads.Wait(ctx); r.Remote.Cache == nil || !r.opened.Load() {
		return
	}
	if r.owed.Swap(false) {
		r.complete = nil
	}
	if id := digest.Of(request); !slices.Contains(r.complete, id) && r.asked.Load() && r.Remote.Cache.Writing() {
		for _, held := range list() {
			if _, settled := r.settled.LoadOrStore(held.Fingerprint.key(), nil); !settled {
				r.uploads.AddWhenFree(ctx, 1024, func(ctx context.Context) { r.sendHeld(ctx, held) })
			}
		}
		if r.uploads.Wait(ctx); !r.owed.Load() && ctx.Err() == nil {
			r.complete = append(r.complete, id)
		}
	}
	r.closeAccount()
}

func (r *Runner) sendHeld(ctx context.Context, held Held) {
	key := held.Fingerprint.key()
	data, ok := r.cache.Result(key)
	if !ok {
		return
	}
	result := decodeResult(data)
	if ctx.Err() != nil || !r.wants(key, result) {
		return
	}
	a, h, err := held.Describe()
	if err != nil || !a.isShared() || !r.Fingerprint(a).SameKey(held.Fingerprint) {
		return
	}
	defer h.Transfer(true)()
	if u := r.uploadOf(a, key, result, h.Locate()); u != nil {
		r.send(ctx, u)
	}
}

// Package actions runs actions and keeps their results. It knows nothing of
// Starlark or of asset types.
//
//   - A [Runner] answers from the local or the shared cache, or schedules an action into a
//     sandbox, here or on a farm.
//   - An action's [Fingerprint] is both its key and the means to say why it ran.
//   - [ReadSource] digests a source file.
//   - [Init] makes the program able to be its own worker.
package actions

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/abuild/abuild/actions/internal/cache"
	"github.com/abuild/abuild/actions/internal/slots"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/work"
	"github.com/abuild/abuild/sandbox"
)

// Options set up a Runner. A zero number means the default.
type Options struct {
	Workspace string
	CacheDir  string
	CacheSize int64
	Jobs      int
	Memory    int64         // for all cooks at once
	Timeout   time.Duration // of each action
	Sandbox   sandbox.Mode
	Varied    bool // as in sandbox.Options. It is in no key, so it needs a cache of its own.
	Cookers   map[string]*cook.Cooker
	// Identity gives the digest of the code of the cookers and inline actions.
	Identity func() digest.Digest
	// Remote is the team's servers. The zero value has none.
	Remote remote.Team
}

const (
	defaultCacheSize = 50 << 30
	defaultTimeout   = time.Hour
)

// Runner runs actions. It is safe for concurrent use.
type Runner struct {
	Options
	// Cache is the local one.
	Cache *cache.Cache

	*sharing
	executor executor
	slots    *slots.Slots
	memory   func() *slots.Memory
	workers  []*workerProcess // by slot

	mu       sync.Mutex
	box      *sandbox.Sandbox
	inFlight map[cache.Key]chan struct{}
}

// NewRunner touches no file and starts no process until an action needs it.
func NewRunner(o Options) *Runner {
	o.Jobs = cmp.Or(o.Jobs, runtime.GOMAXPROCS(0))
	o.CacheSize, o.Timeout = cmp.Or(o.CacheSize, defaultCacheSize), cmp.Or(o.Timeout, defaultTimeout)
	local := cache.Open(o.CacheDir)
	r := &Runner{
		Options: o, Cache: local, sharing: newSharing(&o.Remote, local), slots: slots.New(o.Jobs),
		memory:  sync.OnceValue(func() *slots.Memory { return slots.NewMemory(o.Memory) }),
		workers: make([]*workerProcess, o.Jobs), inFlight: map[cache.Key]chan struct{}{},
	}
	r.executor = r.newExecutor()
	return r
}

// Close ends the runner's processes, and gives up any uploads. No action may be running.
func (r *Runner) Close() {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	r.Flush(ended)
	for slot := range r.workers {
		r.retire(slot)
	}
	if r.box != nil {
		_ = r.box.Close()
	}
	r.Cache.Close()
}

// Weakness is "", or a sentence on how isolation has been weaker than asked.
func (r *Runner) Weakness() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.box == nil {
		return ""
	}
	return r.box.Weakness()
}

func (r *Runner) sandbox() (*sandbox.Sandbox, error) {
	scratch, err := r.Cache.Scratch()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.box == nil && err == nil {
		r.box = sandbox.New(sandbox.Options{Mode: r.Sandbox, TempDir: scratch, Workspace: r.Workspace, Hide: []string{r.CacheDir}, Varied: r.Varied})
	}
	return r.box, err
}

// Run returns the result of an action that has the fingerprint f. A cooker's
// error is a *cook.Problem, and a command's a *diag.Message with no place.
func (r *Runner) Run(ctx context.Context, a *work.Action, f Fingerprint, h work.Hooks) (*work.Result, error) {
	if h.Idle == nil {
		h.Idle = func(wait func()) { wait() }
	}
	if h.Transfer == nil {
		h.Transfer = func(bool) func() { return func() {} }
	}
	r.openAccount()
	// What runs again takes no claim: the action that waits for it may hold the same key.
	if !a.NoCache && !h.Again {
		defer r.claim(f.key(), h.Idle)()
		if data, ok := r.Cache.Result(f.key()); ok {
			result := decodeResult(data)
			if h.Locate != nil {
				r.offer(a, f.key(), result, h.Locate, h)
			}
			return &result.Result, nil
		}
	}
	var paths []string
	var err error
	if a.Inline == nil {
		if err := r.executor.check(); err != nil {
			return nil, err
		}
		if paths, err = h.Fetch(); err != nil {
			return nil, err
		}
	}
	e := &execution{Runner: r, Action: a, paths: paths, result: result{Result: work.Result{Ran: true}}}
	if r.Remote.Cache != nil && isShared(a) {
		// Its key is of the very bytes that f is, so a hit needs no confirming.
		var hit bool
		if h.Idle(func() { hit = e.lookUp(ctx, h) }); hit {
			r.settled.Store(f.key(), nil)
			r.courier.OnDisk(func() { err = r.Cache.PutResult(f.key(), e.blobs, e.result.encode()) })
			if err != nil {
				return nil, r.explain(err)
			}
			return &e.result.Result, nil
		}
	}
	h.Idle(func() { err = r.executor.execute(ctx, e, h) })
	if a.Inline == nil {
		err = cmp.Or(h.Confirm(err != nil), err)
	}
	if err == nil && !a.NoCache {
		e.result.origin = e.origin()
		err = r.Cache.PutResult(f.key(), e.blobs, e.result.encode())
	}
	if err != nil {
		return nil, r.explain(err)
	}
	r.offer(a, f.key(), &e.result, func() []string { return paths }, h)
	return &e.result.Result, nil
}

// claim waits until no other action with this key is in flight.
func (r *Runner) claim(key cache.Key, idle func(func())) (release func()) {
	r.mu.Lock()
	for r.inFlight[key] != nil {
		other := r.inFlight[key]
		r.mu.Unlock()
		idle(func() { <-other })
		r.mu.Lock()
	}
	own := make(chan struct{})
	r.inFlight[key] = own
	r.mu.Unlock()
	return func() {
		r.mu.Lock()
		delete(r.inFlight, key)
		r.mu.Unlock()
		close(own)
	}
}

// explain says what to do about a fault of the file system.
func (r *Runner) explain(err error) error {
	_, onPath := errors.AsType[*os.PathError](err)
	if _, onRename := errors.AsType[*os.LinkError](err); !onPath && !onRename {
		return err
	}
	return diag.Errorf("", "%v", err).
		WithFix("if the cache in %s is full or cannot be written, run `abuild gc`, or choose another with --cache-dir", r.CacheDir)
}

// Touch counts a use of an action's result that did not go through Run.
func (r *Runner) Touch(f Fingerprint) { r.Cache.Touch(f.key()) }

// Account holds the cache to its size limit after a build. If it has to evict, it asks
// for the actions that the build used, and keeps those whatever their size. used may be nil.
func (r *Runner) Account(used func() []Fingerprint) error {
	return r.Cache.Account(r.CacheSize, func() (keys []cache.Key) {
		if used != nil {
			for _, f := range used() {
				keys = append(keys, f.key())
			}
		}
		return keys
	})
}

package actions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	*store
	*sharing
	executor executor
	slots    *slots.Slots
	memory   func() *slots.Memory
	workers  []*workerProcess // by slot

	mu       sync.Mutex
	box      *sandbox.Sandbox
	inFlight map[cache.Key]chan struct{}
}

// Hooks connect one run to its caller.
type Hooks struct {
	// Fetch is called if a command or cook is not in the cache. It returns where
	// each input is on this machine.
	Fetch func() ([]string, error)
	// Started is called when the action has a job slot, and what it returns when
	// the slot is given back. A farm's slots are numbered after this machine's, and an
	// action may have one of each.
	Started func(slot int) (ended func())
	// Ready is called when a command or cook is about to open its inputs, which may
	// be long after they were digested. If it fails, nothing runs.
	Ready func() error
	// Confirm is called after a command or cook has run, well or not. If it fails,
	// an input was not what the action said, and the result is void.
	Confirm func(failed bool) error
	// Idle, if set, is given all that may take long to run: waiting for an equal
	// action or a job slot, and the action itself.
	Idle func(wait func())
	// Locate, if set, says where the inputs would be, and does nothing to put them there.
	// It lets a result from the cache be uploaded.
	Locate func() []string
	// Transfer, if set, is called when the shared cache is asked for the result, or is to
	// be given it. An upload ends after Run has returned.
	Transfer func(upload bool) (ended func())
	// Again has the action's result made or fetched although the local cache has it.
	Again bool
}

// NewRunner touches no file and starts no process until an action needs it.
func NewRunner(o Options) *Runner {
	o.Jobs = cmp.Or(o.Jobs, runtime.GOMAXPROCS(0))
	o.CacheSize, o.Timeout = cmp.Or(o.CacheSize, defaultCacheSize), cmp.Or(o.Timeout, defaultTimeout)
	local := cache.Open(o.CacheDir)
	r := &Runner{
		Options: o, store: &store{local, o.CacheSize}, sharing: newSharing(&o.Remote, local), slots: slots.New(o.Jobs),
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
	r.cache.Close()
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
	scratch, err := r.cache.Scratch()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.box == nil && err == nil {
		r.box = sandbox.New(sandbox.Options{Mode: r.Sandbox, TempDir: scratch, Workspace: r.Workspace, Hide: []string{r.CacheDir}, Varied: r.Varied})
	}
	return r.box, err
}

// Run returns the result of an action that has the fingerprint f. A cooker's
// error is a *cook.Problem, and a command's a *diag.Message with no place.
func (r *Runner) Run(ctx context.Context, a *Action, f Fingerprint, h Hooks) (*Result, error) {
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
		if data, ok := r.cache.Result(f.key()); ok {
			result := decodeResult(data)
			if h.Locate != nil {
				r.offer(a, f.key(), result, h.Locate, h)
			}
			return result, nil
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
	e := &execution{Runner: r, Action: a, paths: paths, result: Result{Ran: true}}
	if r.Remote.Cache != nil && a.isShared() {
		// Its key is of the very bytes that f is, so a hit needs no confirming.
		var hit bool
		if h.Idle(func() { hit = e.lookUp(ctx, h) }); hit {
			r.settled.Store(f.key(), nil)
			r.courier.OnDisk(func() { err = r.cache.PutResult(f.key(), e.blobs, e.result.encode()) })
			if err != nil {
				return nil, r.explain(err)
			}
			return &e.result, nil
		}
	}
	h.Idle(func() { err = r.executor.execute(ctx, e, h) })
	if a.Inline == nil {
		err = cmp.Or(h.Confirm(err != nil), err)
	}
	if err == nil && !a.NoCache {
		e.result.origin = e.origin()
		err = r.cache.PutResult(f.key(), e.blobs, e.result.encode())
	}
	if err != nil {
		return nil, r.explain(err)
	}
	r.offer(a, f.key(), &e.result, func() []string { return paths }, h)
	return &e.result, nil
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

// execution is one action on its way through a job slot.
type execution struct {
	*Runner
	*Action
	paths  []string
	drafts []*os.File // a command's outputs, on their way to its cooker
	slot   int
	result Result
	blobs  []digest.Digest // all that the result holds
	// farmed says that it ran on the farm, and weakness how the sandbox there fell short.
	farmed   bool
	weakness string
	// complained is as in sandbox.Result.
	complained bool
}

var errTimedOut = errors.New("timed out")

// cost ranks the actions that wait for a slot.
func (a *Action) cost() (bytes int64) {
	for _, in := range a.Inputs {
		bytes += in.Size
	}
	return bytes
}

func (e *execution) run(ctx context.Context, h Hooks) (err error) {
	if e.slot, err = e.slots.Acquire(ctx, e.cost()); err != nil {
		return err
	}
	defer e.slots.Release(e.slot)
	if e.Inline == nil {
		if err := h.Ready(); err != nil {
			return err
		}
	}
	defer h.Started(e.slot)()
	defer func(start time.Time) { e.result.Took += time.Since(start) }(time.Now())
	limit := cmp.Or(e.Timeout, e.Runner.Timeout)
	switch {
	case e.Command != nil:
		defer e.dropDrafts()
		if err = e.runCommand(ctx, limit); err == nil && e.Cook != nil {
			err = e.runCook(ctx, limit)
		}
	case e.Cook != nil:
		err = e.runCook(ctx, limit)
	default:
		err = e.runInline()
	}
	if errors.Is(err, errTimedOut) {
		m := diag.From(err)
		m.Text = fmt.Sprintf("stopped after running for %v", limit)
		m.Notes = printedNotes(e.result.Printed)
		if e.Timeout != 0 {
			return m.WithFix("if it needs longer, raise timeout in its execution_requirements")
		}
		return m.WithFix("if it needs longer, raise timeout in abuild.toml")
	}
	return err
}

func (e *execution) runInline() error {
	outputs, err := e.Inline.Make()
	if err != nil {
		return err
	}
	for _, data := range outputs {
		blob, err := e.putBytes(data)
		if err != nil {
			return err
		}
		e.result.Outputs = append(e.result.Outputs, blob)
	}
	return nil
}

func (e *execution) putBytes(data []byte) (Blob, error) {
	d, err := e.cache.PutBytes(data)
	e.blobs = append(e.blobs, d)
	return Blob{Digest: d, Size: int64(len(data))}, err
}

func (e *execution) putFile(path string) (Blob, error) {
	d, size, err := e.cache.PutFile(path)
	e.blobs = append(e.blobs, d)
	return Blob{Digest: d, Size: size}, err
}

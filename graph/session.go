package graph

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/outdir"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/filename"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/rmtree"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/starlark"
)

// maxPasses bounds how often a build starts again because the world moved under it.
const maxPasses = 8

// session is one call of the package. It makes one pass over the graph, or more if
// a file changes or a blob is lost on the way.
type session struct {
	Options
	ctx         context.Context
	interpreter *starlark.Interpreter
	cleanups    []func()
	reusable    map[memo.ID]*buildlog.Attempt
	mounts      []mount

	distrusted sync.Map // IDs of actions whose saved result could not be made again
	previous   sync.Map // an action's ID to that of the one it took the place of
	origins    sync.Map // an action's ID to the edit that gave it a new result
	prepared   sync.Map // a cooker's options and platform to what Prepare gave

	mu       sync.Mutex
	report   buildlog.Report
	attempts []buildlog.Attempt
	youngest stamp.Stamp // of the outputs written
}

// builder is one pass.
type builder struct {
	*session
	graph       *memo.Graph
	actionsCtx  context.Context
	stopActions func()
	restart     atomic.Pointer[diag.Message] // why another pass is needed
	advanced    atomic.Bool                  // that pass will not meet the same trouble
	remade      sync.Map                     // an action's ID to the func that makes it again, once
	assembled   sync.Map                     // a pak's ID to the func that writes it to a file, once
	trees       sync.Map                     // a generated folder's digest to its files
	neighbours  sync.Map                     // a folder to what shallowest finds from it
	outdir      outdir.Speller

	// computeRoot computes the node of a request whose answer is not saved.
	computeRoot func(t *memo.Task, request *wire.Reader) error
	// withhold, if set, is given each command that is declared or due, and none runs.
	withhold func(*plan.Spec)
}

func newSession(ctx context.Context, o Options) *session { return startSession(ctx, o, o.Observer.Say) }

// startSession drops what Starlark prints if say is nil.
func startSession(ctx context.Context, o Options, say func(string)) *session {
	if o.Pause == nil {
		o.Pause = func() {}
	}
	s := &session{Options: o, ctx: ctx, reusable: reusable(o.Reuse)}
	s.interpreter = &starlark.Interpreter{Limits: o.Limits, Builtins: o.Builtins, Print: say}
	if o.Outside != "" {
		s.mounts = []mount{{OutsideFolder, o.Outside}}
	}
	stop := context.AfterFunc(ctx, s.interpreter.Interrupt)
	s.cleanups = append(s.cleanups, func() { stop() })
	return s
}

func (s *session) close() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
}

// finish returns the report of a session that ended with err.
func (s *session) finish(err error) *buildlog.Report {
	if err != nil {
		s.report.Errors = messagesOf(err).Located()
	}
	report := s.report // A copy, which does not keep the session alive.
	report.Attempts = s.attempts
	return &report
}

// mount is a folder of the workspace that lies elsewhere on this machine.
type mount struct{ folder, host string }

// mounted returns where a path is on disk, if it lies in a mount.
func (s *session) mounted(path string) (string, bool) {
	for _, m := range s.mounts {
		if rest, ok := strings.CutPrefix(path, m.folder); ok && (rest == "" || rest[0] == '/') {
			return filepath.Join(m.host, filepath.FromSlash(rest)), true
		}
	}
	return "", false
}

func (s *session) onDisk(path string) string {
	if host, ok := s.mounted(path); ok {
		return host
	}
	return filename.Literal(stamp.Resolve(s.Root, path))
}

// statePath is where the cache keeps a file for this workspace. Lying in the cache,
// the saved graph goes when the blobs that it speaks of do.
func (s *session) statePath(extension string) string {
	return s.Runner.Cache.StatePath(digest.Of([]byte(s.Root)).String() + extension)
}

// open starts a pass.
func (s *session) open() *builder {
	defer s.Observer.Phase("check files")()
	b, o := s.newBuilder()
	o.File, o.Waits = s.statePath(".graph"), s.remoteWaits()
	b.graph = memo.Open(s.ctx, o)
	return b
}

// newBuilder returns a pass with no graph yet, and the options for one.
func (s *session) newBuilder() (*builder, memo.Options) {
	b := &builder{session: s, outdir: outdir.Speller{Dir: s.onDisk}}
	b.actionsCtx, b.stopActions = context.WithCancel(s.ctx)
	return b, memo.Options{Salt: s.Program, Root: s.Root, Compute: b.compute, Ambient: isAmbient, Cheap: isCheap, Pause: s.Pause}
}

func (b *builder) close() {
	b.stopActions()
	b.graph.Close()
}

// void asks for another pass, since a node's value has turned out not to hold.
func (b *builder) void(n *memo.Node, why *diag.Message) error {
	b.graph.Invalidate(n)
	b.restart.Store(why)
	return errStopped
}

// lock keeps other builds out of the workspace. The system drops the lock with the
// process, however that ends.
func (s *session) lock() error {
	folder := s.onDisk(layout.OutputFolder)
	lock := flock.New(filepath.Join(folder, layout.BuildLock))
	var held bool
	err := os.MkdirAll(folder, 0o777)
	if err == nil {
		held, err = lock.TryLock()
	}
	if err == nil && !held {
		s.Observer.Say("Waiting for another abuild that is building in " + s.Root)
		// Clean takes the folder away as it ends.
		for err = os.ErrNotExist; errors.Is(err, os.ErrNotExist) && os.MkdirAll(folder, 0o777) == nil; {
			_, err = lock.TryLockContext(s.ctx, 20*time.Millisecond)
		}
	}
	if err != nil && s.ctx.Err() == nil {
		return diag.Errorf(layout.OutputFolder, "%v", err).WithFix("a build must be able to write to this folder")
	}
	s.cleanups = append(s.cleanups, func() {
		if lock.Locked() { // What is unfinished is otherwise another build's.
			_ = rmtree.Remove(s.onDisk(outdir.Unfinished))
		}
		_ = lock.Close()
	})
	return s.ctx.Err()
}

// passes calls evaluate until the world holds still for it.
func (s *session) passes(evaluate func(*builder) error) error {
	for pass := 1; ; pass++ {
		b := s.open()
		err := evaluate(b)
		b.close()
		switch why := b.restart.Load(); {
		case s.ctx.Err() != nil:
			return s.ctx.Err()
		case why == nil:
			return err
		case b.advanced.Load():
			pass--
		case pass == maxPasses:
			return why
		}
	}
}

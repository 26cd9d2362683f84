package graph

import (
	"cmp"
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

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph/internal/memo"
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
	isPreview   bool
	recording   *recording // if a ledger is wanted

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
	speller     speller
	surveying   *surveying   // if this is a survey's pass
	stocktaking *stocktaking // if this is an inventory's
	needing     *needing     // if this one only lists what a build needs
}

func newSession(ctx context.Context, o Options) *session {
	if o.Pause == nil {
		o.Pause = func() {}
	}
	s := &session{Options: o, ctx: ctx, reusable: reusable(o.Reuse)}
	s.interpreter = &starlark.Interpreter{Limits: o.Limits, Builtins: o.Builtins, Print: o.Observer.Say}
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

func (s *session) onDisk(path string) string {
	if host, ok := s.outside(path); ok {
		return host
	}
	if host, ok := s.recording.redirect(path); ok {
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
	return s.openGraph(s.statePath(".graph"))
}

func (s *session) openGraph(saved string) *builder {
	b, o := s.newBuilder()
	o.File = saved
	b.graph = memo.Open(s.ctx, o)
	return b
}

// newBuilder returns a pass with no graph yet, and the options for one.
func (s *session) newBuilder() (*builder, memo.Options) {
	b := &builder{session: s}
	b.actionsCtx, b.stopActions = context.WithCancel(s.ctx)
	return b, memo.Options{Salt: s.Program, Root: s.Root, Compute: b.compute, Ambient: isAmbient, Cheap: isCheap, Pause: s.Pause, Waits: s.remoteWaits()}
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
			_ = rmtree.Remove(s.onDisk(unfinishedFolder))
		}
		_ = lock.Close()
	})
	return s.ctx.Err()
}

func (s *session) build(r Request) error {
	key, err := r.key()
	if err != nil {
		return err
	}
	if err := s.lock(); err != nil {
		return err
	}
	defer func() { s.youngest.Settle() }()
	defer s.saveHistory(r)
	// What succeeded in a build that failed is still of use to others.
	defer s.awaitUploads(func() { s.Runner.Flush(s.ctx) })
	return s.passes(key, (*builder).build)
}

// passes evaluates a root until the world holds still for it.
func (s *session) passes(key memo.Key, evaluate func(*builder, memo.Key) error) error {
	for pass := 1; ; pass++ {
		b := s.open()
		err := evaluate(b, key)
		b.listSources(key)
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

func (b *builder) build(key memo.Key) error {
	if summary := b.graph.Summary(key); summary != nil && !b.usesAreOld() && b.recording == nil {
		readSummary(&b.report, summary)
		return nil
	}
	b.report.Outputs, b.report.Failed = nil, 0
	ended := b.Observer.Phase("build")
	root, err := b.get(b.graph.Begin(), key)
	if ended(); err == nil && b.recording != nil {
		err = b.record(root)
	}
	if err == nil {
		b.awaitUploads(func() { b.catchUp(root) })
	}

	defer b.Observer.Phase("save graph")()
	snapshot := b.graph.End()
	b.Pause()
	b.summarise(snapshot, root)
	b.Pause()
	var summary []byte
	if err == nil {
		value := wire.NewReader(root.Value())
		b.report.Outputs, b.report.Shared = wire.Get(value, (*buildlog.Output).Get), wire.Get(value, (*buildlog.Shared).Get)
		summary = summaryOf(&b.report)
	}
	// The outputs are right whether or not the next build is quick.
	if err := errors.Join(snapshot.Save(b.Runner.Cache.Temp, root, summary), b.tendCache(snapshot, root)); err != nil {
		b.report.Warnings = append(b.report.Warnings, diag.Errorf("", "cannot update the cache: %v", err))
	}
	return err
}

// summarise counts the actions that the root rests on, and gathers their warnings.
func (b *builder) summarise(snapshot *memo.Snapshot, root *memo.Node) {
	var warnings failures
	b.report.Total = b.report.Failed
	hasNotes := func(kind byte) bool { return kind >= packageNode }
	snapshot.Visit(root, hasNotes, func(v memo.Visited) {
		if isAction(v.Kind) {
			b.report.Total++
		}
		if len(v.Note) > 0 {
			warnings.add(diag.List(wire.Get(wire.NewReader(v.Note), getMessage)))
		}
	})
	b.report.Warnings = warnings.list.Located()
	slices.SortFunc(b.report.Warnings, func(x, y *diag.Message) int {
		return cmp.Or(strings.Compare(x.File, y.File), x.Line-y.Line, strings.Compare(x.Text, y.Text))
	})
}

func summaryOf(r *buildlog.Report) []byte {
	var w wire.Writer
	wire.Put(&w, r.Outputs, (*buildlog.Output).Put)
	w.Int(r.Total)
	wire.Put(&w, r.Warnings, putMessage)
	wire.Put(&w, r.Shared, (*buildlog.Shared).Put)
	return w
}

func readSummary(r *buildlog.Report, summary []byte) {
	reader := wire.NewReader(summary)
	r.Outputs, r.Total, r.Warnings = wire.Get(reader, (*buildlog.Output).Get), reader.Int(), wire.Get(reader, getMessage)
	r.Shared = wire.Get(reader, (*buildlog.Shared).Get)
}

// A build that takes a result from the saved graph does not tell the cache. So that
// other workspaces do not evict it as unused, all are counted once in this time.
const useInterval = 24 * time.Hour

func (s *session) usesAreOld() bool {
	info, err := os.Stat(s.statePath(".used"))
	return err == nil && time.Since(info.ModTime()) > useInterval
}

func (b *builder) tendCache(snapshot *memo.Snapshot, root *memo.Node) error {
	used := usedBy(snapshot, root)
	marker, now := b.statePath(".used"), time.Now()
	if b.usesAreOld() {
		for _, f := range used() {
			b.Runner.Touch(f)
		}
		_, _ = os.Chtimes(marker, now, now), os.Chtimes(b.graph.File, now, now)
	} else if f, err := os.OpenFile(marker, os.O_CREATE|os.O_RDONLY, 0o666); err == nil {
		f.Close()
	}
	return b.Runner.Account(used)
}

// usedBy returns a function that lists the actions on which a root rests.
func usedBy(snapshot *memo.Snapshot, root *memo.Node) func() []actions.Fingerprint {
	return func() (all []actions.Fingerprint) {
		snapshot.Visit(root, isAction, func(v memo.Visited) { all = append(all, fingerprintOf(v.Detail)) })
		return all
	}
}

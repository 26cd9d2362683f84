package starlark

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"time"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/diag"
)

// Limits bound one file's evaluation, or one target's analysis. Zero means the
// default.
type Limits struct {
	Steps  uint64
	Time   time.Duration // of running without a wait
	Memory uint64        // by which the heap may grow in that time
	// Abort gets the error for code that is past a limit inside one built-in
	// function, where nothing can stop it. It must end the process.
	Abort func(*diag.Message)
}

const (
	defaultSteps  = 100_000_000
	defaultTime   = 30 * time.Second
	defaultMemory = 1 << 30
	// maxStack is far enough below Go's own limit, which ends the process with a
	// trace, for a patrol to come first.
	maxStack = 100 << 20

	patrolEvery = 50 * time.Millisecond
	// grace is how long stopped code has to notice.
	grace = 500 * time.Millisecond
)

// turns lets no more code run at once than there are cores. Time and memory can
// then be laid at the door of the few that are running.
var turns = make(chan struct{}, runtime.GOMAXPROCS(0))

// Turn is one evaluation's right to run. The zero value is ready for use.
type Turn struct {
	watchdog *watchdog
	thread   *sl.Thread
}

// Wait gives up the turn while wait runs. A host does all its waiting in it.
func (t *Turn) Wait(wait func()) {
	if t.thread == nil {
		wait()
		return
	}
	t.watchdog.leave(t.thread)
	<-turns
	wait()
	turns <- struct{}{}
	t.watchdog.enter(t.thread)
}

// run calls f with a thread under the limits. With no turn, it runs at once.
func (in *Interpreter) run(turn *Turn, name string, e *evaluation, f func(*sl.Thread) error) error {
	thread := &sl.Thread{Name: name, Print: in.print, Load: load}
	thread.SetLocal(evaluationKey, e)
	steps := cmp.Or(in.Steps, defaultSteps)
	thread.SetMaxExecutionSteps(steps)
	thread.OnMaxSteps = func(thread *sl.Thread) {
		thread.Cancel(fmt.Sprintf("stopped after %d steps: does this loop end?", steps))
	}
	w := &in.watchdog
	w.setup.Do(func() {
		w.Limits = Limits{Time: cmp.Or(in.Time, defaultTime), Memory: cmp.Or(in.Memory, defaultMemory), Abort: in.Abort}
		w.running = map[*sl.Thread]*stretch{}
	})
	if turn != nil {
		turns <- struct{}{}
		*turn = Turn{w, thread}
		defer func() {
			*turn = Turn{}
			<-turns
		}()
	}
	// Built-in files must load whatever happens, and are known to end.
	if _, isBuiltin := e.host.(builtinHost); !isBuiltin {
		w.enter(thread)
		defer w.leave(thread)
	}
	if w.Abort != nil {
		// The host may be halfway through anything, so the build cannot go on.
		defer func() {
			if fault := recover(); fault != nil {
				w.Abort(diag.Errorf(name, "abuild has a fault: %v", fault).WithFix("please report it, with this file or target"))
			}
		}()
	}
	err := f(thread)
	if err != nil && w.isInterrupted() {
		return context.Canceled
	}
	return err
}

// Interrupt stops all evaluation, now and later, with context.Canceled.
func (in *Interpreter) Interrupt() {
	in.watchdog.mu.Lock()
	defer in.watchdog.mu.Unlock()
	in.watchdog.interrupted = true
}

// watchdog stops what the step limit cannot: one step that is long or large.
type watchdog struct {
	Limits
	setup       sync.Once
	mu          sync.Mutex
	running     map[*sl.Thread]*stretch
	patrolling  bool
	interrupted bool
}

// stretch is a thread's run since its last wait. It is nil until a patrol sees it.
type stretch struct {
	start   time.Time
	before  usage
	stopped time.Time
	reason  string
}

func (w *watchdog) enter(thread *sl.Thread) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running[thread] = nil
	if !w.patrolling {
		w.patrolling = true
		go w.patrol(measure())
	}
}

func (w *watchdog) leave(thread *sl.Thread) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.running, thread)
}

func (w *watchdog) isInterrupted() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.interrupted
}

// usage is the whole process's memory, in bytes.
type usage struct{ heap, stacks uint64 }

func measure() usage {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return usage{samples[0].Value.Uint64(), samples[1].Value.Uint64()}
}

func (w *watchdog) patrol(before usage) {
	for busy := true; busy; {
		time.Sleep(patrolEvery)
		now := measure()
		if w.suspects(now) {
			runtime.GC() // Garbage is nobody's fault.
			now = measure()
		}
		w.mu.Lock()
		for thread, s := range w.running {
			if s == nil {
				w.running[thread] = &stretch{start: time.Now(), before: before}
			} else {
				w.check(thread, s, now)
			}
		}
		before, busy = now, len(w.running) > 0
		w.patrolling = busy
		w.mu.Unlock()
	}
}

// suspects reports whether any thread that still runs seems past the limit of memory.
func (w *watchdog) suspects(now usage) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range w.running {
		if s != nil && s.reason == "" && now.heap > s.before.heap+w.Memory {
			return true
		}
	}
	return false
}

func (w *watchdog) check(thread *sl.Thread, s *stretch, now usage) {
	switch {
	case now.stacks > s.before.stacks+maxStack && w.Abort != nil:
		w.Abort(diag.Errorf(thread.Name, "a value holds itself, or is nested too deeply").WithFix("look for a list that is added to a struct or list inside it"))
		return
	case s.reason != "":
		if time.Since(s.stopped) > grace && w.Abort != nil {
			m := errorf("%s", s.reason)
			if !w.interrupted {
				m.File, m.Fix = thread.Name, "look for a huge range, list or string in it, or in the code that it calls"
			}
			w.Abort(m)
		}
		return
	case w.interrupted:
		s.reason = "interrupted"
	case time.Since(s.start) > w.Time:
		s.reason = fmt.Sprintf("stopped after running for %v", w.Time)
	case now.heap > s.before.heap+w.Memory:
		s.reason = fmt.Sprintf("stopped for taking over %d MiB of memory", w.Memory>>20)
	default:
		return
	}
	s.stopped = time.Now()
	thread.Cancel(s.reason)
}

package actions

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/abuild/abuild/actions/internal/cache"
	"github.com/abuild/abuild/actions/internal/farm"
	"github.com/abuild/abuild/actions/internal/worker"
	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/work"
	"github.com/abuild/abuild/sandbox"
)

const workerFlag = "--serve-cookers"

// Init must be the first call in main. In a process that a Runner started, here or on
// a farm, it does that process's work and never returns. Its arguments are as in Options.
func Init(cookers map[string]*cook.Cooker, identity func() digest.Digest) {
	sandbox.Init()
	var err error
	switch {
	case len(os.Args) != 2:
		return
	case os.Args[1] == workerFlag:
		err = worker.Serve(os.Stdin, os.Stdout, cookers)
	case os.Args[1] == farm.Flag:
		err = runFarmJob(cookers, identity())
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

type workerProcess struct {
	process *sandbox.Worker
	client  *worker.Client
}

// hire starts a slot's worker, unless it has one.
func (r *Runner) hire(slot int) error {
	if r.workers[slot] != nil {
		return nil
	}
	box, err := r.sandbox()
	if err != nil {
		return err
	}
	process, err := box.StartWorker(workerFlag)
	if err != nil {
		return fmt.Errorf("cannot start a worker: %w", err)
	}
	r.workers[slot] = &workerProcess{process, worker.NewClient(process.Stdout, process.Stdin)}
	return nil
}

// Warm starts the worker of the next cook. Any trouble is left for that cook to meet.
func (r *Runner) Warm(ctx context.Context) {
	if r.Sandbox == sandbox.Off {
		return
	}
	if slot, err := r.slots.Acquire(ctx, 0); err == nil {
		_ = r.hire(slot)
		r.slots.Release(slot)
	}
}

// retire ends a slot's worker. The next cook in that slot starts another.
func (r *Runner) retire(slot int) {
	if w := r.workers[slot]; w != nil {
		w.process.Close()
		r.workers[slot] = nil
	}
}

func (e *execution) runCook(ctx context.Context, limit time.Duration) error {
	job := &cook.Job{Options: e.Cook.Options, Threads: e.slots.Share()}
	job.Warn = func(p cook.Problem) { e.result.Warnings = append(e.result.Warnings, p) }
	for _, f := range e.drafts {
		size, err := f.Seek(0, io.SeekEnd)
		if err != nil {
			return err
		}
		job.Inputs = append(job.Inputs, io.NewSectionReader(f, 0, size))
	}
	for i, in := range e.Inputs {
		if in.EmptyDir {
			continue
		}
		f, err := busy.Open(e.paths[i])
		if err != nil {
			return err
		}
		defer f.Close()
		job.Inputs = append(job.Inputs, io.NewSectionReader(f, 0, in.Size))
	}
	outputs := make([]spool, len(e.Outputs))
	for i := range outputs {
		outputs[i].cache = e.Cache
		defer outputs[i].discard()
		job.Outputs = append(job.Outputs, &outputs[i])
	}
	release := func() {}
	// A cook that is large enough to ask gets every thread: it may well outlast all
	// that runs beside it now.
	grant := func(bytes int64) (int, error) {
		asked := time.Now()
		granted, err := e.memory().Acquire(ctx, bytes)
		e.result.Took -= time.Since(asked)
		if err == nil {
			release = granted
		}
		return e.Jobs, err
	}
	cookWith := e.cookInWorker
	if e.Sandbox == sandbox.Off {
		cookWith = e.cookHere
	}
	err := cookWith(ctx, limit, job, grant)
	release()
	for i := 0; i < len(outputs) && err == nil; i++ {
		var blob work.Blob
		blob, err = outputs[i].store(e)
		e.result.Outputs = append(e.result.Outputs, blob)
	}
	return err
}

// cookHere cannot stop a cook, so it leaves behind one that is no longer wanted.
func (e *execution) cookHere(ctx context.Context, limit time.Duration, job *cook.Job, grant func(int64) (int, error)) (err error) {
	cooker := e.Cookers[e.Cook.Cooker]
	var estimate int64
	if err := worker.Guard(func() error { estimate = cooker.Estimate(job); return nil }); err != nil {
		return err
	}
	if job.Threads, err = grant(estimate); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- worker.Guard(func() error { return cooker.Cook(job) }) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(limit):
		return errTimedOut
	case err = <-ended:
	}
	if _, onDisk := errors.AsType[*os.PathError](err); err == nil || onDisk {
		return err
	}
	return worker.AsProblem(err)
}

func (e *execution) cookInWorker(ctx context.Context, limit time.Duration, job *cook.Job, grant func(int64) (int, error)) error {
	if err := e.hire(e.slot); err != nil {
		return err
	}
	w := e.workers[e.slot]
	keep := context.AfterFunc(ctx, w.process.Close)
	timer := time.AfterFunc(limit, w.process.Close)
	err := w.client.Cook(e.Cook.Cooker, job, func(bytes int64) (int, error) {
		if timer.Stop() { // The wait for memory is not the cook's time.
			defer timer.Reset(limit)
		}
		return grant(bytes)
	})
	inTime, wanted := timer.Stop(), keep()
	_, refused := errors.AsType[*cook.Problem](err)
	if inTime && wanted && (err == nil || refused) {
		return err
	}
	defer e.retire(e.slot)
	switch _, lost := errors.AsType[worker.LostError](err); {
	case !lost:
		return err
	case !wanted:
		return ctx.Err()
	case !inTime:
		return errTimedOut
	}
	defer time.AfterFunc(time.Second, w.process.Close).Stop()
	return worker.Crash(w.process.Wait())
}

// spool is a cook's output: in memory while it is small, and then in a file.
type spool struct {
	cache  *cache.Cache
	mu     sync.Mutex
	memory cook.Buffer
	file   *os.File
}

const maxInMemory = 1 << 20

func (s *spool) WriteAt(p []byte, offset int64) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil && offset+int64(len(p)) <= maxInMemory {
		return s.memory.WriteAt(p, offset)
	}
	if s.file == nil {
		if s.file, err = s.cache.Temp(); err != nil {
			return 0, err
		}
		if _, err := s.file.Write(s.memory.Bytes()); err != nil {
			return 0, err
		}
	}
	return s.file.WriteAt(p, offset)
}

func (s *spool) store(e *execution) (work.Blob, error) {
	if s.file == nil {
		return e.putBytes(s.memory.Bytes())
	}
	if err := s.file.Close(); err != nil {
		return work.Blob{}, err
	}
	return e.putFile(s.file.Name())
}

func (s *spool) discard() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}

package worker

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"time"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/wire"
)

// Serve is a worker's life: it cooks jobs until its input ends.
func Serve(in io.Reader, out io.Writer, cookers map[string]*cook.Cooker) error {
	debug.SetGCPercent(relaxedGC)
	s := &server{pipes: newPipes(in, out)}
	for {
		h, body, err := s.receive(nil)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := s.cook(cookers, int(h.amount), wire.NewReader(body)); err != nil {
			return err
		}
	}
}

type server struct {
	mu sync.Mutex // held from a request to its answer
	pipes
}

func (s *server) cook(cookers map[string]*cook.Cooker, threads int, r *wire.Reader) error {
	var warnings, failure []cook.Problem
	cooker := cookers[r.Text()]
	job := &cook.Job{Options: r.Bytes(), Threads: threads, Warn: func(p cook.Problem) { warnings = append(warnings, p) }}
	for i := range r.Count() {
		var input io.ReaderAt = remoteFile{s, int64(i)}
		size, content := r.Int64(), r.Bytes()
		if int64(len(content)) == size {
			input = bytes.NewReader(content)
		}
		job.Inputs = append(job.Inputs, io.NewSectionReader(input, 0, size))
	}
	for i := range r.Int() {
		job.Outputs = append(job.Outputs, remoteFile{s, int64(i)})
	}
	// A panic is left to end the process: the cooker's other goroutines could
	// otherwise go on to write into the next job's outputs.
	estimate := cooker.Estimate(job)
	if estimate > smallEstimate {
		if err := s.send(head{kind: estimateMessage, amount: estimate}, nil); err != nil {
			return err
		}
		h, _, err := s.receive(nil)
		if err != nil {
			return err
		}
		job.Threads = int(h.amount)
	}
	stop := holdTo(estimate)
	if err := cooker.Cook(job); err != nil {
		first := AsProblem(err)
		failure = append([]cook.Problem{*first}, first.More...)
	}
	stop()
	// The parent grants this memory to another cook once it hears the end.
	if estimate > 8*smallEstimate {
		debug.FreeOSMemory()
	}
	var w wire.Writer
	wire.Put(&w, warnings, PutProblem)
	wire.Put(&w, failure, PutProblem)
	return s.send(head{kind: endMessage}, w)
}

// Guard turns a panic in f into an error.
func Guard(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = crashed(fmt.Sprint(p))
		}
	}()
	return f()
}

const crashText = "the cooker crashed: "

// IsCrash tells a crash, which may be the machine's doing, from a cooker's verdict on its input.
func IsCrash(p *cook.Problem) bool { return strings.HasPrefix(p.Text, crashText) }

func crashed(how string) *cook.Problem {
	return &cook.Problem{Text: crashText + how, Fix: "this is a fault in abuild: please report it with this file"}
}

// AsProblem returns a cooker's error as one about an input.
func AsProblem(err error) *cook.Problem {
	if p, ok := errors.AsType[*cook.Problem](err); ok {
		return p
	}
	m := diag.From(err)
	return &cook.Problem{Text: m.Text, Fix: m.Fix}
}

// A large cook's heap is a few buffers with no pointers in them, so collecting early
// costs little and saves much. For a small one it would cost more than the cook.
const eagerGC, relaxedGC = 25, 300

// holdTo has the collector keep the heap near a large cook's estimate, and ends the
// process if it runs far past that.
func holdTo(estimate int64) (stop func()) {
	const slack, runaway = 64 << 20, 1 << 30
	large := estimate > 4*smallEstimate
	if large {
		debug.SetGCPercent(eagerGC)
		debug.SetMemoryLimit(estimate + estimate/8 + slack)
	}
	done := make(chan struct{})
	go func() {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		for ticks := time.Tick(20 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-ticks:
			}
			if metrics.Read(sample); sample[0].Value.Uint64() > uint64(2*estimate+runaway) {
				fmt.Fprintf(os.Stderr, "it took %d MiB of memory after asking for %d\n", sample[0].Value.Uint64()>>20, estimate>>20)
				os.Exit(1)
			}
		}
	}()
	return func() {
		close(done)
		if large {
			debug.SetGCPercent(relaxedGC)
			debug.SetMemoryLimit(math.MaxInt64)
		}
	}
}

// remoteFile is an input or output that the parent holds.
type remoteFile struct {
	*server
	index int64
}

func (f remoteFile) ReadAt(p []byte, offset int64) (n int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for n < len(p) {
		piece := p[n:min(len(p), n+maxPiece)]
		if err := f.send(head{kind: readMessage, index: f.index, offset: offset + int64(n), amount: int64(len(piece))}, nil); err != nil {
			return n, err
		}
		_, got, err := f.receive(piece)
		if n += len(got); err != nil {
			return n, err
		} else if len(got) < len(piece) {
			return n, io.EOF
		}
	}
	return n, nil
}

func (f remoteFile) WriteAt(p []byte, offset int64) (n int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for ; n < len(p) && err == nil; n = min(len(p), n+maxPiece) {
		err = f.send(head{kind: writeMessage, index: f.index, offset: offset + int64(n)}, p[n:min(len(p), n+maxPiece)])
	}
	return n, err
}

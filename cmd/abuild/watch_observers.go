package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/progress"
	"github.com/abuild/abuild/internal/trace"
)

// sayer observes a preview. It passes on what commands print, which the build that
// takes their results from the cache cannot.
type sayer struct{}

func (sayer) Expect()                             {}
func (sayer) Settled()                            {}
func (sayer) Started(buildlog.Step, int) func()   { return func() {} }
func (sayer) Transfer(buildlog.Step, bool) func() { return func() {} }
func (sayer) Phase(string) func()                 { return func() {} }
func (sayer) Say(text string)                     { fmt.Fprintln(os.Stderr, progress.Printable(text)) }

// headStart keeps the jobs of previews and surveys for the trace of the build that follows.
type headStart struct {
	mu   sync.Mutex
	jobs []trace.Past
}

// noting is an observer that adds to a headStart.
type noting struct {
	buildlog.Observer
	*headStart
}

func (n noting) Started(step buildlog.Step, slot int) func() {
	start, ended := time.Now(), n.Observer.Started(step, slot)
	return func() {
		ended()
		n.mu.Lock()
		defer n.mu.Unlock()
		n.jobs = append(n.jobs, trace.Past{Name: step.Kind + " " + step.Subject, Category: step.Kind, Args: traceArgs(step), Start: start, End: time.Now()})
	}
}

// handOver gives the jobs to a build's timeline, if it has one.
func (h *headStart) handOver(to buildlog.Observer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if o, ok := to.(observer); ok && o.timeline != nil {
		o.timeline.Prepend(h.jobs)
	}
	h.jobs = nil
}

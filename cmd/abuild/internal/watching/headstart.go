package watching

import (
	"sync"
	"time"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/trace"
)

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
		n.jobs = append(n.jobs, trace.Past{Name: step.Kind + " " + step.Subject, Category: step.Kind, Args: console.TraceArgs(step), Start: start, End: time.Now()})
	}
}

// handOver gives the jobs to a build's timeline, if it has one.
func (h *headStart) handOver(to buildlog.Observer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if o, ok := to.(console.Observer); ok && o.Timeline != nil {
		o.Timeline.Prepend(h.jobs)
	}
	h.jobs = nil
}

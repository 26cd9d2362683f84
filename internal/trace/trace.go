// Package trace writes a timeline in the JSON format of Chrome's tracing, which
// Perfetto opens.
package trace

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"
)

// Viewers show each process as a group of tracks, and each thread as a track.
const (
	engineGroup = 1
	jobsGroup   = 2
	cacheGroup  = 3
)

type event struct {
	Name     string            `json:"name"`
	Category string            `json:"cat,omitempty"`
	Type     string            `json:"ph"`
	Start    int64             `json:"ts"` // in microseconds
	Duration int64             `json:"dur"`
	Group    int               `json:"pid"`
	Track    int               `json:"tid"`
	ID       int               `json:"id,omitempty"` // pairs the two ends of a transfer
	Args     map[string]string `json:"args,omitempty"`
}

// Writer streams events to a file. It is safe for concurrent use.
type Writer struct {
	start time.Time
	file  *os.File

	mu        sync.Mutex
	out       *bufio.Writer
	separator string
	slots     int // that have been named
	transfers int
	busy      []bool // the engine's tracks
}

// Create starts a timeline. It writes the file in place: a rename would change the
// folder, which a build may be watching.
func Create(name string) (*Writer, error) {
	file, err := os.Create(name)
	if err != nil {
		return nil, err
	}
	w := &Writer{start: time.Now(), file: file, out: bufio.NewWriter(file), separator: "{\"traceEvents\": [\n"}
	w.name("process_name", engineGroup, 0, "abuild")
	w.name("process_name", jobsGroup, 0, "jobs")
	return w, nil
}

func (w *Writer) write(e event) {
	text, _ := json.Marshal(e)
	fmt.Fprintf(w.out, "%s%s", w.separator, text)
	w.separator = ",\n"
}

func (w *Writer) name(what string, group, track int, name string) {
	w.write(event{Name: what, Type: "M", Group: group, Track: track, Args: map[string]string{"name": name}})
}

// jobTrack and engineTrack never give one number, since viewers take it for a thread's.
func jobTrack(slot int) int    { return 2*slot + 10 }
func engineTrack(lane int) int { return 2*lane + 11 }

func (w *Writer) now() int64 { return time.Since(w.start).Microseconds() }

// Job begins a span on the track of a job slot.
func (w *Writer) Job(name, category string, args map[string]string, slot int) (ended func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.span(w.job(name, category, args, slot), func() {})
}

func (w *Writer) job(name, category string, args map[string]string, slot int) event {
	for ; w.slots <= slot; w.slots++ {
		w.name("thread_name", jobsGroup, jobTrack(w.slots), fmt.Sprint("slot ", w.slots+1))
	}
	return event{Name: name, Category: category, Args: args, Group: jobsGroup, Track: jobTrack(slot)}
}

// Transfer begins a span of the shared cache's. Hundreds overlap, so they have no track,
// and the viewer packs them.
func (w *Writer) Transfer(category string, args map[string]string) (ended func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.transfers++; w.transfers == 1 {
		w.name("process_name", cacheGroup, 0, "shared cache")
	}
	// Viewers gather such spans by name.
	e := event{Name: category, Category: category, Type: "b", Start: w.now(), Group: cacheGroup, ID: w.transfers, Args: args}
	w.write(e)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		e.Type, e.Start, e.Args = "e", w.now(), nil
		w.write(e)
	}
}

// Past is a job that ended before its timeline was created.
type Past struct {
	Name, Category string
	Args           map[string]string
	Start, End     time.Time
}

// Prepend starts the timeline with the first of the jobs, and gives each the first slot
// that is free. It must come before any span.
func (w *Writer) Prepend(jobs []Past) {
	w.mu.Lock()
	defer w.mu.Unlock()
	slices.SortFunc(jobs, func(x, y Past) int { return x.Start.Compare(y.Start) })
	var ends []time.Time // by slot
	for i, j := range jobs {
		if i == 0 {
			w.start = j.Start
		}
		slot := slices.IndexFunc(ends, j.Start.After)
		if slot < 0 {
			slot, ends = len(ends), append(ends, j.End)
		}
		ends[slot] = j.End
		e := w.job(j.Name, j.Category, j.Args, slot)
		e.Type, e.Start, e.Duration = "X", j.Start.Sub(w.start).Microseconds(), j.End.Sub(j.Start).Microseconds()
		w.write(e)
	}
}

// Phase begins a span of the engine's own. Spans that overlap get a track each.
func (w *Writer) Phase(name string) (ended func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	lane := slices.Index(w.busy, false)
	if lane < 0 {
		lane, w.busy = len(w.busy), append(w.busy, false)
		w.name("thread_name", engineGroup, engineTrack(lane), fmt.Sprint("engine ", lane+1))
	}
	w.busy[lane] = true
	return w.span(event{Name: name, Category: "phase", Group: engineGroup, Track: engineTrack(lane)}, func() { w.busy[lane] = false })
}

func (w *Writer) span(e event, release func()) func() {
	e.Type, e.Start = "X", w.now()
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		e.Duration = w.now() - e.Start
		w.write(e)
		release()
	}
}

// Close ends the timeline. No span may be open.
func (w *Writer) Close() error {
	fmt.Fprint(w.out, "\n]}\n")
	return errors.Join(w.out.Flush(), w.file.Close())
}

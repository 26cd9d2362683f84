// Package watch waits for files to change.
//
// Stamps decide what has changed, and the system's events only say when to look. So
// an event that is lost, doubled or oddly named costs time and nothing else.
package watch

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/abuild/abuild/internal/stamp"
)

const (
	// quietTime is how long a changed file must be left alone. A build waits about as
	// long for a stamp to settle, so this adds little.
	quietTime = 20 * time.Millisecond
	// halfSavedTime is that for a file that is gone or empty, as between two steps of a save.
	halfSavedTime = 200 * time.Millisecond
	// maxDelay bounds the wait for files that never fall quiet.
	maxDelay = 3 * time.Second

	pollEvery = 100 * time.Millisecond
	// checkEvery is the polling that backs up events, which miss a write through a hard
	// link or from another machine.
	checkEvery = 2 * time.Second
)

// Files gives the stamp that each absolute path is thought to have.
type Files map[string]stamp.Stamp

// Options set up a Watcher.
type Options struct {
	Poll bool
	// Say is called if the watcher has to fall back on polling.
	Say func(text string)
	// Pause is called between small steps of any work that grows with the number of
	// files, and may block.
	Pause func()
}

// Watcher is for two goroutines: one that calls Wait, whose cost follows the change,
// and one that says which files to follow.
type Watcher struct {
	Options
	events *events       // nil if there never were any
	look   chan struct{} // asks for a sweep
	found  chan struct{} // a sweep has left suspects
	stop   context.CancelFunc

	mu       sync.Mutex
	polling  bool
	files    map[string]*file // replaced whole, and never changed
	suspects []string
}

// file is guarded by the watcher's lock.
type file struct {
	stamp    stamp.Stamp
	reported time.Time
}

// New returns a watcher that follows no file yet.
func New(o Options) *Watcher {
	w := &Watcher{Options: o, look: make(chan struct{}, 1), found: make(chan struct{}, 1), polling: o.Poll}
	if !o.Poll {
		var err error
		w.events, err = newEvents(w.look)
		w.fallBack(err)
	}
	var ctx context.Context
	ctx, w.stop = context.WithCancel(context.Background())
	go w.sweep(ctx)
	return w
}

func (w *Watcher) fallBack(err error) {
	if err == nil {
		return
	}
	w.mu.Lock()
	w.polling = true
	w.mu.Unlock()
	if w.events != nil {
		w.events.close()
	}
	w.Say("cannot get file events, so polling instead: " + err.Error())
}

// Close stops the watcher.
func (w *Watcher) Close() {
	if w.stop(); w.events != nil {
		w.events.close()
	}
}

func (w *Watcher) state() (files map[string]*file, polling bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.files, w.polling
}

// Follow replaces the files by those of a build that began at start. One that Wait has
// returned since then is not returned again until it moves again.
func (w *Watcher) Follow(files Files, start time.Time) {
	before, _ := w.state()
	next := make(map[string]*file, len(files))
	for path, s := range files {
		w.Pause()
		f := before[path]
		if f == nil {
			f = &file{}
		}
		w.mu.Lock()
		if next[path] = f; f.reported.Before(start) {
			f.stamp = s
		}
		w.mu.Unlock()
	}
	w.replace(next, files)
}

// Add follows more files, and leaves alone those that are followed already.
func (w *Watcher) Add(files Files) {
	before, _ := w.state()
	var next map[string]*file
	for path, s := range files {
		if w.Pause(); before[path] != nil {
			continue
		}
		if next == nil {
			next = make(map[string]*file, len(before)+1)
			maps.Copy(next, before)
		}
		next[path] = &file{stamp: s}
	}
	if next == nil {
		return
	}
	all := make(Files, len(next))
	for path, f := range next {
		all[path] = w.stampOf(f)
	}
	w.replace(next, all)
}

func (w *Watcher) replace(next map[string]*file, files Files) {
	w.mu.Lock()
	w.files = next
	polling := w.polling
	w.mu.Unlock()
	if !polling {
		w.fallBack(w.events.follow(files, w.Pause))
	}
	signal(w.look) // For changes from before the folders were watched.
}

func (w *Watcher) stampOf(f *file) stamp.Stamp {
	w.mu.Lock()
	defer w.mu.Unlock()
	return f.stamp
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

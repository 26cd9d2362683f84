// Package watch waits for files to change.
//
// Stamps decide what has changed, and the system's events only say when to look. So
// an event that is lost, doubled or oddly named costs time and nothing else.
package watch

import (
	"context"
	"maps"
	"slices"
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

// Watcher belongs to one goroutine.
type Watcher struct {
	events *events // nil when polling
	say    func(text string)
}

// New returns a watcher, which calls say if it has to fall back on polling.
func New(poll bool, say func(text string)) *Watcher {
	w := &Watcher{say: say}
	if !poll {
		var err error
		w.events, err = newEvents()
		w.fallBack(err)
	}
	return w
}

func (w *Watcher) fallBack(err error) {
	if err != nil {
		w.Close()
		w.say("cannot get file events, so polling instead: " + err.Error())
	}
}

// Close stops the events.
func (w *Watcher) Close() {
	if w.events != nil {
		w.events.close()
		w.events = nil
	}
}

// Wait returns some of the files whose stamps differ, once there are any and they have
// fallen quiet. It counts changes from before the call. Its only error is ctx's.
func (w *Watcher) Wait(ctx context.Context, files Files) ([]string, error) {
	if w.events != nil {
		w.fallBack(w.events.follow(files))
	}
	var moved []string
	for ctx.Err() == nil {
		var named []string
		if w.events != nil {
			named = w.events.take()
		}
		start := time.Now()
		if moved = files.moved(named); len(moved) == 0 {
			moved = files.moved(slices.Collect(maps.Keys(files)))
		}
		if len(moved) > 0 {
			w.awaitQuiet(ctx, files, slices.Concat(moved, named))
			break
		}
		// However many the files, looking at them takes a small share of a core.
		took := time.Since(start)
		if w.events == nil {
			pause(ctx, max(pollEvery, 5*took), nil)
		} else {
			pause(ctx, max(checkEvery, 50*took), w.events.arrived)
		}
	}
	return moved, ctx.Err()
}

func (f Files) moved(paths []string) (moved []string) {
	for _, path := range paths {
		if was, ok := f[path]; ok && stamp.Of(path) != was {
			moved = append(moved, path)
		}
	}
	return moved
}

// awaitQuiet returns when the paths, and any others that events name, have stopped moving.
func (w *Watcher) awaitQuiet(ctx context.Context, files Files, paths []string) {
	seen := Files{}
	start := time.Now()
	for last := start; time.Since(start) < maxDelay && ctx.Err() == nil; pause(ctx, quietTime/4, nil) {
		if w.events != nil {
			paths = append(paths, w.events.take()...)
		}
		for _, path := range paths {
			if _, ok := seen[path]; !ok {
				seen[path] = stamp.Untrusted
			}
		}
		paths = nil
		needed := quietTime
		for path, was := range seen {
			now := stamp.Of(path)
			if now != was {
				seen[path], last = now, time.Now()
			}
			if now.Size <= 0 && files[path].Size > 0 {
				needed = halfSavedTime
			}
		}
		if time.Since(last) >= needed {
			return
		}
	}
}

func pause(ctx context.Context, d time.Duration, wake <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(d):
	}
}

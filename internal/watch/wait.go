package watch

import (
	"context"
	"slices"
	"time"

	"github.com/abuild/abuild/internal/stamp"
)

// sweep looks at every file, time and again.
func (w *Watcher) sweep(ctx context.Context) {
	for ctx.Err() == nil {
		files, polling := w.state()
		var moved []string
		var took time.Duration
		for path, f := range files {
			w.Pause()
			start := time.Now()
			if stamp.Of(path) != w.stampOf(f) {
				moved = append(moved, path)
			}
			took += time.Since(start)
		}
		if len(moved) > 0 {
			w.mu.Lock()
			w.suspects = append(w.suspects, moved...)
			w.mu.Unlock()
			signal(w.found)
		}
		// However many the files, looking at them takes a small share of a core.
		if polling {
			pause(ctx, max(pollEvery, 5*took), w.look)
		} else {
			pause(ctx, max(checkEvery, 50*took), w.look)
		}
	}
}

// Wait returns some of the files whose stamps differ, once there are any and they have
// fallen quiet, and takes their new stamps. Its only error is ctx's.
func (w *Watcher) Wait(ctx context.Context) ([]string, error) {
	var arrived chan struct{}
	if w.events != nil {
		arrived = w.events.arrived
	}
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-w.found:
		case <-arrived:
		}
		paths := w.named()
		files, _ := w.state()
		if slices.ContainsFunc(paths, func(path string) bool { return files[path] != nil && stamp.Of(path) != w.stampOf(files[path]) }) {
			if moved := w.report(w.awaitQuiet(ctx, files, paths)); len(moved) > 0 {
				return moved, ctx.Err()
			}
		}
	}
}

// named takes the paths that events and sweeps have named.
func (w *Watcher) named() []string {
	w.mu.Lock()
	paths := w.suspects
	w.suspects = nil
	w.mu.Unlock()
	if w.events != nil {
		paths = append(paths, w.events.take()...)
	}
	return paths
}

// awaitQuiet returns the stamps of the paths, and of any others that are named
// meanwhile, once they have stopped moving.
func (w *Watcher) awaitQuiet(ctx context.Context, files map[string]*file, paths []string) Files {
	seen := Files{}
	start := time.Now()
	for last := start; time.Since(start) < maxDelay && ctx.Err() == nil; pause(ctx, quietTime/4, nil) {
		for _, path := range append(paths, w.named()...) {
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
			if now.Size <= 0 && files[path] != nil && w.stampOf(files[path]).Size > 0 {
				needed = halfSavedTime
			}
		}
		if time.Since(last) >= needed {
			break
		}
	}
	return seen
}

// report returns the followed files whose stamps are not these, and makes them so.
func (w *Watcher) report(seen Files) (moved []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for path, now := range seen {
		if f := w.files[path]; f != nil && f.stamp != now {
			*f, moved = file{now, time.Now()}, append(moved, path)
		}
	}
	return moved
}

func pause(ctx context.Context, d time.Duration, wake <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(d):
	}
}

package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/progress"
)

// deliveryTime is how long the cores are left to a game that has been sent something.
const deliveryTime = 50 * time.Millisecond

// saves is where the two roads meet. It numbers the saves, and previews each.
type saves struct {
	arrived  chan struct{} // there is something for take
	previews atomic.Int32  // how many hold up the long road; changed under the lock

	mu       sync.Mutex
	resumed  *sync.Cond
	revision int
	last     time.Time
	untaken  []string
	lost     []digest.Digest
	moved    map[string]int // since the survey began, with the revision of each
	survey   *previewer
	running  map[*preview]bool
	attempts []graph.Attempt // since the last build
	closing  sync.WaitGroup
}

// previewer is a survey, which is closed when its previews have ended.
type previewer struct {
	*graph.Survey
	users sync.WaitGroup
}

type preview struct {
	fresh  []string
	cancel context.CancelFunc
}

func newSaves() *saves {
	s := &saves{arrived: make(chan struct{}, 1), moved: map[string]int{}, running: map[*preview]bool{}}
	s.resumed = sync.NewCond(&s.mu)
	return s
}

// pause returns when no preview is running.
func (s *saves) pause() {
	if s.previews.Load() == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.previews.Load() > 0 {
		s.resumed.Wait()
	}
}

func (s *saves) signal() {
	select {
	case s.arrived <- struct{}{}:
	default:
	}
}

// add notes a save, and starts its preview. send reports whether any game got the assets.
func (s *saves) add(ctx context.Context, fresh []string, send func(revision int, c graph.Cooked) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.revision++
	s.last, s.untaken = time.Now(), append(s.untaken, fresh...)
	for _, path := range fresh {
		s.moved[path] = s.revision
	}
	s.signal()
	for p := range s.running {
		if !slices.ContainsFunc(p.fresh, func(path string) bool { return s.moved[path] != s.revision && isFile(path) }) {
			p.cancel() // All that it cooks has been saved again.
		}
	}
	if s.survey == nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	p, survey, revision, moved := &preview{fresh, cancel}, s.survey, s.revision, slices.Collect(maps.Keys(s.moved))
	s.running[p] = true
	s.previews.Add(1)
	survey.users.Go(func() {
		defer cancel()
		var sent atomic.Bool
		attempts := survey.Preview(ctx, sayer{}, moved, fresh, func(c graph.Cooked) {
			if send(revision, c) {
				sent.Store(true)
			}
		})
		if sent.Load() {
			time.Sleep(deliveryTime)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, p)
		s.attempts = append(s.attempts, attempts...)
		s.previews.Add(-1)
		s.resumed.Broadcast()
	})
}

// lose asks for a survey that makes an asset again.
func (s *saves) lose(checksum digest.Digest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lost = append(s.lost, checksum)
	s.signal()
}

// take returns the last revision, and the paths that have moved since the last call.
func (s *saves) take() (revision int, moved []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.arrived:
	default:
	}
	moved, s.untaken = s.untaken, nil
	return s.revision, moved
}

func (s *saves) pending() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.untaken) > 0
}

func (s *saves) sinceLast() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.last)
}

func (s *saves) takeAttempts() (attempts []graph.Attempt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	attempts, s.attempts = s.attempts, nil
	return attempts
}

// forSurvey returns what graph.NewSurvey takes.
func (s *saves) forSurvey() (before *graph.Survey, lost []digest.Digest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if lost, s.lost = s.lost, nil; s.survey != nil {
		before = s.survey.Survey
	}
	return before, lost
}

// surveyed has later previews start from a survey, or with nil has there be none.
func (s *saves) surveyed(survey *graph.Survey, revision int, attempts []graph.Attempt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.survey; old != nil {
		s.closing.Go(func() {
			old.users.Wait()
			old.Close()
		})
	}
	if s.survey = nil; survey != nil {
		s.survey = &previewer{Survey: survey}
	}
	maps.DeleteFunc(s.moved, func(_ string, at int) bool { return at <= revision })
	s.attempts = append(s.attempts, attempts...)
}

// close waits for the previews, whose context has ended.
func (s *saves) close() {
	s.surveyed(nil, 0, nil)
	s.closing.Wait()
}

// sayer observes a preview. It passes on what commands print, which the build that
// takes their results from the cache cannot.
type sayer struct{}

func (sayer) Expect()                        {}
func (sayer) Settled()                       {}
func (sayer) Started(graph.Step, int) func() { return func() {} }
func (sayer) Phase(string) func()            { return func() {} }
func (sayer) Say(text string)                { fmt.Fprintln(os.Stderr, progress.Printable(text)) }

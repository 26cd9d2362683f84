package watching

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/packing"
)

// deliveryTime is how long the cores are left to a game that has been sent something.
const deliveryTime = 50 * time.Millisecond

// saves is where the two roads meet. It numbers the saves, and previews each.
type saves struct {
	arrived   chan struct{} // there is something for take
	previews  atomic.Int32  // how many hold up the long road; changed under the lock
	headStart headStart

	mu       sync.Mutex
	resumed  *sync.Cond
	revision int
	last     time.Time
	untaken  []string
	lost     map[digest.Digest]bool // until a survey that knew of them has no error
	moved    map[string]int         // since the survey began, with the revision of each
	survey   *previewer
	running  map[*preview]bool
	attempts []buildlog.Attempt // since the last build
	recent   []buildlog.Attempt // since the last save
	held     time.Time          // since when there has always been a preview
	overdue  bool               // they have held up the long road for too long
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
	s := &saves{arrived: make(chan struct{}, 1), lost: map[digest.Digest]bool{}, moved: map[string]int{}, running: map[*preview]bool{}}
	s.resumed = sync.NewCond(&s.mu)
	return s
}

// pause returns when no preview is running, or one has followed another for too long.
func (s *saves) pause() {
	if s.previews.Load() == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.previews.Load() > 0 && !s.overdue {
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
func (s *saves) add(ctx context.Context, fresh []string, send func(revision int, c packing.Cooked) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.revision++
	s.recent = nil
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
	if s.previews.Add(1) == 1 {
		s.held, s.overdue = time.Now(), false
	}
	survey.users.Go(func() {
		defer cancel()
		var sent atomic.Bool
		// The build that takes these results from the cache cannot show what commands printed.
		attempts := survey.Preview(ctx, noting{console.Quiet, &s.headStart}, moved, fresh, func(c packing.Cooked) {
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
		s.remember(revision, attempts)
		s.previews.Add(-1)
		s.overdue = time.Since(s.held) > overdueTime
		s.resumed.Broadcast()
	})
}

// lose asks for a survey that makes an asset again.
func (s *saves) lose(checksum digest.Digest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lost[checksum] = true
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

func (s *saves) takeAttempts() (attempts []buildlog.Attempt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	attempts, s.attempts = s.attempts, nil
	return attempts
}

// remember keeps the attempts of a revision, if that is still the last. The caller holds the lock.
func (s *saves) remember(revision int, attempts []buildlog.Attempt) {
	if revision == s.revision {
		s.recent = append(s.recent, attempts...)
	}
}

// ran notes the attempts of a survey or build.
func (s *saves) ran(revision int, attempts []buildlog.Attempt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remember(revision, attempts)
}

func (s *saves) reusable() []buildlog.Attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.recent
}

// found forgets losses that a survey has made good.
func (s *saves) found(lost map[digest.Digest]bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.lost, func(checksum digest.Digest, _ bool) bool { return lost[checksum] })
}

// forSurvey returns what graph.NewSurvey takes.
func (s *saves) forSurvey() (before *graph.Survey, lost map[digest.Digest]bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.survey != nil {
		before = s.survey.Survey
	}
	return before, maps.Clone(s.lost)
}

// surveyed has later previews start from a survey, or with nil has there be none.
func (s *saves) surveyed(survey *graph.Survey, revision int, attempts []buildlog.Attempt) {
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

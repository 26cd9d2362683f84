package remote_test

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/testenv/cachetest"
)

func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestABadServerCostsABuildSecondsInAll(t *testing.T) {
	for _, c := range []struct {
		name, warning string
		result        func(context.Context) error
		most          time.Duration
	}{
		{"down", "is unavailable: the cause", func(context.Context) error { return fault(remote.Unavailable) }, 4 * time.Second},
		{"silent", "is too slow", silence, 9 * time.Second},
		{"slow", "keeps taking 2s", func(ctx context.Context) error { return sleep(ctx, 3*time.Second) }, 12 * time.Second},
		{"slow to fail", "is unavailable", func(ctx context.Context) error {
			_ = sleep(ctx, 3*time.Second)
			return fault(remote.Unavailable)
		}, 7 * time.Second},
		{"denying", "denied access", func(context.Context) error { return fault(remote.Denied) }, 0},
		{"no cache", "cannot be used", func(context.Context) error { return fault(remote.Refused) }, 0},
	} {
		for _, jobs := range []int{1, 200} {
			bubble(t, c.name, func(t *testing.T) {
				s := &server{result: c.result}
				g := s.guard()
				if took := build(jobs, 50, func() { _, _ = g.Result(t.Context(), action) }); took > c.most {
					t.Errorf("%d jobs took %v", jobs, took)
				}
				calls := s.calls.Load()
				if err := g.PutResult(t.Context(), action, nil); !errors.Is(err, remote.ErrStopped) || s.calls.Load() != calls || g.Reading() {
					t.Errorf("it is still asked: %v", err)
				}
				s.warned(t, c.warning)
			})
		}
	}
}

func TestRetriesBackOffAndRideOutARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		back := time.Now().Add(640 * time.Millisecond)
		s := &server{result: func(context.Context) error {
			if time.Now().Before(back) {
				return fault(remote.Unavailable)
			}
			return nil
		}}
		g := s.guard()
		ends := make(chan time.Time, 200)
		build(200, 1, func() { _, _ = g.Result(t.Context(), action); ends <- time.Now() })
		if stats := g.Stats(); stats.Hits != 200 || stats.Retries > 600 {
			t.Errorf("%+v", stats)
		}
		if (<-ends).Equal(time.Now()) {
			t.Error("all came back at once")
		}
		s.warned(t)
	})
}

func TestWhatIsRetried(t *testing.T) {
	busy := func(d time.Duration) error { return &remote.Fault{Kind: remote.Unavailable, Err: io.EOF, After: d} }
	for _, c := range []struct {
		err   error
		calls int64
		least time.Duration
	}{
		{remote.ErrMissing, 1, 0}, {io.EOF, 1, 0}, {fault(remote.Denied), 1, 0}, {fault(remote.Full), 1, 0}, {fault(remote.Corrupt), 1, 0},
		{fault(remote.Unavailable), 4, 650 * time.Millisecond}, {busy(time.Second), 4, 3 * time.Second}, {busy(time.Hour), 1, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := &server{result: func(context.Context) error { return c.err }}
			took := build(1, 1, func() { _, _ = s.guard().Result(t.Context(), action) })
			if s.calls.Load() != c.calls || took < c.least || took > 5*time.Second {
				t.Errorf("%#v: %d calls in %v", c.err, s.calls.Load(), took)
			}
		})
	}
}

func TestOnlyFrequentFailuresStopTheAsking(t *testing.T) {
	for oneIn, goesOn := range map[int64]bool{4: false, 100: true} {
		s := &server{}
		s.result = func(context.Context) error {
			if s.calls.Load()%oneIn == 0 {
				return fault(remote.Refused)
			}
			return remote.ErrMissing
		}
		g := s.guard()
		build(1, 2000, func() { _, _ = g.Result(t.Context(), action) })
		if g.Reading() != goesOn {
			t.Errorf("with one failure in %d, Reading is %v", oneIn, !goesOn)
		}
	}
}

func TestATrickleIsCutAndALongTransferIsNot(t *testing.T) {
	data := cachetest.Bytes("blob", 1<<20)
	for _, c := range []struct {
		name               string
		jobs, atOnce, rate int
		healthy            bool
	}{
		{"a slow line", 1, 0, 20 << 10, true},
		{"a line that many share", 16, 0, 4 << 10, true},
		{"a trickle", 1, 0, 100, false},
		{"many trickles", 16, 0, 100, false},
		{"a trickle after a good start", 1, 900 << 10, 1, false},
	} {
		bubble(t, c.name, func(t *testing.T) {
			s := &server{download: sends(data, c.atOnce, c.rate)}
			g, digest := s.guard(), remote.DigestOf(data)
			took := build(c.jobs, 1, func() {
				if err := g.Download(t.Context(), digest, new(cachetest.Buffer)); (err == nil) != c.healthy {
					t.Error(err)
				}
			})
			if c.healthy && g.Stats().Retries > 0 || !c.healthy && took > 12*time.Second {
				t.Errorf("%v, %+v", took, g.Stats())
			}
		})
	}
}

func TestAQueueIsNoStallAndHidesNone(t *testing.T) {
	var blobs []remote.Blob
	for i := range 16 {
		blobs = append(blobs, remote.BlobOf([]byte{byte(i)}))
	}
	for each, healthy := range map[time.Duration]bool{time.Second: true, time.Hour: false} {
		synctest.Test(t, func(t *testing.T) {
			slots := make(remote.Slots, 1)
			s := &server{upload: func(ctx context.Context, blobs []remote.Blob) error {
				return remote.EachBlob(ctx, blobs, func(ctx context.Context, _ remote.Blob) error {
					if err := slots.Take(ctx); err != nil {
						return err
					}
					defer slots.Release()
					return sleep(ctx, each)
				})
			}}
			g := s.guard()
			took := build(3, 1, func() {
				if err := g.Upload(t.Context(), blobs); (err == nil) != healthy {
					t.Error(err)
				}
			})
			if !healthy && took > 30*time.Second {
				t.Error(took)
			}
		})
	}
}

func TestFailingUploadsStopUploadsAlone(t *testing.T) {
	for kind, warning := range map[remote.Kind]string{remote.Full: "out of space", remote.Denied: "read-only", remote.Unavailable: "not shared"} {
		bubble(t, warning, func(t *testing.T) {
			s := &server{upload: func(context.Context, []remote.Blob) error { return fault(kind) }}
			g := s.guard()
			build(1, 100, func() { _ = g.PutResult(t.Context(), action, nil) })
			if _, err := g.Result(t.Context(), action); err != nil || g.Writing() || s.calls.Load() > 9 {
				t.Errorf("%v, after %d calls", err, s.calls.Load())
			}
			s.warned(t, warning)
			s.upload = nil
			time.Sleep(61 * time.Second)
			if err := g.PutResult(t.Context(), action, nil); err != nil {
				t.Errorf("a minute later: %v", err)
			}
		})
	}
}

func TestReadOnlySendsNothing(t *testing.T) {
	s := &server{}
	g := remote.Guard(s, remote.Options{ReadOnly: true})
	if g.Upload(t.Context(), nil) == nil || g.PutResult(t.Context(), action, nil) == nil || g.Writing() || !g.Reading() || s.calls.Load() > 0 {
		t.Error("it wrote")
	}
}

func TestAServerIsTriedAgainLaterAtNoCost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var up atomic.Bool
		s := &server{result: func(ctx context.Context) error {
			if up.Load() {
				return remote.ErrMissing
			}
			return silence(ctx)
		}}
		g := s.guard()
		ask := func() { _, _ = g.Result(t.Context(), action) }
		ask()
		calls := s.calls.Load()
		time.Sleep(time.Hour)
		if took := build(4, 10, ask); took > 0 {
			t.Errorf("a server that is still dead cost %v", took)
		}
		time.Sleep(time.Hour)
		if s.calls.Load() != calls+1 {
			t.Errorf("it was tried %d times", s.calls.Load()-calls)
		}
		up.Store(true)
		ask()
		synctest.Wait()
		if _, err := g.Result(t.Context(), action); !errors.Is(err, remote.ErrMissing) {
			t.Error(err)
		}
	})
}

func TestALongActionIsWaitedForWhileTheFarmAnswers(t *testing.T) {
	for _, alive := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			s := &server{execute: func(ctx context.Context) error {
				defer remote.Waiting(ctx)()
				return sleep(ctx, 10*time.Minute)
			}}
			if !alive {
				s.result = silence
			}
			g := s.guard()
			took := build(10, 1, func() {
				if _, err := g.Execute(t.Context(), action, nil, false); alive && err != nil || !alive && !errors.Is(err, remote.ErrStopped) {
					t.Error(err)
				}
			})
			if !alive && took > 15*time.Second || s.calls.Load() > 150 {
				t.Errorf("%v, and %d pings", took, s.calls.Load())
			}
		})
	}
}

func TestAFarmsRefusalHasAFarmsFix(t *testing.T) {
	s := &server{execute: func(context.Context) error { return fault(remote.Refused) }}
	_, _ = s.guard().Execute(t.Context(), action, nil, false)
	s.warned(t, "platform properties")
}

func TestAnInterruptedBuildBlamesNoServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &server{result: silence}
		g := s.guard()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		build(50, 1, func() {
			if _, err := g.Result(ctx, action); !errors.Is(err, context.DeadlineExceeded) {
				t.Error(err)
			}
		})
		time.AfterFunc(time.Second, func() { _ = g.Close() })
		if _, err := g.Result(t.Context(), action); !errors.Is(err, remote.ErrStopped) || g.Stats() != (remote.Stats{}) {
			t.Errorf("%v, %+v", err, g.Stats())
		}
		s.warned(t)
	})
}

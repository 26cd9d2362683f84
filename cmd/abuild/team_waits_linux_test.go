package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/abuild/abuild/internal/testenv/proxy"
	"github.com/abuild/abuild/internal/testenv/reapitest"
)

// chainOf is a project of commands that each need the one before.
func chainOf(t *testing.T, n int) *trial {
	w := newTrial(t, "-- abuild.toml --\nshare_weak = true\n-- 0.txt --\n")
	w.write("ASSETS", fmt.Sprintf(`
[genrule(name = "n%%d" %% i, srcs = ["%%d.txt" %% i], outs = ["%%d.txt" %% (i + 1)], cmd = "echo %%d > $@" %% i) for i in range(%d)]
filegroup(name = "all", srcs = ["%[1]d.txt"])`, n))
	return w
}

func TestTeamBacksOffAndStopsAsking(t *testing.T) {
	t.Parallel()
	const actions = 16
	all := sideBySide{T: t}
	defer all.Wait()
	for _, kind := range []string{"http", "grpc", "farm"} {
		all.run(kind, func(t *testing.T) {
			var mu sync.Mutex
			var calls []time.Time
			called := func() {
				mu.Lock()
				defer mu.Unlock()
				calls = append(calls, time.Now())
			}
			var s teamServer
			if kind == "http" {
				s, _ = nginxServer(t).behind(t, proxy.Fault{Up: proxy.Cut, Struck: called})
			} else {
				f := reapitest.NewFake(t, grpc.UnaryInterceptor(
					func(ctx context.Context, req any, _ *grpc.UnaryServerInfo, serve grpc.UnaryHandler) (any, error) {
						called()
						return serve(ctx, req)
					}))
				f.Set(reapitest.Switches{Down: true})
				if s = (teamServer{flag: "--remote-cache", url: f.URL}); kind == "farm" {
					s = s.asFarm()
				}
			}
			b := chainOf(t, actions).start(s.args()...).ends()
			mu.Lock()
			defer mu.Unlock()
			if len(b.cooked()) != actions || len(b.serverWarnings()) != 1 || len(calls) < 4 || len(calls) >= 2*actions { // Each would make four.
				t.Fatalf("%d cooks made %d calls\n%s", len(b.cooked()), len(calls), &b.stderr)
			}
			// A busy machine can only lengthen a pause.
			for i, least := range []time.Duration{50 * time.Millisecond, 150 * time.Millisecond, 450 * time.Millisecond} {
				if pause := calls[i+1].Sub(calls[i]); pause < least {
					t.Errorf("retry %d came after %v", i+1, pause)
				}
			}
		})
	}
}

// interrupted requires that Ctrl-C ends a build that would otherwise wait for an hour.
func (b *trialBuild) interrupted() {
	b.Helper()
	b.must(syscall.Kill(-b.cmd.Process.Pid, syscall.SIGINT))
	if b.ends().status != exitInterrupted {
		b.Errorf("status %d\n%s", b.status, &b.stderr)
	}
}

func TestTeamWaitsHoldNothingUp(t *testing.T) {
	t.Parallel()
	m := newTeam(smallProject(t))
	all := sideBySide{T: t}
	defer all.Wait()

	// The pak is written while the upload of its first entry stands still.
	uploading := func(t *testing.T, s teamServer, stalled func() bool) {
		w := m.member(t)
		b := w.start(s.args()...)
		w.eventually("the pak is written and an upload stalled", func() bool {
			_, err := os.Stat(w.path(trialOut + "all.pak"))
			return err == nil && stalled()
		})
		m.requireClean(b)
		b.interrupted()
		w.build("//:all").cooksNothing()
	}
	all.run("an upload to nginx", func(t *testing.T) {
		s, line := nginxServer(t).behind(t, proxy.Fault{Up: proxy.Stall, Mark: resultMark})
		uploading(t, s, func() bool { return line.Traffic().Harmed > 0 })
	})
	all.run("an upload by gRPC", func(t *testing.T) {
		writing, stall := context.WithCancel(t.Context())
		defer stall()
		f := reapitest.NewFake(t, grpc.StreamInterceptor(func(srv any, s grpc.ServerStream, info *grpc.StreamServerInfo, serve grpc.StreamHandler) error {
			if strings.HasSuffix(info.FullMethod, "/Write") {
				stall()
				<-s.Context().Done()
				return s.Context().Err()
			}
			return serve(srv, s)
		}))
		uploading(t, teamServer{flag: "--remote-cache", url: f.URL}, func() bool { return writing.Err() != nil })
	})

	for name, start := range map[string]func(*testing.T) teamServer{"nginx": nginxServer, "gRPC": fakeServer} {
		all.run("a download from "+name, func(t *testing.T) {
			s := start(t)
			m.fill(t, s.url)
			s, line := s.behind(t, proxy.Fault{Down: proxy.Stall, Mark: resultMark})
			w := m.member(t)
			b := w.start(s.args()...)
			w.eventually("a download stalled", func() bool { return line.Traffic().Harmed > 0 })
			b.interrupted()
			m.requireClean(w.build("//:all"))
		})
	}
}

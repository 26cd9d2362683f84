package reapi

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/testenv/cachetest"
)

func TestExecuteMendsWhatItCan(t *testing.T) {
	for name, c := range map[string]struct {
		switches
		executes, waits, runs int
	}{
		"healthy":             {switches{Instance: "a/b"}, 1, 0, 1},
		"inputs lost":         {switches{LoseInputs: 2}, 3, 0, 1},
		"streams dropped":     {switches{DropExecutions: 3}, 1, 3, 1},
		"operation forgotten": {switches{DropExecutions: 1, ForgetOperations: true}, 2, 1, 2},
	} {
		t.Run(name, func(t *testing.T) {
			f, client := start(t, c.switches)
			copies(t, client, cachetest.Bytes(name, 300<<10))
			wantCalls(t, f, "Execute", c.executes)
			wantCalls(t, f, "WaitExecution", c.waits)
			eventually(t, "each run has begun", func() bool { return len(f.Executed()) == c.runs })
		})
	}
}

func TestExecuteGivesUp(t *testing.T) {
	for name, c := range map[string]struct {
		switches
		kind  remote.Kind
		words string
	}{
		"inputs lost":     {switches{LoseInputs: 100}, remote.Refused, "keeps losing"},
		"streams dropped": {switches{DropExecutions: 100}, remote.Unavailable, "broke"},
		"full":            {switches{Full: true}, remote.Full, "no space"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, client := start(t, c.switches)
			j := newJob(t, "true", []byte(name))
			_, err := client.Execute(t.Context(), j.action, j.blobs, true)
			wantKind(t, err, c.kind, c.words)
		})
	}
}

// Only streams that break soon count as drops, so they cannot be what ends this.
func TestAFarmThatForgetsAnActionIsGivenItOnlyOnceMore(t *testing.T) {
	f, c := start(t, switches{DropExecutions: 100, ForgetOperations: true})
	j := newJob(t, "true", []byte("x"))
	_, err := c.Execute(t.Context(), j.action, j.blobs, true)
	wantKind(t, err, remote.Unavailable, "forgetting")
	wantCalls(t, f, "Execute", 2)
}

func TestInputsAreAskedAboutOnceUntilTheyAreLost(t *testing.T) {
	f, c := start(t, switches{})
	copies(t, c, []byte("x"))
	copies(t, c, []byte("x"))
	wantCalls(t, f, "FindMissingBlobs", 1)
	f.Evict()
	copies(t, c, []byte("x"))
}

func TestAFailedCommandIsAResponse(t *testing.T) {
	_, c := start(t, switches{})
	j := newJob(t, "echo why >&2; exit 3", []byte("x"))
	response, err := c.Execute(t.Context(), j.action, j.blobs, false)
	must(t, err)
	if response.Result.ExitCode != 3 {
		t.Errorf("got %v", response)
	}
	wantBlob(t, c, response.Result.StderrDigest, []byte("why\n"))

	j = newJob(t, "exec sleep 600", []byte("x"), func(a *repb.Action, _ *repb.Command, _ *repb.Directory) {
		a.Timeout = durationpb.New(10 * time.Millisecond)
	})
	response, err = c.Execute(t.Context(), j.action, j.blobs, false)
	must(t, err)
	if codes.Code(response.Status.GetCode()) != codes.DeadlineExceeded {
		t.Errorf("got %v", response)
	}
}

func TestAFarmThatIgnoresTheTimeoutIsLeft(t *testing.T) {
	_, c := start(t, switches{})
	j := newJob(t, "exec sleep 600", []byte("x"))
	_, err := c.Execute(remote.WithAbout(t.Context(), remote.About{Timeout: 50 * time.Millisecond}), j.action, j.blobs, true)
	wantKind(t, err, remote.Refused, "timeout")
}

func TestAnswersThatAreNoResult(t *testing.T) {
	failed := &longrunningpb.Operation_Error{Error: status.New(codes.Internal, "a worker died").Proto()}
	for words, c := range map[string]struct {
		op   *longrunningpb.Operation
		end  error
		kind remote.Kind
	}{
		"no response":   {&longrunningpb.Operation{Done: true}, nil, remote.Corrupt},
		"a worker died": {&longrunningpb.Operation{Done: true, Result: failed}, nil, remote.Unavailable},
		"ended before":  {nil, nil, remote.Unavailable},
		"no workers":    {nil, status.Error(codes.FailedPrecondition, "no workers"), remote.Refused},
	} {
		_, client := start(t, switches{}, streams(func(s grpc.ServerStream, _ func() error) error {
			if c.op != nil {
				return s.SendMsg(c.op)
			}
			return c.end
		}))
		_, err := client.Execute(t.Context(), remote.DigestOf([]byte("x")), nil, true)
		wantKind(t, err, c.kind, words)
	}
}

func TestLongActionsLeaveRoomForOtherCalls(t *testing.T) {
	const n = 2*streamsPerConnection + 50
	var running atomic.Int64
	_, c := start(t, switches{}, grpc.MaxConcurrentStreams(100), streams(func(s grpc.ServerStream, _ func() error) error {
		running.Add(1)
		<-s.Context().Done()
		return nil
	}))
	ctx, cancel := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	for i := range n {
		callers.Go(func() { _, _ = c.Execute(ctx, remote.DigestOf(fmt.Append(nil, i)), nil, true) })
	}
	eventually(t, "all are running", func() bool { return running.Load() == n })
	if _, err := c.Result(ctx, remote.DigestOf([]byte("x"))); !errors.Is(err, remote.ErrMissing) {
		t.Error(err)
	}
	cancel()
	callers.Wait()
}

// The fake's silence in other tests means something only if it can object.
func TestTheFakeRefusesWhatTheSpecForbids(t *testing.T) {
	f, c := start(t, switches{})
	refused := func(err error, words string) {
		t.Helper()
		if got := strings.Join(f.TakeRefusals(), "\n"); err == nil || !strings.Contains(got, words) {
			t.Errorf("got %v and the refusals %q, want %q", err, got, words)
		}
	}
	platform := func(names ...string) (p *repb.Platform) {
		p = &repb.Platform{}
		for _, name := range names {
			p.Properties = append(p.Properties, &repb.Platform_Property{Name: name})
		}
		return p
	}
	type (
		a = *repb.Action
		m = *repb.Command
		d = *repb.Directory
	)
	//nolint:staticcheck // The spec asks for the deprecated field too.
	for words, edit := range map[string]func(a, m, d){
		`"in" comes before "a"`:  func(_ a, _ m, d d) { d.Files = append(d.Files, &repb.FileNode{Name: "a", Digest: d.Files[0].Digest}) },
		`"in" comes before "in"`: func(_ a, _ m, d d) { d.Symlinks = []*repb.SymlinkNode{{Name: "in", Target: "x"}} },
		"one path segment":       func(_ a, _ m, d d) { d.Files[0].Name = "a/b" },
		"not uploaded first":     func(_ a, _ m, d d) { d.Files[0].Digest = remote.DigestOf([]byte("unsent")).Proto() },
		"environment variables": func(_ a, m m, _ d) {
			m.EnvironmentVariables = append(m.EnvironmentVariables, m.EnvironmentVariables...)
		},
		"output paths":        func(_ a, m m, _ d) { m.OutputPaths = []string{"out", "a"} },
		"not a relative path": func(_ a, m m, _ d) { m.OutputPaths, m.OutputFiles = []string{"../out"}, nil },
		"platform properties": func(a a, m m, _ d) { a.Platform, m.Platform = platform("b", "a"), platform("b", "a") },
		"not the same":        func(a a, _ m, _ d) { a.Platform = platform("os") },
	} {
		j := newJob(t, "true", []byte("x"), edit)
		_, err := c.Execute(t.Context(), j.action, j.blobs, true)
		refused(err, words)
	}

	ctx, j := t.Context(), newJob(t, "a result", []byte("x"))
	refused(c.PutResult(ctx, j.action, &repb.ActionResult{}), "Action was not uploaded first")
	must(t, c.Upload(ctx, j.blobs))
	refused(c.PutResult(ctx, j.action, &repb.ActionResult{ExitCode: 1}), "exit code 0")
	refused(c.PutResult(ctx, j.action, &repb.ActionResult{OutputFiles: []*repb.OutputFile{{Path: "other"}}}), "does not declare")
	for _, size := range []int{10, large} {
		wrong := remote.BlobOf(make([]byte, size))
		wrong.Digest.Hash[0]++
		refused(c.Upload(ctx, []remote.Blob{wrong}), "was sent as")
	}
	refused(upload(ctx, open(t, f.URL, "other"), nil), "the instance is")
	refused(c.findBatch(ctx, nil, []*item{{blob: remote.BlobOf(nil)}}), "the empty blob")
	refused(c.readBatch(ctx, &offers{}, []*item{{blob: remote.BlobOf(make([]byte, 1<<20+1))}}), "over the limit")
	refused(c.quick.use(ctx, func(ctx context.Context, conn *grpc.ClientConn) error {
		_, err := repb.NewCapabilitiesClient(conn).GetCapabilities(ctx, &repb.GetCapabilitiesRequest{})
		return err
	}), "no RequestMetadata")
}

package remote_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"

	"github.com/abuild/abuild/internal/remote"
)

// These tests run on synctest's clock, so their times are exact and cost nothing.

// server does as a test tells it, and answers at once where it is not told.
type server struct {
	result   func(context.Context) error
	download func(context.Context, io.WriterAt) error
	upload   func(context.Context, []remote.Blob) error
	execute  func(context.Context) error
	calls    atomic.Int64

	mu       sync.Mutex
	warnings []string
}

func (s *server) guard() *remote.Guarded {
	return remote.Guard(s, remote.Options{Name: "the cache", Warn: func(text string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.warnings = append(s.warnings, text)
	}})
}

// warned checks that there was one warning for each phrase.
func (s *server) warned(t *testing.T, phrases ...string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.warnings) != len(phrases) {
		t.Fatalf("got the warnings %q, want %q", s.warnings, phrases)
	}
	for i, phrase := range phrases {
		if !strings.Contains(s.warnings[i], phrase) {
			t.Errorf("%q lacks %q", s.warnings[i], phrase)
		}
	}
}

func (s *server) Result(ctx context.Context, _ remote.Digest) (*repb.ActionResult, error) {
	s.calls.Add(1)
	if s.result == nil {
		return &repb.ActionResult{}, nil
	}
	return &repb.ActionResult{}, s.result(ctx)
}

func (s *server) PutResult(ctx context.Context, _ remote.Digest, _ *repb.ActionResult) error {
	return s.Upload(ctx, nil)
}

func (s *server) Download(ctx context.Context, _ remote.Digest, w io.WriterAt) error {
	s.calls.Add(1)
	return s.download(ctx, w)
}

func (s *server) Upload(ctx context.Context, blobs []remote.Blob) error {
	s.calls.Add(1)
	if s.upload == nil {
		return nil
	}
	return s.upload(ctx, blobs)
}

func (s *server) Execute(ctx context.Context, _ remote.Digest, _ []remote.Blob, _ bool) (*repb.ExecuteResponse, error) {
	return &repb.ExecuteResponse{}, s.execute(ctx)
}

func (s *server) Close() error { return nil }

var action = remote.DigestOf([]byte("action"))

func fault(kind remote.Kind) error { return &remote.Fault{Kind: kind, Err: errors.New("the cause")} }

func silence(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// sends is a download of some bytes at once, then the rest at a rate a second.
func sends(data []byte, atOnce, rate int) func(context.Context, io.WriterAt) error {
	return func(ctx context.Context, w io.WriterAt) error {
		_, err := w.WriteAt(data[:atOnce], 0)
		for at := atOnce; at < len(data) && err == nil; at += rate {
			if err = sleep(ctx, time.Second); err == nil {
				_, err = w.WriteAt(data[at:min(at+rate, len(data))], int64(at))
			}
		}
		return err
	}
}

// build makes calls from some goroutines, and returns how long they took.
func build(jobs, each int, call func()) time.Duration {
	began := time.Now()
	var all sync.WaitGroup
	for range jobs {
		all.Go(func() {
			for range each {
				call()
			}
		})
	}
	all.Wait()
	return time.Since(began)
}

package actions

import (
	"context"
	"errors"
	"io"
	"sync"
	"testing"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/protobuf/proto"

	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/work"
	"github.com/abuild/abuild/sandbox"
)

// server is a shared cache in memory.
type server struct {
	sync.Mutex
	results  map[remote.Digest]*repb.ActionResult
	blobs    map[remote.Digest][]byte
	calls    int
	warnings []string
	// beforeResult and beforeUpload are called without the lock.
	beforeResult, beforeUpload func(context.Context) error
}

func newServer() *server {
	nothing := func(context.Context) error { return nil }
	return &server{
		results: map[remote.Digest]*repb.ActionResult{}, blobs: map[remote.Digest][]byte{},
		beforeResult: nothing, beforeUpload: nothing,
	}
}

func (s *server) call() (done func()) {
	s.Lock()
	s.calls++
	return s.Unlock
}

func (s *server) Result(ctx context.Context, action remote.Digest) (*repb.ActionResult, error) {
	if err := s.beforeResult(ctx); err != nil {
		return nil, err
	}
	defer s.call()()
	if result := s.results[action]; result != nil {
		return result, nil
	}
	return nil, remote.ErrMissing
}

func (s *server) PutResult(_ context.Context, action remote.Digest, result *repb.ActionResult) error {
	defer s.call()()
	var a repb.Action
	err := proto.Unmarshal(s.blobs[action], &a)
	if command, _ := remote.ParseDigest(a.GetCommandDigest()); err != nil || s.blobs[command] == nil {
		return errors.New("the action and its command must come first")
	}
	s.results[action] = result
	return nil
}

func (s *server) Download(_ context.Context, blob remote.Digest, w io.WriterAt) error {
	done := s.call()
	data, ok := s.blobs[blob]
	if done(); !ok {
		return remote.ErrMissing
	}
	_, err := w.WriteAt(data, 0)
	return err
}

func (s *server) Upload(ctx context.Context, blobs []remote.Blob) error {
	if err := s.beforeUpload(ctx); err != nil {
		return err
	}
	defer s.call()()
	for _, blob := range blobs {
		r, err := blob.Open()
		if err != nil {
			return err
		}
		data, err := io.ReadAll(r)
		if r.Close(); err != nil {
			return err
		}
		s.blobs[blob.Digest] = data
	}
	return nil
}

func (*server) Close() error { return nil }

func (s *server) team() remote.Team {
	warn := func(text string) {
		s.Lock()
		defer s.Unlock()
		s.warnings = append(s.warnings, text)
	}
	return remote.Team{CacheID: "memory", Cache: remote.Guard(s, remote.Options{Patience: time.Hour, Warn: warn})}
}

// machine has an empty local cache.
func (s *server) machine(t *testing.T, o Options) fixture {
	weak := o.Remote.ShareWeak
	o.Remote = s.team()
	o.Remote.ShareWeak = weak
	return newFixture(t, o)
}

// again is the next build on the same machine.
func (f fixture) again(team remote.Team) fixture {
	o := f.Options
	o.Remote = team
	f.Runner = NewRunner(o)
	f.Cleanup(f.Close)
	return f
}

// share cooks a job and waits for its upload.
func (f fixture) share(j *job) work.Result {
	f.Helper()
	result, _ := f.cook(j)
	f.Flush(f.Context())
	return result
}

var inProcess = Options{Sandbox: sandbox.Off}

package reapi

import (
	"bytes"
	"context"
	"io"
	"runtime"
	"testing"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/testenv/cachetest"
	"github.com/abuild/abuild/internal/testenv/reapitest"
)

type switches = reapitest.Switches

// large takes several messages of a stream.
const large = 3*chunkBytes + 7

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, url, instance string) *Client {
	t.Helper()
	c, err := Open(url, instance, nil)
	must(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func start(t testing.TB, s switches, options ...grpc.ServerOption) (*reapitest.Fake, *Client) {
	t.Helper()
	f := reapitest.NewFake(t, options...)
	f.Set(s)
	return f, open(t, f.URL, s.Instance)
}

// patient has the guard's retries, and no deadline that a slow machine could miss.
func patient(c *Client) *remote.Guarded { return remote.Guard(c, remote.Options{Patience: time.Hour}) }

// unary and streams put a function before the fake's handlers.
func unary(f func(ctx context.Context, req any, serve grpc.UnaryHandler) (any, error)) grpc.ServerOption {
	return grpc.ChainUnaryInterceptor(func(ctx context.Context, req any, _ *grpc.UnaryServerInfo, serve grpc.UnaryHandler) (any, error) {
		return f(ctx, req, serve)
	})
}

func streams(f func(s grpc.ServerStream, serve func() error) error) grpc.ServerOption {
	return grpc.ChainStreamInterceptor(func(srv any, s grpc.ServerStream, _ *grpc.StreamServerInfo, serve grpc.StreamHandler) error {
		return f(s, func() error { return serve(srv, s) })
	})
}

func upload(ctx context.Context, c remote.Cache, all ...[]byte) error {
	var blobs []remote.Blob
	for _, data := range all {
		blobs = append(blobs, remote.BlobOf(data))
	}
	return c.Upload(ctx, blobs)
}

func download(ctx context.Context, c remote.Cache, data []byte) error {
	return c.Download(ctx, remote.DigestOf(data), &cachetest.Buffer{})
}

func wantBlob(t testing.TB, c remote.Cache, d *repb.Digest, want []byte) {
	t.Helper()
	digest, err := remote.ParseDigest(d)
	var got cachetest.Buffer
	if err == nil {
		err = c.Download(t.Context(), digest, &got)
	}
	if err != nil || !bytes.Equal(got.Data, want) {
		t.Errorf("a blob of %d bytes came back as %d others: %v", len(want), len(got.Data), err)
	}
}

func wantData(t testing.TB, c remote.Cache, data []byte) {
	t.Helper()
	wantBlob(t, c, remote.DigestOf(data).Proto(), data)
}

func wantCalls(t testing.TB, f *reapitest.Fake, method string, n int) {
	t.Helper()
	if got := f.Calls(method); got != n {
		t.Errorf("%s was called %d times, and not %d", method, got, n)
	}
}

func wantKind(t testing.TB, err error, kind remote.Kind, words string) {
	t.Helper()
	if err == nil || remote.KindOf(err) != kind || !bytes.Contains([]byte(err.Error()), []byte(words)) {
		t.Errorf("got %v (kind %d), want kind %d with %q", err, remote.KindOf(err), kind, words)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

// opening returns a blob that calls a function before it is read.
func opening(data []byte, before func() error) remote.Blob {
	b := remote.BlobOf(data)
	b.Open = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), before() }
	return b
}

// job is an action that runs a script, with the input "in" and the output "out".
type job struct {
	action remote.Digest
	blobs  []remote.Blob
}

func newJob(t testing.TB, script string, input []byte, edit ...func(*repb.Action, *repb.Command, *repb.Directory)) job {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the action is a shell script")
	}
	var j job
	add := func(data []byte, err error) *repb.Digest {
		must(t, err)
		j.blobs = append(j.blobs, remote.BlobOf(data))
		return remote.DigestOf(data).Proto()
	}
	root := &repb.Directory{Files: []*repb.FileNode{{Name: "in", Digest: add(input, nil)}}}
	action, command := &repb.Action{}, &repb.Command{
		Arguments:            []string{"/bin/sh", "-c", script},
		EnvironmentVariables: []*repb.Command_EnvironmentVariable{{Name: "PATH", Value: "/usr/bin:/bin"}},
		OutputPaths:          []string{"out"},
		OutputFiles:          []string{"out"}, //nolint:staticcheck // Bazel's server reads no other.
	}
	for _, f := range edit {
		f(action, command, root)
	}
	action.InputRootDigest, action.CommandDigest = add(proto.Marshal(root)), add(proto.Marshal(command))
	add(proto.Marshal(action))
	j.action = j.blobs[len(j.blobs)-1].Digest
	return j
}

// copies runs a job whose output is its input twice over.
func copies(t *testing.T, c remote.Executor, input []byte) {
	t.Helper()
	j := newJob(t, "cat in in >out; echo done", input)
	response, err := c.Execute(t.Context(), j.action, j.blobs, true)
	must(t, err)
	if r := response.Result; r.ExitCode != 0 || len(r.OutputFiles) != 1 {
		t.Fatalf("got %v", response)
	}
	wantBlob(t, c, response.Result.OutputFiles[0].Digest, bytes.Repeat(input, 2))
	wantBlob(t, c, response.Result.StdoutDigest, []byte("done\n"))
}

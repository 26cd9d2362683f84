// Package cachetest checks what every [remote.Cache] must do, whatever its protocol.
package cachetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/protobuf/proto"

	"github.com/abuild/abuild/internal/remote"
)

// Buffer is a place to download to.
type Buffer struct{ Data []byte }

// WriteAt implements [io.WriterAt].
func (b *Buffer) WriteAt(p []byte, offset int64) (int, error) {
	b.Data = append(b.Data, make([]byte, max(int(offset)+len(p)-len(b.Data), 0))...)
	return copy(b.Data[offset:], p), nil
}

// Bytes returns noise that differs for each name.
func Bytes(name string, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8(remote.DigestOf([]byte(name)).Hash).Read(data)
	return data
}

// Run checks plain transports, which it closes. They may all be of one server, used or not.
// except names the checks of what a server need not do, and this one does not.
func Run(t *testing.T, open func(t *testing.T) remote.Cache, except ...string) {
	for _, c := range []struct {
		name  string
		check func(*testing.T, remote.Cache)
	}{
		{"WhatWasNeverStoredIsMissing", missing},
		{"BlobsOfEverySizeComeBack", sizes},
		{"TheLastResultWins", lastResult},
		{"ALargeBlobIsSentOnceUnlessItIsToBeReplaced", sentOnce},
		{"ABlobThatFailsHalfwayIsNotKept", halfway},
		{"AWritersErrorIsReturned", writerFails},
		{"ACancelledCallFails", cancelled},
		{"ManyCallersShareBlobs", many},
	} {
		if slices.Contains(except, c.name) {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			cache := open(t)
			c.check(t, cache)
			must(t, cache.Close())
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func has(ctx context.Context, c remote.Cache, data []byte) error {
	var got Buffer
	if err := c.Download(ctx, remote.DigestOf(data), &got); err != nil {
		return err
	}
	if !bytes.Equal(got.Data, data) {
		return fmt.Errorf("a blob of %d bytes came back as %d others", len(data), len(got.Data))
	}
	return nil
}

// store keeps a result as the spec has it, after its output, action and command.
func store(ctx context.Context, c remote.Cache, name string, output []byte) (remote.Digest, *repb.ActionResult, error) {
	command, _ := proto.Marshal(&repb.Command{Arguments: []string{"cook", name}, OutputPaths: []string{"out"}})
	action, _ := proto.Marshal(&repb.Action{CommandDigest: remote.DigestOf(command).Proto(), InputRootDigest: remote.DigestOf(nil).Proto()})
	result := &repb.ActionResult{OutputFiles: []*repb.OutputFile{{Path: "out", Digest: remote.DigestOf(output).Proto()}}}
	err := c.Upload(ctx, []remote.Blob{remote.BlobOf(output), remote.BlobOf(command), remote.BlobOf(action)})
	if err == nil {
		err = c.PutResult(ctx, remote.DigestOf(action), result)
	}
	return remote.DigestOf(action), result, err
}

func roundTrip(ctx context.Context, c remote.Cache, name string, output []byte) error {
	action, want, err := store(ctx, c, name, output)
	if err != nil {
		return err
	}
	got, err := c.Result(ctx, action)
	if err != nil {
		return err
	}
	if len(got.GetOutputFiles()) != 1 || !proto.Equal(got.GetOutputFiles()[0].GetDigest(), want.GetOutputFiles()[0].GetDigest()) {
		return fmt.Errorf("got %v, want %v", got, want)
	}
	return has(ctx, c, output)
}

func missing(t *testing.T, c remote.Cache) {
	data := Bytes(t.Name(), 100)
	if _, err := c.Result(t.Context(), remote.DigestOf(data)); !errors.Is(err, remote.ErrMissing) {
		t.Errorf("a result: %v", err)
	}
	if err := has(t.Context(), c, data); !errors.Is(err, remote.ErrMissing) {
		t.Errorf("a blob: %v", err)
	}
}

func sizes(t *testing.T, c remote.Cache) {
	var all [][]byte
	blobs := []remote.Blob{{Digest: remote.DigestOf(nil), Open: func() (io.ReadCloser, error) {
		return nil, errors.New("the empty blob was opened")
	}}}
	for _, size := range []int{1, 32<<10 - 1, 32 << 10, 1<<20 + 1, 4 << 20} {
		all = append(all, Bytes(t.Name(), size))
		blobs = append(blobs, remote.BlobOf(all[len(all)-1]))
	}
	must(t, c.Upload(t.Context(), nil))
	must(t, c.Upload(t.Context(), append(blobs, blobs[1])))
	for _, data := range append(all, nil) {
		must(t, has(t.Context(), c, data))
	}
}

func lastResult(t *testing.T, c remote.Cache) {
	must(t, roundTrip(t.Context(), c, t.Name(), []byte("first")))
	must(t, roundTrip(t.Context(), c, t.Name(), []byte("second")))
}

func sentOnce(t *testing.T, c remote.Cache) {
	data := Bytes(t.Name(), 2<<20)
	blob, opened := remote.BlobOf(data), make(chan struct{}, 16)
	must(t, c.Upload(t.Context(), []remote.Blob{blob}))
	blob.Open = func() (io.ReadCloser, error) {
		opened <- struct{}{}
		return remote.BlobOf(data).Open()
	}
	must(t, c.Upload(t.Context(), []remote.Blob{blob}))
	if len(opened) > 0 {
		t.Error("a blob that the server has was read again")
	}
	blob.Replace = true
	must(t, c.Upload(t.Context(), []remote.Blob{blob}))
	if len(opened) == 0 {
		t.Error("a blob to be replaced was not sent")
	}
}

var errDisk = errors.New("the disk has failed")

type failing struct{}

func (failing) Read([]byte) (int, error)           { return 0, errDisk }
func (failing) WriteAt([]byte, int64) (int, error) { return 0, errDisk }

func halfway(t *testing.T, c remote.Cache) {
	for _, size := range []int{100, 5 << 20} {
		data := Bytes(t.Name(), size)
		blob := remote.Blob{Digest: remote.DigestOf(data), Open: func() (io.ReadCloser, error) {
			return io.NopCloser(io.MultiReader(bytes.NewReader(data[:size/2]), failing{})), nil
		}}
		if c.Upload(t.Context(), []remote.Blob{blob}) == nil {
			t.Errorf("half of %d bytes were sent with no error", size)
		}
		if err := has(t.Context(), c, data); !errors.Is(err, remote.ErrMissing) {
			t.Errorf("after half of %d bytes: %v", size, err)
		}
	}
}

func writerFails(t *testing.T, c remote.Cache) {
	blob := remote.BlobOf(Bytes(t.Name(), 100))
	must(t, c.Upload(t.Context(), []remote.Blob{blob}))
	if err := c.Download(t.Context(), blob.Digest, failing{}); !errors.Is(err, errDisk) {
		t.Errorf("got %v", err)
	}
}

func cancelled(t *testing.T, c remote.Cache) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.Result(ctx, remote.DigestOf([]byte(t.Name()))); err == nil || errors.Is(err, remote.ErrMissing) {
		t.Errorf("got %v", err)
	}
	must(t, roundTrip(t.Context(), c, t.Name(), []byte("still usable")))
}

func many(t *testing.T, c remote.Cache) {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	var callers sync.WaitGroup
	for i := range 300 {
		callers.Go(func() {
			if err := roundTrip(ctx, c, fmt.Sprint(t.Name(), i), Bytes(fmt.Sprint(t.Name(), i%10), 1000)); err != nil {
				t.Errorf("caller %d: %v", i, err)
			}
		})
	}
	callers.Wait()
}

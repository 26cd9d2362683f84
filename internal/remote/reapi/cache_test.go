package reapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	bspb "google.golang.org/genproto/googleapis/bytestream"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/testenv/cachetest"
)

func TestItIsACache(t *testing.T) {
	for name, s := range map[string]switches{
		"modern": {Instance: "studio/main", Zstd: true, Inline: true, BatchLimit: 4 << 20},
		"meagre": {BatchLimit: 2000, NoBatchRead: true, NoResume: true},
	} {
		t.Run(name, func(t *testing.T) {
			cachetest.Run(t, func(t *testing.T) remote.Cache {
				_, c := start(t, s)
				return c
			})
		})
	}
}

func TestOpenRefusesBadNamesAndCallsNobody(t *testing.T) {
	f, _ := start(t, switches{})
	for _, bad := range [][2]string{{"http://" + f.Addr, ""}, {"grpc://", ""}, {f.URL, "a/blobs/b"}, {f.URL, "\xff"}} {
		if _, err := Open(bad[0], bad[1], nil); err == nil {
			t.Errorf("%q was opened", bad)
		}
	}
	c := open(t, f.URL, "")
	if c.quick.lines != nil || c.bulk.lines != nil || f.Calls() > 0 {
		t.Error("it connected before it was used")
	}
}

func TestCapabilitiesAreHeeded(t *testing.T) {
	ctx, data := t.Context(), []byte("eleven bytes")
	f, c := start(t, switches{NoSHA256: true})
	wantKind(t, upload(ctx, c, data), remote.Refused, "BLAKE3")
	wantKind(t, download(ctx, c, data), remote.Refused, "BLAKE3")
	if f.Calls() != 1 {
		t.Errorf("%d calls", f.Calls())
	}

	f, c = start(t, switches{ReadOnly: true})
	wantKind(t, upload(ctx, c, data), remote.Denied, "may not store")
	wantKind(t, c.PutResult(ctx, remote.DigestOf(data), &repb.ActionResult{}), remote.Denied, "may not store")
	if f.Calls() != 1 {
		t.Errorf("%d calls", f.Calls())
	}
	copies(t, c, data) // a farm that keeps results to itself still takes inputs

	_, c = start(t, switches{BlobLimit: 5, NoExecution: true})
	wantKind(t, upload(ctx, c, data), remote.TooLarge, "at most 5")
	_, err := c.Execute(ctx, remote.DigestOf(data), nil, true)
	wantKind(t, err, remote.Refused, "does not run actions")

	_, c = start(t, switches{FailCalls: 1})
	wantKind(t, upload(ctx, c, data), remote.Unavailable, "down")
	must(t, upload(ctx, c, data))
}

func TestCallsOfManyGoroutinesShareBatches(t *testing.T) {
	const n = 400
	gate := make(chan struct{})
	var held atomic.Int64
	f, c := start(t, switches{}, unary(func(ctx context.Context, req any, serve grpc.UnaryHandler) (any, error) {
		if r, ok := req.(*repb.BatchReadBlobsRequest); ok {
			held.Add(int64(len(r.Digests)))
			select {
			case <-gate:
			case <-ctx.Done():
			}
		}
		return serve(ctx, req)
	}))
	var all [][]byte
	for i := range n {
		all = append(all, cachetest.Bytes(fmt.Sprint(i), 5000))
	}
	must(t, upload(t.Context(), c, all...))
	wantCalls(t, f, "FindMissingBlobs", 1)
	wantCalls(t, f, "BatchUpdateBlobs", 3)

	var callers sync.WaitGroup
	for _, data := range all {
		callers.Go(func() { wantData(t, c, data) })
	}
	// One that gives up, and one whose blob is gone, take nothing from the others of their batch.
	impatient, giveUp := context.WithCancel(t.Context())
	callers.Go(func() { _ = download(impatient, c, all[0]) })
	callers.Go(func() {
		if err := download(t.Context(), c, []byte("never sent")); !errors.Is(err, remote.ErrMissing) {
			t.Error(err)
		}
	})
	eventually(t, "all have asked", func() bool {
		c.reads.mu.Lock()
		defer c.reads.mu.Unlock()
		return int(held.Load())+len(c.reads.queue) > n
	})
	giveUp()
	close(gate)
	callers.Wait()
	if calls := f.Calls("BatchReadBlobs", "Read"); calls > 2*batchesInFlight {
		t.Errorf("%d blobs took %d calls", n, calls)
	}
}

func TestEachItemOfABatchIsChecked(t *testing.T) {
	good, bad := []byte("good"), []byte("bad")
	for name, c := range map[string]struct {
		edit  func(r *repb.BatchUpdateBlobsResponse)
		kind  remote.Kind
		words string
	}{
		"failed": {func(r *repb.BatchUpdateBlobsResponse) {
			r.Responses[0].Status = status.New(codes.ResourceExhausted, "quota").Proto()
		}, remote.Full, "quota"},
		"left out": {func(r *repb.BatchUpdateBlobsResponse) { r.Responses = r.Responses[1:] }, remote.Unavailable, "left out"},
		"repeated": {func(r *repb.BatchUpdateBlobsResponse) { r.Responses[0] = r.Responses[1] }, remote.Unavailable, "left out"},
	} {
		t.Run(name, func(t *testing.T) {
			_, client := start(t, switches{}, unary(func(ctx context.Context, req any, serve grpc.UnaryHandler) (any, error) {
				reply, err := serve(ctx, req)
				if r, ok := reply.(*repb.BatchUpdateBlobsResponse); ok {
					c.edit(r)
				}
				return reply, err
			}))
			wantKind(t, upload(t.Context(), client, good, bad), c.kind, c.words)
		})
	}
}

func TestBatchesThatAreTooLargeBecomeStreams(t *testing.T) {
	f, c := start(t, switches{}, grpc.MaxRecvMsgSize(600<<10))
	a, b, d := cachetest.Bytes("a", 250<<10), cachetest.Bytes("b", 250<<10), cachetest.Bytes("d", 250<<10)
	must(t, upload(t.Context(), c, a, b, d))
	wantCalls(t, f, "Write", 3)
	wantData(t, c, d)
}

func TestABlobIsNotSentTwiceAtOnce(t *testing.T) {
	for _, size := range []int{100, large} {
		// This fake always says that the blob is missing.
		_, c := start(t, switches{EarlyWrite: true})
		data := cachetest.Bytes("tool", size)
		var open, most atomic.Int64
		gate := make(chan struct{})
		var callers sync.WaitGroup
		for i := range 20 {
			own := fmt.Append(nil, "input ", i)
			tool := opening(data, func() error {
				if open.Add(1) > 1 {
					most.Add(1)
				}
				<-gate
				open.Add(-1)
				return nil
			})
			callers.Go(func() {
				if err := c.Upload(t.Context(), []remote.Blob{tool, remote.BlobOf(own)}); err != nil {
					t.Error(err)
				}
			})
		}
		eventually(t, "all have claimed their blobs", func() bool {
			c.uploads.mu.Lock()
			defer c.uploads.mu.Unlock()
			return len(c.uploads.present)+len(c.uploads.flights) == 21 && open.Load() > 0
		})
		close(gate)
		callers.Wait()
		if most.Load() > 0 {
			t.Errorf("%d bytes were being sent %d more times", size, most.Load())
		}
		wantData(t, c, data)
	}
}

func TestAnotherSendsWhatItsSenderCouldNotRead(t *testing.T) {
	f, c := start(t, switches{})
	data, marker := cachetest.Bytes("shared", large), []byte("the second caller's own")
	opened, failed := make(chan struct{}), make(chan error)
	go func() {
		failed <- c.Upload(t.Context(), []remote.Blob{opening(data, func() error {
			close(opened)
			eventually(t, "the second waits", func() bool { return f.Stored(remote.DigestOf(marker).Proto()) > 0 })
			return errors.New("unreadable")
		})})
	}()
	<-opened
	must(t, upload(t.Context(), c, data, marker))
	wantKind(t, <-failed, remote.Refused, "unreadable")
	wantData(t, c, data)
}

func TestUploadSendsAgainWhatWasEvicted(t *testing.T) {
	f, c := start(t, switches{})
	for range 2 {
		must(t, upload(t.Context(), c, []byte("x")))
		wantData(t, c, []byte("x"))
		f.Evict()
	}
}

func TestAWriteMayEndEarly(t *testing.T) {
	for _, zstd := range []bool{false, true} {
		f, c := start(t, switches{EarlyWrite: true, Zstd: zstd})
		data := cachetest.Bytes("early", 2*large)
		d := f.Put(data)
		must(t, upload(t.Context(), c, data))
		wantCalls(t, f, "Write", 1)
		if f.Stored(d) != 1 {
			t.Error("the write did not end early")
		}
	}
}

func TestABlobThatAlreadyExistsIsUploaded(t *testing.T) {
	exists := status.New(codes.AlreadyExists, "it has that one")
	_, c := start(t, switches{}, streams(func(grpc.ServerStream, func() error) error { return exists.Err() }),
		unary(func(ctx context.Context, req any, serve grpc.UnaryHandler) (any, error) {
			if _, ok := req.(*repb.BatchUpdateBlobsRequest); ok {
				return &repb.BatchUpdateBlobsResponse{Responses: []*repb.BatchUpdateBlobsResponse_Response{{Status: exists.Proto()}}}, nil
			}
			return serve(ctx, req)
		}))
	must(t, upload(t.Context(), c, []byte("small"), make([]byte, large)))
}

func TestAShortWriteIsAFailure(t *testing.T) {
	_, c := start(t, switches{}, streams(func(s grpc.ServerStream, _ func() error) error {
		return s.SendMsg(&bspb.WriteResponse{CommittedSize: 5})
	}))
	wantKind(t, upload(t.Context(), c, make([]byte, large)), remote.Unavailable, "kept 5 bytes")
}

func TestBrokenTransfersGoOn(t *testing.T) {
	data := cachetest.Bytes("broken", large)
	f, c := start(t, switches{DropWrites: 1, DropReads: 2})
	must(t, upload(t.Context(), c, data))
	wantData(t, c, data)
	wantCalls(t, f, "Write", 2)
	wantCalls(t, f, "Read", 3)

	// Where a write cannot be resumed, the guard starts it again.
	for _, s := range []switches{{DropWrites: 1, NoResume: true}, {DropWrites: 1, DropReads: 1, Zstd: true}} {
		f, c = start(t, s)
		must(t, upload(t.Context(), patient(c), data))
		wantData(t, c, data)
		wantCalls(t, f, "Write", 2)
		wantCalls(t, f, "Read", 1+s.DropReads)
	}
}

func TestAReadStartsAgainWhereOffsetsAreIgnored(t *testing.T) {
	data := cachetest.Bytes("whole", large)
	var reads atomic.Int64
	_, c := start(t, switches{}, streams(func(s grpc.ServerStream, _ func() error) error {
		if reads.Add(1) == 1 {
			_ = s.SendMsg(&bspb.ReadResponse{Data: data[:1000]})
			return status.Error(codes.Unavailable, "broken")
		}
		return s.SendMsg(&bspb.ReadResponse{Data: data})
	}))
	wantData(t, patient(c), data)
}

func TestAReadThatBreaksAfterItsLastByteIsWhole(t *testing.T) {
	data := cachetest.Bytes("whole", large)
	var reads atomic.Int64
	_, c := start(t, switches{}, streams(func(s grpc.ServerStream, _ func() error) error {
		if reads.Add(1) > 1 {
			return status.Error(codes.OutOfRange, "nothing is left")
		}
		_ = s.SendMsg(&bspb.ReadResponse{Data: data})
		return status.Error(codes.Unavailable, "broken")
	}))
	wantData(t, c, data)
}

func TestAStreamOfTheWrongSizeIsCorrupt(t *testing.T) {
	data := make([]byte, large)
	for _, c := range []struct {
		zstd  bool
		sent  []byte
		words string
	}{
		{false, data[1:], "and not"},
		{false, append(data, 0), "more than"},
		{true, shrink(data[1:]), "and not"},
		{true, shrink(make([]byte, 4*large)), "more than"},
		{true, []byte("no zstd at all"), "decompress"},
	} {
		_, client := start(t, switches{Zstd: c.zstd}, streams(func(s grpc.ServerStream, _ func() error) error {
			return s.SendMsg(&bspb.ReadResponse{Data: c.sent})
		}))
		var got cachetest.Buffer
		wantKind(t, client.Download(t.Context(), remote.DigestOf(data), &got), remote.Corrupt, c.words)
		if len(got.Data) > len(data) {
			t.Errorf("%d bytes were written", len(got.Data))
		}
	}
	_, err := expand(shrink(data), remote.DigestOf(data[:10]))
	wantKind(t, err, remote.Corrupt, "decompress")
}

func TestCompressionSparesTheLine(t *testing.T) {
	_, c := start(t, switches{Zstd: true})
	small, big := bytes.Repeat([]byte("small"), 40_000), bytes.Repeat([]byte("big"), large)
	must(t, upload(t.Context(), c, small, big))
	wantData(t, c, small)
	wantData(t, c, big)
	if n := c.traffic.Load(); n > 50_000 {
		t.Errorf("%d bytes passed", n)
	}
}

func TestInlinedOutputsNeedNoOtherCall(t *testing.T) {
	f, c := start(t, switches{Inline: true})
	j := newJob(t, "cat in >out; echo done", []byte("inlined"))
	ctx := remote.WithAbout(t.Context(), remote.About{Outputs: []string{"out"}})
	response, err := c.Execute(ctx, j.action, j.blobs, true)
	must(t, err)
	cached, err := c.Result(ctx, j.action)
	must(t, err)
	for _, r := range []*repb.ActionResult{response.Result, cached} {
		if r.OutputFiles[0].Contents != nil || r.StdoutRaw != nil {
			t.Errorf("bytes that nobody has checked are in %v", r)
		}
		wantBlob(t, c, r.OutputFiles[0].Digest, []byte("inlined"))
		wantBlob(t, c, r.StdoutDigest, []byte("done\n"))
	}
	wantCalls(t, f, "BatchReadBlobs", 0)
	if c.inlined.bytes != 0 || len(c.inlined.blobs) != 0 {
		t.Errorf("%d bytes are still kept", c.inlined.bytes)
	}

	f.Set(switches{Inline: true, WrongBytes: true})
	_, err = c.Result(ctx, j.action)
	must(t, err)
	f.Set(switches{})
	wantData(t, c, []byte("inlined"))
}

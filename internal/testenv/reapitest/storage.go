package reapitest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"github.com/klauspost/compress/zstd"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// key is a digest. The fake shares no code with the client, so that they cannot be wrong together.
type key struct {
	hash string
	size int64
}

func keyOf(data []byte) key {
	sum := sha256.Sum256(data)
	return key{hex.EncodeToString(sum[:]), int64(len(data))}
}

func keyIn(d *repb.Digest) key    { return key{d.GetHash(), d.GetSizeBytes()} }
func (k key) proto() *repb.Digest { return &repb.Digest{Hash: k.hash, SizeBytes: k.size} }
func (k key) String() string      { return fmt.Sprintf("%s/%d", k.hash, k.size) }

var (
	errFull = status.Error(codes.ResourceExhausted, "no space left on device")
	errGone = status.Error(codes.NotFound, "no such blob")

	encoder = sync.OnceValue(func() *zstd.Encoder { e, _ := zstd.NewWriter(nil); return e })
	decoder = sync.OnceValue(func() *zstd.Decoder { d, _ := zstd.NewReader(nil); return d })
)

// Put stores a blob as another client might have.
func (f *Fake) Put(data []byte) *repb.Digest {
	k := keyOf(data)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.blobs[k] = data
	f.stored[k]++
	return k.proto()
}

func (f *Fake) blob(d *repb.Digest) ([]byte, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	data, ok := f.blobs[keyIn(d)]
	return data, ok || d.GetSizeBytes() == 0 && keyIn(d) == keyOf(nil)
}

// Stored counts how often a blob was stored.
func (f *Fake) Stored(d *repb.Digest) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.stored[keyIn(d)]
}

// Evict drops some blobs, or with none given, all. Results stay.
func (f *Fake) Evict(digests ...*repb.Digest) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(digests) == 0 {
		clear(f.blobs)
	}
	for _, d := range digests {
		delete(f.blobs, keyIn(d))
	}
}

func (f *Fake) checkDigest(d *repb.Digest) error {
	k := keyIn(d)
	if len(k.hash) != 64 || strings.Trim(k.hash, "0123456789abcdef") != "" || k.size < 0 || k.size == 0 && k != keyOf(nil) {
		return f.refuse("%v is not a SHA-256 in lower case and its size", k)
	}
	return nil
}

// checkTransfer is for digests that are asked about, read or written.
func (f *Fake) checkTransfer(digests ...*repb.Digest) error {
	for _, d := range digests {
		if err := f.checkDigest(d); err != nil {
			return err
		}
		if d.GetSizeBytes() == 0 {
			return f.refuse("the empty blob always exists, and is never asked for or sent")
		}
	}
	return nil
}

func (f *Fake) read(d *repb.Digest) ([]byte, error) {
	data, ok := f.blob(d)
	s := f.now()
	if !ok || s.Evicting {
		return nil, errGone
	}
	if s.WrongBytes && len(data) > 0 {
		data = slices.Clone(data)
		data[len(data)/2] ^= 1
	}
	return data, nil
}

func (f *Fake) write(d *repb.Digest, data []byte, compressed bool) (err error) {
	s := f.now()
	if compressed {
		if !s.Zstd {
			return f.refuse("compression was not offered")
		}
		if data, err = decoder().DecodeAll(data, nil); err != nil {
			return f.refuse("%v is not zstd: %v", keyIn(d), err)
		}
	}
	switch {
	case s.Full:
		return errFull
	case s.BlobLimit > 0 && int64(len(data)) > s.BlobLimit:
		return f.refuse("%v is over the limit for a blob", keyIn(d))
	case keyOf(data) != keyIn(d):
		return f.refuse("%v was sent as %v", keyOf(data), keyIn(d))
	}
	f.Put(data)
	return nil
}

type storage struct {
	*Fake
	repb.UnimplementedContentAddressableStorageServer
}

func (f storage) FindMissingBlobs(_ context.Context, req *repb.FindMissingBlobsRequest) (*repb.FindMissingBlobsResponse, error) {
	if err := f.checkTransfer(req.BlobDigests...); err != nil {
		return nil, err
	}
	reply := &repb.FindMissingBlobsResponse{}
	for _, d := range req.BlobDigests {
		if _, ok := f.blob(d); !ok || f.now().EarlyWrite {
			reply.MissingBlobDigests = append(reply.MissingBlobDigests, d)
		}
	}
	return reply, nil
}

func (f *Fake) checkBatch(digests []*repb.Digest) error {
	var total int64
	for _, d := range digests {
		total += d.GetSizeBytes()
	}
	if limit := f.now().BatchLimit; total > limit {
		return f.refuse("a batch of %d bytes is over the limit of %d", total, limit)
	}
	return f.checkTransfer(digests...)
}

// The spec promises no order of replies, so those of both batches are reversed.
func (f storage) BatchUpdateBlobs(_ context.Context, req *repb.BatchUpdateBlobsRequest) (*repb.BatchUpdateBlobsResponse, error) {
	var digests []*repb.Digest
	for _, r := range req.Requests {
		digests = append(digests, r.Digest)
	}
	if err := f.checkBatch(digests); err != nil {
		return nil, err
	}
	reply := &repb.BatchUpdateBlobsResponse{}
	for _, r := range slices.Backward(req.Requests) {
		err := f.write(r.Digest, r.Data, r.Compressor != repb.Compressor_IDENTITY)
		reply.Responses = append(reply.Responses, &repb.BatchUpdateBlobsResponse_Response{Digest: r.Digest, Status: status.Convert(err).Proto()})
	}
	return reply, nil
}

func (f storage) BatchReadBlobs(_ context.Context, req *repb.BatchReadBlobsRequest) (*repb.BatchReadBlobsResponse, error) {
	s := f.now()
	if s.NoBatchRead {
		return nil, status.Error(codes.Unimplemented, "no BatchReadBlobs")
	}
	if err := f.checkBatch(req.Digests); err != nil {
		return nil, err
	}
	reply := &repb.BatchReadBlobsResponse{}
	for _, d := range slices.Backward(req.Digests) {
		data, err := f.read(d)
		r := &repb.BatchReadBlobsResponse_Response{Digest: d, Data: data, Status: status.Convert(err).Proto()}
		if err == nil && s.Zstd && slices.Contains(req.AcceptableCompressors, repb.Compressor_ZSTD) {
			r.Data, r.Compressor = encoder().EncodeAll(data, nil), repb.Compressor_ZSTD
		}
		reply.Responses = append(reply.Responses, r)
	}
	return reply, nil
}

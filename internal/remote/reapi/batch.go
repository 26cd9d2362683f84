package reapi

import (
	"context"
	"errors"
	"io"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/abuild/abuild/internal/remote"
)

// errNoBatches sends an item by a stream instead.
var errNoBatches = errors.New("the server does not take this kind of batch")

// distinct returns the digests of some items, once each, and the items that have each.
func distinct(items []*item) (digests []*repb.Digest, by map[remote.Digest][]*item) {
	by = make(map[remote.Digest][]*item, len(items))
	for _, it := range items {
		d := it.blob.Digest
		if by[d] == nil {
			digests = append(digests, d.Proto())
		}
		by[d] = append(by[d], it)
	}
	return digests, by
}

// settle hands out a batch's replies, which may come in any order. Bazel's server leaves out
// their digests, and keeps the order of the request.
func settle[R interface{ GetDigest() *repb.Digest }](items []*item, asked []*repb.Digest, by map[remote.Digest][]*item, replies []R, open func(remote.Digest, R) ([]byte, error)) {
	for i, reply := range replies {
		named := reply.GetDigest()
		if named.GetHash() == "" && len(replies) == len(asked) {
			named = asked[i]
		}
		if d, err := remote.ParseDigest(named); err == nil && by[d] != nil {
			data, err := open(d, reply)
			for _, it := range by[d] {
				it.data, it.err = data, err
			}
			delete(by, d)
		}
	}
	for _, it := range items {
		if by[it.blob.Digest] != nil {
			it.err = &remote.Fault{Kind: remote.Unavailable, Err: errors.New("its answer to a batch left out a blob")}
		}
	}
}

// findBatch marks with ErrMissing the items that the server lacks.
func (c *Client) findBatch(ctx context.Context, _ *offers, items []*item) error {
	digests, by := distinct(items)
	return c.fault(ctx, reading, c.call(ctx, c.quick, func(ctx context.Context, conn *grpc.ClientConn) error {
		reply, err := repb.NewContentAddressableStorageClient(conn).FindMissingBlobs(ctx, &repb.FindMissingBlobsRequest{InstanceName: c.instance, BlobDigests: digests})
		for _, missing := range reply.GetMissingBlobDigests() {
			d, err := remote.ParseDigest(missing)
			if err != nil {
				return corrupt("%w", err)
			}
			for _, it := range by[d] {
				it.err = remote.ErrMissing
			}
		}
		return err
	}))
}

func (c *Client) readBatch(ctx context.Context, o *offers, items []*item) error {
	if c.noBatchRead.Load() {
		return errNoBatches
	}
	digests, by := distinct(items)
	request := &repb.BatchReadBlobsRequest{InstanceName: c.instance, Digests: digests}
	if o.zstd {
		request.AcceptableCompressors = []repb.Compressor_Value{repb.Compressor_ZSTD}
	}
	var reply *repb.BatchReadBlobsResponse
	err := c.call(ctx, c.quick, func(ctx context.Context, conn *grpc.ClientConn) (err error) {
		reply, err = repb.NewContentAddressableStorageClient(conn).BatchReadBlobs(ctx, request)
		return err
	})
	if codeOf(err) == codes.Unimplemented {
		c.noBatchRead.Store(true)
		return errNoBatches
	} else if err != nil {
		return c.fault(ctx, reading, err)
	}
	settle(items, digests, by, reply.Responses, func(d remote.Digest, r *repb.BatchReadBlobsResponse_Response) ([]byte, error) {
		switch err := status.ErrorProto(r.Status); {
		case err != nil:
			return nil, c.faultOrMissing(ctx, err)
		case r.Compressor == repb.Compressor_ZSTD:
			return expand(r.Data, d)
		case r.Compressor != repb.Compressor_IDENTITY || int64(len(r.Data)) != d.Size:
			return nil, corrupt("blob %s has %d bytes and not %d", d.Hex(), len(r.Data), d.Size)
		}
		return r.Data, nil
	})
	return nil
}

// writeBatch reads the blobs only now, so that those in the queue take no memory.
func (c *Client) writeBatch(ctx context.Context, o *offers, items []*item) error {
	if c.noBatchWrite.Load() {
		return errNoBatches
	}
	request := &repb.BatchUpdateBlobsRequest{InstanceName: c.instance}
	var sent []*item
	for _, it := range items {
		var data []byte
		if data, it.err = readAll(it.blob); it.err != nil {
			continue
		}
		r := &repb.BatchUpdateBlobsRequest_Request{Digest: it.blob.Digest.Proto(), Data: data}
		if o.zstdBatchWrite {
			if smaller := shrink(data); len(smaller) < len(data) {
				r.Data, r.Compressor = smaller, repb.Compressor_ZSTD
			}
		}
		sent, request.Requests = append(sent, it), append(request.Requests, r)
	}
	if sent == nil {
		return nil
	}
	var reply *repb.BatchUpdateBlobsResponse
	err := c.call(ctx, c.bulk, func(ctx context.Context, conn *grpc.ClientConn) (err error) {
		reply, err = repb.NewContentAddressableStorageClient(conn).BatchUpdateBlobs(ctx, request)
		return err
	})
	// A proxy may take smaller messages than the server behind it says that it does.
	fault := c.fault(ctx, writing, err)
	if codeOf(err) == codes.Unimplemented || err != nil && remote.KindOf(fault) == remote.TooLarge {
		c.noBatchWrite.Store(true)
		return errNoBatches
	} else if err != nil {
		return fault
	}
	digests, by := distinct(sent)
	settle(sent, digests, by, reply.Responses, func(_ remote.Digest, r *repb.BatchUpdateBlobsResponse_Response) ([]byte, error) {
		return nil, c.faultOfUpload(ctx, status.ErrorProto(r.Status))
	})
	return nil
}

func readAll(b remote.Blob) ([]byte, error) {
	r, err := b.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data := make([]byte, b.Digest.Size)
	_, err = io.ReadFull(r, data)
	return data, err
}

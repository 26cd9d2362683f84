package reapi

import (
	"context"
	"errors"
	"fmt"
	"slices"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"github.com/abuild/abuild/internal/remote"
)

const (
	// maxBatch is half of the largest message that gRPC's servers take by default.
	maxBatch = 2 << 20
	// maxBatched is the size past which a stream of its own costs a blob less than a batch does.
	maxBatched = 256 << 10
)

// offers are a server's capabilities, as this client acts on them.
type offers struct {
	batchBytes, blobBytes int64 // the latter 0 for no limit
	zstd, zstdBatchWrite  bool
	// Why it cannot be used at all, to store results, or to run actions.
	unusable, readOnly, cacheOnly error
}

// batched reports whether a blob goes in a batch, and not by a stream.
func (o *offers) batched(d remote.Digest) bool {
	return d.Size <= min(maxBatched, o.batchBytes-itemBytes)
}

// ready returns what the server offers. That is asked for once, unless asking fails.
func (c *Client) ready(ctx context.Context) (*offers, error) {
	// A batch belongs to no one call, so a slow credential helper is waited for here.
	if _, err := c.credentials.Headers(ctx); err != nil {
		return nil, err
	}
	if o := c.offers.Load(); o != nil {
		return o, o.unusable
	}
	if err := c.asking.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.asking.Release(1)
	if c.offers.Load() == nil {
		var reply *repb.ServerCapabilities
		err := c.call(ctx, c.quick, func(ctx context.Context, conn *grpc.ClientConn) (err error) {
			reply, err = repb.NewCapabilitiesClient(conn).GetCapabilities(ctx, &repb.GetCapabilitiesRequest{InstanceName: c.instance})
			return err
		})
		if err != nil && codeOf(err) != codes.Unimplemented {
			return nil, c.fault(ctx, reading, err)
		}
		c.offers.Store(offersOf(reply))
	}
	remote.Moved(ctx)
	o := c.offers.Load()
	return o, o.unusable
}

// offersOf takes it that a server which is silent on a point allows it: the call will tell.
func offersOf(server *repb.ServerCapabilities) *offers {
	cache, farm := server.GetCacheCapabilities(), server.GetExecutionCapabilities()
	o := &offers{
		batchBytes:     maxBatch,
		blobBytes:      max(cache.GetMaxCasBlobSizeBytes(), 0),
		zstd:           slices.Contains(cache.GetSupportedCompressors(), repb.Compressor_ZSTD),
		zstdBatchWrite: slices.Contains(cache.GetSupportedBatchUpdateCompressors(), repb.Compressor_ZSTD),
	}
	if limit := cache.GetMaxBatchTotalSizeBytes(); limit > 0 {
		o.batchBytes = min(maxBatch, limit-limit/4)
	}
	if low := server.GetLowApiVersion(); low.GetMajor() > 2 {
		o.unusable = &remote.Fault{
			Err: fmt.Errorf("it speaks version %d of the Remote Execution API, and abuild version 2", low.GetMajor()),
			Fix: "Use a server, or an instance, that has version 2",
		}
	} else {
		o.unusable = needSHA256(cache.GetDigestFunctions())
	}
	if update := cache.GetActionCacheUpdateCapabilities(); update != nil && !update.UpdateEnabled {
		o.readOnly = &remote.Fault{Kind: remote.Denied, Err: errors.New("it says that this client may not store results")}
	}
	switch {
	case server != nil && !farm.GetExecEnabled():
		o.cacheOnly = &remote.Fault{
			Err: errors.New("it does not run actions"),
			Fix: "Check the instance's name, or give this address to --remote-cache alone",
		}
	case len(farm.GetDigestFunctions()) > 0:
		o.cacheOnly = needSHA256(farm.GetDigestFunctions())
	case farm.GetDigestFunction() != repb.DigestFunction_UNKNOWN:
		o.cacheOnly = needSHA256([]repb.DigestFunction_Value{farm.GetDigestFunction()})
	}
	return o
}

func needSHA256(offered []repb.DigestFunction_Value) error {
	if len(offered) == 0 || slices.Contains(offered, repb.DigestFunction_SHA256) {
		return nil
	}
	return &remote.Fault{Err: fmt.Errorf("it names blobs by %v, and abuild by SHA256", offered), Fix: "Turn on SHA-256 in the server's settings"}
}

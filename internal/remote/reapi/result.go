package reapi

import (
	"context"
	"sync"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc"

	"github.com/abuild/abuild/internal/remote"
)

// Result implements [remote.Cache].
func (c *Client) Result(ctx context.Context, action remote.Digest) (result *repb.ActionResult, err error) {
	if _, err := c.ready(ctx); err != nil {
		return nil, err
	}
	err = c.call(forAction(ctx, action), c.quick, func(ctx context.Context, conn *grpc.ClientConn) (err error) {
		result, err = repb.NewActionCacheClient(conn).GetActionResult(ctx, &repb.GetActionResultRequest{
			InstanceName: c.instance, ActionDigest: action.Proto(),
			InlineStdout: true, InlineStderr: true, InlineOutputFiles: toInline(ctx),
		})
		return err
	})
	if err != nil {
		return nil, c.faultOrMissing(ctx, err)
	}
	c.inlined.keep(result)
	return result, nil
}

// PutResult implements [remote.Cache].
func (c *Client) PutResult(ctx context.Context, action remote.Digest, result *repb.ActionResult) error {
	o, err := c.ready(ctx)
	if err != nil {
		return err
	} else if o.readOnly != nil {
		return o.readOnly
	}
	return c.fault(ctx, writing, c.call(forAction(ctx, action), c.quick, func(ctx context.Context, conn *grpc.ClientConn) error {
		_, err := repb.NewActionCacheClient(conn).UpdateActionResult(ctx, &repb.UpdateActionResultRequest{
			InstanceName: c.instance, ActionDigest: action.Proto(), ActionResult: result,
		})
		return err
	}))
}

func toInline(ctx context.Context) []string {
	const most = 64
	outputs := remote.AboutOf(ctx).Outputs
	return outputs[:min(len(outputs), most)]
}

const maxInlined = 64 << 20

// inlined has the blobs that came with a result, until they are downloaded. So a caller has one
// way to get a blob, which the guard checks.
type inlined struct {
	mu    sync.Mutex
	blobs map[remote.Digest]inlinedBlob
	bytes int
}

type inlinedBlob struct {
	data    []byte
	results int // that had it, and have yet to download it
}

// keep moves the blobs out of a result. Output that has no digest stays where it is.
func (in *inlined) keep(r *repb.ActionResult) {
	if r == nil {
		return
	}
	in.move(r.StdoutDigest, &r.StdoutRaw)
	in.move(r.StderrDigest, &r.StderrRaw)
	for _, file := range r.OutputFiles {
		in.move(file.Digest, &file.Contents)
	}
}

func (in *inlined) move(named *repb.Digest, from *[]byte) {
	data := *from
	if named == nil || len(data) == 0 {
		return
	}
	*from = nil
	// They are kept under their true digest, so wrong bytes serve no download.
	d := remote.DigestOf(data)
	in.mu.Lock()
	defer in.mu.Unlock()
	// Only blobs that nobody came for can fill it.
	if in.blobs == nil || in.bytes > maxInlined {
		in.blobs, in.bytes = map[remote.Digest]inlinedBlob{}, 0
	}
	results := in.blobs[d].results
	if results == 0 {
		in.bytes += len(data) + itemBytes
	}
	in.blobs[d] = inlinedBlob{data, results + 1}
}

func (in *inlined) take(d remote.Digest) []byte {
	in.mu.Lock()
	defer in.mu.Unlock()
	b := in.blobs[d]
	if b.results > 1 {
		in.blobs[d] = inlinedBlob{b.data, b.results - 1}
	} else if b.results == 1 {
		delete(in.blobs, d)
		in.bytes -= len(b.data) + itemBytes
	}
	return b.data
}

package reapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/abuild/abuild/internal/remote"
)

const (
	maxReuploads = 3
	// maxRestarts is apart from maxDrops, since a farm may forget an action after each steady stream.
	maxRestarts = 1
	// maxDrops bounds the streams in a row that break before they are steady. A load balancer
	// may cut every stream after a minute, and an action may outlive any number of those.
	maxDrops   = 5
	steady     = 10 * time.Second
	firstPause = 20 * time.Millisecond
)

var errOverdue = &remote.Fault{
	Err: errors.New("it did not finish an action within that action's timeout"),
	Fix: "Check that the farm has free workers for this instance and these platform properties",
}

// Execute implements [remote.Executor]. The response's status is OK or DEADLINE_EXCEEDED, since any
// other is a failure of the farm's. The action cache is not asked, though the farm may ask it.
func (c *Client) Execute(ctx context.Context, action remote.Digest, blobs []remote.Blob, skipCache bool) (*repb.ExecuteResponse, error) {
	o, err := c.ready(ctx)
	if err != nil {
		return nil, err
	} else if o.cacheOnly != nil {
		return nil, o.cacheOnly
	}
	ctx = forAction(ctx, action)
	request := &repb.ExecuteRequest{
		InstanceName: c.instance, ActionDigest: action.Proto(), SkipCacheLookup: skipCache,
		InlineStdout: true, InlineStderr: true, InlineOutputFiles: toInline(ctx),
	}
	for reuploads, send := 0, blobs; ; reuploads++ {
		if err := c.upload(ctx, o, send, reuploads == 0); err != nil {
			return nil, err
		}
		response, err := c.run(ctx, request)
		if err == nil {
			c.inlined.keep(response.Result)
			return response, nil
		}
		// Bazel's server says NOT_FOUND, and the spec does not insist that the blobs be named.
		named := missingIn(err)
		lost := named != nil || codeOf(err) == codes.NotFound || codeOf(err) == codes.FailedPrecondition && reuploads == 0
		if !lost {
			return nil, c.fault(ctx, running, err)
		} else if reuploads == maxReuploads {
			return nil, &remote.Fault{Err: fmt.Errorf("it keeps losing an action's inputs: %w", c.fault(ctx, running, err)), Fix: "Give the farm's storage more space"}
		}
		send = slices.Clone(blobs)
		for i := range send {
			send[i].Replace = named[blobName(send[i].Digest, false)]
		}
	}
}

// missingIn returns the names of the blobs that an error says are missing.
func missingIn(err error) (names map[string]bool) {
	for _, detail := range status.Convert(err).Details() {
		failure, _ := detail.(*errdetails.PreconditionFailure)
		for _, v := range failure.GetViolations() {
			if v.Type == "MISSING" {
				if names == nil {
					names = map[string]bool{}
				}
				names[strings.TrimPrefix(v.Subject, "/")] = true
			}
		}
	}
	return names
}

// operation is an action that a farm may have taken.
type operation struct {
	name   string // once it has
	resume func() // ends the guard's leave to wait
	last   *longrunningpb.Operation
	// begun is called when the farm says that a worker has begun.
	begun func()
}

// withTimeout allows an action its time once in the farm's queue, and once more on a worker.
func withTimeout(ctx context.Context) (_ context.Context, begun, stop func()) {
	limit := remote.AboutOf(ctx).Timeout
	if limit <= 0 {
		return ctx, func() {}, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	// The farm's own word is better, if it comes: it has what the command printed.
	allowed := max(limit, limit+limit/8)
	timer := time.AfterFunc(allowed, func() { cancel(errOverdue) })
	return ctx, sync.OnceFunc(func() { timer.Reset(allowed) }), func() {
		timer.Stop()
		cancel(nil)
	}
}

// run starts an action and follows it to its end, over as many streams as that takes.
func (c *Client) run(ctx context.Context, request *repb.ExecuteRequest) (*repb.ExecuteResponse, error) {
	ctx, begun, stop := withTimeout(ctx)
	defer stop()
	op := &operation{begun: begun}
	defer op.forget()
	for drops, restarts := 0, 0; ; drops++ {
		began, rejoining := time.Now(), op.name != ""
		err := c.call(ctx, c.quick, func(ctx context.Context, conn *grpc.ClientConn) error {
			return op.follow(ctx, repb.NewExecutionClient(conn), request)
		})
		if err == nil {
			return c.responseOf(op.last)
		} else if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if time.Since(began) > steady {
			drops = 0
		}
		switch code := codeOf(err); {
		case rejoining && (code == codes.NotFound || code == codes.Unimplemented):
			op.forget()
			restarts++
			err = status.Error(codes.Unavailable, "it keeps forgetting an action that it has taken")
		case op.name == "" || remote.KindOf(c.fault(ctx, running, err)) != remote.Unavailable:
			return nil, err
		}
		if drops == maxDrops || restarts > maxRestarts {
			return nil, err
		}
		select {
		case <-time.After(firstPause << drops):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (op *operation) forget() {
	if op.resume != nil {
		op.resume()
	}
	op.name, op.resume = "", nil
}

// follow reads one stream, and returns nil if the operation is done.
func (op *operation) follow(ctx context.Context, farm repb.ExecutionClient, request *repb.ExecuteRequest) (err error) {
	var stream grpc.ServerStreamingClient[longrunningpb.Operation]
	if op.name == "" {
		stream, err = farm.Execute(ctx, request)
	} else {
		stream, err = farm.WaitExecution(ctx, &repb.WaitExecutionRequest{Name: op.name})
	}
	for err == nil {
		if op.last, err = stream.Recv(); err != nil {
			break
		} else if op.last.Done {
			return nil
		}
		if op.name == "" {
			op.name = op.last.Name
		}
		if op.resume == nil {
			op.resume = remote.Waiting(ctx)
		}
		var progress repb.ExecuteOperationMetadata
		if op.last.GetMetadata().UnmarshalTo(&progress) == nil && progress.Stage == repb.ExecutionStage_EXECUTING {
			op.begun()
		}
	}
	if errors.Is(err, io.EOF) {
		return status.Error(codes.Unavailable, "its answer ended before the action did")
	}
	return err
}

func (c *Client) responseOf(done *longrunningpb.Operation) (*repb.ExecuteResponse, error) {
	if err := status.ErrorProto(done.GetError()); err != nil {
		return nil, err
	}
	response := &repb.ExecuteResponse{}
	if err := done.GetResponse().UnmarshalTo(response); err != nil {
		return nil, corrupt("it finished an action with no response that can be read")
	}
	response.Message = c.credentials.Redact(response.Message)
	switch err := status.ErrorProto(response.Status); {
	case codeOf(err) == codes.DeadlineExceeded:
		response.Status.Message = c.credentials.Redact(response.Status.Message)
	case err != nil:
		return nil, err
	case response.Result == nil:
		return nil, corrupt("it finished an action with no result")
	}
	return response, nil
}

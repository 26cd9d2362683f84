// Package reapi is a client of Bazel's Remote Execution API v2, as a [remote.Executor].
//
// It mends only what the protocol has a way to mend: a transfer is resumed, an operation is
// rejoined, and lost inputs are sent again. Retries, deadlines and the checking of digests are
// those of [remote.Guard].
package reapi

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/remote/access"
)

// Client is one instance of one server.
type Client struct {
	instance    string
	credentials *access.Credentials
	tool        *repb.ToolDetails
	invocation  string

	// Large blobs have connections of their own, so that no small call queues behind them.
	quick, bulk *pool
	traffic     atomic.Int64 // bytes, both ways, of all connections
	streaming   *semaphore.Weighted

	asking *semaphore.Weighted // held while the capabilities are asked for
	offers atomic.Pointer[offers]
	// What the server turned out to lack, since capabilities do not say.
	noBatchRead, noBatchWrite, noReadOffset atomic.Bool

	finds, reads, writes batcher
	uploads              uploads
	inlined              inlined
}

var _ remote.Executor = (*Client)(nil)

// reserved are the words by which a server finds the end of the instance in a resource's name.
var reserved = []string{"blobs", "uploads", "actions", "actionResults", "operations", "capabilities", "compressed-blobs"}

// Open returns a client for a grpc:// or grpcs:// URL. It connects when first used.
func Open(address, instance string, c *access.Credentials) (*Client, error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "grpc" && u.Scheme != "grpcs" {
		return nil, diag.Errorf("", "the address is not that of a Remote Execution API server").
			WithFix("its form is grpcs://HOST[:PORT], or grpc://HOST[:PORT] for no TLS")
	}
	instance = strings.Trim(instance, "/")
	if !utf8.ValidString(instance) || slices.ContainsFunc(strings.Split(instance, "/"), func(s string) bool { return slices.Contains(reserved, s) }) {
		return nil, diag.Errorf("", "%q cannot be an instance's name", instance).
			WithFix("give one in UTF-8 of which no part between slashes is any of %s", strings.Join(reserved, ", "))
	}
	security, port := insecure.NewCredentials(), "80"
	if u.Scheme == "grpcs" {
		security, port = credentials.NewTLS(c.TLS()), "443"
	}
	client := &Client{
		instance: instance, credentials: c, invocation: newUUID(), tool: &repb.ToolDetails{ToolName: "abuild"},
		asking: semaphore.NewWeighted(1), streaming: semaphore.NewWeighted(streamingBytes),
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		client.tool.ToolVersion = build.Main.Version
	}
	target := (&url.URL{Scheme: "passthrough", Path: "/" + net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))}).String()
	client.quick = &pool{target: target, security: security, traffic: &client.traffic, spread: 1}
	client.bulk = &pool{target: target, security: security, traffic: &client.traffic, spread: bulkConnections}
	client.finds = batcher{send: client.findBatch}
	client.reads = batcher{send: client.readBatch, carries: true}
	client.writes = batcher{send: client.writeBatch, carries: true}
	return client, nil
}

// Close breaks the connections, and so ends any call in flight.
func (c *Client) Close() error { return errors.Join(c.quick.close(), c.bulk.close()) }

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// resource returns the name of something under the instance.
func (c *Client) resource(rest string) string {
	if c.instance == "" {
		return rest
	}
	return c.instance + "/" + rest
}

type actionKey struct{}

func forAction(ctx context.Context, action remote.Digest) context.Context {
	return context.WithValue(ctx, actionKey{}, action.Hex())
}

// call gives do a connection, and a context with the headers that ends when do returns. If the
// server refuses the headers and there are newer ones, do is called again.
func (c *Client) call(ctx context.Context, from *pool, do func(context.Context, *grpc.ClientConn) error) error {
	about := remote.AboutOf(ctx)
	action, _ := ctx.Value(actionKey{}).(string)
	request, err := proto.Marshal(&repb.RequestMetadata{
		ToolDetails: c.tool, ToolInvocationId: c.invocation, CorrelatedInvocationsId: c.invocation, ActionId: action,
		ActionMnemonic: strings.ToValidUTF8(about.Kind, "?"), TargetId: strings.ToValidUTF8(about.Target, "?"),
	})
	if err != nil {
		return err
	}
	for renewed := false; ; renewed = true {
		header, err := c.credentials.Headers(ctx)
		if err != nil {
			return err
		}
		md := metadata.MD{"build.bazel.remote.execution.v2.requestmetadata-bin": {string(request)}}
		for name, values := range header {
			md.Append(name, values...)
		}
		err = from.use(metadata.NewOutgoingContext(ctx, md), do)
		if code := codeOf(err); renewed || code != codes.Unauthenticated && code != codes.PermissionDenied {
			return err
		}
		if !c.credentials.Refused(ctx, header) {
			return err
		}
	}
}

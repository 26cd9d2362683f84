package reapitest

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"path"
	"sync"
	"testing"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"github.com/bazelbuild/remote-apis/build/bazel/semver"
	bspb "google.golang.org/genproto/googleapis/bytestream"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// Switches say how a Fake behaves. The zero value is a plain server in good health.
// A fault that is a number happens that many times, and then no more.
type Switches struct {
	Instance    string // the one instance name that it serves
	BatchLimit  int64  // by default 1 MiB
	BlobLimit   int64  // by default none
	Zstd        bool   // it offers compression
	Inline      bool   // it inlines outputs when asked to
	NoBatchRead bool   // it lacks BatchReadBlobs
	NoResume    bool   // it lacks QueryWriteStatus
	NoSHA256    bool   // it offers only another hash
	NoExecution bool   // it is only a cache
	ReadOnly    bool   // it says that results may not be stored
	EarlyWrite  bool   // FindMissingBlobs lists blobs that it has, so that writing them ends early

	Delay            time.Duration // before each call is served
	Hang             bool          // no call is answered
	Down             bool          // every call is UNAVAILABLE
	FailCalls        int           // calls that are UNAVAILABLE
	Evicting         bool          // it returns results, but every blob is gone when read
	WrongBytes       bool          // each blob is read with a byte changed
	Full             bool          // it is out of space for blobs and results
	DropReads        int           // ByteStream reads that break half way
	DropWrites       int           // ByteStream writes that break half way
	DropExecutions   int           // Execute and WaitExecution streams that break once they have named the operation
	ForgetOperations bool          // WaitExecution says NOT_FOUND
	LoseInputs       int           // calls of Execute before which the action's input files are evicted
	UndeclaredOutput string        // a path that is added to each result as it is returned
}

// Fake is a cache and a farm in this process, which runs commands in a temporary folder.
// A request that the spec forbids is refused, and fails the test.
type Fake struct {
	Addr string // 127.0.0.1:PORT
	URL  string // grpc://127.0.0.1:PORT

	server  *grpc.Server
	dir     string
	life    context.Context // ends the commands
	end     context.CancelFunc
	running sync.WaitGroup

	mu         sync.Mutex
	switches   Switches
	calls      map[string]int
	refusals   []string
	blobs      map[key][]byte
	stored     map[key]int // how often, whether or not it has been evicted since
	partial    map[string][]byte
	results    map[key]*repb.ActionResult
	operations map[string]*operation
	executed   []*repb.Command
}

// NewFake starts a server. The options are for TLS, or for interceptors that see each call.
func NewFake(t testing.TB, options ...grpc.ServerOption) *Fake {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	f := &Fake{
		Addr: listener.Addr().String(), URL: "grpc://" + listener.Addr().String(), dir: t.TempDir(),
		calls: map[string]int{}, blobs: map[key][]byte{}, stored: map[key]int{}, partial: map[string][]byte{},
		results: map[key]*repb.ActionResult{}, operations: map[string]*operation{},
	}
	f.life, f.end = context.WithCancel(context.Background())
	f.server = grpc.NewServer(append([]grpc.ServerOption{
		grpc.WaitForHandlers(true),
		grpc.ChainUnaryInterceptor(func(ctx context.Context, req any, info *grpc.UnaryServerInfo, serve grpc.UnaryHandler) (any, error) {
			if err := f.admit(ctx, info.FullMethod); err != nil {
				return nil, err
			}
			if r, ok := req.(interface{ GetInstanceName() string }); ok {
				if err := f.checkInstance(r.GetInstanceName()); err != nil {
					return nil, err
				}
			}
			return serve(ctx, req)
		}),
		grpc.ChainStreamInterceptor(func(srv any, s grpc.ServerStream, info *grpc.StreamServerInfo, serve grpc.StreamHandler) error {
			if err := f.admit(s.Context(), info.FullMethod); err != nil {
				return err
			}
			return serve(srv, s)
		}),
	}, options...)...)
	repb.RegisterCapabilitiesServer(f.server, capabilities{f})
	repb.RegisterContentAddressableStorageServer(f.server, storage{Fake: f})
	repb.RegisterActionCacheServer(f.server, actionCache{f})
	repb.RegisterExecutionServer(f.server, execution{f})
	bspb.RegisterByteStreamServer(f.server, byteStream{Fake: f})
	go func() { _ = f.server.Serve(listener) }()
	t.Cleanup(func() {
		f.Stop()
		for _, refusal := range f.TakeRefusals() {
			t.Errorf("the client broke the Remote Execution API: %s", refusal)
		}
	})
	return f
}

// Stop breaks every connection and kills every command.
func (f *Fake) Stop() {
	f.server.Stop()
	f.end()
	f.running.Wait()
}

// Set replaces the switches, and may be called while clients are at work.
func (f *Fake) Set(s Switches) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.switches = s
}

// Calls counts the calls of some methods, such as "Execute" or "Write", or with none given, of all.
func (f *Fake) Calls(methods ...string) (n int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(methods) == 0 {
		return f.calls[""]
	}
	for _, method := range methods {
		n += f.calls[method]
	}
	return n
}

// TakeRefusals returns what the spec forbade so far, which then does not fail the test.
func (f *Fake) TakeRefusals() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	taken := f.refusals
	f.refusals = nil
	return taken
}

func (f *Fake) now() Switches {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.switches
	s.BatchLimit = cmp.Or(s.BatchLimit, 1<<20)
	return s
}

// strikes uses up one of a numbered fault, which is a field of f.switches.
func (f *Fake) strikes(left *int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if *left <= 0 {
		return false
	}
	*left--
	return true
}

func (f *Fake) refuse(format string, args ...any) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	text := fmt.Sprintf(format, args...)
	f.refusals = append(f.refusals, text)
	return status.Error(codes.InvalidArgument, text)
}

func (f *Fake) admit(ctx context.Context, method string) error {
	f.mu.Lock()
	f.calls[""]++
	f.calls[path.Base(method)]++
	f.mu.Unlock()

	var about repb.RequestMetadata
	header := metadata.ValueFromIncomingContext(ctx, "build.bazel.remote.execution.v2.requestmetadata-bin")
	if len(header) != 1 || proto.Unmarshal([]byte(header[0]), &about) != nil || about.GetToolDetails().GetToolName() == "" {
		return f.refuse("%s has no RequestMetadata that names the tool", method)
	}
	s := f.now()
	if s.Hang || s.Delay > 0 {
		var delayed <-chan time.Time
		if !s.Hang {
			delayed = time.After(s.Delay)
		}
		select {
		case <-delayed:
		case <-ctx.Done():
			return status.FromContextError(ctx.Err()).Err()
		}
	}
	if s.Down || f.strikes(&f.switches.FailCalls) {
		return status.Error(codes.Unavailable, "the server is down")
	}
	return nil
}

func (f *Fake) checkInstance(name string) error {
	if want := f.now().Instance; name != want {
		return f.refuse("the instance is %q, not %q", want, name)
	}
	return nil
}

type capabilities struct{ *Fake }

func (f capabilities) GetCapabilities(context.Context, *repb.GetCapabilitiesRequest) (*repb.ServerCapabilities, error) {
	s := f.now()
	hash := repb.DigestFunction_SHA256
	if s.NoSHA256 {
		hash = repb.DigestFunction_BLAKE3
	}
	var compressors []repb.Compressor_Value
	if s.Zstd {
		compressors = append(compressors, repb.Compressor_ZSTD)
	}
	return &repb.ServerCapabilities{
		LowApiVersion: &semver.SemVer{Major: 2}, HighApiVersion: &semver.SemVer{Major: 2, Minor: 3},
		CacheCapabilities: &repb.CacheCapabilities{
			DigestFunctions:               []repb.DigestFunction_Value{hash},
			ActionCacheUpdateCapabilities: &repb.ActionCacheUpdateCapabilities{UpdateEnabled: !s.ReadOnly},
			MaxBatchTotalSizeBytes:        s.BatchLimit, MaxCasBlobSizeBytes: s.BlobLimit,
			SupportedCompressors: compressors, SupportedBatchUpdateCompressors: compressors,
		},
		ExecutionCapabilities: &repb.ExecutionCapabilities{DigestFunction: hash, ExecEnabled: !s.NoExecution},
	}, nil
}

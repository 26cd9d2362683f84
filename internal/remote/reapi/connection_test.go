package reapi

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/remote/access"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/proxy"
	"github.com/abuild/abuild/internal/testenv/reapitest"
)

func openWith(t *testing.T, url string, config access.Config) *Client {
	t.Helper()
	address, err := access.ParseAddress(url)
	must(t, err)
	c, err := Open(address.URL(), "", config.For(address))
	must(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func wantFix(t *testing.T, err error, words string) {
	t.Helper()
	if f, ok := errors.AsType[*remote.Fault](err); !ok || !strings.Contains(f.Fix, words) {
		t.Errorf("got %v (%#v), want a fix with %q", err, f, words)
	}
}

func TestTLS(t *testing.T) {
	web := httptest.NewTLSServer(http.NotFoundHandler()) // for its certificate, which names loopback
	web.Close()
	roots := x509.NewCertPool()
	roots.AddCert(web.Certificate())
	secure := reapitest.NewFake(t, grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: web.TLS.Certificates, ClientAuth: tls.RequireAnyClientCert})))
	plain := reapitest.NewFake(t)
	good := access.Config{TLS: &tls.Config{RootCAs: roots, Certificates: web.TLS.Certificates}}

	c, data := openWith(t, "grpcs://"+secure.Addr, good), make([]byte, large)
	must(t, upload(t.Context(), c, data))
	wantData(t, c, data)

	try := func(url string, config access.Config) error {
		return download(t.Context(), openWith(t, url, config), data)
	}
	err := try("grpcs://"+secure.Addr, access.Config{TLS: &tls.Config{RootCAs: x509.NewCertPool()}})
	wantKind(t, err, remote.Denied, "unknown authority")
	wantFix(t, err, "--tls-certificate")
	wantFix(t, try("grpcs://"+plain.Addr, good), "grpc://")
	// These may be seen as the server's alert or as a broken connection.
	if try("grpcs://"+secure.Addr, access.Config{TLS: &tls.Config{RootCAs: roots}}) == nil || try("grpc://"+secure.Addr, good) == nil {
		t.Error("a client with no certificate got in")
	}
}

func TestHeadersAreRenewedAndKeptOutOfErrors(t *testing.T) {
	var wanted atomic.Value
	var about repb.RequestMetadata
	f := reapitest.NewFake(t, unary(func(ctx context.Context, req any, serve grpc.UnaryHandler) (any, error) {
		if got := metadata.ValueFromIncomingContext(ctx, "x-token"); len(got) != 1 || got[0] != wanted.Load() {
			return nil, status.Errorf(codes.Unauthenticated, "%s will not do", got)
		}
		if _, ok := req.(*repb.GetActionResultRequest); ok {
			_ = proto.Unmarshal([]byte(metadata.ValueFromIncomingContext(ctx, "build.bazel.remote.execution.v2.requestmetadata-bin")[0]), &about)
		}
		return serve(ctx, req)
	}))
	file := filepath.Join(t.TempDir(), "token")
	header, err := access.ParseHeader("X-Token=${file:" + file + "}")
	must(t, err)
	config, action := access.Config{Headers: []access.Header{header}}, remote.DigestOf([]byte("x"))
	ctx := remote.WithAbout(t.Context(), remote.About{Kind: "Texture", Target: "//a:b"})
	_, err = openWith(t, f.URL, config).Result(ctx, action)
	wantKind(t, err, remote.Denied, "token")

	c := openWith(t, f.URL, config)
	for _, token := range []string{"first-secret", "second-secret"} {
		must(t, os.WriteFile(file, []byte(token), 0o600))
		wanted.Store(token)
		if _, err := c.Result(ctx, action); !errors.Is(err, remote.ErrMissing) {
			t.Errorf("with %s: %v", token, err)
		}
	}
	if about.ActionId != action.Hex() || about.ActionMnemonic != "Texture" || about.TargetId != "//a:b" || about.ToolInvocationId == "" {
		t.Errorf("the server was told %v", &about)
	}
	wanted.Store("another")
	_, err = c.Result(ctx, action)
	if wantKind(t, err, remote.Denied, "will not do"); strings.Contains(err.Error(), "secret") {
		t.Errorf("the token is in %q", err)
	}
}

func TestKindsOfFailure(t *testing.T) {
	c := &Client{}
	for _, want := range []struct {
		purpose
		code codes.Code
		text string
		kind remote.Kind
	}{
		{writing, codes.ResourceExhausted, "", remote.Full},
		{reading, codes.ResourceExhausted, "", remote.Unavailable},
		{writing, codes.Internal, "write (No space left on device)", remote.Full},
		{running, codes.Internal, "write (No space left on device)", remote.Unavailable},
		{writing, codes.PermissionDenied, "", remote.Denied},
		{reading, codes.InvalidArgument, "", remote.Refused},
	} {
		wantKind(t, c.fault(t.Context(), want.purpose, status.Error(want.code, want.text)), want.kind, want.code.String())
	}
	busy, err := status.New(codes.ResourceExhausted, "slow down").WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(time.Second)})
	must(t, err)
	if f, _ := errors.AsType[*remote.Fault](c.fault(t.Context(), writing, busy.Err())); f.Kind != remote.Unavailable || f.After != time.Second {
		t.Errorf("got %#v", f)
	}
}

func through(t testing.TB, server string, f proxy.Fault) *proxy.Proxy {
	t.Helper()
	p, err := proxy.Start(server, f)
	must(t, err)
	t.Cleanup(p.Close)
	return p
}

func TestAConnectionThatFellSilentIsReplaced(t *testing.T) {
	f, action := reapitest.NewFake(t), remote.DigestOf([]byte("x"))
	stalled, giveUp := context.WithCancelCause(t.Context())
	p := through(t, f.Addr, proxy.Fault{Up: proxy.Stall, Mark: action.Hex()})
	c := open(t, "grpc://"+p.Addr(), "")
	must(t, upload(t.Context(), c))
	p.Set(proxy.Fault{})
	// The first stalled call may still hear the end of what went before it.
	for range 2 {
		time.AfterFunc(50*time.Millisecond, func() { giveUp(&remote.Fault{Kind: remote.Stalled, Err: errors.New("stalled")}) })
		_, _ = c.Result(stalled, action)
		<-stalled.Done()
		stalled, giveUp = context.WithCancelCause(t.Context())
	}
	giveUp(nil)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if _, err := patient(c).Result(ctx, action); !errors.Is(err, remote.ErrMissing) {
		t.Error(err)
	}
}

func TestNginxsRefusalsAreExplained(t *testing.T) {
	ctx, f := t.Context(), reapitest.NewFake(t)
	cache := testenv.StartNginx(t, testenv.NginxOptions{})
	wantFix(t, upload(ctx, open(t, "grpc://"+cache.Addr, ""), nil), "http")

	front := testenv.StartNginx(t, testenv.NginxOptions{GRPC: f.Addr, Token: "a-token", Location: "client_max_body_size 300k;"})
	wantKind(t, upload(ctx, open(t, front.URL, ""), nil), remote.Denied, "")
	header, err := access.ParseHeader("Authorization=Bearer a-token")
	must(t, err)
	c := openWith(t, front.URL, access.Config{Headers: []access.Header{header}})
	wantKind(t, upload(ctx, c, make([]byte, large)), remote.TooLarge, "413")
	must(t, upload(ctx, c, make([]byte, 200<<10), make([]byte, 201<<10)))
}

package reapi

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/abuild/abuild/internal/remote"
)

// purpose settles what RESOURCE_EXHAUSTED means: a full disk, or a busy server.
type purpose int

const (
	reading purpose = iota
	writing
	running
)

// codeOf is OK for an error that is not gRPC's.
func codeOf(err error) codes.Code {
	if s, ok := status.FromError(err); ok {
		return s.Code()
	}
	return codes.OK
}

var kinds = map[codes.Code]remote.Kind{
	codes.Unavailable: remote.Unavailable, codes.Aborted: remote.Unavailable, codes.Canceled: remote.Unavailable,
	codes.DeadlineExceeded: remote.Unavailable, codes.Internal: remote.Unavailable, codes.Unknown: remote.Unavailable,
	codes.ResourceExhausted: remote.Unavailable, codes.Unauthenticated: remote.Denied, codes.PermissionDenied: remote.Denied,
	codes.DataLoss: remote.Corrupt,
}

// signs are words that say more than the code does: gRPC keeps only the text of a failure of TLS,
// or of a proxy's answer, and calls nearly all of them UNAVAILABLE or INTERNAL.
var signs = []struct {
	words string
	kind  remote.Kind
	fix   string
}{
	{"x509: ", remote.Denied, "Check the host's name, and give the certificate of the server's authority with --tls-certificate"},
	{"remote error: tls: ", remote.Denied, "Check --tls-client-certificate and --tls-client-key"},
	{"does not look like a tls handshake", remote.Refused, "If the server has no TLS, start its address with grpc://"},
	{"missing selected alpn", remote.Refused, "Turn on HTTP/2 in the proxy that stands before the server"},
	{"frame too large", remote.Refused, "If the server has TLS, start its address with grpcs://; if it is an HTTP cache, with http:// or https://"},
	{"error reading server preface", remote.Unavailable, "Check that the server is running; if it has TLS, start its address with grpcs://, and give any client certificate that it needs"},
	{"from server: 400 ", remote.Denied, "If the server needs a client certificate, give --tls-client-certificate and --tls-client-key"},
	{"from server: 413 ", remote.TooLarge, ""},
	{"message larger than max", remote.TooLarge, ""},
	{"exceeds maximum size", remote.TooLarge, ""},
	{"no space left on device", remote.Full, ""},
}

// fault says what kind of failure an error of gRPC's is. Any other error is returned as it is.
func (c *Client) fault(ctx context.Context, p purpose, err error) error {
	s, ok := status.FromError(err)
	if err == nil || !ok {
		return err
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	f := &remote.Fault{Kind: kinds[s.Code()], Err: errors.New(s.Code().String())}
	if s.Message() != "" {
		f.Err = fmt.Errorf("%s (%v)", c.credentials.Redact(s.Message()), s.Code())
	}
	switch code := s.Code(); {
	case code == codes.ResourceExhausted && p == writing:
		f.Kind = remote.Full
	case code == codes.FailedPrecondition && p == running:
		f.Fix = "Check that the farm has workers for this instance and these platform properties"
	}
	for _, detail := range s.Details() {
		if retry, ok := detail.(*errdetails.RetryInfo); ok {
			f.Kind, f.After = remote.Unavailable, max(retry.GetRetryDelay().AsDuration(), 0)
		}
	}
	text := strings.ToLower(s.Message())
	for _, sign := range signs {
		// A worker's full disk says nothing of the others, or of the cache.
		if strings.Contains(text, sign.words) && (sign.kind != remote.Full || p == writing) {
			f.Kind, f.Fix = sign.kind, sign.fix
			break
		}
	}
	return f
}

// faultOrMissing is for a call that fetches something.
func (c *Client) faultOrMissing(ctx context.Context, err error) error {
	if codeOf(err) == codes.NotFound {
		return remote.ErrMissing
	}
	return c.fault(ctx, reading, err)
}

// faultOfUpload is for a call that sends a blob. ALREADY_EXISTS is how some servers end one early.
func (c *Client) faultOfUpload(ctx context.Context, err error) error {
	if codeOf(err) == codes.AlreadyExists {
		return nil
	}
	return c.fault(ctx, writing, err)
}

func corrupt(format string, args ...any) error {
	return &remote.Fault{Kind: remote.Corrupt, Err: fmt.Errorf(format, args...)}
}

package httpcache

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/abuild/abuild/internal/remote"
)

// refusal is the fault for an answer whose status is not a wanted one.
func (c *Cache) refusal(response *http.Response) error {
	status, method := response.StatusCode, response.Request.Method
	text := strings.TrimSpace(fmt.Sprintf("%s was answered with %d %s", method, status, http.StatusText(status)))
	said := c.gist(response.Body)
	if said != "" && !strings.HasSuffix(text, said) {
		text += fmt.Sprintf(" (%s)", said)
	}
	f := &remote.Fault{Kind: remote.Refused, Err: errors.New(text)}
	put := method == http.MethodPut
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		f.Kind = remote.Denied
	case status == http.StatusProxyAuthRequired:
		f.Kind, f.Fix = remote.Denied, "Give the proxy's user and password in HTTP_PROXY, or name the cache in NO_PROXY"
	case status == http.StatusBadRequest && strings.Contains(said, "SSL certificate"): // nginx's words
		f.Kind, f.Fix = remote.Denied, clientCertificateFix
	case status == http.StatusBadRequest && strings.Contains(said, "HTTPS"):
		f.Fix = "Begin the address with https://"
	case put && (status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented):
		f.Kind, f.Fix = remote.Denied, "Set the cache to be read-only here, or let the server take PUT (dav_methods PUT, in nginx)"
	case put && (status == http.StatusNotFound || status == http.StatusConflict):
		f.Fix = "Check the address's path, and let the server make folders (create_full_put_path on, in nginx)"
	case status == http.StatusRequestEntityTooLarge:
		f.Kind, f.Fix = remote.TooLarge, "Raise the server's limit (client_max_body_size 0, in nginx)"
	case status == http.StatusInsufficientStorage:
		f.Kind = remote.Full
	case put && status == http.StatusInternalServerError:
		f.Kind, f.Fix = remote.Unavailable, "See the server's log: nginx answers so when its disk is full, or it cannot write to its folder"
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= 500 && status != http.StatusNotImplemented:
		f.Kind, f.After = remote.Unavailable, retryAfter(response.Header.Get("Retry-After"))
	case status >= 300 && status < 400:
		f.Fix = "Set the address that it redirects to. No redirect is followed from https to http, nor for a PUT unless it is 307 or 308"
	}
	return f
}

const clientCertificateFix = "Give a certificate that the server accepts, with --tls-client-certificate and --tls-client-key"

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(header); err == nil {
		return max(time.Until(when), 0)
	}
	return 0
}

func (c *Cache) webPage(body io.Reader) error {
	return &remote.Fault{Kind: remote.Refused, Err: fmt.Errorf("it answered with a web page (%s)", c.gist(body)),
		Fix: "Check the address. If a proxy or a sign-in page is in the way, sign in, or name the cache in NO_PROXY"}
}

// gist returns the title of a page, or the first line of a text. A server may quote a request,
// so secrets are hidden before the text is cut, and a line that the limit has cut is dropped.
func (c *Cache) gist(body io.Reader) string {
	const limit = 16 << 10
	data, err := io.ReadAll(io.LimitReader(body, limit))
	text := c.credentials.Redact(string(data))
	if err != nil || len(data) == limit {
		text = text[:strings.LastIndexAny(text, "\n>")+1]
	}
	if _, title, ok := strings.Cut(text, "<title>"); ok {
		text, _, _ = strings.Cut(title, "<")
	}
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(fmt.Sprintf("%.160s", text))
}

// broken is the fault for a request that got no whole answer.
func (c *Cache) broken(err error) error {
	if _, known := errors.AsType[*remote.Fault](err); known || err == nil || errors.Is(err, remote.ErrMissing) {
		return err
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err // without the URL, whose query may be a secret
	}
	f := &remote.Fault{Kind: remote.Unavailable, Err: redacted{err, c.credentials.Redact(err.Error())}}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case untrusted:
		f.Kind, f.Fix = remote.Denied, "Give its authority's certificate with --tls-certificate, and use a host name that the server's own certificate has"
	case op != nil && op.Op == "remote error": // a TLS alert
		f.Kind, f.Fix = remote.Denied, clientCertificateFix
	case errors.Is(err, http.ErrSchemeMismatch):
		f.Kind, f.Fix = remote.Refused, "Begin the address with http://"
	case strings.Contains(err.Error(), "malformed HTTP"):
		f.Kind, f.Fix = remote.Refused, "Check the port. The address of a Remote Execution API server begins with grpc:// or grpcs://"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		f.Err = redacted{err, "it closed the connection before its answer was complete"}
	}
	return f
}

type redacted struct {
	err  error
	text string
}

func (r redacted) Error() string { return r.text }
func (r redacted) Unwrap() error { return r.err }

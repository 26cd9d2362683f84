package httpcache

import (
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync"
	"time"

	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/remote/access"
)

func newClient(credentials *access.Credentials) *http.Client {
	return &http.Client{
		CheckRedirect: checkRedirect,
		// The guard keeps the deadlines. Those here end what a call has left behind.
		Transport: &http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			DialContext:            (&net.Dialer{Timeout: time.Minute}).DialContext,
			TLSClientConfig:        credentials.TLS(),
			TLSHandshakeTimeout:    time.Minute,
			ForceAttemptHTTP2:      true,
			HTTP2:                  &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
			MaxConnsPerHost:        maxRequests,
			MaxIdleConnsPerHost:    maxRequests,
			IdleConnTimeout:        30 * time.Second, // so that `abuild watch` holds none of a server's connections
			MaxResponseHeaderBytes: 1 << 20,
			DisableCompression:     true, // cooked assets are compressed already
		},
	}
}

// checkRedirect lets a cache send a client to an object store, which gets none of its headers.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	// After 301, 302 or 303 a PUT would go on as a GET, and seem to have succeeded.
	if len(via) > 5 || next.Method != first.Method || first.URL.Scheme == "https" && next.URL.Scheme != "https" {
		return http.ErrUseLastResponse
	}
	next.Header.Del("Referer") // it has the query
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		next.Header = plainHeader(next.Method)
	}
	return nil
}

func plainHeader(method string) http.Header {
	h := http.Header{"User-Agent": {"abuild"}}
	if method == http.MethodPut {
		h["Content-Type"] = []string{"application/octet-stream"}
		// This is not sent. It lets net/http send a PUT again if a kept connection was closed.
		h["Idempotency-Key"] = nil
	}
	return h
}

// exchange makes a request when its turn comes, and hands the answer to use.
func (c *Cache) exchange(ctx context.Context, method, kind string, name remote.Digest, body *remote.Blob, use func(*http.Response) error) error {
	if method != http.MethodGet {
		if err := c.uploads.Take(ctx); err != nil {
			return err
		}
		defer c.uploads.Release()
	}
	if err := c.requests.Take(ctx); err != nil {
		return err
	}
	defer c.requests.Release()
	scouted, err := c.followScout(ctx)
	if err != nil {
		return err
	}
	defer scouted()
	// The connection is enough: an answer to a large PUT could be minutes away.
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { scouted() }})
	response, err := c.authorized(ctx, method, c.base.JoinPath(kind, name.Hex()).String(), body)
	if err != nil {
		return c.broken(err)
	}
	defer response.Body.Close()
	err = use(response)
	if response.StatusCode != http.StatusOK || method == http.MethodPut {
		// A connection is kept only if its answer was read, even the page of a 404.
		_, _ = io.CopyN(io.Discard, response.Body, 64<<10)
	}
	return c.broken(err)
}

// followScout lets the first request connect alone. Until a server is known to speak HTTP/2, each
// request would make a connection of its own, with a TLS handshake.
func (c *Cache) followScout(ctx context.Context) (scouted func(), err error) {
	first := false
	c.scouting.Do(func() { first = true })
	if first {
		return sync.OnceFunc(func() { close(c.scouted) }), nil
	}
	defer remote.Waiting(ctx)()
	select {
	case <-c.scouted:
		return func() {}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// authorized tries once more if the credentials that were refused have been renewed.
func (c *Cache) authorized(ctx context.Context, method, address string, body *remote.Blob) (*http.Response, error) {
	for again := false; ; again = true {
		headers, err := c.credentials.Headers(ctx)
		if err != nil {
			return nil, err
		}
		response, err := c.send(ctx, method, address, headers, body)
		if err != nil || again || response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
			return response, err
		}
		if !c.credentials.Refused(ctx, headers) {
			return response, nil
		}
		_ = response.Body.Close()
	}
}

func (c *Cache) send(ctx context.Context, method, address string, headers http.Header, body *remote.Blob) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header = plainHeader(method)
	maps.Copy(request.Header, headers)
	if body != nil && body.Digest.Size > 0 {
		if request.Body, err = body.Open(); err != nil {
			return nil, err
		}
		// bazel-remote and object stores refuse a body of unknown length.
		request.ContentLength, request.GetBody = body.Digest.Size, body.Open
	}
	return c.client.Do(request)
}

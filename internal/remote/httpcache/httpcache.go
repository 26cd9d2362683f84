// Package httpcache is a client of Bazel's HTTP cache protocol: GET and PUT of results at
// /ac/HASH and of blobs at /cas/HASH, as nginx, bazel-remote and object stores serve them.
package httpcache

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/protobuf/proto"

	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/remote/access"
)

const (
	results, blobs = "ac", "cas"
	// The protocol has no batches, so only requests side by side hide the round trip. Over
	// HTTP/1.1 each is a connection, of which one nginx worker takes 512 unless told otherwise.
	maxRequests = 256
	// maxUploads of those may be uploads, so that they never keep a build from its hits.
	maxUploads = 96
	// askFirst is the size from which a round trip costs less than sending a blob in vain.
	askFirst = 32 << 10
)

// Cache implements [remote.Cache].
type Cache struct {
	base              *url.URL
	credentials       *access.Credentials
	client            *http.Client
	requests, uploads remote.Slots
	scouting          sync.Once
	scouted           chan struct{}
}

// Open does not connect. The URL may have a path, a query, and a user and password.
func Open(address string, credentials *access.Credentials) (*Cache, error) {
	base, err := url.Parse(address)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "" {
		// No part of it is quoted, since any could be a password.
		return nil, errors.New("the address of an HTTP cache must be like https://HOST:PORT/PATH")
	}
	return &Cache{
		base: base, credentials: credentials, client: newClient(credentials),
		requests: make(remote.Slots, maxRequests), uploads: make(remote.Slots, maxUploads),
		scouted: make(chan struct{}),
	}, nil
}

// Result implements [remote.Cache].
func (c *Cache) Result(ctx context.Context, action remote.Digest) (result *repb.ActionResult, err error) {
	err = c.get(ctx, results, action, func(response *http.Response) (err error) {
		body := bufio.NewReaderSize(response.Body, 64)
		// The bytes tell, and not Content-Type, which a file server only guesses.
		if start, _ := body.Peek(64); strings.HasPrefix(http.DetectContentType(start), "text/html") {
			return c.webPage(body)
		}
		result, err = remote.ReadResult(ctx, body)
		return err
	})
	return result, err
}

// Download implements [remote.Cache].
func (c *Cache) Download(ctx context.Context, blob remote.Digest, w io.WriterAt) error {
	if blob.Size == 0 {
		return nil
	}
	return c.get(ctx, blobs, blob, func(response *http.Response) error {
		return remote.Copy(io.NewOffsetWriter(w, 0), response.Body, blob.Size)
	})
}

func (c *Cache) get(ctx context.Context, kind string, d remote.Digest, use func(*http.Response) error) error {
	return c.exchange(ctx, http.MethodGet, kind, d, nil, func(response *http.Response) error {
		switch response.StatusCode {
		case http.StatusOK:
			return use(response)
		case http.StatusNotFound, http.StatusNoContent, http.StatusGone:
			return remote.ErrMissing
		}
		return c.refusal(response)
	})
}

// PutResult implements [remote.Cache].
func (c *Cache) PutResult(ctx context.Context, action remote.Digest, result *repb.ActionResult) error {
	data, err := proto.Marshal(result)
	if err != nil {
		return err
	}
	return c.put(ctx, results, action, remote.BlobOf(data))
}

// Upload implements [remote.Cache].
func (c *Cache) Upload(ctx context.Context, list []remote.Blob) error {
	return remote.EachBlob(ctx, list, func(ctx context.Context, b remote.Blob) error {
		if b.Digest.Size >= askFirst && !b.Replace {
			if has, err := c.has(ctx, b.Digest); has || err != nil {
				return err
			}
		}
		return c.put(ctx, blobs, b.Digest, b)
	})
}

// has takes any refusal for a no: some servers know no HEAD, and the PUT will tell of the rest.
func (c *Cache) has(ctx context.Context, blob remote.Digest) (has bool, err error) {
	err = c.exchange(ctx, http.MethodHead, blobs, blob, nil, func(response *http.Response) error {
		has = response.StatusCode == http.StatusOK && (response.ContentLength == blob.Size || response.ContentLength < 0)
		return nil
	})
	return has, err
}

func (c *Cache) put(ctx context.Context, kind string, name remote.Digest, body remote.Blob) error {
	return c.exchange(ctx, http.MethodPut, kind, name, &body, func(response *http.Response) error {
		switch response.StatusCode {
		case http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNoContent:
			return nil
		}
		return c.refusal(response)
	})
}

// Close implements [remote.Cache].
func (c *Cache) Close() error {
	c.client.CloseIdleConnections()
	return nil
}

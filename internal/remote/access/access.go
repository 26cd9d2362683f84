// Package access has what a connection needs to be let in, and keeps that out of messages.
//
//   - [ParseAddress] reads where a server or a shared folder is.
//   - [Config.For] gives the [Credentials] for one server: TLS, and each request's headers.
//   - [Credentials.Redact] hides them in whatever a server or a library says.
//
// No error of this package holds a secret.
package access

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/remote"
)

// Config is how a user gets into servers. Its zero value sends nothing.
type Config struct {
	// TLS comes from [LoadTLS]. If nil, the system's authorities are trusted.
	TLS     *tls.Config
	Headers []Header
	Helpers []Helper
	// HelperTimeout bounds one run of a helper, and HelperCache is how long an answer
	// that gives no expiry lasts. Zero means Bazel's default.
	HelperTimeout, HelperCache time.Duration
	// Dir is where helpers run, and where the files that headers name are sought.
	Dir string
}

// Credentials are those for one server. They are safe for concurrent use, and nil ones
// send nothing.
type Credentials struct {
	config  Config
	address Address
	helper  *Helper
	secrets secrets
	now     func() time.Time

	mu      sync.Mutex
	current *grant
}

// grant is one reading of the headers, which all requests share while it lasts.
type grant struct {
	ready chan struct{} // closed once the fields below are set
	// renewal says that a refusal caused it.
	renewal      bool
	header       http.Header
	err          error
	made, expiry time.Time
}

const (
	// failureTime is how long a failure stands for all requests, so that a broken helper
	// is not run for each.
	failureTime = 30 * time.Second
	// renewalTime is how long after one renewal a refusal is taken as final. A helper
	// may mint a new token on each run, none of which the server wants.
	renewalTime = 30 * time.Second
)

// For returns the credentials for a server. It reads no file and runs no helper.
func (c Config) For(a Address) *Credentials {
	credentials := &Credentials{config: c, address: a, helper: helperFor(c.Helpers, a.host()), now: time.Now}
	credentials.secrets.addAddress(a)
	return credentials
}

// TLS returns a configuration that the caller may change.
func (c *Credentials) TLS() *tls.Config {
	if c == nil || c.config.TLS == nil {
		return &tls.Config{MinVersion: tls.VersionTLS12}
	}
	return c.config.TLS.Clone()
}

// Headers returns those for a request, which the caller must not change. The first call
// reads files and runs any helper, while the others wait for it. Its failure is a
// [remote.Denied] fault, since retrying does not mend it.
func (c *Credentials) Headers(ctx context.Context) (http.Header, error) {
	if c == nil {
		return nil, nil
	}
	c.mu.Lock()
	if g := c.current; g == nil || g.done() && !c.now().Before(g.expiry) {
		c.start(false)
	}
	g := c.current
	c.mu.Unlock()
	return g.wait(ctx)
}

// Refused is called when a server has refused a request with these headers (HTTP's 401
// or 403, gRPC's UNAUTHENTICATED or PERMISSION_DENIED). It asks for them again, and
// reports whether there are others to try.
func (c *Credentials) Refused(ctx context.Context, sent http.Header) bool {
	if c == nil {
		return false
	}
	c.mu.Lock()
	if g := c.current; g == nil || g.done() && sameHeaders(g.header, sent) && (!g.renewal || c.now().Sub(g.made) > renewalTime) {
		c.start(true)
	}
	g := c.current
	c.mu.Unlock()
	header, err := g.wait(ctx)
	return err == nil && !sameHeaders(header, sent)
}

func sameHeaders(a, b http.Header) bool {
	return maps.EqualFunc(a, b, func(x, y []string) bool { return strings.Join(x, "\n") == strings.Join(y, "\n") })
}

// start makes a new grant current. It belongs to no request, so that one which gives
// up does not fail the others.
func (c *Credentials) start(renewal bool) {
	g := &grant{ready: make(chan struct{}), renewal: renewal}
	c.current = g
	go func() {
		defer close(g.ready)
		g.header, g.expiry, g.err = c.read()
		if g.made = c.now(); g.err != nil {
			g.header, g.expiry, g.err = nil, g.made.Add(failureTime), denial(g.err)
		}
	}()
}

func denial(err error) error {
	fault := &remote.Fault{Kind: remote.Denied, Err: err}
	if m, ok := errors.AsType[*diag.Message](err); ok {
		cause := *m
		cause.Fix = ""
		fault.Err, fault.Fix = &cause, m.Fix
	}
	return fault
}

func (g *grant) done() bool {
	select {
	case <-g.ready:
		return true
	default:
		return false
	}
}

func (g *grant) wait(ctx context.Context) (http.Header, error) {
	defer remote.Waiting(ctx)() // A slow helper is not the server's fault.
	select {
	case <-g.ready:
		return g.header, g.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// read gathers the headers. Of one name, a helper's replace the settings', and those
// the URL's password.
func (c *Credentials) read() (http.Header, time.Time, error) {
	header, expiry := http.Header{}, c.now().Add(c.config.helperCache())
	for _, h := range c.config.Headers {
		value, err := h.value(c.config.Dir, &c.secrets)
		if err != nil {
			return nil, expiry, err
		}
		header.Add(h.name, value)
	}
	if user := c.address.user; user != nil && header.Get("Authorization") == "" {
		password, _ := user.Password()
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if c.helper != nil {
		answer, err := c.helper.get(c.config, c.address)
		if err != nil {
			return nil, expiry, err
		}
		maps.Copy(header, answer.header)
		if !answer.expires.IsZero() {
			expiry = renewalOf(answer.expires, c.now())
		}
	}
	for _, values := range header {
		for _, value := range values {
			c.secrets.addHeader(value)
		}
	}
	return header, expiry, nil
}

// renewalOf leaves a request time to arrive before a token ends. A token that seems to
// have ended already, as with a wrong clock, serves for a moment all the same.
func renewalOf(expires, now time.Time) time.Time {
	left := expires.Sub(now)
	return now.Add(max(left-min(left/10, 30*time.Second), time.Second))
}

// Redact returns a text without any secret that has been or could be sent.
func (c *Credentials) Redact(text string) string {
	if c == nil {
		return text
	}
	return c.secrets.hide(text)
}

package httpcache

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/remote/access"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/cachetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, url string, config access.Config, headers ...string) *Cache {
	t.Helper()
	address, err := access.ParseAddress(url)
	must(t, err)
	for _, text := range headers {
		h, err := access.ParseHeader(text)
		must(t, err)
		config.Headers = append(config.Headers, h)
	}
	c, err := Open(address.URL(), config.For(address))
	must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// withTLS borrows httptest's certificate for 127.0.0.1, which is its own authority.
func withTLS(t *testing.T) (testenv.NginxOptions, access.Config) {
	s := httptest.NewTLSServer(nil)
	s.Close()
	key, err := x509.MarshalPKCS8PrivateKey(s.TLS.Certificates[0].PrivateKey)
	must(t, err)
	o := testenv.NginxOptions{Cert: filepath.Join(t.TempDir(), "cert.pem"), Key: filepath.Join(t.TempDir(), "key.pem")}
	must(t, os.WriteFile(o.Cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), 0o600))
	must(t, os.WriteFile(o.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	config, err := access.LoadTLS(access.TLSFiles{CA: o.Cert})
	must(t, err)
	return o, access.Config{TLS: config}
}

func TestConformance(t *testing.T) {
	secure, trusting := withTLS(t)
	for protocol, o := range map[string]testenv.NginxOptions{"HTTP1": {}, "HTTP2": secure} {
		t.Run(protocol, func(t *testing.T) {
			n := testenv.StartNginx(t, o)
			cachetest.Run(t, func(t *testing.T) remote.Cache { return open(t, n.URL, trusting) })
		})
	}
}

// More requests than nginx allows a connection, so that it also closes some.
func TestConnectionsAreKept(t *testing.T) {
	secure, trusting := withTLS(t)
	for protocol, c := range map[string]struct {
		options testenv.NginxOptions
		most    int
	}{"HTTP/1.1": {most: maxRequests + 3}, "HTTP/2.0": {secure, maxRequests - 1}} {
		n := testenv.StartNginx(t, c.options)
		cache := open(t, n.URL, trusting)
		var callers sync.WaitGroup
		for range 2000 {
			callers.Go(func() {
				if _, err := cache.Result(t.Context(), remote.Digest{}); !errors.Is(err, remote.ErrMissing) {
					t.Error(err)
				}
			})
		}
		callers.Wait()
		connections := map[string]bool{}
		for _, line := range n.Requests() {
			fields := strings.Fields(line)
			if len(fields) == 5 && fields[3] == protocol {
				connections[fields[4]] = true
			}
		}
		if len(connections) == 0 || len(connections) > c.most {
			t.Errorf("%s: %d connections", protocol, len(connections))
		}
	}
}

func TestABasePathIsKeptAndDamageIsMended(t *testing.T) {
	n := testenv.StartNginx(t, testenv.NginxOptions{})
	data := cachetest.Bytes("blob", 2*askFirst)
	blob := remote.BlobOf(data)
	for i, path := range []string{"/game/my%20cache", "/game/my%20cache/"} {
		g := remote.Guard(open(t, n.URL+path, access.Config{}), remote.Options{Patience: time.Minute})
		file := filepath.Join(n.Root, "game", "my cache", "cas", blob.Digest.Hex())
		must(t, g.Upload(t.Context(), []remote.Blob{blob}))
		must(t, os.WriteFile(file, cachetest.Bytes(fmt.Sprint(i), len(data)), 0o666))
		if err := g.Download(t.Context(), blob.Digest, new(cachetest.Buffer)); remote.KindOf(err) != remote.Corrupt {
			t.Error(err)
		}
		must(t, g.Upload(t.Context(), []remote.Blob{blob}))
		if got, _ := os.ReadFile(file); !bytes.Equal(got, data) {
			t.Error("the blob was not replaced")
		}
	}
}

func TestEachWrongSetUpIsNamed(t *testing.T) {
	secure, trusting := withTLS(t)
	mutual := secure
	mutual.ClientCA = secure.Cert
	for _, c := range []struct {
		options testenv.NginxOptions
		config  access.Config
		scheme  string
		kind    remote.Kind
		want    string
	}{
		{options: testenv.NginxOptions{Token: "right"}, kind: remote.Denied, want: "401 Unauthorized"},
		{options: testenv.NginxOptions{Location: "limit_except GET { deny all; }"}, kind: remote.Denied, want: "read-only"},
		{options: testenv.NginxOptions{Server: "location /cas/ {}"}, kind: remote.Denied, want: "dav_methods"},
		{options: testenv.NginxOptions{Location: "client_max_body_size 1m;"}, kind: remote.TooLarge, want: "client_max_body_size"},
		{options: testenv.NginxOptions{Location: "return 507;"}, kind: remote.Full, want: "out of space"},
		{options: secure, kind: remote.Denied, want: "--tls-certificate"},
		{options: mutual, config: trusting, kind: remote.Denied, want: "--tls-client-certificate"},
		{options: secure, scheme: "http", want: "https://"},
		{scheme: "https", want: "http://"},
	} {
		n := testenv.StartNginx(t, c.options)
		if c.scheme != "" {
			n.URL = c.scheme + "://" + n.Addr
		}
		var warning string
		g := remote.Guard(open(t, n.URL, c.config), remote.Options{Patience: time.Minute, Warn: func(w string) { warning = w }})
		err := g.Upload(t.Context(), []remote.Blob{remote.BlobOf(make([]byte, 8<<20))})
		if err == nil || remote.KindOf(err) != c.kind || !strings.Contains(warning, c.want) {
			t.Errorf("got kind %d and %q, want kind %d and %q", remote.KindOf(err), warning, c.kind, c.want)
		}
	}
}

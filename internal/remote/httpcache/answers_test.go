package httpcache

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/remote/access"
	"github.com/abuild/abuild/internal/testenv/cachetest"
)

func serve(t *testing.T, handle http.HandlerFunc) string {
	s := httptest.NewServer(handle)
	t.Cleanup(s.Close)
	return s.URL
}

func TestWhatAnswersMean(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		kind   remote.Kind
		want   string
	}{
		{204, "", remote.Refused, remote.ErrMissing.Error()},
		{200, "\n<!DOCTYPE html><html><title>Sign in to the Wi-Fi</title>", remote.Refused, "a web page (Sign in to the Wi-Fi)"},
		{200, "junk", remote.Corrupt, "not an ActionResult"},
		{200, strings.Repeat("\x20\x00", 9<<20), remote.Corrupt, "larger than 16 MiB"},
		{400, "no such instance\nmore", remote.Refused, "400 Bad Request (no such instance)"},
		{407, "", remote.Denied, "407"},
		{429, "", remote.Unavailable, "429"},
		{502, "<html><head><title>Proxy error</title>", remote.Unavailable, "502 Bad Gateway (Proxy error)"},
	} {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		_, err := open(t, url, access.Config{}).Result(t.Context(), remote.Digest{})
		if err == nil || remote.KindOf(err) != c.kind || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got kind %d and %v, want kind %d and %q", remote.KindOf(err), err, c.kind, c.want)
		}
		if f, _ := errors.AsType[*remote.Fault](err); c.kind == remote.Unavailable && f.After != 2*time.Second {
			t.Errorf("%d: told to wait %v", c.status, f.After)
		}
	}
}

func TestABodyThatIsCutShortIsWorthAnotherTry(t *testing.T) {
	for _, sent := range []int{10, 1000} {
		c := open(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "2000")
			_, _ = io.WriteString(w, strings.Repeat("\x20\x00", sent/2))
		}), access.Config{})
		_, err := c.Result(t.Context(), remote.Digest{})
		for _, err := range []error{err, c.Download(t.Context(), remote.Digest{Size: 2000}, new(cachetest.Buffer))} {
			if remote.KindOf(err) != remote.Unavailable {
				t.Errorf("after %d bytes: %v", sent, err)
			}
		}
	}
}

func TestSecretsGoToTheCacheAlone(t *testing.T) {
	var reached atomic.Int32
	store := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if all := fmt.Sprint(r.Header, r.URL); strings.Contains(all, "s3cret") || strings.Contains(all, "Basic") || r.Method == "PUT" && string(body) != "blob" {
			t.Errorf("another server got %s and %q", all, body)
		}
		reached.Add(1)
		_, _ = io.WriteString(w, "blob")
	})
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ann" || password != "s3cret/one" || r.Header.Get("X-Key") != "s3cret-two" || r.URL.RawQuery != "sig=s3cret-three" {
			t.Errorf("the cache got %v and %v", r.Header, r.URL)
		}
		switch {
		case strings.HasPrefix(r.URL.Path, "/ac/"):
			http.Error(w, strings.Repeat(".", 150)+r.Header.Get("X-Key"), http.StatusBadRequest)
		case strings.HasPrefix(r.URL.Path, "/cas/"):
			http.Redirect(w, r, "/moved?"+r.URL.RawQuery, http.StatusPermanentRedirect)
		default:
			http.Redirect(w, r, store, http.StatusTemporaryRedirect)
		}
	})
	c := open(t, strings.Replace(url, "//", "//ann:s3cret%2Fone@", 1)+"?sig=s3cret-three", access.Config{}, "X-Key=s3cret-two")
	blob := remote.BlobOf([]byte("blob"))
	must(t, c.Upload(t.Context(), []remote.Blob{blob}))
	must(t, c.Download(t.Context(), blob.Digest, new(cachetest.Buffer)))
	if _, err := c.Result(t.Context(), blob.Digest); err == nil || strings.Contains(err.Error(), "s3cret") || reached.Load() != 2 {
		t.Errorf("%v, and %d were redirected", err, reached.Load())
	}
}

func TestRedirectsThatAreNotFollowed(t *testing.T) {
	plain := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was followed", r.Method) })
	secure := httptest.NewTLSServer(http.RedirectHandler(plain, http.StatusTemporaryRedirect))
	defer secure.Close()
	_, trusting := withTLS(t)
	for _, url := range []string{
		secure.URL,
		serve(t, http.RedirectHandler(plain, http.StatusFound).ServeHTTP),
		serve(t, http.RedirectHandler("/again", http.StatusTemporaryRedirect).ServeHTTP),
	} {
		err := open(t, url, trusting).Upload(t.Context(), []remote.Blob{remote.BlobOf([]byte("blob"))})
		if err == nil || !strings.Contains(err.Error(), "PUT was answered with 30") {
			t.Error(err)
		}
	}
}

func TestUploadsThatHangLeaveRoomForReads(t *testing.T) {
	arrived, release := make(chan bool, 2*maxRequests), make(chan bool)
	c := open(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			arrived <- true
			<-release
		}
		w.WriteHeader(http.StatusNotFound)
	}), access.Config{})
	defer close(release)
	for i := range 2 * maxRequests {
		go func() { _ = c.Upload(t.Context(), []remote.Blob{remote.BlobOf(fmt.Append(nil, i))}) }()
	}
	for range maxUploads {
		<-arrived
	}
	if _, err := c.Result(t.Context(), remote.Digest{}); !errors.Is(err, remote.ErrMissing) {
		t.Error(err)
	}
}

func FuzzGist(f *testing.F) {
	f.Add("<title>a\nb</title>")
	f.Fuzz(func(t *testing.T, page string) {
		if got := new(Cache).gist(strings.NewReader(page)); len(got) > 4*160 || strings.Contains(got, "\n") {
			t.Errorf("%q", got)
		}
	})
}

package access

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func credentials(t *testing.T, c Config, url string, headers ...string) *Credentials {
	t.Helper()
	a, err := ParseAddress(url)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range headers {
		h, err := ParseHeader(text)
		if err != nil {
			t.Fatal(err)
		}
		c.Headers = append(c.Headers, h)
	}
	return c.For(a)
}

func headersOf(t *testing.T, c *Credentials) http.Header {
	t.Helper()
	h, err := c.Headers(t.Context())
	if err != nil {
		t.Error(err)
	}
	return h
}

func TestHeadersComeFromTheURLVariablesAndFiles(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TEAM_TOKEN", "one")
	write(t, filepath.Join(dir, "a token"), "\xff\xfet\x00w\x00o\x00\r\x00\n\x00") // as PowerShell's > saves it
	c := credentials(t, Config{Dir: dir}, "https://Aladdin:open%20sesame@localhost", "x-a=Bearer ${TEAM_TOKEN}==", "X-B: $5 ${file:a token}")
	sent := headersOf(t, c)
	// The first is RFC 7617's example.
	if got, want := fmt.Sprint(sent), "map[Authorization:[Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==] X-A:[Bearer one==] X-B:[$5 two]]"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	write(t, filepath.Join(dir, "a token"), "three")
	if !c.Refused(t.Context(), sent) || headersOf(t, c).Get("X-B") != "$5 three" {
		t.Error("a refusal did not have the file read again")
	}
	if fixed := credentials(t, Config{}, "https://localhost", "a=b"); fixed.Refused(t.Context(), headersOf(t, fixed)) {
		t.Error("the same headers are worth another try")
	}
}

func TestWrongHeaders(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "lines"), "SECRET\nX-Other: SECRET")
	for text, want := range map[string]string{
		"Bearer SECRET":        "not NAME=VALUE",
		"SECRET==":             "not NAME=VALUE",
		"a=Bearer":             "in quotes",
		"a=SECRET\r\nb: c":     "not printable",
		"a=${SECRET":           "starts no reference",
		"a=${ABUILD_NOT_SET}":  "variable ABUILD_NOT_SET, which is empty",
		"a=SECRET${file:none}": "needs none, which cannot be read",
		"a=${file:lines}":      "not one line",
	} {
		h, err := ParseHeader(text)
		if err == nil {
			_, err = Config{Dir: dir, Headers: []Header{h}}.For(Address{}).Headers(t.Context())
		}
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "SECRET") {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

// withHelper returns credentials whose helper is a script, and a count of its runs,
// which the script has in $n.
func withHelper(t *testing.T, c Config, script string) (*Credentials, func() int) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the helper is a shell script")
	}
	c.Dir = t.TempDir()
	c.Helpers = []Helper{{Program: write(t, filepath.Join(c.Dir, "helper"), "#!/bin/sh\necho \"$* $(cat)\" >>runs\nn=$(grep -c . runs)\n"+script)}}
	if c.HelperTimeout == 0 {
		c.HelperTimeout = time.Minute
	}
	return credentials(t, c, "grpcs://me:word@localhost:1", "Authorization=old", "X-Team=art"), func() int {
		runs, _ := os.ReadFile(filepath.Join(c.Dir, "runs"))
		return strings.Count(string(runs), `get {"uri":"grpcs://localhost:1"}`+"\n")
	}
}

func TestHelperRunsOnceForManyCallsAndAgainWhenItMust(t *testing.T) {
	c, runs := withHelper(t, Config{}, `echo "{\"headers\": {\"authorization\": [\"t$n\"]}, \"expires\": \"2030-01-01T0$n:00:00+00:00\", \"more\": 1}"`)
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	c.now = func() time.Time { return now }
	all := func(want int, do func()) {
		t.Helper()
		var calls sync.WaitGroup
		for range 50 {
			calls.Go(do)
		}
		calls.Wait()
		if got := fmt.Sprint(headersOf(t, c)); runs() != want || got != fmt.Sprintf("map[Authorization:[t%d] X-Team:[art]]", want) {
			t.Fatalf("%d runs gave %s, want run %d", runs(), got, want)
		}
	}
	ask := func() { headersOf(t, c) }
	all(1, ask)
	now = now.Add(59 * time.Minute)
	all(1, ask)
	now = now.Add(45 * time.Second) // A request might not arrive in time.
	all(2, ask)

	refuse := func(want bool) func() {
		sent := headersOf(t, c)
		return func() {
			if c.Refused(t.Context(), sent) != want {
				t.Errorf("after a refusal, trying again is not %v", want)
			}
		}
	}
	all(3, refuse(true))
	all(3, refuse(false))
	now = now.Add(time.Minute)
	all(4, refuse(true))
}

func TestHelperWithNoExpiryIsAskedEachHalfHour(t *testing.T) {
	c, runs := withHelper(t, Config{}, "echo {}")
	now := time.Now()
	c.now = func() time.Time { return now }
	for _, want := range []int{1, 1, 2} {
		if headersOf(t, c); runs() != want {
			t.Fatalf("%d runs, want %d", runs(), want)
		}
		now = now.Add(20 * time.Minute)
	}
}

func TestHelperMayLeaveAnAgentRunning(t *testing.T) {
	// The agent holds the helper's output until the test's folder is gone.
	c, _ := withHelper(t, Config{}, `(for i in $(seq 600); do [ -e "$PWD/runs" ] || exit; sleep 0.1; done) & echo '{"headers": {"a": ["b"]}}'`)
	if got := headersOf(t, c).Get("a"); got != "b" {
		t.Errorf("got %q", got)
	}
}

func TestBrokenHelpers(t *testing.T) {
	for script, want := range map[string]string{
		"echo SECRET; echo SECRET >&2; exit 3":    "failed: exit status 3",
		"echo SECRET":                             "did not print JSON",
		`echo '{"headers": {"a": "SECRET"}}'`:     "did not print JSON",
		`echo '{"headers": {"SECRET x": ["b"]}}'`: "cannot be sent",
		`echo '{"expires": "SECRET"}'`:            "expiry",
		"exec dd if=/dev/zero bs=1048576 count=5": "printed over 4",
		"echo SECRET; exec sleep 60":              "stopped after 50ms",
	} {
		var config Config
		if strings.Contains(script, "sleep") {
			config.HelperTimeout = 50 * time.Millisecond
		}
		c, runs := withHelper(t, config, script)
		for range 3 {
			if _, err := c.Headers(t.Context()); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(err.Error(), "SECRET") {
				t.Errorf("%s: got %v, want %s", script, err, want)
			}
		}
		if runs() > 1 {
			t.Errorf("%s ran %d times", script, runs())
		}
	}
	missing := credentials(t, Config{Helpers: []Helper{{Program: filepath.Join(t.TempDir(), "none")}}}, "https://localhost")
	if _, err := missing.Headers(t.Context()); !strings.Contains(fmt.Sprint(err), "cannot be run") {
		t.Errorf("a missing helper: %v", err)
	}
}

func TestTheMostSpecificHelperIsChosen(t *testing.T) {
	var helpers []Helper
	for _, text := range []string{"A.b.test=exact", "*.b.test=near", "*.test=far", "overridden", "bin/a=b"} {
		h, err := ParseHelper(text)
		if err != nil {
			t.Fatal(err)
		}
		helpers = append(helpers, h)
	}
	for host, want := range map[string]string{"a.b.test": "exact", "x.a.b.test": "near", "b.test": "near", "ab.test": "far", "localhost": "bin/a=b"} {
		if got := helperFor(helpers, host).Program; got != want {
			t.Errorf("%s has %s, want %s", host, got, want)
		}
	}
	if h := helperFor(helpers[:3], "latest"); h != nil {
		t.Errorf("another host has %v", h)
	}
}

func FuzzHelperAnswer(f *testing.F) {
	f.Add([]byte(`{"headers": {"Authorization": ["Bearer a"], "b": []}, "expires": "2030-01-31t12:00:00.5z"}`))
	f.Add([]byte("null"))
	f.Fuzz(func(t *testing.T, data []byte) {
		a, _ := parseAnswer(data)
		var s secrets
		for name, values := range a.header {
			for _, value := range values {
				if s.add(value); strings.ContainsAny(name+value, "\r\n\x00") || value != "" && s.hide(value) != Hidden {
					t.Errorf("%q gave %q, which is shown as %q", data, a.header, s.hide(value))
				}
			}
		}
	})
}

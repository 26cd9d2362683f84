package access

import (
	"strings"
	"testing"
)

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"../cache":                   "folder ../cache",
		"team cache@2":               "folder team cache@2",
		`\\nas\share\cache`:          `folder \\nas\share\cache`,
		`Z:\cache`:                   `folder Z:\cache`,
		"Z://cache":                  "folder Z://cache",
		"file:///mnt/team%20cache":   "folder /mnt/team cache",
		"file://localhost/mnt/cache": "folder /mnt/cache",
		"file:///Z:/cache":           "folder Z:/cache",
		"file://Z:/cache":            "folder Z:/cache",
		"file://nas/share":           "folder //nas/share",
		" HTTPS://me:SECRET@localhost/a/?SECRET ": "https https://localhost/a",
		"http://me:SEC@RET@[::1]:81":              "http http://[::1]:81",
		"grpcs://localhost:1/":                    "grpcs grpcs://localhost:1",

		"localhost:9092":                "which protocol",
		"me:SECRET@localhost":           "which protocol",
		"https//me:SECRET@localhost":    "which protocol",
		"ht tp://me:SECRET@localhost":   "which protocol",
		"smb://me:SECRET@nas/share":     "does not speak",
		"file://me:SECRET@nas/share":    "names no folder",
		"https:/localhost":              "no host",
		"https://me:SECRET":             "cannot be read",
		"https://me:SECRET%@localhost":  "cannot be read",
		"https://me:1/SECRET@localhost": "cannot be read",
		"https://me:1#SECRET@localhost": "cannot be read",
		"https://me:a@b/SECRET@host":    "cannot be read",
		"http://localhost:65536":        "port",
		"grpc://localhost:1/SECRET":     "--remote-instance-name",
	} {
		a, err := ParseAddress(text)
		got := a.Scheme + " " + a.String()
		if a.Scheme == "" {
			got = "folder" + got
		}
		if err != nil {
			got = err.Error()
		}
		if err == nil && got != want || !strings.Contains(got, want) || strings.Contains(got, "SECRET") {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func FuzzParseAddress(f *testing.F) {
	f.Add("https://me:word@localhost:1/a?b=c")
	f.Add("file:///C:/a%20b")
	f.Fuzz(func(t *testing.T, text string) {
		a, err := ParseAddress(text)
		if err != nil || a.Scheme == "" {
			return
		}
		if strings.Contains(a.String(), "?") || a.url.User != nil {
			t.Errorf("%q is shown as %q", text, a)
		}
	})
}

func FuzzParseHeader(f *testing.F) {
	f.Add("Authorization: Bearer ${A}${file:b}")
	f.Fuzz(func(t *testing.T, text string) {
		if h, err := ParseHeader(text); err == nil && !headerName().MatchString(h.String()) {
			t.Errorf("%q has the name %q", text, h)
		}
	})
}

func TestRedaction(t *testing.T) {
	a, _ := ParseAddress("https://me:p%2Fw@localhost/?sig=a%2Bb%2Fcdefghi")
	h, _ := ParseHeader("X-Key=Bearer 0123456789abcdefghij")
	c := Config{Headers: []Header{h}}.For(a)
	if _, err := c.Headers(t.Context()); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"bad token Bearer 0123456789abcdefghij.":  "bad token Bearer [hidden].",
		"bad token 0123456789a...":                "bad token [hidden]...",
		"Basic bWU6cC93 is me:p/w, p%2Fw":         "Basic [hidden] is me:[hidden], [hidden]",
		"MDEyMzQ1Njc4OWFiY2RlZmdoaWo":             "[hidden]",
		"GET /ac?sig=a%2Bb%2Fcdefghi a+b/cdefghi": "GET /ac?[hidden] [hidden]",
		"/tmp/work: 0123 is no secret":            "/tmp/work: 0123 is no secret",
	} {
		if got := c.Redact(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

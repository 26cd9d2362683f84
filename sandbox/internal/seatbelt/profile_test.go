package seatbelt

import (
	"strings"
	"testing"

	"github.com/abuild/abuild/sandbox/internal/view"
)

// Package sandbox runs commands under these profiles. Here is what its stand-in for
// sandbox-exec cannot enforce, or a Linux machine does not have.

func inOrder(t *testing.T, profile string, rules ...string) {
	t.Helper()
	rest := profile
	for _, rule := range rules {
		var found bool
		if _, rest, found = strings.Cut(rest, rule+"\n"); !found {
			t.Fatalf("%s is missing, or too early, in\n%s", rule, profile)
		}
	}
}

func TestCommand(t *testing.T) {
	const temp = "/private/var/folders/ab/cd/T"
	c := Command{
		View: &view.View{}, Shared: []string{temp}, Hidden: []string{temp + "/cache"},
		Own: temp + "/cache/1", Writable: []string{temp + "/cache/1/tmp"},
	}
	inOrder(t, c.Profile(), "(version 1)", "(allow default)", "(deny file-read-data process-exec file-write*)", "(deny network*)",
		`(allow file-read-data (literal "/"))`,
		`(allow file-read-data file-write* (regex #"^/private/var/tmp/sh-thd"))`,
		`(allow file-read-data file-write* (subpath "`+temp+`"))`,
		`(deny file-read-data file-write* (subpath "`+temp+`/cache"))`,
		`(allow file-read-data process-exec (subpath "`+temp+`/cache/1"))`,
		`(allow file-write* (subpath "`+temp+`/cache/1/tmp"))`,
		`(allow network-bind network-inbound (local unix-socket (subpath "`+temp+`/cache/1/tmp")))`,
		`(allow network-outbound (remote unix-socket (subpath "`+temp+`/cache/1/tmp")))`)
	if c.Network = true; strings.Contains(c.Profile(), "network") {
		t.Errorf("a command that requires the network has none:\n%s", c.Profile())
	}
}

func TestWorker(t *testing.T) {
	v := &view.View{Rules: []view.Rule{{Path: "/usr/lib", Access: view.Read, Folder: true}, {Path: "/bin/sh", Access: view.Run}}}
	profile := Worker(v, `/a "b"\c`)
	inOrder(t, profile, "(deny file-read-data process-exec file-write*)", "(deny network*)", "(deny process-fork)",
		`(allow file-read-data (subpath "/usr/lib"))`, `(allow file-read-data process-exec (literal "/a \"b\"\\c"))`)
	if strings.Count(profile, "process-exec") != 2 || strings.Count(profile, "file-write*") != 1 {
		t.Errorf("a worker may run another program, or write:\n%s", profile)
	}
}

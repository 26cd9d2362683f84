// Package seatbelt writes profiles for macOS's sandbox-exec, in its language, SBPL.
//
// A profile starts from "allow default", as Bazel's does, so that no service which
// some version of macOS needs is cut off, and then takes away reading, running, writing
// and the network. Of the rules for one operation, the last that matches holds. A rule
// for a family of operations, such as file-read*, does not override one for a member,
// so each operation here is always called by one name.
//
// The kernel matches real paths, in their own case: /private/tmp, and never /tmp.
package seatbelt

import (
	"fmt"
	"strings"

	"github.com/abuild/abuild/sandbox/internal/view"
)

// Reading leaves out metadata: the loader and realpath look at every folder above a file.
const (
	read  = "file-read-data"
	run   = "process-exec"
	write = "file-write*"
)

var (
	devices = []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom", "/dev/dtracehelper", "/dev/stdin", "/dev/stdout", "/dev/stderr"}
	// Apple's bash puts a here-document in the first of these that it may write to, whatever TMPDIR is.
	hereDocumentFolders = []string{"/private/var/tmp", "/private/tmp"}
)

// A Command is what one command may use. Its paths are real.
type Command struct {
	View *view.View
	// Own holds its inputs and its PATH, which it may read and run.
	Own string
	// Writable are folders in Own.
	Writable []string
	// Shared are the user's temporary and cache folders, which Apple's programs and
	// libraries use whatever TMPDIR is. What View hides in them stays hidden.
	Shared []string
	// Hidden are folders that stay unwritable even in Shared.
	Hidden  []string
	Network bool
}

// Profile returns the command's profile.
func (c *Command) Profile() string {
	p := newProfile(c.Network)
	for _, device := range devices {
		p.rule(true, read+" "+write, literal(device))
	}
	p.rule(true, read+" "+write, subpath("/dev/fd"))
	for _, dir := range hereDocumentFolders {
		p.rule(true, write, literal(dir))
		p.rule(true, read+" "+write, `(regex #"^`+dir+`/sh-thd")`)
	}
	for _, dir := range c.Shared {
		p.rule(true, read+" "+write, subpath(dir))
	}
	for _, dir := range c.Hidden {
		p.rule(false, read+" "+write, subpath(dir))
	}
	p.view(c.View)
	p.rule(true, read+" "+run, subpath(c.Own))
	for _, dir := range c.Writable {
		p.rule(true, write, subpath(dir))
		if !c.Network { // Unix sockets count as the network, and Python's multiprocessing talks to itself by one.
			p.rule(true, "network-bind network-inbound", "(local unix-socket "+subpath(dir)+")")
			p.rule(true, "network-outbound", "(remote unix-socket "+subpath(dir)+")")
		}
	}
	return p.String()
}

// Worker returns the profile of a program that may only start: it reads what the view
// shows, runs nothing but itself, and makes no process.
func Worker(v *view.View, program string) string {
	p := newProfile(false)
	p.WriteString("(deny process-fork)\n")
	for _, r := range v.Rules {
		p.rule(r.Access >= view.Read, read, filter(r))
	}
	p.rule(true, read, literal("/dev/urandom"))
	p.rule(true, read+" "+run, literal(program))
	return p.String()
}

type profile struct{ strings.Builder }

func newProfile(network bool) *profile {
	p := &profile{}
	fmt.Fprintf(p, "(version 1)\n(allow default)\n(deny %s %s %s)\n", read, run, write)
	if !network {
		p.WriteString("(deny network*)\n")
	}
	// The loader opens the root folder on its way to the shared cache, and aborts if it cannot.
	p.rule(true, read, literal("/"))
	return p
}

// view relies on a folder's rule coming before those inside it.
func (p *profile) view(v *view.View) {
	for _, r := range v.Rules {
		switch r.Access {
		case view.Hidden:
			p.rule(false, read+" "+run, filter(r))
		case view.Read:
			p.rule(true, read, filter(r))
			p.rule(false, run, filter(r))
		case view.Run:
			p.rule(true, read+" "+run, filter(r))
		}
	}
}

// rule takes one filter, since sandbox-exec refuses a rule that compiles to over 64 KiB.
func (p *profile) rule(allow bool, operations, filter string) {
	verb := "deny"
	if allow {
		verb = "allow"
	}
	fmt.Fprintf(p, "(%s %s %s)\n", verb, operations, filter)
}

func filter(r view.Rule) string {
	if r.Folder {
		return subpath(r.Path)
	}
	return literal(r.Path)
}

func literal(path string) string { return `(literal "` + escaper.Replace(path) + `")` }
func subpath(path string) string { return `(subpath "` + escaper.Replace(path) + `")` }

// escaper makes any path the inside of one Scheme string. Other bytes stand for themselves.
var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

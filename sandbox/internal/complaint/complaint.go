// Package complaint reads a failed command's output for what it was denied. It
// knows the wordings of shells, coreutils, Python, curl and Go, in the C locale,
// and guesses generously: the caller checks each name against the machine.
package complaint

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Kind is what was refused.
type Kind int

// The kinds of complaint.
const (
	// Missing is a file or program that was not there.
	Missing Kind = iota
	// Denied is one that could not be read, written or run.
	Denied
	// Unwritable is one that could not be written.
	Unwritable
	// Module is a Python module that was not found.
	Module
	// Library is a shared library that could not be loaded.
	Library
	// Network is an address that could not be reached.
	Network
)

// A Complaint is one line of output.
type Complaint struct {
	Kind Kind
	// Speaker is what precedes the first colon, which is most often a program's name.
	Speaker string
	// Names are what the line quotes or sets apart, less the speaker's name.
	Names []string
	// Words are its other words, any of which might be a path.
	Words []string
}

const (
	maxComplaints = 50
	maxLine       = 4096
)

// phrases are tried in order.
var phrases = []struct {
	kind Kind
	any  []string
}{
	{Network, []string{
		"network is unreachable", "could not resolve host", "unable to resolve host", "failure in name resolution",
		"name or service not known", "nodename nor servname", "failed to connect to", "couldn't connect to", "could not connect to",
		"dial tcp", "dial udp", "dial unix", "connection refused",
	}},
	{Library, []string{"error while loading shared libraries", "cannot open shared object file", "failed to map segment", "library not loaded"}},
	// Python takes a folder of a module's name for that module, as Debian's numpy has one.
	{Module, []string{"no module named", "attributeerror: module '"}},
	{Unwritable, []string{
		"read-only file system", "device or resource busy", "cannot create", "cannot remove", "cannot touch", "cannot move",
		"couldn't open temporary file",
	}},
	{Denied, []string{"permission denied", "operation not permitted"}},
	{Missing, []string{
		"no such file", "not found", "does not exist", "can't open", "cannot open", "could not open", "unable to open",
		"failed to open", "cannot find", "cannot execute", "cannot read", "is not recognized as", "can't recognize",
	}},
}

var patterns = sync.OnceValue(func() (p struct{ quoted, piece, verb, filler *regexp.Regexp }) {
	// coreutils joins pieces such as 'a'$'\303\251''b' into one name.
	const piece = `\$?'[^']*'|"[^"]*"|\\'`
	p.piece = regexp.MustCompile(piece)
	p.quoted = regexp.MustCompile(`(?:^|[\s(=])((?:` + piece + `)+)|‘([^’]*)’`)
	p.verb = regexp.MustCompile(`^(?:(?:cannot|can't|couldn't) (?:create|open temporary file|open|run|read)|open|stat|lstat|mkdir|remove|fork/exec) `)
	p.filler = regexp.MustCompile(`^(?:(?:line )?\d+|exec|execvp|\w+Error|(?i:(?:fatal )?error|warning))$`)
	return p
})

// Parse finds the first complaints in a command's output.
func Parse(output string) []Complaint {
	var found []Complaint
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line[:min(len(line), maxLine)])
		lower := strings.ToLower(line)
		for _, p := range phrases {
			if slices.ContainsFunc(p.any, func(phrase string) bool { return strings.Contains(lower, phrase) }) {
				speaker, _, _ := strings.Cut(line, ": ")
				found = append(found, Complaint{p.kind, speaker, names(line), Words(line)})
				break
			}
		}
		if len(found) == maxComplaints {
			break
		}
	}
	return found
}

func names(line string) []string {
	p := patterns()
	var found []string
	for _, match := range p.quoted.FindAllStringSubmatch(line, -1) {
		name := match[2]
		for _, piece := range p.piece.FindAllString(match[1], -1) {
			name += unquote(piece)
		}
		found = append(found, name)
	}
	// The first part is the speaker, and the last is the reason. What is nearest
	// to the reason is likeliest.
	parts := strings.Split(line, ": ")
	for i, part := range slices.Backward(parts[:len(parts)-1]) {
		switch name := p.verb.ReplaceAllString(part, ""); {
		case p.filler.MatchString(name) || p.quoted.MatchString(name):
		case name != part && !strings.ContainsAny(name, `/\`):
			// What is opened or made is a file, and not a program's name.
			found = append(found, "./"+name)
		case name != part || i > 0 || len(parts) == 2:
			found = append(found, name)
		}
	}
	return slices.DeleteFunc(found, func(name string) bool { return name == "" })
}

func unquote(piece string) string {
	if piece == `\'` {
		return "'"
	}
	escaped, ok := strings.CutPrefix(piece, "$'")
	if !ok {
		return piece[1 : len(piece)-1]
	}
	escaped = escaped[:len(escaped)-1]
	if text, err := strconv.Unquote(`"` + escaped + `"`); err == nil {
		return text
	}
	return escaped
}

// Words splits a message or a script into what might be paths.
func Words(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`;|&<>()=,", r) })
	for i, word := range words {
		words[i] = strings.TrimRight(word, ":.")
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

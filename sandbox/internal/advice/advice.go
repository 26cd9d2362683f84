// Package advice works out what a command should have declared. It names only what the
// command complained of, or mentioned, and the machine really has.
package advice

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/sandbox/internal/complaint"
	"github.com/abuild/abuild/sandbox/internal/stage"
)

const (
	maxAdvice = 8
	// These bound the files that are looked for.
	maxInputFolders = 32
	maxScriptWords  = 1000
	// unknownToPrompt is the status of cmd.exe for a program that it cannot find.
	unknownToPrompt = 9009
)

// Run is a command that has ended.
type Run struct {
	*process.Command
	Job  *stage.Job
	Exit stage.Exit
	// Root is where the command ran, if it could see that.
	Root      string
	Workspace string
	Strict    bool // the system's folders were hidden
}

type adviser struct {
	Run
	// folders are those that a relative name may be relative to.
	folders []string
	advice  []string
}

func newAdviser(r Run) *adviser {
	a := &adviser{Run: r, folders: []string{"."}}
	for _, in := range r.Job.Inputs {
		if folder := path.Dir(in.Path); len(a.folders) < maxInputFolders && !slices.Contains(a.folders, folder) {
			a.folders = append(a.folders, folder)
		}
	}
	return a
}

// textOf returns the arguments, with the script if that is not among them.
func textOf(c *process.Command) string {
	script := c.Batch
	for _, in := range c.Inputs {
		if c.Args[0] == "sh" && len(c.Args) > 1 && c.Args[1] == in.Path {
			content, _ := os.ReadFile(in.Source) // Unreadable, it gives no advice.
			script = string(content)
		}
	}
	return strings.Join(c.Args[1:], " ") + " " + script
}

// Overlooked finds what a command that succeeded was refused on the way: a shell
// drops the status of all but the last command of a pipeline. Tools probe for much
// that they can do without, so this takes only the workspace's files, and programs
// that the command itself names. A script that tests for failure is left to do so.
func Overlooked(r Run, complaints []complaint.Complaint) []string {
	if len(complaints) == 0 {
		return nil
	}
	script := textOf(r.Command)
	named := complaint.Words(script)
	if strings.Contains(script, "||") || slices.Contains(named, "if") {
		return nil
	}
	a := newAdviser(r)
	for _, said := range complaints {
		first(said.Names, func(name string) bool {
			switch {
			case said.Kind == complaint.Unwritable:
				rel, _ := a.relative(name)
				_, isInput := a.input(rel)
				return isInput && a.inputWritten(rel)
			case said.Kind != complaint.Missing && said.Kind != complaint.Denied:
				return false
			case said.Speaker != "sh":
				return strings.ContainsAny(name, "./") && a.source(name)
			}
			return slices.Contains(named, name) && a.unreachable(name, said.Kind)
		})
	}
	return a.advice
}

// OnFailure explains a command that failed.
func OnFailure(r Run) []string {
	a := newAdviser(r)
	for _, input := range r.Exit.Changed {
		a.inputWritten(input)
	}
	if r.Exit.TimedOut {
		return a.advice
	}
	for _, c := range complaint.Parse(string(r.Exit.Output)) {
		a.explain(c)
	}
	if len(a.advice) == 0 {
		a.arguments()
		a.toolData()
	}
	return a.advice
}

// say adds advice, and returns true for the sake of its callers.
func (a *adviser) say(format string, args ...any) bool {
	if text := fmt.Sprintf(format, args...); len(a.advice) < maxAdvice && !slices.Contains(a.advice, text) {
		a.advice = append(a.advice, text)
	}
	return true
}

func (a *adviser) explain(c complaint.Complaint) {
	switch c.Kind {
	case complaint.Network:
		if !a.Network {
			a.say("the command has no network: if it needs one, set `execution_requirements = {\"requires-network\": \"1\"}`")
		}
	case complaint.Module:
		first(c.Names, a.module)
	case complaint.Library:
		first(slices.Concat(c.Names, c.Words), a.library) // macOS puts the name last.
	case complaint.Unwritable:
		first(c.Names, a.written)
	case complaint.Missing, complaint.Denied:
		if first(c.Names, func(name string) bool { return a.unreachable(name, c.Kind) }) {
			return
		}
		// Any word might be a file's name by chance, unless it looks like one.
		first(c.Words, func(word string) bool { return strings.ContainsAny(word, "./") && a.source(word) })
	}
}

// first tries names until one is explained.
func first(names []string, explain func(string) bool) bool {
	for _, name := range names {
		if explain(name) {
			return true
		}
	}
	return false
}

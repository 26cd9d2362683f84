package sandbox

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/internal/program"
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

// An adviser works out what a failed command should have declared. It names only
// what the command complained of, or mentioned, and the machine really has.
type adviser struct {
	*process.Command
	opts Options
	job  *stage.Job
	exit stage.Exit
	// root is where the command ran, if it could see that.
	root string
	// folders are those that a relative name may be relative to.
	folders []string
	advice  []string
}

func (s *Sandbox) newAdviser(c *process.Command, job *stage.Job, exit stage.Exit, root string) *adviser {
	a := &adviser{Command: c, opts: s.opts, job: job, exit: exit, root: root, folders: []string{"."}}
	for _, in := range job.Inputs {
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

// overlooked finds what a command that succeeded was refused on the way: a shell
// drops the status of all but the last command of a pipeline. Tools probe for much
// that they can do without, so this takes only the workspace's files, and programs
// that the command itself names. A script that tests for failure is left to do so.
func (s *Sandbox) overlooked(c *process.Command, job *stage.Job, exit stage.Exit, root string, complaints []complaint.Complaint) []string {
	if len(complaints) == 0 {
		return nil
	}
	script := textOf(c)
	named := complaint.Words(script)
	if strings.Contains(script, "||") || slices.Contains(named, "if") {
		return nil
	}
	a := s.newAdviser(c, job, exit, root)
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

func (s *Sandbox) advise(c *process.Command, job *stage.Job, exit stage.Exit, root string) []string {
	a := s.newAdviser(c, job, exit, root)
	for _, input := range exit.Changed {
		a.inputWritten(input)
	}
	if exit.TimedOut {
		return a.advice
	}
	for _, c := range complaint.Parse(string(exit.Output)) {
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

// relative returns a name as a clean path from the working folder, if it is one.
func (a *adviser) relative(name string) (string, bool) {
	name = filepath.ToSlash(name)
	for _, root := range []string{stage.FixedFolder, stage.OtherFolder, filepath.ToSlash(a.root)} {
		if rest, ok := strings.CutPrefix(name, root+"/"); ok {
			name = rest
		}
	}
	name = path.Clean(name)
	return name, name != "." && filepath.IsLocal(name)
}

// input returns the source of a path that is an input, or is inside one.
func (a *adviser) input(rel string) (source string, ok bool) {
	in, ok := inputHolding(a.job.Inputs, rel)
	return filepath.Join(in.Source, rel[len(in.Path):]), ok
}

func (a *adviser) unreachable(name string, kind complaint.Kind) bool {
	if a.exit.Code == unknownToPrompt { // Wine's quotes the arguments too.
		name, _, _ = strings.Cut(name, " ")
	}
	rel, local := a.relative(name)
	if !local {
		return a.source(name) || filepath.IsAbs(name) && a.outside(filepath.Clean(name), kind)
	}
	if source, ok := a.input(rel); ok {
		if a.exit.Code == 126 || a.exit.Code == 127 {
			return a.interpreter(rel, source, kind)
		}
		return kind == complaint.Denied && a.inputWritten(rel)
	}
	switch {
	case a.source(name):
		return true
	case !strings.ContainsAny(name, `/\`) && kind == complaint.Missing:
		_, err := program.Find(name)
		if err != nil && (a.exit.Code == 127 || a.exit.Code == unknownToPrompt) && !strings.Contains(name, " ") {
			return a.say("%s is not a declared tool, nor on this machine's PATH: install it, and add %q to `tools`", name, name)
		}
		return err == nil && a.undeclaredTool(name, name)
	case kind == complaint.Denied:
		return a.written(name)
	case strings.HasPrefix(rel, "out/") && !a.isOutput(rel):
		return a.say("%s is not an input: if another target makes it, add that target to `srcs` (a rule's `inputs`)", rel)
	}
	return false
}

func (a *adviser) isOutput(rel string) bool {
	return slices.ContainsFunc(slices.Concat(a.Outputs, a.OutputDirs), func(out string) bool {
		return rel == out || strings.HasPrefix(rel, out+"/")
	})
}

// source explains a name that is an undeclared file of the workspace.
func (a *adviser) source(name string) bool {
	if a.opts.Workspace == "" {
		return false
	}
	if rel, err := filepath.Rel(a.opts.Workspace, name); err == nil && rel != "." && filepath.IsLocal(rel) && exists(name) {
		rel = filepath.ToSlash(rel)
		if _, ok := a.input(rel); ok {
			return a.say("the workspace is hidden: use the relative path %s", rel)
		}
		return a.say("the workspace is hidden: add %s to `srcs` (a rule's `inputs`), and use that relative path", rel)
	}
	name, _ = a.relative(name)
	for _, folder := range a.folders {
		rel, local := a.relative(path.Join(folder, name))
		if !local || path.IsAbs(name) || a.isOutput(rel) || !exists(filepath.Join(a.opts.Workspace, rel)) {
			continue
		}
		if _, ok := a.input(rel); ok {
			return false
		}
		// A folder that holds an input is there, in part.
		if i, _ := findInput(a.job.Inputs, rel+"/"); i < len(a.job.Inputs) && strings.HasPrefix(a.job.Inputs[i].Path, rel+"/") {
			return false
		}
		return a.say("%s is in the workspace, but is not declared: add it to `srcs` (a rule's `inputs`)", rel)
	}
	return false
}

func (a *adviser) written(name string) bool {
	rel, local := a.relative(name)
	if !local && !filepath.IsAbs(name) {
		return false
	}
	if strings.HasPrefix(name, stage.NoHome) {
		return a.say("commands have no home folder: if a tool must have one, run it with HOME=$TMPDIR")
	}
	if local {
		if _, ok := a.input(rel); ok {
			return a.inputWritten(rel)
		}
		if a.isOutput(rel) {
			return false
		}
	}
	return a.say("%s is not an output: write to a path in `outs` (a rule's `outputs`), or under $TMPDIR", rel)
}

func (a *adviser) inputWritten(rel string) bool {
	return a.say("%s is an input, and inputs are read-only: write to a path in `outs` (a rule's `outputs`), or under $TMPDIR", rel)
}

// arguments looks for undeclared sources that a command names but failed on in
// silence, or in words that are not known here.
func (a *adviser) arguments() {
	words := slices.Concat(a.Args[1:], complaint.Words(textOf(a.Command)))
	for _, word := range words[:min(len(words), maxScriptWords)] {
		if strings.ContainsAny(word, "./") {
			a.source(word)
		}
	}
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

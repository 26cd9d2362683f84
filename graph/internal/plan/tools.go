package plan

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/batch"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// Tool is a program outside the workspace, as a rule names it. The zero one is
// the shell.
type Tool struct {
	Program string // a name on the PATH, or a path
	Target  string // the name of the tool target that describes it, if one does
	Dirs    []string
	SHA256  string
	// BesideShell says to take the program from the shell's folder if that has one.
	BesideShell bool
}

func (s *Tool) isNamedIn(script string) bool {
	plain := func(word string) string { return strings.TrimSuffix(strings.ToLower(word), ".exe") }
	for word := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`;|&<>()=@", r) }) {
		if slices.ContainsFunc(s.Names(), func(name string) bool { return plain(name) == plain(word) }) {
			return true
		}
	}
	return false
}

// Name is what a command calls the program.
func (s *Tool) Name() string { return s.Program[strings.LastIndexAny(s.Program, `/\`)+1:] }

// Names are all that it has on a command's PATH.
func (s *Tool) Names() []string {
	return slices.Compact([]string{s.Name(), cmp.Or(s.Target, s.Name())})
}

// Put appends the tool.
func (s *Tool) Put(w *wire.Writer) {
	w.Text(s.Program)
	w.Text(s.Target)
	w.Texts(s.Dirs)
	w.Text(s.SHA256)
	w.Bool(s.BesideShell)
}

// Get reads what Put wrote.
func (s *Tool) Get(r *wire.Reader) {
	*s = Tool{r.Text(), r.Text(), r.Texts(), r.Text(), r.Bool()}
}

// OnWindows chooses between the scripts of a spec, which has both so that
// no analysis depends on the machine.
const OnWindows = runtime.GOOS == "windows"

func (s *Spec) runsBatch() bool { return OnWindows && s.Batch != "" }

// Command returns what this machine runs, without its tools.
func (s *Spec) Command() (*work.Command, error) {
	c := &work.Command{Script: s.Program, Args: s.Args, Env: s.Env, Network: s.Network, Log: s.Log, Tolerated: s.Tolerated}
	if s.runsBatch() {
		c.Script, c.Batch = s.Batch, true
	} else if s.Batch != "" && s.Program == "" {
		return nil, diag.Errorf("", "it has only a batch command, and this machine is not Windows").
			WithFix("give it `cmd` too (a rule's `command`)")
	}
	return c, nil
}

// AllTools returns the tools that this machine needs for a command, and any shell that it can start.
// One that only the other shell's script names need not be installed.
func (s *Spec) AllTools() []Tool {
	here, other := s.Program, s.Batch
	if s.runsBatch() {
		here, other = other, here
	}
	tools := slices.DeleteFunc(slices.Clone(s.Tools), func(t Tool) bool {
		return t.isNamedIn(other) && !t.isNamedIn(here) || s.runsBatch() && t.Target == "" && batch.IsBuiltIn(t.Program)
	})
	switch {
	case s.runsBatch():
		return append(tools, Tool{Program: "cmd"})
	case !OnWindows:
		return append(tools, Tool{})
	case here == "":
		return tools
	}
	for i := range tools {
		tools[i].BesideShell = true
	}
	// The lack of a shell is the one to report, since it brings the others.
	return slices.Insert(tools, 0, Tool{})
}

package graph

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/batch"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/internal/work"
)

// A spec has the scripts of both shells, so that no analysis depends on the machine.
const onWindows = runtime.GOOS == "windows"

func (s *spec) runsBatch() bool { return onWindows && s.batch != "" }

// command returns what this machine runs, without its tools.
func (s *spec) command() (*work.Command, error) {
	c := &work.Command{Script: s.program, Args: s.args, Env: s.env, Network: s.network, Log: s.log, Tolerated: s.tolerated}
	if s.runsBatch() {
		c.Script, c.Batch = s.batch, true
	} else if s.batch != "" && s.program == "" {
		return nil, diag.Errorf("", "it has only a batch command, and this machine is not Windows").
			WithFix("give it `cmd` too (a rule's `command`)")
	}
	return c, nil
}

// allTools returns the tools that this machine needs for a command, and any shell that it can start.
// One that only the other shell's script names need not be installed.
func (s *spec) allTools() []toolSpec {
	here, other := s.program, s.batch
	if s.runsBatch() {
		here, other = other, here
	}
	tools := slices.DeleteFunc(slices.Clone(s.tools), func(t toolSpec) bool {
		return t.isNamedIn(other) && !t.isNamedIn(here) || s.runsBatch() && t.target == "" && batch.IsBuiltIn(t.program)
	})
	switch {
	case s.runsBatch():
		return append(tools, toolSpec{program: "cmd"})
	case !onWindows:
		return append(tools, toolSpec{})
	case here == "":
		return tools
	}
	for i := range tools {
		tools[i].besideShell = true
	}
	// The lack of a shell is the one to report, since it brings the others.
	return slices.Insert(tools, 0, toolSpec{})
}

func (s *toolSpec) isNamedIn(script string) bool {
	plain := func(word string) string { return strings.TrimSuffix(strings.ToLower(word), ".exe") }
	for word := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`;|&<>()=@", r) }) {
		if slices.ContainsFunc(s.names(), func(name string) bool { return plain(name) == plain(word) }) {
			return true
		}
	}
	return false
}

func (b *builder) locateShell() (*program.Tool, error) {
	if !onWindows {
		return program.Shell()
	}
	if path := b.Tools["sh"]; path != "" {
		return program.FindTool("sh", expandHome(path), nil)
	}
	tool, err := program.Shell()
	if err != nil {
		err = diag.From(err).WithFix("give it `cmd_bat` (a rule's `command_bat`), install Git for Windows, or say where sh is under [tools] in %s",
			layout.LocalSettings)
	}
	return tool, err
}

// besideShell returns the shell's own copy of a script's tool on Windows, or "". Git keeps
// those off the PATH, where `sort` and `find` are other programs.
func (b *builder) besideShell(s *toolSpec) string {
	if !s.besideShell || s.program != s.name() {
		return ""
	}
	sh, err := b.locateShell()
	if err != nil {
		return ""
	}
	path := filepath.Join(filepath.Dir(sh.Program), s.program+".exe")
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

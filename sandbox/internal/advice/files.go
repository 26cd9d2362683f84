package advice

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/sandbox/internal/complaint"
	"github.com/abuild/abuild/sandbox/internal/stage"
)

// relative returns a name as a clean path from the working folder, if it is one.
func (a *adviser) relative(name string) (string, bool) {
	name = filepath.ToSlash(name)
	for _, root := range []string{stage.FixedFolder, stage.OtherFolder, filepath.ToSlash(a.Root)} {
		if rest, ok := strings.CutPrefix(name, root+"/"); ok {
			name = rest
		}
	}
	name = path.Clean(name)
	return name, name != "." && filepath.IsLocal(name)
}

// input returns the source of a path that is an input, or is inside one.
func (a *adviser) input(rel string) (source string, ok bool) {
	in, ok := a.Job.InputHolding(rel)
	return filepath.Join(in.Source, rel[len(in.Path):]), ok
}

func (a *adviser) unreachable(name string, kind complaint.Kind) bool {
	if a.Exit.Code == unknownToPrompt { // Wine's quotes the arguments too.
		name, _, _ = strings.Cut(name, " ")
	}
	rel, local := a.relative(name)
	if !local {
		return a.source(name) || filepath.IsAbs(name) && a.outside(filepath.Clean(name), kind)
	}
	if source, ok := a.input(rel); ok {
		if a.Exit.Code == 126 || a.Exit.Code == 127 {
			return a.interpreter(rel, source, kind)
		}
		return kind == complaint.Denied && a.inputWritten(rel)
	}
	switch {
	case a.source(name):
		return true
	case !strings.ContainsAny(name, `/\`) && kind == complaint.Missing:
		_, err := program.Find(name)
		if err != nil && (a.Exit.Code == 127 || a.Exit.Code == unknownToPrompt) && !strings.Contains(name, " ") {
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
	if a.Workspace == "" {
		return false
	}
	if rel, err := filepath.Rel(a.Workspace, name); err == nil && rel != "." && filepath.IsLocal(rel) && exists(name) {
		rel = filepath.ToSlash(rel)
		if _, ok := a.input(rel); ok {
			return a.say("the workspace is hidden: use the relative path %s", rel)
		}
		return a.say("the workspace is hidden: add %s to `srcs` (a rule's `inputs`), and use that relative path", rel)
	}
	name, _ = a.relative(name)
	for _, folder := range a.folders {
		rel, local := a.relative(path.Join(folder, name))
		if !local || path.IsAbs(name) || a.isOutput(rel) || !exists(filepath.Join(a.Workspace, rel)) {
			continue
		}
		if _, ok := a.input(rel); ok {
			return false
		}
		// A folder that holds an input is there, in part.
		if i, _ := a.Job.FindInput(rel + "/"); i < len(a.Job.Inputs) && strings.HasPrefix(a.Job.Inputs[i].Path, rel+"/") {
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

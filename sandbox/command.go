package sandbox

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/abuild/abuild/sandbox/internal/stage"
)

// An Input is a file or folder that a command may read.
type Input struct {
	// Path is where the command finds it: relative, with slashes.
	Path string
	// Source is the absolute path of its content, maybe behind symbolic links.
	Source string
}

// A Command is a process and everything that it may use.
type Command struct {
	// Args[0] is a tool's Name or an input's Path.
	Args []string
	// Batch, on Windows, is a script for cmd.exe, which is Args[0]. The rest are its arguments.
	Batch string
	// Env holds NAME=VALUE entries beyond, or in place of, the fixed ones.
	Env    []string
	Inputs []Input
	// Outputs are relative paths, whose parent folders exist and are writable.
	Outputs []string
	// OutputDirs are made empty.
	OutputDirs []string
	Tools      []*Tool
	Network    bool
	// Timeout is unlimited if zero.
	Timeout time.Duration
	// MaxOutput caps Result.Output, at 1 MiB if zero.
	MaxOutput int
}

// A Result is how a command ended.
type Result struct {
	// ExitCode is 0 only on success, and 128 plus the number of a fatal signal.
	ExitCode int
	// Signal is the name of that signal, such as SIGSEGV.
	Signal   string
	TimedOut bool
	// Output is stdout and stderr together; past the cap, their start and end.
	Output []byte
	// Advice says what the command seems to need declared. With exit status 0, it
	// means that the command was refused that and went on, as a pipeline does, so
	// that its outputs are not to be trusted.
	Advice []string
	// Complained says that a command with exit status 0 seemed to be refused something.
	// Where there is no workspace to search, that gives no Advice.
	Complained bool
}

const defaultMaxOutput = 1 << 20

// job checks the command and puts it in an order that the caller's does not
// affect, since the order of creation can show in a folder's listing.
func (c *Command) job() (*stage.Job, error) {
	if len(c.Args) == 0 {
		return nil, errors.New("the command has no arguments")
	}
	for _, e := range c.Env {
		if strings.IndexByte(e, '=') < 1 {
			return nil, fmt.Errorf("environment entry %q is not NAME=VALUE", e)
		}
	}
	job := &stage.Job{Args: slices.Clone(c.Args), Env: c.Env, Timeout: c.Timeout, MaxOutput: c.MaxOutput}
	if job.MaxOutput <= 0 {
		job.MaxOutput = defaultMaxOutput
	}
	if c.Batch != "" && runtime.GOOS != "windows" {
		return nil, errors.New("only Windows runs batch commands")
	}
	var err error
	if runtime.GOOS == "windows" {
		if err := checkWindowsNames(c); err != nil {
			return nil, err
		}
	}
	if job.Inputs, err = sortedInputs(c.Inputs); err != nil {
		return nil, err
	}
	for i, p := range slices.Concat(c.Outputs, c.OutputDirs) {
		if err := checkPath("output", p); err != nil {
			return nil, err
		}
		if in, found := inputHolding(job.Inputs, p); found {
			return nil, fmt.Errorf("output %q would overwrite input %q", p, in.Path)
		}
		if i < len(c.Outputs) {
			p = path.Dir(p)
		}
		job.Folders = append(job.Folders, p)
	}
	slices.Sort(job.Folders)
	job.Folders = slices.Compact(job.Folders)
	if err := checkTools(c.Tools); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(c.Tools, func(t *Tool) bool { return t.Name == c.Args[0] }); i >= 0 {
		job.Program = c.Tools[i].Program
		if c.Tools[i].link().NeedsOwnPath() {
			job.Args[0] = job.Program
		}
		return job, nil
	}
	job.Program = path.Clean(c.Args[0])
	if _, found := inputHolding(job.Inputs, job.Program); found {
		return job, nil
	}
	return nil, fmt.Errorf("%q is neither a tool nor an input of the command: add it to `tools`", c.Args[0])
}

func sortedInputs(inputs []Input) ([]stage.Input, error) {
	sorted := make([]stage.Input, len(inputs))
	for i, in := range inputs {
		if err := checkPath("input", in.Path); err != nil {
			return nil, err
		}
		if !filepath.IsAbs(in.Source) {
			return nil, fmt.Errorf("the source of input %q is not absolute: %q", in.Path, in.Source)
		}
		sorted[i] = stage.Input(in)
	}
	slices.SortFunc(sorted, func(a, b stage.Input) int { return strings.Compare(a.Path, b.Path) })
	sorted = slices.Compact(sorted)
	for i := 1; i < len(sorted); i++ {
		if a, b := sorted[i-1], sorted[i]; a.Path == b.Path {
			return nil, fmt.Errorf("input %q is both %s and %s", a.Path, a.Source, b.Source)
		}
	}
	return sorted, nil
}

func findInput(sorted []stage.Input, p string) (int, bool) {
	return slices.BinarySearchFunc(sorted, p, func(in stage.Input, p string) int { return strings.Compare(in.Path, p) })
}

// inputHolding returns the input that is the relative path p, or a folder above it.
func inputHolding(sorted []stage.Input, p string) (stage.Input, bool) {
	for ; p != "." && p != "/"; p = path.Dir(p) {
		if i, found := findInput(sorted, p); found {
			return sorted[i], true
		}
	}
	return stage.Input{}, false
}

func checkPath(what, p string) error {
	if p == "." || p != path.Clean(p) || !filepath.IsLocal(p) || strings.ContainsRune(p, 0) {
		return fmt.Errorf("%s %q is not a plain relative path", what, p)
	}
	return nil
}

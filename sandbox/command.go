package sandbox

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/sandbox/internal/stage"
)

const defaultMaxOutput = 1 << 20

// jobOf checks the command and puts it in an order that the caller's does not
// affect, since the order of creation can show in a folder's listing.
func jobOf(c *process.Command) (*stage.Job, error) {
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
		if in, found := job.InputHolding(p); found {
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
	if i := slices.IndexFunc(c.Tools, func(t *program.Tool) bool { return t.Name == c.Args[0] }); i >= 0 {
		job.Program = c.Tools[i].Program
		if linkTo(c.Tools[i]).NeedsOwnPath() {
			job.Args[0] = job.Program
		}
		return job, nil
	}
	job.Program = path.Clean(c.Args[0])
	if _, found := job.InputHolding(job.Program); found {
		return job, nil
	}
	return nil, fmt.Errorf("%q is neither a tool nor an input of the command: add it to `tools`", c.Args[0])
}

func sortedInputs(inputs []process.Input) ([]process.Input, error) {
	for _, in := range inputs {
		if err := checkPath("input", in.Path); err != nil {
			return nil, err
		}
		if !filepath.IsAbs(in.Source) {
			return nil, fmt.Errorf("the source of input %q is not absolute: %q", in.Path, in.Source)
		}
	}
	sorted := slices.Clone(inputs)
	slices.SortFunc(sorted, func(a, b process.Input) int { return strings.Compare(a.Path, b.Path) })
	sorted = slices.Compact(sorted)
	for i := 1; i < len(sorted); i++ {
		if a, b := sorted[i-1], sorted[i]; a.Path == b.Path {
			return nil, fmt.Errorf("input %q is both %s and %s", a.Path, a.Source, b.Source)
		}
	}
	return sorted, nil
}

func checkPath(what, p string) error {
	if p == "." || p != path.Clean(p) || !filepath.IsLocal(p) || strings.ContainsRune(p, 0) {
		return fmt.Errorf("%s %q is not a plain relative path", what, p)
	}
	return nil
}

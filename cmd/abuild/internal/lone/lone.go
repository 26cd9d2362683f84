// Package lone cooks one file that is in no workspace. Where one cooker is all that it
// takes, that runs in this process. Otherwise the rule runs, in a temporary workspace.
package lone

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/cmd/abuild/internal/driver"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/rules"
)

// Job is one file to cook.
type Job struct {
	Input, Output string
	// Attributes are the rule's, each a bool, a string, a float64 or a list of those.
	Attributes map[string]any
	// Warnings has those of the cook, whether or not it failed.
	Warnings diag.List
}

func extensionOf(name string) string { return strings.ToLower(filepath.Ext(name)) }

// checkOutput fails unless the output is of one of the kinds, of which the first is the usual one.
func (j *Job) checkOutput(rule string, extensions ...string) error {
	if last := len(extensions) - 1; !slices.Contains(extensions, extensionOf(j.Output)) {
		m := diag.Errorf("", "cook %s needs an output that ends in %s or %s", rule, strings.Join(extensions[:last], ", "), extensions[last])
		return diag.WrongCall(m.WithFix("give it as -o OUT%s", extensions[0]))
	}
	return nil
}

// checkInput fails for one that is not there to read, or that the output would replace.
func (j *Job) checkInput() error {
	input, err := os.Stat(j.Input)
	if err != nil {
		return diag.Errorf(j.Input, "cannot be read: %v", errors.Unwrap(err))
	} else if input.IsDir() {
		return diag.Errorf(j.Input, "cannot be read: is a directory")
	}
	if output, err := os.Stat(j.Output); err == nil && os.SameFile(input, output) {
		return diag.WrongCall(diag.Errorf(j.Output, "the output would replace the source").WithFix("give -o another name"))
	}
	return nil
}

// write makes the output's folder for fill, and puts any error of the system at the output.
func (j *Job) write(fill func() error) error {
	err := os.MkdirAll(filepath.Dir(j.Output), 0o777)
	if err == nil {
		err = fill()
	}
	_, aboutPath := errors.AsType[*os.PathError](err)
	if _, aboutRename := errors.AsType[*os.LinkError](err); aboutPath || aboutRename {
		return diag.CannotWrite(j.Output, err)
	}
	return err
}

// stockPlatform returns the one that --platform names, or else a desktop's.
func stockPlatform(d *driver.Driver) (cook.Platform, error) {
	if len(d.Platforms) == 0 {
		return cook.Platform{TextureFamily: "bc"}, nil
	}
	platform, err := graph.StockPlatform(rules.Files, strings.Join(d.Platforms, ","))
	if err != nil {
		return platform, diag.WrongCall(err)
	}
	return platform, nil
}

package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/work"
)

// stage reads staged_as, once the command's inputs, arguments and log are known.
func (cmd *command) stage(paths *sl.Dict, outputs sl.Value) error {
	files, err := fileList(outputs)
	if paths == nil || paths.Len() == 0 || err != nil {
		return nil //nolint:nilerr // add words a fault of the outputs
	}
	files = append(files, cmd.inputs...)
	staged := plan.Staging{}
	for key, value := range paths.Entries() {
		f, isFile := key.(*fileValue)
		path, isText := sl.AsString(value)
		switch {
		case !isFile || !isText:
			return fmt.Errorf("got %s: %s, want a File and a string", key, value)
		case f.IsDir || !slices.ContainsFunc(files, func(other *fileValue) bool { return other.Path == f.Path }):
			return fmt.Errorf("%s is not a file among the inputs and outputs", f.Path)
		case !layout.IsPlainPath(path):
			return fmt.Errorf("%q is not a plain relative path", path)
		}
		staged[f.Path] = path
	}
	for _, own := range slices.Sorted(maps.Keys(staged)) {
		for _, f := range files {
			if x, y := staged[own]+"/", staged.PathOf(f.Path)+"/"; f.Path != own && (strings.HasPrefix(x, y) || strings.HasPrefix(y, x)) {
				return diag.Errorf("", "%s cannot be at %s, where %s is", own, staged[own], f.Path).WithFix("give each a path of its own")
			}
		}
	}
	for i, word := range cmd.spec.Args {
		cmd.spec.Args[i] = staged.PathOf(word)
	}
	cmd.spec.Log, cmd.spec.Staged = staged.PathOf(cmd.spec.Log), staged
	return nil
}

// applyStaging gives an action its files' staged paths. The contents are its inputs, in order.
func applyStaging(s plan.Staging, a *work.Action, contents []content) {
	if len(s) == 0 {
		return
	}
	slices.SortFunc(contents, func(x, y content) int { return strings.Compare(s.PathOf(x.Path), s.PathOf(y.Path)) })
	for i, c := range contents {
		a.Inputs[i] = c.Input
		a.Inputs[i].Path = s.PathOf(c.Path)
	}
	a.Outputs = slices.Clone(a.Outputs)
	for i := range a.Outputs {
		a.Outputs[i].Path = s.PathOf(a.Outputs[i].Path)
	}
}

package graph

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// staging has the paths at which a command sees files, by their own. An action's key
// has only what the command sees, so it outlasts a move of those files.
type staging map[string]string

func (s staging) pathOf(own string) string { return cmp.Or(s[own], own) }

func (s staging) put(w *wire.Writer) {
	wire.Put(w, slices.Sorted(maps.Keys(s)), func(own *string, w *wire.Writer) {
		w.Text(*own)
		w.Text(s[*own])
	})
}

func getStaging(r *wire.Reader) staging {
	s := staging{}
	for range r.Count() {
		own := r.Text()
		s[own] = r.Text()
	}
	return s
}

// stage reads staged_as, once the command's inputs, arguments and log are known.
func (cmd *command) stage(paths *sl.Dict, outputs sl.Value) error {
	files, err := fileList(outputs)
	if paths == nil || paths.Len() == 0 || err != nil {
		return nil //nolint:nilerr // add words a fault of the outputs
	}
	files = append(files, cmd.inputs...)
	staged := staging{}
	for key, value := range paths.Entries() {
		f, isFile := key.(*fileValue)
		path, isText := sl.AsString(value)
		switch {
		case !isFile || !isText:
			return fmt.Errorf("got %s: %s, want a File and a string", key, value)
		case f.isDir || !slices.ContainsFunc(files, func(other *fileValue) bool { return other.path == f.path }):
			return fmt.Errorf("%s is not a file among the inputs and outputs", f.path)
		case !layout.IsPlainPath(path):
			return fmt.Errorf("%q is not a plain relative path", path)
		}
		staged[f.path] = path
	}
	for _, own := range slices.Sorted(maps.Keys(staged)) {
		for _, f := range files {
			if x, y := staged[own]+"/", staged.pathOf(f.path)+"/"; f.path != own && (strings.HasPrefix(x, y) || strings.HasPrefix(y, x)) {
				return diag.Errorf("", "%s cannot be at %s, where %s is", own, staged[own], f.path).WithFix("give each a path of its own")
			}
		}
	}
	for i, word := range cmd.spec.args {
		cmd.spec.args[i] = staged.pathOf(word)
	}
	cmd.spec.log, cmd.spec.staged = staged.pathOf(cmd.spec.log), staged
	return nil
}

// apply gives an action its files' staged paths. The contents are its inputs, in order.
func (s staging) apply(a *work.Action, contents []content) {
	if len(s) == 0 {
		return
	}
	slices.SortFunc(contents, func(x, y content) int { return strings.Compare(s.pathOf(x.Path), s.pathOf(y.Path)) })
	for i, c := range contents {
		a.Inputs[i] = c.Input
		a.Inputs[i].Path = s.pathOf(c.Path)
	}
	a.Outputs = slices.Clone(a.Outputs)
	for i := range a.Outputs {
		a.Outputs[i].Path = s.pathOf(a.Outputs[i].Path)
	}
}

// restore puts files' own paths in a text that has their staged ones.
func (s staging) restore(text string) string {
	if len(s) == 0 || text == "" {
		return text
	}
	var pairs []string
	longestFirst := func(x, y string) int { return cmp.Or(len(s[y])-len(s[x]), strings.Compare(x, y)) }
	for _, own := range slices.SortedFunc(maps.Keys(s), longestFirst) {
		pairs = append(pairs, s[own], own, strings.ReplaceAll(s[own], "/", `\`), own)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// restoreIn does that to what a command has just printed, or failed with.
func (s staging) restoreIn(result *work.Result, err error) {
	if m, ok := errors.AsType[*diag.Message](err); ok && len(s) > 0 {
		m.Text, m.Fix = s.restore(m.Text), s.restore(m.Fix)
		for i := range m.Notes {
			m.Notes[i] = s.restore(m.Notes[i])
		}
	} else if err == nil {
		result.Printed = s.restore(result.Printed)
	}
}

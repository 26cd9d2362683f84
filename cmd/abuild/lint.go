package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/editing"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lint"
	"github.com/abuild/abuild/internal/units"
)

func (a *app) lintVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:     "lint [FILE or FOLDER...]",
		Short:   "Find mistakes in ASSETS and .star files (all of the workspace's by default)",
		Example: "  abuild lint\n  abuild lint --fix levels/ASSETS",
	}
	fix := verb.Flags().Bool("fix", false, "mend what can be mended safely, and lay out the files that change")
	disabled := verb.Flags().StringSlice("disable", nil, "leave out the checks `NAME[,NAME...]`")
	verb.RunE = func(verb *cobra.Command, paths []string) error {
		for _, name := range *disabled {
			if checks := lint.Checks(); !slices.Contains(checks, name) {
				return diag.WrongCall(diag.Errorf("", "no check %q", name).WithFix("there are %s", strings.Join(checks, ", ")).Suggest(name, checks))
			}
		}
		l := &editing.Linting{Disabled: *disabled, Paths: paths}
		if len(paths) == 0 || workspace.Exists() {
			w, err := a.OpenWorkspace()
			if err != nil {
				return err
			}
			if len(paths) == 0 {
				l.Paths = []string{w.Shown(".")}
			}
			l.Engine = w.Browsing(a.Abort)
			l.Engine.Configs, l.Engine.Importers = w.Settings.Configs(), w.Settings.Importers
		}
		if err := l.Run(verb.Context(), *fix); err != nil {
			return err
		}
		return a.printLint(l)
	}
	return verb
}

func (a *app) printLint(r *editing.Linting) error {
	var warnings diag.List
	fixable := 0
	for _, found := range r.Warnings {
		m := found.Message
		m.Text += " [" + found.Check + "]"
		if warnings = append(warnings, &m); found.Fixable {
			fixable++
		}
	}
	console.Warnings(warnings)
	var text strings.Builder
	for _, name := range r.Fixed {
		fmt.Fprintln(&text, "Fixed", name)
	}
	if fixable > 0 {
		fmt.Fprintf(&text, "`abuild lint --fix` mends %d of %s\n", fixable, units.Count(len(warnings), "warning"))
	}
	return a.conclude(len(r.Errors)+len(warnings) == 0, fields{"fixed": list(r.Fixed), "warnings": list(r.Warnings)}, text.String(), r.Errors)
}

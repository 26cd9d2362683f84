package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lint"
	"github.com/abuild/abuild/internal/progress"
	"github.com/abuild/abuild/internal/settings"
	"github.com/abuild/abuild/internal/units"
	"github.com/abuild/abuild/rules"
)

type lintResult struct {
	OK       bool            `json:"ok"`
	Fixed    []string        `json:"fixed"`
	Warnings []*lint.Finding `json:"warnings"`
	Errors   diag.List       `json:"errors"`
}

// linting is one run of the verb.
type linting struct {
	lintResult
	root     string // of the workspace, or "" outside one
	disabled []string
	paths    []string // as they were typed
	files    []string
}

func (a *app) lintVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:         "lint [FILE or FOLDER...]",
		Short:       "Find mistakes in ASSETS and .star files (all of the workspace's by default)",
		Annotations: failsInJSON,
	}
	fix := verb.Flags().Bool("fix", false, "mend what can be mended safely, and lay out the files that change")
	disabled := verb.Flags().StringSlice("disable", nil, "leave out the checks `NAME[,NAME...]`")
	verb.RunE = func(verb *cobra.Command, paths []string) error {
		for _, name := range *disabled {
			if checks := lint.Checks(); !slices.Contains(checks, name) {
				return wrongCall{diag.Errorf("", "no check %q", name).WithFix("there are %s", strings.Join(checks, ", ")).Suggest(name, checks)}
			}
		}
		l := &linting{lintResult: lintResult{Fixed: []string{}, Warnings: []*lint.Finding{}, Errors: diag.List{}}, disabled: *disabled, paths: paths}
		var o graph.Options
		if len(paths) == 0 || inWorkspace() {
			w, err := a.openWorkspace(verb)
			if err != nil {
				return err
			}
			if l.root = w.root; len(paths) == 0 {
				l.paths = []string{w.shown(".")}
			}
			o = graph.Options{Root: w.root, Builtins: rules.Files, Configs: w.settings.Configs(), Importers: w.settings.Importers}
			o.Limits.Abort = a.abort
		}
		l.files = starlarkFiles(l.paths, &l.Errors)
		if *fix {
			if err := l.pass(verb.Context(), o, l.fix); err != nil {
				return err
			}
		}
		if err := l.pass(verb.Context(), o, l.check); err != nil {
			return err
		}
		return a.printLint(&l.lintResult)
	}
	return verb
}

// pass reads the workspace afresh, and gives do a linter for it.
func (l *linting) pass(ctx context.Context, o graph.Options, do func(*lint.Linter)) error {
	if l.root == "" {
		do(&lint.Linter{Disabled: l.disabled})
		return ctx.Err()
	}
	return lint.Inspect(ctx, o, func(w *lint.Workspace) error {
		do(&lint.Linter{Workspace: w, Disabled: l.disabled})
		return ctx.Err()
	})
}

// place returns a path as messages give it, and the linter for it: that of the workspace
// only if the path lies there, and in none below.
func (l *linting) place(linter *lint.Linter, typed string) (string, *lint.Linter) {
	if whole, err := filepath.Abs(typed); err == nil && l.root != "" {
		folder, base := whole, ""
		if info, err := os.Stat(whole); err != nil || !info.IsDir() {
			folder, base = filepath.Split(whole)
		}
		folder, _ = filepath.EvalSymlinks(folder)
		if root, _ := settings.FindRoot(folder); root == l.root {
			name, _ := filepath.Rel(root, filepath.Join(folder, base))
			return norm.NFC.String(filepath.ToSlash(name)), linter
		}
	}
	return filepath.ToSlash(typed), &lint.Linter{Disabled: l.disabled}
}

func (l *linting) fix(linter *lint.Linter) {
	for _, file := range l.files {
		name, linter := l.place(linter, file)
		source, err := os.ReadFile(file)
		if err != nil {
			continue // Checking it says so.
		}
		fixed, err := linter.Fix(name, source)
		if err == nil && !bytes.Equal(fixed, source) {
			if err = rewrite(file, fixed); err == nil {
				l.Fixed = append(l.Fixed, name)
			}
		}
		l.fail(name, err)
	}
}

func (l *linting) check(linter *lint.Linter) {
	for _, file := range l.files {
		name, linter := l.place(linter, file)
		source, err := os.ReadFile(file)
		if err == nil {
			var found []*lint.Finding
			found, err = linter.Check(name, source)
			l.Warnings = append(l.Warnings, found...)
		}
		if l.fail(name, err); err == nil && linter.Workspace != nil {
			for _, m := range linter.Workspace.Errors(name) {
				l.fail(name, m)
			}
		}
	}
	for _, typed := range l.paths {
		if name, linter := l.place(linter, typed); linter.Workspace != nil {
			l.Warnings = append(l.Warnings, linter.CheckNames(name)...)
		}
	}
}

// fail adds an error once, however many files load the one that has it.
func (l *linting) fail(name string, err error) {
	if err == nil {
		return
	}
	m := messageOf(name, err)
	if !slices.ContainsFunc(l.Errors, func(other *diag.Message) bool { return other.Place() == m.Place() && other.Text == m.Text }) {
		l.Errors = append(l.Errors, m)
	}
}

func (a *app) printLint(r *lintResult) error {
	r.OK = len(r.Errors) == 0 && len(r.Warnings) == 0
	var warnings diag.List
	fixable := 0
	for _, found := range r.Warnings {
		m := found.Message
		m.Text += " [" + found.Check + "]"
		if warnings = append(warnings, &m); found.Fixable {
			fixable++
		}
	}
	printMessages("warning: ", warnings)
	printMessages("", r.Errors)
	if a.json {
		_ = printJSON(r)
	} else {
		for _, name := range r.Fixed {
			fmt.Println("Fixed", progress.Printable(name))
		}
		if fixable > 0 {
			fmt.Printf("`abuild lint --fix` mends %d of %s\n", fixable, units.Count(len(warnings), "warning"))
		}
	}
	if !r.OK {
		return errReported
	}
	return nil
}

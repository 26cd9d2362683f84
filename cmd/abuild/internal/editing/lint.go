package editing

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lint"
	"github.com/abuild/abuild/internal/settings"
)

// Linting is one run of lint.
type Linting struct {
	// Engine says how to read the workspace. Outside one it has no root.
	Engine   graph.Options
	Disabled []string
	Paths    []string // as they were typed

	Fixed    []string
	Warnings []*lint.Finding
	Errors   diag.List

	files []string
}

// Run checks the files, after mending what it can if fix is set.
func (l *Linting) Run(ctx context.Context, fix bool) error {
	l.files = Files(l.Paths, &l.Errors)
	if fix {
		if err := l.pass(ctx, l.fix); err != nil {
			return err
		}
	}
	return l.pass(ctx, l.check)
}

// pass reads the workspace afresh, and gives do a linter for it.
func (l *Linting) pass(ctx context.Context, do func(*lint.Linter)) error {
	if l.Engine.Root == "" {
		do(&lint.Linter{Disabled: l.Disabled})
		return ctx.Err()
	}
	return lint.Inspect(ctx, l.Engine, func(w *lint.Workspace) error {
		do(&lint.Linter{Workspace: w, Disabled: l.Disabled})
		return ctx.Err()
	})
}

// place returns a path as messages give it, and the linter for it: that of the workspace
// only if the path lies there, and in none below.
func (l *Linting) place(linter *lint.Linter, typed string) (string, *lint.Linter) {
	if whole, err := filepath.Abs(typed); err == nil && l.Engine.Root != "" {
		folder, base := whole, ""
		if info, err := os.Stat(whole); err != nil || !info.IsDir() {
			folder, base = filepath.Split(whole)
		}
		folder, _ = filepath.EvalSymlinks(folder)
		if root, _ := settings.FindRoot(folder); root == l.Engine.Root {
			name, _ := filepath.Rel(root, filepath.Join(folder, base))
			return norm.NFC.String(filepath.ToSlash(name)), linter
		}
	}
	return filepath.ToSlash(typed), &lint.Linter{Disabled: l.Disabled}
}

func (l *Linting) fix(linter *lint.Linter) {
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

func (l *Linting) check(linter *lint.Linter) {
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
	for _, typed := range l.Paths {
		if name, linter := l.place(linter, typed); linter.Workspace != nil {
			l.Warnings = append(l.Warnings, linter.CheckNames(name)...)
		}
	}
}

// fail adds an error once, however many files load the one that has it.
func (l *Linting) fail(name string, err error) {
	if err == nil {
		return
	}
	m := diag.About(name, err)
	if !slices.ContainsFunc(l.Errors, func(other *diag.Message) bool { return other.Place() == m.Place() && other.Text == m.Text }) {
		l.Errors = append(l.Errors, m)
	}
}

package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/adopt"
	"github.com/abuild/abuild/internal/answer"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/settings"
	"github.com/abuild/abuild/rules"
	"github.com/abuild/abuild/starlark"
)

func (a *app) initVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Make a workspace of a folder of assets, or of a Unity or Godot project",
		Long: `Make a workspace of a folder of assets, or of a Unity or Godot project.

It writes abuild.toml and an ASSETS file with one pak, and adds lines to .gitignore and
.gitattributes. It overwrites nothing, and says what it could not place in the pak.`,
		Example: "  abuild init --dry-run\n  abuild init && abuild //...",
		Args:    withUsage(cobra.MaximumNArgs(1)),
	}
	dryRun := verb.Flags().BoolP("dry-run", "n", false, "show what would be written, and change nothing in the folder")
	verb.RunE = func(verb *cobra.Command, args []string) error {
		plan, err := a.planInit(verb, append(args, ".")[0])
		if err == nil && !*dryRun {
			err = plan.Apply(verb.Context())
		}
		if err != nil {
			return err
		}
		console.Warnings(plan.Warnings)
		return a.finish(struct {
			DryRun bool `json:"dry_run"`
			*adopt.Plan
		}{*dryRun, plan}, describeInit(plan, *dryRun))
	}
	return verb
}

func (a *app) planInit(verb *cobra.Command, folder string) (*adopt.Plan, error) {
	root, err := filepath.Abs(folder)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if info, notThere := os.Stat(root); err != nil || notThere != nil || !info.IsDir() {
		return nil, diag.Errorf(folder, "no such folder").WithFix("name the folder that holds your assets")
	}
	if above, err := settings.FindRoot(root); err == nil && above != root {
		return nil, diag.Errorf("", "this folder is already inside the workspace %s", above).
			WithFix("name its files in an ASSETS file there, or put an empty %s here to make a workspace apart", layout.SettingsFile)
	}
	w, err := workspace.At(root, a.Typed, version)
	if err != nil {
		return nil, err
	}
	request, err := a.Request(w, nil)
	if err != nil {
		return nil, err
	}
	var plan *adopt.Plan
	err = a.WithEngine(w, "", func(o graph.Options) (err error) {
		plan, err = adopt.New(adopt.Options{
			Root: root, Builtins: (&starlark.Interpreter{Builtins: rules.Files}).Builtin(),
			Raw: func() []string { return rawSources(verb.Context(), o, request) },
			Probe: func(files, skipped []string) ([]answer.Probed, error) {
				return graph.Probe(verb.Context(), o, request, files, skipped)
			},
		})
		return err
	})
	return plan, cmp.Or(verb.Context().Err(), err)
}

// rawSources returns the files that raw targets name. A broken package is for a build to report.
func rawSources(ctx context.Context, o graph.Options, r graph.Request) (paths []string) {
	o.KeepGoing = true
	matches, _ := graph.Query(ctx, o, r, `kind("source file", deps(kind("^raw rule", //...), 1))`)
	for _, m := range matches {
		if l, err := label.Parse(m.Label, ""); err == nil {
			paths = append(paths, l.Path())
		}
	}
	return paths
}

package main

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/editing"
	"github.com/abuild/abuild/internal/diag"
)

func (a *app) fmtVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:     "fmt [FILE or FOLDER...]",
		Short:   "Lay out ASSETS and .star files (all of the workspace's by default)",
		Example: "  abuild fmt\n  abuild fmt --check levels",
	}
	check := verb.Flags().Bool("check", false, "change nothing, and fail if a file would change")
	verb.RunE = func(_ *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			w, err := a.OpenWorkspace()
			if err != nil {
				return err
			}
			paths = []string{w.Shown(".")}
		}
		changed, failed := []string{}, diag.List{}
		for _, name := range editing.Files(paths, &failed) {
			if differs, err := editing.Format(name, !*check); err != nil {
				failed = append(failed, diag.About(name, err))
			} else if differs {
				changed = append(changed, filepath.ToSlash(name))
			}
		}
		ok := len(failed) == 0 && (!*check || len(changed) == 0)
		return a.conclude(ok, fields{"changed": changed}, strings.Join(append(changed, ""), "\n"), failed)
	}
	return verb
}

package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/pakfile"
	"github.com/abuild/abuild/internal/units"
	"github.com/abuild/abuild/pak"
)

func (a *app) pakPatchVerb() *cobra.Command {
	var patches []string
	var output string
	verb := &cobra.Command{
		Use:     "patch OLD NEW -o PATCH",
		Short:   "Write the patch with which OLD reads as NEW",
		Example: "  abuild pak patch 1.0/forest.pak 1.1/forest.pak -o patch1.pak",
		Args:    withUsage(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if output == "" {
				return usageError(cmd, "no file to write the patch to")
			}
			if err := pakfile.CheckNotAnInput(output, slices.Concat(args, patches)...); err != nil {
				return err
			}
			return pakfile.WithTwo(args, patches, func(older, newer pakfile.File) error {
				d, err := pakfile.Compare(older, newer)
				if err != nil {
					return err
				}
				d.Path = output
				d.Size, err = pakfile.Replace(output, func(w io.Writer) error {
					return pak.WritePatch(cmd.Context(), w, older.Reader, newer.Reader)
				})
				if err != nil {
					return err
				}
				return a.finish(d, fmt.Sprintf("%s  %s: %s\n", output, units.Size(d.Size), d.Summary()))
			})
		},
	}
	verb.Flags().StringVarP(&output, "output", "o", "", "write the patch to the file `PATCH`")
	return withPatchFlag(verb, &patches, "OLD")
}

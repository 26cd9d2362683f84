package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/pakfile"
)

func (a *app) pakExtractVerb() *cobra.Command {
	var dir string
	var patches []string
	verb := &cobra.Command{
		Use:   "extract PAK -o DIR [NAME...]",
		Short: "Write a pak's entries into a folder",
		Long: "Write all of a pak's entries, or those named, into a folder, with an index.\n" +
			"Without -o, the second argument is the folder.\n" + entryNameHelp,
		Example: "  abuild pak extract forest.pak -o loose",
		Args:    withUsage(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			names := args[1:]
			if !cmd.Flags().Changed("output") && len(names) > 0 {
				dir, names = names[0], names[1:]
			}
			if dir == "" {
				return usageError(cmd, "no folder to extract into")
			}
			return pakfile.With(args[0], patches, func(r pakfile.File) error {
				entries, err := pakfile.Choose(r.Reader, names)
				if err != nil {
					return err
				}
				if err := r.Extract(cmd.Context(), dir, entries); err != nil {
					return err
				}
				return a.finish(fields{"path": dir, "entries": len(entries)}, fmt.Sprintf("%s  %s\n", dir, entryCount(len(entries))))
			})
		},
	}
	verb.Flags().StringVarP(&dir, "output", "o", "", "write into the folder `DIR`")
	return withPatchFlag(verb, &patches, "PAK")
}

package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/pakfile"
)

func pakCatVerb() *cobra.Command {
	var patches []string
	verb := &cobra.Command{
		Use:     "cat PAK NAME",
		Short:   "Print an entry's bytes, decompressed",
		Long:    "Print an entry's bytes, decompressed.\n" + entryNameHelp,
		Example: "  abuild pak cat forest.pak scripts/door.lua",
		Args:    withUsage(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return pakfile.With(args[0], patches, func(r pakfile.File) error {
				e, err := pakfile.Find(r.Reader, args[1])
				if err != nil {
					return err
				}
				return r.Copy(cmd.Context(), os.Stdout, e)
			})
		},
	}
	return withPatchFlag(verb, &patches, "PAK")
}

package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/pak"
)

func (a *app) pakExtractVerb() *cobra.Command {
	var dir string
	var patches []string
	verb := &cobra.Command{
		Use:   "extract PAK -o DIR [NAME...]",
		Short: "Write a pak's entries into a folder",
		Long: "Write all of a pak's entries, or those named, into a folder, with an index.\n" +
			"Without -o, the second argument is the folder.\n" + entryNameHelp,
		Args: withUsage(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			names := args[1:]
			if !cmd.Flags().Changed("output") && len(names) > 0 {
				dir, names = names[0], names[1:]
			}
			if dir == "" {
				return usageError(cmd, "no folder to extract into")
			}
			return withPak(args[0], patches, func(r openPak) error {
				entries, err := chooseEntries(r.Reader, names)
				if err != nil {
					return err
				}
				if err := r.Extract(cmd.Context(), dir, entries); err != nil {
					return err
				}
				if a.json {
					return printJSON(map[string]any{"ok": true, "path": dir, "entries": len(entries)})
				}
				_, err = fmt.Printf("%s  %s\n", dir, entryCount(len(entries)))
				return err
			})
		},
	}
	verb.Flags().StringVarP(&dir, "output", "o", "", "the folder to write into")
	return withPatchFlag(verb, &patches, "PAK")
}

// chooseEntries returns each named entry once, or all if none is named.
func chooseEntries(r *pak.Reader, names []string) ([]pak.Entry, error) {
	if len(names) == 0 {
		return r.Entries()
	}
	var entries []pak.Entry
	chosen := map[pak.ID]bool{}
	for _, name := range names {
		e, err := findEntry(r, name)
		if err != nil {
			return nil, err
		}
		if !chosen[e.ID] {
			chosen[e.ID] = true
			entries = append(entries, e)
		}
	}
	return entries, nil
}

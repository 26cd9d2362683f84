package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/internal/pakfile"
)

func (a *app) pakDiffVerb() *cobra.Command {
	var patches []string
	verb := &cobra.Command{
		Use:     "diff OLD NEW",
		Short:   "List the entries that were added, removed and changed",
		Example: "  abuild pak diff 1.0/forest.pak 1.1/forest.pak",
		Args:    withUsage(cobra.ExactArgs(2)),
		RunE: func(_ *cobra.Command, args []string) error {
			return pakfile.WithTwo(args, patches, func(older, newer pakfile.File) error {
				d, err := pakfile.Compare(older, newer)
				switch {
				case err != nil:
					return err
				case a.JSON:
					return console.JSON(true, d, nil)
				}
				return printDifference(d)
			})
		},
	}
	return withPatchFlag(verb, &patches, "OLD")
}

func printDifference(d *pakfile.Difference) error {
	w := bufio.NewWriter(os.Stdout)
	line := func(change string, before, after any, name string) {
		fmt.Fprintf(w, "%-7s  %11v  %11v  %s\n", change, before, after, name)
	}
	name := func(e pakfile.ChangedEntry) string { return pakfile.Printable(cmp.Or(e.Name, e.ID)) }
	if len(d.Added)+len(d.Removed)+len(d.Changed) > 0 {
		line("", "OLD", "NEW", "NAME")
	}
	for _, e := range d.Added {
		line("added", "-", e.StoredSize, name(e))
	}
	for _, e := range d.Removed {
		line("removed", e.StoredSize, "-", name(e))
	}
	for _, e := range d.Changed {
		line("changed", *e.OldStoredSize, e.StoredSize, name(e)+"  ("+strings.Join(e.What, ", ")+")")
	}
	fmt.Fprintln(w, d.Summary())
	return w.Flush()
}

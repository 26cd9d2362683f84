package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/inventory"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/pakfile"
	"github.com/abuild/abuild/internal/report"
	"github.com/abuild/abuild/internal/report/earlier"
	"github.com/abuild/abuild/internal/report/page"
	"github.com/abuild/abuild/internal/units"
)

const defaultReport = layout.OutputFolder + "/report.html"

func (a *app) reportVerb() *cobra.Command {
	var output string
	var against []string
	verb := &cobra.Command{
		Use:   "report LABEL... [-o FILE.html]",
		Short: "Write a page of what is in the paks, and what it costs",
		Example: "  abuild report //levels:forest -o forest.html\n" +
			"  abuild report //... --platform=android,windows --against releases/1.0",
		Args: withUsage(cobra.MinimumNArgs(1)),
		RunE: func(verb *cobra.Command, labels []string) error { return a.runReport(verb, labels, output, against) },
	}
	verb.Flags().StringVarP(&output, "output", "o", "", "write the page to `FILE` (default: "+defaultReport+", or none with --json)")
	verb.Flags().StringArrayVar(&against, "against", nil, "show the change since this earlier `PAK`, or those in this folder; may be repeated")
	return verb
}

func (a *app) runReport(verb *cobra.Command, labels []string, output string, against []string) error {
	w, err := a.OpenWorkspace()
	if err != nil {
		return err
	}
	if output == "" && !a.JSON {
		output = filepath.FromSlash(w.Shown(defaultReport))
	}
	if err := checkPageName(output); err != nil {
		return err
	}
	older, err := earlier.Find(against)
	if err != nil {
		return err
	}
	var found *inventory.Inventory
	built, err := a.Build(verb.Context(), w, labels, a.Trace, func(o graph.Options, r graph.Request) (built *buildlog.Report) {
		found, built = graph.TakeInventory(verb.Context(), o, r, report.ChooseProbes)
		return built
	})
	if err != nil {
		return err
	} else if len(built.Errors) > 0 {
		return cmp.Or(a.printBuild(w, built, 0), errReported)
	}

	r, err := report.New(found)
	if err != nil {
		return err
	}
	r.Version, r.Workspace, r.Config = version, filepath.Base(w.Root), a.Config
	unmatched, err := older.Compare(found, r)
	if err != nil {
		return err
	}
	warnings := slices.Concat(diag.List{}, built.Warnings, a.Servers.TakeWarnings(), unmatched)
	console.Warnings(warnings)
	var size int64
	if output != "" {
		if size, err = pakfile.Replace(output, func(to io.Writer) error { return page.Write(to, r) }); err != nil {
			return err
		}
	}
	return a.finish(struct {
		*report.Report
		Page     string    `json:"page,omitempty"`
		Warnings diag.List `json:"warnings"`
	}{r, output, list(warnings)}, summaryOf(r)+fmt.Sprintf("Wrote %s  %s\n", output, units.Size(size)))
}

// checkPageName keeps a slip of -o from replacing a pak or a source.
func checkPageName(output string) error {
	info, err := os.Stat(output)
	isPage := slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(output)))
	switch {
	case output == "" || errors.Is(err, os.ErrNotExist):
		return nil
	case err != nil:
		return diag.CannotWrite(output, err)
	case !info.Mode().IsRegular():
		return diag.WrongCall(diag.Errorf(output, "cannot write a page here: it is not a regular file").WithFix("give -o a name such as report.html"))
	case !isPage && info.Size() > 0:
		return diag.WrongCall(diag.Errorf(output, "this is no HTML file, and would be lost").WithFix("give -o a name that ends in .html"))
	}
	return nil
}

func summaryOf(r *report.Report) string {
	var lines strings.Builder
	for i := range r.Paks {
		p := &r.Paks[i]
		fmt.Fprintf(&lines, "%s for %s  %s, %s", p.Label, p.Platform, units.Size(p.Size), units.Count(len(p.Assets), "asset"))
		if p.Change != nil {
			fmt.Fprintf(&lines, ", was %s", units.Size(p.Change.OldSize))
		}
		for _, b := range p.Budgets {
			if b.Used > b.Limit {
				fmt.Fprintf(&lines, ", %s over its %s budget", units.Size(b.Used-b.Limit), b.Of)
			}
		}
		lines.WriteByte('\n')
	}
	return lines.String()
}

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/inventory"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/report"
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
		Args:        withUsage(cobra.MinimumNArgs(1)),
		Annotations: failsInJSON,
		RunE:        func(verb *cobra.Command, labels []string) error { return a.runReport(verb, labels, output, against) },
	}
	verb.Flags().StringVarP(&output, "output", "o", "", "write the page to `FILE` (default: "+defaultReport+", or none with --json)")
	verb.Flags().StringArrayVar(&against, "against", nil, "show the change since this earlier `PAK`, or those in this folder; may be repeated")
	return verb
}

func (a *app) runReport(verb *cobra.Command, labels []string, output string, against []string) error {
	w, err := a.openWorkspace(verb)
	if err != nil {
		return err
	}
	if output == "" && !a.json {
		output = filepath.FromSlash(w.shown(defaultReport))
	}
	if err := checkPageName(output); err != nil {
		return err
	}
	earlier, err := findEarlierPaks(against)
	if err != nil {
		return err
	}
	var found *inventory.Inventory
	built, err := a.build(verb.Context(), w, labels, a.trace, func(o graph.Options, r graph.Request) (built *buildlog.Report) {
		found, built = graph.TakeInventory(verb.Context(), o, r, report.ChooseProbes)
		return built
	})
	if err != nil {
		return err
	} else if len(built.Errors) > 0 {
		return a.printReport(w, built, 0)
	}

	r, err := report.New(found)
	if err != nil {
		return err
	}
	r.Version, r.Workspace, r.Config = version, filepath.Base(w.root), a.config
	unmatched, err := earlier.compare(found, r)
	if err != nil {
		return err
	}
	warnings := slices.Concat(diag.List{}, built.Warnings, a.servers.news.takeWarnings(), unmatched)
	printMessages("warning: ", warnings)
	var size int64
	if output != "" {
		if size, err = replacePak(output, func(to io.Writer) error { return page.Write(to, r) }); err != nil {
			return err
		}
	}
	if a.json {
		return printJSON(struct {
			OK bool `json:"ok"`
			*report.Report
			Page     string    `json:"page,omitempty"`
			Warnings diag.List `json:"warnings"`
		}{true, r, output, append(diag.List{}, warnings...)})
	}
	return printText(summaryOf(r) + fmt.Sprintf("Wrote %s  %s\n", output, units.Size(size)))
}

// checkPageName keeps a slip of -o from replacing a pak or a source.
func checkPageName(output string) error {
	info, err := os.Stat(output)
	isPage := slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(output)))
	switch {
	case output == "" || errors.Is(err, os.ErrNotExist):
		return nil
	case err != nil:
		return cannotWrite(output, err)
	case !info.Mode().IsRegular():
		return wrongCall{diag.Errorf(output, "cannot write a page here: it is not a regular file").WithFix("give -o a name such as report.html")}
	case !isPage && info.Size() > 0:
		return wrongCall{diag.Errorf(output, "this is no HTML file, and would be lost").WithFix("give -o a name that ends in .html")}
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

package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/servers"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/units"
)

type buildResult struct {
	Outputs []buildlog.Output `json:"outputs"`
	Actions struct {
		Total  int `json:"total"`
		Ran    int `json:"ran"`
		Cached int `json:"cached"`
		Failed int `json:"failed"`
	} `json:"actions"`
	Ran      []buildlog.Step   `json:"ran"`
	Warnings diag.List         `json:"warnings"`
	Shared   []buildlog.Shared `json:"shared"`
	Remote   *servers.Counts   `json:"remote,omitempty"`
}

func resultOf(report *buildlog.Report) buildResult {
	r := buildResult{
		Outputs: list(report.Outputs), Ran: list(report.Ran),
		Warnings: list(report.Warnings),
		Shared:   list(report.Shared),
	}
	slices.SortStableFunc(r.Ran, func(x, y buildlog.Step) int {
		return cmp.Or(strings.Compare(x.Label, y.Label), strings.Compare(x.Subject, y.Subject))
	})
	r.Actions.Ran, r.Actions.Failed = len(r.Ran), report.Failed
	r.Actions.Total = max(report.Total, r.Actions.Ran+r.Actions.Failed)
	r.Actions.Cached = r.Actions.Total - r.Actions.Ran - r.Actions.Failed
	return r
}

// printBuild shows a build's result, and returns an error only if it cannot.
func (a *app) printBuild(w *workspace.Workspace, report *buildlog.Report, took time.Duration) error {
	report.Warnings = append(report.Warnings, a.Servers.TakeWarnings()...)
	result, ok := resultOf(report), len(report.Errors) == 0
	result.Remote = a.Servers.TakeCounts(report.Fetched, report.Farmed)
	console.Warnings(report.Warnings)
	if console.Errors(report.Errors); !a.JSON {
		printShared(report.Shared)
	}
	var lines strings.Builder
	for _, o := range report.Outputs {
		fmt.Fprintf(&lines, "%s  %s", w.Shown(o.Path), units.Size(o.Size))
		if o.Assets >= 0 {
			lines.WriteString(", " + units.Count(o.Assets, "asset"))
		}
		lines.WriteByte('\n')
	}
	lines.WriteString(result.Remote.Summary())
	if ok {
		fmt.Fprintf(&lines, "Cooked %d of %s in %.1f s\n", result.Actions.Ran, units.Count(result.Actions.Total, "action"), took.Seconds())
	}
	return a.print(ok, result, lines.String(), report.Errors)
}

// sharedShown bounds the groups of paks, and the paks and assets of each, that are printed as text.
const sharedShown = 3

// printShared tells of the assets that several paks carry, the costliest first, and once
// for all platforms.
func printShared(all []buildlog.Shared) {
	var notes diag.List
	seen := map[string]bool{}
	for _, s := range all {
		key := strings.Join(s.Paks, "\x00")
		if seen[key] {
			continue
		}
		if seen[key] = true; len(notes) == sharedShown {
			notes = append(notes, &diag.Message{Text: "more paks share assets, which --json lists"})
			break
		}
		others := slices.DeleteFunc(slices.Clone(s.Paks), func(label string) bool { return label == s.Base })
		notes = append(notes, diag.Errorf("", "%s each carry the same %s, which wastes %s: %s",
			listed(s.Paks, len(s.Paks)), units.Count(s.Count, "asset"), units.Size(s.Size), listed(s.Assets(sharedShown), s.Count)).
			WithFix("add base = [%q] to %s, or move what they share to a new pak that is the base of each", s.Base, listed(others, len(others))))
	}
	console.Notes(notes)
}

// listed words count things, given at least the first few.
func listed(names []string, count int) string {
	if count > sharedShown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:sharedShown], ", "), count-sharedShown)
	}
	if count == 1 {
		return names[0]
	}
	return strings.Join(names[:count-1], ", ") + " and " + names[count-1]
}

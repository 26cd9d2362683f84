package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/progress"
	"github.com/abuild/abuild/internal/units"
)

func (a *app) buildVerb() *cobra.Command {
	return &cobra.Command{
		Use:     "build LABEL...",
		Short:   "Build labels and patterns (the default verb)",
		Example: "  abuild //levels:forest --platform=android\n  abuild //... --platform=android,windows --config=release",
		RunE:    a.runBuild,
	}
}

func (a *app) runBuild(verb *cobra.Command, labels []string) error {
	w, err := a.openWorkspace(verb)
	if len(labels) == 0 {
		err = wrongCall{diag.Errorf("", "there is no label to build").WithFix("name one, or //... for all; `abuild help` lists the other verbs")}
	} else if near := verb.SuggestionsFor(labels[0]); verb.HasSubCommands() && !strings.ContainsAny(labels[0], "/:.") && (err != nil || len(near) > 0) {
		m := diag.Errorf("", "no verb %q", labels[0]).WithFix("`abuild help` lists them; for a target of that name, write :%s", labels[0])
		err = wrongCall{m.Suggest(labels[0], near)}
	}
	if err != nil {
		return a.refuseBuild(err)
	}
	_, err = a.build(verb.Context(), w, labels)
	return err
}

// build builds once, and tells the user how it went.
func (a *app) build(ctx context.Context, w *workspace, labels []string) (*graph.Report, error) {
	start := time.Now()
	request, err := a.request(w, labels)
	if err != nil {
		return nil, a.refuseBuild(err)
	}
	watcher := a.newObserver()
	options, err := a.engine(w, watcher)
	if err != nil {
		watcher.Close()
		return nil, a.refuseBuild(err)
	}
	report := graph.Build(ctx, options, request)
	if weakness := options.Runner.Weakness(); weakness != "" {
		report.Warnings = append(report.Warnings, &diag.Message{Text: weakness})
	}
	options.Runner.Close()
	watcher.Close()
	if ctx.Err() != nil {
		report.Errors = diag.List{{Text: "interrupted"}}
	}
	return report, a.printReport(w, report, time.Since(start))
}

// refuseBuild returns an error that stopped a build from starting. With --json, it is
// printed as any failed build is.
func (a *app) refuseBuild(err error) error {
	if a.json {
		_ = printJSON(resultOf(&graph.Report{Errors: diag.List{diag.From(err)}}))
	}
	return err
}

// abort ends the process over Starlark code that cannot be stopped.
func (a *app) abort(m *diag.Message) {
	if m.Text == "interrupted" {
		os.Exit(exitInterrupted)
	}
	printMessages("", diag.List{m})
	_ = a.refuseBuild(m)
	os.Exit(exitFailed)
}

type buildResult struct {
	OK      bool           `json:"ok"`
	Outputs []graph.Output `json:"outputs"`
	Actions struct {
		Total  int `json:"total"`
		Ran    int `json:"ran"`
		Cached int `json:"cached"`
		Failed int `json:"failed"`
	} `json:"actions"`
	Ran      []graph.Step `json:"ran"`
	Errors   diag.List    `json:"errors"`
	Warnings diag.List    `json:"warnings"`
}

func resultOf(report *graph.Report) buildResult {
	r := buildResult{
		OK: len(report.Errors) == 0, Outputs: append([]graph.Output{}, report.Outputs...), Ran: append([]graph.Step{}, report.Ran...),
		Errors: append(diag.List{}, report.Errors...), Warnings: append(diag.List{}, report.Warnings...),
	}
	slices.SortStableFunc(r.Ran, func(x, y graph.Step) int {
		return cmp.Or(strings.Compare(x.Label, y.Label), strings.Compare(x.Subject, y.Subject))
	})
	r.Actions.Ran, r.Actions.Failed = len(r.Ran), report.Failed
	r.Actions.Total = max(report.Total, r.Actions.Ran+r.Actions.Failed)
	r.Actions.Cached = r.Actions.Total - r.Actions.Ran - r.Actions.Failed
	return r
}

func (a *app) printReport(w *workspace, report *graph.Report, took time.Duration) (err error) {
	result := resultOf(report)
	printMessages("warning: ", report.Warnings)
	printMessages("", report.Errors)
	if a.json {
		err = printJSON(result)
	} else {
		var lines strings.Builder
		for _, o := range report.Outputs {
			fmt.Fprintf(&lines, "%s  %s", progress.Printable(w.shown(o.Path)), units.Size(o.Size))
			if o.Assets >= 0 {
				lines.WriteString(", " + units.Count(o.Assets, "asset"))
			}
			lines.WriteByte('\n')
		}
		if result.OK {
			fmt.Fprintf(&lines, "Cooked %d of %s in %.1f s\n", result.Actions.Ran, units.Count(result.Actions.Total, "action"), took.Seconds())
		}
		_, err = os.Stdout.WriteString(lines.String())
	}
	if !result.OK {
		return errReported
	}
	return err
}

// maxShown bounds the errors, and the warnings, that are printed as text.
const maxShown = 50

func printMessages(prefix string, messages diag.List) {
	on, off := "", ""
	if len(messages) > 0 && progress.Colored(os.Stderr) {
		if on, off = "\x1b[1;31m", "\x1b[0m"; prefix != "" {
			on = "\x1b[33m"
		}
	}
	for _, m := range messages[:min(len(messages), maxShown)] {
		first, rest, _ := strings.Cut(progress.Printable(m.Error())+"\n", "\n")
		fmt.Fprintf(os.Stderr, "%s%s%s%s\n%s", on, prefix, first, off, rest)
	}
	if more := len(messages) - maxShown; more > 0 {
		fmt.Fprintf(os.Stderr, "%s%d more, which --json lists\n", prefix, more)
	}
}

package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/progress"
	"github.com/abuild/abuild/internal/settings"
	"github.com/abuild/abuild/internal/units"
)

func (a *app) buildVerb() *cobra.Command {
	return withManifestFlag(&cobra.Command{
		Use:     "build LABEL...",
		Short:   "Build labels and patterns (the default verb)",
		Example: "  abuild //levels:forest --platform=android\n  abuild //... --platform=android,windows --config=release",
		RunE:    a.runBuild,

		Annotations: failsInJSON,
	})
}

var errNoLabel = wrongCall{diag.Errorf("", "there is no label to build").WithFix("name one, or //... for all; `abuild help` lists the other verbs")}

func (a *app) runBuild(verb *cobra.Command, labels []string) error {
	start := time.Now()
	w, err := a.openWorkspace(verb)
	if len(labels) == 0 {
		return errNoLabel
	}
	// A bare word is a target if there is one of that name.
	mayBeVerb := verb.HasSubCommands() && !strings.ContainsAny(labels[0], "/:.")
	if mayBeVerb && err != nil && !inWorkspace() {
		return noVerb(verb, labels[0], "")
	} else if err != nil {
		return err
	}
	call, err := a.builder(verb, w)
	if err != nil {
		return err
	}
	report, err := a.build(verb.Context(), w, labels, a.trace, call)
	if err != nil {
		return err
	}
	for _, m := range report.Errors {
		if mayBeVerb && m.File == "" && m.Text == "no target //"+w.folder+":"+labels[0] {
			return noVerb(verb, labels[0], m.Fix)
		}
	}
	return a.printReport(w, report, time.Since(start))
}

func inWorkspace() bool {
	_, err := workspaceRoot()
	return err == nil
}

func workspaceRoot() (string, error) {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", err
	}
	return settings.FindRoot(dir)
}

// noVerb is the error for a first word that is neither a verb nor a target. advice is
// that for the target.
func noVerb(root *cobra.Command, word, advice string) error {
	m := diag.Errorf("", "no verb or target %q", word).WithFix("`abuild help` lists the verbs")
	if strings.HasPrefix(advice, "did you mean") {
		m.Fix = advice
	}
	return wrongCall{m.Suggest(word, subverbs(root))}
}

func subverbs(parent *cobra.Command) (names []string) {
	for _, verb := range parent.Commands() {
		names = append(names, verb.Name())
	}
	return names
}

// build makes one call of the engine. Its error is one that kept that from starting.
func (a *app) build(ctx context.Context, w *workspace, labels []string, traceFile string, call func(graph.Options, graph.Request) *buildlog.Report) (*buildlog.Report, error) {
	if err := a.connect(w); err != nil {
		return nil, err
	}
	request, err := a.request(w, labels)
	if err != nil {
		return nil, err
	}
	var report *buildlog.Report
	err = a.withEngine(w, traceFile, func(o graph.Options) error {
		report = call(o, request)
		if weakness := o.Runner.Weakness(); weakness != "" {
			report.Warnings = append(report.Warnings, &diag.Message{Text: weakness})
		}
		return nil
	})
	if report == nil {
		return nil, err
	}
	if report.Errors = append(report.Errors, messagesOf(err)...); ctx.Err() != nil {
		report.Errors = diag.List{{Text: "interrupted"}}
	}
	return report, nil
}

// abort ends the process over Starlark code that cannot be stopped.
func (a *app) abort(m *diag.Message) {
	if a.printFailure(m); m.Text == "interrupted" {
		os.Exit(exitInterrupted)
	}
	os.Exit(exitFailed)
}

type buildResult struct {
	OK      bool              `json:"ok"`
	Outputs []buildlog.Output `json:"outputs"`
	Actions struct {
		Total  int `json:"total"`
		Ran    int `json:"ran"`
		Cached int `json:"cached"`
		Failed int `json:"failed"`
	} `json:"actions"`
	Ran      []buildlog.Step   `json:"ran"`
	Errors   diag.List         `json:"errors"`
	Warnings diag.List         `json:"warnings"`
	Shared   []buildlog.Shared `json:"shared"`
	Remote   *remoteCounts     `json:"remote,omitempty"`
}

func resultOf(report *buildlog.Report) buildResult {
	r := buildResult{
		OK: len(report.Errors) == 0, Outputs: append([]buildlog.Output{}, report.Outputs...), Ran: append([]buildlog.Step{}, report.Ran...),
		Errors: append(diag.List{}, report.Errors...), Warnings: append(diag.List{}, report.Warnings...),
		Shared: append([]buildlog.Shared{}, report.Shared...),
	}
	slices.SortStableFunc(r.Ran, func(x, y buildlog.Step) int {
		return cmp.Or(strings.Compare(x.Label, y.Label), strings.Compare(x.Subject, y.Subject))
	})
	r.Actions.Ran, r.Actions.Failed = len(r.Ran), report.Failed
	r.Actions.Total = max(report.Total, r.Actions.Ran+r.Actions.Failed)
	r.Actions.Cached = r.Actions.Total - r.Actions.Ran - r.Actions.Failed
	return r
}

func (a *app) printReport(w *workspace, report *buildlog.Report, took time.Duration) (err error) {
	report.Warnings = append(report.Warnings, a.servers.news.takeWarnings()...)
	result := resultOf(report)
	result.Remote = a.servers.takeCounts(report.Fetched, report.Farmed)
	printMessages("warning: ", report.Warnings)
	printMessages("", report.Errors)
	if a.json {
		err = printJSON(result)
	} else {
		printShared(report.Shared)
		var lines strings.Builder
		for _, o := range report.Outputs {
			fmt.Fprintf(&lines, "%s  %s", progress.Printable(w.shown(o.Path)), units.Size(o.Size))
			if o.Assets >= 0 {
				lines.WriteString(", " + units.Count(o.Assets, "asset"))
			}
			lines.WriteByte('\n')
		}
		lines.WriteString(result.Remote.summary())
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

package main

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/manifest"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/sandbox"
)

func (a *app) buildVerb() *cobra.Command {
	return withManifestFlag(&cobra.Command{
		Use:     "build LABEL...",
		Short:   "Build labels and patterns (the default verb)",
		Example: "  abuild //levels:forest --platform=android\n  abuild //... --platform=android,windows --config=release",
		RunE:    a.runBuild,
	})
}

var errNoLabel = diag.WrongCall(diag.Errorf("", "there is no label to build").WithFix("name one, or //... for all; `abuild help` lists the other verbs"))

func (a *app) runBuild(verb *cobra.Command, labels []string) error {
	start := time.Now()
	w, err := a.OpenWorkspace()
	if len(labels) == 0 {
		return errNoLabel
	}
	// A bare word is a target if there is one of that name.
	mayBeVerb := verb.HasSubCommands() && !strings.ContainsAny(labels[0], "/:.")
	if mayBeVerb && err != nil && !workspace.Exists() {
		return noVerb(verb, labels[0], "")
	} else if err != nil {
		return err
	}
	call, err := a.builder(verb, w)
	if err != nil {
		return err
	}
	report, err := a.Build(verb.Context(), w, labels, a.Trace, call)
	if err != nil {
		return err
	}
	for _, m := range report.Errors {
		if mayBeVerb && m.File == "" && m.Text == "no target //"+w.Folder+":"+labels[0] {
			return noVerb(verb, labels[0], m.Fix)
		}
	}
	return cmp.Or(a.printBuild(w, report, time.Since(start)), failedUnless(len(report.Errors) == 0))
}

// noVerb is the error for a first word that is neither a verb nor a target. advice is
// that for the target.
func noVerb(root *cobra.Command, word, advice string) error {
	m := diag.Errorf("", "no verb or target %q", word).WithFix("`abuild help` lists the verbs")
	if strings.HasPrefix(advice, "did you mean") {
		m.Fix = advice
	}
	return diag.WrongCall(m.Suggest(word, verbNames(root)))
}

const manifestFlag = "manifest"

// withManifestFlag gives a verb that builds its --manifest. It is no setting, since
// it changes the sandbox and is for releases alone.
func withManifestFlag(verb *cobra.Command) *cobra.Command {
	verb.Flags().String(manifestFlag, "", "build in the strict sandbox, and write the SHA-256 of every source, tool and output to `FILE`")
	return verb
}

// builder returns the call of the engine that a build's flags ask for.
func (a *app) builder(verb *cobra.Command, w *workspace.Workspace) (func(graph.Options, graph.Request) *buildlog.Report, error) {
	ctx := verb.Context()
	path, _ := verb.Flags().GetString(manifestFlag)
	switch {
	case !verb.Flags().Changed(manifestFlag):
		return func(o graph.Options, r graph.Request) *buildlog.Report { return graph.Build(ctx, o, r) }, nil
	case path == "":
		return nil, diag.WrongCall(errors.New("--manifest needs a file to write"))
	case verb.Flags().Changed("sandbox") && a.Sandbox != sandbox.Strict:
		return nil, diag.WrongCall(diag.Errorf("", "--manifest needs the strict sandbox, or commands could read what it does not list").WithFix("leave out --sandbox"))
	}
	// A manifest says what these tools made of these sources. A server's word is no proof
	// of that, and a farm's tools are not the ones listed.
	if verb.Flags().Changed("remote-executor") && a.Remote.Executor != "" {
		return nil, diag.WrongCall(diag.Errorf("", "--manifest lists this machine's tools, so it cannot use a farm").WithFix("leave out --remote-executor"))
	}
	a.Sandbox, a.Remote.AcceptCached, a.Remote.NoFarm = sandbox.Strict, false, true
	return func(o graph.Options, r graph.Request) *buildlog.Report {
		report, l := graph.Record(ctx, o, r, "")
		if l != nil {
			manifest.AddSettings(w, l)
			report.Errors = diag.All(manifest.Write(a.Program, w, path, r, l))
		}
		return report
	}, nil
}

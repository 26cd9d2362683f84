package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/doctor"
	"github.com/abuild/abuild/internal/progress"
	"github.com/abuild/abuild/sandbox"
)

func (a *app) doctorVerb() *cobra.Command {
	return &cobra.Command{
		Use:     "doctor [LABEL...]",
		Short:   "Check that this machine can build the workspace, and say what to mend",
		Example: "  abuild doctor\n  abuild doctor //levels:forest --platform=ios",
		RunE:    a.runDoctor,
	}
}

func (a *app) runDoctor(verb *cobra.Command, labels []string) error {
	ctx, report := verb.Context(), &doctor.Report{}
	w, settled := a.checkSettings(report)
	root := ""
	if w != nil {
		root = w.Root
	} else if len(labels) > 0 {
		_, err := workspace.FindRoot()
		return err
	}
	cacheWorks, err := a.checkMachine(ctx, report, root)
	if err == nil && w != nil {
		err = a.checkWorkspace(ctx, report, w, labels, settled, cacheWorks)
	} else if err == nil { // Flags alone can name a server.
		err = a.checkServers(ctx, report.Check("servers"), workspace.Bare("."))
	}
	if err != nil || ctx.Err() != nil {
		return errors.Join(ctx.Err(), err)
	}
	failures := report.With(doctor.Error)
	// The text has the errors in their places.
	result, ok := fields{"findings": report.Findings, "warnings": report.With(doctor.Warning)}, len(failures) == 0
	return cmp.Or(a.print(ok, result, report.Text(), failures), failedUnless(ok))
}

// checkSettings returns the workspace if there is one, and whether its settings hold.
func (a *app) checkSettings(report *doctor.Report) (w *workspace.Workspace, settled bool) {
	w, err := a.OpenWorkspace()
	var pin string
	var mismatch *diag.Message
	if w != nil && w.Settings != nil && w.Settings.Version.Text != "" {
		pin, mismatch = w.Settings.Version.File, w.Mismatch
	}
	if mismatch != nil {
		err = w.Apply(a.Typed)
	}
	report.Version(version, pin, mismatch)
	switch c := report.Check("settings"); {
	case w == nil:
		c.Say(doctor.Skipped, "this folder is in no workspace, so only the machine is checked").Fix("%s", diag.From(err).Fix)
	case err != nil:
		c.Add(doctor.Error, diag.All(err)...)
	default:
		c.Say(doctor.OK, "%s, in %s", strings.Join(slices.Sorted(maps.Keys(w.Settings.Files)), " and "), w.Root)
	}
	return w, err == nil
}

func (a *app) checkMachine(ctx context.Context, report *doctor.Report, root string) (cacheWorks bool, err error) {
	runner, err := a.NewRunner(root)
	if diag.IsWrongCall(err) {
		return false, err
	}
	scratch := ""
	if err != nil {
		report.Check("cache").Add(doctor.Error, diag.From(err))
	} else {
		defer runner.Close()
		scratch = report.Cache(runner)
	}
	report.Sandbox(ctx, sandbox.Options{Mode: a.Sandbox, TempDir: scratch, Workspace: root}, "version")
	return scratch != "", nil
}

func (a *app) checkWorkspace(ctx context.Context, report *doctor.Report, w *workspace.Workspace, labels []string, settled, cacheWorks bool) error {
	tree, err := doctor.Walk(ctx, w.Root)
	if err != nil {
		return err
	}
	report.Disk(w.Root)
	report.Watch(tree)
	switch c := report.Check("targets"); {
	case !settled || !cacheWorks:
		report.Pointers(tree, nil, nil)
		c.Say(doctor.Skipped, "they and their programs wait until the settings and the cache are mended")
	case !tree.HasPackages && len(labels) == 0:
		report.Pointers(tree, nil, nil)
		c.Say(doctor.Warning, "there is no ASSETS file").Fix("`abuild init` writes them")
	default:
		if err := a.checkTargets(ctx, report, w, tree, labels); err != nil {
			return err
		}
	}
	if !settled {
		return nil
	}
	// Only now, so that nothing above was fetched from a server, or sent to one.
	return a.checkServers(ctx, report.Check("servers"), w)
}

func (a *app) checkTargets(ctx context.Context, report *doctor.Report, w *workspace.Workspace, tree *doctor.Tree, labels []string) error {
	if len(labels) == 0 {
		labels = []string{"//..."}
	}
	request, err := a.Request(w, labels)
	if err != nil {
		return addUnlessWrongCall(report.Check("settings"), err)
	}
	// A terminal gets the bar, which leaves no trace. A log is spared a line for each scan.
	display := progress.New(os.Stderr, a.JSON || !term.IsTerminal(int(os.Stderr.Fd())))
	defer display.Close()
	o, err := a.Engine(w, console.Observer{Display: display})
	if err != nil {
		return err
	}
	defer o.Runner.Close()
	needs, err := graph.Needs(ctx, o, request)
	if err == nil {
		report.Needs(tree, needs)
	}
	return err
}

func addUnlessWrongCall(c doctor.Check, err error) error {
	if diag.IsWrongCall(err) {
		return err
	}
	c.Add(doctor.Error, diag.All(err)...)
	return nil
}

func (a *app) checkServers(ctx context.Context, c doctor.Check, w *workspace.Workspace) error {
	if err := a.Connect(w); err != nil {
		return addUnlessWrongCall(c, err)
	}
	a.Servers.Probe(ctx, c)
	return nil
}

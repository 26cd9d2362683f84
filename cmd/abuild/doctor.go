package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/doctor"
	"github.com/abuild/abuild/internal/progress"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/settings"
	"github.com/abuild/abuild/sandbox"
)

func (a *app) doctorVerb() *cobra.Command {
	return &cobra.Command{
		Use:         "doctor [LABEL...]",
		Short:       "Check that this machine can build the workspace, and say what to mend",
		Example:     "  abuild doctor\n  abuild doctor //levels:forest --platform=ios",
		Annotations: failsInJSON,
		RunE:        a.runDoctor,
	}
}

func (a *app) runDoctor(verb *cobra.Command, labels []string) error {
	ctx, report := verb.Context(), &doctor.Report{}
	w, settled := a.checkSettings(verb, report)
	root := ""
	if w != nil {
		root = w.root
	} else if len(labels) > 0 {
		_, err := workspaceRoot()
		return err
	}
	cacheWorks, err := a.checkMachine(ctx, report, root)
	if err == nil && w != nil {
		err = a.checkWorkspace(ctx, report, w, labels, settled, cacheWorks)
	} else if err == nil { // Flags alone can name a server.
		err = a.checkServers(ctx, report.Check("servers"), &workspace{root: ".", settings: &settings.Settings{}})
	}
	if err != nil || ctx.Err() != nil {
		return errors.Join(ctx.Err(), err)
	}
	failures := report.With(doctor.Error)
	if a.json {
		err = printJSON(map[string]any{"ok": len(failures) == 0, "findings": report.Findings, "errors": failures, "warnings": report.With(doctor.Warning)})
	} else {
		err = printText(progress.Printable(report.Text()))
	}
	if err == nil && len(failures) > 0 {
		return errReported
	}
	return err
}

// checkSettings returns the workspace if there is one, and whether its settings hold.
func (a *app) checkSettings(verb *cobra.Command, report *doctor.Report) (w *workspace, settled bool) {
	w, err := a.openWorkspace(verb)
	var pin string
	var mismatch *diag.Message
	if w != nil && w.settings != nil && w.settings.Version.Text != "" {
		wanted := w.settings.Version
		if pin = wanted.File; err != nil && diag.From(err).File == pin && diag.From(err).Line == wanted.Line {
			mismatch, err = diag.From(err), w.apply(verb.Root().PersistentFlags(), slices.Sorted(maps.Keys(w.settings.Flags)))
		}
	}
	report.Version(version, pin, mismatch)
	switch c := report.Check("settings"); {
	case w == nil:
		c.Say(doctor.Skipped, "this folder is in no workspace, so only the machine is checked").Fix("%s", diag.From(err).Fix)
	case err != nil:
		c.Add(doctor.Error, messagesOf(err)...)
	default:
		c.Say(doctor.OK, "%s, in %s", strings.Join(slices.Sorted(maps.Keys(w.settings.Files)), " and "), w.root)
	}
	return w, err == nil
}

func (a *app) checkMachine(ctx context.Context, report *doctor.Report, root string) (cacheWorks bool, err error) {
	runner, err := a.newRunner(root)
	if _, wrong := errors.AsType[wrongCall](err); wrong {
		return false, err
	}
	scratch := ""
	if err != nil {
		report.Check("cache").Add(doctor.Error, diag.From(err))
	} else {
		defer runner.Close()
		scratch = report.Cache(runner)
	}
	report.Sandbox(ctx, sandbox.Options{Mode: sandbox.Mode(a.sandbox), TempDir: scratch, Workspace: root}, "version")
	return scratch != "", nil
}

func (a *app) checkWorkspace(ctx context.Context, report *doctor.Report, w *workspace, labels []string, settled, cacheWorks bool) error {
	tree, err := doctor.Walk(ctx, w.root)
	if err != nil {
		return err
	}
	report.Disk(w.root)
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

func (a *app) checkTargets(ctx context.Context, report *doctor.Report, w *workspace, tree *doctor.Tree, labels []string) error {
	if len(labels) == 0 {
		labels = []string{"//..."}
	}
	request, err := a.request(w, labels)
	if err != nil {
		return addUnlessWrongCall(report.Check("settings"), err)
	}
	// A terminal gets the bar, which leaves no trace. A log is spared a line for each scan.
	display := progress.New(os.Stderr, a.json || !term.IsTerminal(int(os.Stderr.Fd())))
	defer display.Close()
	o, err := a.engine(w, observer{Display: display})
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
	if _, wrong := errors.AsType[wrongCall](err); wrong {
		return err
	}
	c.Add(doctor.Error, messagesOf(err)...)
	return nil
}

// checkServers asks each for a result that none has. A build goes on without a server,
// so one that fails is a warning, in the words that have already lost any secret.
func (a *app) checkServers(ctx context.Context, c doctor.Check, w *workspace) error {
	if err := a.connect(w); err != nil {
		return addUnlessWrongCall(c, err)
	}
	s := &a.servers
	c.Add(doctor.Warning, s.news.takeWarnings()...)
	try := func(name string, at server, guarded *remote.Guarded) {
		_, err := guarded.Result(ctx, remote.DigestOf([]byte("abuild doctor")))
		if warnings := s.news.takeWarnings(); err == nil || errors.Is(err, remote.ErrMissing) {
			c.Say(doctor.OK, "%s at %s answers", name, at)
		} else if c.Add(doctor.Warning, warnings...); len(warnings) == 0 {
			c.Say(doctor.Warning, "%s at %s does not answer", name, at).Fix("check the address, or build with --offline")
		}
	}
	if s.team.Executor != nil {
		try("the farm", s.setup.executor, s.team.Executor)
	}
	if s.team.Cache != nil && s.team.Cache != s.team.Executor {
		try("the shared cache", s.setup.cache, s.team.Cache)
	}
	return nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/internal/watch"
)

// A save takes two roads. On the short one, a preview cooks what rests on the saved
// files and hands it to games, while all else pauses. On the long one, a survey looks
// at the whole workspace and puts right whatever the preview missed, and then a build
// writes the outputs. Only the long road is needed for a right result.

const (
	// idleTime is how long after a save the outputs are written, if a game is connected.
	idleTime = 500 * time.Millisecond
	// overdueTime bounds that wait, for saves that never let up.
	overdueTime = 10 * time.Second
	// tidyTime is how long after a build its memory is given back. That cannot be paused
	// for a preview, so it waits until the user seems to have stopped saving.
	tidyTime = 30 * time.Second
)

func (a *app) watchVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:         "watch LABEL...",
		Short:       "Build again on every save, and tell running games",
		Example:     "  abuild watch //levels:forest\n  abuild watch //levels:forest --platform=android --listen=0.0.0.0",
		Annotations: failsInJSON,
	}
	poll := verb.Flags().Bool("poll", false, "look at the files in turn, for a disk that gives no events")
	verb.Flags().String(listenFlag, "", "take games at `[HOST][:PORT]`, or none with off (default: this machine's only)")
	verb.RunE = func(verb *cobra.Command, labels []string) error { return a.runWatch(verb, labels, *poll) }
	return verb
}

// watching is the state of the long road.
type watching struct {
	*app
	verb    *cobra.Command
	labels  []string
	root    string
	typed   flags // before any settings file was applied
	watcher *watch.Watcher
	saves   *saves
	games   *games

	outcome string   // of the last build: its errors and outputs
	moved   []string // since the last build
	blocked []string // the files of its errors that another program has open
}

func (a *app) runWatch(verb *cobra.Command, labels []string, poll bool) error {
	if len(labels) == 0 {
		return errNoLabel
	}
	root, err := workspaceRoot()
	if err != nil {
		return err
	}
	w := &watching{app: a, verb: verb, labels: labels, root: root, typed: a.flags, saves: newSaves()}
	w.games = newGames(root, w.saves)
	w.watcher = watch.New(watch.Options{Poll: poll, Say: warn, Pause: w.saves.pause})
	ctx, stop := context.WithCancel(verb.Context())
	var short sync.WaitGroup
	short.Go(func() {
		for moved, err := w.watcher.Wait(ctx); err == nil; moved, err = w.watcher.Wait(ctx) {
			w.saves.add(ctx, moved, w.games.update)
		}
	})
	defer func() {
		stop()
		short.Wait()
		w.watcher.Close()
		w.games.close()
		w.saves.close()
	}()
	for first := true; ctx.Err() == nil; first = false {
		if err := w.round(ctx, first); err != nil {
			return err
		}
		w.rest(ctx)
	}
	if len(w.moved) > 0 || w.saves.pending() {
		warn("stopped before the last save was built, so the outputs are older than it")
	}
	return errReported
}

func warn(text string) { printMessages("warning: ", diag.List{{Text: text}}) }

// round takes the long road once. Its error is one that no edit can mend.
func (w *watching) round(ctx context.Context, first bool) error {
	began := time.Now()
	var waited time.Duration
	var r *reading
	var surveyErrors diag.List
	for {
		w.saves.pause()
		if r = w.read(); r.err == nil {
			if err := w.games.listen(w.verb, r.space, first); err != nil {
				return err
			}
		}
		// The first survey follows the build, and so knows the compressed entries that
		// games will have.
		if first || !w.games.listening() {
			w.saves.surveyed(nil, r.revision, nil)
			break
		}
		surveyErrors = w.survey(ctx, r)
		waitStart := time.Now()
		isIdle := w.awaitIdle(ctx, began.Add(overdueTime))
		if waited += time.Since(waitStart); isIdle {
			break
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	report := w.run(ctx, r, w.trace, func(o graph.Options, request graph.Request) *buildlog.Report {
		o.Earlier = w.saves.takeAttempts()
		w.saves.headStart.handOver(o.Observer)
		return graph.Build(ctx, o, request)
	})
	if _, wrong := errors.AsType[wrongCall](r.err); wrong && first {
		return r.err
	}
	w.blocked = w.blockedIn(report.Errors)
	if err := w.print(ctx, r.space, report, time.Since(began)-waited); err != nil || ctx.Err() != nil {
		return err
	}
	w.watcher.Follow(r.files, r.start)
	if first && w.games.listening() {
		surveyErrors = w.survey(ctx, r)
	}
	if len(surveyErrors) == 0 { // Then it is in packing or writing, or in another output.
		w.games.SetErrors(report.Errors)
	}
	return nil
}

// rest waits for the next save, or for a file that was in the way to be closed.
func (w *watching) rest(ctx context.Context) {
	var retry <-chan time.Time
	if len(w.blocked) > 0 {
		retry = time.Tick(idleTime)
	}
	for tidy := time.After(tidyTime); ; {
		select {
		case <-ctx.Done():
			return
		case <-w.saves.arrived:
			return
		case <-retry:
			if slices.ContainsFunc(w.blocked, func(path string) bool { return !busy.Held(path) }) {
				return
			}
		case <-tidy:
			debug.FreeOSMemory()
		}
	}
}

// reading is the workspace as of one look at its settings.
type reading struct {
	start    time.Time
	revision int // of the last save that it covers
	space    *workspace
	err      error
	files    watch.Files // all that has been read since
}

func (w *watching) read() *reading {
	r := &reading{start: time.Now()}
	var moved []string
	r.revision, moved = w.saves.take()
	w.moved, w.flags, r.files = append(w.moved, moved...), w.typed, w.settingsFiles()
	r.space, r.err = w.openWorkspace(w.verb)
	return r
}

// run makes one call of the engine, and notes the files that it read.
func (w *watching) run(ctx context.Context, r *reading, traceFile string, call func(graph.Options, graph.Request) *buildlog.Report) (report *buildlog.Report) {
	if r.err == nil {
		report, r.err = w.build(ctx, r.space, w.labels, traceFile, func(o graph.Options, request graph.Request) *buildlog.Report {
			w.saves.pause() // For the attempts of the last preview.
			o.Watching, o.Pause, o.Reuse = true, w.saves.pause, w.saves.reusable()
			return call(o, request)
		})
	}
	if r.err != nil {
		report = &buildlog.Report{Errors: messagesOf(r.err)}
	}
	if w.games.listening() {
		w.games.AddCompressed(report.Plain)
	}
	w.saves.ran(r.revision, report.Attempts)
	w.addSources(r.files, report, r.start)
	return report
}

// survey tells games what the paks are to hold, and returns the errors.
func (w *watching) survey(ctx context.Context, r *reading) diag.List {
	var survey *graph.Survey
	var cooked []packing.Cooked
	report := w.run(ctx, r, "", func(o graph.Options, request graph.Request) (report *buildlog.Report) {
		before, lost := w.saves.forSurvey()
		o.Observer = noting{o.Observer, &w.saves.headStart}
		if survey, cooked, report = graph.NewSurvey(ctx, o, request, before, lost); len(report.Errors) == 0 {
			w.saves.found(lost)
		}
		return report
	})
	w.saves.surveyed(survey, r.revision, report.Attempts)
	if ctx.Err() != nil {
		return report.Errors
	}
	w.watcher.Add(r.files)
	return w.games.publish(r.revision, cooked, report.Errors)
}

// awaitIdle reports whether it is time to build, as opposed to survey another save.
func (w *watching) awaitIdle(ctx context.Context, overdue time.Time) bool {
	if time.Now().After(overdue) {
		return true
	}
	if wait := idleTime - w.saves.sinceLast(); w.games.HasGames() && !w.saves.pending() {
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		case <-w.saves.arrived:
			return false
		}
	}
	return ctx.Err() != nil || !w.saves.pending()
}

func (w *watching) print(ctx context.Context, space *workspace, report *buildlog.Report, took time.Duration) error {
	// An editor's swap file moves a folder, and is no news.
	outcome := fmt.Sprintln(report.Errors, report.Outputs)
	if outcome != w.outcome || report.Wrote || len(report.Ran) > 0 || slices.ContainsFunc(w.moved, isFile) {
		if err := w.printReport(space, report, took); err != nil && !errors.Is(err, errReported) {
			return err
		}
		if !w.json && ctx.Err() == nil {
			fmt.Fprintln(os.Stderr, "Watching for changes; Ctrl-C stops")
		}
	}
	if w.outcome = outcome; ctx.Err() == nil {
		w.moved = nil
	}
	return nil
}

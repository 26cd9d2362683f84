// Package watching builds again on every save, and tells running games.
//
// A save takes two roads. On the short one, a preview cooks what rests on the saved
// files and hands it to games, while all else pauses. On the long one, a survey looks
// at the whole workspace and puts right whatever the preview missed, and then a build
// writes the outputs. Only the long road is needed for a right result.
package watching

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/driver"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/internal/watch"
)

const (
	// idleTime is how long after a save the outputs are written, if a game is connected.
	idleTime = 500 * time.Millisecond
	// overdueTime bounds that wait, for saves that never let up.
	overdueTime = 10 * time.Second
	// tidyTime is how long after a build its memory is given back. That cannot be paused
	// for a preview, so it waits until the user seems to have stopped saving.
	tidyTime = 30 * time.Second
)

// Options say what to watch.
type Options struct {
	Labels []string
	Poll   bool
	Listen *string // outranks the setting, if it is not nil
	// Print shows a build's result.
	Print func(w *workspace.Workspace, report *buildlog.Report, took time.Duration) error
}

// longRoad is the state of the long road.
type longRoad struct {
	*driver.Driver
	Options
	root    string
	typed   driver.Flags // before any settings file was applied
	watcher *watch.Watcher
	saves   *saves
	games   *games

	outcome string   // of the last build: its errors and outputs
	moved   []string // since the last build
	blocked []string // the files of its errors that another program has open
}

// Run watches until ctx ends, or until an error that no edit can mend.
func Run(ctx context.Context, d *driver.Driver, o Options) error {
	root, err := workspace.FindRoot()
	if err != nil {
		return err
	}
	w := &longRoad{Driver: d, Options: o, root: root, typed: d.Flags, saves: newSaves()}
	w.games = newGames(root, w.saves)
	w.watcher = watch.New(watch.Options{Poll: o.Poll, Say: warn, Pause: w.saves.pause})
	ctx, stop := context.WithCancel(ctx)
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
	return nil
}

func warn(text string) { console.Warnings(diag.List{{Text: text}}) }

// round takes the long road once. Its error is one that no edit can mend.
func (w *longRoad) round(ctx context.Context, first bool) error {
	began := time.Now()
	var waited time.Duration
	var r *reading
	var surveyErrors diag.List
	for {
		w.saves.pause()
		if r = w.read(); r.err == nil {
			if err := w.games.listen(w.Listen, r.space, first); err != nil {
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
	report := w.run(ctx, r, w.Trace, func(o graph.Options, request graph.Request) *buildlog.Report {
		o.Earlier = w.saves.takeAttempts()
		w.saves.headStart.handOver(o.Observer)
		return graph.Build(ctx, o, request)
	})
	if diag.IsWrongCall(r.err) && first {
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
func (w *longRoad) rest(ctx context.Context) {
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
	space    *workspace.Workspace
	err      error
	files    watch.Files // all that has been read since
}

func (w *longRoad) read() *reading {
	r := &reading{start: time.Now()}
	var moved []string
	r.revision, moved = w.saves.take()
	w.moved, w.Flags, r.files = append(w.moved, moved...), w.typed, w.settingsFiles()
	r.space, r.err = w.OpenWorkspace()
	return r
}

// run makes one call of the engine, and notes the files that it read.
func (w *longRoad) run(ctx context.Context, r *reading, traceFile string, call func(graph.Options, graph.Request) *buildlog.Report) (report *buildlog.Report) {
	if r.err == nil {
		report, r.err = w.Build(ctx, r.space, w.Labels, traceFile, func(o graph.Options, request graph.Request) *buildlog.Report {
			w.saves.pause() // For the attempts of the last preview.
			o.Watching, o.Pause, o.Reuse = true, w.saves.pause, w.saves.reusable()
			return call(o, request)
		})
	}
	if r.err != nil {
		report = &buildlog.Report{Errors: diag.All(r.err)}
	}
	if w.games.listening() {
		w.games.AddCompressed(report.Plain)
	}
	w.saves.ran(r.revision, report.Attempts)
	w.addSources(r.files, report, r.start)
	return report
}

// survey tells games what the paks are to hold, and returns the errors.
func (w *longRoad) survey(ctx context.Context, r *reading) diag.List {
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
func (w *longRoad) awaitIdle(ctx context.Context, overdue time.Time) bool {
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

func (w *longRoad) print(ctx context.Context, space *workspace.Workspace, report *buildlog.Report, took time.Duration) error {
	// An editor's swap file moves a folder, and is no news.
	outcome := fmt.Sprintln(report.Errors, report.Outputs)
	if outcome != w.outcome || report.Wrote || len(report.Ran) > 0 || slices.ContainsFunc(w.moved, isFile) {
		if err := w.Print(space, report, took); err != nil {
			return err
		}
		if !w.JSON && ctx.Err() == nil {
			console.Say("Watching for changes; Ctrl-C stops")
		}
	}
	if w.outcome = outcome; ctx.Err() == nil {
		w.moved = nil
	}
	return nil
}

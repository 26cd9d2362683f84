package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/watch"
	"github.com/abuild/abuild/starlark"
)

func (a *app) watchVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:         "watch LABEL...",
		Short:       "Build, and build again on every save",
		Example:     "  abuild watch //levels:forest --platform=android",
		Annotations: failsInJSON,
	}
	poll := verb.Flags().Bool("poll", false, "look at the files in turn, for a disk that gives no events")
	verb.RunE = func(verb *cobra.Command, labels []string) error { return a.runWatch(verb, labels, *poll) }
	return verb
}

// watching is the state of the verb between builds.
type watching struct {
	*app
	verb    *cobra.Command
	labels  []string
	root    string
	typed   flags  // before any settings file was applied
	outcome string // of the last build: its errors and outputs
}

func (a *app) runWatch(verb *cobra.Command, labels []string, poll bool) error {
	if len(labels) == 0 {
		return errNoLabel
	}
	root, err := workspaceRoot()
	if err != nil {
		return err
	}
	watcher := watch.New(poll, func(text string) { printMessages("warning: ", diag.List{{Text: text}}) })
	defer watcher.Close()
	w := &watching{app: a, verb: verb, labels: labels, root: root, typed: a.flags}
	for moved := []string(nil); ; {
		files, err := w.rebuild(moved)
		if err != nil {
			return err
		}
		debug.FreeOSMemory()
		if moved, err = watcher.Wait(verb.Context(), files); err != nil {
			return errReported
		}
	}
}

// rebuild builds once, and returns what to watch. Its error is one that no edit can mend.
func (w *watching) rebuild(moved []string) (watch.Files, error) {
	start, files := time.Now(), watch.Files{}
	for _, name := range []string{starlark.SettingsFile, starlark.LocalSettings} {
		name = filepath.Join(w.root, name)
		files[name] = stamp.Of(name)
		files[name].Settle()
	}
	w.flags = w.typed
	var report *graph.Report
	space, err := w.openWorkspace(w.verb)
	if err == nil {
		report, err = w.build(w.verb.Context(), space, w.labels, true)
	}
	if _, wrong := errors.AsType[wrongCall](err); wrong && moved == nil {
		return nil, err
	} else if err != nil {
		report = &graph.Report{Errors: messagesOf(err)}
	}
	// An editor's swap file moves a folder, and is no news.
	outcome := fmt.Sprintln(report.Errors, report.Outputs)
	if outcome != w.outcome || report.Wrote || len(report.Ran) > 0 || slices.ContainsFunc(moved, isFile) {
		if err := w.printReport(space, report, time.Since(start)); err != nil && !errors.Is(err, errReported) {
			return nil, err
		}
		if !w.json && w.verb.Context().Err() == nil {
			fmt.Fprintln(os.Stderr, "Watching for changes; Ctrl-C stops")
		}
	}
	w.outcome = outcome
	w.addSources(files, report, start)
	return files, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// addSources leaves out what builds write, so that one never sets off the next.
func (w *watching) addSources(files watch.Files, report *graph.Report, start time.Time) {
	own := []string{filepath.Join(w.root, starlark.OutputFolder)}
	if runner, err := w.newRunner(""); err == nil {
		own = append(own, runner.CacheDir)
		runner.Close()
	}
	if w.trace != "" {
		name, _ := filepath.Abs(w.trace)
		own = append(own, name)
	}
	for _, source := range report.Sources {
		path := filepath.Clean(source.Path)
		within := func(top string) bool {
			rest, ok := strings.CutPrefix(path, top)
			return ok && (rest == "" || rest[0] == filepath.Separator)
		}
		if slices.ContainsFunc(own, within) {
			continue
		}
		if files[path] = source.Stamp; source.Stamp == stamp.Untrusted {
			files[path] = retake(path, start)
		}
	}
	if len(report.Errors) > 0 { // The mend may be to install a tool.
		for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
			if _, known := files[folder]; !known && filepath.IsAbs(folder) {
				files[folder] = stamp.Of(folder)
			}
		}
	}
}

// retake returns the stamp to watch a file by, where the build could not trust one: it
// was unreadable, or on a disk with a coarse clock. If the file may have been written
// since it was read, that is one which asks for another build.
func retake(path string, start time.Time) stamp.Stamp {
	const coarse = 2100 * time.Millisecond
	s := stamp.Of(path)
	if written := time.Unix(0, s.Ctime); written.Before(time.Now()) {
		if s.Ctime%int64(time.Second) == 0 && written.Add(coarse).After(start) {
			time.Sleep(time.Until(written.Add(coarse)))
			return stamp.Untrusted
		} else if written.After(start) {
			return stamp.Untrusted
		}
	}
	return s
}

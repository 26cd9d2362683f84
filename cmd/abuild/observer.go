package main

import (
	"cmp"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/progress"
	"github.com/abuild/abuild/internal/trace"
)

// observer shows a build on standard error, and writes any timeline.
type observer struct {
	*progress.Display
	timeline *trace.Writer
}

func (o observer) Started(step buildlog.Step, slot int) func() {
	name := step.Kind + " " + step.Subject
	shown := o.Display.Started(name, slot)
	if o.timeline == nil {
		return shown
	}
	traced := o.timeline.Job(name, step.Kind, traceArgs(step), slot)
	return func() {
		traced()
		shown()
	}
}

func (o observer) Transfer(step buildlog.Step, upload bool) func() {
	shown := o.Display.Transfer(upload)
	if o.timeline == nil {
		return shown
	}
	category := "fetch"
	if upload {
		category = "upload"
	}
	traced := o.timeline.Transfer(category, map[string]string{"label": step.Label, "action": step.Kind + " " + step.Subject})
	return func() {
		traced()
		shown()
	}
}

func traceArgs(step buildlog.Step) map[string]string {
	return map[string]string{"label": step.Label, "reason": step.Reason}
}

func (o observer) Phase(name string) func() {
	if o.timeline == nil {
		return func() {}
	}
	return o.timeline.Phase(name)
}

// withEngine makes one call of the engine, with its progress on show, and its timeline
// written to traceFile unless that is empty.
func (a *app) withEngine(w *workspace, traceFile string, call func(graph.Options) error) (err error) {
	var o observer
	if traceFile != "" {
		if o.timeline, err = trace.Create(traceFile); err != nil {
			return diag.Errorf(traceFile, "cannot write the trace: %v", errors.Unwrap(err))
		}
		defer func() { err = cmp.Or(err, o.timeline.Close()) }()
	}
	o.Display = progress.New(os.Stderr, a.json)
	defer o.Close()
	if !a.json {
		a.servers.news.sayTo(o.Say)
		defer a.servers.news.sayTo(nil)
	}
	options, err := a.engine(w, o)
	if err != nil {
		return err
	}
	defer options.Runner.Close()
	return call(options)
}

// ask puts a question about one platform to the engine.
func (a *app) ask(verb *cobra.Command, labels []string, question func(graph.Options, graph.Request) error) error {
	w, err := a.openWorkspace(verb)
	if err != nil {
		return err
	}
	if verb.Name() != "explain" { // It runs nothing.
		if err := a.connect(w); err != nil {
			return err
		}
	}
	request, err := a.request(w, labels)
	if err != nil {
		return err
	}
	if verb.Name() != "explain" && verb.Flags().Changed("platform") && len(request.Platforms) > 1 {
		return usageError(verb, verb.Name()+" takes one platform")
	}
	return a.withEngine(w, "", func(o graph.Options) error { return question(o, request) })
}

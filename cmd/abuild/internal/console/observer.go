package console

import (
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/progress"
	"github.com/abuild/abuild/internal/trace"
)

// Observer shows a build on standard error, and writes any timeline.
type Observer struct {
	*progress.Display
	Timeline *trace.Writer
}

// Started shows a job on the bar and in its slot's track.
func (o Observer) Started(step buildlog.Step, slot int) func() {
	name := step.Kind + " " + step.Subject
	shown := o.Display.Started(name, slot)
	if o.Timeline == nil {
		return shown
	}
	traced := o.Timeline.Job(name, step.Kind, TraceArgs(step), slot)
	return func() {
		traced()
		shown()
	}
}

// Transfer shows a fetch or an upload.
func (o Observer) Transfer(step buildlog.Step, upload bool) func() {
	shown := o.Display.Transfer(upload)
	if o.Timeline == nil {
		return shown
	}
	category := "fetch"
	if upload {
		category = "upload"
	}
	traced := o.Timeline.Transfer(category, map[string]string{"label": step.Label, "action": step.Kind + " " + step.Subject})
	return func() {
		traced()
		shown()
	}
}

// TraceArgs are what a timeline tells of a job.
func TraceArgs(step buildlog.Step) map[string]string {
	return map[string]string{"label": step.Label, "reason": step.Reason}
}

// Phase is shown only in a timeline.
func (o Observer) Phase(name string) func() {
	if o.Timeline == nil {
		return func() {}
	}
	return o.Timeline.Phase(name)
}

// Quiet is an observer that only passes on what rules and commands print.
var Quiet buildlog.Observer = quiet{}

type quiet struct{}

func (quiet) Expect()                             {}
func (quiet) Settled()                            {}
func (quiet) Started(buildlog.Step, int) func()   { return func() {} }
func (quiet) Transfer(buildlog.Step, bool) func() { return func() {} }
func (quiet) Phase(string) func()                 { return func() {} }
func (quiet) Say(text string)                     { Say(text) }

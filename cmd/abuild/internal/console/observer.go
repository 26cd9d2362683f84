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

func TraceArgs(step buildlog.Step) map[string]string {
	return map[string]string{"label": step.Label, "reason": step.Reason}
}

func (o Observer) Phase(name string) func() {
	if o.Timeline == nil {
		return func() {}
	}
	return o.Timeline.Phase(name)
}

// Quiet is an observer that only passes on what rules and commands print.
type Quiet struct{}

func (Quiet) Expect()                             {}
func (Quiet) Settled()                            {}
func (Quiet) Started(buildlog.Step, int) func()   { return func() {} }
func (Quiet) Transfer(buildlog.Step, bool) func() { return func() {} }
func (Quiet) Phase(string) func()                 { return func() {} }
func (Quiet) Say(text string)                     { Say(text) }

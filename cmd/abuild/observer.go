package main

import (
	"os"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/progress"
)

// observer shows a build on standard error.
type observer struct{ *progress.Display }

func (a *app) newObserver() observer { return observer{progress.New(os.Stderr, a.json)} }

func (o observer) Started(step graph.Step, slot int) func() {
	return o.Display.Started(step.Kind+" "+step.Subject, slot)
}

func (observer) Phase(string) func() { return func() {} }

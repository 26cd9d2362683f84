package main

import (
	"cmp"
	"errors"
	"os"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
)

// errReported ends a verb that has printed its own errors.
var errReported = errors.New("failed")

// fields are a verb's own in its JSON.
type fields = map[string]any

// list keeps an empty list from being null there.
func list[S ~[]E, E any](s S) S { return append(S{}, s...) }

// finish ends a verb with its errors, and its result as JSON or as text.
func (a *app) finish(result any, text string, errs ...*diag.Message) error {
	return a.conclude(len(errs) == 0, result, text, errs)
}

// conclude is finish for a check, which can fail with no error.
func (a *app) conclude(ok bool, result any, text string, errs diag.List) error {
	console.Errors(errs)
	return cmp.Or(a.print(ok, result, text, errs), failedUnless(ok))
}

// print writes only the result.
func (a *app) print(ok bool, result any, text string, errs diag.List) error {
	if a.JSON {
		return console.JSON(ok, result, errs)
	}
	return console.Text(text)
}

func failedUnless(ok bool) error {
	if ok {
		return nil
	}
	return errReported
}

// printFailure reports an error that left a verb with no result of its own. The JSON is
// that of an empty build, since a wrong call may not tell which verb it meant.
func (a *app) printFailure(err error) {
	messages := diag.All(err)
	console.SuggestFiles(messages, os.Args[1:])
	_ = a.finish(resultOf(&buildlog.Report{}), "", messages...)
}

// abort ends the process over Starlark code that cannot be stopped.
func (a *app) abort(m *diag.Message) {
	if a.printFailure(m); m.Text == "interrupted" {
		os.Exit(exitInterrupted)
	}
	os.Exit(exitFailed)
}

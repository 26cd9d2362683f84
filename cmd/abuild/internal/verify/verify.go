// Package verify proves that a build is reproducible, or that it is the one in a manifest.
package verify

import (
	"context"
	"fmt"
	"strings"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/driver"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/ledger"
	"github.com/abuild/abuild/internal/units"
	"github.com/abuild/abuild/sandbox"
)

// Verification is one run of the verb. Its methods return an error that kept them from
// a result, and put what they find wrong in Errors.
type Verification struct {
	*driver.Driver
	Result  Result
	Errors  diag.List
	Verdict string // what to say if there is no error
}

// Result is what was found, as JSON gives it.
type Result struct {
	Builds      []conditions    `json:"builds"`
	Actions     int             `json:"actions"`
	Differences []difference    `json:"differences"`
	Changes     []ledger.Change `json:"changes"`
	Shipped     []shippedFile   `json:"shipped,omitempty"`
	Warnings    diag.List       `json:"warnings"`
}

func (v *Verification) fail(m *diag.Message) { v.Errors = append(v.Errors, m) }

func (v *Verification) warn(m *diag.Message) { v.Result.Warnings = append(v.Result.Warnings, m) }

// say tells of progress, beside the builds' own.
func (v *Verification) say(text string) {
	if !v.JSON {
		console.Say(text)
	}
}

// open finds the workspace. Only the command line can choose a weaker sandbox.
func (v *Verification) open() (*workspace.Workspace, error) {
	w, err := v.OpenWorkspace()
	if !v.Typed.Changed("sandbox") {
		v.Sandbox = sandbox.Strict
	} else if v.Sandbox != sandbox.Strict {
		v.warn(diag.Errorf("", "without the strict sandbox, commands may have read files of this machine that another lacks"))
	}
	return w, err
}

// rebuild runs one build, and returns no ledger if that failed.
func (v *Verification) rebuild(ctx context.Context, build func(context.Context) (*rebuildAnswer, error)) (*ledger.Ledger, error) {
	answer, err := build(ctx)
	if err != nil {
		return nil, err
	}
	if v.Result.Builds = append(v.Result.Builds, answer.Conditions); len(v.Result.Builds) == 1 {
		v.Result.Warnings = append(v.Result.Warnings, answer.Warnings...)
	}
	if v.Errors = append(v.Errors, answer.Errors...); len(answer.Errors) > 0 {
		return nil, nil
	}
	v.Result.Actions = len(answer.Ledger.Actions)
	return answer.Ledger, nil
}

// New returns one that has found nothing yet.
func New(d *driver.Driver) *Verification {
	return &Verification{Driver: d, Result: Result{Builds: []conditions{}, Differences: []difference{}, Changes: []ledger.Change{}, Warnings: diag.List{}}}
}

// Twice builds the labels under two sets of conditions. It copies what differs to the
// folder keep, unless that is empty.
func (v *Verification) Twice(ctx context.Context, labels []string, keep string) error {
	w, err := v.open()
	if err != nil {
		return err
	}
	request, err := v.Request(w, labels)
	if err != nil {
		return err
	}
	b, err := v.newRebuilder(w, request)
	if err != nil {
		return err
	}
	defer b.close()
	v.say("Building from nothing")
	first, err := v.rebuild(ctx, b.first)
	if first == nil {
		return err
	}
	if len(first.Actions) == 0 {
		return diag.Errorf("", "no action makes %s, so there is nothing to verify", strings.Join(labels, " ")).
			WithFix("name a target, such as a pak; a manifest goes after --manifest, and `abuild pak verify` checks a pak's file")
	}
	v.say("Building again, in another folder and under other conditions")
	second, err := v.rebuild(ctx, b.second)
	if err != nil {
		return err
	} else if second == nil {
		m := v.Errors[0]
		m.Notes = append(m.Notes, "the first build passed. This is the second, in another folder, with "+v.Result.Builds[1].String())
		return nil
	}
	v.Verdict = fmt.Sprintf("Reproducible: %s and %s were the same in both builds\n  first:  %v\n  second: %v",
		units.Count(len(first.Actions), "action"), units.Count(len(first.Outputs), "output"), v.Result.Builds[0], v.Result.Builds[1])
	return v.compare(first, second, keep)
}

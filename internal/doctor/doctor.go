// Package doctor checks that a machine can build a workspace, and says how to mend what
// it finds. Each check really tries the thing, and leaves nothing behind.
//
// A finding is an error only if it would fail a build.
package doctor

import (
	"fmt"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/units"
)

// Status is how much a finding matters.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Skipped Status = "skipped"
	Warning Status = "warning"
	Error   Status = "error"
)

// A Finding is one thing that a check saw.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	*diag.Message
}

// A Report is the findings so far. Its methods are the checks.
type Report struct{ Findings []Finding }

// A Check adds findings under one name.
type Check struct {
	report *Report
	name   string
}

// Check returns the check of a name.
func (r *Report) Check(name string) Check { return Check{r, name} }

// Add records messages that are worded already.
func (c Check) Add(status Status, messages ...*diag.Message) {
	for _, m := range messages {
		c.report.Findings = append(c.report.Findings, Finding{c.name, status, m})
	}
}

// Say records a finding.
func (c Check) Say(status Status, format string, args ...any) Said {
	m := diag.Errorf("", format, args...)
	c.Add(status, m)
	return Said{m}
}

// Said is a finding that can still be given a fix.
type Said struct{ message *diag.Message }

// Fix says what to do about it.
func (s Said) Fix(format string, args ...any) { s.message.Fix = fmt.Sprintf(format, args...) }

// With returns the messages that have a status.
func (r *Report) With(status Status) diag.List {
	list := diag.List{}
	for _, f := range r.Findings {
		if f.Status == status {
			list = append(list, f.Message)
		}
	}
	return list
}

// maxShown is how many findings of one check and status the text has.
const maxShown = 20

// Text has a line for each finding, with its fix below it, and then a verdict.
func (r *Report) Text() string {
	var b strings.Builder
	row := func(status Status, check, text string) {
		fmt.Fprintf(&b, "%-8s %-9s %s\n", status, check, strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", 19)))
	}
	counts := map[[2]string]int{}
	for _, f := range r.Findings {
		kind := [2]string{f.Check, string(f.Status)}
		switch counts[kind]++; {
		case counts[kind] <= maxShown:
			row(f.Status, f.Check, f.Error())
		case counts[kind] == maxShown+1:
			row(f.Status, f.Check, "and more, which --json lists")
		}
	}
	switch failures, warnings := len(r.With(Error)), len(r.With(Warning)); {
	case failures > 0:
		fmt.Fprintf(&b, "\n%s would fail a build", units.Count(failures, "error"))
		if warnings > 0 {
			fmt.Fprintf(&b, "; %s would not", units.Count(warnings, "warning"))
		}
	case warnings > 0:
		fmt.Fprintf(&b, "\n%s, and nothing that would fail a build", units.Count(warnings, "warning"))
	default:
		b.WriteString("\nNo problems found")
	}
	return b.String() + "\n"
}

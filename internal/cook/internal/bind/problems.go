package bind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
	source "github.com/abuild/abuild/internal/source/json"
)

// maxProblems is how many errors of one file are shown.
const maxProblems = 20

type problem struct {
	at source.Place
	cook.Problem
}

// Failed reports whether there has been an error.
func (b *Binder) Failed() bool { return len(b.problems) > 0 }

// Err returns the errors so far in the file's order, as one *cook.Problem, or nil.
func (b *Binder) Err() error {
	if !b.Failed() {
		return nil
	}
	slices.SortStableFunc(b.problems, func(x, y problem) int {
		return cmp.Or(cmp.Compare(x.at.Line, y.at.Line), cmp.Compare(x.at.Column, y.at.Column))
	})
	first := b.problems[0].Problem
	for _, p := range b.problems[1:min(len(b.problems), maxProblems)] {
		first.More = append(first.More, p.Problem)
	}
	if len(b.problems) > maxProblems {
		first.More = append(first.More, cook.Problem{Text: fmt.Sprintf("there are more errors than these %d", maxProblems)})
	}
	return &first
}

// Report adds an error, if there is one, that lies at or in a value.
func (b *Binder) Report(at source.Place, err error) {
	if err == nil || b.full() {
		return
	}
	p, ok := errors.AsType[*cook.Problem](err)
	if !ok {
		p = &cook.Problem{Where: at.Where(), Text: err.Error()}
	}
	if b.Within != "" {
		p.Where, at = b.Within, source.Place{}
	}
	b.problems = append(b.problems, problem{at, *p})
}

func (b *Binder) full() bool { return len(b.problems) > maxProblems }

func (b *Binder) fail(at source.Place, text, fix string) { b.Report(at, at.Problem(text, fix)) }

// want reports that v is not what it must be.
func (b *Binder) want(v *source.Value, what, fix string) {
	named := *v
	if b.list != nil && b.list.Key != "" && &b.list.Items[b.item] == v {
		named.Key = fmt.Sprintf("%s[%d]", b.list.Key, b.item)
	}
	err := named.Want(what)
	if p, ok := errors.AsType[*cook.Problem](err); ok {
		if p.Fix = cmp.Or(fix, p.Fix); p.Fix == "" && v.Key != "" {
			p.Fix = "change it, or leave it out for its default"
		}
	}
	b.Report(v.Place, err)
}

// Suggest returns the fix for a word that is none of the names, which are what
// all says, as in "its fields".
func Suggest(word, all string, names []string) string {
	const most = 30
	if near := diag.Nearest(word, names); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	} else if len(names) > most {
		return all + " are " + strings.Join(names[:most], ", ") + "…"
	}
	return all + " are " + strings.Join(names, ", ")
}

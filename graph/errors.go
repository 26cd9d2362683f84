package graph

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/wire"
)

// A node fails in one of three ways. A diag.List is in its final words, and passes
// up unchanged but for notes. errStopped says that the cause lies elsewhere. Any
// other error has no place yet, and gets that of whatever asked for the node.
var errStopped = context.Canceled

// worded turns a cycle into a message that prints the loop.
func worded(err error) error {
	if err == nil {
		return nil
	}
	cycle, ok := errors.AsType[*memo.CycleError](err)
	if !ok {
		return err
	}
	var loop []string
	for _, key := range cycle.Keys {
		if name := describe(key); name != "" {
			loop = append(loop, name)
		}
	}
	loop = slices.Compact(loop)
	return diag.Errorf("", "cycle: %s -> %s", strings.Join(loop, " -> "), loop[0]).
		WithFix("each needs the next in order to be built: remove one of those uses")
}

// describe names a node for a user, if it is one that users know.
func describe(key memo.Key) string {
	switch r := wire.NewReader(key[1:]); key[0] {
	case moduleNode:
		return string(key[1:])
	case packageNode:
		return "//" + string(key[1:])
	case analysisNode:
		_, s := getAnalysisKey(r)
		return s.String()
	case actionNode, packNode:
		return specOf(key).Label.String()
	}
	return ""
}

// placed returns an error in its final words, with place giving one that has none
// its file and subject.
func placed(err error, place func(*diag.Message)) error {
	if _, final := errors.AsType[diag.List](err); final || err == nil || errors.Is(err, errStopped) {
		return err
	}
	m := diag.From(worded(err))
	if m.File == "" {
		place(m)
	}
	return diag.List{m}
}

// messagesOf returns an error's messages.
func messagesOf(err error) diag.List {
	if list, ok := errors.AsType[diag.List](err); ok {
		return list
	}
	return diag.List{diag.From(worded(err))}
}

// failures gathers the errors of several nodes, each message once.
type failures struct {
	list    diag.List
	seen    map[string]bool
	stopped bool
}

func (f *failures) add(errs ...error) {
	for _, err := range errs {
		if err == nil {
			continue
		}
		if errors.Is(err, errStopped) {
			f.stopped = true
			continue
		}
		if f.seen == nil {
			f.seen = map[string]bool{}
		}
		for _, m := range messagesOf(err) {
			if gist := fmt.Sprint(m.Place(), m.Text); !f.seen[gist] {
				f.seen[gist] = true
				f.list = append(f.list, m)
			}
		}
	}
}

func (f *failures) err() error {
	switch {
	case len(f.list) > 0:
		return f.list
	case f.stopped:
		return errStopped
	}
	return nil
}

func joined(errs []error) error {
	var f failures
	f.add(errs...)
	return f.err()
}

func putMessage(m **diag.Message, w *wire.Writer) {
	w.Text((*m).File)
	w.Int((*m).Line)
	w.Text((*m).Text)
	w.Text((*m).Fix)
}

func getMessage(m **diag.Message, r *wire.Reader) {
	*m = &diag.Message{File: r.Text(), Line: r.Int(), Text: r.Text(), Fix: r.Text()}
}

// setWarnings keeps warnings with a node, so that every build that rests on it
// shows them.
func setWarnings(t *memo.Task, warnings ...*diag.Message) {
	if len(warnings) > 0 {
		var w wire.Writer
		wire.Put(&w, warnings, putMessage)
		t.SetNote(w)
	}
}

// prefixedError names the subject of an error that is not in its final words.
func prefixedError(subject string, err error) error {
	if list, ok := placed(err, func(m *diag.Message) { m.Text = subject + ": " + m.Text }).(diag.List); ok && list[0].File == "" { //nolint:errorlint // placed does not wrap
		return list[0]
	}
	return err
}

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

// The kinds of node. A key is one of these, and then what the comment names.
const (
	settingNode   byte = iota // a setting's name: something that no file vouches for
	locationNode              // a toolSpec: where its files are
	folderNode                // a path on disk: its listing
	fileNode                  // a path on disk: its digest
	pathNode                  // a path of the workspace: what is there
	moduleNode                // the path of a .star file
	packageNode               // a package
	scopeNode                 // a package: the defaults that hold in it
	claimsNode                // a package: which targets have which files as src
	importersNode             // nothing: the rule for each extension
	guidsNode                 // nothing: the file for each GUID
	platformNode              // a variant
	analysisNode              // a variant and a subject
	toolNode                  // a toolSpec: its digest
	actionNode                // a spec
	packNode                  // a spec
	outputNode                // a place in the workspace and the file to put there
	requestNode               // a request
	surveyNode                // a request: the assets of its paks, cooked and not packed
	inventoryNode             // a request: its paks, laid out and not written
)

func isAmbient(kind byte) bool { return kind == settingNode || kind == locationNode }
func isCheap(kind byte) bool   { return kind == folderNode }
func isAction(kind byte) bool  { return kind == actionNode || kind == packNode }

func newKey(kind byte, size int) wire.Writer { return append(make(wire.Writer, 0, 1+size), kind) }

func textKey(kind byte, text string) memo.Key {
	return memo.Key(append(newKey(kind, len(text)), text...))
}

func (b *builder) compute(t *memo.Task, key memo.Key) (value []byte, err error) {
	switch rest := key[1:]; key[0] {
	case settingNode:
		value = b.computeSetting(string(rest))
	case locationNode:
		value = b.computeLocation(wire.NewReader(rest))
	case folderNode:
		value = b.computeFolder(t, string(rest))
	case fileNode:
		value = b.computeFile(t, string(rest))
	case pathNode:
		value, err = b.computePath(t, string(rest))
	case moduleNode:
		value, err = b.computeModule(t, string(rest))
	case packageNode:
		value, err = b.computePackage(t, string(rest))
	case scopeNode:
		value, err = b.computeScope(t, string(rest))
	case claimsNode:
		value, err = b.computeClaims(t, string(rest))
	case importersNode:
		value, err = b.computeImporters(t)
	case guidsNode:
		value, err = b.computeGUIDs(t)
	case platformNode:
		value, err = b.computePlatform(t, wire.NewReader(rest))
	case analysisNode:
		value, err = b.computeAnalysis(t, wire.NewReader(rest))
	case toolNode:
		value, err = b.computeTool(t, wire.NewReader(rest))
	case actionNode, packNode:
		value, err = b.computeAction(t)
	case outputNode:
		value, err = b.computeOutput(t, wire.NewReader(rest))
	case requestNode:
		value, err = b.computeRequest(t, wire.NewReader(rest))
	case surveyNode:
		err = b.computeSurvey(t, wire.NewReader(rest))
	case inventoryNode:
		err = b.stocktaking.compute(t, rest)
	}
	if err != nil && !errors.Is(err, errStopped) && !b.KeepGoing {
		b.stopActions()
	}
	return value, err
}

// A node fails in one of three ways. A diag.List is in its final words, and passes
// up unchanged but for notes. errStopped says that the cause lies elsewhere. Any
// other error has no place yet, and gets that of whatever asked for the node.
var errStopped = context.Canceled

// get evaluates a node as an input of t's.
func (b *builder) get(t *memo.Task, key memo.Key) (*memo.Node, error) {
	n, err := t.Get(key)
	return n, worded(err)
}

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
		return decodeSpec(key).label.String()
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

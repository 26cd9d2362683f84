package graph

import (
	"errors"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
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

func specKey(s *plan.Spec) memo.Key {
	key := newKey(actionNode, 160+len(s.Program)+len(s.Data)+80*len(s.Inputs))
	if s.Work == plan.PackWork {
		key[0] = packNode
	}
	s.Put(&key)
	return memo.Key(key)
}

func specOf(key memo.Key) *plan.Spec { return plan.GetSpec(wire.NewReader(key[1:])) }

func toolKey(kind byte, s *plan.Tool) memo.Key {
	key := newKey(kind, 8+len(s.Program))
	s.Put(&key)
	return memo.Key(key)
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
	case surveyNode, inventoryNode:
		err = b.computeRoot(t, wire.NewReader(rest))
	}
	if err != nil && !errors.Is(err, errStopped) && !b.KeepGoing {
		b.stopActions()
	}
	return value, err
}

// get evaluates a node as an input of t's.
func (b *builder) get(t *memo.Task, key memo.Key) (*memo.Node, error) {
	n, err := t.Get(key)
	return n, worded(err)
}

package memo

import (
	"slices"

	"github.com/abuild/abuild/internal/stamp"
)

// Task is one computation of a node. It belongs to one goroutine.
type Task struct {
	graph *Graph
	node  *Node
	trace
	result     result
	decoded    any
	sawFailure bool
	// Wait, if set, is given each wait for another node to run.
	Wait func(wait func())
}

// Node returns the node being computed. Until Compute returns, its Value and
// Detail are those of its last success, or nil.
func (t *Task) Node() *Node { return t.node }

// Aside returns a task whose requests are no inputs of t's node: for what cannot
// change its value, such as the wording of an error.
func (t *Task) Aside() *Task { return &Task{graph: t.graph, node: t.node, Wait: t.Wait} }

// Get evaluates the key's node as an input.
func (t *Task) Get(key Key) (*Node, error) {
	n := t.graph.Node(key)
	return n, t.Need(n)
}

// Need evaluates a node as an input.
func (t *Task) Need(n *Node) error {
	// Repeats are harmless, and most come close together.
	e := edge(n.index << edgeShift)
	if !slices.Contains(t.edges[max(0, len(t.edges)-16):], e) {
		t.edges = append(t.edges, e)
	}
	var err error
	if t.Wait == nil || n.Done() {
		err = t.graph.evaluate(t.node, n)
	} else {
		err = t.waitFor(n)
	}
	t.sawFailure = t.sawFailure || err != nil
	return err
}

func (t *Task) waitFor(n *Node) (err error) {
	t.Wait(func() { err = t.graph.evaluate(t.node, n) })
	return err
}

// NeedAll evaluates nodes as inputs, in parallel, starting them in order. It
// returns nil, or an error for each node, of which some are nil.
func (t *Task) NeedAll(nodes []*Node) (errs []error) {
	t.edges = slices.Grow(t.edges, len(nodes))
	for i, n := range nodes {
		e := edge(n.index << edgeShift)
		if i > 0 {
			e |= together
		}
		t.edges = append(t.edges, e)
	}
	if t.Wait == nil {
		errs = t.graph.evaluateAll(t.node, nodes)
	} else {
		t.Wait(func() { errs = t.graph.evaluateAll(t.node, nodes) })
	}
	t.sawFailure = t.sawFailure || errs != nil
	return errs
}

// Declare adds the key's node without evaluating it. Graph.Find finds it for as
// long as t's node is kept.
func (t *Task) Declare(key Key) *Node {
	n := t.graph.Node(key)
	t.edges = append(t.edges, edge(n.index<<edgeShift)|weak)
	return n
}

// Watch makes the node stale once the path has another stamp.
func (t *Task) Watch(path string, s stamp.Stamp) { t.watches = append(t.watches, watch{path, s}) }

// SetDetail keeps bytes with the value that are not part of it: other nodes do
// not compute again when only they change.
func (t *Task) SetDetail(detail []byte) { t.result.detail = detail }

// SetNote keeps bytes with the value for Graph.Visit to find.
func (t *Task) SetNote(note []byte) { t.result.note = note }

// SetDecoded gives what Decoded is to return for the value being computed.
func (t *Task) SetDecoded(v any) { t.decoded = v }

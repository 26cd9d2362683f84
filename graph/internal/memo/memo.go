// Package memo keeps the results of pure functions between builds, and computes
// again only those that a change can have reached.
//
// A node is a key and the value that Compute gives for it. While it computes, a
// node asks for other nodes and watches files, and those are its only inputs.
// When a graph is opened, nodes whose files have moved are stale, and all that
// depend on them are suspect. A suspect node that is asked for checks its inputs
// in the order in which it first asked for them, so it never evaluates what it
// would no longer ask for. It computes again only if one has a new value.
//
// Open and Evaluate are the life of a build; Task is what Compute sees; saved.go
// has the saved form, and resident.go a way to follow a few files at a small cost.
package memo

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/stamp"
)

// ID identifies a node: the digest of its key.
type ID = digest.Digest

// Key says what a node computes. Its first byte is the node's kind.
type Key []byte

// ID returns the identity of the key's node.
func (k Key) ID() ID { return digest.Of(k) }

// Options says where a graph is kept and what its nodes mean.
type Options struct {
	File string        // the saved graph, which need not exist
	Salt digest.Digest // a graph that was saved with another is ignored
	Root string        // what watched paths are relative to
	// Compute returns a node's value. It is called from many goroutines.
	Compute func(*Task, Key) ([]byte, error)
	// Ambient reports kinds whose value no file can vouch for, such as where a
	// program is on the PATH. They ask for no node, do not fail, and are computed
	// whenever the graph is opened.
	Ambient func(kind byte) bool
	// Cheap reports kinds that ask for no node, and whose files often move with
	// no effect on the value. They are computed before any node is made suspect.
	Cheap func(kind byte) bool
	// Pause, if set, is called between small steps of work, and may block.
	Pause func()
	// Waits is how many more nodes than usual may be in flight, to wait for servers.
	Waits int
}

func (o *Options) pause() {
	if o.Pause != nil {
		o.Pause()
	}
}

// Graph is one build's view of the nodes. It assumes that files do not change
// while it is in use; a node that finds otherwise calls Invalidate.
type Graph struct {
	Options
	ctx      context.Context
	revision uint32
	saved    *savedGraph
	moved    []uint32 // saved nodes whose files or ambient values differ

	status  []status               // by saved index
	loaded  []atomic.Pointer[Node] // by saved index
	sparse  sync.Map               // in place of loaded, for a fork, which loads few
	added   [16]shard
	count   atomic.Uint32 // of saved and added nodes
	touched atomic.Bool   // there is something new to save

	waits sync.Mutex // guards Node.queue
	pool  pool
}

// status is how far a saved value can be trusted.
type status uint8

const (
	current status = iota
	suspect        // something below it is stale
	stale          // it must be computed again
)

// The states of a node within one build.
const (
	idle uint32 = iota
	running
	done
)

// Node is a key and, once evaluated, its value.
type Node struct {
	key       Key
	id        ID
	index     uint32
	state     atomic.Uint32
	changedAt uint32 // the revision in which the value last changed
	confirmed bool   // the saved value was found to hold
	invalid   atomic.Bool
	contended atomic.Bool
	marked    atomic.Bool
	result    result
	fresh     *trace // set if the node was computed in this build
	err       error

	parent *Node // the node that set this one running
	queue  *queue

	decode  sync.Once
	decoded any
}

// result is what a computation leaves. Only a new value counts as a change.
type result struct{ value, detail, note []byte }

// queue is those that wait for a node which another is evaluating.
type queue struct {
	waiters []*Node
	wake    chan struct{}
}

// trace is what a computation rested on.
type trace struct {
	edges   []edge
	watches []watch
}

type watch struct {
	path  string
	stamp stamp.Stamp
}

// edge is a node's index and two flags.
type edge uint32

const (
	together  edge = 1 << iota // asked for at once with the edge before
	weak                       // keeps the node, but is no input
	edgeShift = iota
)

func (e edge) index() uint32 { return uint32(e >> edgeShift) }

// Key returns the node's key. Like all bytes of a node, it is valid until the
// graph is closed and must not be changed.
func (n *Node) Key() Key { return n.key }

// ID returns the node's identity.
func (n *Node) ID() ID { return n.id }

// Value returns what Compute gave.
func (n *Node) Value() []byte { return n.result.value }

// Detail returns what Compute gave to Task.SetDetail.
func (n *Node) Detail() []byte { return n.result.detail }

// Note returns what Compute gave to Task.SetNote.
func (n *Node) Note() []byte { return n.result.note }

// Mark reports whether this is the first call for the node in this build.
func (n *Node) Mark() bool { return !n.marked.Swap(true) }

// Done reports whether asking for the node would take no work.
func (n *Node) Done() bool { return n.state.Load() == done }

// Decoded returns the node's value as decode reads it, calling that once.
func Decoded[T any](n *Node, decode func([]byte) T) T {
	n.decode.Do(func() { n.decoded = decode(n.result.value) })
	return n.decoded.(T)
}

// Invalidate makes the next build compute the node again.
func (g *Graph) Invalidate(n *Node) {
	n.invalid.Store(true)
	g.touched.Store(true)
}

// Node returns the key's node, which it adds if it is new.
func (g *Graph) Node(key Key) *Node {
	id := key.ID()
	if index, ok := g.saved.find(id); ok {
		return g.load(index)
	}
	s := g.shardOf(id)
	s.Lock()
	defer s.Unlock()
	n := s.byID[id]
	if n == nil {
		if s.byID == nil {
			s.byID = map[ID]*Node{}
		}
		n = &s.nodes.take(1)[0]
		n.key, n.id, n.index = s.bytes.clone(key), id, g.count.Add(1)-1
		s.byID[id] = n
	}
	return n
}

// Find returns the node with this identity, or nil.
func (g *Graph) Find(id ID) *Node {
	if index, ok := g.saved.find(id); ok {
		return g.load(index)
	}
	s := g.shardOf(id)
	s.Lock()
	defer s.Unlock()
	return s.byID[id]
}

// SavedDetail returns the detail that an earlier build left for a node.
func (g *Graph) SavedDetail(id ID) []byte {
	index, ok := g.saved.find(id)
	if !ok {
		return nil
	}
	_, r := g.saved.contents(index)
	return r.detail
}

func (g *Graph) isSaved(index uint32) bool { return int(index) < len(g.saved.flags) }

func (g *Graph) load(index uint32) *Node {
	if g.loaded == nil {
		n, _ := g.sparse.LoadOrStore(index, g.savedNode(index))
		return n.(*Node)
	}
	if g.loaded[index].Load() == nil {
		g.loaded[index].CompareAndSwap(nil, g.savedNode(index))
	}
	return g.loaded[index].Load()
}

func (g *Graph) savedNode(index uint32) *Node {
	record := g.saved.record(index)
	n := &Node{id: record.id, index: index, changedAt: record.changedAt}
	n.key, n.result = g.saved.contents(index)
	if g.status[index] == current {
		n.state.Store(done)
	}
	return n
}

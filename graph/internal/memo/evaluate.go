package memo

import (
	"bytes"
	"slices"

	"github.com/abuild/abuild/internal/stamp"
)

// CycleError says that nodes wait for one another: each for the next, and the
// last for the first.
type CycleError struct{ Keys []Key }

func (*CycleError) Error() string { return "cycle" }

// evaluate brings n up to date for from. The first to ask does the work on its
// own goroutine, so progress never waits for a free one.
func (g *Graph) evaluate(from, n *Node) error {
	switch {
	case n.Done():
	case n.state.CompareAndSwap(idle, running):
		n.parent = from
		g.refresh(n)
		n.state.Store(done)
		if n.contended.Load() {
			g.waits.Lock()
			if n.queue != nil {
				close(n.queue.wake)
			}
			n.queue = nil
			g.waits.Unlock()
		}
	default:
		if err := g.await(from, n); err != nil {
			return err
		}
	}
	return n.err
}

// await blocks until another goroutine has evaluated n.
func (g *Graph) await(from, n *Node) error {
	g.waits.Lock()
	n.contended.Store(true)
	if n.Done() {
		g.waits.Unlock()
		return nil
	}
	if loop := waitingFor(from, n, map[*Node]bool{}); loop != nil {
		g.waits.Unlock()
		return &CycleError{loop}
	}
	if n.queue == nil {
		n.queue = &queue{wake: make(chan struct{})}
	}
	n.queue.waiters = append(n.queue.waiters, from)
	wake := n.queue.wake
	g.waits.Unlock()
	g.Idle(func() { <-wake })
	return nil
}

// waitingFor returns the chain by which top waits for n, if it does.
func waitingFor(n, top *Node, seen map[*Node]bool) []Key {
	if n == nil || seen[n] {
		return nil
	}
	if n == top {
		return []Key{n.key}
	}
	seen[n] = true
	waiters := []*Node{n.parent}
	if n.queue != nil {
		waiters = append(waiters, n.queue.waiters...)
	}
	for _, above := range waiters {
		if chain := waitingFor(above, top, seen); chain != nil {
			return append(chain, n.key)
		}
	}
	return nil
}

func (g *Graph) refresh(n *Node) {
	g.touched.Store(true)
	saved := g.isSaved(n.index)
	if saved && g.status[n.index] == suspect && g.confirm(n) {
		n.confirmed = true
		return
	}
	if n.err = g.ctx.Err(); n.err != nil {
		return
	}
	t := &Task{graph: g, node: n}
	t.result.value, n.err = g.Compute(t, n.key)
	if n.err != nil {
		// Keep what the node has ever used, or one typing mistake would cost the
		// whole graph below it.
		if saved {
			t.edges = append(t.edges, g.saved.edgesOf(n.index)...)
		}
		for i := range t.edges {
			t.edges[i] = t.edges[i]&^together | weak
		}
		slices.Sort(t.edges)
		n.fresh = &trace{edges: slices.Compact(t.edges)}
		n.changedAt = g.revision
		return
	}
	if t.sawFailure {
		t.Watch("", stamp.Untrusted)
	}
	if !saved || n.changedAt == 0 || !bytes.Equal(n.result.value, t.result.value) {
		n.changedAt = g.revision
	}
	g.shardOf(n.id).keep(n, t)
	if t.decoded != nil {
		n.decode.Do(func() { n.decoded = t.decoded })
	}
}

// confirm reports whether all of a suspect node's inputs are as it saw them.
func (g *Graph) confirm(n *Node) bool {
	since := g.saved.record(n.index).confirmedAt
	var pending []*Node
	edges := g.saved.edgesOf(n.index)
	for i, e := range edges {
		switch index := e.index(); {
		case e&weak != 0:
		case g.status[index] != current:
			pending = append(pending, g.load(index))
		case g.saved.record(index).changedAt > since:
			return false
		}
		if len(pending) == 0 || i+1 < len(edges) && edges[i+1]&together != 0 {
			continue
		}
		if g.evaluateAll(n, pending) != nil {
			return false
		}
		for _, input := range pending {
			if input.changedAt > since {
				return false
			}
		}
		pending = pending[:0]
	}
	return true
}

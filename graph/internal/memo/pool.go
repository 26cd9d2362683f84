package memo

import (
	"sync"
	"sync/atomic"
)

// maxHelpers bounds the nodes in flight, and so the memory that waiting takes.
// It is far above the number of cores, because most of them wait for a job slot,
// and the scheduler can only put long work first among what it has been shown.
const maxHelpers = 512

// pool lends goroutines to nodes that ask for many others at once.
type pool struct {
	mu       sync.Mutex
	open     []*batch
	helpers  int
	starting bool // a helper has been made and has not run yet
}

type batch struct {
	from    *Node
	nodes   []*Node
	next    atomic.Int64
	pending sync.WaitGroup
}

// evaluateAll evaluates nodes in parallel, starting them in order. It returns
// nil, or an error for each node, of which some are nil.
func (g *Graph) evaluateAll(from *Node, nodes []*Node) []error {
	unfinished := 0
	for _, n := range nodes {
		if !n.Done() {
			unfinished++
		}
	}
	if unfinished > 1 {
		g.share(from, nodes)
	}
	var errs []error
	for i, n := range nodes {
		if err := g.evaluate(from, n); err != nil {
			if errs == nil {
				errs = make([]error, len(nodes))
			}
			errs[i] = err
		}
	}
	return errs
}

// share returns when each node is done or is being evaluated for another.
func (g *Graph) share(from *Node, nodes []*Node) {
	b := &batch{from: from, nodes: nodes}
	b.pending.Add(len(nodes))
	g.pool.mu.Lock()
	g.pool.open = append(g.pool.open, b)
	g.recruit()
	g.pool.mu.Unlock()
	g.drain(b)
	b.pending.Wait()
}

func (g *Graph) drain(b *batch) {
	for i := b.next.Add(1) - 1; i < int64(len(b.nodes)); i = b.next.Add(1) - 1 {
		if n := b.nodes[i]; n.state.Load() == idle {
			_ = g.evaluate(b.from, n)
		}
		b.pending.Done()
	}
}

// recruit adds one helper, which adds the next once it runs: so helpers grow in
// number only while a core is free to start them. The caller holds the lock.
func (g *Graph) recruit() {
	if p := &g.pool; !p.starting && p.helpers < maxHelpers {
		p.starting = true
		p.helpers++
		go g.help()
	}
}

func (g *Graph) help() {
	p := &g.pool
	p.mu.Lock()
	p.starting = false
	for len(p.open) > 0 {
		// The newest batch is the deepest, and finishing it frees those above.
		b := p.open[len(p.open)-1]
		if b.next.Load() >= int64(len(b.nodes)) {
			p.open = p.open[:len(p.open)-1]
			continue
		}
		g.recruit()
		p.mu.Unlock()
		g.drain(b)
		p.mu.Lock()
	}
	p.helpers--
	p.mu.Unlock()
}

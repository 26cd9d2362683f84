package memo

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// maxHelpers bounds the nodes in flight, and so the memory that waiting takes.
// It is far above the number of cores, because most of them wait for a job slot,
// and the scheduler can only put long work first among what it has been shown.
const maxHelpers = 512

// maxBusy bounds the helpers that are not waiting. A few to a core keep a cold disk
// busy; more would only take turns, and crowd one another out of the CPU's caches.
var maxBusy = 3 * runtime.GOMAXPROCS(0)

// pool lends goroutines to nodes that ask for many others at once.
type pool struct {
	mu               sync.Mutex
	open             []*batch
	helpers, waiting int
}

// Idle runs wait, which may take long and uses no core, and lets other nodes start
// in the meantime.
func (g *Graph) Idle(wait func()) {
	p := &g.pool
	p.mu.Lock()
	p.waiting++
	g.recruit()
	p.mu.Unlock()
	wait()
	p.mu.Lock()
	p.waiting--
	p.mu.Unlock()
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
	g.Idle(b.pending.Wait)
}

func (g *Graph) drain(b *batch) {
	for i := b.next.Add(1) - 1; i < int64(len(b.nodes)); i = b.next.Add(1) - 1 {
		if n := b.nodes[i]; n.state.Load() == idle {
			g.pause()
			_ = g.evaluate(b.from, n)
		}
		b.pending.Done()
	}
}

// unclaimed returns the newest batch that has a node left, or nil. That is the deepest
// one, and finishing it frees those above. The caller holds the lock.
func (p *pool) unclaimed() *batch {
	for len(p.open) > 0 {
		b := p.open[len(p.open)-1]
		if b.next.Load() < int64(len(b.nodes)) {
			return b
		}
		p.open[len(p.open)-1], p.open = nil, p.open[:len(p.open)-1]
	}
	return nil
}

// recruit adds a helper if there is work and room for one. The caller holds the lock.
func (g *Graph) recruit() {
	if p := &g.pool; p.helpers < maxHelpers+g.Waits && p.helpers-p.waiting < maxBusy && p.unclaimed() != nil {
		p.helpers++
		go g.help()
	}
}

func (g *Graph) help() {
	p := &g.pool
	p.mu.Lock()
	for b := p.unclaimed(); b != nil; b = p.unclaimed() {
		g.recruit()
		p.mu.Unlock()
		g.drain(b)
		p.mu.Lock()
	}
	p.helpers--
	p.mu.Unlock()
}

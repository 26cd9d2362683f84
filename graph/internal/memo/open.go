package memo

import (
	"bytes"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/abuild/abuild/internal/stamp"
)

// Open maps the saved graph and checks its files. A graph that is missing or
// damaged is an empty one. Once ctx ends, nodes fail instead of computing.
func Open(ctx context.Context, o Options) *Graph {
	g := &Graph{Options: o, ctx: ctx, saved: openSaved(o.File, o.Salt)}
	var ambient []uint32
	var wg sync.WaitGroup
	wg.Go(func() {
		for _, a := range g.saved.ambient {
			if value, _ := o.Compute(nil, a.key); !bytes.Equal(value, a.value) {
				ambient = append(ambient, a.index)
			}
		}
	})
	for _, l := range g.saved.layers() {
		g.moved = append(g.moved, g.probe(l)...)
	}
	wg.Wait()
	g.moved = append(g.moved, ambient...)
	return g
}

// Close unmaps the saved graph.
func (g *Graph) Close() { g.saved.close() }

// Summary returns what the last build of root gave to Save, if no file or
// ambient value has moved since. It reads nothing of the graph itself.
func (g *Graph) Summary(root Key) []byte {
	if len(g.moved) > 0 {
		return nil
	}
	id := root.ID()
	for _, r := range g.saved.roots {
		if r.id == id && len(r.summary) > 0 {
			return r.summary
		}
	}
	return nil
}

// probe returns the nodes that watch a file whose stamp has moved.
func (g *Graph) probe(l *layer) (moved []uint32) {
	const piece = 512
	watches := l.watches
	var next atomic.Int64
	var mu sync.Mutex
	var wg sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(watches)/piece+1) {
		wg.Go(func() {
			prober := stamp.NewProber(g.Root)
			defer prober.Close()
			for start := int(next.Add(piece)) - piece; start < len(watches); start = int(next.Add(piece)) - piece {
				g.pause()
				for i := start; i < min(start+piece, len(watches)); i++ {
					if w := &watches[i]; g.saved.holds(l, w) && prober.Of(l.path(w)) != w.stamp {
						mu.Lock()
						moved = append(moved, w.node)
						mu.Unlock()
					}
				}
			}
		})
	}
	wg.Wait()
	return moved
}

// Begin readies the graph for evaluation, and returns a task from which to ask
// for nodes. What that task asks for is recorded nowhere.
func (g *Graph) Begin() *Task {
	if !g.saved.openBody() {
		g.saved.close()
		g.moved = nil
	}
	g.start()
	g.loaded = make([]atomic.Pointer[Node], len(g.status))
	if len(g.moved) > 0 {
		g.touched.Store(true)
		g.spread(g.changed())
	}
	return g.Task()
}

func (g *Graph) start() {
	n := len(g.saved.flags)
	g.revision = g.saved.revision + 1
	g.count.Store(uint32(n))
	g.status = make([]status, n)
	for i, flags := range g.saved.flags {
		g.status[i] = flags &^ replaced
	}
}

// changed marks the moved nodes stale, and returns them but for the cheap ones
// whose value is the same.
func (g *Graph) changed() (changed []uint32) {
	var cheap []*Node
	for _, index := range g.moved {
		if g.status[index] == stale {
			continue
		}
		g.status[index] = stale
		if kind := g.saved.record(index).kind; g.Cheap(kind) || g.Ambient(kind) {
			cheap = append(cheap, g.load(index))
		} else {
			changed = append(changed, index)
		}
	}
	g.evaluateAll(nil, cheap)
	for _, n := range cheap {
		if n.err != nil || n.changedAt == g.revision {
			changed = append(changed, n.index)
		}
	}
	return changed
}

// spread makes suspect all that depends on the queued nodes.
func (g *Graph) spread(queue []uint32) {
	if len(queue) == 0 {
		return
	}
	users := g.saved.users()
	for len(queue) > 0 {
		index := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		for _, user := range users.of(index) {
			if g.status[user] == current {
				g.status[user] = suspect
				queue = append(queue, user)
			}
		}
	}
}

// Redo returns the key's node, which is then computed whatever was saved for it. It is
// for a root, between Begin and the evaluation.
func (g *Graph) Redo(key Key) *Node {
	n := g.Node(key)
	if g.isSaved(n.index) {
		g.status[n.index] = stale
		n.state.Store(idle)
	}
	return n
}

package memo

import "github.com/abuild/abuild/internal/stamp"

// Snapshot is the graph after evaluation has ended: saved nodes with this
// build's laid over them.
type Snapshot struct {
	*Graph
	nodes []*Node // by index; nil where a saved node was never loaded
}

// End returns the graph as it now is. No node may be evaluated after it.
func (g *Graph) End() *Snapshot {
	s := &Snapshot{g, make([]*Node, g.count.Load())}
	for i := range g.loaded {
		s.nodes[i] = g.loaded[i].Load()
	}
	for i := range g.added {
		for _, n := range g.added[i].byID {
			s.nodes[n.index] = n
		}
	}
	return s
}

func (s *Snapshot) edgesOf(index uint32) []edge {
	if n := s.nodes[index]; n != nil && n.fresh != nil {
		return n.fresh.edges
	}
	if s.isSaved(index) {
		return s.saved.edgesOf(index)
	}
	return nil
}

func (s *Snapshot) statusOf(index uint32) status {
	n := s.nodes[index]
	switch {
	case n != nil && (n.confirmed || n.fresh != nil && n.err == nil):
		return current
	case n != nil && n.fresh != nil, !s.isSaved(index):
		return stale
	}
	return s.status[index]
}

// reach marks all that the queued nodes lead to, but for edges with a flag in
// skip. The edges of a node that failed are all weak, and are followed.
func (s *Snapshot) reach(queue []uint32, skip edge) []bool {
	seen := make([]bool, len(s.nodes))
	for _, index := range queue {
		seen[index] = true
	}
	for len(queue) > 0 {
		index := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		for _, e := range s.edgesOf(index) {
			if !seen[e.index()] && (e&skip == 0 || s.triedBy(index, e.index())) {
				seen[e.index()] = true
				queue = append(queue, e.index())
			}
		}
	}
	return seen
}

// triedBy reports whether one node failed in this build, and the other was
// evaluated in it.
func (s *Snapshot) triedBy(from, to uint32) bool {
	return s.nodes[from] != nil && s.nodes[from].err != nil && s.nodes[to] != nil && s.nodes[to].Done()
}

// Visited is a node that a root rests on.
type Visited struct {
	Kind         byte
	Detail, Note []byte
}

// Visit calls visit for each node of the wanted kinds that root rests on and that
// has a value, in no set order.
func (s *Snapshot) Visit(root *Node, wanted func(kind byte) bool, visit func(Visited)) {
	for i, reached := range s.reach([]uint32{root.index}, weak) {
		if !reached || s.statusOf(uint32(i)) != current {
			continue
		}
		if n := s.nodes[i]; n != nil {
			if wanted(n.key[0]) {
				visit(Visited{n.key[0], n.result.detail, n.result.note})
			}
		} else if kind := s.saved.record(uint32(i)).kind; wanted(kind) {
			_, r := s.saved.contents(uint32(i))
			visit(Visited{kind, r.detail, r.note})
		}
	}
}

// watches calls each for what the nodes for which keep holds are watching, as of this
// build or of these layers. The path is valid during the call only.
func (s *Snapshot) watches(layers []*layer, keep func(index uint32) bool, each func(index uint32, path []byte, st stamp.Stamp)) {
	for _, l := range layers {
		for i := range l.watches {
			w := &l.watches[i]
			if n := s.nodes[w.node]; s.saved.holds(l, w) && keep(w.node) && (n == nil || n.fresh == nil) && s.statusOf(w.node) != stale {
				each(w.node, l.path(w)[:w.pathSize-1], w.stamp)
			}
		}
	}
	var path []byte
	for _, n := range s.nodes {
		if n == nil || !keep(n.index) {
			continue
		}
		if n.invalid.Load() {
			each(n.index, nil, stamp.Untrusted)
		}
		if n.fresh != nil {
			for _, w := range n.fresh.watches {
				path = append(path[:0], w.path...)
				each(n.index, path, w.stamp)
			}
		}
	}
}

package memo

import "sync"

// shard holds some of the nodes that a build has added, and what any node has computed.
type shard struct {
	sync.Mutex
	byID    map[ID]*Node
	nodes   slab[Node]
	traces  slab[trace]
	watches slab[watch]
	edges   slab[edge]
	bytes   slab[byte]
}

func (g *Graph) shardOf(id ID) *shard { return &g.added[int(id[0])%len(g.added)] }

// keep gives a node what its task computed.
func (s *shard) keep(n *Node, t *Task) {
	s.Lock()
	defer s.Unlock()
	n.result = result{s.bytes.clone(t.result.value), s.bytes.clone(t.result.detail), s.bytes.clone(t.result.note)}
	n.fresh = &s.traces.take(1)[0]
	n.fresh.edges, n.fresh.watches = s.edges.clone(t.edges), s.watches.clone(t.watches)
}

// slab hands out memory that lasts as long as the graph. A few large objects waste less
// room than millions of small ones, and cost the collector far less to mark.
type slab[T any] struct {
	free  []T
	taken int
}

func (s *slab[T]) take(n int) []T {
	if n > len(s.free) {
		size := max(16, s.taken/16)
		if n > size/4 {
			s.taken += n
			return make([]T, n)
		}
		s.free = make([]T, size)
	}
	s.taken += n
	items := s.free[:n:n]
	s.free = s.free[n:]
	return items
}

func (s *slab[T]) clone(items []T) []T {
	if len(items) == 0 {
		return nil
	}
	kept := s.take(len(items))
	copy(kept, items)
	return kept
}

package memo

import "github.com/abuild/abuild/internal/stamp"

// Files calls each for the paths that root rests on, with the stamps that they had
// when they were read. It is for after the evaluation, whether or not root failed.
// If Summary stood in for that, it gives the paths of every saved root.
func (g *Graph) Files(root Key, each func(path string, s stamp.Stamp)) {
	if g.status == nil {
		for _, l := range g.saved.layers() {
			for i := range l.watches {
				if w := &l.watches[i]; g.saved.holds(l, w) {
					each(string(l.path(w)[:w.pathSize-1]), w.stamp)
				}
			}
		}
		return
	}
	top := g.Node(root)
	s := g.End()
	reached := s.reach([]uint32{top.index}, weak)
	layers := g.saved.layers()
	s.watches(layers[:], func(index uint32) bool { return reached[index] }, func(index uint32, path []byte, st stamp.Stamp) {
		// An empty path is the root folder to a listing, and "always" to any other node.
		if n := s.nodes[index]; len(path) > 0 || st != stamp.Untrusted || n != nil && g.Cheap(n.key[0]) {
			each(string(path), st)
		}
	})
}

// SavedBelow returns a test for whether a node is one of tops, or was needed for one
// when the graph was saved. Call it after Begin.
func (g *Graph) SavedBelow(tops []ID) func(ID) bool {
	seen := make([]bool, len(g.saved.flags))
	var queue []uint32
	add := func(index uint32) {
		if !seen[index] {
			seen[index], queue = true, append(queue, index)
		}
	}
	for _, id := range tops {
		if index, ok := g.saved.find(id); ok {
			add(index)
		}
	}
	for i := 0; i < len(queue); i++ {
		failed := g.saved.flags[queue[i]]&^replaced == stale // Then all its edges are weak.
		for _, e := range g.saved.edgesOf(queue[i]) {
			if e&weak == 0 || failed {
				add(e.index())
			}
		}
	}
	return func(id ID) bool {
		index, ok := g.saved.find(id)
		return ok && seen[index]
	}
}

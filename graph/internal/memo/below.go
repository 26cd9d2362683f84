package memo

// Below calls visit for each node of the wanted kind that is one of tops, or that one
// rests on, and that has a value.
func (s *Snapshot) Below(tops []*Node, kind byte, visit func(*Node)) {
	indexes := make([]uint32, len(tops))
	for i, n := range tops {
		indexes[i] = n.index
	}
	for i, reached := range s.reach(indexes, weak) {
		if !reached || s.statusOf(uint32(i)) != current {
			continue
		}
		if n := s.nodes[i]; n != nil && n.key[0] == kind {
			visit(n)
		} else if n == nil && s.saved.record(uint32(i)).kind == kind {
			visit(s.savedNode(uint32(i)))
		}
	}
}

package memo

// InputsFirst returns root and all that it rests on, each after its inputs, in an order
// that does not depend on what was saved. Root has been evaluated, and did not fail.
func (g *Graph) InputsFirst(root *Node) (order []*Node) {
	s := g.End()
	seen := make([]bool, len(s.nodes))
	var visit func(index uint32)
	visit = func(index uint32) {
		seen[index] = true
		for _, e := range s.edgesOf(index) {
			if e&weak == 0 && !seen[e.index()] {
				visit(e.index())
			}
		}
		n := s.nodes[index]
		if n == nil {
			n = g.load(index)
		}
		order = append(order, n)
	}
	visit(root.index)
	return order
}

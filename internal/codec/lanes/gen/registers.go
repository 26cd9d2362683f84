package gen

import (
	"cmp"
	"slices"
)

// A home is where a vector lives from its definition to its last use. avo cannot
// spill, so vector registers are assigned here, by priority: the values with most
// uses for their length of life get registers, and the rest are memory operands.
type home struct {
	node        *node
	first, last int
	weight      float64
	register    int  // or -1
	slot        int  // on the stack, where there is no register
	inPlace     bool // an unchanging load, which needs no slot
}

func (h *home) overlaps(o *home) bool { return h.first < o.last && o.first < h.last }

// allocate returns each vector's home and the number of stack slots.
func (k *Kernel) allocate(registers int) (map[*node]*home, int) {
	homes, order := k.lifetimes()
	slices.SortStableFunc(order, func(a, b *home) int {
		return cmp.Compare(b.weight/float64(b.last-b.first), a.weight/float64(a.last-a.first))
	})
	held := make([][]*home, registers)
	var slots [][]*home
	for _, h := range order {
		free := func(others []*home) bool { return !slices.ContainsFunc(others, h.overlaps) }
		if h.inPlace && h.node.uses == 1 && h.weight <= 2*h.node.block.frequency() {
			h.register = -1
		} else if h.register = slices.IndexFunc(held, free); h.register >= 0 {
			held[h.register] = append(held[h.register], h)
		} else if !h.inPlace {
			if h.slot = slices.IndexFunc(slots, free); h.slot < 0 {
				h.slot, slots = len(slots), append(slots, nil)
			}
			slots[h.slot] = append(slots[h.slot], h)
		}
	}
	return homes, len(slots)
}

func (k *Kernel) lifetimes() (map[*node]*home, []*home) {
	stored := map[string]bool{}
	for _, n := range k.nodes {
		if n.code == opStore {
			stored[n.place.fields] = true
		}
	}
	homes := map[*node]*home{}
	var order []*home
	for _, n := range k.nodes {
		for _, a := range n.args {
			h := homes[a]
			if h == nil {
				continue
			}
			h.weight += n.block.frequency()
			h.last = max(h.last, n.id)
			for b := n.block; b != a.block; b = b.parent {
				if b.begin.code == opFor {
					h.last = max(h.last, b.end.id)
				}
			}
		}
		if n.kind == kindNone || n.kind == kindS {
			continue
		}
		if v := k.setsAtOnce(n); v != nil {
			homes[n] = homes[v]
			continue
		}
		h := &home{node: n, first: n.id, last: n.id, weight: n.block.frequency()}
		if n.code == opLoad && n.place.perLane && !gathers(n.args) {
			usedAtOnce := n.uses == 1 && slices.Contains(k.nodes[n.id+1].args, n) && k.nodes[n.id+1].code == opVector
			// Other indices would tie up general registers, which cannot be spilled.
			countersOnly := !slices.ContainsFunc(n.args, func(index *node) bool { return index.code != opFor })
			h.inPlace = usedAtOnce || countersOnly && !stored[n.place.fields]
		}
		homes[n], order = h, append(order, h)
	}
	return homes, order
}

// setsAtOnce returns the variable that the next statement sets to n, if n has no
// other use and so can be computed straight into it.
func (k *Kernel) setsAtOnce(n *node) *node {
	if n.uses == 1 && n.code != opVar && n.code != opLoad {
		if next := k.nodes[n.id+1]; next.code == opSet && len(next.args) == 2 && next.args[1] == n {
			return next.args[0]
		}
	}
	return nil
}

// frequency guesses how often the block runs.
func (b *block) frequency() float64 {
	f := 1.0
	for ; b.begin != nil; b = b.parent {
		if b.begin.code == opFor {
			f *= 8
		}
	}
	return f
}

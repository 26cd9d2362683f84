package gen

import (
	"fmt"
	"go/types"
	"math"
	"slices"
)

type kind int

const (
	kindNone kind = iota
	kindF
	kindI
	kindM
	kindS
)

type opcode int

const (
	opConst  opcode = iota
	opVector        // one instruction, given by node.op
	opSelect
	opLookup
	opVar
	opSet
	opLoad
	opStore
	opParam // an int parameter
	opLen
	opScalarLoad // a number in memory, as an S
	opScalarAdd
	opScalarMul
	opSpread // an S in every lane
	opFor
	opIf
	opEnd
)

// A node is a statement, and the value that it makes if it makes one.
type node struct {
	k     *Kernel
	code  opcode
	kind  kind
	args  []*node
	op    op
	imm   int64 // a constant's bits, a shift or a factor
	name  string
	table []uint32
	place *place
	block *block
	id    int // position in Kernel.nodes
	uses  int
}

// A block is the body of a kernel, a For or an If.
type block struct {
	parent     *block
	begin, end *node
	mask       *node // the lanes that the enclosing Ifs leave on, or nil for all
}

// Kernel records the statements of one kernel.
type Kernel struct {
	pkg          *Package
	name, params string
	signature    *types.Signature
	nodes        []*node
	block        *block
}

func (k *Kernel) add(n *node) *node {
	for _, a := range n.args {
		if a.code != opConst && !k.block.within(a.block) {
			panic("a value is used outside the kernel, For or If that made it")
		}
	}
	n.k, n.block = k, k.block
	k.nodes = append(k.nodes, n)
	return n
}

func (b *block) within(outer *block) bool {
	for b != nil && b != outer {
		b = b.parent
	}
	return b != nil
}

// operand makes a node of the wanted kind from a value or a Go number.
func (k *Kernel) operand(want kind, x any) *node {
	var number float64
	switch x := x.(type) {
	case Value:
		if n := x.value(); n.kind == want {
			return n
		}
		panic(fmt.Sprintf("an operand of type %T is of the wrong type here", x))
	case int:
		number = float64(x)
	case int32:
		number = float64(x)
	case uint32:
		number = float64(x)
	case float32:
		number = float64(x)
	case float64:
		number = x
	default:
		panic(fmt.Sprintf("%T is not an operand", x))
	}
	n := &node{k: k, code: opConst, kind: want}
	switch {
	case want == kindF:
		n.imm = int64(math.Float32bits(float32(number)))
	case want == kindM || number != math.Trunc(number):
		panic(fmt.Sprintf("%v is of the wrong type here", x))
	default:
		n.imm = int64(int32(int64(number)))
	}
	return n
}

// ConstF returns a number in every lane.
func (k *Kernel) ConstF(x any) F { return F{k.operand(kindF, x)} }

// ConstI returns a number in every lane.
func (k *Kernel) ConstI(x any) I { return I{k.operand(kindI, x)} }

// VarF returns a variable, which unlike other values has a working Set.
func (k *Kernel) VarF(initial any) F { return F{k.variable(kindF, initial)} }

// VarI returns a variable, which unlike other values has a working Set.
func (k *Kernel) VarI(initial any) I { return I{k.variable(kindI, initial)} }

func (k *Kernel) variable(kind kind, initial any) *node {
	return k.add(&node{code: opVar, kind: kind, args: []*node{k.operand(kind, initial)}})
}

func (k *Kernel) set(v *node, x any) {
	if v.code != opVar {
		panic("only a value from VarF or VarI can be set")
	}
	args := []*node{v, k.operand(v.kind, x)}
	if k.block.mask != v.block.mask {
		args = append(args, k.block.mask)
	}
	k.add(&node{code: opSet, args: args})
}

// For runs body for i from 0 up to n, an int or an S.
func (k *Kernel) For(n any, body func(i S)) {
	begin := &node{code: opFor, kind: kindS, args: []*node{k.operand(kindS, n)}}
	k.nest(begin, k.block.mask, func() { body(S{begin}) })
}

// If runs body for the lanes where m holds: its Sets and Stores leave the others
// alone. It saves time only when m holds in none, and the gathers in body must be in
// bounds in all.
func (k *Kernel) If(m M, body func()) {
	if outer := k.block.mask; outer != nil {
		m = m.And(M{outer})
	}
	k.nest(&node{code: opIf, args: []*node{m.n}}, m.n, body)
}

func (k *Kernel) nest(begin, mask *node, body func()) {
	k.add(begin)
	b := &block{parent: k.block, begin: begin, mask: mask}
	k.block, begin.block = b, b
	body()
	b.end = k.add(&node{code: opEnd})
	k.block = b.parent
}

// prune drops values that nothing uses, and numbers the rest.
func (k *Kernel) prune() {
	live := map[*node]bool{}
	for size := -1; size != len(live); {
		size = len(live)
		for _, n := range slices.Backward(k.nodes) {
			if live[n] || n.code == opFor || n.kind == kindNone && (n.code != opSet || live[n.args[0]]) {
				live[n] = true
				for _, a := range n.args {
					live[a] = true
				}
			}
		}
	}
	k.nodes = slices.DeleteFunc(k.nodes, func(n *node) bool { return !live[n] })
	for i, n := range k.nodes {
		n.id = i
		for _, a := range n.args {
			a.uses++
		}
	}
}

package gen

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

var (
	vectors = [...]reg.VecPhysical{
		reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7,
		reg.Y8, reg.Y9, reg.Y10, reg.Y11, reg.Y12, reg.Y13, reg.Y14, reg.Y15,
	}
	// Operands that must be in registers pass through these. Only gathers take the third.
	scratch = [...]reg.VecPhysical{reg.Y15, reg.Y14, reg.Y13}

	scalarLoads = map[types.BasicKind]any{
		types.Int: asm.MOVQ, types.Int32: asm.MOVLQSX, types.Uint16: asm.MOVWQZX, types.Uint8: asm.MOVBQZX,
	}
)

// A pool is a file's constant vectors.
type pool struct {
	symbol  operand.Mem
	entries [][8]uint32
}

func (p *pool) vector(v [8]uint32) operand.Mem {
	i := slices.Index(p.entries, v)
	if i < 0 {
		i, p.entries = len(p.entries), append(p.entries, v)
	}
	return p.symbol.Offset(32 * i)
}

func (p *Package) assembly(stem string) []byte {
	c := build.NewContext()
	constants := &pool{symbol: c.StaticGlobal(stem + "Constants")}
	c.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, k := range p.kernels {
		(&assembler{Context: c, constants: constants}).kernel(k)
	}
	for _, v := range constants.entries {
		for i := 0; i < len(v); i += 2 {
			c.AppendDatum(operand.U64(uint64(v[i]) | uint64(v[i+1])<<32))
		}
	}
	file := must(c.Result())
	if err := pass.Compile.Execute(file); err != nil {
		panic(fmt.Errorf("%w (too many scalars and pointers live at once?)", err))
	}
	_, text, _ := strings.Cut(string(must(printer.NewGoAsm(printer.Config{}).Print(file))), "\n\n")
	return []byte(banner + text)
}

type assembler struct {
	*build.Context
	constants *pool
	homes     map[*node]*home
	stack     reg.Register
	scalars   map[*node]reg.Register
	inPlace   map[*node]operand.Mem
	addresses map[string]address
}

// An address is a register that holds a path's variable part, good within a block.
type address struct {
	register reg.Register
	block    *block
}

func (a *assembler) kernel(k *Kernel) {
	a.Function(k.name + "AVX2")
	a.Signature(gotypes.NewSignature(k.pkg.types, k.signature))
	registers := len(vectors) - 2
	if slices.ContainsFunc(k.nodes, func(n *node) bool { return n.code == opLoad && gathers(n.args) }) {
		registers--
	}
	var slots int
	a.homes, slots = k.allocate(registers)
	a.scalars, a.inPlace, a.addresses = map[*node]reg.Register{}, map[*node]operand.Mem{}, map[string]address{}
	if slots > 0 {
		a.stack = a.GP64()
		a.LEAQ(a.AllocLocal(32*slots+32).Offset(31), a.stack)
		a.ANDQ(operand.I8(-32), a.stack)
	}
	for _, n := range k.nodes {
		if n.kind == kindS {
			a.scalar(n)
		} else {
			a.statement(n)
		}
	}
	a.VZEROUPPER()
	a.RET()
}

func (a *assembler) emit(instruction any, operands ...operand.Op) {
	args := []reflect.Value{reflect.ValueOf(a.Context)}
	for _, o := range operands {
		args = append(args, reflect.ValueOf(o))
	}
	reflect.ValueOf(instruction).Call(args)
}

// at returns the register or memory that holds a value.
func (a *assembler) at(n *node) operand.Op {
	switch h := a.homes[n]; {
	case n.kind == kindS && n.code == opConst:
		return operand.I32(n.imm)
	case n.kind == kindS:
		return a.scalars[n]
	case n.code == opConst:
		return a.constants.vector([8]uint32(slices.Repeat([]uint32{uint32(n.imm)}, 8)))
	case h.register >= 0:
		return vectors[h.register]
	case h.inPlace:
		return a.inPlace[n]
	default:
		return operand.Mem{Base: a.stack, Disp: 32 * h.slot}
	}
}

// held returns a register with the value, loading it into a scratch one if need be.
func (a *assembler) held(n *node, spare int) operand.Op {
	from := a.at(n)
	if operand.IsMem(from) {
		a.VMOVUPS(from, scratch[spare])
		return scratch[spare]
	}
	return from
}

// into emits an instruction whose last operand, left out, is the home of n.
func (a *assembler) into(n *node, instruction any, operands ...operand.Op) {
	to := a.at(n)
	if !operand.IsMem(to) {
		a.emit(instruction, append(operands, to)...)
		return
	}
	a.emit(instruction, append(operands, scratch[0])...)
	a.VMOVUPS(scratch[0], to)
}

func (a *assembler) move(from, to operand.Op) {
	switch {
	case from == to:
	case operand.IsMem(from) && operand.IsMem(to):
		a.VMOVUPS(from, scratch[0])
		a.VMOVUPS(scratch[0], to)
	default:
		a.VMOVUPS(from, to)
	}
}

// assign moves a value, in the lanes of the mask if there is one.
func (a *assembler) assign(to operand.Op, from *node, mask []*node) {
	if len(mask) == 0 {
		a.move(a.at(from), to)
		return
	}
	a.move(to, scratch[0])
	a.VBLENDVPS(a.held(mask[0], 1), a.at(from), scratch[0], scratch[0])
	a.move(scratch[0], to)
}

func label(prefix string, b *block) operand.LabelRef {
	return operand.LabelRef(fmt.Sprint(prefix, b.begin.id))
}

func (a *assembler) statement(n *node) {
	switch n.code {
	case opVector:
		a.vector(n)
	case opSelect:
		a.into(n, asm.VBLENDVPS, a.held(n.args[0], 1), a.at(n.args[1]), a.held(n.args[2], 0))
	case opLookup:
		a.into(n, asm.VPERMD, a.constants.vector([8]uint32(n.table)), a.held(n.args[0], 0))
	case opVar:
		a.move(a.at(n.args[0]), a.at(n))
	case opSet:
		a.assign(a.at(n.args[0]), n.args[1], n.args[2:])
	case opLoad:
		a.load(n)
	case opStore:
		rest := n.args[len(n.place.strides):]
		a.assign(a.address(n), rest[0], rest[1:])
	case opSpread:
		a.VMOVQ(a.at(n.args[0]), scratch[0].AsX())
		a.into(n, asm.VPBROADCASTD, scratch[0].AsX())
	case opIf:
		mask := a.held(n.args[0], 0)
		a.VTESTPS(mask, mask)
		a.JEQ(label("end", n.block))
	case opEnd:
		if loop := n.block.begin; loop.code == opFor {
			a.INCQ(a.at(loop))
			a.CMPQ(a.at(loop), a.at(loop.args[0]))
			a.JLT(label("loop", n.block))
		}
		a.Label(string(label("end", n.block)))
	}
}

func (a *assembler) vector(n *node) {
	var operands []operand.Op
	if n.op.immediate {
		operands = append(operands, operand.U8(n.imm))
	}
	switch x, y := n.args[0], n.args[len(n.args)-1]; {
	case len(n.args) == 1:
		operands = append(operands, a.held(x, 0))
	case n.op.commutes && operand.IsMem(a.at(x)):
		operands = append(operands, a.at(x), a.held(y, 0))
	default:
		operands = append(operands, a.at(y), a.held(x, 0))
	}
	a.into(n, n.op.instruction, operands...)
}

func (a *assembler) load(n *node) {
	from := a.address(n)
	switch h := a.homes[n]; {
	case gathers(n.args):
		offsets := a.held(n.args[len(n.args)-1], 2)
		if n.place.perLane {
			a.VPADDD(a.constants.vector([8]uint32{0, 4, 8, 12, 16, 20, 24, 28}), offsets, scratch[2])
			offsets = scratch[2]
		}
		a.VPCMPEQD(scratch[1], scratch[1], scratch[1])
		a.VPXOR(scratch[0], scratch[0], scratch[0])
		a.VPGATHERDD(scratch[1], from.Idx(offsets.(reg.Register), 1), scratch[0])
		a.move(scratch[0], a.at(n))
	case !n.place.perLane:
		a.into(n, asm.VPBROADCASTD, from)
	case h.inPlace && h.register < 0:
		a.inPlace[n] = from
	default:
		a.move(from, a.at(n))
	}
}

func (a *assembler) scalar(n *node) {
	r := a.GP64()
	a.scalars[n] = r
	switch n.code {
	case opParam:
		a.Load(a.Param(n.name), r)
	case opLen:
		a.Load(a.Param(n.name).Len(), r)
	case opScalarLoad:
		a.emit(scalarLoads[n.place.elem], a.address(n), r)
	case opScalarAdd:
		a.MOVQ(a.at(n.args[0]), r)
		a.ADDQ(a.at(n.args[1]), r)
	case opScalarMul:
		a.IMUL3Q(operand.I32(n.imm), a.at(n.args[0]), r)
	case opFor:
		a.XORL(r.As32(), r.As32())
		a.CMPQ(r, a.at(n.args[0]))
		a.JGE(label("end", n.block))
		a.Label(string(label("loop", n.block)))
	}
}

// address returns the memory at a node's path, leaving out a gather's part.
func (a *assembler) address(n *node) operand.Mem {
	p := n.place
	key := p.root.Name()
	for i, stride := range p.strides {
		if n.args[i].kind == kindS {
			key += fmt.Sprint("+", n.args[i], "*", stride)
		}
	}
	if known, ok := a.addresses[key]; ok && n.block.within(known.block) {
		return operand.Mem{Base: known.register, Disp: int(p.offset)}
	}
	r := a.GP64()
	if _, slice := p.root.Type().Underlying().(*types.Slice); slice {
		a.Load(a.Param(p.root.Name()).Base(), r)
	} else if p.global {
		a.LEAQ(operand.NewDataAddr(operand.Symbol{Name: "·" + p.root.Name()}, 0), r)
	} else {
		a.Load(a.Param(p.root.Name()), r)
	}
	for i, stride := range p.strides {
		if n.args[i].kind == kindS {
			term := a.GP64()
			a.IMUL3Q(operand.I32(stride), a.at(n.args[i]), term)
			a.ADDQ(term, r)
		}
	}
	// Tables are many and cheap to find again, so they hold no register.
	if !p.global || key != p.root.Name() {
		a.addresses[key] = address{r, n.block}
	}
	return operand.Mem{Base: r, Disp: int(p.offset)}
}

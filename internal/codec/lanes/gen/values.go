package gen

import (
	"math"
	"math/bits"

	"github.com/mmcloughlin/avo/build"
)

// Value is an F, I, M or S.
type Value interface{ value() *node }

// F is a float32 in each lane.
type F struct{ n *node }

// I is an int32 in each lane. Arithmetic wraps.
type I struct{ n *node }

// M is a truth in each lane.
type M struct{ n *node }

// S is one int that all lanes share, for counts and indices.
type S struct{ n *node }

func (a F) value() *node { return a.n }
func (a I) value() *node { return a.n }
func (m M) value() *node { return m.n }
func (a S) value() *node { return a.n }

// asm has a method for each instruction.
type asm = *build.Context

// An op pairs an instruction with the Go that does the same. In the Go, $a and $b
// are the operands, $n is the immediate and $r is the result.
type op struct {
	instruction any
	twin        string
	commutes    bool
	immediate   bool
}

func (a *node) apply(result kind, o op, imm int64, rest ...any) *node {
	args := []*node{a}
	for _, b := range rest {
		args = append(args, a.k.operand(a.kind, b))
	}
	return a.k.add(&node{code: opVector, kind: result, op: o, imm: imm, args: args})
}

func (a *node) unary(result kind, instruction any, twin string) *node {
	return a.apply(result, op{instruction: instruction, twin: twin}, 0)
}

func (a *node) ordered(b, instruction any, twin string) *node {
	return a.apply(a.kind, op{instruction: instruction, twin: twin}, 0, b)
}

func (a *node) commuting(b, instruction any, twin string) *node {
	return a.apply(a.kind, op{instruction: instruction, twin: twin, commutes: true}, 0, b)
}

// Set assigns to a variable.
func (a F) Set(b any) { a.n.k.set(a.n, b) }

// Add returns a + b.
func (a F) Add(b any) F { return F{a.n.commuting(b, asm.VADDPS, "$r := $a + $b")} }

// Sub returns a - b.
func (a F) Sub(b any) F { return F{a.n.ordered(b, asm.VSUBPS, "$r := $a - $b")} }

// Mul returns a * b.
func (a F) Mul(b any) F { return F{a.n.commuting(b, asm.VMULPS, "$r := float32($a * $b)")} }

// Div returns a / b.
func (a F) Div(b any) F { return F{a.n.ordered(b, asm.VDIVPS, "$r := float32($a / $b)")} }

// Min returns a if a < b, and else b: a NaN in a gives b.
func (a F) Min(b any) F { return F{a.n.ordered(b, asm.VMINPS, "$r := $b; if $a < $b { $r = $a }")} }

// Max returns a if a > b, and else b: a NaN in a gives b.
func (a F) Max(b any) F { return F{a.n.ordered(b, asm.VMAXPS, "$r := $b; if $a > $b { $r = $a }")} }

// Clamp returns a within lo and hi, and lo for a NaN.
func (a F) Clamp(lo, hi any) F { return a.Max(lo).Min(hi) }

// Abs clears the sign.
func (a F) Abs() F { return a.Bits().And(math.MaxInt32).AsFloat() }

// Neg flips the sign.
func (a F) Neg() F { return a.Bits().Xor(math.MinInt32).AsFloat() }

// Sqrt returns the square root.
func (a F) Sqrt() F { return F{a.n.unary(kindF, asm.VSQRTPS, "$r := float32(math.Sqrt(float64($a)))")} }

func (a F) round(mode int64, function string) F {
	o := op{instruction: asm.VROUNDPS, twin: "$r := float32(math." + function + "(float64($a)))", immediate: true}
	return F{a.n.apply(kindF, o, mode)}
}

// Round returns the nearest whole number, and the even one of two.
func (a F) Round() F { return a.round(8, "RoundToEven") }

// Floor rounds down.
func (a F) Floor() F { return a.round(9, "Floor") }

const ifInRange = "$r := int32(math.MinInt32); if math.Abs(float64($a)) < 1<<31 "

// Int rounds toward zero. A NaN or a number out of range gives math.MinInt32.
func (a F) Int() I { return I{a.n.unary(kindI, asm.VCVTTPS2DQ, ifInRange+"{ $r = int32($a) }")} }

// RoundInt is Round and then Int, in one instruction.
func (a F) RoundInt() I {
	return I{a.n.unary(kindI, asm.VCVTPS2DQ, ifInRange+"{ $r = int32(math.RoundToEven(float64($a))) }")}
}

// Bits returns the IEEE 754 bits.
func (a F) Bits() I { return I{a.n.unary(kindI, asm.VMOVUPS, "$r := int32(math.Float32bits($a))")} }

func (a F) compare(predicate int64, operator string, b any) M {
	return M{a.n.apply(kindM, op{instruction: asm.VCMPPS, twin: "$r := $a " + operator + " $b", immediate: true}, predicate, b)}
}

// Eq returns a == b.
func (a F) Eq(b any) M { return a.compare(0x00, "==", b) }

// Lt returns a < b.
func (a F) Lt(b any) M { return a.compare(0x11, "<", b) }

// Le returns a <= b.
func (a F) Le(b any) M { return a.compare(0x12, "<=", b) }

// Gt returns a > b.
func (a F) Gt(b any) M { return a.compare(0x1e, ">", b) }

// Ge returns a >= b.
func (a F) Ge(b any) M { return a.compare(0x1d, ">=", b) }

// Set assigns to a variable.
func (a I) Set(b any) { a.n.k.set(a.n, b) }

// Add returns a + b.
func (a I) Add(b any) I { return I{a.n.commuting(b, asm.VPADDD, "$r := $a + $b")} }

// Sub returns a - b.
func (a I) Sub(b any) I { return I{a.n.ordered(b, asm.VPSUBD, "$r := $a - $b")} }

// Mul returns a * b.
func (a I) Mul(b any) I {
	if n, ok := b.(int); ok && n > 0 && n&(n-1) == 0 {
		return a.Shl(bits.TrailingZeros(uint(n)))
	}
	return I{a.n.commuting(b, asm.VPMULLD, "$r := $a * $b")}
}

// Min returns the lesser.
func (a I) Min(b any) I { return I{a.n.commuting(b, asm.VPMINSD, "$r := min($a, $b)")} }

// Max returns the greater.
func (a I) Max(b any) I { return I{a.n.commuting(b, asm.VPMAXSD, "$r := max($a, $b)")} }

// Clamp returns a within lo and hi.
func (a I) Clamp(lo, hi any) I { return a.Max(lo).Min(hi) }

// Abs returns the magnitude.
func (a I) Abs() I { return I{a.n.unary(kindI, asm.VPABSD, "$r := max($a, -$a)")} }

// And returns a & b.
func (a I) And(b any) I { return I{a.n.commuting(b, asm.VPAND, "$r := $a & $b")} }

// Or returns a | b.
func (a I) Or(b any) I { return I{a.n.commuting(b, asm.VPOR, "$r := $a | $b")} }

// Xor returns a ^ b.
func (a I) Xor(b any) I { return I{a.n.commuting(b, asm.VPXOR, "$r := $a ^ $b")} }

func (a I) shift(count, fixed, varying any, twin string) I {
	if n, ok := count.(int); ok {
		return I{a.n.apply(kindI, op{instruction: fixed, twin: "$r := " + twin + "$n)", immediate: true}, int64(n))}
	}
	return I{a.n.ordered(count, varying, "$r := "+twin+"uint32($b))")}
}

// Shl shifts left. In every shift, a count outside 0 to 31 shifts all bits out.
func (a I) Shl(count any) I { return a.shift(count, asm.VPSLLD, asm.VPSLLVD, "int32(uint32($a) << ") }

// Shr shifts right, bringing in zeros.
func (a I) Shr(count any) I { return a.shift(count, asm.VPSRLD, asm.VPSRLVD, "int32(uint32($a) >> ") }

// Sar shifts right, keeping the sign.
func (a I) Sar(count any) I { return a.shift(count, asm.VPSRAD, asm.VPSRAVD, "($a >> ") }

// Float converts to the nearest float.
func (a I) Float() F { return F{a.n.unary(kindF, asm.VCVTDQ2PS, "$r := float32($a)")} }

// AsFloat is the inverse of F.Bits.
func (a I) AsFloat() F {
	return F{a.n.unary(kindF, asm.VMOVUPS, "$r := math.Float32frombits(uint32($a))")}
}

// Eq returns a == b.
func (a I) Eq(b any) M {
	return M{a.n.apply(kindM, op{instruction: asm.VPCMPEQD, twin: "$r := $a == $b", commutes: true}, 0, b)}
}

// Gt returns a > b.
func (a I) Gt(b any) M {
	return M{a.n.apply(kindM, op{instruction: asm.VPCMPGTD, twin: "$r := $a > $b"}, 0, b)}
}

// Lt returns a < b.
func (a I) Lt(b any) M { return a.n.k.ConstI(b).Gt(a) }

// LookupI returns table[a&7], from a table of up to eight that is padded with zeros.
func (a I) LookupI(table ...any) I { return I{a.lookup(kindI, table)} }

// LookupF is LookupI for floats.
func (a I) LookupF(table ...any) F { return F{a.lookup(kindF, table)} }

func (a I) lookup(kind kind, table []any) *node {
	n := &node{code: opLookup, kind: kind, args: []*node{a.n}, table: make([]uint32, 8)}
	for i, x := range table {
		entry := a.n.k.operand(kind, x)
		if entry.code != opConst {
			panic("a table's entries must be constants")
		}
		n.table[i] = uint32(entry.imm)
	}
	return a.n.k.add(n)
}

// And returns m && b.
func (m M) And(b M) M { return M{m.n.commuting(b, asm.VPAND, "$r := $a && $b")} }

// Or returns m || b.
func (m M) Or(b M) M { return M{m.n.commuting(b, asm.VPOR, "$r := $a || $b")} }

// AndNot returns m && !b.
func (m M) AndNot(b M) M { return M{b.n.ordered(m, asm.VPANDN, "$r := !$a && $b")} }

// Not returns !m.
func (m M) Not() M { return m.Int().Eq(0) }

// Int returns -1 where m holds and 0 elsewhere.
func (m M) Int() I { return I{m.n.unary(kindI, asm.VMOVUPS, "$r := int32(0); if $a { $r = -1 }")} }

// F returns yes where m holds and no elsewhere.
func (m M) F(yes, no any) F { return F{m.choose(kindF, yes, no)} }

// I returns yes where m holds and no elsewhere.
func (m M) I(yes, no any) I { return I{m.choose(kindI, yes, no)} }

func (m M) choose(kind kind, yes, no any) *node {
	k := m.n.k
	a, b := k.operand(kind, yes), k.operand(kind, no)
	if b.code == opConst && b.imm == 0 {
		o := op{instruction: asm.VPAND, twin: "var $r " + goTypes[kind] + "; if $a { $r = $b }", commutes: true}
		return k.add(&node{code: opVector, kind: kind, op: o, args: []*node{m.n, a}})
	}
	return k.add(&node{code: opSelect, kind: kind, args: []*node{m.n, a, b}})
}

// Add returns a + b.
func (a S) Add(b any) S {
	return S{a.n.k.add(&node{code: opScalarAdd, kind: kindS, args: []*node{a.n, a.n.k.operand(kindS, b)}})}
}

// Mul returns a * b.
func (a S) Mul(b int) S {
	return S{a.n.k.add(&node{code: opScalarMul, kind: kindS, args: []*node{a.n}, imm: int64(b)})}
}

// Spread returns a in every lane.
func (a S) Spread() I { return I{a.n.k.add(&node{code: opSpread, kind: kindI, args: []*node{a.n}})} }

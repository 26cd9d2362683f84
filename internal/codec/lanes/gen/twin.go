package gen

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

var goTypes = map[kind]string{kindF: "float32", kindI: "int32", kindS: "int"}

// writeTwin prints the kernel as scalar code in a loop over the lanes, which keeps
// values in registers. It calls no helpers, since Go stops inlining in long functions.
func (k *Kernel) writeTwin(w *strings.Builder) {
	fmt.Fprintf(w, "func %sGo(%s) {\nfor lane := range lanes.N {\n", k.name, k.params)
	read := map[*node]bool{}
	for _, n := range k.nodes {
		for _, a := range n.twinArgs() {
			read[a] = true
		}
	}
	for _, n := range k.nodes {
		if n.code == opFor && !read[n] {
			fmt.Fprintf(w, "for range %s {\n", n.args[0])
			continue
		}
		w.WriteString(n.twin() + "\n")
		if n.kind != kindNone && !read[n] {
			fmt.Fprintf(w, "_ = %s\n", n)
		}
	}
	w.WriteString("}\n}\n\n")
}

// twinArgs leaves out a gather's offsets, which only the assembly needs.
func (n *node) twinArgs() []*node {
	if n.code == opLoad {
		return n.args[:len(n.place.strides)]
	}
	return n.args
}

// String returns a Go expression for the value.
func (n *node) String() string {
	switch {
	case n.code != opConst:
		return "v" + strconv.Itoa(n.id)
	case n.kind == kindF:
		return floatLiteral(uint32(n.imm))
	}
	return fmt.Sprintf("%s(%d)", goTypes[n.kind], n.imm)
}

func floatLiteral(bits uint32) string {
	const negativeZero, exponent = 1 << 31, 0xff << 23
	if bits == negativeZero || bits&exponent == exponent {
		return fmt.Sprintf("math.Float32frombits(%#x)", bits)
	}
	return fmt.Sprintf("float32(%v)", math.Float32frombits(bits))
}

func (n *node) twin() string {
	a := n.args
	switch n.code {
	case opVector:
		return n.vectorTwin()
	case opSelect:
		return fmt.Sprintf("%[1]s := %[4]s; if %[2]s { %[1]s = %[3]s }", n, a[0], a[1], a[2])
	case opLookup:
		var entries []string
		for _, bits := range n.table {
			if n.kind == kindF {
				entries = append(entries, floatLiteral(bits))
			} else {
				entries = append(entries, fmt.Sprint(int32(bits)))
			}
		}
		return fmt.Sprintf("%s := [8]%s{%s}[%s&7]", n, goTypes[n.kind], strings.Join(entries, ", "), a[0])
	case opVar:
		return fmt.Sprintf("%s := %s", n, a[0])
	case opSet:
		return fmt.Sprintf("%s = %s", a[0], a[1])
	case opLoad, opScalarLoad:
		if n.place.perLane {
			return fmt.Sprintf("%s := %s", n, n.path())
		}
		return fmt.Sprintf("%s := %s(%s)", n, goTypes[n.kind], n.path())
	case opStore:
		return fmt.Sprintf("%s = %s", n.path(), a[len(n.place.strides)])
	case opParam:
		return fmt.Sprintf("%s := %s", n, n.name)
	case opLen:
		return fmt.Sprintf("%s := len(%s)", n, n.name)
	case opScalarAdd:
		return fmt.Sprintf("%s := %s + %s", n, a[0], a[1])
	case opScalarMul:
		return fmt.Sprintf("%s := %s * %d", n, a[0], n.imm)
	case opSpread:
		return fmt.Sprintf("%s := int32(%s)", n, a[0])
	case opFor:
		return fmt.Sprintf("for %s := range %s {", n, a[0])
	case opIf:
		return fmt.Sprintf("if %s {", a[0])
	}
	return "}"
}

// vectorTwin fills in an op's Go. A constant goes through a variable where the compiler
// would otherwise refuse a conversion or a result that wraps, or a division by zero.
func (n *node) vectorTwin() string {
	text := n.op.twin
	x, y := n.args[0], n.args[len(n.args)-1]
	for i, operand := range []*node{x, y} {
		name, expr := "$"+"ab"[i:i+1], operand.String()
		folded := x.code == opConst && y.code == opConst || strings.Contains(text, "/ "+name) && operand.imm == 0
		converted := strings.Contains(text, "("+name+")") || strings.Contains(text, name+">>16")
		if operand.code == opConst && (folded || converted) && strings.Contains(text, name) {
			variable := n.String() + name[1:]
			text, expr = variable+" := "+expr+"\n"+text, variable
		}
		text = strings.ReplaceAll(text, name, expr)
	}
	return strings.NewReplacer("$r", n.String(), "$n", fmt.Sprint(n.imm)).Replace(text)
}

func (n *node) path() string {
	p := n.place
	var indices []any
	for _, index := range n.args[:len(p.strides)] {
		indices = append(indices, index)
	}
	expr := fmt.Sprintf(p.expr, indices...)
	switch {
	case p.perLane:
		return expr + "[lane]"
	case p.word:
		return "binary.LittleEndian.Uint32(" + strings.TrimSuffix(expr, "]") + ":])"
	case expr == p.root.Name() && !p.global:
		return "*" + expr
	}
	return expr
}

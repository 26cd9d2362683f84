package gen

import (
	"fmt"
	"go/types"
	"regexp"
	"slices"
	"strconv"
)

// A place is a parsed path. Its node's first arguments are the indices that are
// not constant, one to a stride.
type place struct {
	root    *types.Var
	global  bool
	fields  string // the path without its indices
	expr    string // the path in Go, with a %s for each stride
	offset  int64
	strides []int64
	perLane bool            // it ends at lanes.F or lanes.I
	word    bool            // it ends at a byte, and four are read
	elem    types.BasicKind // the type of the number at its end
}

var (
	pathRoot = regexp.MustCompile(`^\w+`)
	pathStep = regexp.MustCompile(`^(?:\.(\w+)|\[(\?|\d+)\])`)
)

func (k *Kernel) lookup(name string) (root *types.Var, global bool) {
	for v := range k.signature.Params().Variables() {
		if v.Name() == name {
			return v, false
		}
	}
	if v, ok := k.pkg.types.Scope().Lookup(name).(*types.Var); ok {
		if _, slice := v.Type().Underlying().(*types.Slice); !slice {
			return v, true
		}
	}
	panic(name + " is neither a parameter nor a package-level array")
}

func (k *Kernel) parse(path string, args []any) (*place, []*node) {
	name := pathRoot.FindString(path)
	p := &place{fields: name, expr: name}
	p.root, p.global = k.lookup(name)
	t := p.root.Type()
	if pointer, ok := t.(*types.Pointer); ok && !p.global {
		t = pointer.Elem()
	}
	var indices []*node
	for rest := path[len(name):]; rest != ""; {
		step := pathStep.FindStringSubmatch(rest)
		if step == nil {
			panic("cannot parse the path " + path)
		}
		rest = rest[len(step[0]):]
		if step[1] != "" {
			t = p.field(t, step[1])
			continue
		}
		var index any
		if step[2] == "?" {
			index, args = args[0], args[1:]
		} else {
			index = must(strconv.Atoi(step[2]))
		}
		if v, ok := index.(Value); ok && v.value().code == opConst {
			index = int(v.value().imm)
		} else if ok {
			indices = append(indices, v.value())
		}
		t = p.index(t, index)
	}
	if len(args) > 0 {
		panic("too many indices for " + path)
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg().Path() == lanesPath {
		p.perLane, t = true, t.Underlying().(*types.Array).Elem()
	}
	basic, ok := t.Underlying().(*types.Basic)
	if !ok {
		panic(fmt.Sprintf("%s is a %s, not a vector or a number", path, t))
	}
	p.elem = basic.Kind()
	return p, indices
}

func (p *place) field(t types.Type, name string) types.Type {
	fields := slices.Collect(t.Underlying().(*types.Struct).Fields())
	i := slices.IndexFunc(fields, func(f *types.Var) bool { return f.Name() == name })
	if i < 0 {
		panic(fmt.Sprintf("%s has no field %s", t, name))
	}
	for _, f := range fields {
		if f.Type() == types.Typ[types.Invalid] {
			panic(fmt.Sprintf("the size of %s.%s is unknown: its type is from another package", t, f.Name()))
		}
	}
	p.offset += sizes.Offsetsof(fields)[i]
	p.fields += "." + name
	p.expr += "." + name
	return fields[i].Type()
}

func (p *place) index(t types.Type, index any) types.Type {
	var elem types.Type
	if slice, ok := t.Underlying().(*types.Slice); ok && p.expr == p.root.Name() {
		elem = slice.Elem()
	} else {
		elem = t.Underlying().(*types.Array).Elem()
	}
	switch index := index.(type) {
	case int:
		p.offset += int64(index) * sizes.Sizeof(elem)
		p.expr += fmt.Sprintf("[%d]", index)
	case S, I:
		p.strides = append(p.strides, sizes.Sizeof(elem))
		p.expr += "[%s]"
	default:
		panic(fmt.Sprintf("%T is not an index", index))
	}
	return elem
}

func gathers(indices []*node) bool {
	return slices.ContainsFunc(indices, func(n *node) bool { return n.kind == kindI })
}

// load merges a gather's vector indices into one more argument: each lane's offset
// in bytes.
func (k *Kernel) load(kind kind, p *place, indices []*node) *node {
	args := indices
	if gathers(indices) {
		var offset I
		for i, index := range indices {
			if index.kind != kindI {
				continue
			}
			if term := (I{index}).Mul(int(p.strides[i])); offset.n == nil {
				offset = term
			} else {
				offset = offset.Add(term)
			}
		}
		args = append(args, offset.n)
	}
	return k.add(&node{code: opLoad, kind: kind, place: p, args: args})
}

// F loads from a lanes.F or a float32.
func (k *Kernel) F(path string, index ...any) F {
	p, indices := k.parse(path, index)
	if p.elem != types.Float32 {
		panic(path + " does not hold floats")
	}
	return F{k.load(kindF, p, indices)}
}

// I loads from a lanes.I, an int32 or a uint32, or unless it gathers, from whatever
// Scalar can.
func (k *Kernel) I(path string, index ...any) I {
	p, indices := k.parse(path, index)
	if p.elem != types.Int32 && p.elem != types.Uint32 {
		return k.Scalar(path, index...).Spread()
	}
	return I{k.load(kindI, p, indices)}
}

// Word loads four bytes, little-endian, starting at an element of a byte array.
func (k *Kernel) Word(path string, index ...any) I {
	p, indices := k.parse(path, index)
	if p.elem != types.Uint8 {
		panic(path + " is not a byte")
	}
	p.word = true
	return I{k.load(kindI, p, indices)}
}

// Scalar loads an int parameter, or an int, int32, uint16 or uint8 from memory.
// Scalars are not spilled, so only about ten may be live, pointers included.
func (k *Kernel) Scalar(path string, index ...any) S {
	p, indices := k.parse(path, index)
	if !p.global && p.root.Type() == types.Typ[types.Int] {
		return S{k.add(&node{code: opParam, kind: kindS, name: path})}
	}
	if _, ok := scalarLoads[p.elem]; !ok || p.perLane || gathers(indices) {
		panic(path + " is not a scalar")
	}
	return S{k.add(&node{code: opScalarLoad, kind: kindS, place: p, args: indices})}
}

// Len returns the length of a slice parameter.
func (k *Kernel) Len(param string) S { return S{k.add(&node{code: opLen, kind: kindS, name: param})} }

// Store writes an F, an I or a Go number to a lanes.F or lanes.I.
func (k *Kernel) Store(x any, path string, index ...any) { k.store(x, k.block.mask, path, index) }

// StoreScratch is a cheaper Store for use inside an If, by memory that is read only
// inside it too: the lanes that are off are left undefined.
func (k *Kernel) StoreScratch(x any, path string, index ...any) { k.store(x, nil, path, index) }

func (k *Kernel) store(x any, mask *node, path string, index []any) {
	p, indices := k.parse(path, index)
	if !p.perLane || gathers(indices) {
		panic(path + " is not one vector")
	}
	want := kindI
	if p.elem == types.Float32 {
		want = kindF
	}
	args := append(indices, k.operand(want, x))
	if mask != nil {
		args = append(args, mask)
	}
	k.add(&node{code: opStore, place: p, args: args})
}

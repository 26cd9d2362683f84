package spirv

// Kind is the opcode that declares a type.
type Kind uint32

// The kinds that an interface is made of.
const (
	Bool                  Kind = 20
	Int                   Kind = 21
	Float                 Kind = 22
	Vector                Kind = 23
	Matrix                Kind = 24
	Image                 Kind = 25
	Sampler               Kind = 26
	SampledImage          Kind = 27
	Array                 Kind = 28
	RuntimeArray          Kind = 29
	Struct                Kind = 30
	Pointer               Kind = 32
	forwardPointer        Kind = 39
	AccelerationStructure Kind = 5341
)

// Type is a type. What it is made of was declared before it, so no type leads
// back to itself.
type Type struct {
	Target
	Kind    Kind
	Element *Type   // of all that hold or point to one type; nil for a pointer that is declared ahead
	Members []*Type // of a struct
	// Count is a number's bits, a vector's length, a matrix's columns or an array's
	// length. It is 0 where that is computed from specialisation constants.
	Count  uint32
	Signed bool

	// These describe an image. Dim is 0 to 6: 1D, 2D, 3D, cube, rectangle, buffer, subpass.
	Dim                                   uint32
	Depth, Arrayed, Multisampled, Storage bool
}

// Member returns a struct's member, from 0.
func (t *Type) Member(i int) Target { return Target{t.id, uint32(i) + 1} }

// Base returns what an array of any depth holds, and how many: 0 if that is open.
func (t *Type) Base() (base *Type, count uint32) {
	for count = 1; t.Kind == Array || t.Kind == RuntimeArray; t = t.Element {
		count *= t.Count
	}
	return t, count
}

var typeArgs = map[Kind]int{
	Bool: 1, Int: 3, Float: 2, Vector: 3, Matrix: 3, Image: 8, Sampler: 1, SampledImage: 2,
	Array: 3, RuntimeArray: 2, Struct: 1, Pointer: 3, forwardPointer: 2, AccelerationStructure: 1,
}

// typeOf returns a type with no kind for one that no interface holds, such as a ray query.
func (m *Module) typeOf(id uint32) *Type {
	if t := m.types[id]; t != nil {
		return t
	}
	return &Type{}
}

func (m *Module) readType(in *instruction) bool {
	kind, a := Kind(in.op), in.args
	if least, isType := typeArgs[kind]; !isType || len(a) < least {
		return !isType
	}
	t := &Type{Target: Target{a[0], 0}, Kind: kind}
	switch kind {
	case Int, Float:
		t.Count, t.Signed = a[1], kind == Int && a[2] != 0
	case Vector, Matrix:
		t.Element, t.Count = m.typeOf(a[1]), a[2]
	case Image:
		t.Element, t.Dim = m.typeOf(a[1]), a[2]
		t.Depth, t.Arrayed, t.Multisampled, t.Storage = a[3] == 1, a[4] == 1, a[5] == 1, a[6] == 2
	case SampledImage, RuntimeArray:
		t.Element = m.typeOf(a[1])
	case Array:
		t.Element, t.Count = m.typeOf(a[1]), m.constants[a[2]]
	case Struct:
		for _, id := range a[1:] {
			t.Members = append(t.Members, m.typeOf(id))
		}
	case Pointer:
		t.Element = m.typeOf(a[2])
	case forwardPointer:
		t.Kind = Pointer
	default:
	}
	m.types[a[0]] = t
	return true
}

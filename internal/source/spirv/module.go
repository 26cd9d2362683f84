// Package spirv reads the interface of a SPIR-V module, which is its global
// variables with their types, names and decorations, and changes those names and
// decorations. The numbers are those of the SPIR-V specification.
package spirv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

const (
	magic       = 0x07230203
	headerWords = 5

	opSource                = 3
	opName                  = 5
	opMemberName            = 6
	opExtension             = 10
	opExtInst               = 12
	opEntryPoint            = 15
	opExecutionMode         = 16
	opConstant              = 43
	opConstantComposite     = 44
	opSpecConstant          = 50
	opSpecConstantComposite = 51
	opFunctionCall          = 57
	opVariable              = 59
	opImageTexelPointer     = 60
	opLoad                  = 61
	opStore                 = 62
	opAccessChain           = 65
	opInBoundsAccessChain   = 66
	opArrayLength           = 68
	opDecorate              = 71
	opMemberDecorate        = 72
	opExecutionModeID       = 331
	opDecorateID            = 332
	opDecorateString        = 5632
	opMemberDecorateString  = 5633

	modeLocalSize        = 17
	modeLocalSizeID      = 38
	builtInWorkgroupSize = 25
)

// Decoration is a kind of decoration.
type Decoration uint32

// The decorations that describe an interface.
const (
	Block         Decoration = 2
	BufferBlock   Decoration = 3
	RowMajor      Decoration = 4
	ArrayStride   Decoration = 6
	MatrixStride  Decoration = 7
	BuiltIn       Decoration = 11
	NonWritable   Decoration = 24
	NonReadable   Decoration = 25
	Location      Decoration = 30
	Binding       Decoration = 33
	DescriptorSet Decoration = 34
	Offset        Decoration = 35
	userSemantic  Decoration = 5635
)

// Storage is a variable's storage class.
type Storage uint32

// The storage classes of an interface.
const (
	UniformConstant Storage = 0
	Input           Storage = 1
	Uniform         Storage = 2
	Output          Storage = 3
	PushConstant    Storage = 9
	StorageBuffer   Storage = 12
)

// Target is what has a name and decorations: an ID, or a struct's member.
type Target struct {
	id     uint32
	member uint32 // from 1; 0 for the ID itself
}

// Variable is a variable, in any storage class.
type Variable struct {
	Target
	Storage Storage
	Type    *Type // of its value
	Used    bool  // some function reads or writes it
}

type instruction struct {
	op   uint32
	args []uint32
}

type decorated struct {
	Target
	Decoration
}

// Module is a module with one entry point.
type Module struct {
	Variables []*Variable
	// Model is the execution model: 0 for a vertex stage, up to 5 for compute.
	Model         uint32
	WorkgroupSize [3]uint32

	header       []uint32
	instructions []*instruction
	names        map[Target]*instruction
	decorations  map[decorated][]uint32 // the operands, inside their instruction
	types        map[uint32]*Type
	constants    map[uint32]uint32
	variables    map[uint32]*Variable
	sizeIDs      []uint32
}

// leastArgs is how many operands read relies on.
var leastArgs = map[uint32]int{
	opName: 2, opMemberName: 3, opEntryPoint: 3, opExecutionMode: 2, opExecutionModeID: 2, opConstant: 3, opSpecConstant: 3,
	opConstantComposite: 2, opSpecConstantComposite: 2, opVariable: 3, opDecorate: 2, opDecorateString: 2, opMemberDecorate: 3,
	opLoad: 3, opStore: 2, opAccessChain: 3, opInBoundsAccessChain: 3, opArrayLength: 3, opImageTexelPointer: 3, opFunctionCall: 3, opExtInst: 4,
}

// Parse reads a module in either byte order.
func Parse(data []byte) (*Module, error) {
	if len(data) < 4*headerWords || len(data)%4 != 0 {
		return nil, errors.New("it has no header, or ends inside a word")
	}
	var order binary.ByteOrder = binary.LittleEndian
	if order.Uint32(data) != magic {
		order = binary.BigEndian
	}
	words := make([]uint32, len(data)/4)
	if _, err := binary.Decode(data, order, words); err != nil || words[0] != magic {
		return nil, errors.New("it does not start as SPIR-V does")
	}
	m := &Module{
		header: words[:headerWords], names: map[Target]*instruction{}, decorations: map[decorated][]uint32{},
		types: map[uint32]*Type{}, constants: map[uint32]uint32{}, variables: map[uint32]*Variable{},
	}
	for at := headerWords; at < len(words); {
		op, count := words[at]&0xffff, int(words[at]>>16)
		if count <= leastArgs[op] || count > len(words)-at {
			return nil, fmt.Errorf("the instruction at word %d has a wrong length", at)
		}
		in := &instruction{op, words[at+1 : at+count]}
		if !m.read(in) {
			return nil, fmt.Errorf("the instruction at word %d has a wrong type", at)
		}
		m.instructions = append(m.instructions, in)
		at += count
	}
	if len(m.sizeIDs) == len(m.WorkgroupSize) {
		for i, id := range m.sizeIDs {
			m.WorkgroupSize[i] = m.constants[id]
		}
	}
	return m, nil
}

func (m *Module) read(in *instruction) bool {
	switch a := in.args; in.op {
	case opName:
		m.names[Target{a[0], 0}] = in
	case opMemberName:
		m.names[Target{a[0], a[1] + 1}] = in
	case opDecorate, opDecorateString:
		m.decorations[decorated{Target{a[0], 0}, Decoration(a[1])}] = a[2:]
	case opMemberDecorate:
		m.decorations[decorated{Target{a[0], a[1] + 1}, Decoration(a[2])}] = a[3:]
	case opEntryPoint:
		m.Model = a[0]
	case opExecutionMode, opExecutionModeID:
		switch a[1] {
		case modeLocalSize:
			copy(m.WorkgroupSize[:], a[2:])
		case modeLocalSizeID:
			m.sizeIDs = a[2:]
		}
	case opConstant, opSpecConstant:
		m.constants[a[1]] = a[2]
	case opConstantComposite, opSpecConstantComposite:
		if m.Value(Target{a[1], 0}, BuiltIn) == builtInWorkgroupSize {
			m.sizeIDs = a[2:]
		}
	case opVariable:
		pointer := m.types[a[0]]
		if pointer == nil || pointer.Kind != Pointer || pointer.Element == nil {
			return false
		}
		m.variables[a[1]] = &Variable{Target: Target{a[1], 0}, Storage: Storage(a[2]), Type: pointer.Element}
		m.Variables = append(m.Variables, m.variables[a[1]])
	case opStore:
		m.use(a[:1])
	case opLoad, opAccessChain, opInBoundsAccessChain, opArrayLength, opImageTexelPointer:
		m.use(a[2:3])
	case opFunctionCall:
		m.use(a[3:])
	case opExtInst:
		m.use(a[4:])
	default:
		return m.readType(in)
	}
	return true
}

func (m *Module) use(ids []uint32) {
	for _, id := range ids {
		if v := m.variables[id]; v != nil {
			v.Used = true
		}
	}
}

func text(words []uint32) string {
	data, _ := binary.Append(nil, binary.LittleEndian, words)
	data, _, _ = bytes.Cut(data, []byte{0})
	return string(data)
}

// nameAt is where the text starts among the operands of an OpName or OpMemberName.
func (in *instruction) nameAt() int { return 1 + int(in.op-opName) }

// Name returns a target's name, or "".
func (m *Module) Name(t Target) string {
	if in := m.names[t]; in != nil {
		return text(in.args[in.nameAt():])
	}
	return ""
}

// Rename changes a name that is there, even an empty one.
func (m *Module) Rename(t Target, name string) {
	if in := m.names[t]; in != nil {
		words := make([]uint32, len(name)/4+1)
		for i := range len(name) {
			words[i/4] |= uint32(name[i]) << (i % 4 * 8)
		}
		in.args = slices.Concat(in.args[:in.nameAt()], words)
	}
}

// Has reports whether a target has a decoration.
func (m *Module) Has(t Target, d Decoration) bool {
	_, ok := m.decorations[decorated{t, d}]
	return ok
}

// Value returns a decoration's number, or 0.
func (m *Module) Value(t Target, d Decoration) uint32 {
	if operands := m.decorations[decorated{t, d}]; len(operands) > 0 {
		return operands[0]
	}
	return 0
}

// Set changes the number of a decoration that is there.
func (m *Module) Set(t Target, d Decoration, value uint32) {
	if operands := m.decorations[decorated{t, d}]; len(operands) > 0 {
		operands[0] = value
	}
}

// Semantic returns a variable's HLSL semantic, or "".
func (m *Module) Semantic(t Target) string { return text(m.decorations[decorated{t, userSemantic}]) }

// SetGLSL makes the module say that its source is GLSL of a version.
func (m *Module) SetGLSL(version uint32) {
	const glsl = 2
	for _, in := range m.instructions {
		if in.op == opSource {
			in.args = []uint32{glsl, version}
		}
	}
}

// Words returns the module without its notes on HLSL, which a driver would need an
// extension to ignore.
func (m *Module) Words() []uint32 {
	const counterBuffer = 5634
	words := slices.Clone(m.header)
	for _, in := range m.instructions {
		switch {
		case in.op == opDecorateString && Decoration(in.args[1]) == userSemantic:
		case in.op == opMemberDecorateString && len(in.args) > 2 && Decoration(in.args[2]) == userSemantic:
		case in.op == opDecorateID && len(in.args) > 1 && in.args[1] == counterBuffer:
		case in.op == opExtension && text(in.args) == "SPV_GOOGLE_hlsl_functionality1":
		default:
			words = append(append(words, uint32(len(in.args)+1)<<16|in.op), in.args...)
		}
	}
	return words
}

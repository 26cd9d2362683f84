// Package schema reads the language that describes cooked assets, and lays its
// types out in bytes. docs/schema.md is the reference for both.
//
// A Set loads files and their imports. Below this package, wire writes, checks,
// reads and dumps assets by walking a Type, and gen turns a File into Go and C.
package schema

import (
	"slices"
	"strings"
	"unicode"
)

// Kind is the shape of a type.
type Kind int

// The kinds. Those from List on lie behind a pointer: a u32 offset and a u32
// count.
const (
	Uint Kind = iota
	Int
	Float
	Bool
	Enum
	Flags
	Ref
	Struct
	Union
	Array // of fixed length
	List
	String
	Optional
	Bulk
	Box // exactly one value, which a field keeps in another section

	unresolved // a name that has yet to be looked up
)

// Section is one of the three parts of an asset.
type Section int

// The sections, in their order in an asset.
const (
	Static Section = iota
	Dynamic
	Temporary
	Sections = 3
)

func (s Section) String() string { return [Sections]string{"static", "dynamic", "temporary"}[s] }

// Facts of the layout that every writer and reader shares.
const (
	PointerSize = 8
	BulkAlign   = 16
	MaxDepth    = 64         // pointers followed from the root to any value
	NoRef       = 0xffffffff // the slot number of no asset
)

// File is one schema file.
type File struct {
	Name    string // a studio's file has its path in the workspace
	Source  string
	Imports []*File
	// Types are in an order where each follows those that it holds by value.
	Types []*Type
}

// Limits on what a schema may hold.
const (
	MaxFileSize = 1 << 20 // bytes in one file
	MaxFiles    = 256     // a file and all that it imports
	MaxSetSize  = 4 << 20 // bytes in all of those
	maxTypes    = 4096    // in all of those
	maxMembers  = 4096    // of a struct or union
	maxValues   = 1 << 16 // of an enum
	maxName     = 100     // letters in a name
	maxSize     = 1 << 20 // of one struct or fixed array, and of what a type's defaults point to
	maxNesting  = 16      // brackets within one type or constant
	maxHolding  = 64      // types inside one another with no pointer between
)

// Pos is a place in a file. Both numbers start at 1, and columns count
// characters.
type Pos struct{ Line, Column int }

// Type is a declared type, or one use of a built-in one.
type Type struct {
	Kind        Kind
	Name        string // empty for arrays and pointers
	Doc         string
	File        *File // where it was declared, or nil if it is built in
	Pos         Pos
	Size, Align int
	// Plain types have no padding, no pointer and no value that is invalid, so
	// they need no check and can be copied as bytes.
	Plain bool

	Elem     *Type    // of an array or a pointer; the base of an Enum or Flags
	Len      int      // of an Array
	Fields   []*Field // of a Struct or Union; a union's tag is the index plus 1
	Values   []Value  // of an Enum or Flags
	Range    *Range   // of a number, if it has one
	Target   string   // the asset type that a Ref names, if any; Snake gives its type in a pak
	Mode     string   // of a Ref: "lazy" or "external", and empty for eager
	Hint     string   // of a Ref: what the rule of its target is told, such as "normal"
	Section  Section  // where a pointer leads; Static means its own section
	Reversed bool     // a List's elements place their data last to first

	Magic, Version uint32 // of an asset's root struct, and else 0

	holding int // how deep it holds other types by value
}

// Field is a member of a struct or union.
type Field struct {
	Name    string
	Doc     string
	Pos     Pos
	Type    *Type
	Offset  int
	Default *Literal
	Was     []string // its earlier names
}

// Value is a member of an enum or a set of flags.
type Value struct {
	Name   string
	Doc    string
	Pos    Pos
	Number uint64
	Was    []string // its earlier names
}

// Range holds the inclusive limits of a number.
type Range struct{ Min, Max *Literal }

// Literal is a constant. Of Uint, Int and Float, the one that suits its type is
// set; enums, flags and bools use Uint, a string Text, and a Ref is always NoRef
// in Uint. A Box has the constant of its Elem.
type Literal struct {
	Text string
	// Items are the elements of an Array or List, and the value of an Optional if
	// it has one. A Union has its tag in Uint, and its member's value here. A
	// Struct has one for each field up to the last that is given: see Member.
	Items []*Literal
	Uint  uint64
	Int   int64
	Float float64

	token token
	key   token // the member that it gives, between braces
}

// Member returns what a struct's constant l gives for the field at index i, or
// else that field's own default, or else nil. l may be nil.
func (t *Type) Member(l *Literal, i int) *Literal {
	if l != nil && i < len(l.Items) && l.Items[i] != nil {
		return l.Items[i]
	}
	return t.Fields[i].Default
}

// Closure returns f and all that it imports, each after its own imports.
func (f *File) Closure() []*File {
	var files []*File
	var visit func(*File)
	visit = func(f *File) {
		if !slices.Contains(files, f) {
			for _, imported := range f.Imports {
				visit(imported)
			}
			files = append(files, f)
		}
	}
	visit(f)
	return files
}

// Assets returns the types of asset that f itself declares.
func (f *File) Assets() []*Type {
	return slices.DeleteFunc(slices.Clone(f.Types), func(t *Type) bool { return !t.IsAsset() })
}

// Find returns the type of this name in f or its imports, or nil.
func (f *File) Find(name string) *Type {
	for _, from := range f.Closure() {
		for _, t := range from.Types {
			if t.Name == name {
				return t
			}
		}
	}
	return nil
}

// IsPointer reports whether t's values lie behind an offset and a count.
func (t *Type) IsPointer() bool { return t.Kind >= List }

// IsAsset reports whether t is the root of an asset.
func (t *Type) IsAsset() bool { return t.Version != 0 }

// TargetAlign is the alignment of what a pointer leads to.
func (t *Type) TargetAlign() int {
	if t.Kind == Bulk {
		return BulkAlign
	}
	return t.Elem.Align
}

// Mask returns the bits that a set of flags declares.
func (t *Type) Mask() (mask uint64) {
	for _, v := range t.Values {
		mask |= v.Number
	}
	return mask
}

// NameOf returns the name of an enum's value, or "" if it has none.
func (t *Type) NameOf(number uint64) string {
	for _, v := range t.Values {
		if v.Number == number {
			return v.Name
		}
	}
	return ""
}

// Snake turns "TextureMip" into "texture_mip", and "BVHNode" into "bvh_node".
// An asset's type string in a pak is Snake of its name.
func Snake(name string) string {
	var b strings.Builder
	for i, c := range name {
		if i > 0 && unicode.IsUpper(c) &&
			(!unicode.IsUpper(rune(name[i-1])) || i+1 < len(name) && unicode.IsLower(rune(name[i+1]))) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(c))
	}
	return b.String()
}

// AlignUp rounds n up to a multiple of align.
func AlignUp[T int | int64](n, align T) T { return (n + align - 1) / align * align }

var builtins = map[string]Type{
	"u8": {Kind: Uint, Size: 1}, "u16": {Kind: Uint, Size: 2}, "u32": {Kind: Uint, Size: 4}, "u64": {Kind: Uint, Size: 8},
	"i8": {Kind: Int, Size: 1}, "i16": {Kind: Int, Size: 2}, "i32": {Kind: Int, Size: 4}, "i64": {Kind: Int, Size: 8},
	"f32": {Kind: Float, Size: 4}, "f64": {Kind: Float, Size: 8}, "bool": {Kind: Bool, Size: 1},
}

// builtin returns a fresh type, since each use may get a range of its own.
func builtin(name string, pos Pos) *Type {
	t, ok := builtins[name]
	if !ok {
		return nil
	}
	t.Name, t.Align, t.Pos = name, t.Size, pos
	return &t
}

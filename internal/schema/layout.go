package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
)

type resolver struct {
	set     *Set
	file    *File
	indices map[*Type]map[string]int // of each type's members, once a default names one
	static  map[*Type]bool           // known to hold no field that names a section
	visible map[string]*Type
	active  map[*Type]bool // being laid out
	ordered []*Type
	depth   int // of weighFields
}

func (r *resolver) errorf(pos Pos, format string, args ...any) *diag.Message {
	return errorAt(r.file.Name, pos, format, args...)
}

// resolve looks up names, lays types out and checks what needs the layout.
func (s *Set) resolve(f *File) {
	r := &resolver{
		set: s, file: f, visible: map[string]*Type{}, active: map[*Type]bool{},
		indices: map[*Type]map[string]int{}, static: map[*Type]bool{},
	}
	for _, from := range append([]*File{f}, f.Imports...) {
		for _, t := range from.Types {
			r.visible[t.Name] = t
		}
	}
	for _, t := range f.Types {
		for _, field := range t.Fields {
			r.lookUp(&field.Type)
		}
	}
	for _, t := range f.Types {
		r.layOut(t)
	}
	for _, t := range f.Types {
		for _, field := range t.Fields {
			r.checkField(t, field)
		}
	}
	for _, t := range f.Types {
		r.weigh(t, nil)
	}
	f.Types = r.ordered
}

func (r *resolver) lookUp(use **Type) {
	t := *use
	if t.Elem != nil {
		r.lookUp(&t.Elem)
	}
	if t.Kind == Ref && r.set.reserved != nil && typeName().MatchString(t.Target) {
		r.checkTarget(t)
	}
	if t.Kind != unresolved {
		return
	}
	if *use = r.visible[t.Name]; *use != nil {
		return
	}
	m := r.errorf(t.Pos, "unknown type %s", t.Name).WithFix("declare it, or import the file that does")
	_, isAsset := r.set.reserved[t.Name]
	if other := r.set.types[t.Name]; other != nil {
		panic(failure{m.WithFix("import %s, which declares it", other.File.Name)})
	} else if isAsset {
		panic(failure{m.WithFix("refer to one with `ref %s`", t.Name)})
	} else if ours, ok := foreignNames[strings.ToLower(t.Name)]; ok {
		panic(failure{m.WithFix("did you mean %s?", ours)})
	}
	names := append(slices.Collect(maps.Keys(r.visible)), "string", "bulk", "ref")
	panic(failure{m.Suggest(t.Name, slices.Sorted(slices.Values(slices.AppendSeq(names, maps.Keys(builtins)))))})
}

// foreignNames has what other languages call our types.
var foreignNames = map[string]string{
	"int": "i32", "uint": "u32", "long": "i64", "short": "i16", "byte": "u8", "float": "f32", "double": "f64",
	"int8": "i8", "int16": "i16", "int32": "i32", "int64": "i64", "uint8": "u8", "uint16": "u16", "uint32": "u32", "uint64": "u64",
	"float32": "f32", "float64": "f64", "boolean": "bool", "str": "string", "text": "string",
	"vec2": "[2]f32", "vec3": "[3]f32", "vec4": "[4]f32",
}

func (r *resolver) checkTarget(t *Type) {
	declared := r.visible[t.Target]
	if _, builtIn := r.set.reserved[t.Target]; builtIn || declared != nil && declared.IsAsset() {
		return
	}
	if declared != nil {
		panic(failure{r.errorf(t.Pos, "a reference leads to an asset, and %s is none", t.Target).
			WithFix("declare it with `asset`, or hold it here without `ref`")})
	}
	names := slices.Collect(maps.Keys(r.set.reserved))
	for name, other := range r.visible {
		if other.IsAsset() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	panic(failure{r.errorf(t.Pos, "unknown type of asset %s", t.Target).
		WithFix("import the file that declares it, or give its type in a pak: ref %q", Snake(t.Target)).Suggest(t.Target, names)})
}

// layOut does not follow pointers, which is what lets a type point to itself.
func (r *resolver) layOut(t *Type) {
	if t.File != nil && t.Size != 0 {
		return
	}
	if r.active[t] {
		panic(failure{r.errorf(t.Pos, "%s holds itself", t.Name).WithFix("hold it as ?%s or []%[1]s", t.Name)})
	}
	r.active[t] = true
	defer delete(r.active, t)
	switch t.Kind {
	case Uint, Int, Float:
		t.Plain = t.Range == nil
	case Bool:
	case Ref:
		t.Size, t.Align, t.Plain = 4, 4, true
	case Enum, Flags:
		t.Size, t.Align = t.Elem.Size, t.Elem.Align
	case Array:
		r.layOut(t.Elem)
		t.Size, t.Align, t.Plain = r.fit(t, int64(t.Len)*int64(t.Elem.Size)), t.Elem.Align, t.Elem.Plain
	case Struct:
		end, filled := 0, 0
		t.Align, t.Plain = 1, true
		for _, f := range t.Fields {
			r.layOut(f.Type)
			f.Offset = AlignUp(end, f.Type.Align)
			end, filled = r.fit(t, int64(f.Offset+f.Type.Size)), filled+f.Type.Size
			t.Align, t.Plain = max(t.Align, f.Type.Align), t.Plain && f.Type.Plain
		}
		t.Size = AlignUp(end, t.Align)
		t.Plain = t.Plain && filled == t.Size
	case Union:
		largest := 0
		t.Align = 4
		for _, f := range t.Fields {
			r.layOut(f.Type)
			t.Align, largest = max(t.Align, f.Type.Align), max(largest, f.Type.Size)
		}
		for _, f := range t.Fields {
			f.Offset = t.Align
		}
		t.Size = r.fit(t, int64(AlignUp(t.Align+largest, t.Align)))
	default:
		t.Size, t.Align = PointerSize, 4
	}
	r.checkHolding(t)
	if t.File != nil {
		r.ordered = append(r.ordered, t)
	}
}

// checkHolding bounds the stack of all that walks a value.
func (r *resolver) checkHolding(t *Type) {
	if t.Kind == Array {
		t.holding = t.Elem.holding + 1
	}
	for _, f := range t.Fields {
		t.holding = max(t.holding, f.Type.holding+1)
	}
	if t.holding > maxHolding {
		panic(failure{r.errorf(t.Pos, "this type holds others more than %d deep", maxHolding)})
	}
}

func (r *resolver) fit(t *Type, size int64) int {
	if size > maxSize {
		panic(failure{r.errorf(t.Pos, "this type is over 1 MiB").WithFix("use a variable array or bulk data")})
	}
	return int(size)
}

func (r *resolver) checkField(owner *Type, f *Field) {
	for t := f.Type; t != nil && t.File == nil; t = t.Elem {
		if t.IsPointer() {
			r.layOut(t.Elem)
		}
		if t.Kind == Bulk && !t.Elem.Plain {
			panic(failure{r.errorf(t.Pos, "the items of %s cannot be bulk data", f.Name).
				WithFix("bulk items are numbers without ranges, or fixed arrays and structs of them without padding")})
		}
		if t.Range != nil {
			r.checkRange(t)
		}
	}
	if f.Type.Section != Static {
		if inner := leavesSection(f.Type.Elem, r.static); inner != nil {
			panic(failure{r.errorf(f.Pos, "%s is @%s and holds %s, which is @%s", f.Name, f.Type.Section, inner.Name, inner.Type.Section).
				WithFix("only static data can describe data in another section: drop one of the two")})
		}
	}
	if f.Default != nil {
		if owner.Kind == Union {
			panic(failure{r.errorf(f.Default.token.pos, "a union's member cannot have a default")})
		}
		r.constant(f.Type, f.Default)
	}
}

// leavesSection returns a field inside t that names a section, if there is one.
func leavesSection(t *Type, seen map[*Type]bool) *Field {
	if t == nil || seen[t] {
		return nil
	}
	seen[t] = true
	for _, f := range t.Fields {
		if f.Type.Section != Static {
			return f
		}
		if inner := leavesSection(f.Type, seen); inner != nil {
			return inner
		}
	}
	return leavesSection(t.Elem, seen)
}

package bindgen

import "strings"

// api is what the public headers declare, in order.
type api struct {
	types     []*declaration
	functions []variable
	named     map[string]*declaration

	cooked map[string]string // the names of the schemas' types, by their names in C
	assets []string
}

// A declaration is an alias, an enum, a struct, or with none of these an opaque struct.
type declaration struct {
	name   string
	alias  *cType
	values []string // numbered from 0
	fields []variable
}

type variable struct {
	name string
	of   *cType
}

type kind int

const (
	named kind = iota
	pointer
	array
	function // as a field or a parameter, a pointer to one
)

type cType struct {
	kind       kind
	name       string
	constant   bool
	elem       *cType // of a pointer or an array, or a function's result
	length     int
	parameters []variable
}

func (t *cType) is(name string) bool { return t.kind == named && t.name == name }

// A primitive has its size on a 64-bit machine, and its spellings.
type primitive struct {
	size            int
	rust, zig, odin string
}

// primitives include what the headers take from layout.h and versions.h.
var primitives = map[string]primitive{
	"char":          {1, "c_char", "u8", "u8"},
	"int":           {4, "c_int", "c_int", "i32"},
	"float":         {4, "f32", "f32", "f32"},
	"double":        {8, "f64", "f64", "f64"},
	"size_t":        {8, "usize", "usize", "uint"},
	"uint8_t":       {1, "u8", "u8", "u8"},
	"uint16_t":      {2, "u16", "u16", "u16"},
	"uint32_t":      {4, "u32", "u32", "u32"},
	"uint64_t":      {8, "u64", "u64", "u64"},
	"int16_t":       {2, "i16", "i16", "i16"},
	"int32_t":       {4, "i32", "i32", "i32"},
	"int64_t":       {8, "i64", "i64", "i64"},
	"ab_slot":       {4, "types::abuild::Slot", "types.abuild.Slot", "types.Asset_Slot"},
	"ab_asset_type": {0, "types::abuild::tables::Type", "types.abuild.Type", "types.Asset_Type"},
}

// members are an enum's values without the words that they share, AB_OK aside.
func (d *declaration) members() (names []string) {
	prefix := d.values[len(d.values)-1]
	prefix = prefix[:strings.LastIndex(prefix, "_")+1]
	for _, v := range d.values {
		for v != "AB_OK" && !strings.HasPrefix(v, prefix) {
			prefix = prefix[:strings.LastIndex(prefix[:len(prefix)-1], "_")+1]
		}
	}
	for _, v := range d.values {
		names = append(names, strings.TrimPrefix(strings.TrimPrefix(v, prefix), "AB_"))
	}
	return names
}

// layout is a struct's on a 64-bit machine. A test has the C compiler agree.
type layout struct {
	size, alignment int
	offsets         []int
}

func (a *api) layoutOf(d *declaration) layout {
	l := layout{alignment: 1}
	for _, f := range d.fields {
		size, alignment := a.measure(f.of)
		l.size = (l.size + alignment - 1) / alignment * alignment
		l.offsets = append(l.offsets, l.size)
		l.size, l.alignment = l.size+size, max(l.alignment, alignment)
	}
	l.size = (l.size + l.alignment - 1) / l.alignment * l.alignment
	return l
}

func (a *api) measure(t *cType) (size, alignment int) {
	switch d := a.named[t.name]; {
	case t.kind == array:
		size, alignment = a.measure(t.elem)
		return size * t.length, alignment
	case t.kind != named:
		return 8, 8
	case d == nil:
		return primitives[t.name].size, primitives[t.name].size
	case d.alias != nil:
		return a.measure(d.alias)
	case d.values != nil:
		return 4, 4
	default:
		l := a.layoutOf(d)
		return l.size, l.alignment
	}
}

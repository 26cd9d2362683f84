package gen

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/abuild/abuild/internal/schema"
)

// odinWords are the keywords, and the types that a field of their name would hide.
var odinWords = scopeOf(`asm auto_cast bit_field bit_set break case cast context continue defer distinct do dynamic
	else enum fallthrough for foreign if import in map matrix not_in or_break or_continue or_else or_return package
	proc return struct switch transmute typeid union using when where b8 f32 f64 i8 i16 i32 i64 u8 u16 u32 u64`)

// odinOutput gives each kind of pointer a struct and a procedure of its own, so
// that a type that holds itself makes no cycle of generic types.
type odinOutput struct {
	pointers map[string]string // their names, by what they are
	tail     output
	getters  []string
}

func odin(types []*schema.Type, described map[*schema.Type]*tables, name string) []byte {
	o := &odinOutput{pointers: map[string]string{}}
	w := newWalk(dialect{
		words: odinWords, indent: "\t", comment: "//", boolean: "b8", slot: "Asset_Slot",
		record: "%s :: struct #align(%d) {", enum: "%s :: enum %s {", end: "}", tag: "enum u32 {", overlay: "struct #raw_union {",
		assert: "#assert(%s == %d)", sizeOf: "size_of(%s)", alignOf: "align_of(%s)", offsetOf: "offset_of(%s, %s)",
		flags: odinFlags, pointer: o.pointer, inside: func(*walk, *schema.Type) {}, after: o.procedures,
	}, types, described, "NO_SLOT ODIN_ENDIAN asset_open asset_list asset_text asset_optional asset_one")
	if name = identifier(name); odinWords[name] || scopeOf("builtin intrinsics runtime")[name] {
		name += "_schema"
	}
	w.line("// %s\n\npackage %s\n", banner, name)
	w.prelude("odin")
	w.declare(types)
	w.Write(o.tail.Bytes())
	if len(o.getters) > 0 {
		w.line("// Follows a pointer where it lies, as in get(&item.name, sections).\nget :: proc {\n\t%s,\n}\n", strings.Join(o.getters, ",\n\t"))
	}
	for _, check := range w.checks {
		w.line("%s", check)
	}
	return w.Bytes()
}

func odinConstant(w *walk, t *schema.Type, member string) string {
	return w.taken.unique(strings.ToUpper(schema.Snake(t.Name) + "_" + member))
}

func odinFlags(w *walk, t *schema.Type) {
	w.line("%s :: distinct %s", w.names[t], t.Elem.Name)
	for _, v := range t.Values {
		w.doc(0, v.Doc)
		w.line("%s :: %s(%#x)", odinConstant(w, t, v.Name), w.names[t], v.Number)
	}
}

func (o *odinOutput) pointer(w *walk, t *schema.Type) string {
	shape, item, target := shapes[t.Kind], w.typeOf(t.Elem), targets[t.Section]
	key := target + " " + shape + " " + item
	if o.pointers[key] != "" {
		return o.pointers[key]
	}
	name, result := target+"_"+shape+"_"+strings.NewReplacer("[", "", "]", "_").Replace(item), "^"+item
	switch shape {
	case "Text":
		name, result = target+"_Text", "string"
	case "List":
		result = "[]" + item
	}
	name = w.taken.unique(name)
	getter := w.taken.unique("get_" + strings.ToLower(name))
	o.pointers[key], o.getters = name, append(o.getters, getter)
	o.tail.line("%s :: struct {\n\toffset, count: u32,\n}\n", name)
	o.tail.line("%s :: proc(pointer: ^%s, sections: Asset_Sections) -> (%s, Asset_Error) {", getter, name, result)
	o.tail.line("\treturn asset_%s(%s, pointer, .%s, sections)\n}\n", strings.ToLower(shape), item, target)
	return name
}

func odinType(w *walk, t *schema.Type) {
	steps, rules, members := w.tables[t].spell(rowFormats{step: "{%q, %d, %d, %d, %d}",
		rule: "{%d, %s, %s, %d, %d, %d, %d, %d, %q}", side: "{%d, %d, %d, %d, %d, %d}", member: "{%d, %d, %d}"})
	w.line("\n// What the runtime's register_type takes.")
	w.line("%s :: proc() -> Asset_Type {", w.taken.unique("type_of_"+schema.Snake(t.Name)))
	w.rows(1, "@(static) migrations := [?]Asset_Migration{", steps, "}")
	w.rows(1, "@(static) rules := [?]Asset_Rule{", rules, "}")
	w.rows(1, "@(static) members := [?]Asset_Member{", members, "}")
	w.rows(1, "@(static) texts := [?]u8{", w.tables[t].textRows(), "}")
	w.at(1, "return Asset_Type{%q, %#x, %d, %d, nil, %d, &migrations[0], &rules[0], &members[0], &texts[0]}",
		schema.Snake(t.Name), t.Magic, t.Version, t.Size, len(steps)-1)
	w.line("}")
}

func (o *odinOutput) procedures(w *walk, t *schema.Type) {
	name := w.names[t]
	if t.IsAsset() {
		magic, version := odinConstant(w, t, "magic"), odinConstant(w, t, "version")
		w.line("\n%s :: %#x\n%s :: %d\n", magic, t.Magic, version, t.Version)
		w.line("// Checks the header of an asset, and returns its root and sections in place.")
		w.line("%s :: proc(data: []u8) -> (^%s, Asset_Sections, Asset_Error) {", w.taken.unique("open_"+schema.Snake(t.Name)), name)
		w.line("\treturn asset_open(%s, data, %s, %#x, %s)\n}", name, magic, bits.ReverseBytes32(t.Magic), version)
		odinType(w, t)
	}
	for i := 0; t.Kind == schema.Union && i < len(t.Fields); i++ {
		f := t.Fields[i]
		w.line("\n%s :: proc(u: ^%s) -> ^%s {", w.taken.unique(fmt.Sprintf("%s_as_%s", schema.Snake(t.Name), f.Name)), name, w.typeOf(f.Type))
		w.line("\treturn &u.value.%s if u.tag == .%[1]s else nil\n}", w.memberName(f))
	}
}

package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/schema"
)

// C returns a header for each file, with its structs, their layout assertions,
// accessors and validators. The files share one namespace with reserved, the
// names that hand-written headers use.
func C(files []*schema.File, reserved []string) ([][]byte, error) {
	taken := map[string]bool{}
	for _, name := range reserved {
		taken[name] = true
	}
	var headers [][]byte
	for _, f := range files {
		c := cOutput{newOutput(f)}
		c.taken = taken
		if c.header(); c.err != nil {
			return nil, c.err
		}
		headers = append(headers, c.Bytes())
	}
	return headers, nil
}

// CIndex returns the header that includes all others and lists their assets.
func CIndex(files []*schema.File) []byte {
	var o output
	o.line("/* Code generated from the schema files. DO NOT EDIT. */")
	o.line("#ifndef ABUILD_TYPES_H\n#define ABUILD_TYPES_H\n\n#include \"layout.h\"")
	list := ""
	for _, f := range files {
		o.line("#include \"%s.h\"", Stem(f))
		for _, t := range f.Types {
			if t.IsAsset() {
				list += fmt.Sprintf(" \\\n    X(%s, %s)", schema.Snake(t.Name), strings.ToUpper(schema.Snake(t.Name)))
			}
		}
	}
	o.line("\n/* Expands X(name, NAME) for each built-in type of asset. */\n#define AB_BUILTIN_TYPES(X)%s\n\n#endif", list)
	return o.Bytes()
}

type cOutput struct{ *output }

func (c cOutput) header() {
	guard := "ABUILD_" + strings.ToUpper(Stem(c.file)) + "_SCHEMA_H"
	c.line("/* Code generated from %s. DO NOT EDIT. */", c.file.Name)
	c.line("#ifndef %s\n#define %[1]s\n\n#include \"layout.h\"", guard)
	for _, f := range c.file.Imports {
		c.line("#include \"%s.h\"", Stem(f))
	}
	c.line("")
	for _, t := range c.file.Types {
		if c.claim(cType(t), t.Pos); t.Elem == nil {
			c.line("typedef struct %s %[1]s;", cType(t))
		}
	}
	for _, t := range c.file.Types {
		c.line("")
		if c.doc("", t.Doc); t.Elem != nil {
			c.enum(t)
		} else {
			c.record(t)
		}
	}
	for _, t := range c.file.Types {
		for _, f := range t.Fields {
			if f.Type.IsPointer() {
				c.accessor(t, f)
			}
		}
	}
	c.validators()
	c.line("\n#endif")
}

// commentSafe breaks up what would end a comment, open one or be a trigraph.
var commentSafe = strings.NewReplacer("*/", "* /", "/*", "/ *", "??", "? ?")

func (c cOutput) doc(indent, doc string) {
	if doc != "" {
		text := commentSafe.Replace(commentSafe.Replace(doc))
		text = strings.ReplaceAll(text, "\n", "\n"+indent+" * ")
		c.line("%s/* %s */", indent, strings.ReplaceAll(text, "* \n", "*\n"))
	}
}

// cType is the type of t, or of its innermost element if it is a fixed array.
func cType(t *schema.Type) string {
	switch {
	case t.File != nil:
		return "ab_" + schema.Snake(t.Name)
	case t.Kind == schema.Array:
		return cType(t.Elem)
	case t.Kind == schema.Ref:
		return "ab_slot"
	case t.Kind == schema.Bool:
		return "uint8_t"
	case t.Kind == schema.Float && t.Size == 4:
		return "float"
	case t.Kind == schema.Float:
		return "double"
	case t.Section != schema.Static:
		return "ab_span"
	case t.IsPointer():
		return "ab_pointer"
	}
	return goType(t) + "_t"
}

// cWords are the keywords of C and C++, and macros that system headers define.
var cWords = strings.Fields(`alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t
	char16_t char32_t class co_await co_return co_yield compl complex concept const const_cast consteval constexpr
	constinit continue decltype default delete do double dynamic_cast else enum errno explicit export extern false
	far float for friend goto if inline int int8_t int16_t int32_t int64_t interface linux long mutable namespace
	near new noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast
	requires restrict return short signed sizeof small static static_assert static_cast struct switch template this
	thread_local throw true try typedef typeid typename typeof uint8_t uint16_t uint32_t uint64_t union unix
	unsigned using virtual void volatile wchar_t while xor xor_eq`)

func cField(f *schema.Field) string {
	if slices.Contains(cWords, f.Name) {
		return f.Name + "_"
	}
	return f.Name
}

// cMember is the designator of a field in its owner.
func cMember(owner *schema.Type, f *schema.Field) string {
	if owner.Kind == schema.Union {
		return "as." + cField(f)
	}
	return cField(f)
}

func cConstant(t *schema.Type, member string) string { return strings.ToUpper(cType(t) + "_" + member) }

// An enum is macros, since C leaves the size of its own enums open.
func (c cOutput) enum(t *schema.Type) {
	c.line("typedef %s %s;", cType(t.Elem), cType(t))
	for _, v := range t.Values {
		c.doc("", v.Doc)
		c.line("#define %s %du", c.claim(cConstant(t, v.Name), v.Pos), v.Number)
	}
}

// Padding is spelled out, since 32-bit x86 aligns 8-byte fields to 4.
func (c cOutput) pad(from, to int) {
	if from < to {
		c.line("    uint8_t pad%d_[%d];", from, to-from)
	}
}

func (c cOutput) field(indent string, f *schema.Field) {
	lengths := ""
	for t := f.Type; t.Kind == schema.Array; t = t.Elem {
		lengths += fmt.Sprintf("[%d]", t.Len)
	}
	c.doc(indent, docOf(f))
	c.line("%s%s %s%s;", indent, cType(f.Type), cField(f), lengths)
}

func (c cOutput) record(t *schema.Type) {
	name := cType(t)
	c.line("struct %s {", name)
	if t.Kind == schema.Union {
		c.line("    uint32_t tag; /* 0 for no member */")
		c.pad(4, t.Align)
		c.line("    union {")
		for _, f := range t.Fields {
			c.field("        ", f)
		}
		c.line("        uint8_t size_[%d];\n    } as;\n};", t.Size-t.Align)
		for i, f := range t.Fields {
			c.line("#define %s %du", c.claim(cConstant(t, f.Name), f.Pos), i+1)
		}
	} else {
		end := 0
		for _, f := range t.Fields {
			c.pad(end, f.Offset)
			c.field("    ", f)
			end = f.Offset + f.Type.Size
		}
		c.pad(end, t.Size)
		c.line("};")
	}
	if t.IsAsset() {
		c.line("#define %s %#xu", c.claim(cConstant(t, "magic"), t.Pos), t.Magic)
		c.line("#define %s %du", c.claim(cConstant(t, "version"), t.Pos), t.Version)
	}
	c.line("AB_ASSERT_SIZE(%s, %d);", name, t.Size)
	for _, f := range t.Fields {
		c.line("AB_ASSERT_OFFSET(%s, %s, %s, %d);", name, f.Name, cMember(t, f), f.Offset)
	}
}

func (c cOutput) accessor(owner *schema.Type, f *schema.Field) {
	t, result := f.Type, "const "+cType(f.Type.Elem)
	parameters, member := "const "+cType(owner)+" *v", "&v->"+cMember(owner, f)
	call := "ab_pointer_data(" + member + ")"
	if t.Section != schema.Static {
		parameters += fmt.Sprintf(", const void *%s", t.Section)
		call = fmt.Sprintf("ab_span_data(%s, %s)", member, t.Section)
	}
	switch {
	case t.Section == schema.Dynamic && t.Kind != schema.String:
		parameters, result = strings.Replace(parameters, "const void", "void", 1), cType(t.Elem)
		call = fmt.Sprintf("ab_span_mutable(%s, dynamic)", member)
	case t.Kind == schema.String:
		result, call = "const char", "ab_text("+call+")"
	}
	c.line("\nstatic inline %s *%s(%s) {", result, c.claim(cType(owner)+"_"+f.Name, f.Pos), parameters)
	c.line("    return (%s *)%s;\n}", result, call)
}

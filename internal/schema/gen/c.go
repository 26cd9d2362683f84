package gen

import (
	"fmt"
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
	names := &cNames{prefix: runtimePrefix, given: map[cKey]string{}}
	var headers [][]byte
	for _, f := range files {
		c := cOutput{newOutput(f), names}
		c.taken = taken
		if c.header(); c.err != nil {
			return nil, c.err
		}
		headers = append(headers, c.Bytes())
	}
	return headers, nil
}

// cIndex returns the header that includes all others and lists their assets.
func cIndex(files []*schema.File) []byte {
	var o output
	o.line("/* Code generated from the schema files. DO NOT EDIT. */")
	o.line("#ifndef ABUILD_TYPES_H\n#define ABUILD_TYPES_H\n\n#include \"layout.h\"")
	list := ""
	for _, f := range files {
		o.line("#include \"%s.h\"", stemOf(f))
		for _, t := range f.Types {
			if t.IsAsset() {
				list += fmt.Sprintf(" \\\n    X(%s, %s)", schema.Snake(t.Name), strings.ToUpper(schema.Snake(t.Name)))
			}
		}
	}
	o.line("\n/* Expands X(name, NAME) for each built-in type of asset. */\n#define AB_BUILTIN_TYPES(X)%s\n\n#endif", list)
	return o.Bytes()
}

type cOutput struct {
	*output
	*cNames
}

func (c cOutput) header() {
	guard := "ABUILD_" + strings.ToUpper(stemOf(c.file)) + "_SCHEMA_H"
	c.line("/* Code generated from %s. DO NOT EDIT. */", c.file.Name)
	c.line("#ifndef %s\n#define %[1]s\n\n#include \"versions.h\"", guard)
	for _, f := range c.file.Imports {
		c.line("#include \"%s.h\"", stemOf(f))
	}
	c.declarations()
	for _, t := range c.file.Types {
		if t.IsAsset() {
			c.assetType(t, nil)
		}
	}
	c.line("\n#endif")
}

func (c cOutput) declarations() {
	c.line("")
	for _, t := range c.file.Types {
		if name := c.cType(t); t.Elem == nil {
			c.line("typedef struct %s %[1]s;", name)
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

// An enum is macros, since C leaves the size of its own enums open.
func (c cOutput) enum(t *schema.Type) {
	c.line("typedef %s %s;", c.cType(t.Elem), c.cType(t))
	for _, v := range t.Values {
		c.doc("", v.Doc)
		c.line("#define %s %du", c.constant(t, v.Name), v.Number)
	}
}

// Padding is spelled out, since 32-bit x86 aligns 8-byte fields to 4.
func (c cOutput) pad(from, to int) {
	if from < to {
		c.line("    uint8_t pad%d_[%d];", from, to-from)
	}
}

func (c cOutput) field(indent string, owner *schema.Type, f *schema.Field) {
	lengths := ""
	for t := f.Type; t.Kind == schema.Array; t = t.Elem {
		lengths += fmt.Sprintf("[%d]", t.Len)
	}
	c.doc(indent, docOf(f))
	c.line("%s%s %s%s;", indent, c.cType(f.Type), c.fieldName(owner, f), lengths)
}

func (c cOutput) record(t *schema.Type) {
	name := c.cType(t)
	if t.Align == 8 {
		c.line("struct AB_ALIGNED_8 %s {", name)
	} else {
		c.line("struct %s {", name)
	}
	if t.Kind == schema.Union {
		c.line("    uint32_t tag; /* 0 for no member */")
		c.pad(4, t.Align)
		c.line("    union {")
		for _, f := range t.Fields {
			c.field("        ", t, f)
		}
		c.line("        uint8_t size_[%d];\n    } as;\n};", t.Size-t.Align)
		for i, f := range t.Fields {
			c.line("#define %s %du", c.constant(t, f.Name), i+1)
		}
	} else {
		end := 0
		for _, f := range t.Fields {
			c.pad(end, f.Offset)
			c.field("    ", t, f)
			end = f.Offset + f.Type.Size
		}
		c.pad(end, t.Size)
		c.line("};")
	}
	if t.IsAsset() {
		c.line("#define %s %#xu", c.constant(t, "magic"), t.Magic)
		c.line("#define %s %du", c.constant(t, "version"), t.Version)
	}
	c.line("AB_ASSERT_SIZE(%s, %d);\nAB_ASSERT_ALIGNMENT(%[1]s, %[3]d);", name, t.Size, t.Align)
	for _, f := range t.Fields {
		c.line("AB_ASSERT_OFFSET(%s, %s, %s, %d);", name, f.Name, c.member(t, f), f.Offset)
	}
}

func (c cOutput) accessor(owner *schema.Type, f *schema.Field) {
	t, result := f.Type, "const "+c.cType(f.Type.Elem)
	parameters, member := "const "+c.cType(owner)+" *v", "&v->"+c.member(owner, f)
	call := "ab_pointer_data(" + member + ")"
	if t.Section != schema.Static {
		parameters += fmt.Sprintf(", const void *%s", t.Section)
		call = fmt.Sprintf("ab_span_data(%s, %s)", member, t.Section)
	}
	switch {
	case t.Section == schema.Dynamic && t.Kind != schema.String:
		parameters, result = strings.Replace(parameters, "const void", "void", 1), c.cType(t.Elem)
		call = fmt.Sprintf("ab_span_mutable(%s, dynamic)", member)
	case t.Kind == schema.String:
		result, call = "const char", "ab_text("+call+")"
	}
	c.line("\nstatic inline %s *%s(%s) {", result, c.name(cKey{owner, "field", f.Name}, c.stem(owner)+"_"+f.Name), parameters)
	c.line("    return (%s *)%s;\n}", result, call)
}

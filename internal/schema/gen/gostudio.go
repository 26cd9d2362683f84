package gen

import (
	"bytes"
	"fmt"
	"go/format"
	"go/token"
	"strings"

	"github.com/abuild/abuild/internal/schema"
)

// goPreludeNames are those that prelude/go.txt exports.
const goPreludeNames = `Aligned Bool Dynamic ErrByteOrder ErrDamaged ErrMisaligned ErrOutside ErrTooShort ErrType
	ErrVersion List Local NoSlot One Optional Sections Slot Temporary Text`

// goStudio declares an asset's image, where goOutput declares values to write.
type goStudio struct {
	goOutput
	names map[*schema.Type]string
}

func goInPlace(types []*schema.Type, name string) ([]byte, error) {
	o := &output{taken: scopeOf(goPreludeNames)}
	g := goStudio{goOutput{o}, o.taken.nameTypes(types)}
	if name = identifier(name); token.IsKeyword(name) || name == "main" || name == "init" || name == "documentation" || strings.HasSuffix(name, "_test") {
		name += "_schema"
	}
	g.line("// %s\n\n// Package %s reads cooked assets in place.\npackage %[2]s\n", banner, name)
	g.prelude("go")
	for _, t := range types {
		g.line("")
		g.doc(t.Doc)
		switch t.Kind {
		case schema.Struct:
			g.record(t)
		case schema.Union:
			g.union(t)
		default:
			g.enum(t)
		}
	}
	// Some doc comments take the formatter more than one pass to settle.
	text := g.Bytes()
	for range 4 {
		formatted, err := format.Source(text)
		if err != nil || bytes.Equal(formatted, text) {
			return formatted, err
		}
		text = formatted
	}
	return text, nil
}

func (g goStudio) typeOf(t *schema.Type) string {
	switch {
	case t.File != nil:
		return g.names[t]
	case t.Kind == schema.Array:
		return fmt.Sprintf("[%d]%s", t.Len, g.typeOf(t.Elem))
	case t.Kind == schema.Ref:
		return "Slot"
	case t.Kind == schema.Bool:
		return "Bool"
	case t.Kind == schema.String:
		return "Text[" + targets[t.Section] + "]"
	case t.IsPointer():
		return fmt.Sprintf("%s[%s, %s]", shapes[t.Kind], g.typeOf(t.Elem), targets[t.Section])
	}
	return goType(t)
}

func (g goStudio) constant(t *schema.Type, member string) string {
	return g.taken.unique(t.Name + camel(member))
}

func (g goStudio) enum(t *schema.Type) {
	name, cases := g.names[t], ""
	g.line("type %s %s\n\n// The values of %[1]s.\nconst (", name, goType(t.Elem))
	for _, v := range t.Values {
		constant := g.constant(t, v.Name)
		g.doc(v.Doc)
		g.line("%s %s = %d", constant, name, v.Number)
		cases += fmt.Sprintf("case %s:\nreturn %q\n", constant, v.Name)
	}
	g.line(")\n\nvar _ = exactly[unsafe.Sizeof(%s(0))-%d]\n", name, t.Size)
	if t.Kind == schema.Enum {
		g.line("func (v %s) String() string {\nswitch v {\n%s}\nreturn fmt.Sprint(uint64(v))\n}", name, cases)
	}
}

func (g goStudio) assert(t *schema.Type, fields []string, offsets []int) {
	g.line("var (\n_ = exactly[unsafe.Sizeof(%s{})-%d]", g.names[t], t.Size)
	g.line("_ = exactly[unsafe.Alignof(%s{})-min(%d, maxAlign)]", g.names[t], t.Align)
	for i, field := range fields {
		g.line("_ = exactly[unsafe.Offsetof(%s{}.%s)-%d]", g.names[t], field, offsets[i])
	}
	g.line(")\n")
}

func (g goStudio) record(t *schema.Type) {
	var fields []string
	var offsets []int
	taken := scope{}
	g.line("type %s struct {", g.names[t])
	for _, s := range stretches(t) {
		if s.field == nil {
			g.line("_ [%d]byte", s.size)
			continue
		}
		name := taken.unique(camel(s.field.Name))
		fields, offsets = append(fields, name), append(offsets, s.offset)
		g.doc(docOf(s.field))
		g.line("%s %s", name, g.typeOf(s.field.Type))
	}
	g.line("}\n")
	g.assert(t, fields, offsets)
	if t.IsAsset() {
		magic, version, open := g.constant(t, "magic"), g.constant(t, "version"), g.taken.unique("Open"+t.Name)
		g.line("// The first words of each %s.\nconst (\n%s uint32 = %#x\n%s uint32 = %d\n)\n", g.names[t], magic, t.Magic, version, t.Version)
		g.line("// %s checks the header of an asset, and returns its root and sections in place.", open)
		g.line("func %s(data []byte) (*%s, Sections, error) {\nreturn open[%[2]s](data, %s, %s)\n}", open, g.names[t], magic, version)
	}
}

func (g goStudio) union(t *schema.Type) {
	name := g.names[t]
	g.line("type %s struct {\n// Tag is 0 for no member.\nTag uint32", name)
	if t.Align > 4 {
		g.line("_ [%d]byte", t.Align-4)
	}
	g.line("value [%d]uint%d\n}\n", t.Size/t.Align-1, 8*t.Align)
	g.assert(t, []string{"Tag", "value"}, []int{0, t.Align})
	methods := scope{}
	for i, f := range t.Fields {
		tag, method, member := g.constant(t, f.Name), methods.unique("As"+camel(f.Name)), g.typeOf(f.Type)
		g.line("// %s is a tag of %s.\nconst %[1]s uint32 = %[3]d\n", tag, name, i+1)
		g.line("var _ = exactly[unsafe.Sizeof(*new(%s))-%d]\n", member, f.Type.Size)
		g.doc(strings.TrimSpace(method + " returns the member in place, or nil if the union holds another.\n" + docOf(f)))
		g.line("func (u *%s) %s() *%s {\nif u.Tag != %s {\nreturn nil\n}\nreturn (*%[3]s)(unsafe.Pointer(&u.value))\n}\n", name, method, member, tag)
	}
}

package gen

import (
	"fmt"
	"go/format"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/schema"
)

// Go returns the declarations of a file's types for package pkg, which has the
// helpers of internal/cooked.
func Go(f *schema.File, pkg string) ([]byte, error) {
	g := goOutput{newOutput(f)}
	g.line("// Code generated from %s. DO NOT EDIT.\n\npackage %s\n", f.Name, pkg)
	for _, t := range f.Types {
		g.doc(t.Doc)
		if g.claim(t.Name, t.Pos); t.Elem != nil {
			g.enum(t)
		} else {
			g.record(t)
		}
		if t.IsAsset() {
			g.asset(t)
		}
	}
	g.line("func init() {\nsources[%q] = \"\" +", f.Name)
	for line := range strings.Lines(f.Source) {
		if text := strings.TrimSpace(line); text != "" && !strings.HasPrefix(text, "//") {
			g.line("%q +", text+"\n")
		}
	}
	g.line("\"\"\n}")
	if g.err != nil {
		return nil, g.err
	}
	return format.Source(g.Bytes())
}

type goOutput struct{ *output }

func (g goOutput) doc(doc string) {
	for _, line := range docLines(doc) {
		// The formatter would move a line that reads as a build constraint.
		g.line("// %s", strings.ReplaceAll(line, "+build", "+ build"))
	}
}

func camel(snake string) string {
	words := strings.Split(snake, "_")
	for i, w := range words {
		words[i] = strings.ToUpper(w[:1]) + w[1:]
	}
	return strings.Join(words, "")
}

func goType(t *schema.Type) string {
	switch t.Kind {
	case schema.Uint:
		return "uint" + t.Name[1:]
	case schema.Int:
		return "int" + t.Name[1:]
	case schema.Float:
		return "float" + t.Name[1:]
	case schema.Ref:
		return "Ref"
	case schema.String:
		return "string"
	case schema.Array:
		return fmt.Sprintf("[%d]%s", t.Len, goType(t.Elem))
	case schema.List:
		return "[]" + goType(t.Elem)
	case schema.Optional:
		return "*" + goType(t.Elem)
	case schema.Bulk:
		return "Bulk[" + goType(t.Elem) + "]"
	case schema.Box:
		return goType(t.Elem)
	}
	return t.Name
}

func (g goOutput) enum(t *schema.Type) {
	g.line("type %s %s\n\n// The values of %[1]s.\nconst (", t.Name, goType(t.Elem))
	for _, v := range t.Values {
		g.doc(v.Doc)
		g.line("%s %s = %d", g.claim(t.Name+camel(v.Name), v.Pos), t.Name, v.Number)
	}
	g.line(")\n")
	if t.Kind == schema.Flags {
		return
	}
	g.line("var namesOf%s = map[%[1]s]string{", t.Name)
	for _, v := range t.Values {
		g.line("%s: %q,", t.Name+camel(v.Name), v.Name)
	}
	g.line("}\n\nfunc (v %s) String() string { return nameOf(v, namesOf%[1]s) }\n", t.Name)
	g.line("// %s returns the value that the schema calls name.", g.claim("Parse"+t.Name, t.Pos))
	g.line("func Parse%s(name string) (%[1]s, bool) { return valueOf(name, namesOf%[1]s) }\n", t.Name)
}

func (g goOutput) record(t *schema.Type) {
	star := ""
	if t.Kind == schema.Union {
		star = "*"
		g.line("// At most one field of %s is set.", t.Name)
	}
	g.line("type %s struct {", t.Name)
	for _, f := range t.Fields {
		g.doc(docOf(f))
		g.claim(t.Name+"."+camel(f.Name), f.Pos)
		g.line("%s %s%s", camel(f.Name), star, goType(f.Type))
	}
	g.line("}\n")
	if goDefault(t, nil) == "" {
		return
	}
	g.line("// %s returns the schema's defaults, with no reference set.", g.claim("Default"+t.Name, t.Pos))
	g.line("func Default%s() %[1]s {\nreturn %[1]s{", t.Name)
	for _, f := range t.Fields {
		if value := goDefault(f.Type, f.Default); value != "" {
			g.line("%s: %s,", camel(f.Name), value)
		}
	}
	g.line("}\n}\n")
}

// goDefault returns an expression, or "" where the zero value will do.
func goDefault(t *schema.Type, l *schema.Literal) string {
	switch t.Kind {
	case schema.Ref:
		return "NoRef"
	case schema.Box:
		return goDefault(t.Elem, l)
	case schema.Struct:
		for _, f := range t.Fields {
			if goDefault(f.Type, f.Default) != "" {
				return "Default" + t.Name + "()"
			}
		}
	case schema.Array:
		each := goDefault(t.Elem, nil)
		if l == nil && each == "" {
			return ""
		} else if l == nil {
			return fmt.Sprintf("func() (a %s) {\nfor i := range a {\na[i] = %s\n}\nreturn a\n}()", goType(t), each)
		}
		var items []string
		for _, item := range l.Items {
			items = append(items, goDefault(t.Elem, item))
		}
		return goType(t) + "{" + strings.Join(items, ", ") + "}"
	}
	switch {
	case l == nil:
		return ""
	case t.Kind == schema.String:
		return strconv.Quote(l.Text)
	case t.Kind == schema.Bool:
		return l.Text
	case t.Kind == schema.Enum:
		return t.Name + camel(l.Text)
	case t.Kind == schema.Int:
		return strconv.FormatInt(l.Int, 10)
	case t.Kind == schema.Float:
		return strconv.FormatFloat(l.Float, 'g', -1, 8*t.Size)
	}
	return strconv.FormatUint(l.Uint, 10)
}

func (g goOutput) asset(t *schema.Type) {
	g.line("var kindOf%s = addKind(%q, %[1]q, %#[3]x)\n", t.Name, g.file.Name, t.Magic)
	g.line("func (*%s) kind() *kind { return kindOf%[1]s }\n", t.Name)
	g.line("// %s validates and reads an asset of either byte order. Its bulk items", g.claim("Read"+t.Name, t.Pos))
	g.line("// may share data's memory.")
	g.line("func Read%s(data []byte) (*%[1]s, error) { return read(data, new(%[1]s)) }\n", t.Name)
}

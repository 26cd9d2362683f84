package gen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/schema"
)

// validators writes a function for each type that is not plain. Each accepts
// exactly what wire.Validate does, and a test holds them to that.
func (c cOutput) validators() {
	const signature = "static inline int %s(ab_validator *c, const %s *v)"
	var checked []*schema.Type
	c.line("")
	for _, t := range c.file.Types {
		if !t.Plain || t.IsAsset() {
			checked = append(checked, t)
			c.line(signature+";", c.validatorOf(t), c.cType(t))
		}
	}
	for _, t := range checked {
		c.line("\n"+signature+" {", c.validatorOf(t), c.cType(t))
		switch t.Kind {
		case schema.Enum:
			c.line("    (void)c;\n    switch (*v) {")
			for _, v := range t.Values {
				c.line("    case %s:", c.constant(t, v.Name))
			}
			c.line("        return 1;\n    default:\n        return 0;\n    }\n}")
		case schema.Flags:
			c.line("    (void)c;\n    return (*v & ~(uint64_t)%#xu) == 0;\n}", t.Mask())
		default:
			c.checkFields(t)
		}
	}
}

func (c cOutput) checkFields(t *schema.Type) {
	c.line("    (void)c, (void)v;")
	if t.Kind == schema.Union {
		c.line("    if (v->tag > %du) return ab_invalid(c, \"%s\");", len(t.Fields), t.Name)
	}
	for _, f := range t.Fields {
		fail, value := fmt.Sprintf("return ab_invalid(c, \"%s.%s\");", t.Name, f.Name), "v->"+c.member(t, f)
		if t.Kind == schema.Struct {
			c.check(f.Type, value, fail, 1)
		} else if !f.Type.Plain {
			c.line("    if (v->tag == %s) {", c.constant(t, f.Name))
			c.check(f.Type, value, fail, 2)
			c.line("    }")
		}
	}
	c.line("    return 1;\n}")
}

// flatten sees a fixed array, of any rank, as a row of its innermost element.
func flatten(t *schema.Type) (*schema.Type, int) {
	count := 1
	for ; t.Kind == schema.Array; t = t.Elem {
		count *= t.Len
	}
	return t, count
}

// check writes statements that run fail unless the lvalue value is a valid t.
func (c cOutput) check(t *schema.Type, value, fail string, level int) {
	indent := strings.Repeat("    ", level)
	loop := func(count string, elem *schema.Type, items string, level int) {
		indent := strings.Repeat("    ", level)
		c.line("%sfor (size_t i%d = 0; i%[2]d < %s; i%[2]d++) {", indent, level, count)
		c.check(elem, fmt.Sprintf("%s[i%d]", items, level), fail, level+1)
		c.line("%s}", indent)
	}
	switch {
	case t.Plain:
	case t.File != nil:
		c.line("%sif (!%s(c, &%s)) %s", indent, c.validatorOf(t), value, fail)
	case t.Kind == schema.Bool:
		c.line("%sif (%s > 1) %s", indent, value, fail)
	case t.Range != nil:
		c.line("%sif (!ab_%s_within(%s, %s, %s)) %s", indent, [...]string{"uint", "int", "float"}[t.Kind],
			value, cNumber(t, t.Range.Min), cNumber(t, t.Range.Max), fail)
	case t.Kind == schema.Array:
		loop(strconv.Itoa(t.Len), t.Elem, value, level)
	default:
		shape := map[schema.Kind]string{schema.String: "STRING", schema.Optional: "OPTIONAL", schema.Box: "ONE"}[t.Kind]
		if shape == "" {
			shape = "ARRAY"
		}
		enter := "pointer(c, &" + value
		if t.Section != schema.Static {
			enter = fmt.Sprintf("span(c, &%s, AB_SECTION_%s", value, strings.ToUpper(t.Section.String()))
		}
		c.line("%sif (!ab_enter_%s, AB_SHAPE_%s, %d, %d)) %s", indent, enter, shape, t.Elem.Size, t.TargetAlign(), fail)
		if elem, each := flatten(t.Elem); !elem.Plain {
			count := value + ".count"
			if each > 1 {
				count = fmt.Sprintf("(size_t)%s * %d", count, each)
			}
			c.line("%s{\n%[1]s    const %s *p%d = (const %[2]s *)c->target;", indent, c.cType(elem), level)
			loop(count, elem, fmt.Sprintf("p%d", level), level+1)
			c.line("%s}", indent)
		}
		c.line("%sab_leave(c);", indent)
	}
}

func cNumber(t *schema.Type, l *schema.Literal) string {
	switch {
	case t.Kind == schema.Uint:
		return strconv.FormatUint(l.Uint, 10) + "u"
	case t.Kind == schema.Float:
		// With 17 digits an f32 limit keeps its exact value as a double.
		return strconv.FormatFloat(l.Float, 'e', 16, 64)
	case l.Int == -1<<63:
		return "INT64_MIN"
	}
	return strconv.FormatInt(l.Int, 10)
}

package gen

import (
	"fmt"
	"strings"

	"github.com/abuild/abuild/internal/schema"
)

// A dialect spells Zig or Odin, whose declarations have the same outline. Its
// strings are formats.
type dialect struct {
	words           scope // that no field may be named
	indent, comment string
	boolean, slot   string

	record  string // opens a struct, given its name and alignment
	enum    string // opens an enum, given its name and base
	end     string // closes either
	tag     string // opens the enum of a union's tag
	overlay string // opens a union's members
	other   string // lets an enum hold any number, if that must be said
	wide    string // follows a field that is aligned to 8

	assert                    string // given an expression and its value
	sizeOf, alignOf, offsetOf string

	// The rest differs in more than spelling.
	flags   func(w *walk, t *schema.Type)
	pointer func(w *walk, t *schema.Type) string
	inside  func(w *walk, t *schema.Type) // a struct or union, after its fields
	after   func(w *walk, t *schema.Type) // the same, once it is closed
}

// walk writes declarations in a dialect.
type walk struct {
	*output
	dialect
	names  map[*schema.Type]string
	tables map[*schema.Type]*tables
	// checks are the assertions, which go at the end of the file.
	checks []string
}

func newWalk(d dialect, types []*schema.Type, described map[*schema.Type]*tables, reserved string) *walk {
	o := &output{taken: scopeOf(reserved)}
	return &walk{output: o, dialect: d, names: o.taken.nameTypes(types), tables: described}
}

func (w *walk) at(level int, format string, args ...any) {
	w.line(strings.Repeat(w.indent, level)+format, args...)
}

// rows writes the items of an array between the lines that open and close it.
func (w *walk) rows(level int, start string, rows []string, end string) {
	w.at(level, "%s", start)
	for _, row := range rows {
		w.at(level+1, "%s,", row)
	}
	w.at(level, "%s", end)
}

func (w *walk) doc(level int, doc string) {
	w.output.comment(strings.Repeat(w.indent, level)+w.dialect.comment, doc)
}

func (w *walk) check(want int, format string, args ...any) {
	w.checks = append(w.checks, fmt.Sprintf(w.assert, fmt.Sprintf(format, args...), want))
}

func (w *walk) typeOf(t *schema.Type) string {
	switch {
	case t.File != nil:
		return w.names[t]
	case t.Kind == schema.Array:
		return fmt.Sprintf("[%d]%s", t.Len, w.typeOf(t.Elem))
	case t.Kind == schema.Ref:
		return w.slot
	case t.Kind == schema.Bool:
		return w.boolean
	case t.IsPointer():
		return w.pointer(w, t)
	}
	return t.Name
}

// memberName keeps "none" for the tag of a union that holds no member.
func (w *walk) memberName(f *schema.Field) string {
	if f.Name == "none" {
		return "none_"
	}
	return w.words.avoid(f.Name)
}

func (w *walk) declare(types []*schema.Type) {
	for _, t := range types {
		w.line("")
		w.doc(0, t.Doc)
		w.check(t.Size, w.sizeOf, w.names[t])
		switch t.Kind {
		case schema.Flags:
			w.flags(w, t)
		case schema.Enum:
			w.values(t)
		default:
			w.check(t.Align, w.alignOf, w.names[t])
			w.line(w.record, w.names[t], t.Align)
			if t.Kind == schema.Union {
				w.members(t)
			} else {
				w.fields(t)
			}
			w.inside(w, t)
			w.line("%s", w.end)
			w.after(w, t)
		}
	}
	w.line("")
}

func (w *walk) values(t *schema.Type) {
	w.line(w.enum, w.names[t], t.Elem.Name)
	for _, v := range t.Values {
		w.doc(1, v.Doc)
		w.at(1, "%s = %d,", w.words.avoid(v.Name), v.Number)
	}
	if full := t.Size <= 2 && len(t.Values) == 1<<(8*t.Size); w.other != "" && !full {
		w.at(1, "%s", w.other)
	}
	w.line("%s", w.end)
}

func (w *walk) field(level int, name string, f *schema.Field) {
	wide := ""
	if f.Type.Align == 8 {
		wide = w.wide
	}
	w.doc(level, docOf(f))
	w.at(level, "%s: %s%s,", name, w.typeOf(f.Type), wide)
}

func (w *walk) fields(t *schema.Type) {
	for _, s := range stretches(t) {
		if s.field == nil {
			w.at(1, "%s: [%d]u8,", s.padName(), s.size)
			continue
		}
		name := w.words.avoid(s.field.Name)
		w.field(1, name, s.field)
		w.check(s.offset, w.offsetOf, w.names[t], name)
	}
}

func (w *walk) members(t *schema.Type) {
	w.at(1, "tag: %s", w.tag)
	w.at(2, "none = 0,")
	for i, f := range t.Fields {
		w.at(2, "%s = %d,", w.memberName(f), i+1)
	}
	if w.other != "" {
		w.at(2, "%s", w.other)
	}
	w.at(1, "},")
	if t.Align > 4 {
		w.at(1, "pad4_: [%d]u8,", t.Align-4)
	}
	w.at(1, "value: %s", w.overlay)
	for _, f := range t.Fields {
		w.field(2, w.memberName(f), f)
	}
	w.at(2, "size_: [%d]u8,", t.Size-t.Align)
	w.at(1, "},")
	w.check(0, w.offsetOf, w.names[t], "tag")
	w.check(t.Align, w.offsetOf, w.names[t], "value")
}

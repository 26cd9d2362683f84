package schema

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// Spelling returns a use of t as a schema writes it, such as "[]ref Texture".
func (t *Type) Spelling() string {
	switch t.Kind {
	case Array:
		return "[" + strconv.Itoa(t.Len) + "]" + t.Elem.Spelling()
	case List:
		return "[]" + t.Elem.Spelling()
	case Optional:
		return "?" + t.Elem.Spelling()
	case Bulk:
		return "bulk " + t.Elem.Spelling()
	case Box:
		return t.Elem.Spelling()
	case String:
		return "string"
	case Ref:
		if t.Target == "" || typeName().MatchString(t.Target) {
			return strings.TrimSpace("ref " + t.Target)
		}
		return "ref " + strconv.Quote(t.Target)
	}
	return t.Name
}

// MagicText returns an asset's magic as its schema spells it.
func (t *Type) MagicText() string { return string(binary.LittleEndian.AppendUint32(nil, t.Magic)) }

// Heading returns the declaration of t up to its opening brace, with nothing left out.
func (t *Type) Heading() string {
	switch {
	case t.IsAsset():
		return fmt.Sprintf("asset %s %q version %d", t.Name, t.MagicText(), t.Version)
	case t.Kind == Enum:
		return "enum " + t.Name + ": " + t.Elem.Name
	case t.Kind == Flags:
		return "flags " + t.Name + ": " + t.Elem.Name
	case t.Kind == Union:
		return "union " + t.Name
	}
	return "struct " + t.Name
}

// innermost returns the type that a field's @range, @lazy and their like apply to.
func (t *Type) innermost() *Type {
	for t.File == nil && t.Elem != nil && t.Kind != Bulk && t.Kind != String {
		t = t.Elem
	}
	return t
}

// Attributes returns all that follows the field's type, in one fixed order.
func (f *Field) Attributes() string {
	text, inner := f.LastingAttributes(), f.Type.innermost()
	if inner.Range != nil {
		text += fmt.Sprintf(" @range(%s, %s)", inner.Range.Min.Text, inner.Range.Max.Text)
	}
	if f.Type.Reversed {
		text += " @reversed"
	}
	if inner.Mode != "" {
		text += " @" + inner.Mode
	}
	if inner.Hint != "" {
		text += fmt.Sprintf(" @hint(%q)", inner.Hint)
	}
	return strings.TrimSpace(text)
}

// LastingAttributes returns those that reading an old version needs. A range is
// not among them: it may have been widened while that version was current.
func (f *Field) LastingAttributes() string {
	var b strings.Builder
	if f.Default != nil {
		b.WriteString("= ")
		printConstant(&b, f.Type, f.Default)
	}
	if f.Type.Section != Static {
		b.WriteString(" @" + f.Type.Section.String())
	}
	return strings.TrimSpace(b.String() + wasText(f.Was))
}

// Attributes returns all that follows the value's number.
func (v *Value) Attributes() string { return strings.TrimSpace(wasText(v.Was)) }

func wasText(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return ` @was("` + strings.Join(names, `", "`) + `")`
}

func printConstant(b *strings.Builder, t *Type, l *Literal) {
	switch {
	case t.Kind == Box:
		printConstant(b, t.Elem, l)
	case t.Kind == String:
		b.WriteString(strconv.Quote(l.Text))
	case t.Kind == Optional && len(l.Items) == 1:
		printConstant(b, t.Elem, l.Items[0])
	case l.token.kind != markToken:
		b.WriteString(l.Text)
	case t.Kind == Union:
		f := t.Fields[l.Uint-1]
		b.WriteString("{" + f.Name + ": ")
		printConstant(b, f.Type, l.Items[0])
		b.WriteString("}")
	default:
		b.WriteString(l.Text)
		between := ""
		for i, item := range l.Items {
			if item == nil {
				continue
			}
			b.WriteString(between)
			between = ", "
			if t.Kind == Struct {
				b.WriteString(t.Fields[i].Name + ": ")
				printConstant(b, t.Fields[i].Type, item)
			} else {
				printConstant(b, t.Elem, item)
			}
		}
		b.WriteString(closing[l.Text])
	}
}

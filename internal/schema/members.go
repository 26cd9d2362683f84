package schema

import (
	"math/bits"
	"slices"
	"strings"
)

// memberList is what the members read so far have taken.
type memberList struct {
	names   map[string]string // each name, present or earlier, to the member that has it
	numbers map[uint64]string
}

func (p *parser) members(t *Type) {
	taken := &memberList{map[string]string{}, map[uint64]string{}}
	for !p.accept("}") {
		name := p.take(wordToken, `a member's name or "}"`)
		if !memberName().MatchString(name.text) {
			panic(failure{p.errorf(name.pos, "%s cannot name a member", name).WithFix("write it in snake_case, as in %s", snaked(name.text))})
		}
		p.claim(t, taken, name, name.text)
		if len(t.Fields) == maxMembers || len(t.Values) == maxValues {
			panic(failure{p.errorf(name.pos, "%s has over %d members", t.Name, len(t.Fields)+len(t.Values))})
		}
		doc := func() string {
			_ = p.accept(",") || p.accept(";")
			return strings.Trim(name.above+"\n"+p.tokens[p.at-1].beside, "\n")
		}
		if t.Elem != nil {
			v := p.value(t, taken, name)
			v.Doc = doc()
			t.Values = append(t.Values, v)
		} else {
			f := p.field(t, taken, name)
			f.Doc = doc()
			t.Fields = append(t.Fields, f)
		}
	}
	if len(taken.names) == 0 {
		panic(failure{p.errorf(t.Pos, "%s has no members", t.Name)})
	}
}

// claim keeps a name to one member for good, so that old data has one meaning.
func (p *parser) claim(t *Type, taken *memberList, name token, member string) {
	switch other, clash := taken.names[name.text]; {
	case !clash:
		taken.names[name.text] = member
	case other == name.text && name.kind == wordToken:
		panic(failure{p.errorf(name.pos, "%s has two members named %s", t.Name, name.text)})
	case other == member:
		panic(failure{p.errorf(name.pos, "%s already has the name %s", member, name.text)})
	default:
		panic(failure{p.errorf(name.pos, "%s and %s both have or had the name %s", other, member, name.text).
			WithFix("old data could not tell them apart: give one another name")})
	}
}

// was reads the names in @was(...).
func (p *parser) was(t *Type, taken *memberList, member string) (names []string) {
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		old := p.take(stringToken, "an earlier name in quotes")
		if !memberName().MatchString(old.text) || len(old.text) > maxName {
			panic(failure{p.errorf(old.pos, "%s cannot have named a member", old)})
		}
		p.claim(t, taken, old, member)
		names = append(names, old.text)
	}
	p.expect(")")
	return names
}

// value reads a member of an enum or of flags. Without a number it takes the
// next after the one before it, or the next bit.
func (p *parser) value(t *Type, taken *memberList, name token) Value {
	v, pos, most := Value{Name: name.text, Pos: name.pos}, name.pos, ^uint64(0)>>(64-8*t.Elem.Size)
	switch {
	case p.accept("="):
		pos = p.peek().pos
		v.Number = p.whole("a value of "+t.Name, 0, most)
	case len(t.Values) > 0:
		last := t.Values[len(t.Values)-1].Number
		if v.Number = last + 1; t.Kind == Flags {
			v.Number = last << 1
		}
		if v.Number <= last || v.Number > most {
			panic(failure{p.errorf(pos, "%s has no room for %s in a %s", t.Name, v.Name, t.Elem.Name).WithFix("give it a wider type")})
		}
	case t.Kind == Flags:
		v.Number = 1
	}
	if t.Kind == Flags && bits.OnesCount64(v.Number) != 1 {
		panic(failure{p.errorf(pos, "a flag is one bit (1, 2, 4, 8...), not %d", v.Number)})
	}
	if other := taken.numbers[v.Number]; other != "" {
		panic(failure{p.errorf(pos, "%s already has the value %d", other, v.Number)})
	}
	taken.numbers[v.Number] = v.Name
	for p.accept("@") {
		p.expect("was")
		v.Was = append(v.Was, p.was(t, taken, v.Name)...)
	}
	return v
}

func (p *parser) field(t *Type, taken *memberList, name token) *Field {
	if next := p.peek(); !p.accept(":") {
		panic(failure{p.errorf(next.pos, `expected ":" after %s, found %s`, name.text, next).WithFix("a field is written `name: type`, as in `icon: ref Texture`")})
	}
	f := &Field{Name: name.text, Pos: name.pos, Type: p.typeOf(0)}
	if next := p.peek(); p.accept("[") || p.accept("?") {
		panic(failure{p.errorf(next.pos, "%s goes before the type", next).WithFix("write [4]f32, []f32 or ?f32")})
	}
	for {
		switch {
		case f.Default == nil && p.accept("="):
			f.Default = p.literal(0)
		case !p.accept("@"):
			return f
		case p.accept("was"):
			f.Was = append(f.Was, p.was(t, taken, f.Name)...)
		default:
			p.attribute(f)
		}
	}
}

var attributes = []string{"static", "dynamic", "temporary", "reversed", "range", "eager", "lazy", "external", "hint", "was"}

func (p *parser) attribute(f *Field) {
	word := p.take(wordToken, "an attribute's name")
	t, inner := f.Type, f.Type.innermost()
	switch word.text {
	case "static", "dynamic", "temporary":
		if p.placed == f {
			panic(failure{p.errorf(word.pos, "%s is already in the %s section", f.Name, t.Section)})
		}
		if p.placed = f; word.text == "static" {
			return
		}
		if !t.IsPointer() || t.Kind == unresolved {
			f.Type = &Type{Kind: Box, Elem: t, Pos: t.Pos}
		}
		f.Type.Section = Section(slices.Index(attributes, word.text))
	case "reversed":
		if t.Kind != List {
			panic(failure{p.errorf(word.pos, "@reversed applies to a variable array, and %s is none", f.Name)})
		}
		t.Reversed = true
	case "range":
		if inner.Kind > Float || inner.Range != nil {
			panic(failure{p.errorf(word.pos, "@range applies once, to numbers outside bulk data")})
		}
		p.expect("(")
		inner.Range = &Range{Min: p.literal(0)}
		p.expect(",")
		inner.Range.Max = p.literal(0)
		p.expect(")")
	case "eager", "lazy", "external":
		if inner.Kind != Ref || p.moded == f {
			panic(failure{p.errorf(word.pos, "one of @eager, @lazy and @external applies, to references outside bulk data")})
		}
		if p.moded = f; word.text != "eager" {
			inner.Mode = word.text
		}
	case "hint":
		if inner.Kind != Ref || inner.Hint != "" {
			panic(failure{p.errorf(word.pos, "@hint applies once, to references outside bulk data")})
		}
		p.expect("(")
		hint := p.take(stringToken, `a hint in quotes, such as "normal"`)
		if inner.Hint = hint.text; hint.text == "" || len(hint.text) > maxName || !IsText(hint.text) {
			panic(failure{p.errorf(hint.pos, "a hint is text of 1 to %d bytes", maxName)})
		}
		p.expect(")")
	default:
		panic(failure{p.errorf(word.pos, "unknown attribute @%s", word.text).WithFix("there are @%s", strings.Join(attributes, ", @")).Suggest(word.text, attributes)})
	}
}

package schema

import (
	"encoding/binary"
	"math/bits"
	"regexp"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/diag"
)

// maxNesting bounds brackets within one type or constant.
const maxNesting = 16

// These forms keep the names that each language derives valid and distinct.
var (
	typeName   = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
	memberName = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)*$`)
	magicText  = regexp.MustCompile(`^[A-Za-z0-9]{4}$`)
)

// failure carries the first error out of the parser and resolver, by panic.
type failure struct{ *diag.Message }

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.Message
	default:
		panic(r)
	}
}

type parser struct {
	file   *File
	tokens []token
	at     int
}

func (p *parser) errorf(pos Pos, format string, args ...any) *diag.Message {
	return errorAt(p.file.Name, pos, format, args...)
}

func (p *parser) peek() token { return p.tokens[p.at] }

func (p *parser) take(kind tokenKind, what string) token {
	t := p.peek()
	if t.kind != kind {
		panic(failure{p.errorf(t.pos, "expected %s, found %s", what, t)})
	}
	p.at++
	return t
}

func (p *parser) accept(text string) bool {
	t := p.peek()
	if t.text != text || t.kind == stringToken {
		return false
	}
	p.at++
	return true
}

func (p *parser) expect(text string) {
	if t := p.peek(); !p.accept(text) {
		panic(failure{p.errorf(t.pos, "expected %q, found %s", text, t)})
	}
}

func (p *parser) whole(what string, least, most uint64) uint64 {
	t := p.take(numberToken, what)
	digits, base := integerDigits(t.text)
	n, err := strconv.ParseUint(digits, base, 64)
	if err != nil || n < least || n > most {
		panic(failure{p.errorf(t.pos, "%s must be a whole number from %d to %d, not %s", what, least, most, t.text)})
	}
	return n
}

// integerDigits never chooses octal: 010 is ten.
func integerDigits(text string) (string, int) {
	if hex, ok := strings.CutPrefix(text, "0x"); ok {
		return hex, 16
	}
	return text, 10
}

// parse fills in the file's types, and returns its imports.
func (p *parser) parse() (imports []token) {
	for p.accept("import") {
		imports = append(imports, p.take(stringToken, "a file's name in quotes"))
	}
	for p.peek().kind != endToken {
		p.file.Types = append(p.file.Types, p.declaration())
	}
	return imports
}

func (p *parser) declaration() *Type {
	const words = "asset, struct, union, enum or flags"
	word := p.take(wordToken, words)
	kind, ok := map[string]Kind{"asset": Struct, "struct": Struct, "union": Union, "enum": Enum, "flags": Flags}[word.text]
	if word.text == "import" {
		panic(failure{p.errorf(word.pos, "imports go before all declarations")})
	} else if !ok {
		panic(failure{p.errorf(word.pos, "expected %s, found %s", words, word).
			Suggest(word.text, []string{"asset", "struct", "union", "enum", "flags"})})
	}
	name := p.take(wordToken, "a type's name")
	if !typeName.MatchString(name.text) {
		panic(failure{p.errorf(name.pos, "%s cannot name a type", name).WithFix("write it in CamelCase, as in TextureMip")})
	}
	t := &Type{Kind: kind, Name: name.text, Doc: word.above, File: p.file, Pos: name.pos}
	switch word.text {
	case "asset":
		magic := p.take(stringToken, `a magic of four letters, such as "ITEM"`)
		if !magicText.MatchString(magic.text) {
			panic(failure{p.errorf(magic.pos, "a magic is four letters or digits, not %s", magic)})
		}
		t.Magic = binary.LittleEndian.Uint32([]byte(magic.text))
		p.expect("version")
		t.Version = uint32(p.whole("a version", 1, 1<<32-1))
	case "enum", "flags":
		p.expect(":")
		base := p.take(wordToken, "u8, u16, u32 or u64")
		if t.Elem = builtin(base.text, base.pos); t.Elem == nil || t.Elem.Kind != Uint {
			panic(failure{p.errorf(base.pos, "expected u8, u16, u32 or u64, found %s", base)})
		}
	}
	p.expect("{")
	beside := p.tokens[p.at-1].beside
	p.members(t)
	if t.Doc == "" {
		t.Doc = beside + p.tokens[p.at-1].beside
	}
	return t
}

func (p *parser) members(t *Type) {
	seen := map[string]bool{}
	for !p.accept("}") {
		name := p.take(wordToken, `a member's name or "}"`)
		if !memberName.MatchString(name.text) {
			panic(failure{p.errorf(name.pos, "%s cannot name a member", name).WithFix("write it in snake_case, as in base_color")})
		}
		if seen[name.text] {
			panic(failure{p.errorf(name.pos, "%s has two members named %s", t.Name, name.text)})
		}
		seen[name.text] = true
		doc := func() string {
			p.accept(",")
			return strings.Trim(name.above+"\n"+p.tokens[p.at-1].beside, "\n")
		}
		if t.Elem != nil {
			t.Values = append(t.Values, Value{Name: name.text, Pos: name.pos, Number: p.value(t), Doc: doc()})
		} else {
			f := p.field(name)
			f.Doc = doc()
			t.Fields = append(t.Fields, f)
		}
	}
	if len(seen) == 0 {
		panic(failure{p.errorf(t.Pos, "%s has no members", t.Name)})
	}
}

func (p *parser) value(t *Type) uint64 {
	p.expect("=")
	pos := p.peek().pos
	n := p.whole("a value of "+t.Name, 0, ^uint64(0)>>(64-8*t.Elem.Size))
	if t.Kind == Flags && bits.OnesCount64(n) != 1 {
		panic(failure{p.errorf(pos, "a flag is one bit (1, 2, 4, 8...), not %d", n)})
	}
	if other := t.NameOf(n); other != "" {
		panic(failure{p.errorf(pos, "%s already has the value %d", other, n)})
	}
	return n
}

func (p *parser) field(name token) *Field {
	p.expect(":")
	f := &Field{Name: name.text, Pos: name.pos, Type: p.typeOf(0)}
	for {
		if f.Default == nil && p.accept("=") {
			f.Default = p.literal(0)
		} else if p.accept("@") {
			p.attribute(f)
		} else {
			return f
		}
	}
}

func (p *parser) attribute(f *Field) {
	word := p.take(wordToken, "an attribute's name")
	t := f.Type
	switch word.text {
	case "dynamic", "temporary":
		if t.Section != Static {
			panic(failure{p.errorf(word.pos, "%s is already in the %s section", f.Name, t.Section)})
		}
		if !t.IsPointer() || t.Kind == unresolved {
			f.Type = &Type{Kind: Box, Elem: t, Pos: t.Pos}
		}
		f.Type.Section = map[string]Section{"dynamic": Dynamic, "temporary": Temporary}[word.text]
	case "reversed":
		if t.Kind != List {
			panic(failure{p.errorf(word.pos, "@reversed applies to a variable array, and %s is none", f.Name)})
		}
		t.Reversed = true
	case "range":
		for t.Elem != nil && t.Kind != Bulk && t.Kind != String {
			t = t.Elem
		}
		if t.Kind > Float || t.Range != nil {
			panic(failure{p.errorf(word.pos, "@range applies once, to numbers outside bulk data")})
		}
		p.expect("(")
		t.Range = &Range{Min: p.literal(0)}
		p.expect(",")
		t.Range.Max = p.literal(0)
		p.expect(")")
	default:
		panic(failure{p.errorf(word.pos, "unknown attribute @%s", word.text).
			Suggest(word.text, []string{"dynamic", "temporary", "reversed", "range"})})
	}
}

func (p *parser) nest(depth int) int {
	if depth == maxNesting {
		panic(failure{p.errorf(p.peek().pos, "this nests more than %d deep", maxNesting)})
	}
	return depth + 1
}

func (p *parser) typeOf(depth int) *Type {
	depth = p.nest(depth)
	t := &Type{Pos: p.peek().pos}
	switch {
	case p.accept("["):
		if t.Kind = List; !p.accept("]") {
			t.Kind, t.Len = Array, int(p.whole("an array's length", 1, maxSize))
			p.expect("]")
		}
		t.Elem = p.typeOf(depth)
	case p.accept("?"):
		t.Kind, t.Elem = Optional, p.typeOf(depth)
	case p.accept("bulk"):
		t.Kind, t.Elem = Bulk, p.typeOf(depth)
	case p.accept("string"):
		t.Kind, t.Elem = String, builtin("u8", t.Pos)
	case p.accept("ref"):
		t.Kind = Ref
		if next := p.peek(); next.kind == wordToken && typeName.MatchString(next.text) {
			t.Target = next.text
			p.at++
		}
	default:
		name := p.take(wordToken, "a type")
		if b := builtin(name.text, t.Pos); b != nil {
			return b
		}
		t.Kind, t.Name = unresolved, name.text
	}
	return t
}

func (p *parser) literal(depth int) *Literal {
	depth = p.nest(depth)
	t := p.peek()
	l := &Literal{Text: t.text, token: t}
	if p.accept("[") {
		for !p.accept("]") {
			l.Items = append(l.Items, p.literal(depth))
			p.accept(",")
		}
		return l
	}
	if t.kind == markToken || t.kind == endToken {
		panic(failure{p.errorf(t.pos, "expected a constant, found %s", t)})
	}
	p.at++
	return l
}

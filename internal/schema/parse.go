package schema

import (
	"encoding/binary"
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lazy"
)

// These forms keep the names that each language derives valid and distinct.
var (
	typeName   = lazy.Regexp(`^[A-Z][A-Za-z0-9]*$`)
	memberName = lazy.Regexp(`^[a-z][a-z0-9]*(_[a-z0-9]+)*$`)
	magicText  = lazy.Regexp(`^[A-Za-z0-9]{4}$`)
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
	// The last fields to have named a section, and a mode of reference.
	placed, moded *Field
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
		if p.accept(";"); len(imports) == MaxFiles {
			panic(failure{p.errorf(imports[MaxFiles-1].pos, "a schema is at most %d files", MaxFiles)})
		}
	}
	for p.peek().kind != endToken {
		p.file.Types = append(p.file.Types, p.declaration())
		p.accept(";")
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
			Suggest(word.text, []string{"asset", "struct", "union", "enum", "flags", "import"})})
	}
	name := p.take(wordToken, "a type's name")
	if !typeName().MatchString(name.text) {
		panic(failure{p.errorf(name.pos, "%s cannot name a type", name).WithFix("write it in CamelCase, as in %s", camelled(name.text))})
	}
	t := &Type{Kind: kind, Name: name.text, Doc: word.above, File: p.file, Pos: name.pos}
	switch word.text {
	case "asset":
		p.identity(t)
	case "enum", "flags":
		if t.Elem = builtin("u32", t.Pos); p.accept(":") {
			base := p.take(wordToken, "u8, u16, u32 or u64")
			if t.Elem = builtin(base.text, base.pos); t.Elem == nil || t.Elem.Kind != Uint {
				panic(failure{p.errorf(base.pos, "expected u8, u16, u32 or u64, found %s", base)})
			}
		}
	default:
		if next := p.peek(); next.kind == stringToken || next.text == "version" {
			panic(failure{p.errorf(next.pos, "only an asset has a magic and a version").WithFix("write `asset %s`", t.Name)})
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

// identity reads an asset's magic and version, either of which may be left out.
func (p *parser) identity(t *Type) {
	magic := magicOf(t.Name)
	if given := p.peek(); given.kind == stringToken {
		if p.at++; !magicText().MatchString(given.text) {
			panic(failure{p.errorf(given.pos, "a magic is four letters or digits, not %s", given).WithFix("leave it out, and one is made from the name")})
		}
		magic = given.text
	}
	t.Magic, t.Version = binary.LittleEndian.Uint32([]byte(magic)), 1
	if p.accept("version") {
		t.Version = uint32(p.whole("a version", 1, 1<<32-1))
	} else if next := p.peek(); next.kind == wordToken || next.kind == numberToken {
		panic(failure{p.errorf(next.pos, `expected "version" or "{", found %s`, next).WithFix("write it as in `asset %s version 2 {`", t.Name)})
	}
}

// magicOf makes a magic from a name. Shipped data has these, so it can never
// change. Its small first letter keeps it apart from the built-in types'.
func magicOf(name string) string {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	h := fnv.New32a()
	_, _ = h.Write([]byte(name))
	n := h.Sum32()
	return string([]byte{name[0] | 0x20, digits[n%62], digits[n/62%62], digits[n/62/62%62]})
}

// camelled and snaked respell a name for a suggestion.
func camelled(name string) (camel string) {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' }) {
		camel += strings.ToUpper(word[:1]) + word[1:]
	}
	if !typeName().MatchString(camel) {
		return "TextureMip"
	}
	return camel
}

func snaked(name string) string {
	snake := strings.Join(strings.FieldsFunc(Snake(name), func(r rune) bool { return r == '_' }), "_")
	if !memberName().MatchString(snake) {
		return "base_color"
	}
	return snake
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
		if next := p.peek(); next.kind == wordToken && typeName().MatchString(next.text) {
			t.Target = next.text
			p.at++
		} else if next.kind == stringToken {
			if p.at++; !memberName().MatchString(next.text) || len(next.text) > maxName {
				panic(failure{p.errorf(next.pos, "%s is no type of a pak's entry", next).WithFix("write it in snake_case, as in %q", snaked(next.text))})
			}
			t.Target = next.text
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

var closing = map[string]string{"[": "]", "{": "}"}

func (p *parser) literal(depth int) *Literal {
	depth = p.nest(depth)
	t := p.peek()
	l := &Literal{Text: t.text, token: t}
	if p.accept("[") || p.accept("{") {
		for !p.accept(closing[t.text]) {
			var key token
			if t.text == "{" {
				if key = p.take(wordToken, `a member's name or "}"`); !p.accept("=") {
					p.expect(":")
				}
			}
			item := p.literal(depth)
			item.key = key
			l.Items = append(l.Items, item)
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

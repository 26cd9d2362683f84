package bindgen

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/schema"
)

var (
	unread = regexp.MustCompile(`(?s:/\*.*?\*/)|(?s:#ifdef __cplusplus.*?#endif)|(?m:^#(?:.*\\\r?\n)*.*)`)
	token  = regexp.MustCompile(`\w+|\S`)
	word   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// parser reads the little of C that the headers use, and refuses the rest. After a
// fault it has no more tokens, which ends every loop.
type parser struct {
	*api
	tokens []string
	err    error
}

func (a *api) parse(header string) error {
	var getters output
	for _, name := range a.assets {
		getters.line("const ab_%s *ab_get_%[1]s(const ab_store *store, ab_handle handle);", schema.Snake(name))
	}
	header = strings.Replace(unread.ReplaceAllString(header, " "), "AB_BUILTIN_TYPES(AB_DECLARE_GETTER)", getters.String(), 1)
	p := &parser{api: a, tokens: token.FindAllString(header, -1)}
	for len(p.tokens) > 0 {
		if p.accept("typedef") {
			p.typedef()
		} else if f := p.declarator(p.base()); p.accept("(") {
			a.functions = append(a.functions, variable{f.name, p.function(f.of)})
		} else {
			p.fail("a function")
		}
		p.expect(";")
	}
	return p.err
}

func (p *parser) fail(wanted string) {
	if p.err == nil {
		p.err = fmt.Errorf("the bindings' generator wants %s at %q: write it as the other headers do",
			wanted, strings.Join(p.tokens[:min(len(p.tokens), 12)], " "))
	}
	p.tokens = nil
}

func (p *parser) accept(text string) bool {
	found := len(p.tokens) > 0 && p.tokens[0] == text
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail(text)
	}
}

// take returns the next token if it is valid.
func (p *parser) take(wanted string, valid func(string) bool) (text string) {
	if len(p.tokens) == 0 || !valid(p.tokens[0]) {
		p.fail(wanted)
		return ""
	}
	text, p.tokens = p.tokens[0], p.tokens[1:]
	return text
}

func (p *parser) name() string { return p.take("a name", word.MatchString) }

func (p *parser) typedef() {
	d := &declaration{}
	switch {
	case p.accept("enum"):
		p.name()
		p.expect("{")
		for more := true; more; more = p.accept(",") {
			if d.values = append(d.values, p.name()); p.accept("=") {
				p.expect(strconv.Itoa(len(d.values) - 1))
			}
		}
		p.expect("}")
		d.name = p.name()
	case p.accept("struct"):
		p.name()
		for open := p.accept("{"); open && p.err == nil && !p.accept("}"); p.expect(";") {
			base := p.base()
			for more := true; more; more = p.accept(",") {
				d.fields = append(d.fields, p.declarator(base))
			}
		}
		d.name = p.name()
	default:
		v := p.declarator(p.base())
		d.name, d.alias = v.name, v.of
	}
	p.types, p.named[d.name] = append(p.types, d), d
}

func (p *parser) base() *cType {
	t := &cType{constant: p.accept("const")}
	t.name = p.take("a type that is declared above", func(name string) bool {
		_, primitive := primitives[name]
		return primitive || name == "void" || p.named[name] != nil || p.cooked[name] != ""
	})
	return t
}

func (p *parser) declarator(t *cType) variable {
	for p.accept("*") {
		t = &cType{kind: pointer, elem: t, constant: p.accept("const")}
	}
	if p.accept("(") {
		p.expect("*")
		name := p.name()
		p.expect(")")
		p.expect("(")
		return variable{name, p.function(t)}
	}
	name := p.name()
	if p.accept("[") {
		t = &cType{kind: array, elem: t}
		p.take("a length", func(text string) bool {
			t.length, _ = strconv.Atoi(text)
			return t.length > 0
		})
		p.expect("]")
	}
	return variable{name, t}
}

// function reads parameters, whose parenthesis is open.
func (p *parser) function(result *cType) *cType {
	f := &cType{kind: function, elem: result}
	if len(p.tokens) > 1 && p.tokens[1] == ")" {
		p.expect("void")
	} else {
		for more := true; more; more = p.accept(",") {
			v := p.declarator(p.base())
			if v.of.kind == array {
				v.of.kind = pointer
			}
			f.parameters = append(f.parameters, v)
		}
	}
	p.expect(")")
	return f
}

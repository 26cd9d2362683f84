// Package query parses the expressions of `abuild query`.
//
//	expression = term { operator term }
//	term       = word | "(" expression ")" | function "(" arguments ")"
//
// As in Bazel, the operators have one precedence and group from the left.
package query

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/abuild/abuild/internal/diag"
)

// Op is what an expression does.
type Op int

// The operations, with their operands.
const (
	Word      Op = iota // none
	Deps                // X
	Rdeps               // UNIVERSE, X; or X alone
	Somepath            // FROM, TO
	Kind                // X
	Union               // two
	Intersect           // two
	Except              // two
)

// Unbounded is the depth of a call that gives none.
const Unbounded = -1

// maxTerms bounds an expression, and so the depth of the stack that evaluates it.
const maxTerms = 10000

// Expr is an expression.
type Expr struct {
	Op       Op
	Operands []*Expr
	Word     string // a label or pattern
	Depth    int
	Kind     *regexp.Regexp
}

var operators = map[string]Op{"+": Union, "union": Union, "^": Intersect, "intersect": Intersect, "-": Except, "except": Except}

var functions = map[string]struct {
	op          Op
	least, most int // operands
	usage       string
}{
	"deps":     {Deps, 1, 1, "deps(X) or deps(X, DEPTH)"},
	"rdeps":    {Rdeps, 1, 2, "rdeps(X) or rdeps(UNIVERSE, X), with any DEPTH last"},
	"somepath": {Somepath, 2, 2, "somepath(FROM, TO)"},
	"kind":     {Kind, 1, 1, "kind(PATTERN, X)"},
}

type token struct {
	text   string
	at     int
	quoted bool
}

func (t token) is(text string) bool { return !t.quoted && t.text == text }

func (t token) isWord() bool {
	_, isOperator := operators[t.text]
	return t.quoted || t.text != "" && !isOperator && !strings.Contains("(),", t.text)
}

func (t token) String() string {
	if t.is("") {
		return "the end"
	}
	return strconv.Quote(t.text)
}

type parser struct {
	text   string
	tokens []token // the last is empty, and is never taken
	terms  int
}

// Parse reads an expression. Its error points at the fault.
func Parse(text string) (*Expr, error) {
	p := &parser{text: text}
	if err := p.scan(); err != nil {
		return nil, err
	}
	e, err := p.expression()
	if t := p.tokens[0]; err == nil && !t.is("") {
		return nil, p.errorAt(t.at, "want an operator or the end, not %s", t).WithFix("join sets with +, ^ or -, and quote a label that has spaces or brackets")
	}
	return e, err
}

func (p *parser) errorAt(at int, format string, args ...any) *diag.Message {
	column := utf8.RuneCountInString(p.text[:at])
	m := diag.Errorf("", "query, column %d: %s", column+1, fmt.Sprintf(format, args...))
	m.Notes = []string{strings.NewReplacer("\n", " ", "\t", " ").Replace(p.text), strings.Repeat(" ", column) + "^"}
	return m
}

func (p *parser) scan() error {
	endsWord := func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune("(),", c) }
	for rest := p.text; ; {
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		t := token{at: len(p.text) - len(rest)}
		switch {
		case rest == "":
			p.tokens = append(p.tokens, t)
			return nil
		case rest[0] == '"' || rest[0] == '\'':
			if t.text, rest, t.quoted = strings.Cut(rest[1:], rest[:1]); !t.quoted {
				return p.errorAt(t.at, "this quote is never closed")
			}
		default:
			end := strings.IndexFunc(rest, endsWord)
			if end < 0 {
				end = len(rest)
			}
			t.text, rest = rest[:max(end, 1)], rest[max(end, 1):]
		}
		p.tokens = append(p.tokens, t)
	}
}

func (p *parser) take(text string) bool {
	found := p.tokens[0].is(text)
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *parser) expression() (*Expr, error) {
	left, err := p.term()
	for err == nil {
		op, isOperator := operators[p.tokens[0].text]
		if !isOperator || !p.take(p.tokens[0].text) {
			return left, nil
		}
		var right *Expr
		right, err = p.term()
		left = &Expr{Op: op, Operands: []*Expr{left, right}}
	}
	return nil, err
}

func (p *parser) term() (*Expr, error) {
	t := p.tokens[0]
	if p.terms++; p.terms > maxTerms {
		return nil, p.errorAt(t.at, "there are over %d terms", maxTerms)
	}
	if p.take("(") {
		e, err := p.expression()
		if err == nil && !p.take(")") {
			err = p.errorAt(p.tokens[0].at, `want ")", not %s`, p.tokens[0])
		}
		return e, err
	}
	if !t.isWord() {
		return nil, p.errorAt(t.at, "want a label, a pattern or a function, not %s", t)
	}
	if p.tokens = p.tokens[1:]; !t.quoted && p.take("(") {
		return p.call(t)
	}
	return &Expr{Word: t.text}, nil
}

func (p *parser) call(name token) (*Expr, error) {
	f, known := functions[name.text]
	if !known {
		names := slices.Sorted(maps.Keys(functions))
		return nil, p.errorAt(name.at, "no function %s", name).WithFix("there are %s", strings.Join(names, ", ")).Suggest(name.text, names)
	}
	want := func(what string) error {
		return p.errorAt(p.tokens[0].at, "want %s, not %s", what, p.tokens[0]).WithFix("write %s", f.usage)
	}
	e := &Expr{Op: f.op, Depth: Unbounded}
	if t := p.tokens[0]; f.op == Kind {
		if !t.isWord() {
			return nil, want("a kind")
		}
		var err error
		if e.Kind, err = regexp.Compile(t.text); err != nil {
			return nil, p.errorAt(t.at, "%v", err)
		}
		if p.tokens = p.tokens[1:]; !p.take(",") {
			return nil, want(`","`)
		}
	}
	for {
		operand, err := p.expression()
		if err != nil {
			return nil, err
		}
		e.Operands = append(e.Operands, operand)
		full, hasDepth := len(e.Operands) == f.most, f.op == Deps || f.op == Rdeps
		if full && !hasDepth || !p.take(",") {
			break
		}
		if depth, err := strconv.ParseUint(p.tokens[0].text, 10, 31); hasDepth && err == nil && p.take(p.tokens[0].text) {
			e.Depth = int(depth)
			break
		} else if full {
			return nil, want("a depth of 0 or more")
		}
	}
	if len(e.Operands) < f.least {
		return nil, want(`","`)
	}
	if !p.take(")") {
		return nil, want(`")"`)
	}
	return e, nil
}

package glsl

import (
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/lazy"
)

// macro is what is known of a name at some point of the text.
type macro struct {
	defined  bool
	unsure   bool // only the compiler can tell whether it is defined, and as what
	function bool
	body     string
}

type macros map[string]macro

func (m macros) lookup(name string) macro {
	known, ok := m[name]
	if !ok {
		known.unsure = strings.HasPrefix(name, "GL_") || name == "VULKAN" || name == "__VERSION__" || name == "__LINE__" || name == "__FILE__"
	}
	return known
}

var conditionToken = lazy.Regexp(`\w+|&&|\|\||<<|>>|[<>=!]=|\S`)

// maxTokens bounds the work and the recursion of one condition.
const maxTokens = 1024

// condition evaluates the expression of an #if. It gives up on anything doubtful,
// wrong ones too, and then the compiler decides or reports.
type condition struct {
	macros macros
	tokens []string
	spent  int
	unsure bool
}

func (m macros) evaluate(text string) (value, sure bool) {
	c := &condition{macros: m}
	c.expand(text)
	v := c.binary(1)
	return v != 0, !c.unsure && len(c.tokens) == 0
}

func (c *condition) expand(text string) {
	if c.spent += 1 + len(text)/16; c.spent > maxTokens {
		c.unsure = true
		return
	}
	tokens := conditionToken().FindAllString(text, -1)
	for i := 0; i < len(tokens) && !c.unsure; i++ {
		token := tokens[i]
		if token == "defined" {
			if rest := tokens[i+1:]; len(rest) >= 3 && rest[0] == "(" && rest[2] == ")" {
				token, i = rest[1], i+3
			} else if len(rest) > 0 {
				token, i = rest[0], i+1
			}
			m := c.macros.lookup(token)
			c.unsure = m.unsure || token == "defined" || leadingWord(token) == ""
			c.tokens = append(c.tokens, strconv.Itoa(int(truth(m.defined))))
			continue
		}
		switch m := c.macros.lookup(token); {
		case leadingWord(token) == "" || token[0] <= '9':
			c.tokens = append(c.tokens, token)
		case m.unsure || m.function:
			c.unsure = true
		case m.defined:
			c.expand(m.body)
		default:
			c.tokens = append(c.tokens, "0")
		}
	}
}

func truth(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

func (c *condition) next() (token string) {
	if len(c.tokens) > 0 {
		token, c.tokens = c.tokens[0], c.tokens[1:]
	}
	return token
}

func (c *condition) unary() int32 {
	switch token := c.next(); token {
	case "!":
		return truth(c.unary() == 0)
	case "~":
		return ^c.unary()
	case "-":
		return -c.unary()
	case "+":
		return c.unary()
	case "(":
		v := c.binary(1)
		c.unsure = c.next() != ")" || c.unsure
		return v
	default:
		v, err := strconv.ParseInt(token, 0, 32)
		c.unsure = c.unsure || err != nil
		return int32(v)
	}
}

var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

func (c *condition) binary(least int) int32 {
	a := c.unary()
	for len(c.tokens) > 0 && precedence[c.tokens[0]] >= least {
		op := c.next()
		b := c.binary(precedence[op] + 1)
		if b == 0 && (op == "/" || op == "%") || (b < 0 || b > 31) && (op == "<<" || op == ">>") {
			c.unsure = true
			continue
		}
		a = apply(op, a, b)
	}
	return a
}

func apply(op string, a, b int32) int32 {
	switch op {
	case "||":
		return truth(a != 0 || b != 0)
	case "&&":
		return truth(a != 0 && b != 0)
	case "|":
		return a | b
	case "^":
		return a ^ b
	case "&":
		return a & b
	case "<<":
		return a << b
	case ">>":
		return a >> b
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "%":
		return a % b
	case "!=":
		return truth(a != b)
	}
	return truth(a == b && strings.HasSuffix(op, "=") || a < b && op[0] == '<' || a > b && op[0] == '>')
}

package query

import (
	"fmt"
	"strings"
	"testing"
)

// spell writes an expression in full brackets, with every word quoted.
func spell(e *Expr) string {
	quote := func(word string) string {
		if !strings.Contains(word, `"`) {
			return `"` + word + `"`
		} else if !strings.Contains(word, "'") {
			return "'" + word + "'"
		}
		return word // It was bare.
	}
	var args []string
	if e.Op == Kind {
		args = append(args, quote(e.Kind.String()))
	}
	for _, operand := range e.Operands {
		args = append(args, spell(operand))
	}
	switch e.Op {
	case Word:
		return quote(e.Word)
	case Union, Intersect, Except:
		return "(" + strings.Join(args, map[Op]string{Union: " + ", Intersect: " ^ ", Except: " - "}[e.Op]) + ")"
	}
	if e.Depth != Unbounded {
		args = append(args, fmt.Sprint(e.Depth))
	}
	return map[Op]string{Deps: "deps", Rdeps: "rdeps", Somepath: "somepath", Kind: "kind"}[e.Op] + "(" + strings.Join(args, ", ") + ")"
}

var good = map[string]string{
	"//a:b-c+d.png":                 `"//a:b-c+d.png"`,
	"a + b ^ c except d":            `((("a" + "b") ^ "c") - "d")`,
	"a union (b intersect c)":       `("a" + ("b" ^ "c"))`,
	"deps( //... ,2)":               `deps("//...", 2)`,
	"rdeps(a, 1)":                   `rdeps("a", 1)`,
	"rdeps(a, '1')":                 `rdeps("a", "1")`,
	"rdeps(a, b, 0)":                `rdeps("a", "b", 0)`,
	"kind('a|b', somepath(x,y))":    `kind("a|b", somepath("x", "y"))`,
	`"my (1).png" - 'union' - it's`: `(("my (1).png" - "union") - "it's")`,
	"deps":                          `"deps"`,
}

var bad = map[string]string{
	"":                         "column 1: want a label, a pattern or a function, not the end",
	"dpes(a)":                  "did you mean deps?",
	"deps(a":                   `column 7: want ")", not the end`,
	"deps(a, -1)":              "column 9: want a depth of 0 or more",
	"somepath(a)":              "write somepath(FROM, TO)",
	"somepath(a, b, c)":        `want ")", not ","`,
	"kind(a)":                  `want ","`,
	"kind('[', a)":             "missing closing ]",
	"é b":                      `column 3: want an operator or the end, not "b"`,
	"a + 'b":                   "column 5: this quote is never closed",
	"a +":                      "not the end",
	strings.Repeat("(", 20000): "over 10000 terms",
}

func TestParse(t *testing.T) {
	for text, want := range good {
		if e, err := Parse(text); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := spell(e); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
	for text, want := range bad {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %.200v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range good {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := Parse(text)
		if err != nil || len(text) > maxTerms/2 {
			return
		}
		if again, err := Parse(spell(e)); err != nil || spell(again) != spell(e) {
			t.Errorf("%q, spelled %q, reads differently: %v", text, spell(e), err)
		}
	})
}

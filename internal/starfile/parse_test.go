package starfile

import (
	"regexp"
	"testing"

	"go.starlark.net/syntax"
)

func TestOnlyWhatCanBeNothingButAPathKeepsItsBackslashes(t *testing.T) {
	for written, want := range map[string]string{
		`"art\sub\tree.png"`: `art\sub\tree.png`, `'tex\2k\rock.png'`: `tex\2k\rock.png`, `"\\nas\share\\x"`: `\\nas\share\x`,
		`"a.txt\nb.txt"`: "a.txt\nb.txt", `"caf\u00e9.png"`: "café.png", `"a\0b"`: "a\x00b", "\"\x1c\" and \"a\\s\"": "\x1c",
	} {
		file, err := Parse("ASSETS", []byte(written))
		if err != nil {
			t.Errorf("%s: %v", written, err)
			continue
		}
		var got []any
		syntax.Walk(file, func(n syntax.Node) bool {
			if literal, ok := n.(*syntax.Literal); ok {
				got = append(got, literal.Value)
			}
			return true
		})
		if got[0] != want {
			t.Errorf("%s: got %q, want %q", written, got[0], want)
		}
	}
}

func TestErrorsSayHowTheTextWasTyped(t *testing.T) {
	for text, want := range map[string]string{
		"x = “a”":                          `:1:5: this is a smart quote`,
		"x = 1\ny = [\"a”, \"b\"]":         `:2:8: this is a smart quote`,
		"x = [\"it’s\", ‘b’] # “c”":        `:1:14: this is a smart quote.*\n  type a straight ' `,
		"x = \x93a\x94":                    `:1:5: this is a smart quote`,
		"x = “a” +":                        `:1:5: this is a smart quote`,
		"x = \"it’s\" 1":                   `:1:\d+: got int literal`,
		"x = 1\n\x00y = 2":                 `:2: this line has a zero byte`,
		"x = 「1」":                          `:1:5: this is a full-width 「\n  type a plain \[ `,
		"x = [1、2]":                        `:1:7: this is a full-width 、`,
		"x = `a`":                          `:1:5: .*\n  type a straight " `,
		"x = [\n\"a\"\n\"b\"]":             `:3:\d+: .*\n  is a comma missing`,
		"f(a = 1\nb = 2)":                  `:2:\d+: .*\n  is a comma missing`,
		"x = –1":                           `:1:5: this is a word processor's dash`,
		"f（1）":                             `:1:2: this is a full-width （\n  type a plain \( `,
		"x = 1\n\ufeffy = 2":               `:2:1: this is an invisible character, U\+FEFF`,
		"if x:\n\u3000y = 2":               `:2:1: this is an unusual space, U\+3000`,
		"# \xe9\nx = \"caf\xe9.png\"":      `:2: this line is not in UTF-8`,
		"caf\xe9 = 1":                      `:1: this line is not in UTF-8`,
		"{\\rtf1\\ansi":                    `:1: this is a word processor's document`,
		`x = ["art\", "b"]`:                `:1:\d+: a \\ at the end of a string`,
		`x = "sed 's/\./_/' $<"`:           `:1:5: invalid escape sequence \\\.\n  write paths with /`,
		`x = ["a\s.png", "b\s.png"] oops!`: `:1:32: `,
	} {
		if _, err := Parse("ASSETS", []byte(text)); err == nil || !regexp.MustCompile("^ASSETS"+want).MatchString(err.Error()) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

package schema

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/abuild/abuild/internal/diag"
)

type tokenKind int

const (
	endToken tokenKind = iota
	wordToken
	numberToken
	stringToken
	markToken
)

type token struct {
	kind tokenKind
	text string // a string's is unquoted
	pos  Pos
	// above holds the comment lines right above the token, if it starts a line;
	// beside holds the comment that follows it on its line.
	above, beside string
}

func (t token) String() string {
	if t.kind == endToken {
		return "the end of the file"
	}
	return strconv.Quote(t.text)
}

func errorAt(file string, pos Pos, format string, args ...any) *diag.Message {
	m := diag.Errorf(file, format, args...)
	m.Line, m.Column = pos.Line, pos.Column
	return m
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool { return c == '_' || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

// scan splits a file into tokens, the last of which is an endToken.
func scan(file, source string) ([]token, error) {
	var tokens []token
	var above []string
	var pos Pos
	for line := range strings.SplitSeq(source, "\n") {
		pos = Pos{pos.Line + 1, 1}
		if strings.TrimSpace(line) == "" {
			above = nil
		}
		for first := true; line != ""; {
			t, n := token{pos: pos}, 1
			switch c := line[0]; {
			case c == ' ' || c == '\t':
			case strings.HasPrefix(line, "\u00a0"): // as pasted from a web page
				n = len("\u00a0")
			case strings.HasPrefix(line, "//"):
				n = len(line)
				if text := commentText(line); first {
					above = append(above, text)
				} else {
					tokens[len(tokens)-1].beside = text
				}
			case c == '"':
				quoted, err := strconv.QuotedPrefix(line)
				if err != nil {
					return nil, errorAt(file, pos, "this string is not closed on its line, or has a bad escape")
				}
				t.kind, n = stringToken, len(quoted)
				t.text, _ = strconv.Unquote(quoted)
			case isDigit(c) || c == '-':
				for n < len(line) && (isWordByte(line[n]) || line[n] == '.' ||
					line[n-1]|0x20 == 'e' && (line[n] == '-' || line[n] == '+')) {
					n++
				}
				t.kind, t.text = numberToken, line[:n]
			case isWordByte(c):
				for n < len(line) && isWordByte(line[n]) {
					n++
				}
				if t.kind, t.text = wordToken, line[:n]; n > maxName {
					return nil, errorAt(file, pos, "this name is over %d letters long", maxName)
				}
			case strings.IndexByte("{}[]():,;=?@", c) >= 0:
				t.kind, t.text = markToken, line[:1]
			default:
				return nil, unexpected(file, pos, line)
			}
			if t.kind != endToken {
				t.above, above, first = strings.Join(above, "\n"), nil, false
				tokens = append(tokens, t)
			}
			pos.Column += utf8.RuneCountInString(line[:n])
			line = line[n:]
		}
	}
	return append(tokens, token{pos: pos}), nil
}

func unexpected(file string, pos Pos, rest string) *diag.Message {
	r, _ := utf8.DecodeRuneInString(rest)
	m := errorAt(file, pos, "unexpected character %q", r)
	switch {
	case strings.HasPrefix(rest, "<<<<<<<"):
		m.Text, m.Fix = "a merge left a conflict here", "resolve it"
	case r == '#' || r == '/':
		m.Fix = "a comment starts with //"
	case strings.ContainsRune("'“”‘’", r):
		m.Fix = `put text between plain double quotes: "text"`
	case r == '<':
		m.Fix = "write []T for a list, ?T for an optional, and `ref Texture` for a reference"
	case r == '.':
		m.Fix = "a number starts with a digit, as 0.5 does, and an enum's member is written alone"
	case r == '|':
		m.Fix = "write flags as a list: [stacks, cursed]"
	}
	return m
}

// commentText keeps only what is printable, since docs go into generated source.
func commentText(comment string) string {
	text := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, strings.TrimLeft(comment, "/"))
	return strings.TrimRight(strings.TrimPrefix(text, " "), " ")
}

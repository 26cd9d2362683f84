package textfile

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/abuild/abuild/internal/diag"
)

// Lookalike describes a character that arrives with pasted text, and passes for a plain
// one or for none.
type Lookalike struct {
	Name  string // as in "a no-break space"
	Plain string // what was meant
}

// eastAsian is what Chinese and Japanese input methods type for these keys.
var eastAsian = map[rune]string{'「': "[", '」': "]", '【': "[", '】': "]", '、': ",", '。': "."}

// LookalikeOf reports whether c is one.
func LookalikeOf(c rune) (Lookalike, bool) {
	const curly = "a smart quote (a word processor's curly quote)"
	l := Lookalike{}
	switch {
	case c < utf8.RuneSelf:
	case strings.ContainsRune("“”„‟«»″＂", c):
		l = Lookalike{curly, `"`}
	case strings.ContainsRune("‘’‚‛´′＇", c):
		l = Lookalike{curly, "'"}
	case c == '\u00a0' || c == '\u202f':
		l = Lookalike{"a no-break space, as copied from a web page", " "}
	case unicode.IsSpace(c):
		l = Lookalike{fmt.Sprintf("an unusual space, %U", c), " "}
	case strings.ContainsRune("‐‑‒–—−", c):
		l = Lookalike{"a word processor's dash, " + string(c), "-"}
	case c == '…':
		l = Lookalike{"an ellipsis", "..."}
	case '！' <= c && c <= '～':
		l = Lookalike{"a full-width " + string(c), string(c - '！' + '!')}
	case eastAsian[c] != "":
		l = Lookalike{"a full-width " + string(c), eastAsian[c]}
	case unicode.Is(unicode.Cf, c):
		l = Lookalike{fmt.Sprintf("an invisible character, %U", c), ""}
	}
	return l, l.Name != ""
}

// Plain returns the text with what was meant in place of each lookalike.
func Plain(text string) string {
	var b strings.Builder
	for _, c := range text {
		if l, ok := LookalikeOf(c); ok {
			b.WriteString(l.Plain)
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}

// Fix says how to be rid of it.
func (l Lookalike) Fix() string {
	switch l.Plain {
	case "":
		return "delete it, or type the line again"
	case " ":
		return "type a plain space in its place"
	case `"`, "'":
		return "type a straight " + l.Plain + " in its place, and turn smart quotes off in your editor"
	}
	return "type a plain " + l.Plain + " in its place"
}

// BlamePasted returns the error, with no file, for a lookalike that is the cause of a
// syntax error on a line, or nil. failsAt parses a text, and returns the line of its
// error, or zero. A lookalike in a string or a comment is rightly there, so
// one is blamed only if the parser gets further without it.
func BlamePasted(text []byte, line, column int, failsAt func([]byte) int) *diag.Message {
	start := 0
	for n := 1; n < line && bytes.IndexByte(text[start:], '\n') >= 0; n++ {
		start += bytes.IndexByte(text[start:], '\n') + 1
	}
	row, _, _ := bytes.Cut(text[start:], []byte("\n"))
	chars := runes(row)
	const mostTries = 16
	for tries, i := 0, len(chars)-1; i >= 0 && tries < mostTries; i-- {
		if _, ok := LookalikeOf(chars[i]); !ok {
			continue
		}
		// The last one at which the mending must start is the first that is at fault.
		tries++
		plain := string(chars[:i]) + Plain(string(chars[i:]))
		if at := failsAt(bytes.Join([][]byte{text[:start], []byte(plain), text[start+len(row):]}, nil)); at == 0 || at > line {
			return pastedAt(chars, line, i+1)
		}
	}
	if 0 < column && column <= len(chars) { // The line has another fault too.
		return pastedAt(chars, line, column)
	}
	return nil
}

func pastedAt(chars []rune, line, column int) *diag.Message {
	l, ok := LookalikeOf(chars[column-1])
	if !ok {
		return nil
	}
	return &diag.Message{Line: line, Column: column, Text: "this is " + l.Name, Fix: l.Fix()}
}

// runes knows the quotes and spaces of the Windows code pages, which are not UTF-8.
func runes(row []byte) (chars []rune) {
	for len(row) > 0 {
		c, size := utf8.DecodeRune(row)
		if known, ok := windowsPunctuation[row[0]]; ok && size == 1 {
			c = known
		}
		chars, row = append(chars, c), row[size:]
	}
	return chars
}

var windowsPunctuation = map[byte]rune{0x84: '„', 0x91: '‘', 0x92: '’', 0x93: '“', 0x94: '”', 0x96: '–', 0x97: '—', 0xa0: '\u00a0'}

// NotUTF8 is the error, with no file, for a line in another encoding.
func NotUTF8(line int) *diag.Message {
	return &diag.Message{Line: line, Text: "this line is not in UTF-8", Fix: `save the file as UTF-8 or UTF-16: in Notepad, choose one of those in place of "ANSI"`}
}

// CheckRich returns the error, with no file, for a word processor's document, or nil.
func CheckRich(text []byte) *diag.Message {
	if bytes.HasPrefix(text, []byte(`{\rtf`)) || bytes.HasPrefix(text, []byte("PK\x03\x04")) {
		return &diag.Message{Line: 1, Text: "this is a word processor's document", Fix: "save it as plain text: in TextEdit, choose Format > Make Plain Text"}
	}
	return nil
}

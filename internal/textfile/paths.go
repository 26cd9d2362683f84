package textfile

import (
	"bytes"
	"iter"
	"strings"

	"github.com/abuild/abuild/internal/lazy"
)

// escapes are the letters that follow a backslash to give the characters \a to \r.
const escapes = "abtnvfr"

// Slashed returns a path that was typed with backslashes, with slashes. That includes
// those that a parser took for escapes: "art\tree.png" arrives with a tab in it.
func Slashed(path string) string {
	if !strings.ContainsFunc(path, func(c rune) bool { return c == '\\' || '\a' <= c && c <= '\r' }) {
		return path
	}
	var b strings.Builder
	for _, c := range []byte(path) {
		switch {
		case c == '\\':
			b.WriteByte('/')
		case '\a' <= c && c <= '\r':
			b.Write([]byte{'/', escapes[c-'\a']})
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

var (
	// A backslash is followed by a name, a glob, or the end. Commands and regular
	// expressions have one of the characters that are left out, or start with an escape.
	pathShape = lazy.Regexp(`^(\\\\)?[^\\"<>|$^\n\t]+(\\\\?(\.\.|\.?[^\\"'<>|$^\s.+?)\]}/-])[^\\"<>|$^\n\t]*)*(\\\\?)?$`)
	// A message or a line of a file, as in "See C:\Tools\n".
	endsInEscape  = lazy.Regexp(`\\[nrt]$`)
	validEscape   = lazy.Regexp(`\\([abtnvfr\\0-7]|x[0-7][[:xdigit:]]|u[[:xdigit:]]{4}|U000[[:xdigit:]]{5})`)
	numberedChild = lazy.Regexp(`[^\\]\\([1-7]|0.*(\.[[:alnum:]]+|\*)$|x(64|[1-7]\d\d)([^\\]|\\[^x]|$))`)
	codePoint     = lazy.Regexp(`\\(\\|u[[:xdigit:]]{4}|U000[[:xdigit:]]{5})`)
)

// IsTypedPath reports whether what stands between a string's quotes has the shape of
// a path, with a single backslash between two of its names.
func IsTypedPath(body []byte) bool {
	return bytes.IndexByte(codePoint().ReplaceAll(body, nil), '\\') >= 0 && pathShape().Match(body) && !endsInEscape().Match(body)
}

// IsOnlyAPath reports whether a typed path cannot be read as text with escapes, even
// by way of Slashed: it has one that is unknown, or a name that would be taken
// for a character's number, as "2k" and "x64" would.
func IsOnlyAPath(body []byte) bool {
	return IsTypedPath(body) && (bytes.IndexByte(validEscape().ReplaceAll(body, nil), '\\') >= 0 || numberedChild().Match(body))
}

// Separators yields the offset of each backslash of a typed path that stands for
// itself. A pair stands for one, except at the start of a server's name.
func Separators(body []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < len(body); i++ {
			if i > 0 && bytes.HasPrefix(body[i:], []byte(`\\`)) {
				i++
			} else if body[i] == '\\' && !yield(i) {
				return
			}
		}
	}
}

// Strings yields the start and end of what stands between the quotes of each string of
// Starlark or TOML that is on one line and has escapes. rawQuote, if not zero, is the
// quote inside which a backslash is no escape.
func Strings(text []byte, rawQuote byte) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i := 0; i < len(text); i++ {
			switch c := text[i]; c {
			case '#':
				for i < len(text) && text[i] != '\n' {
					i++
				}
			case '"', '\'':
				start := i + 1
				var plain bool
				i, plain = closingQuote(text, i, c != rawQuote)
				if plain && !hasPrefixLetter(text[:start-1]) && bytes.IndexByte(text[start:i], '\\') >= 0 && !yield(start, i) {
					return
				}
			}
		}
	}
}

// closingQuote returns the offset of the last byte of the string that opens at i, and
// whether that is closed, has one quote on each side, and can have escapes.
func closingQuote(text []byte, i int, escaped bool) (end int, plain bool) {
	quote := text[i : i+1]
	if i+2 < len(text) && text[i+1] == text[i] && text[i+2] == text[i] {
		quote = text[i : i+3]
	}
	for i += len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\' && escaped:
			i++
		case text[i] == '\n' && len(quote) == 1:
			return i, false
		case bytes.HasPrefix(text[i:], quote):
			return i + len(quote) - 1, len(quote) == 1 && escaped
		}
	}
	return len(text), false
}

// hasPrefixLetter reports whether a string that follows is raw, or is bytes.
func hasPrefixLetter(before []byte) bool {
	word := before[len(bytes.TrimRight(before, "abcdefghijklmnopqrstuvwxyz")):]
	return string(word) == "r" || string(word) == "b" || string(word) == "rb"
}

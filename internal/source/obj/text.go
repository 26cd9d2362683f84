package obj

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/abuild/abuild/internal/lazy"
)

// Error is a fault in a file, or a warning about one.
type Error struct {
	Line int    // 0 for the whole file
	Text string // starts with "is " when about the whole file
	Fix  string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return "the file " + e.Text
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Text)
}

func errorf(line int, format string, args ...any) *Error {
	return &Error{Line: line, Text: fmt.Sprintf(format, args...), Fix: "mend that line, or export the model again"}
}

// plain returns text without its byte order mark, and UTF-16 as UTF-8.
func plain(data []byte) ([]byte, error) {
	if len(data) >= 2 {
		big := data[0] == 0xfe && data[1] == 0xff || data[0] == 0 && data[1] != 0
		if little := data[0] == 0xff && data[1] == 0xfe || data[0] != 0 && data[1] == 0; big || little {
			var err error
			if data, err = unicode.UTF16(unicode.Endianness(little), unicode.UseBOM).NewDecoder().Bytes(data); err != nil {
				return nil, &Error{Text: "is damaged UTF-16", Fix: "save it as UTF-8"}
			}
		}
	}
	// Files that were joined have a mark in the middle, and old programs end a file
	// with Ctrl-Z or a C string's zero.
	data = bytes.TrimRight(data, "\x00\x1a\r\n")
	if mark := []byte("\ufeff"); bytes.Contains(data, mark) {
		data = bytes.ReplaceAll(data, mark, nil)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, &Error{Text: "is binary, and Wavefront's formats are text", Fix: "export the model as Wavefront OBJ"}
	}
	return data, nil
}

// statement is a line, with those that continue it.
type statement struct {
	line    int
	keyword []byte
	rest    []byte
}

func statements(text []byte) iter.Seq[*statement] {
	return func(yield func(*statement) bool) {
		var s statement
		var joined []byte
		number, end := 0, -1 // end is that of the run up to the next \n
		next := func() []byte {
			if end < 0 {
				if end = bytes.IndexByte(text, '\n'); end < 0 {
					end = len(text)
				}
			}
			length, skip := end, end+1
			if i := bytes.IndexByte(text[:end], '\r'); i >= 0 && i < end-1 {
				length, skip = i, i+1
			}
			line := trim(text[:length])
			text, end = text[min(skip, len(text)):], end-skip
			number++
			return line
		}
		for len(text) > 0 {
			line := next()
			s.line = number
			if continues(line) && line[0] != '#' {
				for joined = joined[:0]; continues(line); line = next() {
					joined = append(append(joined, line[:len(line)-1]...), ' ')
				}
				joined = append(joined, line...)
				line = trim(joined)
			}
			s.rest = line
			if s.keyword = s.word(); len(s.keyword) > 0 && !yield(&s) {
				return
			}
		}
	}
}

// continues knows that a backslash can be the second byte of a Shift JIS letter.
func continues(line []byte) bool {
	n := len(line)
	return n > 0 && line[n-1] == '\\' && (n == 1 || line[n-2] < utf8.RuneSelf)
}

func trim(b []byte) []byte {
	for len(b) > 0 && b[0] <= ' ' {
		b = b[1:]
	}
	for len(b) > 0 && b[len(b)-1] <= ' ' {
		b = b[:len(b)-1]
	}
	return b
}

// word takes the next word, which is empty at the end.
func (s *statement) word() []byte {
	rest, end := s.rest, 0
	for end < len(rest) && rest[end] > ' ' {
		end++
	}
	word := rest[:end]
	for end < len(rest) && rest[end] <= ' ' {
		end++
	}
	s.rest = rest[end:]
	return word
}

// dropComment is not for names, in which 3ds Max puts a #.
func (s *statement) dropComment() {
	// Microsoft's C library prints a NaN as 1.#IND.
	for i := bytes.IndexByte(s.rest, '#'); i >= 0 && i < len(s.rest); i++ {
		if s.rest[i] == '#' && !bytes.HasSuffix(s.rest[:i], []byte("1.")) {
			s.rest = s.rest[:i]
		}
	}
}

// numbers reads from least to len(into) numbers, and ignores any more.
func (s *statement) numbers(into []float32, least int) (count int, err error) {
	for s.dropComment(); count < len(into) && len(s.rest) > 0; count++ {
		word := s.word()
		var ok bool
		if into[count], ok = number(word); !ok {
			return 0, errorf(s.line, "%.40q is not a number", word)
		}
	}
	if count < least {
		return 0, errorf(s.line, "%s has %d numbers, and needs %d", s.keyword, count, least)
	}
	return count, nil
}

var (
	tens = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}
	// How the C libraries print what is not finite.
	notFinite = lazy.Regexp(`^[-+]?(?i:nan(\(\w*\))?|inf(inity)?|1\.#(IND|INF|QNAN|SNAN|IO|QO|J)0*)$`)
)

// number also takes the decimal comma that some locales make exporters write.
func number(word []byte) (float32, bool) {
	digits, sign := word, 1.0
	if len(digits) > 0 && digits[0] == '-' {
		digits, sign = digits[1:], -1
	}
	whole, count, point := int64(0), 0, -1
	for _, c := range digits {
		if c-'0' <= 9 && count < len(tens)-1 {
			whole, count = whole*10+int64(c-'0'), count+1
		} else if c == '.' && point < 0 {
			point = count
		} else {
			return rareNumber(word)
		}
	}
	if point < 0 {
		point = count
	}
	return float32(sign * float64(whole) / tens[count-point]), count > 0
}

func rareNumber(word []byte) (float32, bool) {
	if bytes.ContainsAny(word, "#nNxX_") {
		return math.Float32frombits(0x7fc00000), notFinite().Match(word)
	}
	v, err := strconv.ParseFloat(strings.Replace(string(word), ",", ".", 1), 32)
	return float32(v), err == nil || errors.Is(err, strconv.ErrRange)
}

// name returns text as UTF-8. The formats state no encoding, and Windows-1252 is
// the likeliest other one.
func name(text []byte) string {
	if utf8.Valid(text) {
		return string(text)
	}
	runes := make([]rune, len(text))
	for i, c := range text {
		if runes[i] = charmap.Windows1252.DecodeByte(c); runes[i] == utf8.RuneError {
			runes[i] = rune(c)
		}
	}
	return string(runes)
}

// Path is another file, as a line names it.
type Path struct {
	Line int
	// Readings are what the name may be in UTF-8, likeliest first, with forward
	// slashes. There is at least one.
	Readings []string
}

func newPath(line int, text []byte) Path {
	if n := len(text); n > 2 && text[0] == '"' && text[n-1] == '"' && bytes.Count(text, []byte(`"`)) == 2 {
		text = text[1 : n-1]
	}
	p := Path{Line: line, Readings: []string{name(text)}}
	if !utf8.Valid(text) {
		for _, e := range []encoding.Encoding{charmap.Windows1251, charmap.Windows1250, japanese.ShiftJIS, simplifiedchinese.GBK, korean.EUCKR} {
			if decoded, err := e.NewDecoder().String(string(text)); err == nil && !strings.ContainsRune(decoded, utf8.RuneError) && !slices.Contains(p.Readings, decoded) {
				p.Readings = append(p.Readings, decoded)
			}
		}
	}
	for i, reading := range p.Readings {
		p.Readings[i] = strings.ReplaceAll(reading, `\`, "/")
	}
	return p
}

package meta

import (
	"bytes"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/textfile"
)

// text is a file with one byte for each of its code units, so that a place in it
// is a place in the file. Keys and GUIDs are ASCII, and the rest need not be read.
type text struct {
	ascii []byte
	mark  int    // the length of the byte order mark, which ascii leaves out
	unit  []byte // how the file spells "a"
}

func scan(data []byte) *text {
	head := data[:min(len(data), 4)]
	t := &text{mark: len(textfile.Encode(nil, head))}
	t.unit = textfile.Encode([]byte("a"), head)[t.mark:]
	if len(t.unit) == 1 {
		t.ascii = data[t.mark:]
		return t
	}
	low := bytes.IndexByte(t.unit, 'a')
	for rest := data[t.mark:]; len(rest) >= 2; rest = rest[2:] {
		if rest[1-low] == 0 {
			t.ascii = append(t.ascii, rest[low])
		} else {
			t.ascii = append(t.ascii, 0x80)
		}
	}
	return t
}

// replace returns data with other text between two places of t.ascii.
func (t *text) replace(data []byte, start, end int, with string) []byte {
	out := slices.Clone(data[:t.mark+start*len(t.unit)])
	for _, c := range []byte(with) {
		out = append(out, bytes.Replace(t.unit, []byte("a"), []byte{c}, 1)...)
	}
	return append(out, data[t.mark+end*len(t.unit):]...)
}

// lineAt returns where the line at start ends, and where the next starts.
func (t *text) lineAt(start int) (end, next int) {
	n := bytes.IndexAny(t.ascii[start:], "\r\n")
	switch end = start + n; {
	case n < 0:
		return len(t.ascii), len(t.ascii)
	case bytes.HasPrefix(t.ascii[end:], []byte("\r\n")):
		return end, end + 2
	}
	return end, end + 1
}

func (t *text) lineEnd() string {
	end, next := t.lineAt(0)
	return string(t.ascii[end:next])
}

// afterDirectives returns where YAML allows the first key: past any "%YAML" and "---".
func (t *text) afterDirectives() (start int) {
	for bytes.HasPrefix(t.ascii[start:], []byte("%")) || bytes.HasPrefix(t.ascii[start:], []byte("---")) {
		end, next := t.lineAt(start)
		if end == next {
			break
		}
		start = next
	}
	return start
}

// field is a line "key: value".
type field struct {
	value      string // without quotes or a comment
	line       int
	start, end int // of the value, and of the line
}

// fields finds a key of the top level. Unity indents the guid lines that name other
// files, so an indented key counts only where it is the file's first word.
func (t *text) fields(key string) (found []field) {
	const padding = " \t\"'"
	start := len(t.ascii) - len(bytes.TrimLeft(t.ascii, " \t"))
	for line := 1; start < len(t.ascii); line++ {
		end, next := t.lineAt(start)
		name, rest, ok := bytes.Cut(t.ascii[start:end], []byte(":"))
		if ok && bytes.EqualFold(bytes.TrimRight(name, " \t"), []byte(key)) {
			rest = bytes.TrimLeft(rest, padding)
			value, _, _ := strings.Cut(string(rest), "#")
			found = append(found, field{strings.TrimRight(value, padding), line, end - len(rest), end})
		}
		start = next
	}
	return found
}

package move

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/abuild/abuild/internal/diag"
)

const maxText = 256 << 20

// document is a text file that may be edited. Edits are made to its text as parsers
// see it, and reach the file as splices, so that every other byte stays: mixed line
// ends and letters in no known encoding too.
type document struct {
	name  string // before the move
	saved []byte // nil for a file that is made
	text  string // as textfile.Decode gives it
	edits []*edit

	order  byteOrder // nil unless it is UTF-16
	latin  bool      // Windows-1252
	mark   int       // the length of the byte order mark
	starts []int     // of the lines
	last   position  // that was looked up, since a program may write a whole level on one line
}

type position struct{ line, column, offset int }

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// edit replaces a range of a document's text.
type edit struct {
	start, end int
	text       string
	off        bool
	// trial, if set, says that only evaluating can tell whether the edit is right, and
	// is the same for those that likely stand or fall together.
	trial string
}

// newDocument takes text that is not UTF-8 for Windows-1252 if it may be that.
func newDocument(name string, saved []byte, mayBeLatin bool) *document {
	d := &document{name: name, saved: saved}
	switch {
	case len(saved) < 2:
	case saved[0] == 0xff && saved[1] == 0xfe, saved[0] != 0 && saved[1] == 0:
		d.order = binary.LittleEndian
	case saved[0] == 0xfe && saved[1] == 0xff, saved[0] == 0 && saved[1] != 0:
		d.order = binary.BigEndian
	}
	if first, size := d.char(saved); first == "\ufeff" {
		d.mark = size
	}
	d.latin = mayBeLatin && d.order == nil && !utf8.Valid(saved)
	if d.text = string(saved[d.mark:]); d.order != nil || d.latin || strings.Contains(d.text, "\r") {
		var text strings.Builder
		for rest := saved[d.mark:]; len(rest) > 0; {
			c, size := d.next(rest)
			text.WriteString(c)
			rest = rest[size:]
		}
		d.text = text.String()
	}
	d.starts = []int{0}
	for i := range len(d.text) {
		if d.text[i] == '\n' {
			d.starts = append(d.starts, i+1)
		}
	}
	return d
}

// char decodes the first character of saved bytes, and returns how many it took.
func (d *document) char(saved []byte) (string, int) {
	switch {
	case len(saved) == 0:
		return "", 0
	case d.latin:
		return string(charmap.Windows1252.DecodeByte(saved[0])), 1
	case d.order == nil:
		_, size := utf8.DecodeRune(saved)
		return string(saved[:size]), size
	case len(saved) == 1:
		return string(utf8.RuneError), 1
	}
	c := rune(d.order.Uint16(saved))
	if utf16.IsSurrogate(c) && len(saved) >= 4 {
		if pair := utf16.DecodeRune(c, rune(d.order.Uint16(saved[2:]))); pair != utf8.RuneError {
			return string(pair), 4
		}
	}
	return string(c), 2
}

// next is char, with any line end as \n.
func (d *document) next(saved []byte) (string, int) {
	c, size := d.char(saved)
	if c != "\r" {
		return c, size
	} else if after, more := d.char(saved[size:]); after == "\n" {
		size += more
	}
	return "\n", size
}

// offset returns where a character is, given its line and column from 1.
func (d *document) offset(line, column int) int {
	c := &d.last
	if c.line != line || column < c.column/2 {
		*c = position{line, 1, d.starts[min(max(line, 1), len(d.starts))-1]}
	}
	for ; c.column < column && c.offset < len(d.text); c.column++ {
		_, size := utf8.DecodeRuneInString(d.text[c.offset:])
		c.offset += size
	}
	for ; c.column > max(column, 1); c.column-- {
		_, size := utf8.DecodeLastRuneInString(d.text[:c.offset])
		c.offset -= size
	}
	return c.offset
}

func (d *document) line(offset int) int {
	i, _ := slices.BinarySearch(d.starts, offset+1)
	return i
}

func (d *document) replace(start, end int, text string) *edit {
	e := &edit{start: start, end: end, text: text}
	d.edits = append(d.edits, e)
	return e
}

// inForce returns edits in order, less those that are off or lie inside another.
func inForce(edits []*edit) (all []*edit) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(x, y *edit) int { return cmp.Compare(x.start, y.start) })
	for _, e := range edits {
		if !e.off && (len(all) == 0 || e.start >= all[len(all)-1].end) {
			all = append(all, e)
		}
	}
	return all
}

// excerpt returns a range of the text with those of the edits that lie in it.
func (d *document) excerpt(start, end int, edits []*edit) string {
	var out strings.Builder
	inside := func(e *edit) bool { return e.start >= start && e.end <= end && e.start < end }
	for _, e := range inForce(slices.DeleteFunc(slices.Clone(edits), func(e *edit) bool { return !inside(e) })) {
		out.WriteString(d.text[start:e.start] + e.text)
		start = e.end
	}
	return out.String() + d.text[start:end]
}

// bytes returns the file with its edits.
func (d *document) bytes() ([]byte, error) {
	out, rest, at := slices.Clone(d.saved[:d.mark]), d.saved[d.mark:], 0
	advance := func(to int) (passed []byte) {
		n := 0
		for at < to {
			c, size := d.next(rest[n:])
			at, n = at+len(c), n+size
		}
		passed, rest = rest[:n], rest[n:]
		return passed
	}
	lineEnd := d.lineEnd()
	for _, e := range inForce(d.edits) {
		out = append(out, advance(e.start)...)
		advance(e.end)
		switch text := strings.ReplaceAll(e.text, "\n", lineEnd); {
		case d.order != nil:
			for _, unit := range utf16.Encode([]rune(text)) {
				out = d.order.AppendUint16(out, unit)
			}
		case d.latin:
			encoded, err := charmap.Windows1252.NewEncoder().String(text)
			if err != nil {
				m := &diag.Message{File: d.name, Line: d.line(e.start), Text: "the file is in Windows-1252, which cannot spell " + text}
				return nil, m.WithFix(`save it as "CSV UTF-8"`)
			}
			out = append(out, encoded...)
		default:
			out = append(out, text...)
		}
	}
	return append(out, rest...), nil
}

// lineEnd returns that of the first line.
func (d *document) lineEnd() string {
	for rest := d.saved[d.mark:]; len(rest) > 0; {
		c, size := d.next(rest)
		if c == "\n" {
			return string(bytes.ReplaceAll(rest[:size], []byte{0}, nil))
		}
		rest = rest[size:]
	}
	return "\n"
}

// quotedEnd returns where the string that opens at start has ended.
func quotedEnd(text string, start int, escapes bool) int {
	quote := text[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[start:], triple) {
		quote = triple
	}
	for i := start + len(quote); i < len(text); i++ {
		if escapes && text[i] == '\\' {
			i++
		} else if strings.HasPrefix(text[i:], quote) {
			return i + len(quote)
		}
	}
	return len(text)
}

// requote writes a value as a string of Starlark, JSON or TOML, in the quotes that
// another has unless it would need an escape.
func requote(other, value string) string {
	if !strings.ContainsFunc(value, func(c rune) bool { return c < ' ' || c == '\\' }) {
		at := strings.IndexAny(other, `"'`)
		quote := other[at : at+1]
		if triple := strings.Repeat(quote, 3); strings.HasPrefix(other[at:], triple) {
			quote = triple
		}
		if !strings.Contains(value, quote[:1]) {
			return other[:at] + quote + value + quote
		}
	}
	return `"` + escaper.Replace(value) + `"`
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

func quoted(value string) string { return requote(`""`, value) }

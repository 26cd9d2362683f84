// Package csv splits a table, as spreadsheets and people save it, into cells that
// know their place. What the cells mean, and so which separator is right, is for
// the caller to say. Every error is a *cook.Problem.
package csv

import (
	"bytes"
	"encoding/csv"
	"errors"
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/source/json"
	"github.com/abuild/abuild/internal/textfile"
)

// NoSeparator makes each line one cell.
const NoSeparator = '\x1f'

// File is a table's text.
type File struct {
	// Separators are those that the file may use: one, if a "sep=" line names it.
	Separators []rune

	lines []string
	text  string
}

// Cell is one value. Spaces around it are gone, unless they were inside its quotes.
type Cell struct {
	json.Place
	Text string
}

var separatorLine = lazy.Regexp(`^"?(?i:sep)=([^"\n\x00\x{fffd}])"?[,;\t ]*(?:\n|$)`)

// Open decodes a file: as UTF-8, UTF-16, or else the Windows-1252 of Excel's plain "CSV".
func Open(data []byte) (*File, error) {
	const saveAs = `save it as "CSV UTF-8"`
	text := bytes.TrimRight(textfile.Decode(data), "\x1a")
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return nil, &cook.Problem{Text: "is a spreadsheet's own file, and not CSV", Fix: saveAs}
	} else if bytes.IndexByte(text, 0) >= 0 {
		return nil, &cook.Problem{Text: "is not text in UTF-8 or UTF-16", Fix: saveAs}
	}
	if !utf8.Valid(text) {
		if at := foreign(text); at >= 0 {
			start := bytes.LastIndexByte(text[:at], '\n') + 1
			place := json.Place{Line: int32(bytes.Count(text[:at], []byte("\n")) + 1), Column: int32(utf8.RuneCount(text[start:at]) + 1)}
			return nil, place.Problem("this text is neither UTF-8 nor Windows-1252, and the file does not say what it is", saveAs)
		}
		text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // Every byte has a meaning.
	}
	f := &File{Separators: []rune(",;\t|"), text: string(text)}
	if m := separatorLine().FindStringSubmatch(f.text); m != nil {
		f.Separators, f.text = []rune(m[1]), "\n"+f.text[len(m[0]):]
	}
	f.lines = strings.Split(f.text, "\n")
	return f, nil
}

// foreign returns where text that is not UTF-8 shows that it is not Windows-1252
// either, or -1. Western words have few accents in a row, and seldom pass for UTF-8.
func foreign(text []byte) int {
	first, run, balance := -1, 0, 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		switch {
		case r < utf8.RuneSelf || text[i] == 0xa0:
			run = 0
		case size > 1:
			balance++
		default:
			if balance--; first < 0 {
				first = i
			}
			if run++; run == 4 {
				return first
			}
		}
		i += size
	}
	if balance >= 0 {
		return first
	}
	return -1
}

func reader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	r.TrimLeadingSpace = separator != '\t' && separator != ' '
	return r
}

// Rows gives each row that holds anything, without the empty cells at its end. It
// goes on after a row with an error, of which it gives the first line as one cell.
func (f *File) Rows(separator rune) iter.Seq2[[]Cell, error] {
	padding := regexp.MustCompile(`" +(` + regexp.QuoteMeta(string(separator)) + `|$)`)
	return func(yield func([]Cell, error) bool) {
		for r := reader(f.text, separator); ; {
			record, err := r.Read()
			var row []Cell
			if bad, ok := errors.AsType[*csv.ParseError](err); ok {
				row, err = f.loosely(bad, separator, padding)
			} else if err != nil {
				return
			} else {
				row = cells(r, record, f.lines, 0)
			}
			if len(row) > 0 && !yield(row, err) {
				return
			}
		}
	}
}

// loosely reads a typed line that has a quote inside a cell, as in 5" nail, or spaces
// after a closing one. Read that way, a whole file could hide rows in an open quote.
func (f *File) loosely(bad *csv.ParseError, separator rune, padding *regexp.Regexp) ([]Cell, error) {
	line := f.lines[bad.StartLine-1]
	if bad.Line == bad.StartLine {
		tidy := line
		if errors.Is(bad.Err, csv.ErrQuote) {
			tidy = padding.ReplaceAllString(line, `"$1`)
		}
		r := reader(tidy+"\n", separator)
		r.LazyQuotes = errors.Is(bad.Err, csv.ErrBareQuote)
		if record, err := r.Read(); err == nil && !strings.HasSuffix(record[len(record)-1], "\n") {
			return cells(r, record, []string{tidy}, bad.StartLine-1), nil
		}
	}
	place := json.Place{Line: int32(bad.StartLine), Column: 1}
	row := []Cell{{place, line}}
	if bad.Line != bad.StartLine {
		row[0].Text = `"` // Not even a comment may take other lines with it.
	}
	return row, place.Problem("a quoted cell in this row does not end where its closing quote should be", `close it with ", and write "" for a quote inside it`)
}

func cells(r *csv.Reader, record, lines []string, linesBefore int) []Cell {
	row := make([]Cell, len(record))
	used, line, offset, column := 0, 0, 0, 1
	for i, text := range record {
		l, c := r.FieldPos(i)
		if l != line {
			line, offset, column = l, 0, 1
		}
		source := lines[line-1]
		start := min(c-1, len(source))
		column, offset = column+utf8.RuneCountInString(source[offset:start]), start
		if trimmed := strings.TrimSpace(text); trimmed == "" || !strings.HasPrefix(source[start:], `"`) {
			text = trimmed
		}
		if row[i] = (Cell{json.Place{Line: int32(linesBefore + line), Column: int32(column)}, text}); text != "" {
			used = i + 1
		}
	}
	return row[:used]
}

// Package json reads JSON that people write: with comments and trailing commas,
// saved by any editor. Parse gives a tree of Values, each of which knows its place,
// so that whoever interprets one can say where it is wrong. Every error is a
// *cook.Problem.
package json

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/textfile"
)

// The limits of a file.
const (
	MaxSize  = 256 << 20
	MaxDepth = 512
)

// Estimate returns the most memory that Read holds for a file of this size, other
// than one of little but commas and digits.
func Estimate(size int64) int64 { return 1<<20 + 60*min(size, MaxSize) }

// Read parses the job's first input.
func Read(job *cook.Job) (*Value, error) {
	data, err := ReadText(job)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// ReadText returns the job's first input, unless it is empty or too large for a tree.
func ReadText(job *cook.Job) ([]byte, error) {
	if err := job.CheckSource(0); err != nil {
		return nil, err
	}
	in := job.Inputs[0]
	if in.Size() > MaxSize {
		return nil, &cook.Problem{Text: fmt.Sprintf("is larger than the %d MiB that a file of data may be", MaxSize>>20), Fix: "split it into several files"}
	}
	data := make([]byte, in.Size())
	if n, err := in.ReadAt(data, 0); n < len(data) {
		return nil, err
	}
	return data, nil
}

// Parse reads one value.
func Parse(data []byte) (*Value, error) {
	// DOS tools end a file with Ctrl-Z, and hujson wants a last comment to end its line.
	text := bytes.TrimRight(textfile.Decode(data), "\x1a\n")
	p := parser{text: append(text[:len(text):len(text)], '\n'), place: Place{1, 1}}
	if err := p.survey(); err != nil {
		return nil, err
	}
	tree, err := hujson.Parse(p.text)
	if err != nil {
		return nil, p.syntaxError(err)
	}
	root := new(Value)
	if err := p.convert(&tree, root); err != nil {
		return nil, err
	}
	return root, nil
}

type parser struct {
	text   []byte
	offset int
	place  Place // of offset
}

// advance returns the place of an offset that is no less than the one before.
func (p *parser) advance(offset int) Place {
	for _, b := range p.text[p.offset:offset] {
		if b == '\n' {
			p.place = Place{p.place.Line + 1, 1}
		} else if utf8.RuneStart(b) {
			p.place.Column++
		}
	}
	p.offset = offset
	return p.place
}

// survey refuses nesting that would overflow the stack of hujson, which sets no limit.
func (p *parser) survey() error {
	depth := 0
	for i := 0; i < len(p.text); i++ {
		switch rest := p.text[i:]; rest[0] {
		case '"':
			for i++; i < len(p.text) && p.text[i] != '"'; i++ {
				if p.text[i] == '\\' {
					i++
				}
			}
		case '/':
			if bytes.HasPrefix(rest, []byte("//")) {
				i += bytes.IndexByte(rest, '\n')
			} else if bytes.HasPrefix(rest, []byte("/*")) {
				end := bytes.Index(rest[2:], []byte("*/"))
				if end < 0 {
					return p.advance(i).Problem("this comment has no end", "close it with */")
				}
				i += end + 3
			}
		case '[', '{':
			if depth++; depth > MaxDepth {
				return p.advance(i).Problem(fmt.Sprintf("lists and objects are nested more than %d deep", MaxDepth), "")
			}
		case ']', '}':
			depth--
		}
	}
	return nil
}

// syntaxError rewords an error of hujson, whose place is only in its text.
func (p *parser) syntaxError(err error) error {
	var line, column int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column)
	_, text, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
	offset := 0
	for range line - 1 {
		offset += bytes.IndexByte(p.text[offset:], '\n') + 1
	}
	offset = max(0, min(offset+column-1, len(p.text)-1))
	place := p.advance(offset)
	switch first, _ := utf8.DecodeRune(p.text[offset:]); {
	case strings.HasSuffix(text, "EOF"):
		return place.Problem("the file ends too soon", `look for a missing }, ] or "`)
	case strings.Contains(text, "expecting ','"):
		return place.Problem(shorten(text), "look for a missing comma before it")
	case first == '"' && strings.HasPrefix(text, "invalid literal"):
		return place.Problem("this string has a bad escape, a tab or a line break", `close it on its line, and write / or \\ for a backslash`)
	case strings.ContainsRune("'‘’“”", first):
		return place.Problem(shorten(text), `write strings in plain double quotes: "`)
	case strings.HasPrefix(text, "invalid literal"):
		return place.Problem(shorten(text), "write keys and strings in double quotes, numbers as -1.5, and true, false and null in lower case")
	}
	return place.Problem(shorten(text), "")
}

func shorten(text string) string {
	if len(text) > 100 {
		text = text[:100] + "…"
	}
	return strings.ToValidUTF8(text, "?")
}

func (p *parser) convert(from *hujson.Value, to *Value) error {
	to.Place = p.advance(from.StartOffset)
	switch v := from.Value.(type) {
	case *hujson.Array:
		to.Kind, to.Items = List, make([]Value, len(v.Elements))
		for i := range v.Elements {
			if err := p.convert(&v.Elements[i], &to.Items[i]); err != nil {
				return err
			}
		}
	case *hujson.Object:
		return p.object(v, to)
	case hujson.Literal:
		return literal(v, to)
	}
	return nil
}

func (p *parser) object(from *hujson.Object, to *Value) error {
	to.Kind, to.Items = Object, make([]Value, len(from.Members))
	lines := make(map[string]int32, len(from.Members))
	for i := range from.Members {
		var key Value
		if err := p.convert(&from.Members[i].Name, &key); err != nil {
			return err
		}
		if line, repeated := lines[key.Text]; repeated {
			return key.Problem(fmt.Sprintf("the key %q is given twice, first on line %d", shorten(key.Text), line), "remove one")
		}
		lines[key.Text] = key.Line
		to.Items[i].Key, to.Items[i].KeyPlace = key.Text, key.Place
		if err := p.convert(&from.Members[i].Value, &to.Items[i]); err != nil {
			return err
		}
	}
	return nil
}

func literal(text hujson.Literal, to *Value) error {
	switch text[0] {
	case 'n':
		to.Kind, to.Text = Null, "null"
	case 't', 'f':
		to.Kind, to.Text = Bool, string(text)
	case '"':
		to.Kind = String
		if !utf8.Valid(text) {
			return to.Problem("this string is not UTF-8", "save the file as UTF-8")
		}
		if bytes.IndexByte(text, '\\') < 0 {
			to.Text = string(text[1 : len(text)-1])
		} else if err := json.Unmarshal(text, &to.Text); err != nil {
			return to.Problem(err.Error(), "")
		}
	default:
		to.Kind, to.Text = Number, string(text)
	}
	return nil
}

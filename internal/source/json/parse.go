package json

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/abuild/abuild/internal/textfile"
)

// fewKeys is how many keys of an object are searched faster without a map.
const fewKeys = 8

// Parse reads one value. It builds the tree itself, since a library's tree of the
// same text takes several times the time and memory.
func Parse(data []byte) (*Value, error) {
	// DOS tools end a file with Ctrl-Z.
	p := parser{text: strings.TrimRight(string(textfile.Decode(data)), "\x1a\n") + "\n", place: Place{1, 1}}
	root := new(Value)
	if err := p.value(root, 0); err != nil {
		return nil, err
	}
	if err := p.skip(); err != nil {
		return nil, err
	} else if p.at < len(p.text) {
		return nil, p.stray("after top-level value", "put several values in a list: [ ]")
	}
	return root, nil
}

type parser struct {
	text    string // ends in a line end
	at      int
	counted int
	place   Place   // of counted
	pending []Value // the items so far of each open list and object
}

// here returns the place that has been reached.
func (p *parser) here() Place {
	end := min(p.at, len(p.text)-1)
	for _, b := range []byte(p.text[p.counted:end]) {
		if b == '\n' {
			p.place = Place{p.place.Line + 1, 1}
		} else if utf8.RuneStart(b) {
			p.place.Column++
		}
	}
	p.counted = end
	return p.place
}

// skip passes spaces and comments.
func (p *parser) skip() error {
	for p.at < len(p.text) {
		switch rest := p.text[p.at:]; {
		case rest[0] == ' ' || rest[0] == '\n' || rest[0] == '\t':
			p.at++
		case strings.HasPrefix(rest, "//"):
			p.at += strings.IndexByte(rest, '\n')
		case strings.HasPrefix(rest, "/*"):
			end := strings.Index(rest[2:], "*/")
			if end < 0 {
				return p.here().Problem("this comment has no end", "close it with */")
			}
			p.at += end + 4
		default:
			return nil
		}
	}
	return nil
}

// next returns the first byte after spaces and comments, which there must be.
func (p *parser) next() (byte, error) {
	if err := p.skip(); err != nil {
		return 0, err
	} else if p.at == len(p.text) {
		return 0, p.cutShort()
	}
	return p.text[p.at], nil
}

func (p *parser) cutShort() error {
	p.at = len(p.text)
	return p.here().Problem("the file ends too soon", `look for a missing }, ] or "`)
}

// stray reports the character that has been reached.
func (p *parser) stray(where, fix string) error {
	r, _ := utf8.DecodeRuneInString(p.text[p.at:])
	if strings.ContainsRune("'‘’“”", r) {
		fix = `write strings in plain double quotes: "`
	} else if r == '#' {
		fix = "start a comment with //"
	}
	return p.here().Problem(fmt.Sprintf("invalid character %q %s", r, where), fix)
}

func (p *parser) value(v *Value, depth int) error {
	first, err := p.next()
	if err != nil {
		return err
	}
	switch v.Place = p.here(); first {
	case '[':
		v.Kind = List
		return p.items(v, ']', depth+1)
	case '{':
		v.Kind = Object
		return p.items(v, '}', depth+1)
	case '"':
		v.Kind = String
		v.Text, err = p.quoted()
		return err
	}
	return p.word(v)
}

// items reads a list or an object, from its opening bracket.
func (p *parser) items(v *Value, closing byte, depth int) error {
	if depth > MaxDepth {
		return v.Problem(fmt.Sprintf("lists and objects are nested more than %d deep", MaxDepth), "")
	}
	p.at++
	start := len(p.pending)
	for separated := true; ; {
		b, err := p.next()
		switch {
		case err != nil:
			return err
		case b == closing:
			p.at++
			v.Items, p.pending = append([]Value{}, p.pending[start:]...), p.pending[:start]
			return repeatedKey(v)
		case !separated && b == ',':
			p.at++
			separated = true
			continue
		case !separated:
			return p.stray(fmt.Sprintf("after a value (expecting ',' or '%c')", closing), "look for a missing comma before it")
		}
		var item Value
		if v.Kind == Object {
			err = p.key(&item)
		}
		if err == nil {
			err = p.value(&item, depth)
		}
		if err != nil {
			return err
		}
		if len(p.pending) == cap(p.pending) { // append grows a long slice by only a quarter.
			p.pending = slices.Grow(p.pending, len(p.pending))
		}
		p.pending, separated = append(p.pending, item), false
	}
}

// key reads a member's key and colon.
func (p *parser) key(member *Value) (err error) {
	if b := p.text[p.at]; isDigit(b) && p.text[p.at-1] == ',' && isDigit(p.text[p.at-2]) {
		return p.stray("where a key must be", "write a decimal point, as in 1.5, and put a list in [ ]")
	} else if b != '"' {
		return p.stray("where a key must be", "write keys in double quotes")
	}
	member.KeyPlace = p.here()
	if member.Key, err = p.quoted(); err != nil {
		return err
	}
	if b, err := p.next(); err != nil {
		return err
	} else if b != ':' {
		return p.stray("after a key", "put a colon between a key and its value")
	}
	p.at++
	return nil
}

func repeatedKey(v *Value) error {
	if v.Kind != Object {
		return nil
	}
	var seen map[string]*Value
	if len(v.Items) > fewKeys {
		seen = make(map[string]*Value, len(v.Items))
	}
	for i := range v.Items {
		member := &v.Items[i]
		first := seen[member.Key]
		if seen == nil {
			first = v.Get(member.Key)
		} else if first == nil {
			first, seen[member.Key] = member, member
		}
		if first != member {
			return member.KeyPlace.Problem(fmt.Sprintf("the key %q is given twice, first on line %d", shorten(member.Key), first.KeyPlace.Line), "remove one")
		}
	}
	return nil
}

// quoted reads a string, from its opening quote.
func (p *parser) quoted() (string, error) {
	end, plain := p.at+1, true
	for ; end < len(p.text) && p.text[end] != '"'; end++ {
		if b := p.text[end]; b == '\\' {
			end, plain = end+1, false
		} else if b < ' ' {
			plain = false
		}
	}
	if end >= len(p.text) {
		return "", p.here().Problem("this string has no end", `close it with "`)
	}
	text := p.text[p.at+1 : end]
	if !utf8.ValidString(text) {
		return "", p.here().Problem("this string is not UTF-8", "save the file as UTF-8")
	} else if !plain {
		var unescaped string
		if json.Unmarshal([]byte(p.text[p.at:end+1]), &unescaped) != nil {
			return "", p.here().Problem("this string has a bad escape, a tab or a line break", `close it on its line, and write / or \\ for a backslash`)
		}
		text = unescaped
	}
	p.at = end + 1
	return text, nil
}

// word reads a number, true, false or null.
func (p *parser) word(v *Value) error {
	end := p.at
	for b := p.text[end]; isDigit(b) || b|0x20 >= 'a' && b|0x20 <= 'z' || b == '-' || b == '+' || b == '.'; b = p.text[end] {
		end++
	}
	switch v.Text = p.text[p.at:end]; v.Text {
	case "":
		return p.stray("at start of value", "")
	case "null":
		v.Kind = Null
	case "true", "false":
		v.Kind = Bool
	default:
		if v.Kind = Number; !json.Valid([]byte(v.Text)) {
			return v.Problem("invalid literal: "+shorten(v.Text), "write strings in double quotes, numbers as -1.5, and true, false and null in lower case")
		}
	}
	p.at = end
	return nil
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func shorten(text string) string {
	if len(text) > 100 {
		text = text[:100] + "…"
	}
	return strings.ToValidUTF8(text, "?")
}

package fbx

import (
	"bytes"
	"strconv"
	"strings"
)

// textReader reads an ASCII file. A record is `Name: value, value { children }`, an
// array is `*COUNT { a: 1,2,3 }`, and a comment runs from a ; to its line's end.
type textReader struct {
	data []byte
	at   int
}

func (r *textReader) fail(what string) error {
	return damaged("line %d: %s", 1+bytes.Count(r.data[:r.at], []byte("\n")), what)
}

// through moves past the next c, and returns what lay before it.
func (r *textReader) through(c byte) ([]byte, bool) {
	before, after, found := bytes.Cut(r.data[r.at:], []byte{c})
	r.at = len(r.data) - len(after)
	return before, found
}

// peek skips spaces, commas and comments. It returns 0 at the end.
func (r *textReader) peek() byte {
	for r.at < len(r.data) {
		switch c := r.data[r.at]; {
		case c == ';':
			r.through('\n')
		case c <= ' ' || c == ',':
			r.at++
		default:
			return c
		}
	}
	return 0
}

// word reads a bare value, or a record's name with its colon.
func (r *textReader) word() (word string, isName bool) {
	start := r.at
	for r.at < len(r.data) && r.data[r.at] > ' ' && strings.IndexByte(`,:;{}"`, r.data[r.at]) < 0 {
		r.at++
	}
	word = string(r.data[start:r.at])
	if isName = r.at < len(r.data) && r.data[r.at] == ':'; isName {
		r.at++
	}
	return word, isName
}

func (r *textReader) records(depth int) (list []record, err error) {
	if depth > maxDepth {
		return nil, r.fail("the records nest too deep")
	}
	for {
		c := r.peek()
		switch {
		case c == 0 && depth == 0:
			return list, nil
		case c == 0:
			return nil, damaged("it is cut short")
		case c == '}' && depth > 0:
			r.at++
			return list, nil
		}
		var value any
		var children []record
		switch c {
		case '}':
			return nil, r.fail("a } closes nothing")
		case '{':
			r.at++
			if children, err = r.records(depth + 1); err != nil {
				return nil, err
			}
		case '"', '*':
			r.at++
			if value, err = r.enclosed(c); err != nil {
				return nil, err
			}
		default:
			word, isName := r.word()
			if isName {
				list = append(list, record{name: word})
				continue
			}
			value = bareValue(word)
		}
		if len(list) == 0 {
			return nil, r.fail("a record has no name")
		}
		if last := &list[len(list)-1]; value != nil {
			last.values = append(last.values, value)
		} else {
			last.children = children
		}
	}
}

// enclosed reads the rest of a string or an array.
func (r *textReader) enclosed(opener byte) (any, error) {
	if opener == '"' {
		if text, ok := r.through('"'); ok {
			return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "&quot;", `"`), nil
		}
	} else if text, ok := r.through('}'); ok {
		return array{data: text}, nil
	}
	return nil, damaged("it is cut short")
}

func bareValue(word string) any {
	if n, err := strconv.ParseInt(word, 10, 64); err == nil {
		return n
	}
	if n, err := strconv.ParseFloat(word, 64); err == nil {
		return n
	}
	return word
}

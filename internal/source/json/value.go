package json

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
)

// Kind is the type of a value.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "true or false", "a number", "a string", "a list", "an object"}[k]
}

// Place counts lines, and characters in a line, from 1.
type Place struct{ Line, Column int32 }

// Where spells the place for a message.
func (p Place) Where() string { return cook.Line(int(p.Line), int(p.Column)) }

// Problem returns an error that lies at this place.
func (p Place) Problem(text, fix string) error {
	return &cook.Problem{Where: p.Where(), Text: text, Fix: fix}
}

// Value is one value, and its key if it is in an object.
type Value struct {
	Place
	Kind Kind
	// Text is a string's content, or else a scalar as it is written, so that a
	// number keeps every digit.
	Text     string
	Items    []Value // of a list or an object, in the file's order
	Key      string
	KeyPlace Place
}

// Get returns an object's member, or nil.
func (v *Value) Get(key string) *Value {
	if v.Kind == Object {
		for i := range v.Items {
			if v.Items[i].Key == key {
				return &v.Items[i]
			}
		}
	}
	return nil
}

// Want returns an error that says what the value should have been.
func (v *Value) Want(what string) error {
	subject, is, fix := "this", v.Kind.String(), ""
	if v.Key != "" {
		subject = strconv.Quote(shorten(v.Key))
	}
	switch v.Kind {
	case Bool, Number:
		is = shorten(v.Text)
	case String:
		is = "the string " + strconv.Quote(shorten(v.Text))
		if _, err := strconv.ParseFloat(v.Text, 64); err == nil && strings.Contains(what, "number") {
			fix = "remove the quotes"
		}
	case List:
		is = fmt.Sprintf("a list of %d", len(v.Items))
	case Null, Object:
	}
	return v.Problem(fmt.Sprintf("%s is %s, and must be %s", subject, is, what), fix)
}

// Expect fails unless the value is of this kind.
func (v *Value) Expect(kind Kind) error {
	if v.Kind != kind {
		return v.Want(kind.String())
	}
	return nil
}

// ExpectKeys fails unless the value is an object with no keys but these. what names
// such an object, as in "an entity".
func (v *Value) ExpectKeys(what string, keys ...string) error {
	if v.Kind != Object {
		return v.Want(what + ", in { }")
	}
	for i := range v.Items {
		if member := &v.Items[i]; !slices.Contains(keys, member.Key) {
			fix := "its keys are " + strings.Join(keys, ", ")
			if near := diag.Nearest(strings.ToLower(member.Key), keys); near != "" {
				fix = fmt.Sprintf("did you mean %q?", near)
			}
			return member.KeyPlace.Problem(fmt.Sprintf("%s has no key %q", what, shorten(member.Key)), fix)
		}
	}
	return nil
}

// Float returns the nearest float of 32 or 64 bits to a number.
func (v *Value) Float(bits int) (float64, error) {
	if err := v.Expect(Number); err != nil {
		return 0, err
	}
	x, err := strconv.ParseFloat(v.Text, bits)
	if err != nil {
		return 0, v.Want(fmt.Sprintf("small enough for a float of %d bits", bits))
	}
	return x, nil
}

// Append adds the value to out as plain JSON, with no spaces.
func (v *Value) Append(out []byte) []byte {
	switch v.Kind {
	case String:
		return appendString(out, v.Text)
	case List, Object:
		brackets := "[]"
		if v.Kind == Object {
			brackets = "{}"
		}
		out = append(out, brackets[0])
		for i := range v.Items {
			if i > 0 {
				out = append(out, ',')
			}
			if v.Kind == Object {
				out = append(appendString(out, v.Items[i].Key), ':')
			}
			out = v.Items[i].Append(out)
		}
		return append(out, brackets[1])
	default:
		return append(out, v.Text...)
	}
}

func appendString(out []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // Any string can be.
	return append(out, quoted...)
}

// Package diag holds errors and warnings as data: where, what, and what to do.
package diag

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/lazy"
)

// Message is one error or warning. Its JSON form is part of the command line's
// contract.
type Message struct {
	File   string   `json:"file"`
	Line   int      `json:"line"`
	Column int      `json:"column,omitempty"`
	Text   string   `json:"message"`
	Fix    string   `json:"fix,omitempty"`
	Notes  []string `json:"notes,omitempty"`
	// Is, if set, says the same of the whole file in words that can follow
	// "needs FILE, which", for a report from the side of what needs it.
	Is string `json:"-"`
}

// List is several errors, each already in its final words.
type List []*Message

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, m := range l {
		lines[i] = m.Error()
	}
	return strings.Join(lines, "\n")
}

var leadingPlace = lazy.Regexp(`^line (\d{1,9})(?:, column (\d{1,9}))?(?:: | (needs ))`)

// Located returns l with each "line 3: " or "line 3, column 5: " that starts a text
// moved to its message's fields. Cookers and rules give a place in words, since it
// may as well be "image 2".
func (l List) Located() List {
	l = slices.Clone(l)
	for i, m := range l {
		if found := leadingPlace().FindStringSubmatch(m.Text); found != nil && m.File != "" && m.Line == 0 {
			c := *m
			c.Line, _ = strconv.Atoi(found[1])
			c.Column, _ = strconv.Atoi(found[2])
			c.Text = found[3] + m.Text[len(found[0]):]
			l[i] = &c
		}
	}
	return l
}

// Errorf returns a message about a file, or about none if file is empty.
func Errorf(file, format string, args ...any) *Message {
	return &Message{File: file, Text: fmt.Sprintf(format, args...)}
}

// WithFix says what to do about m, and returns m.
func (m *Message) WithFix(format string, args ...any) *Message {
	m.Fix = fmt.Sprintf(format, args...)
	return m
}

// Place is "file:line:column", or as much of it as is known.
func (m *Message) Place() string {
	switch {
	case m.Line == 0:
		return m.File
	case m.Column == 0:
		return fmt.Sprintf("%s:%d", m.File, m.Line)
	}
	return fmt.Sprintf("%s:%d:%d", m.File, m.Line, m.Column)
}

// Error gives the place and text on one line, with the fix and notes indented
// below it.
func (m *Message) Error() string {
	var b strings.Builder
	if m.File != "" {
		b.WriteString(m.Place() + ": ")
	}
	b.WriteString(m.Text)
	for _, more := range append([]string{m.Fix}, m.Notes...) {
		if more != "" {
			b.WriteString("\n  " + strings.ReplaceAll(more, "\n", "\n  "))
		}
	}
	return b.String()
}

// From returns a copy of the message inside err, or else err's text as one.
func From(err error) *Message {
	if m, ok := errors.AsType[*Message](err); ok {
		c := *m
		c.Notes = c.Notes[:len(c.Notes):len(c.Notes)]
		return &c
	}
	return &Message{Text: err.Error()}
}

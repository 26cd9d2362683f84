// Package starfile is the syntax of ASSETS and .star files. [Parse] gives the
// interpreter's tree, and [Open] gives buildtools' tree, to lay out, check or edit.
package starfile

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/syntax"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/textfile"
)

// Recursion stays off because a deep one would overflow Go's stack, which no
// limit can catch.
var dialect = &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true}

// Parse parses decoded text. A string that can only be a path keeps its backslashes,
// as "art\sky.png" does. The error is a diag.List.
func Parse(file string, text []byte) (*syntax.File, error) {
	// The parser would take it for the end of the file, and drop the rest in silence.
	if before, _, found := bytes.Cut(text, []byte{0}); found && textfile.CheckRich(text) == nil {
		return nil, diag.List{{
			File: file, Line: 1 + bytes.Count(before, []byte("\n")), Text: "this line has a zero byte",
			Fix: "type it again, and save the file as UTF-8; PowerShell's >> adds UTF-16 to any file",
		}}
	}
	masked, stand := maskPaths(text)
	tree, err := dialect.Parse(file, masked, 0)
	if err != nil {
		m := explain(err, text)
		m.File = file
		return nil, diag.List{m}
	}
	if stand == "" && utf8.Valid(text) {
		return tree, nil
	}
	lines := bytes.Split(text, []byte("\n"))
	syntax.Walk(tree, func(n syntax.Node) bool {
		literal, ok := n.(*syntax.Literal)
		if !ok || literal.Token != syntax.STRING {
			return true
		}
		if stand != "" && strings.Contains(literal.Raw, stand) {
			literal.Raw, literal.Value = strings.ReplaceAll(literal.Raw, stand, `\`), strings.ReplaceAll(literal.Value.(string), stand, `\`)
		}
		// A comment may be in any encoding, but a string would lose its letters.
		if before, _, lost := strings.Cut(literal.Raw, string(utf8.RuneError)); lost && err == nil {
			if line := int(literal.TokenPos.Line) + strings.Count(before, "\n"); line <= len(lines) && !utf8.Valid(lines[line-1]) {
				m := textfile.NotUTF8(line)
				m.File = file
				err = diag.List{m}
			}
		}
		return true
	})
	return tree, err
}

// maskPaths puts a character that the text lacks in place of each backslash that is no
// escape, and returns it. Every line and column stays where it is.
func maskPaths(text []byte) (masked []byte, stand string) {
	if bytes.IndexByte(text, '\\') < 0 {
		return text, ""
	}
	masked = text
	for start, end := range textfile.Strings(text, 0) {
		if !textfile.IsOnlyAPath(text[start:end]) {
			continue
		}
		if stand == "" {
			const unused = "\x1c\x1d\x1e\x1f"
			i := strings.IndexFunc(unused, func(c rune) bool { return !bytes.ContainsRune(text, c) })
			if i < 0 {
				break
			}
			masked, stand = slices.Clone(text), unused[i:i+1]
		}
		for i := range textfile.Separators(text[start:end]) {
			masked[start+i] = stand[0]
		}
	}
	return masked, stand
}

func failsAt(text []byte) int {
	masked, _ := maskPaths(text)
	_, err := dialect.Parse("", masked, 0)
	if e, ok := errors.AsType[syntax.Error](err); ok {
		return int(e.Pos.Line)
	}
	return 0
}

// explain words a syntax error by its cause, where that is how the text was typed or saved.
func explain(err error, text []byte) *diag.Message {
	e, ok := errors.AsType[syntax.Error](err)
	if !ok {
		return diag.From(err)
	}
	m := &diag.Message{Line: int(e.Pos.Line), Column: int(e.Pos.Col), Text: e.Msg}
	if rich := textfile.CheckRich(text); rich != nil {
		return rich
	}
	if pasted := textfile.BlamePasted(text, m.Line, m.Column, failsAt); pasted != nil {
		return pasted
	}
	lines := bytes.Split(text, []byte("\n"))
	switch line := lines[min(max(m.Line, 1), len(lines))-1]; {
	case strings.Contains(e.Msg, string(utf8.RuneError)) && !utf8.Valid(line):
		return textfile.NotUTF8(m.Line)
	case strings.Contains(e.Msg, " escape "):
		m.Fix = `write paths with /, or double each \`
	case bytes.Contains(line, []byte(`\"`)) && failsAt(bytes.Replace(text, line, bytes.ReplaceAll(line, []byte(`\"`), []byte(`/"`)), 1)) != m.Line:
		m.Text, m.Fix = `a \ at the end of a string hides its closing quote`, `write paths with /, or double each \`
	case strings.HasSuffix(e.Msg, "'`'"):
		m.Fix = `type a straight " in its place`
	case followsAnItem(e.Msg):
		m.Fix = "is a comma missing before it?"
	}
	return m
}

// followsAnItem reports whether the parser met a value where a list, a call or a dict must end or go on.
func followsAnItem(complaint string) bool {
	got, want, _ := strings.Cut(strings.TrimPrefix(complaint, "got "), ", want ")
	return (got == "identifier" || strings.HasSuffix(got, " literal")) && slices.Contains([]string{"','", "']'", "')'", "'}'"}, want)
}

// Package glsl reads the text of GLSL and HLSL as far as a preprocessor does.
//
// [Read] drops comments, [File.Includes] lists what a file may include, and
// [Flatten] joins the files into one text that a compiler takes with no file
// system. The compiler's own preprocessor would not do: it has no #pragma once,
// allows only 64 nested guards, and never leaves a cycle that has none.
package glsl

import (
	"fmt"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/textfile"
)

// Line is a line with no comment, continuation or needless space.
type Line struct {
	File   int // index into the files that were flattened
	Number int // where it starts in that file, or 0 if no file has it
	Text   string
}

func (l Line) problem(fix, format string, args ...any) *cook.Problem {
	return &cook.Problem{Input: l.File, Where: cook.Line(l.Number, 0), Text: fmt.Sprintf(format, args...), Fix: fix}
}

// directive splits a line such as "#if A" into "if" and "A".
func (l Line) directive() (name, rest string) {
	rest, ok := strings.CutPrefix(l.Text, "#")
	if !ok {
		return "", ""
	}
	rest = strings.TrimLeft(rest, " ")
	name = leadingWord(rest)
	return name, strings.TrimLeft(rest[len(name):], " ")
}

func leadingWord(text string) string {
	for i := range len(text) {
		if c := text[i]; c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
			return text[:i]
		}
	}
	return text
}

// File is the lines of a source that are not blank.
type File []Line

// Read takes a file as it was saved. Index becomes each line's File.
func Read(data []byte, index int) (File, error) {
	text := string(textfile.Decode(data))
	if strings.Contains(text, "\x00") {
		return nil, &cook.Problem{Input: index, Text: "is not text", Fix: "name the shader's source, not its compiled code"}
	}
	var file File
	var line []byte
	number, start := 1, 1
	end := func() {
		if trimmed := strings.TrimRight(string(line), " "); trimmed != "" {
			file = append(file, Line{index, start, trimmed})
		}
		line = line[:0]
	}
	space := func() {
		if len(line) > 0 && line[len(line)-1] != ' ' {
			line = append(line, ' ')
		}
	}
	inComment := false // of the kind that ends with the line
	var closer byte    // of the quoted text that is open
	for i := 0; i < len(text); i++ {
		switch c, rest := text[i], text[i:]; {
		case strings.HasPrefix(rest, "\\\n"):
			number++
			i++
		case c == '\n':
			end()
			number++
			inComment, closer = false, 0
		case inComment:
		case closer != 0:
			if line = append(line, c); c == closer {
				closer = 0
			}
		case strings.HasPrefix(rest, "//"):
			inComment = true
		case strings.HasPrefix(rest, "/*"):
			body, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				return nil, Line{File: index, Number: number}.problem("close it with */", "this comment has no end")
			}
			breaks := strings.Count(body, "\n")
			if breaks > 0 && len(line) > 0 && line[0] != '#' {
				end() // so that what follows has its own number
			}
			space()
			number += breaks
			i += len(body) + 3
		case c == ' ' || c == '\t' || c == '\f' || c == '\v':
			space()
		case strings.HasPrefix(rest, "\u00a0"): // as in code that was pasted from a web page
			space()
			i++
		default:
			if c == '"' {
				closer = '"'
			} else if c == '<' && len(line) <= len("# include ") && strings.ReplaceAll(string(line), " ", "") == "#include" {
				closer = '>'
			}
			if len(line) == 0 {
				start = number
			}
			line = append(line, c)
		}
	}
	end()
	return file, nil
}

// Include is the name in an #include.
type Include struct {
	Name   string `json:"name"`
	Angled bool   `json:"angled"`
}

// key is the name after its opening bracket or quote.
func (i Include) key() string {
	if i.Angled {
		return "<" + i.Name
	}
	return `"` + i.Name
}

var includeName = lazy.Regexp(`^(?:"([^"]+)"|<([^>]+)>)`)

func parseInclude(rest string) (Include, bool) {
	m := includeName().FindStringSubmatch(rest)
	if m == nil {
		return Include{}, false
	}
	return Include{strings.ToValidUTF8(m[1]+m[2], "\ufffd"), m[2] != ""}, true
}

// Includes lists once each file that is named, in any branch.
func (f File) Includes() []Include {
	list, seen := []Include{}, map[Include]bool{}
	for _, line := range f {
		if name, rest := line.directive(); name == "include" {
			if include, ok := parseInclude(rest); ok && !seen[include] {
				list, seen[include] = append(list, include), true
			}
		}
	}
	return list
}

// Text joins the lines.
func (f File) Text() string {
	var b strings.Builder
	for _, line := range f {
		b.WriteString(line.Text)
		b.WriteByte('\n')
	}
	return b.String()
}

package ruledoc

import (
	"strings"
	"unicode"

	"github.com/abuild/abuild/internal/lazy"
)

// dedent takes away the indentation that a doc string has from its place in the code.
func dedent(doc string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(doc), "\n")
	lines[0] = strings.TrimSpace(lines[0])
	copy(lines[1:], unindent(lines[1:]))
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

// unindent returns lines without the indentation that they share, or any trailing space.
func unindent(lines []string) []string {
	least := -1
	for _, line := range lines {
		if n := indentOf(line); strings.TrimSpace(line) != "" && (least < 0 || n < least) {
			least = n
		}
	}
	cut := make([]string, len(lines))
	for i, line := range lines {
		if strings.TrimSpace(line) != "" {
			cut[i] = strings.TrimRight(line[least:], " ")
		}
	}
	return cut
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

var argumentLine = lazy.Regexp(`^ +\*{0,2}([\pL\pN_]+) *(?:\([^)]*\))?:(?: +(.*))?$`)

// cutArguments takes the Args section out of a function's doc string, as buildifier
// and Stardoc read it, and returns its text by parameter.
func cutArguments(doc string) (rest string, arguments map[string]string) {
	arguments = map[string]string{}
	var kept []string
	var section, name string
	var depth int // of the section's own lines
	for line := range strings.SplitSeq(doc, "\n") {
		if line != "" && indentOf(line) == 0 {
			section, name, depth = line, "", 0
		} else if depth == 0 {
			depth = indentOf(line)
		}
		switch m := argumentLine().FindStringSubmatch(line); {
		case section == "Returns:" || section == "Deprecated:":
			kept = append(kept, strings.TrimSpace(line))
		case section != "Args:" && section != "Arguments:":
			kept = append(kept, line)
		case m != nil && indentOf(line) <= depth:
			name, arguments[m[1]] = m[1], m[2]
		case name != "":
			arguments[name] += "\n" + line
		case line != section:
			kept = append(kept, strings.TrimSpace(line))
		}
	}
	for name, text := range arguments {
		arguments[name] = dedent(text)
	}
	return strings.TrimSpace(strings.Join(kept, "\n")), arguments
}

type blockKind uint8

const (
	paragraph blockKind = iota
	item
	verbatim
)

// block is a piece of a doc string. Only a verbatim one has line breaks.
type block struct {
	kind   blockKind
	marker string // an item's, such as "-" or "1."
	text   string
}

var itemStart = lazy.Regexp(`^ *([-*]|\d{1,3}\.) +(\S.*)$`)

const fence = "```"

func blocks(doc string) (all []block) {
	lines := strings.Split(printable(doc), "\n")
	open := false // whether the last block takes another line
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		text := strings.TrimSpace(line)
		m := itemStart().FindStringSubmatch(line)
		switch {
		case text == "":
			open = false
		case strings.HasPrefix(text, fence) && !strings.Contains(strings.TrimLeft(text, "`"), "`"):
			start := i + 1
			for i++; i < len(lines) && strings.TrimSpace(lines[i]) != fence; {
				i++
			}
			all, open = appendVerbatim(all, lines[start:i]), false
		case m != nil:
			all, open = append(all, block{item, m[1], m[2]}), true
		case open && (isFlush(line) || all[len(all)-1].kind == item):
			all[len(all)-1].text += " " + text
		case isFlush(line):
			all, open = append(all, block{text: text}), true
		default:
			start := i
			for i+1 < len(lines) && (lines[i+1] == "" || !isFlush(lines[i+1])) {
				i++
			}
			all, open = appendVerbatim(all, lines[start:i+1]), false
		}
	}
	return all
}

// isFlush reports whether a line is prose, and not laid out by hand as code or a table.
func isFlush(line string) bool { return line[0] != ' ' && line[0] != '|' }

func appendVerbatim(all []block, lines []string) []block {
	if text := strings.Trim(strings.Join(unindent(lines), "\n"), "\n"); text != "" {
		return append(all, block{kind: verbatim, text: text})
	}
	return all
}

// printable replaces what would steer a terminal, or turn the text around.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' || unicode.Is(unicode.Bidi_Control, c) {
			return unicode.ReplacementChar
		}
		return c
	}, text)
}

// oneLine is printable for a name or a value.
func oneLine(text string) string { return printable(strings.ReplaceAll(text, "\n", " ")) }

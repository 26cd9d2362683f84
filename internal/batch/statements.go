package batch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/lazy"
)

const (
	resetStatus = "(call )\n"
	checkStatus = "if %errorlevel% neq 0 exit %errorlevel%\n"
	// A block is expanded before it runs, so the status itself cannot be had inside one.
	checkInBlock = "if errorlevel 1 exit 1\nif not errorlevel 0 exit 1\n"
)

// A line is a line of a script, with those that ^ joins to it.
type line struct {
	text   string
	number int
	// command says that it ends a command in a block, so that another may follow it.
	command bool
}

// A statement is what cmd.exe reads before it runs any: a line, and the rest of any
// brackets that it opens.
type statement []line

func (s statement) String() string {
	texts := make([]string, len(s))
	for i, l := range s {
		texts[i] = l.text
	}
	return strings.Join(texts, "\n")
}

func isRemark(text string) bool {
	word, _, _ := strings.Cut(strings.ToLower(strings.TrimLeft(text, " \t@")), " ")
	return word == "" || word == "rem" || word[0] == ':'
}

// scanner follows cmd.exe's brackets, which count only where a command may start.
type scanner struct {
	// open has true for each open block, and false for the list of a `for`.
	open []bool
	// verb is the first word of the command so far, and last its latest word.
	verb, last string
}

// scan reads a line, and reports whether it ends in a ^ that joins the next to it.
func (s *scanner) scan(text string) (continued bool) {
	word, quoted := "", false
	endWord := func() {
		if word = strings.ToLower(strings.TrimPrefix(word, "@")); word != "" {
			if s.last = word; s.verb == "" {
				s.verb = word
			}
		}
		word = ""
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			word, quoted = word+`"`, !quoted
		case quoted:
		case c == '^':
			if i++; i == len(text) {
				return true
			}
			word += "^"
		case c == ' ' || c == '\t':
			endWord()
		case c == '|' || c == '&' && !strings.HasSuffix(word, ">"):
			word, s.verb, s.last = "", "", ""
		case c == '(' && (word == "" || slices.Contains([]string{"@", "in", "do", "else"}, strings.ToLower(word))):
			if endWord(); slices.Contains([]string{"", "if", "for", "else", "do"}, s.verb) {
				s.open = append(s.open, s.last != "in")
				s.verb, s.last = "", ""
			}
		case c == ')' && len(s.open) > 0:
			s.open, word, s.verb, s.last = s.open[:len(s.open)-1], "", "", ""
		default:
			word += text[i : i+1]
		}
	}
	s.verb, s.last = "", ""
	return false
}

func split(script string) (statements []statement) {
	var s scanner
	var current statement
	continued := false
	for i, text := range strings.Split(strings.ReplaceAll(script, "\r\n", "\n"), "\n") {
		if continued {
			current[len(current)-1].text += "\n" + text
		} else {
			current = append(current, line{text: text, number: i + 1})
		}
		remark := !continued && isRemark(text)
		if continued = !remark && s.scan(text); continued {
			continue
		}
		if len(s.open) == 0 {
			statements, current = append(statements, current), nil
		} else {
			current[len(current)-1].command = !remark && s.open[len(s.open)-1] && !strings.HasSuffix(strings.TrimSpace(text), "(")
		}
	}
	if current != nil {
		statements = append(statements, current)
	}
	return statements
}

func testsStatus(text string) bool { return strings.Contains(strings.ToLower(text), "errorlevel") }

// after returns what follows a command, given the next one. One whose failure the script
// deals with must leave no status behind, since `echo` and its like do not set one.
func after(text, next, check string) string {
	switch {
	case testsStatus(next):
		return ""
	case testsStatus(text) || patterns().handled.MatchString(text):
		return resetStatus
	}
	return check
}

// body returns the statements with a check after each.
func (f *Files) body(statements []statement, batchNames []string) (string, error) {
	var out strings.Builder
	for i, s := range statements {
		if isRemark(s[0].text) {
			out.WriteString(f.encode(s.String()) + "\n")
			continue
		}
		if !closed(s) {
			return "", fmt.Errorf("line %d of the batch command opens a bracket or ends in ^, and nothing completes it", s[0].number)
		}
		next := ""
		if j := slices.IndexFunc(statements[i+1:], func(s statement) bool { return !isRemark(s[0].text) }); j >= 0 {
			next = statements[i+1+j][0].text
		}
		for _, part := range splitLoop(s.checked()) {
			if n := length(part); n > maxLine {
				return "", fmt.Errorf("line %d of the batch command has %d characters, and cmd.exe takes %d: "+
					"pass long lists in a file, or loop over them with `for %%%%f in (...) do`, which may be any length", s[0].number, n, maxLine)
			}
			out.WriteString(f.returning(part, batchNames) + "\n" + after(s.String(), next, checkStatus))
		}
	}
	return out.String(), nil
}

func closed(lines statement) bool {
	var s scanner
	continued := false
	for text := range strings.SplitSeq(lines.String(), "\n") {
		continued = (continued || !isRemark(text)) && s.scan(text)
	}
	return !continued && len(s.open) == 0
}

var pipedBlock = lazy.Regexp(`\)\s*\|[^|]|[^|]\|\s*\(`)

// checked returns the statement with a check after each command in its blocks. A block in
// a pipe goes to another cmd.exe as one line, where an `if` would swallow the rest.
func (s statement) checked() string {
	if pipedBlock().MatchString(s.String()) {
		return s.String()
	}
	var out strings.Builder
	for i, l := range s {
		if out.WriteString(l.text + "\n"); l.command {
			out.WriteString(after(l.text, s[i+1].text, checkInBlock))
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}

var listItem = lazy.Regexp(`(?:"[^"]*"|[^"\s])+`)

// splitLoop returns a `for` over a list that is too long as several over its parts.
func splitLoop(text string) (loops []string) {
	m := patterns().loop.FindStringSubmatch(text)
	if m == nil || length(text) <= maxLine {
		return []string{text}
	}
	// Half is left for the variables in its body.
	room := (maxLine - length(m[1]+m[3])) / 2
	var items []string
	used := 0
	for _, item := range listItem().FindAllString(m[2], -1) {
		if used += length(item) + 1; used > room && items != nil {
			loops, items, used = append(loops, m[1]+strings.Join(items, " ")+m[3]), nil, length(item)+1
		}
		items = append(items, item)
	}
	return append(loops, m[1]+strings.Join(items, " ")+m[3])
}

// returning encodes a statement so that the script goes on after it. A batch file that is
// started without `call` takes the place of the one that started it, and `call` expands the
// names of files a second time. So such a statement is alone in a file, which is called.
func (f *Files) returning(text string, batchNames []string) string {
	p, lower := patterns(), strings.ToLower(text)
	if p.local.MatchString(text) || !slices.ContainsFunc(batchNames, func(name string) bool { return strings.Contains(lower, strings.ToLower(name)) }) {
		return f.encode(text)
	}
	if m := p.call.FindStringSubmatch(text); m != nil && (strings.Contains(text, caret) || strings.Contains(text, "%%")) {
		text = m[1]
	}
	f.texts = append(f.texts, f.encode(text)+"\n")
	if p.argument.MatchString(text) {
		return "call " + pathOf(len(f.texts)-1) + " %*"
	}
	return "call " + pathOf(len(f.texts)-1)
}

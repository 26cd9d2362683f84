package ruledoc

import (
	"fmt"
	"strings"

	"github.com/abuild/abuild/internal/lazy"
)

// Markdown returns a reference page, in GitHub's dialect, for the files.
func Markdown(files []File) string {
	parts := []string{"# Rule reference\n"}
	for _, f := range files {
		if f.Label != "" {
			parts = append(parts, "## "+code(f.Label)+"\n", markdownDoc(f.Doc), MarkdownEntries(f.Entries))
			continue
		}
		rules, functions := f.builtinKinds()
		index := "| name | |\n| --- | --- |\n"
		for _, e := range f.Entries {
			index += fmt.Sprintf("| [`%s`](#%s) | %s |\n", e.Name, e.Name, cell(inline(e.Summary())))
		}
		_, common := rules[0].split()
		parts = append(parts, index, "## Every rule\n", table(rules[0], common),
			"## Built-in rules\n", MarkdownEntries(rules), "## Built-in functions\n", MarkdownEntries(functions))
	}
	return joined(parts)
}

// MarkdownEntries returns a section for each entry.
func MarkdownEntries(entries []Entry) string {
	var parts []string
	for _, e := range entries {
		parts = append(parts, "### "+escape(oneLine(e.Name))+"\n")
		if load := e.load(); load != "" {
			parts = append(parts, fenced(oneLine(load)))
		}
		own, _ := e.split()
		parts = append(parts, markdownDoc(e.Doc), markdownDoc(e.importsSentence("`")), table(e, own))
	}
	return joined(parts)
}

func table(e Entry, attributes []Attribute) string {
	if len(attributes) == 0 {
		return ""
	}
	row := func(name, kind, value, doc string) string {
		cells := []string{name, kind, value, doc}
		switch e.noun() {
		case "field":
			cells = []string{name, doc}
		case "parameter":
			cells = []string{name, value, doc}
		}
		line := "|"
		for _, text := range cells {
			line += strings.TrimRight(" "+cell(text), " ") + " |"
		}
		return line + "\n"
	}
	text := row(e.noun(), "type", "default", "") + row("---", "---", "---", "---")
	for _, a := range attributes {
		value := code(a.shownDefault())
		if a.Mandatory {
			value = "mandatory"
		}
		var lines []string
		for _, b := range blocks(a.Doc + "\n\n" + a.limits("`")) {
			if b.kind != verbatim {
				lines = append(lines, strings.TrimSpace(b.marker+" "+inline(b.text)))
				continue
			}
			for line := range strings.SplitSeq(b.text, "\n") {
				lines = append(lines, code(line))
			}
		}
		text += row(code(a.Name), a.Type, value, strings.Join(lines, "<br>"))
	}
	return text
}

// cell keeps a bar from ending a table's cell, which it would even in code.
func cell(markdown string) string { return strings.ReplaceAll(markdown, "|", `\|`) }

func markdownDoc(doc string) string {
	var b strings.Builder
	all := blocks(doc)
	for i, block := range all {
		if i > 0 && (block.kind != item || all[i-1].kind != item) {
			b.WriteString("\n")
		}
		if block.kind == verbatim {
			b.WriteString(fenced(block.text))
		} else {
			b.WriteString(strings.TrimSpace(block.marker+" "+inline(block.text)) + "\n")
		}
	}
	return b.String()
}

var (
	codeSpan = lazy.Regexp("`[^`]+`")
	// special is all that Markdown could read as markup. Within a word, _ is not.
	special = lazy.Regexp("[\\\\`*\\[\\]<&~$]|\\b_+|_+\\b")
	// opener would make a heading, a quotation, a rule or a list of a line.
	opener = lazy.Regexp(`^(\d*)([-+=#>.)|])`)
)

// inline keeps the code spans of a line, and makes plain text of the rest.
func inline(text string) string {
	var b strings.Builder
	at := 0
	for _, span := range codeSpan().FindAllStringIndex(text, -1) {
		if at > 0 && span[0] == at { // Two backticks in a row would close neither span.
			b.WriteByte(' ')
		}
		b.WriteString(escape(text[at:span[0]]) + text[span[0]:span[1]])
		at = span[1]
	}
	return opener().ReplaceAllString(b.String()+escape(text[at:]), `$1\$2`)
}

func escape(text string) string {
	return special().ReplaceAllStringFunc(text, func(found string) string {
		if found == "`" { // Readers disagree on \` beside a span.
			return "&#96;"
		}
		return strings.Repeat(`\`+found[:1], len(found))
	})
}

// ticks returns a run of at least n backticks that the text does not have.
func ticks(text string, n int) string {
	run := strings.Repeat("`", n)
	for strings.Contains(text, run) {
		run += "`"
	}
	return run
}

func code(text string) string {
	if text = oneLine(text); strings.TrimSpace(text) == "" {
		return ""
	}
	run := ticks(text, 1)
	if len(run) > 1 {
		text = " " + text + " "
	}
	return run + text + run
}

func fenced(text string) string {
	run := ticks(text, len(fence))
	return run + "\n" + text + "\n" + run + "\n"
}

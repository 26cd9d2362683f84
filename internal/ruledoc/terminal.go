package ruledoc

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Terminal lays descriptions out as plain text.
type Terminal struct {
	// Width is where lines break. With 0 a paragraph is one line, which grep can search.
	Width int
	Bold  bool
}

// Entry is all that there is to say of one name.
func (t Terminal) Entry(e Entry) string {
	origin := "built-in " + e.Kind
	if e.File != "" {
		origin = e.Kind + " in " + oneLine(e.File)
	}
	parts := []string{t.bold(e.Name) + ": " + origin + "\n", t.doc(e.Doc, "")}
	if load := e.load(); load != "" {
		parts = append(parts, "    "+oneLine(load)+"\n")
	}
	parts = append(parts, t.doc(e.importsSentence(""), ""))
	own, common := e.split()
	if len(own) > 0 {
		noun := e.noun()
		parts = append(parts, strings.ToUpper(noun[:1])+noun[1:]+"s:\n"+t.attributes(own))
	}
	if len(common) > 0 {
		parts = append(parts, t.doc("As every rule does, it takes "+listed(namesOf(common), "and", "")+".", ""))
	}
	return joined(parts)
}

// Attribute describes one attribute of an entry.
func (t Terminal) Attribute(e Entry, a Attribute) string {
	return fmt.Sprintf("%s of %s:\n%s", strings.ToUpper(e.noun()[:1])+e.noun()[1:], oneLine(e.Name), t.attributes([]Attribute{a}))
}

func (t Terminal) attributes(all []Attribute) string {
	var b strings.Builder
	for _, a := range all {
		var facts []string
		if a.Type != "" {
			facts = append(facts, a.Type)
		}
		if a.Mandatory {
			facts = append(facts, "mandatory")
		} else if value := a.shownDefault(); value != "" {
			facts = append(facts, "default "+oneLine(value))
		}
		if b.WriteString("  " + t.bold(a.Name)); facts != nil {
			b.WriteString(" (" + strings.Join(facts, ", ") + ")")
		}
		const indent = "      "
		b.WriteString("\n" + t.doc(a.Doc, indent) + t.doc(a.limits(""), indent))
	}
	return b.String()
}

// File is a file's own doc string, and then each of its entries.
func (t Terminal) File(f File) string {
	parts := []string{t.bold(f.Label) + "\n", t.doc(f.Doc, "")}
	for _, e := range f.Entries {
		parts = append(parts, t.Entry(e))
	}
	if len(f.Entries) == 0 {
		parts = append(parts, "It has no public rule, macro or provider.\n")
	}
	return joined(parts)
}

// List gives a line to each entry of the files.
func (t Terminal) List(files []File) string {
	var parts []string
	for _, f := range files {
		if f.Label != "" {
			parts = append(parts, t.summaries("In "+oneLine(f.Label), f.Entries))
			continue
		}
		rules, functions := f.builtinKinds()
		_, common := rules[0].split()
		parts = append(parts, t.summaries("Built-in rules", rules), "Every rule takes:\n"+t.attributes(common), t.summaries("Built-in functions", functions))
	}
	return joined(parts)
}

func (t Terminal) summaries(title string, entries []Entry) string {
	widest := 0
	for _, e := range entries {
		widest = max(widest, utf8.RuneCountInString(e.Name))
	}
	text := title + ":\n"
	for _, e := range entries {
		start := "  " + t.bold(e.Name) + strings.Repeat(" ", widest-utf8.RuneCountInString(e.Name)+2)
		indent := strings.Repeat(" ", widest+4)
		text += strings.TrimRight(start+t.wrap(e.Summary(), indent), " ") + "\n"
	}
	return text
}

// builtinKinds parts the built-in entries.
func (f File) builtinKinds() (rules, functions []Entry) {
	for _, e := range f.Entries {
		if e.Kind == "rule" {
			rules = append(rules, e)
		} else {
			functions = append(functions, e)
		}
	}
	return rules, functions
}

func (t Terminal) bold(name string) string {
	if t.Bold {
		return "\x1b[1m" + oneLine(name) + "\x1b[0m"
	}
	return oneLine(name)
}

func (t Terminal) doc(doc, indent string) string {
	var b strings.Builder
	all := blocks(doc)
	for i, block := range all {
		if i > 0 && (block.kind != item || all[i-1].kind != item) {
			b.WriteString("\n")
		}
		switch block.kind {
		case paragraph:
			b.WriteString(indent + t.wrap(block.text, indent) + "\n")
		case item:
			b.WriteString(indent + block.marker + " " + t.wrap(block.text, indent+strings.Repeat(" ", len(block.marker)+1)) + "\n")
		case verbatim:
			for line := range strings.SplitSeq(block.text, "\n") {
				b.WriteString(strings.TrimRight(indent+"    "+line, " ") + "\n")
			}
		}
	}
	return b.String()
}

// wrap breaks text that starts in the column where indent ends.
func (t Terminal) wrap(text, indent string) string {
	if t.Width == 0 {
		return text
	}
	var b strings.Builder
	column := len(indent)
	for i, word := range strings.Fields(text) {
		n := utf8.RuneCountInString(word)
		if i > 0 && column+1+n > t.Width {
			b.WriteString("\n" + indent)
			column = len(indent)
		} else if i > 0 {
			b.WriteByte(' ')
			column++
		}
		b.WriteString(word)
		column += n
	}
	return b.String()
}

// joined puts an empty line between those parts that have text, each of which ends its line.
func joined(parts []string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

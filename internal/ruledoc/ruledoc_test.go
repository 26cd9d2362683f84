package ruledoc

import (
	"html"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/rules"
	"github.com/abuild/abuild/starlark"
)

func TestEveryBuiltinIsDocumented(t *testing.T) {
	entries := Builtin(rules.Files).Entries
	if len(entries) < 20 {
		t.Fatalf("there are only %d built-in names", len(entries))
	}
	for _, e := range entries {
		if !strings.HasSuffix(e.Summary(), ".") {
			t.Errorf("%s does not start with a sentence: %q", e.Name, e.Doc)
		}
		for _, a := range e.Attributes {
			if a.Doc == "" {
				t.Errorf("%s has no doc for %s", e.Name, a.Name)
			}
		}
	}
}

// anyFiles is a workspace that has what the examples' globs look for.
type anyFiles struct{ starlark.Host }

func (anyFiles) Folder(string) (string, error) { return "", nil }

func (anyFiles) List(folder string) (entries []layout.Entry, _ error) {
	names, kind := "a.glb a.png a.txt a.wav a.webm", layout.File
	if folder == "" {
		names, kind = "icons movies names props sky sounds", layout.Folder
	}
	for name := range strings.FieldsSeq(names) {
		entries = append(entries, layout.Entry{Name: name, Kind: kind})
	}
	return entries, nil
}

func TestExamplesOfTheBuiltinsDeclareTargets(t *testing.T) {
	interpreter := &starlark.Interpreter{Builtins: rules.Files}
	for _, e := range Builtin(rules.Files).Entries {
		all := blocks(e.Doc)
		i := slices.IndexFunc(all, func(b block) bool { return b.kind == verbatim })
		if i < 0 {
			if e.Kind == "rule" {
				t.Errorf("%s has no example", e.Name)
			}
			continue
		}
		p, err := interpreter.Package(nil, "ASSETS", []byte(all[i].text), anyFiles{})
		if err != nil || e.Kind == "rule" && p.Targets[0].Kind != e.Name {
			t.Errorf("the example of %s declares none: %v", e.Name, err)
		}
	}
}

// The functions are written in Go and described in language.star, which could drift.
func TestFunctionsHaveTheirParameters(t *testing.T) {
	interpreter := &starlark.Interpreter{Builtins: rules.Files}
	values := map[string]string{
		"rule": "texture", "match": `"**"`, "include": `["sky/*"]`, "extensions": `[".x"]`, "x": `{"default": 1}`, "**attributes": "mips",
	}
	_, functions := Builtin(rules.Files).builtinKinds()
	for _, e := range functions {
		var given []string
		for _, a := range e.Attributes {
			if value, ok := values[a.Name]; !ok {
				given = append(given, a.Name+" = "+a.Default)
			} else if a.Name[0] == '*' {
				given = append(given, value+" = True")
			} else {
				given = append(given, a.Name+" = "+value)
			}
		}
		call := []byte(e.Name + "(" + strings.Join(given, ", ") + ")")
		_, err := interpreter.Package(nil, "ASSETS", call, anyFiles{})
		if e.Name == "importer" {
			_, err = interpreter.Module("x.star", call, anyFiles{})
		}
		if err != nil {
			t.Errorf("%s: %v", call, err)
		}
	}
}

var oddTexts = []string{
	"<script>alert(1)</script> & &amp; <b>", "a | b \\| c", "[x](http://example.invalid) ![y](z) [^1]", "*a* __b__ _c_ d_e ~~f~~",
	"# title", "> quoted", "+ item", "---", "===", "1) one", "a ` <i>", "\\", "$x$", "_", "a\\<i>",
}

func withText(text string) Entry {
	return Entry{Name: text, Kind: "rule", File: "//:x.star", Doc: text, Attributes: []Attribute{{Name: text, Type: "string", Default: text, Doc: text}}}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	render := func(e Entry) string {
		cmd := exec.CommandContext(t.Context(), testenv.Program(t, "cmark-gfm"), "--unsafe", "-e", "table", "-e", "strikethrough", "-e", "footnotes")
		cmd.Stdin = strings.NewReader(MarkdownEntries([]Entry{e}))
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	tag := regexp.MustCompile("<[^>]*>")
	plain := render(withText("WORD"))
	for _, text := range oddTexts {
		e := withText(text)
		e.Name = "WORD"
		page := render(e)
		if !slices.Equal(tag.FindAllString(page, -1), tag.FindAllString(plain, -1)) || strings.Count(html.UnescapeString(page), text) < 4 {
			t.Errorf("%q became markup, or was lost:\n%s", text, page)
		}
	}
	for _, text := range []string{"`<i>``<i>`", "``<i>`", "`a|<i>`", "`<i>\\|<i>`", "  ```\n  <i>", "```\n````\n<i>", "- `<i>\n- <i>`", "- # <i>", "x\n  `\n  ``<i>"} {
		if page := render(withText(text)); strings.Contains(page, "<i>") || strings.Count(page, "<td>") != 4 {
			t.Errorf("%q became markup:\n%s", text, page)
		}
	}
}

// FuzzDocString holds that any doc string is laid out with every letter, and nothing that steers a terminal.
func FuzzDocString(f *testing.F) {
	for _, seed := range append(oddTexts, "a\n\n  Args:\n    x: y\n      z", "Args:\n  x: y\n z\nReturns:\n  w", "\x1b[2J\u202e\r", "```", "- a\n  b\n\n | c") {
		f.Add(seed)
	}
	letters := func(text string) int {
		return len(strings.Map(func(c rune) rune {
			if unicode.IsLetter(c) {
				return c
			}
			return -1
		}, text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc := dedent(text)
		rest, _ := cutArguments(doc)
		e := withText(rest)
		for _, out := range []string{Terminal{Width: 20}.File(File{Label: text, Entries: []Entry{e}}), Terminal{}.List([]File{{Label: "x", Entries: []Entry{e}}}), MarkdownEntries([]Entry{e})} {
			if strings.ContainsFunc(out, func(c rune) bool { return c != '\n' && unicode.IsControl(c) || c == '\u202e' }) {
				t.Errorf("%q gave %q", text, out)
			}
		}
		if out := (Terminal{Width: 20}).doc(doc, ""); letters(out) != letters(text) && !strings.Contains(text, fence) { // A fence may name a language.
			t.Errorf("%q became %q", text, out)
		}
	})
}

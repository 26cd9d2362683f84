package docs

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// block is one fenced piece of code on a page.
type block struct {
	line           int
	language, text string
	used           bool
}

var fenced = regexp.MustCompile("(?ms)^( *)```(\\w*)\n(.*?)^ *```$")

func blocksOf(page string) (blocks []*block) {
	for _, at := range fenced.FindAllStringSubmatchIndex(page, -1) {
		indent, text := page[at[2]:at[3]], page[at[6]:at[7]]
		blocks = append(blocks, &block{
			line:     1 + strings.Count(page[:at[0]], "\n"),
			language: page[at[4]:at[5]],
			text:     strings.ReplaceAll("\n"+text, "\n"+indent, "\n")[1:],
		})
	}
	return blocks
}

// find returns the one block that holds the words, and marks it as tested.
func find(blocks []*block, words string) (found *block, err error) {
	for _, b := range blocks {
		if !strings.Contains(b.text, words) {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("the blocks at lines %d and %d both hold %q", found.line, b.line, words)
		}
		found = b
	}
	if found == nil {
		return nil, fmt.Errorf("no block holds %q", words)
	}
	found.used = true
	return found, nil
}

// step is a command, and what the page says that it prints.
type step struct{ command, output string }

// steps splits a terminal's transcript at its prompts. Any other block is one script.
func (b *block) steps() (steps []step) {
	if !strings.HasPrefix(b.text, "$ ") {
		return []step{{command: b.text}}
	}
	for _, part := range strings.Split("\n"+strings.TrimSuffix(b.text, "\n"), "\n$ ")[1:] {
		command, output, _ := strings.Cut(part, "\n")
		steps = append(steps, step{command, output})
	}
	return steps
}

var (
	progress = regexp.MustCompile(`(?m)^\[\d+(/\d+)?\] .*\n`)
	duration = regexp.MustCompile(`\bin [\d.]+ m?s\b`)
	leftOut  = regexp.MustCompile(`(?m)^ *…\n`)
)

// agrees reports whether a page shows what was printed. Progress and durations do
// not count. On the page, … stands for any text, or for any lines if it is alone on its own.
func agrees(shown, printed string) bool {
	plain := func(s string) string {
		return strings.TrimRight(duration.ReplaceAllString(progress.ReplaceAllString(s, ""), "in no time"), "\n") + "\n"
	}
	pattern := leftOut.ReplaceAllString(regexp.QuoteMeta(plain(shown)), `(?:.*\n)*`)
	return regexp.MustCompile(`\A` + strings.ReplaceAll(pattern, "…", ".*") + `\z`).MatchString(plain(printed))
}

func TestAPageMustShowWhatIsPrinted(t *testing.T) {
	for _, c := range []struct {
		shown, printed string
		want           bool
	}{
		{"a.pak  3 B\nCooked 1 of 2 actions in 0.4 s", "[1] Pak a.pak\na.pak  3 B\nCooked 1 of 2 actions in 12 s\n", true},
		{"Cooked 1 of 2 actions in 0.4 s", "Cooked 2 of 2 actions in 0.4 s\n", false},
		{"a\n  …\nd", "a\nb\nc\nd\n", true},
		{"a … d", "a b\nc d\n", false},
		{"a … d", "a b c d\n", true},
		{"a.c", "abc\n", false},
		{"a", "a\nb\n", false},
	} {
		if agrees(c.shown, c.printed) != c.want {
			t.Errorf("%q for %q: want %v", c.shown, c.printed, c.want)
		}
	}
}

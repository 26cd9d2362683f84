// Package complete finds what a word on the command line may become, and holds the
// scripts through which shells ask. What cannot be read gives no candidates, and no error.
package complete

import (
	"embed"
	"slices"
	"strings"
	"unicode"
)

// Candidate is a whole word, or the start of one.
type Candidate struct{ Text, About string }

// Unfinished reports whether more must follow the text, so that no space should.
func (c Candidate) Unfinished() bool { return strings.ContainsAny(c.Text[len(c.Text)-1:], "/:#(") }

// Words makes candidates that need no description.
func Words(texts ...string) []Candidate {
	all := make([]Candidate, len(texts))
	for i, text := range texts {
		all[i].Text = text
	}
	return all
}

// Matching keeps the candidates that start with what was typed, each once. Those with a
// control character go too: it would end a line of the answer, or steer the terminal.
func Matching(typed string, all []Candidate) []Candidate {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(all, func(c Candidate) bool {
		if seen[c.Text] || !strings.HasPrefix(c.Text, typed) || strings.ContainsFunc(c.Text, unicode.IsControl) {
			return true
		}
		seen[c.Text] = true
		return false
	})
}

// Last completes what follows the last of the separators in a word.
func Last(typed, separators string, complete func(string) []Candidate) []Candidate {
	at := strings.LastIndexAny(typed, separators) + 1
	all := complete(typed[at:])
	for i := range all {
		all[i].Text = typed[:at] + all[i].Text
	}
	return all
}

// manyNames is about as many as a terminal can show.
const manyNames = 200

// Names completes the names of assets. Where many match, it goes a folder or a file's
// parts at a time.
func Names(typed string, all []Candidate) []Candidate {
	if all = Matching(typed, all); len(all) <= manyNames {
		return all
	}
	for i, c := range all {
		if at := strings.IndexAny(c.Text[len(typed):], "/#"); at >= 0 {
			all[i] = Candidate{Text: c.Text[:len(typed)+at+1]}
		}
	}
	return Matching(typed, all)
}

// Cobra's own scripts are not used: they give the line to eval, so that a Tab runs any
// $(...) on it, and the one for bash needs the bash-completion package.
//
//go:embed abuild.bash abuild.zsh abuild.fish abuild.ps1
var scripts embed.FS

// Shells returns those that there is a script for.
func Shells() []string { return []string{"bash", "zsh", "fish", "powershell"} }

// Script returns that of one of Shells.
func Script(shell string) string {
	text, _ := scripts.ReadFile("abuild." + strings.Replace(shell, "powershell", "ps1", 1))
	return strings.ReplaceAll(string(text), "\r\n", "\n") // Git for Windows may have checked it out so.
}

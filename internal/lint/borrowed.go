package lint

import (
	"strings"

	"github.com/bazelbuild/buildtools/warn"

	"github.com/abuild/abuild/internal/diag"
)

// loan says how one of buildtools' checks is used.
type loan struct {
	// text replaces a message that speaks of Bazel. Otherwise its first sentence stands.
	text string
	fix  string
	// mends says that its automatic fix cannot change what a working file builds.
	mends bool
}

// borrowed are those of buildtools' checks that find a mistake here too. The others are
// about Bazel's own rules, or about style, or forbid what is allowed here.
var borrowed = map[string]loan{
	"constant-glob":      {fix: "name the file itself, with no glob"},
	"depset-iteration":   {text: "a depset is no sequence", fix: "call its to_list()", mends: true},
	"depset-union":       {text: "depsets cannot be added", fix: "write depset(transitive = [a, b])"},
	"dict-concatenation": {text: "dicts cannot be added", fix: "write a | b"},
	"duplicated-name":    {fix: "rename one of them"},
	"load":               {fix: "remove it from the load", mends: true},
	"native-build":       {text: "an ASSETS file needs no native.", fix: "call the function by its own name", mends: true},
	"no-effect":          {fix: "use it or remove it; a stray line is often a missing comma or bracket"},
	"print":              {text: "print writes to the terminal of all who build this", fix: "remove it"},
	"redefined-variable": {fix: "give the second another name"},
	"return-value":       {fix: "end each path with a return or a fail"},
	"string-iteration":   {text: "a string is no sequence", fix: "write a list, or call the string's elems()"},
	"uninitialized":      {fix: "give it a value on every path"},
	"unreachable":        {fix: "remove it"},
	"unused-variable":    {fix: "remove it, or start its name with _"},
}

func (f *file) borrow(b loan) {
	for _, found := range warn.FileWarningMap[f.check](f.File) {
		m := &diag.Message{Text: b.text, Fix: b.fix}
		if m.Text == "" {
			m.Text = firstSentence(found.Message)
		}
		var mend func()
		if b.mends && len(found.Replacement) > 0 {
			mend = func() {
				for _, r := range found.Replacement {
					*r.Old = r.New
				}
			}
		}
		f.report(found.Start, m, mend)
	}
}

// firstSentence words a message as abuild's own are.
func firstSentence(message string) string {
	message, _, _ = strings.Cut(message, "\n")
	quoted := false
	for i, c := range message {
		if c == '"' || c == '`' {
			quoted = !quoted
		} else if !quoted && strings.HasPrefix(message[i:]+" ", ". ") {
			message = message[:i]
			break
		}
	}
	return strings.ToLower(message[:1]) + message[1:]
}

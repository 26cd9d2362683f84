package layout

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/textfile"
)

// GlobMarks are the characters that make a path a glob.
const GlobMarks = "*?[{"

// CleanGlob returns a glob as it was typed in the form that paths have.
func CleanGlob(written string) string {
	return strings.TrimPrefix(textfile.Slashed(norm.NFC.String(written)), "./")
}

// EscapeGlob returns the glob that matches a path. CleanGlob takes a backslash, and what a
// backslash and a letter would give, for a slash, so the narrowest range around those
// stands in. A byte that is not UTF-8 becomes U+FFFD, as it does in matching.
func EscapeGlob(name string) string {
	var b strings.Builder
	for _, r := range name {
		switch {
		case r == '}' || strings.ContainsRune(GlobMarks, r):
			b.WriteString("[" + string(r) + "]")
		case r == '\\':
			b.WriteString("[[-^]")
		case '\a' <= r && r <= '\r':
			b.WriteString("[\x06-\x0e]")
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// MatchesAny reports whether a glob is valid, and matches one of the paths.
func MatchesAny(pattern string, paths []string) bool {
	return slices.ContainsFunc(paths, func(name string) bool {
		ok, _ := doublestar.Match(pattern, name)
		return ok
	})
}

// NearestGlob returns a pattern that matches one of the paths, and differs from one that
// matches none by a misspelt word or a missing **, or "" if there is none.
func NearestGlob(pattern string, paths []string) string {
	word := regexp.MustCompile(`[^/.*?\[\]{},]+`)
	words := map[string]bool{}
	for _, name := range paths {
		for _, w := range word.FindAllString(name, -1) {
			words[w] = true
		}
	}
	known := slices.Collect(maps.Keys(words))
	respell := func(w string) string {
		if words[w] {
			return w
		}
		return cmp.Or(diag.Nearest(w, known), w)
	}
	// A word beside a * is only part of a name, so each is first corrected alone.
	var tries []string
	for _, at := range word.FindAllStringIndex(pattern, -1) {
		tries = append(tries, pattern[:at[0]]+respell(pattern[at[0]:at[1]])+pattern[at[1]:])
	}
	folder, base := path.Split(pattern)
	for _, try := range append(tries, word.ReplaceAllStringFunc(pattern, respell), folder+"**/"+base, "**/"+pattern, path.Join(pattern, "**")) {
		if try != pattern && MatchesAny(try, paths) {
			return try
		}
	}
	return ""
}

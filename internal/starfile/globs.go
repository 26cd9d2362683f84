package starfile

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/abuild/abuild/internal/diag"
)

// NearestGlob returns a pattern that matches one of the paths, and differs from one that
// matches none by a misspelt word or a missing **, or "" if there is none.
func NearestGlob(pattern string, paths []string) string {
	matches := func(pattern string) bool {
		return slices.ContainsFunc(paths, func(name string) bool {
			ok, _ := doublestar.Match(pattern, name)
			return ok
		})
	}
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
		if try != pattern && matches(try) {
			return try
		}
	}
	return ""
}

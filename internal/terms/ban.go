package terms

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	sl "go.starlark.net/starlark"
	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/textfile"
)

func parseForbid(value sl.Value, pkg string) ([]string, error) {
	texts, err := starvalue.Strings(value)
	for _, text := range texts {
		if _, err := ParseBan(text, pkg); err != nil {
			return nil, err
		}
	}
	return texts, err
}

// Ban is one entry of forbid. Text that can be read in several ways forbids them all,
// since the cost of a mistake is a leak.
type Ban struct {
	Text     string
	Patterns []label.Pattern
	Label    label.Label // zero if there are patterns
	Globs    []string    // from the workspace's root
	Paths    map[string]bool
}

// ParseBan reads an entry that was written in a package.
func ParseBan(text, pkg string) (*Ban, error) {
	b := &Ban{Text: text, Paths: map[string]bool{}}
	clean := strings.TrimSuffix(textfile.Slashed(norm.NFC.String(text)), "/")
	if b.Patterns = patternsIn(clean, pkg); b.Patterns != nil {
		return b, nil
	}
	l, err := label.Parse(clean, pkg)
	if err != nil {
		return nil, err
	}
	b.Label = l
	places := []string{l.Path()}
	if rest, fromRoot := strings.CutPrefix(clean, "//"); fromRoot && !strings.Contains(rest, ":") || !fromRoot && layout.IsPlainPath(rest) && rest[0] != ':' {
		places = append(places, rest)
	}
	if strings.ContainsAny(clean, layout.GlobMarks) && !strings.ContainsAny(clean, "/:") { // as in .gitignore
		places = append(places, "**/"+clean)
	}
	for _, place := range places {
		if b.Paths[place] = true; strings.ContainsAny(place, layout.GlobMarks) && doublestar.ValidatePattern(place) {
			b.Globs = append(b.Globs, place)
		} else if strings.Contains(clean, "*") {
			return nil, diag.Errorf("", "%q has an unclosed [ or {", text).WithFix("write [[] or [{] for the character itself")
		}
	}
	return b, nil
}

// patternsIn reads text as a pattern: from the package and, if it names a folder, from the root.
func patternsIn(text, pkg string) (all []label.Pattern) {
	if folder, ok := strings.CutSuffix(text, "...:all"); ok { // Bazel's spelling
		text = folder + "..."
	}
	if p, ok := label.ParsePattern(text, pkg); ok {
		all = append(all, p)
	}
	if p, ok := label.ParsePattern("//"+text, pkg); ok && p.Package != "" && !slices.Contains(all, p) {
		all = append(all, p)
	}
	return all
}

// CoversPath reports whether the ban takes a name or a path, or a folder above it.
func (b *Ban) CoversPath(name string) bool {
	for _, p := range b.Patterns {
		if name != "" && p.Recursive && p.Covers(layout.Parent(name)) {
			return true
		}
	}
	for ; name != ""; name = layout.Parent(name) {
		if b.Paths[name] {
			return true
		}
		for _, glob := range b.Globs {
			if doublestar.MatchUnvalidated(glob, name) {
				return true
			}
		}
	}
	return false
}

// CoversLabel reports whether the ban takes a target.
func (b *Ban) CoversLabel(l label.Label) bool {
	return l != label.Label{} && (l == b.Label || slices.ContainsFunc(b.Patterns, func(p label.Pattern) bool { return p.Covers(l.Package) }))
}

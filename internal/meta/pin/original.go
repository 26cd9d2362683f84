package pin

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/pak"
)

// Reason is how an original was told from its copies.
type Reason string

// The reasons, from the surest.
const (
	Keep     Reason = "keep"
	IsPinned Reason = "pinned"
	History  Reason = "history"
	Derived  Reason = "derived"
	Name     Reason = "name"
	NotNamed Reason = "not_named"
	Older    Reason = "older"
	First    Reason = "first"
)

// Clause finishes a sentence about the original.
func (r Reason) Clause() string {
	return map[Reason]string{
		Keep:     "--keep names it",
		IsPinned: "its .meta file pins it",
		History:  "it had it first in Git",
		Derived:  "the GUID comes from its name",
		Name:     "the other is named like a copy",
		NotNamed: "only the other was named",
		Older:    "its .meta file is older",
		First:    "it is first by name, and nothing else tells them apart",
	}[r]
}

// original returns the one of several holders that keeps their GUID. Each kind of
// evidence narrows the field, and the last that did so is the reason.
func (p *planner) original(holders []*item, ages map[string]int) (*item, Reason) {
	if kept := slices.DeleteFunc(slices.Clone(holders), func(it *item) bool { return !it.kept }); len(kept) > 1 {
		p.faults = append(p.faults, diag.Errorf("", "--keep names both %s and %s, which have one GUID", kept[0].path, kept[1].path).WithFix("keep one"))
	}
	field := holders
	age := func(it *item) int64 { return int64(cmp.Or(ages[it.sidecar], math.MaxInt32)) }
	for _, evidence := range []struct {
		Reason
		doubt func(*item) int64
	}{
		{Keep, func(it *item) int64 { return unless(it.kept) }},
		{IsPinned, func(it *item) int64 { return unless(it.pinned) }},
		{History, age},
		{Derived, func(it *item) int64 { return unless(it.guid == pak.GUIDOf(it.path).String()) }},
		{Name, func(it *item) int64 {
			return unless(!slices.ContainsFunc(field, func(other *item) bool { return namedLikeCopy(it.path, other.path) }))
		}},
		{NotNamed, func(it *item) int64 { return unless(!it.chosen) }},
		{Older, func(it *item) int64 {
			if ages[it.sidecar] != 0 { // The time of a checkout says nothing.
				return 0
			}
			return it.saved.UnixNano()
		}},
	} {
		doubts := make([]int64, len(field))
		for i, it := range field {
			doubts[i] = evidence.doubt(it)
		}
		var likeliest []*item
		for i, least := 0, slices.Min(doubts); i < len(field); i++ {
			if doubts[i] == least {
				likeliest = append(likeliest, field[i])
			}
		}
		if field = likeliest; len(field) == 1 {
			return field[0], evidence.Reason
		}
	}
	return field[0], First
}

func unless(holds bool) int64 {
	if holds {
		return 0
	}
	return 1
}

// namedLikeCopy knows "tree 1.png", "tree - Kopie.png", "Copy of tree.png" and
// "props (2)/tree.png", by the first part in which two paths differ.
func namedLikeCopy(name, of string) bool {
	for {
		part, rest, _ := strings.Cut(name, "/")
		other, otherRest, _ := strings.Cut(of, "/")
		if part == other && rest != "" && otherRest != "" {
			name, of = rest, otherRest
			continue
		}
		stem := func(part string) string { return strings.TrimSuffix(part, path.Ext(part)) }
		added, extends := strings.CutPrefix(stem(part), stem(other))
		first, _ := utf8.DecodeRuneInString(added)
		return extends && added != "" && !unicode.IsLetter(first) || wordCopy().MatchString(name) && !wordCopy().MatchString(of)
	}
}

var wordCopy = lazy.Regexp(`(?i)(^|[^\pL])(copy|duplicate|backup)($|[^\pL])`)

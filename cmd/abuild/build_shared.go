package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/units"
)

// sharedShown bounds the groups of paks, and the paks and assets of each, that are printed as text.
const sharedShown = 3

// printShared tells of the assets that several paks carry, the costliest first, and once
// for all platforms.
func printShared(all []buildlog.Shared) {
	var notes diag.List
	seen := map[string]bool{}
	for _, s := range all {
		key := strings.Join(s.Paks, "\x00")
		if seen[key] {
			continue
		}
		if seen[key] = true; len(notes) == sharedShown {
			notes = append(notes, &diag.Message{Text: "more paks share assets, which --json lists"})
			break
		}
		others := slices.DeleteFunc(slices.Clone(s.Paks), func(label string) bool { return label == s.Base })
		notes = append(notes, diag.Errorf("", "%s each carry the same %s, which wastes %s: %s",
			listed(s.Paks, len(s.Paks)), units.Count(s.Count, "asset"), units.Size(s.Size), listed(s.Assets(sharedShown), s.Count)).
			WithFix("add base = [%q] to %s, or move what they share to a new pak that is the base of each", s.Base, listed(others, len(others))))
	}
	printMessages("note: ", notes)
}

// listed words count things, given at least the first few.
func listed(names []string, count int) string {
	if count > sharedShown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:sharedShown], ", "), count-sharedShown)
	}
	if count == 1 {
		return names[0]
	}
	return strings.Join(names[:count-1], ", ") + " and " + names[count-1]
}

package main

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/adopt"
	"github.com/abuild/abuild/internal/units"
)

// initShown is how many files are named for each cause.
const initShown = 5

func describeInit(p *adopt.Plan, dryRun bool) string {
	var b strings.Builder
	if p.Existing {
		b.WriteString("This folder is already a workspace.\n")
	}
	if len(p.Changes) == 0 {
		return b.String() + "Nothing was changed.\n"
	}
	for _, c := range p.Changes {
		if dryRun {
			fmt.Fprintf(&b, "Would %s %s:\n", map[string]string{"create": "write", "append": "add to"}[c.Action], c.Path)
			b.WriteString(indented(strings.ReplaceAll(c.Text, "\r", ""), "    ") + "\n")
		} else {
			fmt.Fprintf(&b, "%s %s\n", map[string]string{"create": "Wrote", "append": "Added to"}[c.Action], c.Path)
		}
	}
	if len(p.Placed) > 0 {
		fmt.Fprintf(&b, "Files in //:%s: %s\n", adopt.PakName, tally(p.Placed))
	}
	guesses := map[string]int{}
	for _, g := range p.Guesses {
		if text, ok := g.Value.(string); ok {
			guesses[text]++
		} else {
			guesses[g.Attribute]++
		}
	}
	if len(guesses) > 0 {
		fmt.Fprintf(&b, "Guessed, in defaults: %s\n", tally(guesses))
	}
	describeUnplaced(&b, p.Unplaced)
	if !dryRun {
		b.WriteString("\nBuild with `abuild //...`\n")
	}
	return b.String()
}

func tally(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[name], name))
	}
	return strings.Join(parts, ", ")
}

func indented(text, by string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.Trim(text, "\n") + "\n") {
		b.WriteString(strings.TrimRight(by+line, " \n") + "\n")
	}
	return b.String()
}

// describeUnplaced gives each cause once, above the first few of its files.
func describeUnplaced(b *strings.Builder, unplaced []adopt.Unplaced) {
	type group struct {
		adopt.Unplaced
		paths []string
	}
	var groups []*group
	byText := map[string]*group{}
	for _, u := range unplaced {
		switch u.Reason {
		case adopt.NoImporter:
			u.Message, u.Fix = "no importer for "+cmp.Or(strings.ToLower(path.Ext(u.Path)), "files with no extension"), ""
		case adopt.Twin:
			u.Message = "packed from another format"
		}
		g := byText[u.Message]
		if g == nil {
			g = &group{Unplaced: u}
			groups, byText[u.Message] = append(groups, g), g
		}
		g.paths = append(g.paths, u.Path)
	}
	if len(groups) == 0 {
		return
	}
	slices.SortStableFunc(groups, func(x, y *group) int { return cmp.Compare(x.Reason, y.Reason) })
	b.WriteString("\nNot placed:\n")
	for _, g := range groups {
		b.WriteString(indented(units.List(g.paths, initShown), "  ") + indented(strings.TrimSpace(g.Message+"\n"+g.Fix), "    "))
	}
	if slices.ContainsFunc(groups, func(g *group) bool { return g.Reason == adopt.NoImporter }) {
		b.WriteString("To pack a file that has no importer, name it in a `raw` target, and add that to the pak.\n")
	}
}

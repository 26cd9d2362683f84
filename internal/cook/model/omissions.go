package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
)

// warnOfOmissions says, in one warning, what the file has and its assets lack.
func (m *model) warnOfOmissions(warn func(cook.Problem)) {
	f, found := m.file, map[string]bool{}
	for _, mesh := range f.Meshes {
		for _, p := range mesh.Primitives {
			for _, name := range f.UnreadAttributes(&p) {
				found[fmt.Sprintf("the attribute %.80q", name)] = true
			}
		}
	}
	for _, n := range f.Nodes {
		for _, name := range n.Extensions.Instancing.Unread() {
			found[fmt.Sprintf("the instances' attribute %.80q", name)] = true
		}
	}
	for _, name := range f.UnreadExtensions() {
		// Each clip warns of its own channels.
		if name != "KHR_animation_pointer" {
			found[fmt.Sprintf("the extension %.80q", name)] = true
		}
	}
	const most = 12
	omitted := slices.Sorted(maps.Keys(found))
	if len(omitted) > most {
		omitted = append(omitted[:most], fmt.Sprint("and ", len(found)-most, " more"))
	}
	if len(omitted) > 0 {
		warn(cook.Problem{Text: "is cooked without " + strings.Join(omitted, ", ")})
	}
}

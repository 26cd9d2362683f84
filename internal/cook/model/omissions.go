package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/source/gltf"
)

// warnOfOmissions says, in one warning, what the file has and its assets lack.
func (m *model) warnOfOmissions(warn func(cook.Problem)) {
	f := m.file
	targets, attributes := 0, map[string]bool{}
	for _, mesh := range f.Meshes {
		most := 0
		for _, p := range mesh.Primitives {
			most = max(most, len(p.Targets))
			for name := range p.Attributes {
				_, _, read := gltf.ParseAttribute(name)
				if !read && !strings.HasPrefix(name, "JOINTS_") && !strings.HasPrefix(name, "WEIGHTS_") {
					attributes[name] = true
				}
			}
		}
		targets += most
	}
	var omitted []string
	count := func(n int, thing string) {
		if n > 1 {
			thing += "s"
		}
		if n > 0 {
			omitted = append(omitted, fmt.Sprint(n, " ", thing))
		}
	}
	count(len(f.Skins), "skin")
	count(targets, "morph target")
	count(len(f.Animations), "animation")
	count(len(f.Scenes)-1, "other scene")
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		omitted = append(omitted, fmt.Sprintf("the attribute %.80q", name))
	}
	for _, name := range f.ExtensionsUsed {
		if !gltf.Understood(name) {
			omitted = append(omitted, fmt.Sprintf("the extension %.80q", name))
		}
	}
	if len(omitted) == 0 {
		return
	}
	problem := cook.Problem{Text: "is cooked as a static model, without " + strings.Join(omitted, ", ")}
	if len(f.Skins) > 0 {
		problem.Text += "; skinned meshes are in their bind pose"
	}
	warn(problem)
}

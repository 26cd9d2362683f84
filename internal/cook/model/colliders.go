package model

import (
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/collider"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/source/gltf"
)

// Collider is one that the rule may ask for.
type Collider struct {
	Name string `json:"name"`
	Mesh int    `json:"mesh"`
	// Shape is what a node's name asks for. It is empty where attributes decide.
	Shape collider.Shape `json:"shape"`
}

// planColliders gives each mesh a collider for attributes to shape, on the nodes
// for which the artist made none. A named one is shared by all nodes with the same
// mesh and shape.
func (m *model) planColliders() {
	placed, drawn, bare := make([]bool, len(m.Meshes)), make([]bool, len(m.Meshes)), make([]bool, len(m.Meshes))
	indexOf := map[Collider]int{}
	var names []string
	add := func(c Collider, name string) int {
		if _, ok := indexOf[c]; !ok {
			indexOf[c] = len(m.Colliders)
			m.Colliders, names = append(m.Colliders, c), append(names, name)
		}
		return indexOf[c]
	}
	var stands []int // the nodes that are colliders alone
	for i := range m.contents {
		c := &m.contents[i]
		if c.mesh < 0 {
			continue
		}
		shape, draws := collider.FromName(m.file.Nodes[i].Name)
		placed[c.mesh], drawn[c.mesh] = true, drawn[c.mesh] || draws
		if shape != collider.None {
			c.collider = add(Collider{Mesh: c.mesh, Shape: shape}, m.names[i])
		}
		if !draws {
			c.mesh, stands = -1, append(stands, i)
		}
	}
	covered := m.coveredBy(stands)
	wants := func(i int) bool { return m.contents[i].mesh >= 0 && m.contents[i].collider < 0 && !covered[i] }
	for i, c := range m.contents {
		if wants(i) {
			bare[c.mesh] = true
		}
	}
	for i := range m.Meshes {
		m.Meshes[i].Undrawn = placed[i] && !drawn[i]
		if bare[i] || !placed[i] {
			add(Collider{Mesh: i}, strings.TrimPrefix(m.Meshes[i].Name, "mesh/"))
		}
	}
	for i := range m.contents {
		if wants(i) {
			m.contents[i].collider = indexOf[Collider{Mesh: m.contents[i].mesh}]
		}
	}
	for i, name := range partNames(names) {
		m.Colliders[i].Name = "collider/" + name
	}
}

var (
	colliderMarks = lazy.Regexp(`(?i)^(.*:)?U(CX|BX|SP|CP)_|-(conv)?colonly`)
	copyNumber    = lazy.Regexp(`[._][0-9]+$`)
)

// coveredBy finds the drawn nodes that the given collider nodes were made for: the
// one whose name each has, as "UCX_Crate_01" has "Crate", or else its parent, or else
// the file's only one.
func (m *model) coveredBy(stands []int) map[int]bool {
	if len(stands) == 0 {
		return nil
	}
	var drawn []int
	byName := map[string][]int{}
	for i, c := range m.contents {
		if name := m.file.Nodes[i].Name; c.mesh >= 0 {
			name = name[strings.LastIndexByte(name, ':')+1:]
			drawn, byName[name] = append(drawn, i), append(byName[name], i)
		}
	}
	covered, named := map[int]bool{}, map[string]bool{}
	for _, i := range stands {
		name := colliderMarks().ReplaceAllString(strings.TrimSpace(m.file.Nodes[i].Name), "")
		for tries := 0; tries < 2 && byName[name] == nil; tries++ {
			name = copyNumber().ReplaceAllString(name, "")
		}
		switch parent := m.file.Parents[i]; {
		case byName[name] != nil:
			named[name] = true
		case parent >= 0 && m.contents[parent].mesh >= 0:
			covered[parent] = true
		case len(drawn) == 1:
			covered[drawn[0]] = true
		}
	}
	for name := range named {
		for _, i := range byName[name] {
			covered[i] = true
		}
	}
	return covered
}

// shapeBlob is the blob of a mesh that is never drawn: its positions alone.
func (m *model) shapeBlob(index int) ([]byte, error) {
	b := &gltf.Builder{}
	b.Meshes = make([]gltf.Mesh, 1)
	for i := range m.file.Meshes[index].Primitives {
		g, err := m.file.Geometry(index, i)
		if err != nil {
			return nil, err
		}
		if g != nil {
			shape := &gltf.Geometry{Mode: g.Mode, Indices: g.Indices}
			shape.Put(gltf.Position, 0, g.Values(gltf.Position, 0))
			b.Meshes[0].Primitives = append(b.Meshes[0].Primitives, b.AddGeometry(shape))
		}
	}
	blob, err := b.GLB()
	if err != nil {
		return nil, &cook.Problem{Where: gltf.Place("mesh", index, m.file.Meshes[index].Name), Text: "takes 4 GiB or more", Fix: "give the collider a simpler mesh"}
	}
	return blob, nil
}

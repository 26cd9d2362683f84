package gltf

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/abuild/abuild/internal/cook"
)

// TargetNames returns a name, which may be empty, for each morph target of a
// mesh. Exporters agree to keep them in its extras.
func (m *Mesh) TargetNames() []string {
	var extras struct {
		TargetNames []string `json:"targetNames"`
	}
	_ = json.Unmarshal(m.Extras, &extras) // extras may hold anything
	if len(extras.TargetNames) == 0 && len(m.Primitives) > 0 {
		_ = json.Unmarshal(m.Primitives[0].Extras, &extras) // where Unity's exporters put them
	}
	return resized(extras.TargetNames, len(m.Weights))
}

// resized cuts a list, or pads it with zeros.
func resized[T any](list []T, length int) []T {
	return nilIfEmpty(append(list[:min(len(list), length)], make([]T, max(length-len(list), 0))...))
}

func nilIfEmpty[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}

func (f *File) checkMeshes(c *checker) {
	for i := range f.Meshes {
		m := &f.Meshes[i]
		var indices Int
		targets := 0
		for j := range m.Primitives {
			p := &m.Primitives[j]
			c.where = f.PrimitivePlace(i, j)
			c.index("material", p.Material, len(f.Materials))
			c.oneOf("mode", p.mode(), Points, Lines, lineLoop, lineStrip, Triangles, triangleStrip, triangleFan)
			count := f.checkAttributes(c, p)
			if c.index("accessor", p.Indices, len(f.Accessors)) {
				a := f.Accessors[*p.Indices]
				if count = a.Count; a.Type != "SCALAR" || a.ComponentType == float32Type {
					c.failf("its indices, accessor %d, are not whole numbers", *p.Indices)
				}
			}
			if indices += listLength(p.mode(), count); indices > maxIndices && c.err == nil {
				c.err = &cook.Problem{
					Where: Place("mesh", i, m.Name),
					Text:  fmt.Sprintf("has %d indices or more, and the limit is %d", indices, maxIndices),
					Fix:   "split it into several meshes",
				}
			}
			targets = max(targets, len(p.Targets))
		}
		if targets > maxTargets {
			c.where = Place("mesh", i, m.Name)
			c.failf("has %d morph targets, and the limit is %d", targets, maxTargets)
		}
		m.Weights = resized(m.Weights, targets)
	}
}

// checkAttributes returns the number of vertices.
func (f *File) checkAttributes(c *checker, p *Primitive) Int {
	for _, accessors := range append([]map[string]Int{p.Attributes}, p.Targets...) {
		for _, name := range slices.Sorted(maps.Keys(accessors)) {
			c.index("accessor", new(accessors[name]), len(f.Accessors))
		}
	}
	position, ok := p.Attributes["POSITION"]
	if !ok || c.err != nil {
		return 0
	}
	if p.Extensions.Draco != nil && f.Accessors[position].BufferView == nil {
		c.lacks(draco) // it has no fallback, whatever the file says that it requires
	}
	count := f.Accessors[position].Count
	check := func(attributes []Attribute, accessors map[string]Int, owner string) {
		for _, attribute := range attributes {
			a, s := f.Accessors[accessors[attribute.Name()]], attribute.Semantic
			// A colour may lack its alpha, and a tangent and its delta may have each other's width.
			either := (s == Color || s == Tangent) && (a.Type == "VEC3" || a.Type == "VEC4")
			if want := vectorType(attribute.Width()); a.Type != want && !either {
				c.failf("%.80s%s is of type %s, not %s", attribute.Name(), owner, a.Type, want)
			}
			if a.Count != count {
				c.failf("%.80s%s has %d elements, and POSITION has %d", attribute.Name(), owner, a.Count, count)
			}
		}
	}
	read, _ := f.attributes(p)
	check(read, p.Attributes, "")
	bases := byName(read)
	for i, target := range p.Targets {
		check(deltas(bases, target), target, fmt.Sprint(" of morph target ", i))
	}
	return count
}

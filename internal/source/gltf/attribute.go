package gltf

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Semantic is what a vertex attribute means.
type Semantic int

// The semantics that are read.
const (
	Position Semantic = iota
	Normal
	Tangent
	TexCoord
	Color
	Joints // whole numbers
	Weights
	Custom // its name starts with "_"
)

// maxCustom is how many custom attributes a primitive may have, so that a byte
// tells their sets apart.
const maxCustom = 256

var semanticNames = [...]string{"POSITION", "NORMAL", "TANGENT", "TEXCOORD_", "COLOR_", "JOINTS_", "WEIGHTS_"}

// Width is the number of floats that a vertex has for the semantic, and 0 for
// Custom. See [Attribute.Width].
func (s Semantic) Width() int { return [...]int{3, 3, 4, 2, 4, 4, 4, 0}[s] }

// parseAttribute splits a name such as "TEXCOORD_1", if it is one that is read.
func parseAttribute(name string) (s Semantic, set int, ok bool) {
	for s := Position; s < Custom; s++ {
		rest, ok := strings.CutPrefix(name, semanticNames[s])
		if !ok {
			continue
		}
		if s < TexCoord {
			return s, 0, rest == ""
		}
		set, err := strconv.Atoi(rest)
		return s, set, err == nil && set >= 0 && strconv.Itoa(set) == rest && (s >= Joints || set < MaxSets)
	}
	return Custom, 0, strings.HasPrefix(name, "_")
}

// Attribute holds Width floats for each vertex.
type Attribute struct {
	Semantic Semantic
	Set      int // for Custom, its place among those by name
	Values   []float32
	// CustomName is the name of a Custom attribute.
	CustomName string
	// Components replaces the semantic's width: it is 1 to 4 for Custom, and 3 for
	// a tangent's delta.
	Components int
}

// Width is the number of floats for each vertex.
func (a *Attribute) Width() int { return cmp.Or(a.Components, a.Semantic.Width()) }

// Name is the attribute's name in glTF.
func (a *Attribute) Name() string {
	switch {
	case a.Semantic == Custom:
		return a.CustomName
	case a.Semantic < TexCoord:
		return semanticNames[a.Semantic]
	}
	return fmt.Sprint(semanticNames[a.Semantic], a.Set)
}

func compareAttributes(a, b Attribute) int {
	return cmp.Or(cmp.Compare(a.Semantic, b.Semantic), cmp.Compare(a.Set, b.Set))
}

func vectorType(width int) string {
	if width == 1 {
		return "SCALAR"
	}
	return fmt.Sprint("VEC", width)
}

// attributes lists those of a primitive that are read, with no values, and names
// the rest.
func (f *File) attributes(p *Primitive) (read []Attribute, unread []string) {
	customs := 0
	for _, name := range slices.Sorted(maps.Keys(p.Attributes)) {
		s, set, ok := parseAttribute(name)
		a, kind := Attribute{Semantic: s, Set: set}, f.Accessors[p.Attributes[name]].Type
		switch {
		case ok && (s == Joints || s == Weights):
			partner := Attribute{Semantic: Joints + Weights - s, Set: set}
			_, ok = p.Attributes[partner.Name()]
		case ok && s == Custom:
			if ok = matrixRows[kind] == 0 && customs < maxCustom; ok {
				a.Set, a.CustomName, a.Components = customs, name, typeWidths[kind]
				customs++
			}
		}
		if ok {
			read = append(read, a)
		} else {
			unread = append(unread, name)
		}
	}
	slices.SortFunc(read, compareAttributes)
	return read, unread
}

// UnreadAttributes names the attributes of a primitive that Geometry leaves out.
func (f *File) UnreadAttributes(p *Primitive) []string {
	_, unread := f.attributes(p)
	return unread
}

// deltas lists, with no values, what a morph target changes of the attributes in
// bases, which are by name.
func deltas(bases map[string]Attribute, target map[string]Int) []Attribute {
	var out []Attribute
	for name := range target {
		a, ok := bases[name]
		if !ok || a.Semantic == Joints || a.Semantic == Weights {
			continue
		}
		if a.Semantic == Tangent {
			a.Components = 3
		}
		out = append(out, a)
	}
	slices.SortFunc(out, compareAttributes)
	return out
}

func byName(attributes []Attribute) map[string]Attribute {
	named := make(map[string]Attribute, len(attributes))
	for _, a := range attributes {
		named[a.Name()] = a
	}
	return named
}

// readVertices fills in the attributes and targets of the vertices in used.
func (f *File) readVertices(g *Geometry, mesh, primitive int, used []uint32) error {
	p, where := &f.Meshes[mesh].Primitives[primitive], f.PrimitivePlace(mesh, primitive)
	g.Attributes, _ = f.attributes(p)
	if targets := len(f.Meshes[mesh].Weights); targets > 0 {
		// Even an empty target takes an accessor to write.
		if err := f.spend(where, 64*int64(targets)); err != nil {
			return err
		}
		g.Targets = make([][]Attribute, targets)
	}
	bases := byName(g.Attributes)
	// Targets that leave a primitive alone share their zeros, which are read once.
	type read struct {
		accessor Int
		width    int
	}
	still := map[read]bool{}
	for i, target := range p.Targets {
		g.Targets[i] = slices.DeleteFunc(deltas(bases, target), func(a Attribute) bool {
			from := &f.Accessors[target[a.Name()]]
			return from.BufferView == nil && from.Sparse == nil || still[read{target[a.Name()], a.Width()}]
		})
		if err := f.fill(where+", "+Place("morph target", i, ""), g.Targets[i], target, used, 0); err != nil {
			return err
		}
		g.Targets[i] = slices.DeleteFunc(g.Targets[i], func(a Attribute) bool {
			key := read{target[a.Name()], a.Width()}
			still[key] = !slices.ContainsFunc(a.Values, func(v float32) bool { return v != 0 })
			return still[key]
		})
	}
	if err := f.fill(where, g.Attributes, p.Attributes, used, 1); err != nil {
		return err
	}
	return g.checkJoints(where, used, f.jointLimits[mesh])
}

// fill reads the attributes' values. A colour that has no alpha is given one.
func (f *File) fill(where string, attributes []Attribute, accessors map[string]Int, used []uint32, alpha float32) error {
	for i := range attributes {
		to := &attributes[i]
		if err := f.spend(where, int64(len(used)*to.Width())); err != nil {
			return err
		}
		if err := f.readValues(to, accessors[to.Name()], used, alpha); err != nil {
			return err
		}
		if to.Semantic != Position {
			continue
		}
		for at, v := range to.Values {
			if !Finite(v) {
				err := errorf(where, "the position of vertex %d has a %v in it", used[at/3], v)
				err.Fix = "delete or move that vertex, and export the model again"
				return err
			}
		}
	}
	return nil
}

func (f *File) readValues(to *Attribute, accessor Int, used []uint32, alpha float32) error {
	width := to.Width()
	to.Values = make([]float32, len(used)*width)
	gather := func(from array, out []float32, picked []uint32) {
		// Some exporters leave out the flag on attributes that can only be normalized.
		from.normalized = to.Semantic != Joints && (from.normalized || to.Semantic == Color || to.Semantic == Weights)
		from.width = min(from.width, width)
		from.gather(out, width, picked)
		for at := from.width; from.width < width && at < len(out); at += width {
			out[at] = alpha
		}
	}
	if Int(len(used)) == f.Accessors[accessor].Count {
		return f.eachPart(accessor, func(first int, part array) { gather(part, to.Values[first*width:][:part.count*width], nil) })
	}
	a, err := f.array(accessor)
	if err == nil {
		gather(*a, to.Values, used)
	}
	return err
}

// checkJoints refuses a joint out of range, unless it has no weight: exporters
// leave anything in those places.
func (g *Geometry) checkJoints(where string, used []uint32, limit int) error {
	first := slices.IndexFunc(g.Attributes, func(a Attribute) bool { return a.Semantic == Joints })
	sets := slices.IndexFunc(g.Attributes, func(a Attribute) bool { return a.Semantic == Weights }) - first
	for i := range sets {
		joints, weights := g.Attributes[first+i].Values, g.Attributes[first+sets+i].Values
		for at, joint := range joints {
			if joint >= 0 && joint < float32(limit) && joint == float32(int(joint)) {
				continue
			}
			if weights[at] > 0 {
				return errorf(where, "vertex %d follows joint %v, which is out of range: its skin has %d joints", used[at/4], joint, limit)
			}
			joints[at] = 0
		}
	}
	return nil
}

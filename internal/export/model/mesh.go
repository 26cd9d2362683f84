package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/modelterms"
	"github.com/abuild/abuild/internal/source/gltf"
)

// loneMesh places a mesh in the scene, on its skeleton if it has one.
func (e *exporter) loneMesh(a *Asset) error {
	m, err := cooked.ReadMesh(a.Data)
	if err != nil {
		return err
	}
	skin, err := e.follow(a, m.Skeleton, "skeleton", e.standingSkin)
	if err != nil {
		return err
	}
	mesh, err := e.addMesh(a, m, skin != nil)
	if err != nil {
		return err
	}
	if mesh == nil {
		skin = nil
	}
	e.addNode(gltf.Node{Name: ownName(a), Mesh: mesh, Skin: skin}, nil)
	return nil
}

// mesh returns nil for a mesh with no submesh, which glTF does not allow.
func (e *exporter) mesh(a *Asset) (*gltf.Int, error) {
	m, err := cooked.ReadMesh(a.Data)
	if err != nil {
		return nil, err
	}
	return e.addMesh(a, m, true)
}

func (e *exporter) addMesh(a *Asset, m *cooked.Mesh, withJoints bool) (*gltf.Int, error) {
	if len(m.Submeshes) == 0 {
		return nil, nil
	}
	if err := e.repeat(max(claimed(m, e.lod)-len(a.Data), 0)); err != nil {
		return nil, err
	}
	out := gltf.Mesh{Name: ownName(a), Extras: extras(m.Extras)}
	var names []string
	for _, target := range m.Targets {
		out.Weights, names = append(out.Weights, target.Weight), append(names, target.Name)
	}
	if !slices.Equal(names, out.TargetNames()) {
		out.Extras = withTargetNames(out.Extras, names)
	}
	for i := range m.Submeshes {
		g, err := geometry(m, &m.Submeshes[i], e.lod, cooked.OrderOf(a.Data))
		if err != nil {
			return nil, fmt.Errorf("submesh %d: %w", i, err)
		}
		if !withJoints {
			g.Put(gltf.Joints, 0, nil)
			g.Put(gltf.Weights, 0, nil)
		}
		p := e.AddGeometry(g)
		p.Extras = extras(m.Submeshes[i].Extras)
		if p.Material, err = e.follow(a, m.Submeshes[i].Material, "material", e.material); err != nil {
			return nil, err
		}
		out.Primitives = append(out.Primitives, p)
	}
	e.Meshes = append(e.Meshes, out)
	return new(gltf.Int(len(e.Meshes) - 1)), nil
}

// claimed is the bytes that a mesh would take if no two of its ranges overlapped, and
// each submesh listed every target. It stops counting far past any limit.
func claimed(m *cooked.Mesh, lod int) (size int) {
	const listedTarget = 32
	add := func(count, each int) { size = min(size+count*each, 1<<40) }
	for _, s := range m.Submeshes {
		add(len(m.Targets), listedTarget)
		if len(s.Lods) > 0 {
			add(int(s.Lods[min(lod, len(s.Lods)-1)].IndexCount), int(s.IndexFormat))
		}
		for _, a := range s.Attributes {
			add(int(s.VertexCount), a.Component.Size()*int(a.Components))
		}
		for _, morph := range s.Morphs {
			add(int(s.VertexCount), morph.Attribute.Component.Size()*int(morph.Attribute.Components))
		}
	}
	return size
}

// withTargetNames puts the names where importers look for them. Extras that are
// no object have no room for them.
func withTargetNames(extras json.RawMessage, names []string) json.RawMessage {
	var object map[string]json.RawMessage
	if len(extras) > 0 && json.Unmarshal(extras, &object) != nil {
		return extras
	}
	if object == nil {
		object = map[string]json.RawMessage{}
	}
	object["targetNames"], _ = json.Marshal(names) // strings always marshal
	extras, _ = json.Marshal(object)
	return extras
}

// geometry reads one level of a submesh, or its coarsest if it has fewer, with
// the vertices that the level uses.
func geometry(m *cooked.Mesh, s *cooked.Submesh, lod int, order cooked.Order) (*gltf.Geometry, error) {
	if lod = min(lod, len(s.Lods)-1); lod < 0 || s.Lods[lod].IndexCount == 0 {
		return nil, errors.New("it draws nothing")
	}
	indices, err := m.IndexList(s, lod, order)
	if err != nil {
		return nil, err
	}
	used := slices.Compact(slices.Sorted(slices.Values(indices)))
	if len(used) < int(s.VertexCount) {
		for i, v := range indices {
			at, _ := slices.BinarySearch(used, v)
			indices[i] = uint32(at)
		}
	}
	read := func(a *cooked.VertexAttribute, isDelta bool) (gltf.Attribute, error) {
		out, width := gltf.Attribute{Semantic: modelterms.Semantics.Source(a.Semantic), Set: int(a.Set), CustomName: a.Name}, int(a.Components)
		if out.Semantic == gltf.Custom {
			out.Components = width
		} else if out.Semantic == gltf.Tangent && isDelta {
			out.Components = 3
		}
		if width != out.Width() {
			return out, fmt.Errorf("a %s of %d numbers cannot be exported", a.Semantic, width)
		}
		values, err := m.Floats(s, a, order)
		if err != nil {
			return out, err
		}
		for i, v := range used {
			copy(values[i*width:][:width], values[int(v)*width:])
		}
		out.Values = values[:len(used)*width]
		return out, nil
	}
	g := &gltf.Geometry{Mode: modelterms.Topologies.Source(s.Topology), Indices: indices, Targets: make([][]gltf.Attribute, len(m.Targets))}
	for i := range s.Attributes {
		a, err := read(&s.Attributes[i], false)
		if err != nil {
			return nil, err
		}
		conform(&a, s.Attributes[i].Component != cooked.VertexComponentFloat32)
		g.Attributes = append(g.Attributes, a)
	}
	if g.Vertices() == 0 {
		return nil, errors.New("it has no positions")
	}
	for _, morph := range s.Morphs {
		if int(morph.Target) >= len(m.Targets) {
			return nil, fmt.Errorf("it has deltas for morph target %d, and there are %d", morph.Target, len(m.Targets))
		}
		a, err := read(&morph.Attribute, true)
		if err != nil {
			return nil, err
		}
		g.Targets[morph.Target] = append(g.Targets[morph.Target], a)
	}
	return g, nil
}

// conform meets what glTF asks of floats, and whole numbers only come near.
func conform(a *gltf.Attribute, quantized bool) {
	switch {
	case a.Semantic == gltf.Color && a.Set == 0:
		clamp(a.Values)
	case quantized && (a.Semantic == gltf.Normal || a.Semantic == gltf.Tangent):
		for v := range slices.Chunk(a.Values, a.Width()) {
			if length := float32(math.Sqrt(float64(float32(v[0]*v[0]) + float32(v[1]*v[1]) + float32(v[2]*v[2])))); length > 0 {
				v[0], v[1], v[2] = v[0]/length, v[1]/length, v[2]/length
			}
		}
	case quantized && a.Semantic == gltf.Weights:
		for w := range slices.Chunk(a.Values, 4) {
			if slices.Min(w) >= 0 && slices.Max(w) > 0 && gltf.Finite(slices.Max(w)) {
				for c, share := range modelterms.Apportion([4]float64{float64(w[0]), float64(w[1]), float64(w[2]), float64(w[3])}, modelterms.FloatParts) {
					w[c] = float32(share) / modelterms.FloatParts
				}
			}
		}
	}
}

package model

import (
	"slices"

	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

// extent is a box that a node draws in: once, or at each of its instances.
type extent struct {
	box       vec.Box
	world     vec.Affine
	instances []cooked.MeshInstance
}

func (e *extent) corners(yield func(vec.V) bool) {
	points := e.box.Corners()
	for i := 0; e.box.Filled && i < max(1, len(e.instances)); i++ {
		world := e.world
		if len(e.instances) > 0 {
			at := &e.instances[i]
			world = world.Mul(vec.Compose(vec.At(at.Translation[:], 0), vec.QuatOf(at.Rotation), vec.At(at.Scale[:], 0)))
		}
		for _, p := range points {
			if !yield(world.Point(p)) {
				return
			}
		}
	}
}

func boundsOf(extents []extent) cooked.Bounds {
	return modeljob.Bounds(func(yield func(vec.V) bool) {
		for i := range extents {
			for p := range extents[i].corners {
				if !yield(p) {
					return
				}
			}
		}
	})
}

// maxPosing bounds the numbers read in measuring skinned and morphed meshes, which
// many nodes may share. Past it, a mesh is measured as it was modelled.
const maxPosing = 1 << 29

// measure notes where a node's mesh stands at rest.
func (s *scene) measure(node int, out *cooked.PrefabNode) (err error) {
	c := s.contents[node]
	// Rounded as the mesh's own positions are.
	box := s.boxes[c.mesh]
	low, high := box.Low.Scale(s.unit).Float32(), box.High.Scale(s.unit).Float32()
	box.Low, box.High = vec.At(low[:], 0), vec.At(high[:], 0)
	e := extent{box: box, world: s.poses[node].world, instances: out.Instances.Items}

	weights := out.Weights
	if weights == nil {
		weights = s.file.Meshes[c.mesh].Weights
	}
	posed := c.skeleton >= 0 || slices.ContainsFunc(weights, func(w float32) bool { return w != 0 })
	switch {
	case posed && s.posingLeft > 0:
		if e.box, err = s.posedBox(c, weights); c.skeleton >= 0 {
			e.world = vec.Identity
		}
	case c.skeleton >= 0:
		e.world, err = s.jointMatrix(c.skeleton, 0)
	}
	if err != nil {
		return err
	}
	for p := range e.corners {
		if p.TooLarge() {
			return s.outOfRange(node)
		}
	}
	s.extents = append(s.extents, e)
	return nil
}

// jointMatrix leads from a skinned mesh's space to the model's, at rest.
func (m *model) jointMatrix(skin, joint int) (vec.Affine, error) {
	inverseBind, err := m.file.InverseBind(skin, joint)
	if err != nil {
		return vec.Affine{}, err
	}
	return m.poses[m.file.Skins[skin].Joints[joint]].world.Mul(affine(inverseBind, m.unit)), nil
}

func (s *stage) posedBox(c content, weights []float32) (box vec.Box, err error) {
	var joints []vec.Affine
	if c.skeleton >= 0 {
		joints = make([]vec.Affine, len(s.file.Skins[c.skeleton].Joints))
	}
	for i := range joints {
		if joints[i], err = s.jointMatrix(c.skeleton, i); err != nil {
			return box, err
		}
	}
	s.posingLeft -= 64 * len(joints)
	for i := len(s.decoded[c.mesh]); i < len(s.file.Meshes[c.mesh].Primitives); i++ {
		g, err := s.file.Geometry(c.mesh, i)
		if err != nil {
			return box, err
		}
		s.decoded[c.mesh] = append(s.decoded[c.mesh], g)
	}
	for _, g := range s.decoded[c.mesh] {
		if s.posingLeft--; g == nil {
			continue
		}
		s.posingLeft -= g.Vertices() * 4 * (len(g.Attributes) + len(weights))
		bindings := bindingsOf(g)
		for i, p := range morphed(g, weights) {
			if p = p.Scale(s.unit); joints != nil {
				p = skinned(p, i, bindings, joints)
			}
			box.Add(p)
		}
	}
	return box, nil
}

func morphed(g *gltf.Geometry, weights []float32) []vec.V {
	points, positions := make([]vec.V, g.Vertices()), g.Values(gltf.Position, 0)
	for i := range points {
		points[i] = vec.At(positions, 3*i)
	}
	for target, deltas := range g.Targets {
		if weights[target] != 0 && len(deltas) > 0 && deltas[0].Semantic == gltf.Position {
			for i := range points {
				points[i] = points[i].Add(vec.At(deltas[0].Values, 3*i).Scale(float64(weights[target])))
			}
		}
	}
	return points
}

// binding is one set of a primitive's joints and weights.
type binding struct{ joints, weights []float32 }

func bindingsOf(g *gltf.Geometry) (sets []binding) {
	for _, a := range g.Attributes {
		if a.Semantic == gltf.Joints {
			sets = append(sets, binding{a.Values, g.Values(gltf.Weights, a.Set)})
		}
	}
	return sets
}

// skinned moves a vertex as the cooked mesh will: by its four heaviest weights, or
// with its first joint if it has none.
func skinned(p vec.V, vertex int, sets []binding, joints []vec.Affine) vec.V {
	if len(sets) == 0 {
		return joints[0].Point(p)
	}
	var heaviest [4]struct{ joint, weight float32 }
	for _, set := range sets {
		for i := 4 * vertex; i < 4*vertex+4; i++ {
			lightest := &heaviest[0]
			for j := range heaviest {
				if heaviest[j].weight < lightest.weight {
					lightest = &heaviest[j]
				}
			}
			if w := set.weights[i]; w > lightest.weight && gltf.Finite(w) {
				lightest.joint, lightest.weight = set.joints[i], w
			}
		}
	}
	var sum vec.V
	var total float64
	for _, h := range heaviest {
		if h.weight > 0 {
			sum, total = sum.Add(joints[int(h.joint)].Point(p).Scale(float64(h.weight))), total+float64(h.weight)
		}
	}
	if total == 0 {
		return joints[int(sets[0].joints[4*vertex])].Point(p)
	}
	return sum.Scale(1 / total)
}

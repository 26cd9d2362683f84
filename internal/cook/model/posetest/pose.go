package posetest

import (
	"github.com/abuild/abuild/internal/cooked"
)

// Matrix is a transform, column by column.
type Matrix [16]float64

// Point transforms p.
func (m *Matrix) Point(p [3]float64) (out [3]float64) {
	for r := range out {
		out[r] = m[r]*p[0] + m[4+r]*p[1] + m[8+r]*p[2] + m[12+r]
	}
	return out
}

// Mul returns the transform that applies n and then m.
func (m *Matrix) Mul(n Matrix) (out Matrix) {
	for i := range out {
		for k := range 4 {
			out[i] += m[4*k+i%4] * n[i/4*4+k]
		}
	}
	return out
}

// Skeleton returns each bone's matrix in the model. A nil clip leaves it at rest.
func Skeleton(s *cooked.Skeleton, clip *cooked.Clip, seconds float64) []Matrix {
	out := make([]Matrix, len(s.Bones))
	for i, b := range s.Bones {
		t := value(clip, b.Id, cooked.TrackPropertyTranslation, seconds, b.Translation[:])
		q := value(clip, b.Id, cooked.TrackPropertyRotation, seconds, b.Rotation[:])
		k := value(clip, b.Id, cooked.TrackPropertyScale, seconds, b.Scale[:])
		x, y, z, w := q[0], q[1], q[2], q[3]
		out[i] = Matrix{
			k[0] * (1 - 2*(y*y+z*z)), k[0] * 2 * (x*y + z*w), k[0] * 2 * (x*z - y*w), 0,
			k[1] * 2 * (x*y - z*w), k[1] * (1 - 2*(x*x+z*z)), k[1] * 2 * (y*z + x*w), 0,
			k[2] * 2 * (x*z + y*w), k[2] * 2 * (y*z - x*w), k[2] * (1 - 2*(x*x+y*y)), 0,
			t[0], t[1], t[2], 1,
		}
		if b.Parent >= 0 {
			out[i] = out[b.Parent].Mul(out[i])
		}
	}
	return out
}

// Prefab returns each node's matrix in the model. A nil clip leaves it at rest.
func Prefab(p *cooked.Prefab, clip *cooked.Clip, seconds float64) []Matrix {
	s := &cooked.Skeleton{Bones: make([]cooked.Bone, len(p.Nodes))}
	for i := range p.Nodes {
		n := &p.Nodes[i]
		s.Bones[i] = cooked.Bone{Id: n.Id, Parent: n.Parent, Translation: n.Translation, Rotation: n.Rotation, Scale: n.Scale}
	}
	return Skeleton(s, clip, seconds)
}

// Palette returns each joint's matrix from the mesh to the model, with no prefab.
func Palette(s *cooked.Skeleton, clip *cooked.Clip, seconds float64) []Matrix {
	bones, out := Skeleton(s, clip, seconds), make([]Matrix, len(s.Joints))
	for j, joint := range s.Joints {
		out[j] = bones[joint.Bone].Mul(Matrix(widen(joint.InverseBind[:])))
	}
	return out
}

// Weights returns a node's morph weights, or none where the mesh's own apply.
func Weights(n *cooked.PrefabNode, clip *cooked.Clip, seconds float64) []float64 {
	return value(clip, n.Id, cooked.TrackPropertyWeights, seconds, n.Weights)
}

// PrefabPoints returns the vertices of each node's mesh, in the model's space.
// The two functions fetch the assets in the prefab's slots.
func PrefabPoints(p *cooked.Prefab, meshes, skeletons func(cooked.Ref) []byte, clip *cooked.Clip, seconds float64) [][][3]float64 {
	world, out := Prefab(p, clip, seconds), make([][][3]float64, len(p.Nodes))
	for i := range p.Nodes {
		n := &p.Nodes[i]
		if n.Mesh == cooked.NoRef {
			continue
		}
		var palette []Matrix
		if n.Skin >= 0 {
			skin := p.Skins[n.Skin]
			for j, joint := range must(cooked.ReadSkeleton(skeletons(skin.Skeleton))).Joints {
				palette = append(palette, world[skin.Nodes[j]].Mul(Matrix(widen(joint.InverseBind[:]))))
			}
		}
		out[i] = Points(meshes(n.Mesh), Weights(n, clip, seconds), palette)
		for v := 0; n.Skin < 0 && v < len(out[i]); v++ {
			out[i][v] = world[i].Point(out[i][v])
		}
	}
	return out
}

// Points returns a cooked mesh's vertices, submesh by submesh: morphed by the
// weights or else by its own, and then skinned if there is a palette.
func Points(mesh []byte, weights []float64, palette []Matrix) (out [][3]float64) {
	m, order := must(cooked.ReadMesh(mesh)), cooked.OrderOf(mesh)
	if len(weights) == 0 {
		for _, target := range m.Targets {
			weights = append(weights, float64(target.Weight))
		}
	}
	for i := range m.Submeshes {
		s := &m.Submeshes[i]
		var positions []float64
		var joints, shares []float32
		for _, a := range s.Attributes {
			switch {
			case a.Semantic == cooked.VertexSemanticPosition:
				positions = widen(must(m.Floats(s, &a, order)))
			case a.Semantic == cooked.VertexSemanticJoints && palette != nil:
				joints = must(m.Floats(s, &a, order))
			case a.Semantic == cooked.VertexSemanticWeights && palette != nil:
				shares = must(m.Floats(s, &a, order))
			}
		}
		for _, d := range s.Morphs {
			if d.Attribute.Semantic == cooked.VertexSemanticPosition {
				addScaled(positions, widen(must(m.Floats(s, &d.Attribute, order))), weights[d.Target])
			}
		}
		for v := range int(s.VertexCount) {
			p := [3]float64(positions[3*v:])
			if palette != nil {
				var sum [3]float64
				for k := 4 * v; k < 4*v+4; k++ {
					moved := palette[int(joints[k])].Point(p)
					addScaled(sum[:], moved[:], float64(shares[k]))
				}
				p = sum
			}
			out = append(out, p)
		}
	}
	return out
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

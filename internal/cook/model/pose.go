package model

import (
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/source/gltf"
)

// pose is where a node stands, before it is rounded.
type pose struct {
	rotation     vec.Quat
	scale        vec.V
	sheared      bool // rotation and scale only come near local
	local, world vec.Affine
}

// poseNodes puts the unit into translations, as the mesh cooker puts it into
// positions, so that no node's own scale changes.
func (m *model) poseNodes() {
	m.poses = make([]pose, len(m.file.Nodes))
	for i := range depthFirst(m.file.Parentless(), m.children) {
		p := &m.poses[i]
		p.read(&m.file.Nodes[i], m.unit)
		if p.world = p.local; m.file.Parents[i] >= 0 {
			p.world = m.poses[m.file.Parents[i]].world.Mul(p.local)
		}
	}
}

// near allows for a joint's matrix and its inverse not quite cancelling.
func near(a, b vec.Affine, unit float64) bool {
	for i := range a {
		size := a[i].Length()
		if i == 3 {
			size = max(size, unit)
		}
		if a[i].Sub(b[i]).Length() > 1e-4*size {
			return false
		}
	}
	return true
}

func affine(m []float32, unit float64) vec.Affine {
	return vec.Affine{vec.At(m, 0), vec.At(m, 4), vec.At(m, 8), vec.At(m, 12).Scale(unit)}
}

func (n *pose) setMatrix(m vec.Affine) {
	var exact bool
	n.rotation, n.scale, exact = m.Decompose()
	n.local, n.sheared = m, !exact
}

func (n *pose) read(from *gltf.Node, unit float64) {
	// Some exporters write an identity matrix beside the real transform.
	if from.Matrix != nil && [16]float32(from.Matrix) != [16]float32{0: 1, 5: 1, 10: 1, 15: 1} {
		n.setMatrix(affine(from.Matrix, unit))
		return
	}
	var translation vec.V
	if from.Translation != nil {
		translation = vec.At(from.Translation, 0).Scale(unit)
	}
	for i, x := range from.Rotation {
		n.rotation[i] = float64(x)
	}
	n.rotation, n.scale = n.rotation.Unit(), vec.V{1, 1, 1}
	if from.Scale != nil {
		n.scale = vec.At(from.Scale, 0)
	}
	n.local = vec.Compose(translation, n.rotation, n.scale)
}

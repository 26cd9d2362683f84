package model

import (
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

// node is a prefab's node before it is rounded.
type node struct {
	source, parent int // in the file, and in the prefab or -1
	mesh           *gltf.Int
	rotation       vec.Quat
	scale          vec.V
	sheared        bool // rotation and scale only come near local
	local, world   vec.Affine
}

// prefab cooks the node tree. boxes has each mesh's, before scaling. The scale
// goes into translations, as the mesh cooker puts it into positions, so that no
// node's own scale changes.
func (m *model) prefab(boxes []vec.Box, scale float64, warn func(cook.Problem)) (*cooked.Prefab, error) {
	nodes, err := m.placeNodes(scale)
	if err != nil {
		return nil, err
	}
	out := &cooked.Prefab{Nodes: make([]cooked.PrefabNode, len(nodes))}
	var corners []vec.V
	for i, n := range nodes {
		name, first := m.file.Nodes[n.source].Name, len(corners)
		out.Nodes[i] = n.round(name)
		if n.mesh != nil {
			out.Nodes[i].Mesh = cooked.Ref(m.Prefab.slotOf[int(*n.mesh)])
			corners = appendCorners(corners, &boxes[*n.mesh], scale, n.world)
		}
		if slices.ContainsFunc(slices.Concat(n.local[:], n.world[:], corners[first:]), tooLarge) {
			return nil, &cook.Problem{
				Where: gltf.Place("node", n.source, name),
				Text:  "its transform is too large for a float",
				Fix:   "check its scale and those of its parents",
			}
		}
		if n.sheared {
			warn(cook.Problem{
				Where: gltf.Place("node", n.source, name),
				Text:  "its matrix has shear, which only its world matrix keeps",
				Fix:   "apply the object's transform and export the model again",
			})
		}
	}
	out.Bounds = modeljob.Bounds(slices.Values(corners))
	return out, nil
}

func (m *model) placeNodes(unit float64) ([]node, error) {
	nodes := make([]node, len(m.nodes))
	placeOf := slices.Repeat([]int{-1}, len(m.file.Nodes))
	for i, source := range m.nodes {
		n := &nodes[i]
		*n = node{source: source, parent: -1, mesh: m.file.Nodes[source].Mesh}
		n.read(&m.file.Nodes[source], unit)
		n.world, placeOf[source] = n.local, i
		if parent := m.file.Parents[source]; parent >= 0 && placeOf[parent] >= 0 {
			n.parent = placeOf[parent]
			n.world = nodes[n.parent].world.Mul(n.local)
		}
	}
	// A skinned mesh stands where its joints put it, whatever its node says: Blender
	// writes vertices in world space under an armature of any scale. Where the two
	// differ, the mesh moves to a top node of its own, so that no other node moves.
	for i, source := range m.nodes {
		skin := m.file.Nodes[source].Skin
		if skin == nil || nodes[i].mesh == nil || len(m.file.Skins[*skin].Joints) == 0 {
			continue
		}
		joint := placeOf[m.file.Skins[*skin].Joints[0]]
		if joint < 0 {
			continue
		}
		inverseBind, err := m.file.InverseBind(int(*skin), 0)
		if err != nil {
			return nil, err
		}
		if world := nodes[joint].world.Mul(affine(inverseBind, unit)); !near(world, nodes[i].world, unit) {
			top := node{source: source, parent: -1, mesh: nodes[i].mesh, world: world}
			top.setMatrix(world)
			nodes[i].mesh = nil
			nodes = append(nodes, top)
		}
	}
	return nodes, nil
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

func (n *node) setMatrix(m vec.Affine) {
	var exact bool
	n.rotation, n.scale, exact = m.Decompose()
	n.local, n.sheared = m, !exact
}

func (n *node) read(from *gltf.Node, unit float64) {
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

func (n *node) round(name string) cooked.PrefabNode {
	out := cooked.PrefabNode{
		Name: text(name), Parent: int32(n.parent), Mesh: cooked.NoRef, Collider: cooked.NoRef, Prefab: cooked.NoRef,
		Skin: -1, Camera: -1, Light: -1,
		Translation: n.local[3].Float32(), Scale: n.scale.Float32(), World: [16]float32{15: 1},
	}
	for i, x := range n.rotation {
		out.Rotation[i] = vec.Round(x)
	}
	for i, column := range n.world {
		*(*[3]float32)(out.World[4*i:]) = column.Float32()
	}
	if n.world.Mirrors() {
		out.Flags |= cooked.NodeFlagsMirrored
	}
	return out
}

// tooLarge leaves room for the radius of the bounds, and is true of NaN.
func tooLarge(v vec.V) bool { return !(v.Length() <= math.MaxFloat32/4) }

func appendCorners(corners []vec.V, box *vec.Box, scale float64, world vec.Affine) []vec.V {
	if !box.Filled {
		return corners
	}
	// Rounded as the mesh's own positions are.
	low, high := box.Low.Scale(scale).Float32(), box.High.Scale(scale).Float32()
	ends := [2]vec.V{vec.At(low[:], 0), vec.At(high[:], 0)}
	for i := range 8 {
		corners = append(corners, world.Point(vec.V{ends[i&1][0], ends[i>>1&1][1], ends[i>>2][2]}))
	}
	return corners
}

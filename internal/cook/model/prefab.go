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

// prefab cooks the node tree. boxes has each mesh's, before scaling. The scale
// goes into translations, as the mesh cooker puts it into positions, so that no
// node's own scale changes.
func (m *model) prefab(boxes []vec.Box, scale float64, warn func(cook.Problem)) (*cooked.Prefab, error) {
	out := &cooked.Prefab{Nodes: make([]cooked.PrefabNode, len(m.nodes))}
	placeOf := slices.Repeat([]int32{-1}, len(m.file.Nodes))
	worlds := make([]vec.Affine, len(m.nodes))
	var corners []vec.V
	for i, index := range m.nodes {
		from, node := &m.file.Nodes[index], &out.Nodes[i]
		*node = cooked.PrefabNode{Name: text(from.Name), Parent: -1, Mesh: cooked.NoRef}
		world, exact := place(node, from, scale)
		if !exact {
			warn(cook.Problem{
				Where: gltf.Place("node", index, from.Name),
				Text:  "its matrix has shear, which only its world matrix keeps",
				Fix:   "apply the object's transform and export the model again",
			})
		}
		placeOf[index] = int32(i)
		if parent := m.file.Parents[index]; parent >= 0 && placeOf[parent] >= 0 {
			node.Parent = placeOf[parent]
			world = worlds[node.Parent].Mul(world)
		}
		worlds[i] = world
		if world.Mirrors() {
			node.Flags |= cooked.NodeFlagsMirrored
		}
		for c, column := range world {
			*(*[3]float32)(node.World[4*c:]) = column.Float32()
		}
		node.World[15] = 1

		first := len(corners)
		if from.Mesh != nil {
			node.Mesh = cooked.Ref(m.Prefab.slotOf[int(*from.Mesh)])
			corners = appendCorners(corners, &boxes[*from.Mesh], scale, world)
		}
		if slices.ContainsFunc(slices.Concat(world[:], corners[first:]), tooLarge) || tooLarge(vec.At(node.Scale[:], 0)) || tooLarge(vec.At(node.Translation[:], 0)) {
			return nil, &cook.Problem{
				Where: gltf.Place("node", index, from.Name),
				Text:  "its transform is too large for a float",
				Fix:   "check its scale and those of its parents",
			}
		}
	}
	out.Bounds = modeljob.Bounds(slices.Values(corners))
	return out, nil
}

func tooLarge(v vec.V) bool { return v.Length() > math.MaxFloat32/2 }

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

// place sets a node's translation, rotation and scale. It returns its transform
// within its parent, and whether those three say the same.
func place(node *cooked.PrefabNode, from *gltf.Node, unit float64) (local vec.Affine, exact bool) {
	translation, rotation, scale := vec.V{}, vec.Quat{0, 0, 0, 1}, vec.V{1, 1, 1}
	if from.Translation != nil {
		translation = vec.At(from.Translation, 0).Scale(unit)
	}
	for i, x := range from.Rotation {
		rotation[i] = float64(x)
	}
	if from.Scale != nil {
		scale = vec.At(from.Scale, 0)
	}
	rotation = rotation.Unit()
	local, exact = vec.Compose(translation, rotation, scale), true
	// Some exporters write an identity matrix beside the three.
	if m := from.Matrix; m != nil && [16]float32(m) != [16]float32{0: 1, 5: 1, 10: 1, 15: 1} {
		local = vec.Affine{vec.At(m, 0), vec.At(m, 4), vec.At(m, 8), vec.At(m, 12).Scale(unit)}
		rotation, scale, exact = local.Decompose()
	}
	node.Translation, node.Scale = local[3].Float32(), scale.Float32()
	for i, x := range rotation {
		node.Rotation[i] = vec.Round(x)
	}
	return local, exact
}

package model

import (
	"fmt"
	"maps"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

// skeleton cooks a skin. Its bones include the joints' ancestors, so that it
// stands in the model's space without the prefab.
func (m *model) skeleton(skin int, warn func(cook.Problem)) (*cooked.Skeleton, error) {
	from := &m.file.Skins[skin]
	where := gltf.Place("skin", skin, from.Name)
	nodes, placeOf, err := m.withAncestors(from.Joints, where)
	if err != nil {
		return nil, err
	}
	out := &cooked.Skeleton{Extras: modeljob.Extras(from.Extras)}
	for _, node := range nodes {
		pose := &m.poses[node]
		bone := cooked.Bone{
			Id: m.ids[node], Name: text(m.names[node]), Parent: int32(placeOf[m.file.Parents[node]]),
			Translation: pose.local[3].Float32(), Rotation: pose.rotation.Float32(), Scale: pose.scale.Float32(),
		}
		if pose.local[3].TooLarge() || pose.scale.TooLarge() {
			return nil, &cook.Problem{
				Where: gltf.Place("node", node, m.file.Nodes[node].Name),
				Text:  "its transform is too large for a float", Fix: "check its translation and scale",
			}
		}
		out.Bones = append(out.Bones, bone)
	}
	warned := false
	for j, node := range from.Joints {
		matrix, err := m.file.InverseBind(skin, j)
		if err != nil {
			return nil, err
		}
		if !warned && (vec.V{float64(matrix[3]), float64(matrix[7]), float64(matrix[11])}.Length() > 1e-3 || matrix[15] < 0.999 || matrix[15] > 1.001) {
			warned = true
			warn(cook.Problem{
				Where: where, Text: fmt.Sprintf("the matrix of joint %d does not end in the row 0, 0, 0, 1, and is read as if it did", j),
				Fix: "bind the mesh to the skeleton again",
			})
		}
		inverseBind := affine(matrix, m.unit)
		if inverseBind.TooLarge() {
			return nil, &cook.Problem{Where: where, Text: fmt.Sprintf("the matrix of joint %d is too large for a float", j), Fix: "check the model's scale"}
		}
		out.Joints = append(out.Joints, cooked.Joint{Bone: uint32(placeOf[int(node)]), InverseBind: inverseBind.Float32()})
	}
	return out, nil
}

// withAncestors returns the nodes and their ancestors, depth first, and the place
// of each in that list. The place of -1 is -1.
func (m *model) withAncestors(leaves []gltf.Int, where string) (nodes []int, placeOf map[int]int, err error) {
	r := m.theRig()
	placeOf = map[int]int{}
	for _, leaf := range leaves {
		for n := int(leaf); n >= 0 && placeOf[n] == 0; n = m.file.Parents[n] {
			placeOf[n] = 1
		}
	}
	if err := r.spend(len(placeOf), where); err != nil {
		return nil, nil, err
	}
	nodes = slices.SortedFunc(maps.Keys(placeOf), func(a, b int) int { return r.rank[a] - r.rank[b] })
	for i, n := range nodes {
		placeOf[n] = i
	}
	placeOf[-1] = -1
	return nodes, placeOf, nil
}

package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

// skin binds a skeleton's joints to nodes of the document. It returns nil for a
// skeleton with no joint, which glTF does not allow.
func (e *exporter) skin(skeleton *Asset, joints []gltf.Int) (*gltf.Int, error) {
	if err := e.reuse(skeleton); err != nil {
		return nil, err
	}
	s, err := cooked.ReadSkeleton(skeleton.Data)
	if err != nil || len(s.Joints) == 0 {
		return nil, err
	}
	if len(joints) != len(s.Joints) {
		return nil, fmt.Errorf("%s has %d joints, and is bound to %d nodes", skeleton.Name, len(s.Joints), len(joints))
	}
	out := gltf.Skin{Name: ownName(skeleton), Joints: slices.Clone(joints), Extras: extras(s.Extras)}
	var matrices []float32
	taken := map[gltf.Int]bool{}
	for j, node := range joints {
		// No skin may list a node twice, and a child that stays put does as well.
		if taken[node] {
			out.Joints[j] = e.addNode(gltf.Node{}, &node)
		}
		taken[node], matrices = true, append(matrices, s.Joints[j].InverseBind[:]...)
	}
	out.InverseBindMatrices = new(e.AddFloats("MAT4", matrices))
	e.Skins = append(e.Skins, out)
	return new(gltf.Int(len(e.Skins) - 1)), nil
}

// standingSkin adds a skeleton's bones to the scene, and returns their skin.
func (e *exporter) standingSkin(skeleton *Asset) (*gltf.Int, error) {
	s, err := cooked.ReadSkeleton(skeleton.Data)
	if err != nil {
		return nil, err
	}
	nodes := make([]gltf.Int, len(s.Bones))
	for i, b := range s.Bones {
		var parent *gltf.Int
		if b.Parent < -1 || int(b.Parent) >= i {
			return nil, fmt.Errorf("bone %d has the parent %d, which does not come before it", i, b.Parent)
		} else if b.Parent >= 0 {
			parent = &nodes[b.Parent]
		}
		nodes[i] = e.addNode(gltf.Node{
			Name:        b.Name,
			Translation: unless(b.Translation[:], 0, 0, 0), Rotation: unless(b.Rotation[:], 0, 0, 0, 1), Scale: unless(b.Scale[:], 1, 1, 1),
		}, parent)
	}
	joints := make([]gltf.Int, len(s.Joints))
	for j, joint := range s.Joints {
		if int(joint.Bone) >= len(nodes) {
			return nil, errors.New("a joint's bone is out of range")
		}
		joints[j] = nodes[joint.Bone]
	}
	return e.skin(skeleton, joints)
}

func (e *exporter) skeletonAlone(a *Asset) error {
	_, err := e.standingSkin(a)
	return err
}

// rootSkins puts the whole scene under one node if some skin's joints lie in
// several trees, which exporters write and glTF forbids.
func (e *exporter) rootSkins() {
	if len(e.Skins) == 0 {
		return
	}
	treeOf := make([]gltf.Int, len(e.Nodes))
	for _, top := range e.Scenes[0].Nodes {
		for stack := []gltf.Int{top}; len(stack) > 0; {
			node := stack[len(stack)-1]
			treeOf[node], stack = top, append(stack[:len(stack)-1], e.Nodes[node].Children...)
		}
	}
	for _, skin := range e.Skins {
		if slices.ContainsFunc(skin.Joints, func(j gltf.Int) bool { return treeOf[j] != treeOf[skin.Joints[0]] }) {
			e.Nodes = append(e.Nodes, gltf.Node{Children: e.Scenes[0].Nodes})
			e.Scenes[0].Nodes = []gltf.Int{gltf.Int(len(e.Nodes) - 1)}
			return
		}
	}
}

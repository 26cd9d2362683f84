package fbx

import (
	"fmt"
	"maps"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/source/gltf"
)

// skin is shared by the meshes that agree on the bind pose of each joint they use.
type skin struct {
	joints  []gltf.Int
	inverse map[gltf.Int]vec.Affine // by node
}

// bind returns the skin for a node's mesh, whose vertices index assimp's joints.
func (c *converter) bind(n *node, theirs []gltf.Int, matched []*node) (*gltf.Int, error) {
	where := fmt.Sprintf("node %.80q", n.Name)
	own := &skin{inverse: map[gltf.Int]vec.Affine{}}
	for _, joint := range theirs {
		if matched[joint] == nil {
			return nil, &cook.Problem{Where: where, Text: "a bone of its skin is not in the scene", Fix: "export the skeleton with the mesh"}
		}
		own.joints = append(own.joints, matched[joint].index)
	}
	for _, geometry := range n.Children("Geometry") {
		for _, deformer := range geometry.Children("Skin") {
			for _, cluster := range deformer.Children("Cluster") {
				// In a file, unlike in Autodesk's API, this goes from the mesh to the bone.
				m, err := cluster.Array("Transform")
				if err != nil {
					return nil, err
				}
				if bones := cluster.Children("Model"); len(m) == 16 && len(bones) > 0 && c.nodeOf[bones[0]] != nil {
					own.inverse[c.nodeOf[bones[0]].index] = c.space.between(vec.Affine{vec.V(m[0:]), vec.V(m[4:]), vec.V(m[8:]), vec.V(m[12:])})
				}
			}
		}
	}
	at := slices.IndexFunc(c.skins, own.agrees)
	if at < 0 {
		at, c.skins = len(c.skins), append(c.skins, own)
	}
	maps.Copy(c.skins[at].inverse, own.inverse)
	return new(gltf.Int(at)), nil
}

func (s *skin) agrees(other *skin) bool {
	for joint, m := range s.inverse {
		if theirs, ok := other.inverse[joint]; ok && !near(m, theirs) {
			return false
		}
	}
	return slices.Equal(s.joints, other.joints)
}

func (c *converter) writeSkins() {
	for _, s := range c.skins {
		var matrices []float32
		for _, joint := range s.joints {
			m, ok := s.inverse[joint]
			if !ok { // It moves no vertex of these meshes.
				m = vec.Identity
			}
			for i, column := range m {
				v := column.Float32()
				matrices = append(matrices, v[0], v[1], v[2], float32(i/3))
			}
		}
		// It is named for the top of its tree, as Blender's "Armature" is.
		top := c.nodes[s.joints[0]]
		for top.parent != nil {
			top = top.parent
		}
		c.out.Skins = append(c.out.Skins, gltf.Skin{Name: top.Name, Joints: s.joints, InverseBindMatrices: new(c.out.AddFloats("MAT4", matrices))})
	}
}

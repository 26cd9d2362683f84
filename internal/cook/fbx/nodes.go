package fbx

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/source/fbx"
	"github.com/abuild/abuild/internal/source/gltf"
)

// maxNodeDepth keeps assimp, which recurses, from overflowing its stack.
const maxNodeDepth = 1000

// pose is a node's translation, angles and scale, which poseProperties name.
type pose [3]vec.V

var poseProperties = [...]string{"Lcl Translation", "Lcl Rotation", "Lcl Scaling"}

// node is a Model.
type node struct {
	*fbx.Object
	index    gltf.Int
	parent   *node
	children []*node
	rest     pose
	channels []channel // of its mesh's blend shapes

	// The fixed parts of its transform, around its rotation and its scale.
	beforeRotation, beforeScale, afterScale vec.Affine
	order                                   int
	// unscaled says that its parent's scale moves it but does not size it, as Maya's
	// segment scale compensation has it.
	unscaled bool
}

func newNode(o *fbx.Object, parent *node) *node {
	vector := func(name string) vec.V { return o.Vector(name, 0) }
	n := &node{Object: o, parent: parent, unscaled: parent != nil && o.Number("InheritType", 0) == 2}
	n.rest = pose{vector(poseProperties[0]), vector(poseProperties[1]), o.Vector(poseProperties[2], 1)}
	pre, post := vec.Identity, vec.Identity
	if o.Number("RotationActive", 0) != 0 && o.Number("RotationSpaceForLimitOnly", 0) == 0 {
		pre, post = euler(vector("PreRotation"), 0), transposed(euler(vector("PostRotation"), 0))
		if order := o.Number("RotationOrder", 0); order >= 0 && order < 6 {
			n.order = int(order)
		}
	}
	n.beforeRotation = moving(vector("RotationOffset").Add(vector("RotationPivot"))).Mul(pre)
	n.beforeScale = post.Mul(moving(vector("ScalingOffset").Add(vector("ScalingPivot")).Sub(vector("RotationPivot"))))
	n.afterScale = moving(vector("ScalingPivot").Scale(-1))
	return n
}

// local returns the node's transform within its parent, in the file's space.
func (n *node) local(p pose, parentScale vec.V) vec.Affine {
	m := n.beforeRotation.Mul(euler(p[1], n.order)).Mul(n.beforeScale).Mul(scaling(p[2])).Mul(n.afterScale)
	m[3] = m[3].Add(p[0])
	for axis, scale := range parentScale {
		if n.unscaled && scale != 0 {
			m[0][axis], m[1][axis], m[2][axis] = m[0][axis]/scale, m[1][axis]/scale, m[2][axis]/scale
		}
	}
	return m
}

// geometric returns the transform that moves the node's mesh and not its children.
func (n *node) geometric() vec.Affine {
	return moving(n.Vector("GeometricTranslation", 0)).Mul(euler(n.Vector("GeometricRotation", 0), 0)).Mul(scaling(n.Vector("GeometricScaling", 1)))
}

func (n *node) parentScale() vec.V {
	if n.parent == nil {
		return vec.V{1, 1, 1}
	}
	return n.parent.rest[2]
}

// placed returns glTF's translation, rotation and scale for a pose.
func (c *converter) placed(n *node, p pose, parentScale vec.V) [3][]float32 {
	outer := c.space.inner
	if n.parent == nil {
		outer = c.space.world
	}
	m := outer.Mul(n.local(p, parentScale)).Mul(c.space.innerInverse)
	q, scale, _ := m.Decompose()
	t, s := m[3].Float32(), scale.Float32()
	return [3][]float32{t[:], {vec.Round(q[0]), vec.Round(q[1]), vec.Round(q[2]), vec.Round(q[3])}, s[:]}
}

func (c *converter) readNodes() error {
	c.nodeOf, c.named = map[*fbx.Object]*node{}, map[string]bool{}
	var visit func(o *fbx.Object, parent *node, depth int) error
	visit = func(o *fbx.Object, parent *node, depth int) error {
		for _, model := range o.Children("Model") {
			where := fmt.Sprintf("node %.80q", model.Name)
			if c.nodeOf[model] != nil {
				return &cook.Problem{Where: where, Text: "it has two parents, or lies inside itself", Fix: "make its instances into objects of their own, and export again"}
			} else if depth == maxNodeDepth {
				return &cook.Problem{Where: where, Text: fmt.Sprintf("it lies more than %d nodes deep", maxNodeDepth), Fix: "flatten the hierarchy"}
			}
			n := newNode(model, parent)
			n.index, c.nodeOf[model], c.nodes = gltf.Int(len(c.nodes)), n, append(c.nodes, n)
			if c.named[n.Name] = true; parent != nil {
				parent.children = append(parent.children, n)
			}
			if err := visit(model, n, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	return visit(c.file.Root, nil, 0)
}

func (c *converter) writeNodes() error {
	var scene gltf.Scene
	for _, n := range c.nodes {
		trs := c.placed(n, n.rest, n.parentScale())
		out := gltf.Node{Name: n.Name, Translation: trs[0], Rotation: trs[1], Scale: trs[2]}
		if extras := userProperties(n.Object); len(extras) > 0 {
			var err error
			if out.Extras, err = json.Marshal(extras); err != nil {
				return err
			}
		}
		for _, child := range n.children {
			out.Children = append(out.Children, child.index)
		}
		if c.out.Nodes = append(c.out.Nodes, out); n.parent == nil {
			scene.Nodes = append(scene.Nodes, n.index)
		}
	}
	c.out.Scene, c.out.Scenes = new(gltf.Int(0)), []gltf.Scene{scene}
	return nil
}

// userProperties leaves out those that Maya and 3ds Max add by themselves.
func userProperties(o *fbx.Object) map[string]any {
	properties := o.UserProperties()
	for name, value := range properties {
		switch {
		case name == "currentUVSet", name == "lockInfluenceWeights", name == "filmboxTypeID", name == "MaxHandle",
			strings.HasPrefix(name, "mr displacement"), name == "UDP3DSMAX" && value == "":
			delete(properties, name)
		}
	}
	return properties
}

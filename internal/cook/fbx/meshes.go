package fbx

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/source/gltf"
)

// meshKey is one of assimp's meshes, and the transform that goes into its vertices.
type meshKey struct {
	mesh      gltf.Int
	transform vec.Affine
}

// assimpChildren returns the nodes that stand for a node's children, in the file's order.
func (c *converter) assimpChildren(list []gltf.Int) (children []gltf.Int) {
	for _, i := range list {
		// A file that has been through assimp before has helpers as nodes of its own.
		if n := &c.assimp.Nodes[i]; strings.Contains(n.Name, "_$AssimpFbx$_") && !c.named[n.Name] {
			children = append(children, c.assimpChildren(n.Children)...)
		} else {
			children = append(children, i)
		}
	}
	return children
}

// match finds which node each of assimp's stands for. It goes by their places in
// the tree, since assimp changes names that repeat.
func (c *converter) match(ours []*node, theirs []gltf.Int, matched []*node) error {
	if theirs = c.assimpChildren(theirs); len(theirs) != len(ours) {
		return &cook.Problem{Text: "assimp read other nodes than the file has", Fix: "export it again, or as glTF"}
	}
	for i, n := range ours {
		matched[theirs[i]] = n
		if err := c.match(n.children, c.assimp.Nodes[theirs[i]].Children, matched); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) writeMeshes() error {
	var theirTop []gltf.Int
	for _, root := range c.assimp.Roots() {
		theirTop = append(theirTop, c.assimp.Nodes[root].Children...)
	}
	top := slices.DeleteFunc(slices.Clone(c.nodes), func(n *node) bool { return n.parent != nil })
	matched := make([]*node, len(c.assimp.Nodes))
	if err := c.match(top, theirTop, matched); err != nil {
		return err
	}
	for i, n := range matched {
		from := &c.assimp.Nodes[i]
		if n == nil || from.Mesh == nil {
			continue
		}
		var err error
		out := &c.out.Nodes[n.index]
		if out.Mesh, err = c.mesh(n, *from.Mesh); err != nil {
			return err
		}
		// assimp gives the skin to only one of the nodes that need it.
		if out.Mesh != nil && len(c.assimp.Skins) > 0 && c.hasJoints(*out.Mesh) {
			skin := c.assimp.Skins[0]
			if from.Skin != nil {
				skin = c.assimp.Skins[*from.Skin]
			}
			if out.Skin, err = c.bind(n, skin.Joints, matched); err != nil {
				return err
			}
		}
	}
	c.writeSkins()
	return nil
}

func (c *converter) hasJoints(mesh gltf.Int) bool {
	return slices.ContainsFunc(c.out.Meshes[mesh].Primitives, func(p gltf.Primitive) bool {
		_, ok := p.Attributes["JOINTS_0"]
		return ok
	})
}

// mesh returns nil for one that draws nothing.
func (c *converter) mesh(n *node, index gltf.Int) (*gltf.Int, error) {
	from := &c.assimp.Meshes[index]
	targets := 0
	for _, p := range from.Primitives {
		targets = max(targets, len(p.Targets))
	}
	names, order, err := c.readShapes(n, from, targets)
	if err != nil {
		return nil, err
	}
	key := meshKey{index, c.space.inner.Mul(n.geometric())}
	if made, ok := c.meshes[key]; ok {
		return made, nil
	}
	out := gltf.Mesh{Name: n.Name}
	for i, p := range from.Primitives {
		g, err := c.assimp.Geometry(int(index), i)
		if err != nil {
			return nil, err
		} else if g == nil {
			continue
		}
		g.Put(gltf.Tangent, 0, nil) // They would not be MikkTSpace's.
		transformGeometry(g, key.transform)
		normalizeWeights(g)
		if len(order) == len(g.Targets) {
			unordered := slices.Clone(g.Targets)
			for to, at := range order {
				g.Targets[to] = unordered[at]
			}
		}
		primitive := c.out.AddGeometry(g)
		primitive.Material = p.Material
		out.Primitives = append(out.Primitives, primitive)
	}
	if len(out.Primitives) == 0 {
		return nil, nil
	}
	if len(names) > 0 {
		out.Weights = shapeWeights(nil, n.channels, func(i int) float64 { return n.channels[i].rest })
		if out.Extras, err = json.Marshal(map[string]any{"targetNames": names}); err != nil {
			return nil, err
		}
	} else if targets > 0 {
		c.warn(cook.Problem{Where: fmt.Sprintf("node %.80q", n.Name), Text: "assimp read other blend shapes than the file has, so they have no names and no animation", Fix: "export it as glTF"})
	}
	c.meshes[key], c.out.Meshes = new(gltf.Int(len(c.out.Meshes))), append(c.out.Meshes, out)
	return c.meshes[key], nil
}

func transformGeometry(g *gltf.Geometry, m vec.Affine) {
	// The cofactors turn normals, and need no inverse.
	normals, sign := vec.Affine{m[1].Cross(m[2]), m[2].Cross(m[0]), m[0].Cross(m[1])}, 1.0
	if m.Mirrors() {
		sign = -1
		for i := 0; g.Mode == gltf.Triangles && i < len(g.Indices); i += 3 {
			g.Indices[i+1], g.Indices[i+2] = g.Indices[i+2], g.Indices[i+1]
		}
	}
	normal := func(v vec.V) vec.V {
		v, _ = normals.Point(v).Scale(sign).Unit()
		return v
	}
	base := g.Values(gltf.Normal, 0)
	for i, target := range g.Targets {
		g.Targets[i] = slices.DeleteFunc(target, func(a gltf.Attribute) bool { return a.Semantic == gltf.Tangent })
		for _, a := range g.Targets[i] {
			switch a.Semantic {
			case gltf.Position:
				mapVectors(a.Values, func(_ int, v vec.V) vec.V { return vec.Affine{m[0], m[1], m[2]}.Point(v) })
			case gltf.Normal:
				mapVectors(a.Values, func(at int, v vec.V) vec.V { return normal(vec.At(base, at).Add(v)).Sub(normal(vec.At(base, at))) })
			default:
			}
		}
	}
	mapVectors(g.Values(gltf.Position, 0), func(_ int, v vec.V) vec.V { return m.Point(v) })
	mapVectors(base, func(_ int, v vec.V) vec.V { return normal(v) })
}

func mapVectors(values []float32, f func(at int, v vec.V) vec.V) {
	for at := 0; at < len(values); at += 3 {
		v := f(at, vec.At(values, at)).Float32()
		copy(values[at:], v[:])
	}
}

// normalizeWeights makes each vertex's sum to 1, as FBX does when it deforms.
func normalizeWeights(g *gltf.Geometry) {
	weights, joints := g.Values(gltf.Weights, 0), g.Values(gltf.Joints, 0)
	for at := 0; at < min(len(weights), len(joints)); at += 4 {
		w := weights[at : at+4]
		sum := w[0] + w[1] + w[2] + w[3]
		for i := range w {
			if w[i] == 0 {
				joints[at+i] = 0
			} else if sum > 0 {
				w[i] /= sum
			}
		}
	}
}

package gltf

import (
	"fmt"
	"slices"
	"strings"
)

func (f *File) checkNodes(c *checker) {
	f.Parents = slices.Repeat([]int{-1}, len(f.Nodes))
	f.jointLimits = slices.Repeat([]int{MaxJoints}, len(f.Meshes))
	for i := range f.Nodes {
		n := &f.Nodes[i]
		c.where = Place("node", i, n.Name)
		hasMesh := c.index("mesh", n.Mesh, len(f.Meshes))
		if c.index("skin", n.Skin, len(f.Skins)) && hasMesh {
			if joints := len(f.Skins[*n.Skin].Joints); joints == 0 {
				n.Skin = nil
			} else {
				f.jointLimits[*n.Mesh] = min(f.jointLimits[*n.Mesh], joints)
			}
		}
		if !hasMesh {
			n.Skin, n.Weights, n.Extensions.Instancing = nil, nil, nil
		} else if n.Weights = nilIfEmpty(n.Weights); n.Weights != nil {
			n.Weights = resized(n.Weights, len(f.Meshes[*n.Mesh].Weights))
		}
		c.index("camera", n.Camera, len(f.Cameras))
		if light := n.Extensions.Light; light != nil {
			c.index("light", &light.Light, len(f.Extensions.Lights.Lights))
		}
		f.checkInstances(c, n)
		n.Matrix, n.Translation = nilIfEmpty(n.Matrix), nilIfEmpty(n.Translation)
		n.Rotation, n.Scale = nilIfEmpty(n.Rotation), nilIfEmpty(n.Scale)
		c.length("matrix", n.Matrix, 16)
		c.length("translation", n.Translation, 3)
		c.length("rotation", n.Rotation, 4)
		c.length("scale", n.Scale, 3)
		for _, child := range n.Children {
			if c.index("node", &child, len(f.Nodes)) && f.Parents[child] < 0 {
				f.Parents[child] = i
			}
		}
	}
	for i, s := range f.Scenes {
		c.where = Place("scene", i, "")
		for _, root := range s.Nodes {
			c.index("node", &root, len(f.Nodes))
		}
	}
	c.where = "scene"
	if len(f.Scenes) > 0 {
		c.index("scene", f.Scene, len(f.Scenes))
	}
}

// checkTree refuses a node with two parents, or that is its own ancestor.
func (f *File) checkTree(c *checker) {
	claimed := make([]bool, len(f.Nodes))
	for i, n := range f.Nodes {
		for _, child := range n.Children {
			if claimed[child] {
				c.where = Place("node", int(child), f.Nodes[child].Name)
				c.failf("is a child of node %d and again of node %d, so the nodes form a cycle or share a branch", f.Parents[child], i)
				return
			}
			claimed[child] = true
		}
	}
	walk := make([]int, len(f.Nodes)) // 1 + the node from which each was first reached
	for start := range f.Nodes {
		at := start
		for ; at >= 0 && walk[at] == 0; at = f.Parents[at] {
			walk[at] = start + 1
		}
		if at < 0 || walk[at] != start+1 {
			continue
		}
		loop := []string{fmt.Sprint(at)}
		for n := f.Parents[at]; n != at; n = f.Parents[n] {
			loop = append(loop, fmt.Sprint(n))
		}
		slices.Reverse(loop)
		c.where = Place("node", at, f.Nodes[at].Name)
		c.failf("is its own ancestor, in the cycle %d > %.200s", at, strings.Join(loop, " > "))
		return
	}
}

// Roots returns the top nodes of the default scene, or of the first. A file
// with no scene gives all its top nodes.
func (f *File) Roots() []int {
	if len(f.Scenes) == 0 {
		return f.Parentless()
	}
	return f.sceneRoots(f.DefaultScene())
}

// Parentless returns the top nodes, whether or not a scene has them.
func (f *File) Parentless() (nodes []int) {
	for i, parent := range f.Parents {
		if parent < 0 {
			nodes = append(nodes, i)
		}
	}
	return nodes
}

// DefaultScene returns the index of the scene that the file names, or 0.
func (f *File) DefaultScene() int {
	if f.Scene == nil || len(f.Scenes) == 0 {
		return 0
	}
	return int(*f.Scene)
}

// sceneRoots returns the top nodes of a scene.
func (f *File) sceneRoots(index int) []int {
	var roots []int
	scene := f.Scenes[index]
	// Some exporters list every node in the scene, and each must come out once.
	below := map[Int]bool{}
	var stack []Int
	for _, n := range scene.Nodes {
		for stack = append(stack, n); len(stack) > 0; {
			top := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			for _, child := range f.Nodes[top].Children {
				if !below[child] {
					below[child] = true
					stack = append(stack, child)
				}
			}
		}
	}
	for _, n := range scene.Nodes {
		if !below[n] {
			below[n] = true
			roots = append(roots, int(n))
		}
	}
	return roots
}

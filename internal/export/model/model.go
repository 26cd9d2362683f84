// Package model turns cooked prefabs, meshes and materials back into GLB, so that
// other programs can show what a game would draw.
package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

// Asset is an entry of a pak.
type Asset struct {
	Name, Type string
	Data       []byte
	// Reference fetches the asset in a slot. It returns nil for one that is in
	// another pak, and the GLB then goes without it.
	Reference func(slot int) (*Asset, error)
}

// GLB exports a prefab, a mesh or a material, with all that it refers to.
// Textures become PNG.
func GLB(root *Asset) ([]byte, error) {
	e := &exporter{indexOf: map[key]*gltf.Int{}, slots: map[slot]*gltf.Int{}, samplerOf: map[gltf.Sampler]gltf.Int{}, textureOf: map[[2]gltf.Int]gltf.Int{}}
	var err error
	switch root.Type {
	case "prefab":
		err = e.prefab(root)
	case "mesh":
		var mesh *gltf.Int
		mesh, err = e.mesh(root)
		e.Nodes = []gltf.Node{{Name: ownName(root), Mesh: mesh}}
		e.Scenes, e.Scene = []gltf.Scene{{Nodes: []gltf.Int{0}}}, new(gltf.Int(0))
	case "material":
		_, err = e.material(root)
	default:
		err = fmt.Errorf("is a %s, and only a prefab, a mesh or a material can be a GLB", root.Type)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root.Name, err)
	}
	return e.GLB()
}

type (
	key  struct{ kind, name string }
	slot struct {
		owner *Asset
		kind  string
		ref   cooked.Ref
	}
)

type exporter struct {
	gltf.Builder
	indexOf   map[key]*gltf.Int
	slots     map[slot]*gltf.Int
	samplerOf map[gltf.Sampler]gltf.Int
	textureOf map[[2]gltf.Int]gltf.Int // by image and sampler
}

// follow adds the asset in a slot, unless it has been added, and returns its
// index in the document or nil.
func (e *exporter) follow(owner *Asset, ref cooked.Ref, kind string, add func(*Asset) (*gltf.Int, error)) (*gltf.Int, error) {
	if index, done := e.slots[slot{owner, kind, ref}]; done || ref == cooked.NoRef {
		return index, nil
	}
	a, err := owner.Reference(int(ref))
	if err != nil {
		return nil, err
	}
	var index *gltf.Int
	if a != nil {
		if a.Type != kind {
			return nil, fmt.Errorf("needs a %s, and %s is a %s", kind, a.Name, a.Type)
		}
		var done bool
		if index, done = e.indexOf[key{kind, a.Name}]; !done {
			if index, err = add(a); err != nil {
				return nil, fmt.Errorf("%s: %w", a.Name, err)
			}
			e.indexOf[key{kind, a.Name}] = index
		}
	}
	e.slots[slot{owner, kind, ref}] = index
	return index, nil
}

// ownName is what follows the last slash: "Trunk" of "props/tree.gltf#mesh/Trunk".
func ownName(a *Asset) string { return a.Name[strings.LastIndexByte(a.Name, '/')+1:] }

func (e *exporter) use(extension string) {
	if !slices.Contains(e.ExtensionsUsed, extension) {
		e.ExtensionsUsed = append(e.ExtensionsUsed, extension)
	}
}

// unless leaves out a property that has its default.
func unless(values []float32, defaults ...float32) []float32 {
	if slices.Equal(values, defaults) {
		return nil
	}
	return values
}

func (e *exporter) prefab(a *Asset) error {
	p, err := cooked.ReadPrefab(a.Data)
	if err != nil {
		return err
	}
	e.Scenes, e.Scene = make([]gltf.Scene, 1), new(gltf.Int(0))
	for i, n := range p.Nodes {
		switch {
		case n.Parent == -1:
			e.Scenes[0].Nodes = append(e.Scenes[0].Nodes, gltf.Int(i))
		case n.Parent < 0 || int(n.Parent) >= i:
			return fmt.Errorf("node %d has the parent %d, which does not come before it", i, n.Parent)
		default:
			e.Nodes[n.Parent].Children = append(e.Nodes[n.Parent].Children, gltf.Int(i))
		}
		mesh, err := e.follow(a, n.Mesh, "mesh", e.mesh)
		if err != nil {
			return err
		}
		e.Nodes = append(e.Nodes, gltf.Node{
			Name: n.Name, Mesh: mesh,
			Translation: unless(n.Translation[:], 0, 0, 0), Rotation: unless(n.Rotation[:], 0, 0, 0, 1), Scale: unless(n.Scale[:], 1, 1, 1),
		})
	}
	return nil
}

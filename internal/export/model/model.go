// Package model turns cooked prefabs, levels and their parts back into GLB, so that
// other programs can show what a game would draw.
package model

import (
	"encoding/json"
	"errors"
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

// Types are those that can be a GLB.
var Types = []string{"prefab", "level", "mesh", "material", "skeleton", "clip", "collider"}

// GLB exports an asset with all that it refers to. Textures become PNG.
// Each mesh is at a level of detail, or at its last if it has fewer.
func GLB(root *Asset, lod int) ([]byte, error) {
	e := &exporter{
		lod: lod, indexOf: map[key]*gltf.Int{}, slots: map[slot]*gltf.Int{}, prefabs: map[string]*prefab{},
		samplerOf: map[gltf.Sampler]gltf.Int{}, textureOf: map[[2]gltf.Int]gltf.Int{}, seen: map[key]bool{},
	}
	var err error
	switch root.Type {
	case "prefab":
		err = e.prefabAlone(root)
	case "level":
		err = e.level(root)
	case "mesh":
		err = e.loneMesh(root)
	case "material":
		_, err = e.material(root)
	case "skeleton":
		err = e.skeletonAlone(root)
	case "clip":
		err = e.clipAlone(root)
	case "collider":
		err = e.colliderAlone(root)
	default:
		err = fmt.Errorf("is a %s, which cannot be a GLB", root.Type)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root.Name, err)
	}
	e.rootSkins()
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
	lod       int
	prefabs   map[string]*prefab
	depth     int // of the prefab that is being placed
	repeated  int // cooked bytes that have been used again
	seen      map[key]bool
	indexOf   map[key]*gltf.Int
	slots     map[slot]*gltf.Int
	samplerOf map[gltf.Sampler]gltf.Int
	textureOf map[[2]gltf.Int]gltf.Int // by image and sampler
}

// maxRepeated bounds the cooked bytes that are used more than once: twenty prefabs that
// each hold the next twice make a million. It comes to about 1.4 million nodes.
const maxRepeated = 256 << 20

// repeat is called before work in proportion to size, on bytes that were used already.
func (e *exporter) repeat(size int) error {
	if e.repeated += size; e.repeated > maxRepeated {
		return errors.New("repeats its data too many times for one GLB; export a smaller part")
	}
	return nil
}

// reuse is called before each reading of an asset that many may name.
func (e *exporter) reuse(a *Asset) error {
	if e.seen[key{a.Type, a.Name}] {
		return e.repeat(len(a.Data))
	}
	e.seen[key{a.Type, a.Name}] = true
	return nil
}

// follow adds the asset in a slot, unless it has been added, and returns its
// index in the document or nil.
func (e *exporter) follow(owner *Asset, ref cooked.Ref, kind string, add func(*Asset) (*gltf.Int, error)) (*gltf.Int, error) {
	if index, done := e.slots[slot{owner, kind, ref}]; done || ref == cooked.NoRef {
		return index, nil
	}
	a, err := e.fetch(owner, ref, kind)
	if err != nil {
		return nil, err
	}
	var index *gltf.Int
	if a != nil {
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

// fetch returns the asset in a slot, or nil.
func (*exporter) fetch(owner *Asset, ref cooked.Ref, kind string) (*Asset, error) {
	if ref == cooked.NoRef {
		return nil, nil
	}
	a, err := owner.Reference(int(ref))
	if err == nil && a != nil && a.Type != kind {
		return nil, fmt.Errorf("needs a %s, and %s is a %s", kind, a.Name, a.Type)
	}
	return a, err
}

// addNode adds a node under a parent, or at the top of the scene if that is nil.
func (e *exporter) addNode(node gltf.Node, parent *gltf.Int) gltf.Int {
	index := gltf.Int(len(e.Nodes))
	e.Nodes = append(e.Nodes, node)
	e.attach([]gltf.Int{index}, parent)
	return index
}

// attach puts nodes under a parent, or at the top of the scene if that is nil.
func (e *exporter) attach(nodes []gltf.Int, parent *gltf.Int) {
	if e.Scenes == nil {
		e.Scenes, e.Scene = make([]gltf.Scene, 1), new(gltf.Int(0))
	}
	if parent == nil {
		e.Scenes[0].Nodes = append(e.Scenes[0].Nodes, nodes...)
	} else {
		e.Nodes[*parent].Children = append(e.Nodes[*parent].Children, nodes...)
	}
}

// extras leaves out what is not JSON, which only a damaged asset has.
func extras(text string) json.RawMessage {
	if !json.Valid([]byte(text)) {
		return nil
	}
	return json.RawMessage(text)
}

// ownName is what follows the last slash: "Trunk" of "props/tree.gltf#mesh/Trunk".
func ownName(a *Asset) string { return a.Name[strings.LastIndexByte(a.Name, '/')+1:] }

func (e *exporter) use(extension string) {
	if k := (key{"extension", extension}); !e.seen[k] {
		e.seen[k] = true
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

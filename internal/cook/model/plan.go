package model

import (
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/source/gltf"
	"github.com/abuild/abuild/internal/source/image"
)

// Plan is what the model rule needs to know of a file. No list in it is null.
type Plan struct {
	Buffers   []Need    `json:"buffers"`
	Images    []int     `json:"images"` // the embedded ones that are used
	Textures  []Texture `json:"textures"`
	Materials []Part    `json:"materials"` // their slots index Textures
	Meshes    []Part    `json:"meshes"`    // their slots index Materials
	Prefab    Part      `json:"prefab"`    // its slots index Meshes
}

// Need is another file.
type Need struct {
	Where     string   `json:"where"`
	Spellings []string `json:"spellings"`
}

// Texture is one way in which one image is used.
type Texture struct {
	Hint string `json:"hint"`
	Name string `json:"name"` // for when it is a part of the model
	File *Need  `json:"file"` // nil for an embedded image, which has the rest

	Image   int  `json:"image"`   // an index into Plan.Images
	Upright bool `json:"upright"` // known to have no EXIF rotation
}

// Part is an asset that refers to others.
type Part struct {
	Name  string `json:"name"`
	Slots []int  `json:"slots"`

	source int         // its index in the file
	slotOf map[int]int // the inverse of Slots
}

func newPart(name string, source int) Part {
	return Part{Name: name, Slots: []int{}, source: source, slotOf: map[int]int{}}
}

// refer numbers slots by first use, so that a payload does not change when the
// file's other parts do.
func (p *Part) refer(target int) {
	if _, ok := p.slotOf[target]; !ok {
		p.slotOf[target] = len(p.Slots)
		p.Slots = append(p.Slots, target)
	}
}

// use is an image of the file, and a hint.
type use struct {
	image int
	hint  string
}

// model is a file and its plan, which scanning and cooking both work out.
type model struct {
	Plan
	file       *gltf.File
	nodes      []int       // of the scene, depth first
	materialOf map[int]int // from the file's materials to the plan's
	textureOf  map[use]int
}

func open(job *cook.Job) (*model, error) {
	f, err := modeljob.Parse(job)
	if err != nil {
		return nil, err
	}
	m := &model{
		Plan: Plan{Buffers: []Need{}, Images: []int{}, Textures: []Texture{}, Materials: []Part{}, Meshes: []Part{}, Prefab: newPart("", 0)},
		file: f, materialOf: map[int]int{}, textureOf: map[use]int{},
	}
	for i, b := range f.Buffers {
		if b.External() {
			n, err := need(gltf.Place("buffer", i, ""), b.URI)
			if err != nil {
				return nil, err
			}
			m.Buffers = append(m.Buffers, *n)
		}
	}
	m.planMaterials()
	m.planMeshes()
	m.planPrefab()
	return m, m.planTextures()
}

func need(where, uri string) (*Need, error) {
	spellings, err := gltf.Spellings(where, uri)
	for i, path := range spellings {
		if strings.Contains(path, ":") {
			spellings[i] = "./" + path // or it could pass for a label or a GUID
		}
	}
	return &Need{Where: where, Spellings: spellings}, err
}

// planMaterials leaves out those that no mesh uses, whose images are often long
// gone. A file with no mesh is a library, and keeps them all.
func (m *model) planMaterials() {
	used := slices.Repeat([]bool{len(m.file.Meshes) == 0}, len(m.file.Materials))
	for _, mesh := range m.file.Meshes {
		for _, p := range mesh.Primitives {
			if p.Material != nil {
				used[*p.Material] = true
			}
		}
	}
	names := make([]string, len(used))
	for i := range names {
		names[i] = m.file.Materials[i].Name
	}
	for i, name := range partNames(names) {
		if used[i] {
			m.materialOf[i] = len(m.Materials)
			m.Materials = append(m.Materials, newPart("material/"+name, i))
		}
	}
}

func (m *model) planMeshes() {
	names := make([]string, len(m.file.Meshes))
	for i := range names {
		names[i] = m.file.Meshes[i].Name
	}
	for i, name := range partNames(names) {
		part := newPart("mesh/"+name, i)
		for _, p := range m.file.Meshes[i].Primitives {
			if p.Material != nil {
				part.refer(m.materialOf[int(*p.Material)])
			}
		}
		m.Meshes = append(m.Meshes, part)
	}
}

func (m *model) planPrefab() {
	stack := m.file.Roots()
	slices.Reverse(stack)
	for len(stack) > 0 {
		index := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		m.nodes = append(m.nodes, index)
		node := &m.file.Nodes[index]
		if node.Mesh != nil {
			m.Prefab.refer(int(*node.Mesh))
		}
		for _, child := range slices.Backward(node.Children) {
			stack = append(stack, int(child))
		}
	}
}

// useOf returns false for a texture that has no image.
func (m *model) useOf(b gltf.Binding) (use, bool) {
	source := m.file.Textures[b.Index].Source
	switch {
	case source == nil:
		return use{}, false
	case b.IsNormalMap():
		return use{int(*source), "normal"}, true
	case b.IsColor():
		return use{int(*source), "color"}, true
	}
	return use{int(*source), "data"}, true
}

func (m *model) planTextures() error {
	names := make([]string, len(m.file.Images))
	first := map[int]Texture{} // each image's first use
	var images []int           // each texture's image
	for i := range m.Materials {
		material := &m.Materials[i]
		for _, b := range m.file.Materials[material.source].Bindings {
			u, ok := m.useOf(b)
			if !ok {
				continue
			}
			if _, planned := m.textureOf[u]; !planned {
				t, seen := first[u.image]
				if seen {
					t.Name = "#" + u.hint
				} else {
					var err error
					if t, err = m.planImage(u.image); err != nil {
						return err
					}
					first[u.image] = t
					if names[u.image] = cleanName(m.file.Images[u.image].Name); names[u.image] == "" {
						names[u.image] = strings.TrimPrefix(material.Name, "material/") + "." + b.Name
					}
				}
				t.Hint, m.textureOf[u] = u.hint, len(m.Textures)
				m.Textures, images = append(m.Textures, t), append(images, u.image)
			}
			material.refer(m.textureOf[u])
		}
	}
	names = partNames(names)
	for i, t := range m.Textures {
		m.Textures[i].Name = "image/" + names[images[i]] + t.Name
	}
	return nil
}

func (m *model) planImage(index int) (Texture, error) {
	if from := &m.file.Images[index]; from.External() {
		file, err := need(gltf.Place("image", index, ""), from.URI)
		return Texture{File: file}, err
	}
	m.Images = append(m.Images, index)
	t := Texture{Image: len(m.Images) - 1}
	if r := m.file.PeekImage(index); r != nil {
		header, err := image.ReadHeader(r)
		t.Upright = err == nil && header.Orientation == image.Upright
	}
	return t, nil
}

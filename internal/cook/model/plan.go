package model

import (
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/source/gltf"
)

// Plan is what the model rule needs to know of a file. It depends on no option, and
// an empty list may be null.
type Plan struct {
	Buffers   []Need     `json:"buffers"`
	Images    []int      `json:"images"` // the embedded ones that are used
	Textures  []Texture  `json:"textures"`
	Materials []Part     `json:"materials"` // their slots index Textures
	Meshes    []Part     `json:"meshes"`    // all the file's; their slots index Materials
	Skeletons []Part     `json:"skeletons"` // one for each skin
	Clips     []Part     `json:"clips"`     // one for each animation
	Colliders []Collider `json:"colliders"`
	Nested    []Need     `json:"nested"`  // the prefabs that nodes name
	Prefabs   []Prefab   `json:"prefabs"` // the default scene's is the first
}

// Need is another file.
type Need struct {
	Where     string   `json:"where"`
	Spellings []string `json:"spellings"`
}

// Part is an asset that may refer to others.
type Part struct {
	Name  string `json:"name"`
	Slots []int  `json:"slots"`

	// Skeleton is in a skinned mesh's last slot, after those of Slots.
	Skeleton *int `json:"skeleton,omitempty"`
	// Undrawn marks a mesh that only gives colliders their shape. It is no asset.
	Undrawn bool `json:"undrawn,omitempty"`

	source int         // its index in the file
	slotOf map[int]int // the inverse of Slots
	joints int         // the fewest of any skin that binds the mesh
}

func newPart(name string, source int) Part {
	return Part{Name: name, Slots: []int{}, source: source, slotOf: map[int]int{}}
}

// newParts makes a part of each of a file's objects.
func newParts[T any](kind string, objects []T, nameOf func(*T) string) []Part {
	parts := make([]Part, len(objects))
	for i, name := range distinctNames(objects, nameOf) {
		parts[i] = newPart(kind+"/"+name, i)
	}
	return parts
}

func distinctNames[T any](objects []T, nameOf func(*T) string) []string {
	names := make([]string, len(objects))
	for i := range objects {
		names[i] = nameOf(&objects[i])
	}
	return partNames(names)
}

// refer numbers slots by first use, so that a payload does not change when the
// file's other parts do.
func (p *Part) refer(target int) {
	if _, ok := p.slotOf[target]; !ok {
		p.slotOf[target] = len(p.Slots)
		p.Slots = append(p.Slots, target)
	}
}

// model is a file and its plan, which scanning and cooking both work out.
type model struct {
	Plan
	file       *gltf.File
	materialOf map[int]int // from the file's materials to the plan's
	textureOf  map[use]int

	// These have an item for each of the file's nodes.
	names    []string // distinct
	ids      []uint64
	contents []content
	poses    []pose // while cooking

	unit float64 // the option "scale"
	rig  *rig    // nil until a skin or a clip needs it
}

// content is what a node holds, as indices into the Plan's lists, or -1.
type content struct{ mesh, skeleton, collider, nested int }

func open(job *cook.Job) (*model, error) {
	f, err := modeljob.Parse(job)
	if err != nil {
		return nil, err
	}
	m := &model{file: f, materialOf: map[int]int{}, textureOf: map[use]int{}, unit: 1}
	for i, b := range f.Buffers {
		if b.External() {
			n, err := need(gltf.Place("buffer", i, ""), b.URI)
			if err != nil {
				return nil, err
			}
			m.Buffers = append(m.Buffers, *n)
		}
	}
	m.Meshes = newParts("mesh", f.Meshes, func(x *gltf.Mesh) string { return x.Name })
	m.Skeletons = newParts("skeleton", f.Skins, func(x *gltf.Skin) string { return x.Name })
	m.Clips = newParts("clip", f.Animations, func(x *gltf.Animation) string { return x.Name })
	m.planNodes()
	m.planColliders()
	m.planSkins()
	m.planMaterials()
	if err := m.planPrefabs(); err != nil {
		return nil, err
	}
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

func (m *model) planNodes() {
	names, isJoint := make([]string, len(m.file.Nodes)), make([]bool, len(m.file.Nodes))
	for i := range names {
		names[i] = m.file.Nodes[i].Name
	}
	for _, skin := range m.file.Skins {
		for _, joint := range skin.Joints {
			isJoint[joint] = true
		}
	}
	m.names = nodeNames(names, isJoint)
	for i, name := range m.names {
		c := content{-1, -1, -1, -1}
		if mesh := m.file.Nodes[i].Mesh; mesh != nil {
			c.mesh = int(*mesh)
		}
		m.ids, m.contents = append(m.ids, modeljob.NodeID(name)), append(m.contents, c)
	}
}

// planSkins binds each mesh to the skin of the first node that has both. A skin on a
// mesh with no joints moves nothing, and is ignored.
func (m *model) planSkins() {
	weighted := make([]bool, len(m.Meshes))
	for i := range weighted {
		weighted[i] = slices.ContainsFunc(m.file.Meshes[i].Primitives, func(p gltf.Primitive) bool {
			_, ok := p.Attributes["JOINTS_0"]
			return ok
		})
	}
	for i := range m.contents {
		c, skin := &m.contents[i], m.file.Nodes[i].Skin
		if skin == nil || c.mesh < 0 || !weighted[c.mesh] {
			continue
		}
		c.skeleton = int(*skin)
		mesh, joints := &m.Meshes[c.mesh], len(m.file.Skins[*skin].Joints)
		if mesh.Skeleton == nil {
			mesh.Skeleton, mesh.joints = new(c.skeleton), joints
		}
		mesh.joints = min(mesh.joints, joints)
	}
}

// planMaterials leaves out those that no mesh uses, whose images are often long
// gone. A file with no mesh is a library, and keeps them all.
func (m *model) planMaterials() {
	uses := func(visit func(mesh *Part, material int)) {
		for i := range m.Meshes {
			for _, p := range m.file.Meshes[i].Primitives {
				if p.Material != nil && !m.Meshes[i].Undrawn {
					visit(&m.Meshes[i], int(*p.Material))
				}
			}
		}
	}
	used := slices.Repeat([]bool{len(m.Meshes) == 0}, len(m.file.Materials))
	uses(func(_ *Part, material int) { used[material] = true })
	for i, part := range newParts("material", m.file.Materials, func(x *gltf.Material) string { return x.Name }) {
		if used[i] {
			m.materialOf[i] = len(m.Materials)
			m.Materials = append(m.Materials, part)
		}
	}
	uses(func(mesh *Part, material int) { mesh.refer(m.materialOf[material]) })
}

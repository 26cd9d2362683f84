package model

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/source/gltf"
)

// Prefab is one scene.
type Prefab struct {
	Name  string `json:"name"` // its part, which the default scene's asset does without
	Slots []Link `json:"slots"`
	// Colliders index the Plan's. Those that the option "colliders" lists take the
	// slots after Slots, in this order.
	Colliders []int `json:"colliders"`

	extras json.RawMessage
	nodes  []int        // the file's, depth first
	shown  map[int]bool // false for a node that is there only for its transform
	slotOf map[Link]int
}

// Link is an item of the Plan's list that has the JSON name List.
type Link struct {
	List  string `json:"list"`
	Index int    `json:"index"`
}

// The lists that a prefab refers to.
const (
	meshList     = "meshes"
	skeletonList = "skeletons"
	clipList     = "clips"
	nestedList   = "nested"
	colliderList = "colliders"
)

func (p *Prefab) refer(list string, index int) {
	if _, ok := p.slotOf[Link{list, index}]; !ok && index >= 0 {
		p.slotOf[Link{list, index}] = len(p.Slots)
		p.Slots = append(p.Slots, Link{list, index})
	}
}

// spareSceneWork is how much more the scenes of a file may hold together than eight
// copies of all that it has. Scenes share nodes, so a small file could ask for the
// square of its size.
const spareSceneWork = 1 << 16

// scenePlanner holds what the scenes of a file share.
type scenePlanner struct {
	*model
	clipsOf  map[int][]int // by node
	nestedOf map[string]int
	work     int // what is left
}

func (m *model) planPrefabs() error {
	s := &scenePlanner{model: m, clipsOf: map[int][]int{}, nestedOf: map[string]int{}}
	for i, animation := range m.file.Animations {
		for _, channel := range animation.Channels {
			if node := channel.Target.Node; node != nil {
				s.clipsOf[int(*node)] = append(s.clipsOf[int(*node)], i)
			}
		}
	}
	for _, skin := range m.file.Skins {
		s.work += 8 * len(skin.Joints)
	}
	for i := range m.file.Nodes {
		s.work += 8 * s.cost(i)
	}
	s.work += spareSceneWork

	scenes, first := m.file.Scenes, m.file.DefaultScene()
	if len(scenes) == 0 {
		scenes = make([]gltf.Scene, 1)
		for _, root := range m.file.Roots() {
			scenes[0].Nodes = append(scenes[0].Nodes, gltf.Int(root))
		}
	}
	for i, name := range distinctNames(scenes, func(x *gltf.Scene) string { return x.Name }) {
		p := s.plan(&scenes[i])
		if s.work < 0 {
			return &cook.Problem{
				Where: gltf.Place("scene", i, scenes[i].Name), Text: "is one of too many scenes that hold the same nodes",
				Fix: "export fewer scenes, or nest what they share as a prefab",
			}
		}
		p.Name = "scene/" + name
		if i == first {
			m.Prefabs = slices.Insert(m.Prefabs, 0, p)
		} else {
			m.Prefabs = append(m.Prefabs, p)
		}
	}
	return nil
}

// cost is the size of a node in a prefab, in nodes.
func (s *scenePlanner) cost(index int) int {
	n := &s.file.Nodes[index]
	size := len(n.Name) + len(n.Extras) + 4*len(n.Weights) + 4*len(n.Children)
	return 1 + len(s.clipsOf[index]) + size/256
}

func (s *scenePlanner) plan(scene *gltf.Scene) Prefab {
	p := Prefab{extras: scene.Extras, shown: map[int]bool{}, slotOf: map[Link]int{}}
	s.gather(&p, scene.Nodes)
	clips, colliders := map[int]bool{}, map[int]bool{}
	for _, node := range p.nodes {
		s.work -= s.cost(node)
		for _, clip := range s.clipsOf[node] {
			clips[clip] = true
		}
		if !p.shown[node] {
			continue
		}
		c := &s.contents[node]
		c.nested = s.nested(node)
		p.refer(meshList, c.mesh)
		p.refer(skeletonList, c.skeleton)
		p.refer(nestedList, c.nested)
		if c.collider >= 0 && !colliders[c.collider] {
			colliders[c.collider], p.Colliders = true, append(p.Colliders, c.collider)
		}
	}
	for _, clip := range slices.Sorted(maps.Keys(clips)) {
		p.refer(clipList, clip)
	}
	return p
}

// gather finds a scene's nodes. Some exporters list every node as a root, and some
// leave a skin's joints out, which then come along with their ancestors.
func (s *scenePlanner) gather(p *Prefab, roots []gltf.Int) {
	var tops, skins []int
	climb := func(node int) {
		for ; node >= 0; node = s.file.Parents[node] {
			if _, ok := p.shown[node]; ok {
				return
			}
			if p.shown[node] = false; s.file.Parents[node] < 0 {
				tops = append(tops, node)
			}
		}
	}
	unseen := func(node int) []int {
		if p.shown[node] {
			return nil
		}
		if p.shown[node] = true; s.contents[node].skeleton >= 0 {
			skins = append(skins, s.contents[node].skeleton)
		}
		return s.children(node)
	}
	for _, root := range roots {
		climb(int(root))
		for range depthFirst([]int{int(root)}, unseen) {
			continue
		}
	}
	slices.Sort(skins)
	for _, skin := range slices.Compact(skins) {
		s.work -= len(s.file.Skins[skin].Joints)
		for _, joint := range s.file.Skins[skin].Joints {
			climb(int(joint))
		}
	}
	p.nodes = slices.Collect(depthFirst(tops, func(node int) []int {
		return slices.DeleteFunc(s.children(node), func(child int) bool {
			_, ok := p.shown[child]
			return !ok
		})
	}))
}

// nested returns the index in Nested of what a node's extras name, or -1.
func (s *scenePlanner) nested(node int) int {
	from := &s.file.Nodes[node]
	// A struct would match the key in any case.
	var extras map[string]json.RawMessage
	var name string
	if from.Extras == nil || json.Unmarshal(from.Extras, &extras) != nil || json.Unmarshal(extras["prefab"], &name) != nil {
		return -1
	}
	if name = strings.TrimSpace(name); name == "" {
		return -1
	}
	if _, ok := s.nestedOf[name]; !ok {
		s.nestedOf[name] = len(s.Nested)
		where := fmt.Sprintf(`the property "prefab" of %s`, gltf.Place("node", node, from.Name))
		s.Nested = append(s.Nested, Need{Where: where, Spellings: []string{name}})
	}
	return s.nestedOf[name]
}

func (m *model) children(node int) []int {
	children := make([]int, len(m.file.Nodes[node].Children))
	for i, child := range m.file.Nodes[node].Children {
		children[i] = int(child)
	}
	return children
}

// depthFirst visits parents before children, with no recursion: a tree may be as
// deep as it is large.
func depthFirst(tops []int, children func(node int) []int) iter.Seq[int] {
	return func(yield func(int) bool) {
		stack := slices.Clone(tops)
		slices.Reverse(stack)
		for len(stack) > 0 {
			node := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; !yield(node) {
				return
			}
			for _, child := range slices.Backward(children(node)) {
				stack = append(stack, child)
			}
		}
	}
}

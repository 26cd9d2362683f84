package level

import (
	"fmt"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
)

// maxStandIns keeps a deep tree over many cells from growing as their product.
const maxStandIns = 1 << 22

// piece is the prefab of one cell. It numbers its nodes, slots, skins and the rest
// by first use, so that its bytes depend on nothing outside it.
type piece struct {
	cooked.Prefab
	cell  cell
	box   vec.Box
	slots []cooked.Ref

	from   *sorter
	slotOf map[cooked.Ref]cooked.Ref
	nodeOf map[int]int32 // the last copy of each of the world's nodes
	// path has the world's nodes that the last one added hangs from, and that one.
	// Only they may take a child, or the order would not be depth first.
	path []int
}

func (s *sorter) piece(c cell, standIns *int) (*piece, error) {
	p := &piece{cell: c, slots: []cooked.Ref{}, from: s, slotOf: map[cooked.Ref]cooked.Ref{}, nodeOf: map[int]int32{}}
	p.Nodes = make([]cooked.PrefabNode, 0, len(s.members[c]))
	var clips []int
	for _, m := range s.members[c] {
		before := len(p.Nodes)
		if err := p.add(m); err != nil {
			return nil, err
		}
		if *standIns -= len(p.Nodes) - before - 1; *standIns < 0 {
			return nil, &cook.Problem{
				Text: fmt.Sprintf("its cells need more than %d copies of the nodes that group its objects", maxStandIns),
				Fix:  "apply the transforms of those groups, or give a larger cell_size",
			}
		}
		if motion := s.motions[s.Nodes[m.node].Id]; motion != nil {
			clips = append(clips, motion.clips...)
		}
	}
	if c == always {
		p.Links, p.Extras = p.links(s.Links), s.Extras
	}
	slices.Sort(clips)
	for _, i := range slices.Compact(clips) {
		p.Clips = append(p.Clips, cooked.PrefabClip{Name: s.Clips[i].Name, Clip: p.slot(s.Clips[i].Clip)})
	}
	p.gather()
	p.Bounds = boundsOf(p.box)
	return p, nil
}

func (p *piece) slot(ref cooked.Ref) cooked.Ref {
	if ref == cooked.NoRef {
		return ref
	}
	slot, ok := p.slotOf[ref]
	if !ok {
		slot = cooked.Ref(len(p.slots))
		p.slotOf[ref], p.slots = slot, append(p.slots, ref)
	}
	return slot
}

func (p *piece) links(links []cooked.Link) []cooked.Link {
	links = slices.Clone(links)
	for i := range links {
		links[i].Target = p.slot(links[i].Target)
	}
	return links
}

func (p *piece) add(m member) (err error) {
	n := p.from.Nodes[m.node]
	if m.shared {
		if n.Instances = cooked.BulkOf(m.instances); len(m.instances) == 0 {
			n.Mesh, n.Collider, n.Prefab, n.Weights = cooked.NoRef, cooked.NoRef, cooked.NoRef, nil
		}
	}
	n.Mesh, n.Collider, n.Prefab, n.Links = p.slot(n.Mesh), p.slot(n.Collider), p.slot(n.Prefab), p.links(n.Links)
	if n.Components, err = p.components(n.Components); err != nil {
		return err
	}
	p.box.Grow(m.box)

	// Where its parent is in another piece, a node takes over that transform. One that
	// clips move, or that would be sheared, gets a stand-in for its parent.
	sources, nodes := []int{m.node}, []cooked.PrefabNode{n}
	for {
		source, top := sources[len(sources)-1], &nodes[len(nodes)-1]
		parent := int(top.Parent)
		if depth, open := slices.BinarySearch(p.path, parent); open {
			p.path = p.path[:depth+1]
			break
		}
		if parent < 0 || p.detach(source, top) {
			p.path = p.path[:0]
			break
		}
		sources, nodes = append(sources, parent), append(nodes, standIn(&p.from.Nodes[parent]))
	}
	for i, n := range slices.Backward(nodes) {
		if n.Parent = -1; len(p.path) > 0 {
			n.Parent = p.nodeOf[p.path[len(p.path)-1]]
		}
		p.nodeOf[sources[i]], p.path = int32(len(p.Nodes)), append(p.path, sources[i])
		p.Nodes = append(p.Nodes, n)
	}
	return nil
}

// detach gives a node its transform in the level, if nothing is lost by it.
func (p *piece) detach(source int, n *cooked.PrefabNode) bool {
	if p.from.Nodes[n.Parent].World == [16]float32{0: 1, 5: 1, 10: 1, 15: 1} {
		return true
	}
	world := vec.AffineOf(n.World[:])
	rotation, scale, exact := world.Decompose()
	if !exact || p.from.branches[source].rigged {
		return false
	}
	setTransform(n, world[3], rotation, scale)
	return true
}

func standIn(of *cooked.PrefabNode) cooked.PrefabNode {
	n := cooked.DefaultPrefabNode()
	n.Parent, n.Flags = of.Parent, of.Flags&cooked.NodeFlagsMirrored
	n.Translation, n.Rotation, n.Scale, n.World = of.Translation, of.Rotation, of.Scale, of.World
	return n
}

// gather copies the skins, cameras and lights that the nodes name.
func (p *piece) gather() {
	skins, cameras, lights := map[int32]int32{}, map[int32]int32{}, map[int32]int32{}
	for i := range p.Nodes {
		n := &p.Nodes[i]
		n.Skin = take(n.Skin, p.from.Skins, &p.Skins, skins)
		n.Camera = take(n.Camera, p.from.Cameras, &p.Cameras, cameras)
		n.Light = take(n.Light, p.from.Lights, &p.Lights, lights)
	}
	for i, skin := range p.Skins {
		p.Skins[i] = cooked.PrefabSkin{Skeleton: p.slot(skin.Skeleton), Nodes: make([]uint32, len(skin.Nodes))}
		for j, joint := range skin.Nodes {
			p.Skins[i].Nodes[j] = uint32(p.nodeOf[int(joint)])
		}
	}
}

// take returns the index in to of an item of from, which it adds once.
func take[T any](index int32, from []T, to *[]T, taken map[int32]int32) int32 {
	if index < 0 {
		return index
	}
	if _, ok := taken[index]; !ok {
		taken[index], *to = int32(len(*to)), append(*to, from[index])
	}
	return taken[index]
}

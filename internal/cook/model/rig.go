package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/source/gltf"
)

// maxRigWork bounds the nodes that all of a file's skins and clips involve, which
// a small file could otherwise square.
const maxRigWork = 1 << 21

// rig is what skeletons and clips need to know of the node tree at rest.
type rig struct {
	order, rank []int // every node, depth first; and its place in that
	work        int
	branches    []branch // by node; nil until a clip needs them
}

// branch measures a node with all that it carries.
type branch struct {
	reach          float64 // to the farthest vertex or node, in the node's own space
	morph          float64 // metres that its mesh moves for each unit of distance between weights
	solid, origins vec.Box // of the vertices and of the nodes, in the model's space
}

func (m *model) theRig() *rig {
	if m.rig != nil {
		return m.rig
	}
	r := &rig{rank: make([]int, len(m.file.Nodes))}
	for n := range depthFirst(m.file.Parentless(), m.children) {
		r.rank[n], r.order = len(r.order), append(r.order, n)
	}
	m.rig = r
	return r
}

func (r *rig) spend(nodes int, where string) error {
	if r.work += nodes; r.work <= maxRigWork {
		return nil
	}
	return &cook.Problem{
		Where: where, Text: fmt.Sprintf("the file's skins and animations involve more than %d nodes in all", maxRigWork),
		Fix: "split it into several files",
	}
}

// measureBranches fills in the rig's branches. It reads only the meshes that clips move.
func (m *model) measureBranches() error {
	r := m.theRig()
	if r.branches != nil {
		return nil
	}
	r.branches = make([]branch, len(m.file.Nodes))
	moves := make([]bool, len(m.file.Nodes))
	for _, a := range m.file.Animations {
		for _, c := range a.Channels {
			if c.Target.Node != nil {
				moves[*c.Target.Node] = true
			}
		}
	}
	shapes := make([]*shape, len(m.file.Meshes))
	for _, n := range r.order {
		node := &m.file.Nodes[n]
		if parent := m.file.Parents[n]; parent >= 0 && moves[parent] {
			moves[n] = true
		}
		if node.Mesh == nil || !moves[n] && node.Skin == nil {
			continue
		}
		var err error
		if shapes[*node.Mesh] == nil {
			if shapes[*node.Mesh], err = m.shape(int(*node.Mesh)); err != nil {
				return err
			}
		}
		if err := m.hang(n, shapes[*node.Mesh]); err != nil {
			return err
		}
	}
	for _, n := range slices.Backward(r.order) {
		b, pose := &r.branches[n], &m.poses[n]
		b.origins.Add(pose.world[3])
		if parent := m.file.Parents[n]; parent >= 0 {
			p := &r.branches[parent]
			p.reach = max(p.reach, pose.local[3].Length()+float64(largest(pose.scale)*b.reach))
			p.solid.Grow(b.solid)
			p.origins.Grow(b.origins)
		}
	}
	return nil
}

// hang adds a node's mesh to the branches of the nodes that its vertices follow.
func (m *model) hang(n int, s *shape) error {
	r, node := m.rig, &m.file.Nodes[n]
	add := func(carrier int, box *vec.Box, into vec.Affine) {
		if !box.Filled {
			return
		}
		b, world := &r.branches[carrier], m.poses[carrier].world
		e := extent{box: vec.Box{Low: box.Low.Scale(m.unit), High: box.High.Scale(m.unit), Filled: true}, world: into}
		for p := range e.corners {
			b.reach = max(b.reach, p.Length())
			b.solid.Add(world.Point(p))
		}
		both := world.Mul(into)
		stretch := largest(vec.V{both[0].Length(), both[1].Length(), both[2].Length()})
		r.branches[n].morph = max(r.branches[n].morph, s.morph*m.unit*stretch)
	}
	if node.Skin != nil && len(s.joints) > 0 {
		joints := m.file.Skins[*node.Skin].Joints
		for j := range min(len(s.joints), len(joints)) {
			matrix, err := m.file.InverseBind(int(*node.Skin), j)
			if err != nil {
				return err
			}
			add(int(joints[j]), &s.joints[j], affine(matrix, m.unit))
		}
		return r.spend(len(s.joints), gltf.Place("node", n, node.Name))
	}
	instances, err := m.file.Instances(n)
	if len(instances) == 0 {
		add(n, &s.whole, vec.Identity)
	}
	for _, i := range instances {
		add(n, &s.whole, vec.Compose(vec.At(i.Translation[:], 0).Scale(m.unit), vec.QuatOf(i.Rotation).Unit(), vec.At(i.Scale[:], 0)))
	}
	return err
}

// shape bounds a mesh, in the file's units, for morph weights from -1 to 1.
type shape struct {
	whole  vec.Box
	joints []vec.Box // of the vertices that follow each; none for a static mesh
	morph  float64   // the most that a vertex moves for each unit of distance between weights
}

func (m *model) shape(mesh int) (*shape, error) {
	s := &shape{}
	var loose vec.Box // of primitives with no weights, which follow the first joint
	for i := range m.file.Meshes[mesh].Primitives {
		g, err := m.file.Geometry(mesh, i)
		if err != nil {
			return nil, err
		}
		if g == nil {
			continue
		}
		var deltas, joints, weights [][]float32
		for _, target := range g.Targets {
			if len(target) > 0 && target[0].Semantic == gltf.Position {
				deltas = append(deltas, target[0].Values)
			}
		}
		for set := 0; g.Values(gltf.Joints, set) != nil; set++ {
			joints, weights = append(joints, g.Values(gltf.Joints, set)), append(weights, g.Values(gltf.Weights, set))
		}
		positions := g.Values(gltf.Position, 0)
		for v := range len(positions) / 3 {
			var spread vec.V
			squares := 0.0
			for _, values := range deltas {
				d := vec.At(values, 3*v)
				spread, squares = spread.Add(vec.V{math.Abs(d[0]), math.Abs(d[1]), math.Abs(d[2])}), squares+d.Dot(d)
			}
			p := vec.At(positions, 3*v)
			box := vec.Box{Low: p.Sub(spread), High: p.Add(spread), Filled: true}
			s.morph = max(s.morph, math.Sqrt(squares))
			s.whole.Grow(box)
			if joints == nil {
				loose.Grow(box)
			}
			for set := range joints {
				for k := 4 * v; k < 4*v+4; k++ {
					// A vertex with no weight at all follows its first joint.
					if j := int(joints[set][k]); j >= 0 && j < gltf.MaxJoints && (weights[set][k] > 0 || set == 0 && k == 4*v) {
						s.joints = append(s.joints, make([]vec.Box, max(0, j+1-len(s.joints)))...)
						s.joints[j].Grow(box)
					}
				}
			}
		}
	}
	if len(s.joints) > 0 {
		s.joints[0].Grow(loose)
	}
	return s, nil
}

// largest returns the most that a scale stretches anything. What is hidden by a
// scale of nothing counts at its full size, since another clip may show it.
func largest(scale vec.V) float64 {
	if most := max(math.Abs(scale[0]), math.Abs(scale[1]), math.Abs(scale[2])); most > 0 {
		return most
	}
	return 1
}

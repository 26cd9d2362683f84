package level

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
)

const (
	// hugeCells is the width, in cells, past which a thing is always loaded: it would
	// be in plain view while the one cell that held it was far away.
	hugeCells = 4
	maxCells  = 1 << 16
)

type cell struct{ x, z int32 }

// always stands for what is in no cell. It sorts first.
var always = cell{math.MinInt32, math.MinInt32}

func (c cell) name() string {
	if c == always {
		return "entities"
	}
	return fmt.Sprintf("cell/%d_%d", c.x, c.z)
}

// member is a node's share of a cell.
type member struct {
	node int
	box  vec.Box // not filled for a node that only groups others
	// shared says that the node's instances are dealt out, and that these are this
	// cell's. There are none in what is left of the node.
	shared    bool
	instances []cooked.MeshInstance
}

// branch is what is known of a node and all below it.
type branch struct {
	own, box vec.Box // of the node alone, and of them all wherever they may reach
	children int
	holds    bool // the node is more than a transform
	rigged   bool // the node is animated, skinned or a joint
	marked   bool // the node asks that its branch be always loaded
	pinned   bool // something in the branch must be always loaded
	// object is the top node of what it must stay with, or -1 if it is looked through.
	object int
}

type sorter struct {
	*world
	size     float64
	branches []branch
	members  map[cell][]member
}

// split calls each with the prefab that is always loaded, and then with each cell
// by z and x.
func (w *world) split(size float32, each func(*piece) error) error {
	s := &sorter{world: w, size: float64(size), branches: make([]branch, len(w.Nodes)), members: map[cell][]member{always: nil}}
	s.measure()
	s.findObjects()
	if err := s.deal(); err != nil {
		return err
	}
	budget := maxStandIns
	for _, c := range slices.SortedFunc(maps.Keys(s.members), func(a, b cell) int { return cmp.Or(cmp.Compare(a.z, b.z), cmp.Compare(a.x, b.x)) }) {
		p, err := s.piece(c, &budget)
		if err == nil {
			err = each(p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) measure() {
	for _, skin := range s.Skins {
		for _, joint := range skin.Nodes {
			s.branches[joint].rigged = true
		}
	}
	for i := len(s.Nodes) - 1; i >= 0; i-- {
		n, b := &s.Nodes[i], &s.branches[i]
		b.holds = n.Mesh != cooked.NoRef || n.Collider != cooked.NoRef || n.Prefab != cooked.NoRef || n.Camera >= 0 || n.Light >= 0 || len(n.Links) > 0
		if b.holds || b.children == 0 && !b.rigged {
			b.own = s.extent(n)
		}
		b.box.Grow(b.own)
		b.marked = n.Flags&cooked.NodeFlagsAlwaysLoaded != 0 || asksToStay(n.Extras)
		b.pinned = b.pinned || b.marked || n.Camera >= 0
		if n.Light >= 0 {
			light := &s.Lights[n.Light]
			b.pinned = b.pinned || light.Kind == cooked.LightKindDirectional || 2*float64(light.Range) > hugeCells*s.size
		}
		m := s.motions[n.Id]
		b.rigged = b.rigged || m != nil || n.Skin >= 0
		if m != nil && n.Parent >= 0 {
			b.box.Grow(moved(m.path, vec.AffineOf(s.Nodes[n.Parent].World[:])))
		} else if m != nil {
			b.box.Grow(m.path)
		}
		if n.Parent >= 0 {
			parent := &s.branches[n.Parent]
			parent.box.Grow(b.box)
			parent.children++
			parent.pinned = parent.pinned || b.pinned
		}
	}
}

// asksToStay takes 1 for true, as Blender long had no other way to say it.
func asksToStay(extras string) bool {
	var keys map[string]any
	if !strings.Contains(extras, `"always_loaded"`) || json.Unmarshal([]byte(extras), &keys) != nil {
		return false
	}
	value := keys["always_loaded"]
	return value == true || value == 1.0 || value == "true"
}

// findObjects picks the topmost nodes whose branches stay whole.
func (s *sorter) findObjects() {
	onlyChild := make([]bool, len(s.Nodes)) // and so is each ancestor: it holds the whole world
	roots := 0
	for i := range s.Nodes {
		if s.Nodes[i].Parent < 0 {
			roots++
		}
	}
	for i := range s.Nodes {
		n, b := &s.Nodes[i], &s.branches[i]
		onlyChild[i] = roots == 1
		if n.Parent >= 0 {
			parent := &s.branches[n.Parent]
			if b.object = parent.object; b.object >= 0 {
				continue
			}
			onlyChild[i] = onlyChild[n.Parent] && parent.children == 1
		}
		var through bool
		switch {
		case b.rigged || b.marked || s.size == 0:
		case len(n.Instances.Items) > 0:
			through = n.Camera < 0 && n.Light < 0
		case b.holds:
			through = width(b.own) > hugeCells*s.size // the ground, with things that stand on it
		case b.children > 0:
			through = onlyChild[i] || b.pinned || width(b.box) >= s.size
		}
		if b.object = i; through {
			b.object = -1
		}
	}
	s.joinSkins()
}

// joinSkins makes one object of a skinned mesh and its joints, which may lie in
// different branches.
func (s *sorter) joinSkins() {
	join := func(a, b int) {
		a, b = s.objectOf(a), s.objectOf(b)
		if first, second := &s.branches[min(a, b)], &s.branches[max(a, b)]; a != b {
			second.object, first.pinned = min(a, b), first.pinned || second.pinned
			first.box.Grow(second.box)
		}
	}
	for _, skin := range s.Skins {
		for _, joint := range skin.Nodes {
			join(int(skin.Nodes[0]), int(joint))
		}
	}
	for i := range s.Nodes {
		if skin := s.Nodes[i].Skin; skin >= 0 && len(s.Skins[skin].Nodes) > 0 {
			join(i, int(s.Skins[skin].Nodes[0]))
		}
	}
}

func (s *sorter) objectOf(node int) int {
	for s.branches[node].object != node {
		next := s.branches[node].object
		s.branches[node].object, node = s.branches[next].object, next
	}
	return node
}

// deal gives each node to a cell, in the prefab's order.
func (s *sorter) deal() error {
	for i := range s.Nodes {
		n, b := &s.Nodes[i], &s.branches[i]
		c, m := always, member{node: i, box: b.own}
		var err error
		if b.object >= 0 {
			if top := s.objectOf(i); !s.branches[top].pinned {
				c, err = s.cellOf(&s.Nodes[top], vec.At(s.Nodes[top].World[:], 12), s.branches[top].box)
			}
		} else if len(n.Instances.Items) > 0 {
			if err := s.dealInstances(i); err != nil {
				return err
			}
			if rest := s.members[always]; b.children == 0 || len(rest) > 0 && rest[len(rest)-1].node == i {
				continue
			}
			m = member{node: i, shared: true}
		}
		if err != nil {
			return err
		}
		s.members[c] = append(s.members[c], m)
	}
	if len(s.members) > maxCells+1 {
		return &cook.Problem{
			Text: fmt.Sprintf("a cell_size of %v makes %d cells, and a level may have %d", float32(s.size), len(s.members)-1, maxCells),
			Fix:  "give a larger cell_size",
		}
	}
	return nil
}

func (s *sorter) dealInstances(node int) error {
	n := &s.Nodes[node]
	for _, instance := range n.Instances.Items {
		at := vec.AffineOf(n.World[:]).Mul(instanceMatrix(instance))
		box := s.shape(n, at)
		c, err := s.cellOf(n, at[3], box)
		if err != nil {
			return err
		}
		if list := s.members[c]; len(list) == 0 || list[len(list)-1].node != node {
			s.members[c] = append(list, member{node: node, shared: true})
		}
		m := &s.members[c][len(s.members[c])-1]
		m.instances = append(m.instances, instance)
		m.box.Grow(box)
	}
	return nil
}

// cellOf goes by a thing's origin, which is where its artist put it, unless that is
// away from the thing itself, as when transforms were applied before export.
func (s *sorter) cellOf(n *cooked.PrefabNode, origin vec.V, box vec.Box) (cell, error) {
	if s.size == 0 || width(box) > hugeCells*s.size {
		return always, nil
	}
	margin := min(width(box), s.size/4)
	for _, axis := range []int{0, 2} {
		if box.Filled && (origin[axis] < box.Low[axis]-margin || origin[axis] > box.High[axis]+margin) {
			origin = box.Center()
		}
	}
	// In floats of 32 bits, as a game would work it out.
	x, z := math.Floor(float64(float32(origin[0])/float32(s.size))), math.Floor(float64(float32(origin[2])/float32(s.size)))
	if !(max(math.Abs(x), math.Abs(z)) <= math.MaxInt32) {
		return always, &cook.Problem{
			Where: fmt.Sprintf("node %q", n.Name),
			Text:  fmt.Sprintf("at x = %v, z = %v it is more than %d cells from the origin", float32(origin[0]), float32(origin[2]), math.MaxInt32),
			Fix:   "move it, or give a larger cell_size",
		}
	}
	return cell{int32(x), int32(z)}, nil
}

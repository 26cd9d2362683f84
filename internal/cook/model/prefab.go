package model

import (
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/gltf"
)

// stage cooks a file's prefabs.
type stage struct {
	*model
	boxes     []vec.Box // each mesh's, before scaling
	colliders map[int]bool
	warn      func(cook.Problem)
	warned    map[int]bool // by node, since scenes share them

	decoded    map[int][]*gltf.Geometry // of the meshes that have been posed
	posingLeft int
}

func newStage(m *model, boxes []vec.Box, colliders []int, warn func(cook.Problem)) *stage {
	s := &stage{
		model: m, boxes: boxes, warn: warn, colliders: map[int]bool{}, warned: map[int]bool{},
		decoded: map[int][]*gltf.Geometry{}, posingLeft: maxPosing,
	}
	for _, index := range colliders {
		s.colliders[index] = true
	}
	return s
}

// scene is one prefab on its way.
type scene struct {
	*stage
	plan    *Prefab
	out     cooked.Prefab
	placeOf map[int]int // from the file's nodes to the prefab's
	// These lead from the file's indices to the prefab's.
	skinOf, cameraOf, lightOf map[int]int32
	extents                   []extent
	beside                    []cooked.PrefabNode // top nodes that the file lacks
}

func (st *stage) prefab(plan *Prefab) (*cooked.Prefab, error) {
	s := &scene{
		stage: st, plan: plan, placeOf: make(map[int]int, len(plan.nodes)),
		skinOf: map[int]int32{}, cameraOf: map[int]int32{}, lightOf: map[int]int32{},
	}
	for _, index := range plan.Colliders {
		if s.colliders[index] {
			plan.refer(colliderList, index)
		}
	}
	for i, node := range plan.nodes {
		s.placeOf[node] = i
	}
	s.out.Nodes = make([]cooked.PrefabNode, len(plan.nodes))
	for i, node := range plan.nodes {
		if err := s.node(node, &s.out.Nodes[i]); err != nil {
			return nil, err
		}
	}
	for slot, link := range plan.Slots {
		if link.List == clipList {
			name := strings.TrimPrefix(s.Clips[link.Index].Name, "clip/")
			s.out.Clips = append(s.out.Clips, cooked.PrefabClip{Name: name, Clip: cooked.Ref(slot)})
		}
	}
	s.out.Nodes = append(s.out.Nodes, s.beside...)
	s.out.Bounds, s.out.Extras = boundsOf(s.extents), modeljob.Extras(plan.extras)
	return &s.out, nil
}

func (s *scene) ref(list string, index int) cooked.Ref {
	if slot, ok := s.plan.slotOf[Link{list, index}]; ok {
		return cooked.Ref(slot)
	}
	return cooked.NoRef
}

func (s *scene) node(index int, out *cooked.PrefabNode) error {
	from, p, c := &s.file.Nodes[index], &s.poses[index], s.contents[index]
	if p.local.TooLarge() || p.world.TooLarge() {
		return s.outOfRange(index)
	}
	if p.sheared && !s.warned[index] {
		s.warned[index] = true
		s.warn(cook.Problem{
			Where: s.place(index),
			Text:  "its matrix has shear, which only its world matrix keeps",
			Fix:   "apply the object's transform and export the model again",
		})
	}
	*out = newNode(s.ids[index], from.Name, p)
	if parent := s.file.Parents[index]; parent >= 0 {
		out.Parent = int32(s.placeOf[parent])
	}
	if !s.plan.shown[index] {
		return nil
	}
	out.Mesh, out.Collider, out.Prefab = s.ref(meshList, c.mesh), s.ref(colliderList, c.collider), s.ref(nestedList, c.nested)
	out.Extras = modeljob.Extras(from.Extras)
	if from.Camera != nil {
		out.Camera = include(&s.out.Cameras, s.cameraOf, int(*from.Camera), s.camera)
	}
	if light := from.Extensions.Light; light != nil {
		out.Light = include(&s.out.Lights, s.lightOf, int(light.Light), s.light)
	}
	var err error
	if out.Instances.Items, err = s.instances(index); err != nil || c.mesh < 0 {
		return err
	}
	out.Weights = from.Weights
	if c.skeleton >= 0 {
		if err := s.bind(index, out); err != nil {
			return err
		}
	}
	return s.measure(index, out)
}

// bind skins a node. Its mesh stands where its joints put it, whatever the node says:
// Blender writes vertices in world space under an armature of any scale. Where the
// two differ, a collider moves to a top node of its own.
func (s *scene) bind(index int, out *cooked.PrefabNode) (err error) {
	skin := s.contents[index].skeleton
	out.Skin = include(&s.out.Skins, s.skinOf, skin, s.skin)
	var bound pose
	if bound.world, err = s.jointMatrix(skin, 0); err != nil {
		return err
	}
	if bound.world.TooLarge() {
		return s.outOfRange(index)
	}
	if out.Flags &^= cooked.NodeFlagsMirrored; bound.world.Mirrors() {
		out.Flags |= cooked.NodeFlagsMirrored
	}
	if out.Collider != cooked.NoRef && !near(bound.world, s.poses[index].world, s.unit) {
		bound.setMatrix(bound.world)
		// No distinct name has a slash.
		name := s.names[index] + "/collider"
		top := newNode(modeljob.NodeID(name), name, &bound)
		top.Collider, out.Collider = out.Collider, cooked.NoRef
		s.beside = append(s.beside, top)
	}
	return nil
}

func (s *scene) skin(index int) cooked.PrefabSkin {
	skin := cooked.PrefabSkin{Skeleton: s.ref(skeletonList, index)}
	for _, joint := range s.file.Skins[index].Joints {
		skin.Nodes = append(skin.Nodes, uint32(s.placeOf[int(joint)]))
	}
	return skin
}

// include adds an object of the file to one of a prefab's lists, once.
func include[T any](list *[]T, placeOf map[int]int32, index int, convert func(int) T) int32 {
	if _, ok := placeOf[index]; !ok {
		placeOf[index], *list = int32(len(*list)), append(*list, convert(index))
	}
	return placeOf[index]
}

func newNode(id uint64, name string, p *pose) cooked.PrefabNode {
	out := cooked.PrefabNode{
		Id: id, Name: text(name), Parent: -1, Mesh: cooked.NoRef, Collider: cooked.NoRef, Prefab: cooked.NoRef,
		Skin: -1, Camera: -1, Light: -1,
		Translation: p.local[3].Float32(), Rotation: p.rotation.Float32(), Scale: p.scale.Float32(), World: p.world.Float32(),
	}
	if p.world.Mirrors() {
		out.Flags |= cooked.NodeFlagsMirrored
	}
	return out
}

func (m *model) place(node int) string { return gltf.Place("node", node, m.file.Nodes[node].Name) }

func (m *model) outOfRange(node int) error {
	return &cook.Problem{Where: m.place(node), Text: "its transform is too large for a float", Fix: "check its scale and those of its parents"}
}

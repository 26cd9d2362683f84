package level

import (
	"errors"
	"io"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/schema"
)

// world is a whole level as one prefab, and what its parts say of its nodes.
type world struct {
	*cooked.Prefab
	boxes     map[cooked.Ref]vec.Box // of meshes and colliders
	skeletons map[cooked.Ref]*cooked.Skeleton
	motions   map[uint64]*motion // by the id of a node
	types     map[componentType]*schema.Type
}

// motion is what clips do to one node.
type motion struct {
	clips []int   // indices into the prefab's
	path  vec.Box // of its translations, within its parent
}

func readWorld(inputs []*io.SectionReader, slots []cooked.Ref) (*world, error) {
	data, err := cook.ReadAll(inputs[0])
	if err != nil {
		return nil, err
	}
	w := &world{boxes: map[cooked.Ref]vec.Box{}, skeletons: map[cooked.Ref]*cooked.Skeleton{}, motions: map[uint64]*motion{}}
	w.types = map[componentType]*schema.Type{}
	if w.Prefab, err = cooked.ReadPrefab(data); err != nil {
		return nil, err
	}
	if !w.indicesHold() {
		return nil, errors.New("the prefab has an index out of range")
	}
	for i, slot := range slots {
		if data, err = cook.ReadAll(inputs[1+i]); err == nil {
			err = w.readPart(slot, data)
		}
		if err != nil {
			return nil, err
		}
	}
	return w, nil
}

// indicesHold guards against a prefab that a studio's rule made.
func (w *world) indicesHold() bool {
	for i := range w.Nodes {
		if n := &w.Nodes[i]; int(n.Parent) >= i || int(n.Skin) >= len(w.Skins) || int(n.Camera) >= len(w.Cameras) || int(n.Light) >= len(w.Lights) {
			return false
		}
	}
	return !slices.ContainsFunc(w.Skins, func(s cooked.PrefabSkin) bool {
		return len(s.Nodes) > 0 && int64(slices.Max(s.Nodes)) >= int64(len(w.Nodes))
	})
}

func (w *world) readPart(slot cooked.Ref, data []byte) error {
	kind, err := cooked.TypeOf(data)
	switch kind {
	case "mesh":
		var mesh *cooked.Mesh
		if mesh, err = cooked.ReadMesh(data); err == nil {
			w.boxes[slot] = boxOf(mesh.Bounds)
		}
	case "collider":
		var collider *cooked.Collider
		if collider, err = cooked.ReadCollider(data); err == nil {
			w.boxes[slot] = boxOf(collider.Bounds)
		}
	case "skeleton":
		w.skeletons[slot], err = cooked.ReadSkeleton(data)
	case "schema":
		var file *schema.File
		if file, err = cooked.LoadSchema(data); err == nil {
			for _, t := range file.Types {
				if t.IsAsset() {
					w.types[componentType{slot, t.Magic}] = t
				}
			}
		}
	case "clip":
		var clip *cooked.Clip
		if clip, err = cooked.ReadClip(data); err == nil {
			for i := range w.Clips {
				if w.Clips[i].Clip == slot {
					w.addClip(i, clip)
				}
			}
		}
	}
	return err
}

func (w *world) addClip(index int, clip *cooked.Clip) {
	for _, track := range clip.Tracks {
		m := w.motions[track.Target]
		if m == nil {
			m = &motion{}
			w.motions[track.Target] = m
		}
		m.clips = append(m.clips, index)
		if track.Property == cooked.TrackPropertyTranslation {
			first, step := 0, 3
			if track.Interpolation == cooked.InterpolationCubic {
				first, step = 3, 9
			}
			for i := first; i+3 <= len(track.Values.Items); i += step {
				m.path.Add(vec.At(track.Values.Items, i))
			}
		}
	}
}

// extent returns the box, in the level, of what a node holds at rest. One that holds
// nothing of a known size is a point.
func (w *world) extent(n *cooked.PrefabNode) (box vec.Box) {
	at := vec.AffineOf(n.World[:])
	for _, instance := range n.Instances.Items {
		box.Grow(w.shape(n, at.Mul(instanceMatrix(instance))))
	}
	if box.Filled {
		return box
	}
	if n.Skin >= 0 {
		skin := w.Skins[n.Skin]
		if s := w.skeletons[skin.Skeleton]; s != nil && len(s.Joints) == len(skin.Nodes) {
			// Each vertex is a blend of where its joints would put it alone.
			for i, joint := range skin.Nodes {
				box.Grow(w.shape(n, vec.AffineOf(w.Nodes[joint].World[:]).Mul(vec.AffineOf(s.Joints[i].InverseBind[:]))))
			}
		}
	}
	if box.Filled {
		return box
	}
	return w.shape(n, at)
}

// shape returns the box of one copy of a node's mesh and collider.
func (w *world) shape(n *cooked.PrefabNode, at vec.Affine) vec.Box {
	box := moved(w.boxes[n.Mesh], at)
	box.Grow(moved(w.boxes[n.Collider], at))
	if !box.Filled {
		box.Add(at[3])
	}
	return box
}

func instanceMatrix(i cooked.MeshInstance) vec.Affine {
	return vec.Compose(vec.At(i.Translation[:], 0), vec.QuatOf(i.Rotation), vec.At(i.Scale[:], 0))
}

func setTransform(n *cooked.PrefabNode, translation vec.V, rotation vec.Quat, scale vec.V) {
	n.Translation, n.Rotation, n.Scale = translation.Float32(), rotation.Float32(), scale.Float32()
}

func boxOf(b cooked.Bounds) vec.Box {
	return vec.Box{Low: vec.At(b.Low[:], 0), High: vec.At(b.High[:], 0), Filled: true}
}

func moved(box vec.Box, by vec.Affine) (out vec.Box) {
	if box.Filled {
		for _, p := range box.Corners() {
			out.Add(by.Point(p))
		}
	}
	return out
}

func boundsOf(box vec.Box) cooked.Bounds {
	points := box.Corners()
	return modeljob.Bounds(slices.Values(points[:]))
}

// width is the longer side of a box on the ground.
func width(box vec.Box) float64 { return max(box.High[0]-box.Low[0], box.High[2]-box.Low[2]) }

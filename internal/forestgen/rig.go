package main

import (
	"math"
	"slices"
)

// quat is a rotation.
type quat struct {
	axis vec // times the sine of half the angle
	w    float64
}

func turn(axis vec, turns float64) quat { return quat{axis.scale(sin(turns / 2)), cos(turns / 2)} }

// swing returns the least rotation from one direction to another.
func swing(from, to vec) quat {
	from = from.unit()
	half := from.add(to.unit()).unit()
	return quat{from.cross(half), from.dot(half)}
}

// after returns the rotation by r and then by q.
func (q quat) after(r quat) quat {
	return quat{q.axis.cross(r.axis).step(q.axis, r.w).step(r.axis, q.w), q.w*r.w - q.axis.dot(r.axis)}
}

func (q quat) inverse() quat { return quat{q.axis.scale(-1), q.w} }

// bone is not rotated at rest.
type bone struct {
	name   string
	parent *bone
	at     vec // in the model
}

// hang says which bones a vertex follows.
type hang struct {
	from, to *bone
	blend    float64
}

// morph is a target of every primitive of a mesh.
type morph struct {
	name  string
	delta func(m *material, position vec) vec
}

// pose is a rig at one moment.
type pose struct {
	shift     vec // of the first bone
	rotations map[*bone]quat
	weights   []float64 // of the morphs
}

// clip loops, as its phase runs from 0 to 1.
type clip struct {
	name    string
	seconds float64
	at      func(phase float64) pose
}

// rig moves a scene's first root.
type rig struct {
	bones  []*bone // parents first
	morphs []morph
	clips  []clip
}

func (r *rig) bone(name string, parent *bone, at vec) *bone {
	r.bones = append(r.bones, &bone{name, parent, at})
	return r.bones[len(r.bones)-1]
}

// addRig gives the node a skin and clips, and returns the root of its bones.
func (d *document) addRig(r *rig, skinned int) int {
	nodeOf := map[*bone]int{}
	var joints []int
	var inverseBinds []float32
	for _, b := range r.bones {
		o, offset := object{"name": b.name}, b.at
		nodeOf[b] = d.add("nodes", o)
		if b.parent != nil {
			parent := d.arrays["nodes"][nodeOf[b.parent]]
			children, _ := parent["children"].([]int)
			parent["children"], offset = append(children, nodeOf[b]), b.at.sub(b.parent.at)
		}
		o["translation"] = offset.floats()
		joints = append(joints, nodeOf[b])
		inverseBinds = slices.Concat(inverseBinds, []float32{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}, b.at.scale(-1).floats(), []float32{1})
	}
	d.arrays["nodes"][skinned]["skin"] = d.add("skins", object{
		"name": d.arrays["nodes"][skinned]["name"], "joints": joints,
		"inverseBindMatrices": d.floats(inverseBinds, len(joints), object{"type": "MAT4"}),
	})
	for _, c := range r.clips {
		d.addClip(r, c, nodeOf, skinned)
	}
	return joints[0]
}

// addClip has a key for every frame, as an exporter bakes them.
func (d *document) addClip(r *rig, c clip, nodeOf map[*bone]int, skinned int) {
	frames := int(math.Round(30 * c.seconds))
	var times, shifts, weights []float32
	rotations := make([][]float32, len(r.bones))
	for frame := range frames + 1 {
		p := c.at(fraction(frame%frames, frames))
		times, shifts = append(times, float32(c.seconds*fraction(frame, frames))), append(shifts, r.bones[0].at.add(p.shift).floats()...)
		for _, w := range p.weights {
			weights = append(weights, float32(w))
		}
		for i, b := range r.bones {
			q, moved := p.rotations[b]
			if !moved {
				q.w = 1
			}
			rotations[i] = append(append(rotations[i], q.axis.floats()...), float32(q.w))
		}
	}
	input := d.floats(times, len(times), object{"type": "SCALAR", "min": times[:1], "max": times[frames:]})
	var samplers, channels []object
	track := func(node int, path string, output int) {
		channels = append(channels, object{"sampler": len(samplers), "target": object{"node": node, "path": path}})
		samplers = append(samplers, object{"input": input, "output": output})
	}
	track(nodeOf[r.bones[0]], "translation", d.floats(shifts, len(times), object{"type": "VEC3"}))
	track(skinned, "weights", d.floats(weights, len(weights), object{"type": "SCALAR"}))
	for i, b := range r.bones {
		track(nodeOf[b], "rotation", d.floats(rotations[i], len(times), object{"type": "VEC4"}))
	}
	d.add("animations", object{"name": c.name, "samplers": samplers, "channels": channels})
}

func (d *document) floats(values []float32, count int, o object) int {
	o["componentType"], o["count"], o["bufferView"] = float, count, d.view(values, object{})
	return d.add("accessors", o)
}

// skinOf returns a primitive's joints and weights.
func (r *rig) skinOf(p *primitive) (joints, weights []uint8) {
	for _, h := range p.hangs {
		from, to, share := uint8(slices.Index(r.bones, h.from)), uint8(slices.Index(r.bones, h.to)), toByte(h.blend)
		if share == 255 {
			from = to
		}
		if from == to || share == 0 {
			to, share = 0, 0
		}
		joints, weights = append(joints, from, to, 0, 0), append(weights, 255-share, share, 0, 0)
	}
	return joints, weights
}
